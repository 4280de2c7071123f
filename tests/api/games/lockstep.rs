//! Steps and stamped inputs on one socket, and answers for one client.

use crate::support::{Server, Socket, Value, eventually, json};

const LOGGER: &str =
    r#"scene.on("mark", function(name) print(`{name} at {scene.tick}`) scene.reply(name) end)"#;

fn mark(name: &str, tick: u64) -> Value {
    json!({ "type": "event", "name": "mark", "data": name, "tick": tick, "id": name })
}

on_both_backends! {
    fn stamped_inputs_are_as_if_sent_to_a_scene_paused_there(server: &Server) {
        let document = json!({ "size": [120, 80], "layers": [{ "kind": "ripples" }] });
        let (paused, stamped) = (server.scene(document.clone()), server.scene(document));
        let (mut socket, drop) = (stamped.socket("format=none"), json!({ "x": 60, "y": 40 }));
        paused.step(7).act("ripples", "drop", drop.clone());
        paused.step(12).set("ripples", json!({ "speed": 40 })).step(31);
        socket.send(json!({ "type": "set", "tick": 19, "layer": "ripples", "params": { "speed": 40 } }));
        socket.send(json!({ "type": "action", "tick": 7, "layer": "ripples", "action": "drop", "args": drop }));
        assert_eq!(socket.ask(json!({ "type": "step", "ticks": 50 }))["tick"], 50);
        let heights = stamped.field("ripples", "height");
        assert!(heights.peak() > 0.01 && heights.values == paused.field("ripples", "height").values);
    }
}

#[test]
fn held_inputs_are_answered_in_order_of_tick_and_arrival() {
    let server = Server::on("cpu");
    let scene = server.load(LOGGER);
    let mut socket = scene.socket("format=none");
    [mark("c", 5), mark("b", 2), mark("d", 5), mark("a", 0), mark("e", 6)]
        .into_iter()
        .for_each(|input| socket.send(input));
    socket.send(json!({ "type": "step", "ticks": 5, "id": "step" }));
    for (id, tick) in [("a", 0), ("b", 2), ("c", 5), ("d", 5), ("step", 5)] {
        let result = socket.text("result");
        assert_eq!((&result["id"], &result["tick"]), (&json!(id), &json!(tick)));
        assert!(id == "step" || result["value"] == id);
    }
    assert_eq!(socket.ask(mark("late", 4))["pointer"], "/tick");

    // The last still happens, though its socket has gone.
    drop(socket);
    assert_eq!(scene.step(9).log(), ["a at 0", "b at 2", "c at 5", "d at 5", "e at 6"]);
}

#[test]
fn a_running_scene_stops_exactly_where_a_held_input_pauses_it() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "time_scale": 100 }));
    let mut socket = scene.socket("format=none");
    socket.send(json!({ "type": "set", "tick": 777, "params": { "running": false } }));
    socket.ask(json!({ "type": "set", "params": { "running": true } }));
    eventually("it pauses", || scene.document()["running"] == false);
    assert_eq!(scene.status()["tick"], 777);
}

#[test]
fn held_inputs_outlast_a_rollback_and_are_refused_if_a_restore_skips_them() {
    let server = Server::on("cpu");
    let scene = server.load(LOGGER);
    let (early, late) = (scene.snapshot(), scene.step(20).snapshot());
    let mut socket = scene.socket("format=none");
    socket.send(mark("kept", 25));
    socket.ask(json!({ "type": "step" }));
    scene.send("PUT /snapshot", early).ok();
    socket.send(mark("skipped", 10));
    socket.ask(json!({ "type": "step" }));
    scene.send("PUT /snapshot", late).ok();
    assert_eq!(socket.text("error")["id"], "skipped");
    assert_eq!(scene.step(10).log(), ["kept at 25"]);
}

