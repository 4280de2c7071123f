//! Pointers that know where they were, and that let go when their client leaves.

use crate::support::{Server, Socket, Value, eventually, json};

const LOGGER: &str = r#"
    scene.on("pointer", function(p)
      assert(p.client == scene.client)
      print(`{p.phase} {p.finger} {p.x},{p.y}` .. if p.from then ` from {p.from.x},{p.from.y}` else "")
    end)
    scene.on("key", function(press) print(`{press.key} {press.down}`) end)
"#;

fn point(socket: &mut Socket, phase: &str, finger: u32, x: u32) {
    let data = json!({ "phase": phase, "finger": finger, "x": x, "y": 1 });
    assert_eq!(socket.ask(json!({ "type": "event", "name": "pointer", "data": data }))["type"], "result");
}

#[test]
fn each_finger_of_each_client_knows_where_it_was_and_is_lifted_when_the_socket_closes() {
    let server = Server::on("cpu");
    let scene = server.load(LOGGER);
    let (mut one, mut other) = (scene.socket("format=none"), scene.socket("format=none"));
    point(&mut one, "move", 0, 5);
    point(&mut one, "down", 0, 10);
    point(&mut one, "down", 1, 20);
    point(&mut other, "down", 0, 30);
    scene.send("PUT /script", LOGGER).ok();
    point(&mut one, "move", 0, 11);
    point(&mut one, "up", 1, 21);
    point(&mut one, "move", 1, 22);
    let own = json!({ "phase": "move", "finger": 0, "x": 31, "y": 1, "from": { "x": 7, "y": 8 } });
    other.ask(json!({ "type": "event", "name": "pointer", "data": own }));
    for (key, down) in [("a", true), ("b", true), ("a", false)] {
        one.ask(json!({ "type": "event", "name": "key", "data": { "key": key, "down": down } }));
    }
    drop(one);
    eventually("it lets go", || scene.log().len() == 13);
    let expected = "move 0 5,1|down 0 10,1|down 1 20,1|down 0 30,1|move 0 11,1 from 10,1|up 1 21,1 from 20,1|move 1 22,1|\
        move 0 31,1 from 7,8|a true|b true|a false|up 0 11,1 from 11,1|b false";
    assert_eq!(scene.log().join("|"), expected);
}

#[test]
fn a_pointer_that_goes_down_after_its_socket_has_closed_is_lifted_too() {
    let server = Server::on("cpu");
    let scene = server.load(LOGGER);
    let mut socket = scene.socket("format=none");
    point(&mut socket, "down", 0, 5);
    socket.send(
        json!({ "type": "event", "name": "pointer", "tick": 3, "data": { "phase": "down", "x": 1, "y": 2 } }),
    );
    socket.ask(json!({ "type": "step" }));
    drop(socket);
    eventually("it lets go", || scene.log().len() == 2);
    assert_eq!(scene.step(5).log()[2..], ["down nil 1,2", "up nil 1,2 from 1,2"]);
}

#[test]
fn a_fast_drag_is_one_unbroken_mark_in_the_presets_and_the_readme() {
    let server = Server::on("cpu");
    let readme = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md")).unwrap();
    let preset = |name: &str| json!({ "preset": name });
    let cases: [(Value, &str, &str); 7] = [
        (json!({ "script": crate::manual::blocks(&readme, "lua")[0] }), "pond", "height"),
        (preset("pond"), "pond", "height"),
        (preset("pool"), "pool", "height"),
        (preset("rain"), "lake", "height"),
        (preset("storm"), "land", "height"),
        (preset("coral"), "equations", "coral"),
        (preset("moss"), "land", "water"),
    ];
    for (document, layer, field) in cases {
        let scene = server.scene(document.clone());
        let way: Vec<_> = (200..700).step_by(5).map(|x| [x, 400]).collect();
        let sample = || {
            scene
                .send_json(&format!("POST /layers/{layer}/fields/{field}/sample"), json!({ "points": way }))
                .json()
        };
        let (before, mut socket) = (sample(), scene.socket("format=none"));
        for (phase, x) in [("down", 150), ("move", 450), ("move", 750)] {
            socket.ask(
                json!({ "type": "event", "name": "pointer", "data": { "phase": phase, "x": x, "y": 400 } }),
            );
        }
        let after = sample();
        let change = |index: usize| {
            (after["values"][index].as_f64().unwrap() - before["values"][index].as_f64().unwrap()).abs()
        };
        assert!((0..way.len()).all(|index| change(index) > 0.005), "{document}");
        scene.send("DELETE", "").ok();
    }
}
