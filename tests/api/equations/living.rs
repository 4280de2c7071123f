//! A layer that is changed, brushed, linked and saved while it runs.

use super::{refused_at, solver, zipped};
use crate::support::{Field, Server, assert_near, json};

on_both_backends! {
    fn a_constant_changes_without_compiling_and_formulas_keep_the_state(server: &Server) {
        let params = json!({ "constants": { "k": 1, "spare": 2 }, "dt": 1, "range": [0, 1] });
        let scene = solver(server, json!({ "u": { "rate": "k" }, "gone": { "start": 5 } }), params);
        let (u, compiled) = (|| scene.field("e", "u").at(0, 0), || server.figure("tarn_programs_compiled_total"));
        server.named("demo").send("DELETE", "");
        scene.step(3);
        let before = compiled();
        scene.set("e", json!({ "constants": { "k": 10 }, "dt": 0.5, "range": [0, 9] })).step(2);
        assert_eq!((u(), compiled()), (13.0, before));

        let fields = json!({ "gone": null, "u": { "rate": null, "next": "-u" }, "new": { "start": "u + t" } });
        scene.set("e", json!({ "constants": { "spare": null }, "fields": fields }));
        assert!(compiled() > before);
        let layer = scene.step(1).layer("e");
        assert_eq!((u(), scene.field("e", "new").at(0, 0)), (-13.0, 17.0));
        assert_eq!((&layer["constants"], &layer["status"]["fields"]), (&json!({ "k": 10 }), &json!({ "new": [40, 30], "u": [40, 30] })));

        scene.act("e", "reset", json!({}));
        assert_eq!((u(), &scene.layer("e")["status"]["t"]), (0.0, &json!(0)));
        scene.put("e", "u", &Field::noise(40, 30, 1)).set("e", json!({ "grid": [5, 4] }));
        assert_eq!(scene.field("e", "u"), Field::from_fn(5, 4, |_, _| 0.0));
    }

    fn the_brush_adds_a_bump_to_one_field(server: &Server) {
        let scene = solver(server, json!({ "u": { "start": "x" }, "v": { "rate": 0 } }), json!({ "cell_size": 2 }));
        let bump = |x: f64, y: f64| (1.0 - ((x - 10.0).powi(2) + (y - 28.5).powi(2)) / 25.0).max(0.0).powi(2);
        scene.act("e", "brush", json!({ "cell": [10, 28.5], "radius": 5 }));
        scene.act("e", "brush", json!({ "field": "v", "cell": [10, 28.5], "radius": 5, "amount": -3 }));
        assert!(scene.field("e", "u").distance(&Field::from_fn(40, 30, |x, y| 2.0 * x + bump(x, y))) < 1e-5);
        assert!(scene.field("e", "v").distance(&Field::from_fn(40, 30, |x, y| -3.0 * bump(x, y))) < 1e-5);
        scene.send_json("POST /layers/e/actions/brush", json!({ "field": "w", "cell": [1, 1] })).refused(422, &["`w`", "u, v"]);
    }

    fn another_layer_is_read_as_it_stands_at_this_ones_turn(server: &Server) {
        let reader = |name: &str| json!({ "kind": "equations", "name": name, "grid": [4, 4], "fields": {
            "u": { "start": "terrain.height", "next": "clock.u" },
        }});
        let clock = json!({ "kind": "equations", "name": "clock", "grid": [2, 2], "fields": { "u": { "next": "u + 1" } } });
        let layers = json!([reader("before"), clock, reader("after"), { "kind": "terrain", "grid": [4, 4] }]);
        let scene = server.scene(json!({ "layers": layers }));
        assert_eq!(scene.field("before", "u"), scene.field("terrain", "height"));
        scene.step(5);
        assert_eq!(["before", "after"].map(|layer| scene.field(layer, "u").at(1, 1)), [4.0, 5.0]);

        scene.send("DELETE /layers/clock", "").refused(422, &["`clock`", "cannot be removed", "fields.u.next"]);
        scene.send_json("PATCH /layers/clock", json!({ "fields": { "u": null, "w": {} } })).refused(422, &["`u`"]);
        let change = |next: &str| scene.send_json("PATCH /layers/after", json!({ "fields": { "u": { "next": next } } }));
        refused_at(change("1 + terain.height"), "/fields/u/next", 5, &["did you mean `terrain`"]);
        refused_at(change("u * terrain.hight"), "/fields/u/next", 5, &["did you mean `height`"]);
        refused_at(change("picture('none.png')"), "/fields/u/next", 9, &["none.png"]);
    }

    fn no_data_can_be_told_from_data(server: &Server) {
        let fields = json!({ "u": { "next": "if terrain.height == terrain.height then terrain.height else -1" } });
        let layers = json!([{ "kind": "terrain", "grid": [8, 8] }, { "kind": "equations", "grid": [16, 8], "fields": fields }]);
        let scene = server.scene(json!({ "layers": layers }));
        scene.put("terrain", "height", &Field::from_fn(8, 8, |x, _| if x < 4.0 { f64::NAN } else { 7.0 }));
        scene.act("terrain", "brush", json!({ "cell": [0, 0], "amount": 0 }));
        let expected = Field::from_fn(16, 8, |x, _| if x < 8.0 { -1.0 } else { 7.0 });
        assert!(scene.step(60).field("equations", "u").distance(&expected) < 1e-5);
        assert_eq!(scene.layer("equations")["status"]["error"], json!(null));
    }

    fn a_snapshot_continues_to_the_bit_however_ticks_are_batched(server: &Server) {
        let fields = json!({
            "u": { "start": "noise(x / 5, y / 5)", "rate": "laplace(u) + k * sin(t) + kick" },
            "kick": { "next": "random() - 0.5" },
        });
        let scene = solver(server, fields, json!({ "steps": 2, "constants": { "k": 2 } }));
        scene.step(7).set("e", json!({ "dt": 0.07 })).step(3);
        let copy = server.load_with("id=copy&running=false", scene.snapshot());
        assert_eq!(scene.step(70).field("e", "u"), copy.step(4).step(1).step(65).field("e", "u"));
        assert_near(copy.layer("e")["status"]["t"].as_f64().unwrap(), 1.4 + 146.0 * 0.07, 1e-9);
    }

    fn a_probe_follows_any_field(server: &Server) {
        let scene = solver(server, json!({ "heat": { "start": "x", "rate": "10" } }), json!({}));
        let mut socket = scene.socket("layer=e&field=heat&cells=3,4");
        socket.text("scene");
        scene.step(2);
        let is_last = |message: &serde_json::Value| message["ticks"].as_array().unwrap().last() == Some(&json!(2));
        let message = std::iter::repeat_with(|| socket.text("samples")).find(is_last).unwrap();
        assert_near(message["values"].as_array().unwrap().last().unwrap()[0].as_f64().unwrap(), 5.0, 1e-5);
    }
}