#[test]
fn a_bad_message_is_refused_by_its_key_and_the_socket_stays_open() {
    let server = Server::new(&["--max-held", "2"]);
    let scene = server.scene(json!({ "layers": [{ "kind": "ripples" }] }));
    let mut socket = scene.socket("format=none");
    [mark("a", 8), mark("b", 9)].into_iter().for_each(|input| socket.send(input));
    for (message, words) in [
        (mark("c", 9), &["`tick`", "--max-held"][..]),
        (json!({ "type": "event", "name": "a", "tick": -1 }), &["`tick`"]),
        (json!({ "type": "step", "ticks": 1e9 }), &["`ticks`", "--max-ticks"]),
        (json!({ "type": "step", "tick": 1 }), &["`tick`", "did you mean `ticks`"]),
        (json!({ "type": "sample", "layer": "ripples" }), &["`cells`", "`points`"]),
        (json!({ "type": "sample", "layer": "ripples", "points": [[1]] }), &["points[0]"]),
        (json!({ "type": "sample", "layer": "ripples", "cells": [], "slopes": true }), &["`slope`"]),
        (json!({ "type": "sample", "layer": "pond", "cells": [] }), &["`pond`"]),
        (json!({ "type": "stream" }), &["`query`"]),
        (json!({ "type": "stream", "query": "layer=ripples&regoin=1" }), &["`region`"]),
    ] {
        socket.refused(message, words);
    }
    assert_eq!(socket.ask(json!({ "type": "step", "ticks": 8 }))["tick"], 8);
    socket.send(mark("c", 9));
    assert_eq!(socket.ask(json!({ "type": "step" }))["type"], "result");
}

#[test]
fn the_view_token_samples_and_streams_but_does_not_step() {
    let mut server = Server::new(&["--token", "owner", "--view-token", "player"]);
    server.headers.push(("Authorization", "Bearer owner".into()));
    let scene = server.scene(json!({ "touch": false, "layers": [{ "kind": "ripples" }] }));
    let mut socket =
        Socket::connect(&server.address, &format!("/v1/scenes/{}/ws?format=none&token=player", scene.id))
            .unwrap();
    assert_eq!(
        socket.ask(json!({ "type": "sample", "layer": "ripples", "points": [[9, 9]] }))["value"]["values"],
        json!([0])
    );
    socket.ask(json!({ "type": "stream", "query": "layer=ripples&region=0,0,3,2" }));
    assert_eq!(socket.binary().1.len(), 24);
    socket.refused(json!({ "type": "step" }), &["view token"]);
    socket.refused(mark("a", 5), &["view token"]);
}

#[test]
fn a_handler_answers_its_caller_alone() {
    let server = Server::on("cpu");
    let scene = server.load(
        r#"scene.on("twice", function(n) scene.reply({ 2 * n }) scene.send("yours", n, scene.client) scene.send("all", n) end)
        scene.on("quiet", function() end)
        scene.after(0, function() print(scene.client) scene.reply(1) end)"#,
    );
    assert_eq!(scene.send("POST /events/twice", "4").json(), json!({ "value": [8] }));
    assert_eq!(scene.send("POST /events/quiet", "").json(), json!({}));
    let (mut one, mut other) = (scene.socket("format=none"), scene.socket("format=none"));
    one.send(json!({ "type": "event", "name": "twice", "data": 5 }));
    assert_eq!([one.text("event")["name"].take(), one.text("event")["name"].take()], ["yours", "all"]);
    assert_eq!(other.text("event")["name"], "all");
    let log = scene.step(1).log();
    assert!(log[0] == "nil" && log[1].contains("only an event's handler"), "{log:?}");
}

#[test]
fn sorted_goes_by_key_and_passes_over_what_is_removed() {
    let server = Server::on("cpu");
    let scene = server.load(
        r#"scene.on_start(function()
          local t, seen = { "x", b = 1, a = false, c = 3, B = 4, [true] = 5, [-2.5] = 6, [10] = 7 }, {}
          for key in scene.sorted(t) do table.insert(seen, tostring(key)) t.c = nil end
          print(table.concat(seen, " "))
          scene.sorted({ [{}] = 1 })
        end)"#,
    );
    let log = scene.log();
    assert!(log[0] == "-2.5 1 10 B a b true" && log[1].starts_with("script:5: scene.sorted"), "{log:?}");
}
