//! Snapshots and the data folder.

use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::support::{Field, Scene, Server, Value, eventually, fails, json, png, tarn};

const WORLD: &str = include_str!("lua/world.lua");
/// `lua/world.lua` at tick 77, as each version of the format holds it. They must never be made again.
const VERSION_1: &[u8] = include_bytes!("fixtures/format-1.zip");
const VERSION_2: &[u8] = include_bytes!("fixtures/format-2.zip");

/// `lua/everything.lua` at tick 77, likewise.
const EVERYTHING: &[u8] = include_bytes!("fixtures/format-2-everything.zip");

fn saving_in(folder: &Path) -> Server {
    Server::start(tarn().args(["serve", "--backend", "cpu", "--data-dir"]).arg(folder))
}

fn dot(grey: u8) -> Vec<u8> {
    png(2, 2, |_, _| [grey, grey, grey, 255])
}

fn world(server: &Server) -> Scene<'_> {
    server.put_asset("dot.png", dot(255));
    server.load_with("id=world&running=false", WORLD)
}

/// Every field of every layer, by name.
fn fields(scene: &Scene) -> Vec<(String, Field)> {
    let (document, mut fields) = (scene.document(), Vec::new());
    for layer in document["layers"].as_array().unwrap() {
        let name = layer["name"].as_str().unwrap();
        let names = layer["status"]["fields"].as_object().unwrap().keys();
        fields.extend(names.map(|field| (format!("{name}.{field}"), scene.field(name, field))));
    }
    fields
}

type Entries = std::collections::BTreeMap<String, Vec<u8>>;

fn entries(snapshot: &[u8]) -> Entries {
    let mut zip = zip::ZipArchive::new(Cursor::new(snapshot)).unwrap();
    let count = zip.len();
    let entry = |index| {
        let (mut entry, mut contents) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut contents).unwrap();
        (String::from_utf8_lossy(entry.name_raw()).into_owned(), contents)
    };
    (0..count).map(entry).collect()
}

/// A snapshot with `edit` applied to each entry.
fn edited(snapshot: &[u8], edit: impl Fn(&str, Vec<u8>) -> Option<Vec<u8>>) -> Vec<u8> {
    let mut to = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries(snapshot) {
        if let Some(contents) = edit(&name, contents) {
            to.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            to.write_all(&contents).unwrap();
        }
    }
    to.finish().unwrap().into_inner()
}

fn with_version(snapshot: &[u8], version: u32) -> Vec<u8> {
    edited(snapshot, |name, contents| {
        let Ok(mut manifest) = serde_json::from_slice::<Value>(&contents) else { return Some(contents) };
        manifest["format_version"] = json!(version);
        (name == "scene.json").then(|| manifest.to_string().into())
    })
}

on_both_backends! {
    fn a_snapshot_of_every_kind_continues_bit_for_bit(server: &Server) {
        let scene = world(server);
        scene.step(50).set("water", json!({ "speed": 3 })).set("ripples", json!({ "speed": 70 })).step(27);
        scene.send("DELETE /layers/extra", "").ok();
        let copy = server.load_with("id=copy", scene.snapshot());
        assert_eq!(fields(scene.step(40)), fields(copy.step(40)));
        assert_eq!(scene.document()["layers"], copy.document()["layers"]);
        assert!(scene.frame("") == copy.frame(""));
    }

    fn format_version_1_opens_whole(server: &Server) {
        assert_opens_whole(server, VERSION_1);
    }

    fn format_version_2_opens_whole(server: &Server) {
        assert_opens_whole(server, VERSION_2);
    }

    fn every_sort_of_state_in_format_version_2_opens_whole(server: &Server) {
        let scene = server.load(EVERYTHING);
        let ([saved, again], manifest) = ([EVERYTHING, &scene.snapshot()].map(entries), |all: &Entries| {
            serde_json::from_slice::<Value>(&all["scene.json"]).unwrap()["state"]["layers"].take()
        });
        assert_eq!(manifest(&saved), manifest(&again));
        for name in saved.keys().filter(|name| name.starts_with("layers/") || name.starts_with("assets/")) {
            assert!(saved[name] == again[name], "{name}");
        }
        assert_eq!(scene.step(7).event("report", json!({})).log(), ["3\tkept\t7"]);
        assert!(scene.frame("").pixels().any(|pixel| pixel[1] > 50));
    }
}

