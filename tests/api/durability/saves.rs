//! Orders of requests that must all reach the disk, and what must not be written.

use std::fs;

use super::{ENDLESS_EROSION, dot, saving_in, wait_until_busy};
use crate::support::{Server, eventually, json, tarn};

const COUNTED_STATE: &str = r#"
  scene.on_start(function()
    local state, long = scene.state, string.rep("\0\255", 9e6)
    state.numbers, state.copies, state.tables = table.create(2500000, 1), table.create(1000, long), {}
    for index = 1, 600000 do state.tables[index] = {} end
    state.vector, state.buffer, state.sparse = vector.create(1, 2, 3), buffer.fromstring("abc"), { [2] = 0 / 0, [1e9] = -1 / 0, [true] = state }
    state.same = state.buffer
  end)
  scene.on("report", function()
    local state = scene.state
    print(#state.numbers, #state.copies, #state.copies[1000], #state.tables, state.vector, buffer.tostring(state.buffer))
    print(state.same == state.buffer, state.sparse[2], state.sparse[1e9], state.sparse[true] == state)
  end)"#;

#[test]
fn a_value_that_a_socket_has_set_is_saved_when_http_states_it_again() {
    let folder = tempfile::tempdir().unwrap();
    let script = "local pond = scene.add('ripples') scene.on('damp', function(to) pond.damping = to end)";
    saving_in(folder.path(), &[]).load_with("id=kept", script);
    for (key, line, body) in
        [("speed", "PATCH /layers/ripples", r#"{"speed": 77}"#), ("damping", "POST /events/damp", "77")]
    {
        let server = saving_in(folder.path(), &[]);
        let mut socket = server.named("kept").socket("format=none");
        socket.send(json!({ "type": "set", "id": 1, "layer": "ripples", "params": { key: 77 } }));
        socket.text("result");
        server.named("kept").send(line, body).ok();
        drop(server);
        assert_eq!(saving_in(folder.path(), &[]).named("kept").layer("ripples")[key], 77);
    }
}

#[test]
fn a_change_that_missed_the_disk_is_written_when_it_is_sent_again() {
    let folder = tempfile::tempdir().unwrap();
    let server = saving_in(folder.path(), &[]);
    let scene = server.scene(json!({ "id": "kept", "layers": [{ "kind": "ripples" }] }));
    let obstacle = folder.path().join("scenes/kept.json");
    fs::create_dir(&obstacle).unwrap();
    for _ in 0..2 {
        scene
            .send("PATCH /layers/ripples", r#"{"speed": 77}"#)
            .refused(503, &["is live", "could not be saved"]);
    }
    fs::remove_dir(obstacle).unwrap();
    assert!(scene.set("ripples", json!({ "speed": 77 })).status()["save_error"].is_null());
    drop(server);
    assert_eq!(saving_in(folder.path(), &[]).named("kept").layer("ripples")["speed"], 77);
}

#[test]
fn what_came_before_long_work_is_saved_during_it() {
    let endless_tick = json!([{ "method": "rivers", "iterations": 1000 }]);
    for (line, body, live) in
        [("POST /layers/terrain/actions/erode", ENDLESS_EROSION, json!([])), ("POST /step", "", endless_tick)]
    {
        let folder = tempfile::tempdir().unwrap();
        let server = saving_in(folder.path(), &[]);
        let scene = server.scene(
            json!({ "id": "kept", "layers": [{ "kind": "terrain", "grid": [1024, 1024], "live": live }] }),
        );
        let written = || fs::metadata(folder.path().join("scenes/kept.zip")).unwrap().modified().unwrap();
        let before = written();
        scene.act("terrain", "brush", json!({ "cell": [512, 512], "amount": 1000 }));
        std::thread::scope(|threads| {
            threads.spawn(|| server.try_send(&line.replace(' ', " /v1/scenes/kept"), body.as_bytes()).ok());
            wait_until_busy(&scene);
            eventually("it is saved", || written() != before);
            assert!(!scene.status()["progress"].is_null());
            server.signal("KILL");
        });
        drop(server);
        assert!(
            saving_in(folder.path(), &[]).named("kept").field("terrain", "height").peak() > 100.0,
            "{line}"
        );
    }
}

#[test]
fn a_slider_on_idle_land_writes_only_the_small_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = saving_in(folder.path(), &[]);
    let scene = server.scene(json!({ "id": "kept", "layers": [{ "kind": "terrain", "grid": [64, 64] }] }));
    let zip = || fs::read(folder.path().join("scenes/kept.zip")).unwrap();
    let before = zip();
    scene
        .socket("format=none")
        .send(json!({ "type": "set", "layer": "terrain", "params": { "sea_level": 0.25 } }));
    eventually("it is saved", || folder.path().join("scenes/kept.json").exists());
    assert!(server.stop("INT").success() && zip() == before);
    assert_eq!(saving_in(folder.path(), &[]).named("kept").layer("terrain")["sea_level"], 0.25);
}

#[test]
fn a_large_script_state_comes_back_whole_or_stays_on_disk() {
    let (folder, limits) =
        (tempfile::tempdir().unwrap(), ["--max-memory", "256MiB", "--max-handler-seconds", "30"]);
    let mut server = saving_in(folder.path(), &limits);
    let expected = ["2500000\t1000\t18000000\t600000\t1, 2, 3\tabc", "true\tnan\t-inf\ttrue"];
    assert_eq!(
        server.load_with("id=kept&running=false", COUNTED_STATE).event("report", json!({})).log(),
        expected
    );
    assert!(server.stop("TERM").success());
    let saved = fs::read(folder.path().join("scenes/kept.zip")).unwrap();

    let mut server = saving_in(folder.path(), &["--max-script-memory", "4MiB"]);
    let status = server.named("kept").status();
    assert!(
        status["state"] == "dormant" && status["error"].as_str().unwrap().contains("--max-script-memory"),
        "{status}"
    );
    assert!(
        server.stop("TERM").success() && fs::read(folder.path().join("scenes/kept.zip")).unwrap() == saved
    );
    assert_eq!(saving_in(folder.path(), &limits).named("kept").event("report", json!({})).log(), expected);
}

#[test]
fn of_taking_up_an_asset_and_deleting_it_only_one_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let server = saving_in(folder.path(), &[]);
    let scene = server.scene(json!({ "layers": [{ "kind": "image" }] }));
    for _ in 0..60 {
        server.put_asset("dot.png", dot(1));
        let statuses = std::thread::scope(|threads| {
            let deletion = threads.spawn(|| server.send("DELETE /v1/assets/dot.png", "").status);
            [scene.send("PATCH /layers/image", r#"{"source": "dot.png"}"#).status, deletion.join().unwrap()]
        });
        assert!(statuses == [200, 409] || statuses == [422, 204], "{statuses:?}");
        scene.set("image", json!({ "source": null }));
    }
}

#[test]
fn a_shared_folder_loses_its_leftovers_and_a_scene_keeps_a_picture_that_is_gone_from_it() {
    let folder = tempfile::tempdir().unwrap();
    let [abandoned, in_progress] =
        [".tarn-unfinished-1.png", ".tarn-unfinished-2.png"].map(|name| folder.path().join(name));
    fs::write(&abandoned, "half").unwrap();
    let other_node = fs::File::create(&in_progress).unwrap();
    other_node.lock().unwrap();
    let server = Server::new(&["--assets-dir", folder.path().to_str().unwrap()]);
    assert!(!abandoned.exists() && in_progress.exists());

    server.put_asset("dot.png", dot(10));
    let scene = server.scene(json!({ "size": [2, 2], "layers": [{ "kind": "image", "source": "dot.png" }] }));
    fs::remove_file(folder.path().join("dot.png")).unwrap();
    scene.send("PATCH", r#"{"seed": 5}"#).ok();
    assert_eq!(scene.frame("")[(0, 0)][0], 10);
}

#[test]
fn a_server_that_cannot_save_is_not_ready() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(tarn().arg("--data-dir").arg(folder.path()));
    server.get("/readyz").ok();
    fs::remove_dir(folder.path().join("scenes")).unwrap();
    server.get("/readyz").refused(503, &["data folder"]);
}
