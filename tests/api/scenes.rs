//! The scene document, its validation, and the clock.

use crate::support::{Field, Scene, Server, Value, eventually, json, tarn};

fn pond(server: &Server) -> Scene<'_> {
    let scene = server.scene(
        json!({ "size": [64, 32], "layers": [{ "kind": "image" }, { "kind": "ripples", "name": "pond" }] }),
    );
    scene.act("pond", "drop", json!({ "x": 20, "y": 10 }));
    scene.step(3);
    scene
}

#[test]
fn an_empty_body_makes_a_scene_with_every_default() {
    let server = Server::on("cpu");
    assert_eq!(server.ids(), ["demo"]);
    let answer = server.send("POST /v1/scenes", "");
    let (status, location) = (answer.status, answer.header("location").to_owned());
    let mut document = answer.json();
    assert_eq!((status, location), (201, format!("/v1/scenes/{}", document["id"].take().as_str().unwrap())));
    assert_eq!(document["status"].take()["backend"], "cpu");
    let defaults = json!({
        "id": null, "size": [960, 540], "tick_rate": 60, "seed": 0, "running": true, "ttl": null, "time_scale": 1, "touch": true, "retry": null, "period": null, "tuio": false, "controls": {},
        "layers": [], "script": null, "status": null,
    });
    assert_eq!(document, defaults);
}

#[test]
fn what_was_read_can_be_posted_again_for_every_kind() {
    let server = Server::on("cpu");
    let kinds = server.get("/v1/kinds").json();
    let layers: Vec<_> =
        kinds.as_array().unwrap().iter().map(|kind| json!({ "kind": kind["name"] })).collect();
    let scene = server.scene(json!({ "size": [40, 30], "layers": layers, "script": "scene.add('ripples', { name = 'own', speed = 70 })" }));
    let mut document = scene.set("own", json!({ "speed": 33.3 })).document();
    server.send_json("POST /v1/scenes", document.clone()).refused(409, &[&scene.id]);
    document["id"] = json!("copy");
    assert_eq!(server.send_json("POST /v1/scenes", document.clone()).json(), document);
}

#[test]
fn mistakes_name_the_key_the_value_and_the_choices() {
    let server = Server::on("cpu");
    let layer = |layer: Value| json!({ "layers": [layer] });
    let cases: [(Value, u16, &[&str]); 15] = [
        (json!({ "sise": [1, 1] }), 422, &["`sise`", "did you mean `size`"]),
        (json!({ "size": [10] }), 422, &["`size`", "[10]", "a list of 2"]),
        (json!({ "size": [0, 5] }), 422, &["`size[0]`", "0", "a whole number of at least 1"]),
        (json!({ "size": [9000, 5] }), 413, &["`size`", "9000", "8193"]),
        (json!({ "tick_rate": 1001 }), 422, &["`tick_rate`", "1001", "1000"]),
        (json!({ "seed": 1.5 }), 422, &["`seed`", "1.5", "whole number"]),
        (json!({ "id": "../up" }), 422, &["`id`", "../up", "letters"]),
        (json!({ "preset": "pnd" }), 422, &["`pnd`", "did you mean `pond`"]),
        (layer(json!({})), 422, &["layers[0]", "`kind`", "ripples"]),
        (
            layer(json!({ "kind": "ripples", "edges": "absorbing" })),
            422,
            &["`edges`", "did you mean `absorb`", "wrap"],
        ),
        (layer(json!({ "kind": "ripples", "visble": false })), 422, &["did you mean `visible`"]),
        (layer(json!({ "kind": "ripples", "speed": 1e9 })), 422, &["substeps", "1024", "`speed`"]),
        (layer(json!({ "kind": "image", "color": "blurple" })), 422, &["`color`", "blurple", "CSS"]),
        (layer(json!({ "kind": "image", "source": "pebles" })), 422, &["`source`", "did you mean `pebbles`"]),
        (json!({ "layers": [{ "kind": "image" }, { "kind": "image" }] }), 422, &["`image`", "`name`"]),
    ];
    for (document, status, words) in cases {
        server.send_json("POST /v1/scenes", document).refused(status, words);
    }
    server.send("POST /v1/scenes", "{\"size\": [1,\n").refused(400, &["line 2"]);
    server.send("POST /v1/scenes", "[]").refused(422, &["object"]);
    server.send("POST /v1/scenes?runing=false", "").refused(422, &["did you mean `running`"]);
    server.send("POST /v1/scene", "").refused(404, &["/v1/scene"]);
    server.send("PUT /v1/scenes", "").refused(405, &["PUT"]);
    assert_eq!(server.ids(), ["demo"]);
}