fn assert_opens_whole(server: &Server, snapshot: &[u8]) {
    let scene = server.load(snapshot);
    let kinds: Vec<_> =
        scene.document()["layers"].as_array().unwrap().iter().map(|layer| layer["kind"].clone()).collect();
    assert_eq!(kinds, ["image", "terrain", "mesh", "water", "ripples", "weather", "image"]);
    assert_eq!(
        (&scene.status()["tick"], server.get("/v1/assets/dot.png").body.is_empty()),
        (&json!(77), false)
    );
    let mut zip = zip::ZipArchive::new(Cursor::new(snapshot)).unwrap();
    for layer in ["terrain", "mesh", "ripples"] {
        let saved = npyz::NpyFile::new(zip.by_name(&format!("layers/{layer}/height.npy")).unwrap())
            .unwrap()
            .into_vec::<f32>()
            .unwrap();
        assert_eq!(scene.field(layer, "height").values, saved, "{layer}");
    }
    assert!(scene.field("weather", "particles").rows > 20);
    assert_eq!(scene.step(7).event("report", json!({})).log(), ["7 drops"]);
    assert_eq!(scene.status()["script_error"], json!(null));
}

#[test]
fn a_snapshot_continues_correctly_on_the_other_backend() {
    let [cpu, gpu] = ["cpu", "gpu"].map(Server::on);
    let scene = world(&cpu);
    let copy = gpu.load(scene.step(30).snapshot());
    let (scene, copy) = (scene.step(10), copy.step(10));
    for layer in ["terrain", "mesh", "ripples"] {
        assert!(scene.field(layer, "height").distance(&copy.field(layer, "height")) < 1e-2, "{layer}");
    }
}

#[test]
fn a_snapshots_assets_never_overwrite_different_ones() {
    let server = Server::on("cpu");
    server.put_asset("dot.png", dot(10));
    let snapshot = server
        .scene(json!({ "size": [2, 2], "layers": [{ "kind": "image", "source": "dot.png" }] }))
        .snapshot();
    server.put_asset("dot.png", dot(200));
    assert_eq!(server.load_with("id=copy", snapshot).frame("")[(0, 0)][0], 10);
    assert_eq!(server.get("/v1/assets/dot.png").body, dot(200));
}

#[test]
fn a_newer_or_damaged_snapshot_is_refused_and_leaves_nothing() {
    let server = Server::on("cpu");
    let post = |snapshot: &[u8]| server.send("POST /v1/scenes", snapshot);
    post(&with_version(VERSION_1, 99)).refused(422, &["99", "up to 2"]);
    post(&VERSION_1[..VERSION_1.len() / 2]).refused(400, &["snapshot"]);
    post(&edited(VERSION_1, |name, contents| (name != "layers/mesh/height.npy").then_some(contents)))
        .refused(400, &["mesh/height.npy"]);
    let poisoned = edited(VERSION_1, |name, mut contents| {
        let end = contents.len();
        if name == "layers/ripples/height.npy" {
            contents[end - 4..].copy_from_slice(&f32::NAN.to_le_bytes());
        }
        Some(contents)
    });
    post(&poisoned).refused(422, &["ripples", "NaN"]);
    assert_eq!((server.ids(), server.get("/v1/assets").json()), (vec!["demo".into()], json!([])));
}

