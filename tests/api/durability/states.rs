//! A scene's states, restarting and restoring it, and the keys that govern its clock and handlers.

use std::fs;

use super::{dot, saving_in, wait_until_busy};
use crate::support::{Server, Value, eventually, json};

const SLOW_START: &str = "scene.add('image', { source = 'dot.png' })
  local land = scene.add('terrain')
  scene.on_start(function() land:erode { iterations = 100000 } end)";

fn keys(value: &Value) -> Vec<&String> {
    value.as_object().unwrap().keys().collect()
}

#[test]
fn a_starting_scene_is_listed_draws_holds_its_assets_and_can_be_cancelled_or_deleted() {
    let server = Server::on("cpu");
    server.put_asset("dot.png", dot(9));
    for (line, created) in [("DELETE", 404), ("POST /cancel", 201)] {
        std::thread::scope(|threads| {
            let creation = threads.spawn(|| server.send("POST /v1/scenes?id=slow", SLOW_START));
            let scene = server.named("slow");
            eventually("it is built", || scene.get("/layers/terrain").status == 200);
            assert!(scene.status()["state"] == "starting" && scene.status()["progress"].is_number());
            assert_eq!(scene.frame("width=16").width(), 16);
            server.send("DELETE /v1/assets/dot.png", "").refused(409, &["slow"]);
            scene.send(line, "").ok();
            assert_eq!(creation.join().unwrap().status, created);
        });
    }
    assert_eq!(server.named("slow").status()["state"], "live");
}

#[test]
fn the_server_listens_and_stops_while_a_scene_is_resuming() {
    let folder = tempfile::tempdir().unwrap();
    let script = "local land = scene.add('terrain')
      scene.on_load(function() if scene.state.seen then land:erode { iterations = 100000 } end scene.state.seen = true end)";
    let server = saving_in(folder.path(), &[]);
    ["id=a", "id=b"].iter().for_each(|query| drop(server.load_with(query, script)));
    drop(server);
    let saved = fs::read(folder.path().join("scenes/a.zip")).unwrap();
    let mut server = saving_in(folder.path(), &[]);
    assert_eq!(["a", "b"].map(|id| server.named(id).status()["state"].take()), ["starting"; 2]);
    wait_until_busy(&server.named("a"));
    assert!(server.stop("INT").success() && fs::read(folder.path().join("scenes/a.zip")).unwrap() == saved);
}

#[test]
fn a_scene_lies_dormant_until_its_asset_is_mended_or_there_is_room() {
    let folder = tempfile::tempdir().unwrap();
    let server = saving_in(folder.path(), &[]);
    server.put_asset("dot.png", dot(9));
    let shown = server
        .scene(json!({ "id": "a", "size": [2, 2], "layers": [{ "kind": "image", "source": "dot.png" }] }));
    let live = shown.set("image", json!({ "fit": "stretch" })).document();
    ["b", "c", "d"].iter().for_each(|id| drop(server.scene(json!({ "id": id }))));
    drop(server);
    fs::write(folder.path().join("assets/dot.png"), &dot(9)[..30]).unwrap();

    let server = saving_in(folder.path(), &["--max-scenes", "2"]);
    let states =
        || server.ids().iter().map(|id| server.named(id).status()["state"].take()).collect::<Vec<_>>();
    assert_eq!(states(), ["dormant", "live", "live", "dormant"]);
    let (scene, dormant) = (server.named("a"), server.named("a").document());
    assert_eq!(
        (keys(&dormant), keys(&dormant["status"]), &dormant["layers"]),
        (keys(&live), keys(&live["status"]), &live["layers"])
    );
    scene.send("POST /step", "").refused(503, &["dormant", "dot.png"]);
    server.send("DELETE /v1/assets/dot.png", "").refused(409, &["scenes a"]);

    server.named("b").send("DELETE", "").ok();
    eventually("there is room for another", || states() == ["dormant", "live", "live"]);
    server.named("c").send("DELETE", "").ok();
    server.put_asset("dot.png", dot(99));
    assert_eq!(scene.frame("")[(0, 0)][0], 99);
    assert!(!folder.path().join("set-aside").exists());
}