#[test]
fn a_refused_change_changes_nothing() {
    let server = Server::on("cpu");
    let scene = pond(&server);
    let before = (scene.document(), scene.field("pond", "height"));
    let layers = json!([{ "kind": "ripples", "name": "pond", "cell_size": 4 }, { "kind": "image", "source": "absent.png" }]);
    scene.send_json("PATCH", json!({ "seed": 4, "layers": layers })).refused(422, &["absent.png"]);
    scene.send_json("PATCH", json!({ "tick_rate": 0.01 })).refused(422, &["pond", "substeps"]);
    scene.send_json("PATCH", json!({ "id": "other" })).refused(422, &["`id`"]);
    scene.send_json("PATCH /layers/pond", json!({ "speed": 5, "sped": null })).refused(422, &["`sped`"]);
    scene.send_json("PATCH /layers/pond", json!({ "kind": "image" })).refused(422, &["`kind`"]);
    scene.send_json("POST /layers", json!({ "kind": "image" })).refused(409, &["`image`"]);
    scene.send_json("POST /layers/pond/actions/drop", json!({ "x": 1 })).refused(422, &["`y` is missing"]);
    scene.send("POST /layers/pond/actions/drip", "").refused(404, &["did you mean `drop`"]);
    scene.send("DELETE /layers/pnod", "").refused(404, &["did you mean `pond`"]);
    scene.send("PUT /layers/pond/fields/height.json", "[[1, null]]").refused(422, &["NaN", "[1, 0]"]);
    scene.send("PUT /layers/pond/fields/medium.json", "[[1.5]]").refused(422, &["`medium`", "1.5"]);
    assert_eq!((scene.document(), scene.field("pond", "height")), before);
}

#[test]
fn changes_keep_state_unless_they_must_restart() {
    let server = Server::on("cpu");
    let scene = pond(&server);
    let rings = scene.field("pond", "height");
    scene.set("pond", json!({ "damping": 3, "visible": false })).set("pond", json!({ "damping": null }));
    assert_eq!(
        [&scene.layer("pond")["damping"], &scene.layer("pond")["visible"]],
        [&json!(1), &json!(false)]
    );
    scene
        .send_json(
            "PATCH",
            json!({ "ttl": 1e6, "layers": [{ "kind": "ripples", "name": "pond", "speed": 9 }] }),
        )
        .ok();
    assert_eq!((scene.field("pond", "height"), &scene.status()["tick"]), (rings, &json!(3)));

    scene.send_json("PATCH", json!({ "size": [32, 32] })).ok();
    assert_eq!(
        (scene.field("pond", "height"), &scene.status()["tick"]),
        (Field::from_fn(16, 16, |_, _| 0.0), &json!(3))
    );
    scene.act("pond", "drop", json!({ "x": 9, "y": 9 }));
    scene.send_json("PATCH", json!({ "seed": 7 })).ok();
    assert_eq!((scene.field("pond", "height").peak(), &scene.status()["tick"]), (0.0, &json!(0)));
}