#[test]
fn a_clean_stop_loses_nothing_and_the_folder_has_one_server() {
    let (folder, reference) = (tempfile::tempdir().unwrap(), Server::on("cpu"));
    let mut server = saving_in(folder.path());
    fails(&[&"--data-dir", &folder.path(), &"--listen", &"127.0.0.1:0"], &["another server"]);
    world(&server).step(77);
    assert!(server.stop("TERM").success());
    let server = saving_in(folder.path());
    assert_eq!(server.ids(), ["world"]);
    assert_eq!(fields(server.named("world").step(23)), fields(world(&reference).step(100)));
}

#[test]
fn a_kill_at_any_moment_keeps_all_that_was_answered() {
    let (folder, answered, mut random) =
        (tempfile::tempdir().unwrap(), AtomicU64::new(0), fastrand::Rng::with_seed(1));
    let layers = |count: u64| json!({ "layers": [{ "kind": "ripples", "name": format!("pond{}", count / 3), "damping": count }] });
    saving_in(folder.path()).scene(json!({ "id": "kept", "layers": layers(0)["layers"] }));
    for _ in 0..12 {
        let server = saving_in(folder.path());
        let saved = server.named("kept").document()["layers"][0]["damping"].as_u64().unwrap();
        assert!((0..=1).contains(&(saved - answered.swap(saved, SeqCst))) && server.ids() == ["kept"]);
        let kill_after = saved + random.u64(1..6);
        std::thread::scope(|threads| {
            // Every third change makes a new layer, and so writes a whole snapshot.
            threads.spawn(|| {
                while server
                    .try_send(
                        "PATCH /v1/scenes/kept",
                        layers(answered.load(SeqCst) + 1).to_string().as_bytes(),
                    )
                    .is_ok()
                {
                    answered.fetch_add(1, SeqCst);
                }
            });
            eventually("some changes are answered", || answered.load(SeqCst) >= kill_after);
            server.signal("KILL");
        });
    }
    assert!(!folder.path().join("set-aside").exists());
}

#[test]
fn an_action_on_a_paused_scene_is_saved_without_being_asked() {
    let folder = tempfile::tempdir().unwrap();
    let server = saving_in(folder.path());
    let scene = server.scene(json!({ "id": "kept", "size": [20, 20], "layers": [{ "kind": "ripples" }] }));
    server.scene(json!({ "id": "dropped" })).send("DELETE", "").ok();
    let save = || std::fs::read(folder.path().join("scenes/kept.zip")).unwrap();
    let before = save();
    scene.act("ripples", "drop", json!({ "x": 9, "y": 9 }));
    eventually("it is saved", || save() != before);
    let rings = scene.field("ripples", "height");
    drop(server);
    let server = saving_in(folder.path());
    assert_eq!((server.ids(), server.named("kept").field("ripples", "height")), (vec!["kept".into()], rings));
}

#[test]
fn a_scene_outlives_what_its_last_save_or_its_script_needed() {
    let folder = tempfile::tempdir().unwrap();
    let server = saving_in(folder.path());
    server.put_asset("dot.png", dot(1));
    let layers = json!([{ "kind": "image", "source": "dot.png" }, { "kind": "ripples" }]);
    let scene = server.scene(
        json!({ "id": "kept", "running": true, "layers": layers, "script": "scene.layer('ripples')" }),
    );
    scene.send("DELETE /layers/ripples", "").ok();
    let mut socket = scene.socket("format=none");
    socket.send(json!({ "type": "set", "id": 1, "layer": "image", "params": { "source": "sky" } }));
    socket.text("result");
    server.send("DELETE /v1/assets/dot.png", "").ok();
    drop(server);
    let document = saving_in(folder.path()).named("kept").document();
    assert_eq!([&document["layers"][0]["source"], &document["script"]], ["sky", "scene.layer('ripples')"]);
    assert!(document["status"]["script_error"].as_str().unwrap().contains("no layer `ripples`"));
}