#[test]
fn layers_and_sizes_have_handlers_that_wait_for_the_running_one() {
    let server = Server::on("cpu");
    let scene = server.load(
        "scene.set { size = { 40, 40 } }
        local pond = scene.add('ripples')
        pond:on_start(function() print('pond') end)
        scene.on_resize(function() print(scene.width) end)
        scene.on_start(function() print('start') end)
        scene.on_load(function() print('load') end)
        scene.on('coarsen', function() pond.cell_size = 7 print('coarsened') end)
        scene.on('circle', function() pond:on_start(function() pond.cell_size += 1 end) pond.cell_size = 1 end)",
    );
    let mut seen = 0;
    let mut news = || scene.log().split_off(std::mem::replace(&mut seen, scene.log().len())).join(" ");
    assert_eq!(news(), "pond start load");
    scene.set("ripples", json!({ "speed": 9 })).event("coarsen", json!({}));
    assert_eq!(news(), "coarsened pond");
    scene.send("PATCH", r#"{"size": [50, 50]}"#).ok();
    assert_eq!(news(), "50 pond");
    assert_eq!(scene.step(9).send("POST /restart", "").json()["status"]["tick"], 0);
    assert_eq!(news(), "pond load");
    assert_eq!(server.load_with("id=copy", scene.snapshot()).log(), ["load"]);
    assert!(
        scene.event("circle", json!({})).status()["script_error"]
            .as_str()
            .unwrap()
            .contains("keep restarting")
    );
}

on_both_backends! {
    fn a_snapshot_is_restored_in_place_whole_or_not_at_all(server: &Server) {
        let look = |color: &str| json!({ "size": [8, 8], "layers": [{ "kind": "image", "color": color }, { "kind": "ripples", "visible": false }] });
        let (scene, other) = (server.scene(look("red")), server.scene(look("blue")));
        other.act("ripples", "drop", json!({ "x": 4, "y": 4 }));
        let (snapshot, mut socket) = (other.step(7).snapshot(), scene.step(99).socket("format=rgba"));
        assert_eq!(socket.binary().1[..3], [255, 0, 0]);

        let before = scene.document();
        scene.send("PUT /snapshot", &snapshot[..snapshot.len() / 2]).refused(400, &["snapshot"]);
        assert_eq!(scene.document(), before);
        let restored = scene.send("PUT /snapshot", snapshot).json();
        assert_eq!([&restored["id"], &restored["status"]["tick"], &restored["status"]["state"]], [&json!(scene.id), &json!(7), &json!("live")]);
        assert_eq!(socket.binary().1[..3], [0, 0, 255]);
        assert_eq!(scene.step(5).field("ripples", "height"), other.step(5).field("ripples", "height"));
    }
}

#[test]
fn what_was_switched_off_is_tried_again_however_the_ticks_are_batched() {
    let script = "scene.set { retry = 0.5, tick_rate = 10 }
      scene.effect('bad', { force = function() error('effect') end })
      scene.add('mesh', { grid = { 4, 4 }, effects = { { type = 'bad', at = { 1, 1 } } } })
      scene.on_tick(function() if scene.tick < 10 then error('tick') end scene.state.ran = scene.state.ran or scene.tick end)
      scene.every(0.2, function() error('timer') end)
      scene.on('report', function() print(scene.state.ran) end)";
    let server = Server::on("cpu");
    for batch in [1, 20] {
        let scene = server.load(script);
        (0..20 / batch).for_each(|_| drop(scene.step(batch).status()));
        let log = scene.event("report", json!({})).get("/log").json();
        let ticks = |word: &str| {
            let lines =
                log.as_array().unwrap().iter().filter(|line| line["text"].as_str().unwrap().contains(word));
            lines.map(|line| line["tick"].as_u64().unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(
            [ticks(": effect"), ticks(": tick"), ticks(": timer")],
            [vec![0, 1, 2, 7, 12, 17], vec![0, 1, 2, 7], vec![2, 4, 6, 12, 18]]
        );
        assert_eq!((scene.log().last().unwrap().as_str(), ticks("switched off for 0.5 s").len()), ("12", 9));
    }
}

#[test]
fn time_scale_hurries_the_clock_and_changes_no_tick() {
    let server = Server::on("cpu");
    let pond = |scale: f64| {
        json!({ "size": [40, 40], "time_scale": scale, "script": "scene.after(300, function() scene.set { running = false } end)
      local pond = scene.add('ripples') scene.every(1, function() pond:drop { x = math.random(40), y = 9 } end)" })
    };
    let (hurried, stepped) = (server.scene(pond(100.0)), server.scene(pond(1.0)));
    hurried.send("PATCH", r#"{"running": true}"#).ok();
    eventually("five minutes of its time have passed", || hurried.document()["running"] == false);
    assert_eq!(hurried.field("ripples", "height"), stepped.step(18_000).field("ripples", "height"));
    stepped.send("PATCH", r#"{"time_scale": 0}"#).refused(422, &["time_scale", "0.01"]);
}

#[test]
fn presets_set_themselves_up_again_after_any_restart() {
    let server = Server::on("cpu");
    server.named("demo").send("DELETE", "").ok();
    let water = |scene: &crate::support::Scene| {
        let mask = scene.field("lake", "mask").values;
        mask.iter().sum::<f32>() / mask.len() as f32
    };
    let rain = server.scene(json!({ "preset": "rain" }));
    let share = water(&rain);
    for (line, change) in [
        ("PATCH", r#"{"seed": 9}"#),
        ("PATCH", r#"{"size": [500, 700]}"#),
        ("PATCH /layers/lake", r#"{"squash": 0.8}"#),
    ] {
        rain.send(line, change).ok();
        assert!((water(&rain) - share).abs() < 0.02, "{change}");
    }
    for preset in server.get("/v1/presets").json().as_array().unwrap() {
        let scene = server.scene(json!({ "preset": preset["name"] }));
        for layer in
            scene.document()["layers"].as_array().unwrap().iter().filter(|layer| layer["kind"] == "terrain")
        {
            scene.set(layer["name"].as_str().unwrap(), json!({ "grid": [97, 64] }));
        }
        scene.send("PATCH", r#"{"size": [400, 900]}"#).ok();
        scene.send("POST /restart", "").ok();
        let document = scene.step(3).document();
        assert_eq!(document["status"]["script_error"], json!(null), "{}", preset["name"]);
        if preset["name"] == "snow-overlay" {
            assert_eq!(document["layers"][0]["ground"], json!([894, 900]));
        }
        if preset["name"] == "mountains" {
            assert!(scene.field("terrain", "height").peak() > 1.5);
            scene.act("terrain", "reset", json!({}));
            assert!(scene.field("terrain", "height").peak() > 1.5);
        }
        scene.send("DELETE", "").ok();
    }
}