#[test]
fn the_request_wins_over_the_script() {
    let server = Server::on("cpu");
    let script = "scene.set { size = { 50, 50 }, tick_rate = 30, running = true } print(scene.width)";
    let scene = server.scene(json!({ "size": [20, 10], "script": script }));
    let document = scene.document();
    assert_eq!(
        [&document["size"], &document["tick_rate"], &document["running"]],
        [&json!([20, 10]), &json!(30), &json!(false)]
    );
    assert_eq!((scene.log(), &scene.step(45).status()["time"]), (vec!["20".into()], &json!(1.5)));
}

#[test]
fn a_running_scene_moves_and_a_paused_one_only_steps() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "running": true, "tick_rate": 200 }));
    eventually("the clock runs", || scene.status()["tick"].as_u64() > Some(20));
    let paused_at =
        scene.send_json("PATCH", json!({ "running": false })).json()["status"]["tick"].as_u64().unwrap();
    assert_eq!(scene.send("POST /step", "").json()["status"]["tick"], paused_at + 1);
    assert_eq!(scene.step(100_000).status()["tick"], paused_at + 100_001);
}

#[test]
fn a_scene_expires_unless_it_is_watched() {
    let server = Server::on("cpu");
    let watched = server.scene(json!({ "id": "watched" }));
    let mut socket = watched.socket("format=none");
    socket.text("scene");
    watched.send_json("PATCH", json!({ "ttl": 0.05 })).ok();
    server.scene(json!({ "id": "unwatched", "ttl": 0.3 }));
    eventually("the unwatched one is gone", || server.ids() == ["demo", "watched"]);
    drop(socket);
    eventually("the other is gone", || server.ids() == ["demo"]);
}

on_both_backends! {
    fn samples_are_bilinear_and_null_off_the_grid(server: &Server) {
        let scene = server.scene(json!({ "size": [600, 400], "layers": [{ "kind": "ripples" }] }));
        scene.step(2).put("ripples", "height", &Field::from_fn(300, 200, |x, y| x + 1000.0 * y));
        let cells = json!({ "cells": [[2.5, 3.25], [299, 199], [-0.1, 0], [0, 200]] });
        let sampled = scene.send_json("POST /layers/ripples/fields/height/sample", cells).json();
        assert_eq!(sampled, json!({ "tick": 2, "values": [3252.5, 199_299, null, null] }));
    }
}

#[test]
fn with_no_adapter_fields_work_and_frames_name_the_package() {
    let server = Server::start(tarn().arg("--in-memory").env("WGPU_BACKEND", "noop"));
    assert_eq!(server.get("/v1/info").json()["adapter"], Value::Null);
    let scene = pond(&server);
    assert_eq!(scene.socket("layer=pond").binary().0["width"], 32);
    for path in ["/frame.png", "/stream.mjpeg"] {
        scene.get(path).refused(503, &["mesa-vulkan-drivers"]);
    }
}

#[test]
fn a_layer_moves_through_the_stack_with_its_state() {
    let server = Server::on("cpu");
    let layers = json!([{ "kind": "ripples", "speed": 50 }, { "kind": "image" }, { "kind": "water" }]);
    let scene = server.scene(json!({ "size": [32, 32], "layers": layers }));
    scene.act("ripples", "drop", json!({ "x": 16, "y": 16 }));
    let before = scene.field("ripples", "height").values;
    for (by, place) in [(1, 1), (9, 2), (-1, 1), (i32::MIN, 0)] {
        scene.send_json("POST /layers/ripples/move", json!({ "by": by })).ok();
        assert_eq!(scene.document()["layers"][place]["name"], "ripples");
    }
    assert!(scene.layer("ripples")["speed"] == 50 && scene.field("ripples", "height").values == before);
    scene.send_json("POST /layers/ripple/move", json!({ "by": 1 })).refused(404, &["ripples"]);
}

#[test]
fn the_status_lists_the_inputs_that_a_script_or_its_modules_hear() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "preset": "rain" }));
    assert_eq!(scene.status()["inputs"], json!(["pointer", "key"]));
    scene.send("PUT /script", "scene.on('secret', print) scene.on('key', print)").ok();
    assert_eq!(scene.status()["inputs"], json!(["key"]));
}