#[test]
fn a_served_document_takes_up_new_pictures_and_dropped_keys() {
    let folder = tempfile::tempdir().unwrap();
    let serve = |settings: &str, grey: u8| {
        let document = format!(r#"{{ {settings} "layers": [{{ "kind": "image", "source": "dot.png" }}] }}"#);
        std::fs::write(folder.path().join("lobby.json"), document).unwrap();
        std::fs::write(folder.path().join("dot.png"), dot(grey)).unwrap();
        let server =
            Server::start(tarn().args(["--data-dir", "data", "lobby.json"]).current_dir(folder.path()));
        let frame = server.named("lobby").frame("");
        (frame.width(), frame[(0, 0)][0])
    };
    assert_eq!(
        [serve(r#""size": [4, 4],"#, 10), serve("", 10), serve("", 99)],
        [(4, 10), (960, 10), (960, 99)]
    );
}

#[test]
fn a_damaged_save_is_set_aside_a_newer_one_is_left_and_the_rest_load() {
    let folder = tempfile::tempdir().unwrap();
    saving_in(folder.path()).scene(json!({ "id": "sound" }));
    let newer = with_version(VERSION_1, 3);
    std::fs::write(folder.path().join("scenes/damaged.zip"), &VERSION_1[..999]).unwrap();
    std::fs::write(folder.path().join("scenes/newer.zip"), &newer).unwrap();
    let server = saving_in(folder.path());
    assert_eq!(server.ids(), ["newer", "sound"]);
    let status = server.named("newer").status();
    assert!(status["state"] == "dormant" && status["error"].as_str().unwrap().contains("format_version 3"));
    assert!(server.log().contains("set aside"));
    assert_eq!(std::fs::read_dir(folder.path().join("set-aside")).unwrap().count(), 1);
    server.send("POST /v1/scenes?id=newer", "").refused(409, &["already"]);
    assert_eq!(std::fs::read(folder.path().join("scenes/newer.zip")).unwrap(), newer);
}

#[test]
fn a_full_disk_is_reported_and_harms_no_earlier_save() {
    let folder = tempfile::tempdir().unwrap();
    let pond =
        |side: u32| json!({ "running": false, "size": [side, side], "layers": [{ "kind": "ripples" }] });
    saving_in(folder.path()).load_with("id=kept", pond(20).to_string());
    // A limit on the size of files fails a write halfway, as a full disk does.
    let limited =
        "ulimit -f 200 && MESA_SHADER_CACHE_DISABLE=true exec \"$0\" --backend cpu --data-dir \"$1\"";
    let server = Server::start(
        Command::new("sh").args(["-c", limited, env!("CARGO_BIN_EXE_tarn")]).arg(folder.path()),
    );
    server.send_json("POST /v1/scenes", pond(900)).refused(503, &["not created", "cannot write"]);
    server.named("kept").send_json("PATCH", pond(900)).refused(503, &["could not be saved", "kept.zip"]);
    assert!(server.named("kept").status()["save_error"].is_string() && server.ids() == ["kept"]);
    drop(server);
    assert_eq!(saving_in(folder.path()).named("kept").document()["size"], json!([20, 20]));
    assert_eq!(std::fs::read_dir(folder.path().join("scenes")).unwrap().count(), 1);
}

#[test]
fn a_change_that_cannot_be_saved_is_refused_whole_while_the_scene_runs_on() {
    let folder = tempfile::tempdir().unwrap();
    let server = saving_in(folder.path());
    let scene = server.scene(json!({ "size": [20, 20], "layers": [{ "kind": "ripples" }] }));
    let before = scene.document();
    // Permissions would not stop root from writing, but a missing folder does.
    let (scenes, away) = (folder.path().join("scenes"), folder.path().join("away"));
    std::fs::rename(&scenes, &away).unwrap();
    for (line, body) in [
        ("PATCH", r#"{"seed": 3}"#),
        ("PUT /script", "print(1)"),
        ("POST /layers", r#"{"kind": "image"}"#),
        ("PATCH /layers/ripples", r#"{"speed": 9}"#),
        ("DELETE /layers/ripples", ""),
    ] {
        scene.send(line, body).refused(503, &["nothing was changed", "cannot write"]);
    }
    assert_eq!(scene.document(), before);
    scene.act("ripples", "drop", json!({ "x": 10, "y": 10 }));
    assert!(scene.field("ripples", "height").peak() > 0.5);
    std::fs::rename(&away, &scenes).unwrap();
    assert_eq!(scene.set("ripples", json!({ "speed": 9 })).layer("ripples")["speed"], 9);
}

#[test]
fn a_served_file_resumes_from_its_save_and_takes_up_edits() {
    let folder = tempfile::tempdir().unwrap();
    let serve = |damping: u32| {
        let script = format!(
            "scene.set {{ running = false }} scene.add('ripples', {{ speed = 50, damping = {damping} }})"
        );
        std::fs::write(folder.path().join("lobby.lua"), script).unwrap();
        Server::start(tarn().args(["--data-dir", "data", "lobby.lua"]).current_dir(folder.path()))
    };
    let mut server = serve(2);
    server.named("lobby").set("ripples", json!({ "speed": 60 })).step(9);
    server.stop("INT");
    let document = serve(3).named("lobby").document();
    assert_eq!(
        [&document["status"]["tick"], &document["layers"][0]["speed"], &document["layers"][0]["damping"]],
        [9, 60, 3]
    );
}

#[test]
fn a_save_brings_back_an_asset_that_went_missing_from_a_shared_folder() {
    let folder = tempfile::tempdir().unwrap();
    let serve = || {
        Server::start(
            tarn().args(["--data-dir", "data", "--assets-dir", "shared"]).current_dir(folder.path()),
        )
    };
    let shown = |server: &Server| server.named("kept").frame("")[(0, 0)][0];
    let server = serve();
    server.put_asset("dot.png", dot(10));
    server
        .scene(json!({ "id": "kept", "size": [2, 2], "layers": [{ "kind": "image", "source": "dot.png" }] }));
    drop(server);
    std::fs::remove_file(folder.path().join("shared/dot.png")).unwrap();
    assert_eq!(shown(&serve()), 10);
    std::fs::write(folder.path().join("shared/dot.png"), dot(99)).unwrap();
    assert_eq!(shown(&serve()), 99);
}

#[test]
fn a_scene_says_whether_it_is_saved_and_can_be_made_not_to_be() {
    let folder = tempfile::tempdir().unwrap();
    let server = saving_in(folder.path());
    let saved = ["id=kept", "id=passing&save=false"]
        .map(|query| server.load_with(query, "{}").status()["saved"].take());
    assert_eq!(saved, [true, false]);
    assert!(
        server.get("/v1/info").json()["saves"] == true && server.named("demo").status()["saved"] == false
    );
    drop(server);
    assert_eq!(saving_in(folder.path()).ids(), ["kept"]);
    let server = Server::on("cpu");
    assert!(
        server.get("/v1/info").json()["saves"] == false && server.scene(json!({})).status()["saved"] == false
    );
}

#[test]
fn a_snapshot_that_was_zipped_again_with_its_folder_opens() {
    let server = Server::on("cpu");
    let scene = world(&server);
    let mut from = zip::ZipArchive::new(Cursor::new(scene.step(5).snapshot())).unwrap();
    let (mut to, options) =
        (zip::ZipWriter::new(Cursor::new(Vec::new())), zip::write::SimpleFileOptions::default());
    to.start_file("__MACOSX/._scene.json", options).unwrap();
    for index in 0..from.len() {
        let mut entry = from.by_index(index).unwrap();
        to.start_file(format!("my old world/{}", String::from_utf8_lossy(entry.name_raw())), options)
            .unwrap();
        std::io::copy(&mut entry, &mut to).unwrap();
    }
    let copy = server.load_with("id=copy", to.finish().unwrap().into_inner());
    assert!(copy.status()["tick"] == 5 && copy.frame("width=64") == scene.frame("width=64"));
}