#[test]
fn a_reload_drops_what_the_script_no_longer_states_and_keeps_the_rest() {
    let server = Server::on("cpu");
    let script = |params: &str| format!("scene.add('equations', {{ grid = {{ 4, 4 }}, dt = 1, {params} }})");
    let scene = server.load(script(""));
    let reload = |params: &str| scene.send("PUT /script", script(params)).ok();
    reload("constants = { a = 1, b = 2 }, fields = { n = { rate = 'a' }, old = {} }");
    scene.step(2).set("equations", json!({ "constants": { "a": 5 } }));
    reload("constants = { a = 1, c = 3 }, fields = { n = { next = 'a * n + c' } }");
    let layer = scene.step(1).layer("equations");
    assert_eq!(
        (&layer["constants"], &layer["status"]["fields"]),
        (&json!({ "a": 5, "c": 3 }), &json!({ "n": [4, 4] }))
    );
    assert_near(scene.field("equations", "n").at(0, 0), 13, 1e-5);
}

#[test]
fn gpu_steps_stay_on_the_device() {
    let server = Server::on("gpu");
    server.named("demo").send("DELETE", "").ok();
    let fields = json!({ "u": { "rate": "laplace(u) + terrain.wear + terrain.height - u" } });
    let layers = json!([
        { "kind": "terrain", "grid": [16, 16], "live": [{ "method": "thermal", "talus": 1 }] },
        { "kind": "equations", "grid": [24, 24], "fields": fields },
    ]);
    let scene = server.scene(json!({ "size": [48, 48], "layers": layers }));
    let counts = || ["allocations", "waits"].map(|name| server.figure(&format!("tarn_gpu_{name}_total")));
    let first = scene.step(200).field("equations", "u");
    let before = counts();
    scene.step(300);
    // The one wait is for the status in the answer, and the lookout may need a buffer.
    assert!(counts()[0] <= before[0] + 2.0 && counts()[1] <= before[1] + 1.0, "{before:?} {:?}", counts());
    assert!(zipped(&first, &scene.field("equations", "u"), |a, b| a - b).peak() > 0.0);
}
