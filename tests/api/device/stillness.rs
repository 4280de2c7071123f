//! A layer in which nothing moves sends nothing, and is not saved again.

use crate::support::{Scene, Server, eventually, json, tarn};

/// How many frames and fields a running scene encodes while its clock moves on by half a second.
fn sent_meanwhile(scene: &Scene) -> u64 {
    let count = |key: &str| scene.status()[key].as_u64().unwrap();
    let (frames, tick) = (count("frames_encoded"), count("tick"));
    eventually("the clock has moved on", || count("tick") >= tick + 30);
    count("frames_encoded") - frames
}

on_both_backends! {
    fn still_layers_send_nothing_until_they_are_touched(server: &Server) {
        let layers = json!([
            { "kind": "image", "color": "teal" },
            { "kind": "terrain", "grid": [16, 16] },
            { "kind": "water", "speed": 0 },
            { "kind": "water", "name": "hidden", "visible": false },
            { "kind": "ripples" },
            { "kind": "mesh", "grid": [9, 9], "effects": [{ "type": "stationary", "at": [4, 4] }] },
            { "kind": "weather", "clouds": 0, "onto": "ripples" },
        ]);
        let scene = server.scene(json!({ "running": true, "size": [32, 32], "layers": layers, "script": "scene.on_tick(function() end)" }));
        let (mut frames, mut land) = (scene.socket("format=rgba"), scene.socket("layer=terrain"));
        let (first, _) = (frames.binary().1, land.binary());
        assert_eq!(sent_meanwhile(&scene), 0);

        scene.act("ripples", "drop", json!({ "x": 16, "y": 16 }));
        let ticks = [(); 3].map(|()| frames.binary().0["tick"].as_u64());
        assert!(ticks[0] < ticks[2] && frames.binary().1 != first);
        let before = scene.status()["tick"].as_u64();
        scene.act("terrain", "brush", json!({ "cell": [8, 8] }));
        assert!(land.binary().0["tick"].as_u64() >= before, "the ripples alone did not send the land again");
    }

    fn equations_fall_silent_when_they_settle_and_wake_when_they_are_changed(server: &Server) {
        let fields = json!({ "u": { "start": "x", "next": "max(u - 1, floor)" } });
        let damper = json!({ "type": "equation", "at": { "rect": [0, 0, 9, 9] }, "force": "-15 * v" });
        let layers = json!([
            { "kind": "equations", "grid": [9, 9], "fields": fields, "constants": { "floor": 0 } },
            { "kind": "mesh", "grid": [9, 9], "effects": [damper], "view": "wire" },
        ]);
        let scene = server.scene(json!({ "running": true, "size": [32, 32], "layers": layers }));
        let mut socket = scene.socket("format=rgba");
        socket.binary();
        eventually("it is silent", || sent_meanwhile(&scene) == 0);
        scene.set("equations", json!({ "constants": { "floor": -1e9 } }));
        assert!(sent_meanwhile(&scene) > 0 && sent_meanwhile(&scene) > 0);
    }

    fn water_and_weather_that_have_come_to_rest_fall_silent(server: &Server) {
        let layers = json!([
            { "kind": "ripples", "damping": 60, "edges": "fixed", "speed": 200 },
            { "kind": "weather", "clouds": 0, "onto": "ripples", "gravity": 1000 },
        ]);
        let scene = server.scene(json!({ "running": true, "size": [8, 8], "layers": layers }));
        let mut socket = scene.socket("format=rgba");
        socket.binary();
        for kind in ["rain", "snow"] {
            let emitted = scene.status()["frames_encoded"].as_u64();
            scene.act("weather", "emit", json!({ "kind": kind, "x": 4, "y": -20 }));
            eventually("it falls", || scene.status()["frames_encoded"].as_u64() > emitted.map(|frames| frames + 1));
            eventually("it is silent", || sent_meanwhile(&scene) == 0);
            assert!(scene.field("ripples", "height").peak() < 1e-15);
            assert_eq!(scene.layer("weather")["status"]["airborne"], 0);
        }
    }
}

#[test]
fn a_wave_that_stands_still_for_a_moment_is_not_at_rest() {
    let server = Server::on("cpu");
    let layer = json!({ "kind": "ripples", "cell_size": 1, "rule": "classic", "damping": 0 });
    let scene = server.scene(json!({ "running": true, "size": [1, 1], "layers": [layer] }));
    scene.send("PUT /layers/ripples/fields/height.json", "[[1]]").ok();
    let mut socket = scene.socket("layer=ripples");
    while socket.binary().0["tick"].as_u64() < Some(150) {}
}

#[test]
fn a_step_shows_on_streams_even_if_nothing_moved() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "size": [8, 8], "layers": [{ "kind": "ripples" }] }));
    let mut socket = scene.socket("layer=ripples");
    socket.binary();
    scene.step(1);
    assert_eq!(socket.binary().0["tick"], 1);
}

#[test]
fn the_clock_of_a_still_scene_survives_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let start = || Server::start(tarn().arg("--data-dir").arg(folder.path()));
    let mut server = start();
    let scene = server.scene(json!({ "id": "still", "running": true, "layers": [{ "kind": "image" }] }));
    eventually("the clock has moved on", || scene.status()["tick"].as_u64() > Some(60));
    assert!(server.stop("TERM").success());
    assert!(start().named("still").status()["tick"].as_u64() > Some(60));
}
