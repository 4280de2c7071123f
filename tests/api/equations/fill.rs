//! Writing any layer's fields by a formula, and adding to them.

use super::{laplace, refused_at, solver, zipped};
use crate::support::{Field, Scene, Server, assert_near, json};

fn add(scene: &Scene, layer: &str, name: &str, field: &Field) {
    let line =
        format!("PUT /layers/{layer}/fields/{name}.f32?mode=add&size={},{}", field.columns, field.rows);
    scene.send(&line, bytemuck::cast_slice(&field.values)).ok();
}

on_both_backends! {
    fn every_writable_field_is_filled_and_added_to(server: &Server) {
        let kinds = server.get("/v1/kinds").json();
        let mut filled = 0;
        for kind in kinds.as_array().unwrap().iter().filter(|kind| kind["name"] != "equations") {
            let name = kind["name"].as_str().unwrap();
            let scene = server.scene(json!({ "size": [64, 32], "layers": [{ "kind": name }] }));
            let writable = kind["fields"].as_array().unwrap().iter().filter(|field| field["writable"] == true);
            let has_fill = kind["actions"].as_array().unwrap().iter().any(|action| action["name"] == "fill");
            assert_eq!(has_fill, writable.clone().count() > 0, "{name}");
            // A mask is rounded to land and water.
            for field in writable.map(|field| field["name"].as_str().unwrap()).filter(|field| *field != "mask") {
                scene.act(name, "fill", json!({ "field": field, "value": "x / columns / 2" }));
                scene.act(name, "fill", json!({ "field": field, "value": format!("{field} * y / rows"), "mode": "add" }));
                let ours = scene.field(name, field);
                let (columns, rows) = (ours.columns as f64, ours.rows as f64);
                let expected = Field::from_fn(ours.columns, ours.rows, |x, y| x / columns / 2.0 * (1.0 + y / rows));
                assert!(ours.distance(&expected) < 1e-6, "{name}.{field}");
                filled += 1;
            }
        }
        assert!(filled >= 8);
    }

    fn a_formula_sees_its_layers_time_edges_and_constants(server: &Server) {
        let tank = json!({ "kind": "mesh", "grid": [9, 7], "edges": "wrap" });
        let scene = server.scene(json!({ "layers": [tank, { "kind": "terrain", "grid": [9, 7] }] }));
        let noise = Field::noise(9, 7, 3);
        for (layer, edges) in [("mesh", "wrap"), ("terrain", "free")] {
            scene.step(30).put(layer, "height", &noise);
            scene.act(layer, "fill", json!({ "field": "height", "value": "laplace(height) + t" }));
            let time = scene.status()["time"].as_f64().unwrap();
            assert!(scene.field(layer, "height").distance(&zipped(&laplace(&noise, edges), &noise, |sum, _| sum + time)) < 1e-5);
        }
        let scene = solver(server, json!({ "u": {} }), json!({ "constants": { "k": 100 }, "cell_size": 2, "dt": 0.25 }));
        assert_eq!(super::filled(scene.step(2), "k + x + t").at(3, 0), 106.5);
    }

    fn adding_keeps_the_waves_moving(server: &Server) {
        for (kind, touch, args) in [("ripples", "drop", json!({ "x": 60, "y": 40 })), ("mesh", "poke", json!({ "cell": [30, 20], "radius": 5 }))] {
            let mut layer = json!({ "kind": kind, "edges": "fixed" });
            layer["grid"] = if kind == "mesh" { json!([60, 40]) } else { json!(null) };
            layer.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            let [touched, both, raised] = [(); 3].map(|()| server.scene(json!({ "size": [120, 80], "layers": [layer] })));
            for scene in [&touched, &both] {
                scene.act(kind, touch, args.clone());
            }
            let bump = Field::noise(60, 40, 2);
            touched.step(9);
            [&both, &raised].into_iter().for_each(|scene| add(scene.step(9), kind, "height", &bump));
            let [touched, both, raised] = [touched, both, raised].map(|scene| scene.step(9).field(kind, "height"));
            assert!(touched.peak() > 0.01 && both.distance(&zipped(&touched, &raised, |a, b| a + b)) < 1e-4, "{kind}");
        }
    }

    fn adding_to_terrain_keeps_what_erosion_did_and_raises_its_start(server: &Server) {
        let scene = server.scene(json!({ "layers": [{ "kind": "terrain", "grid": [32, 24] }] }));
        let start = scene.field("terrain", "height");
        scene.act("terrain", "erode", json!({ "iterations": 5 }));
        let kept = || ["flow", "wear", "deposit"].map(|name| scene.field("terrain", name));
        let before = kept();
        scene.act("terrain", "fill", json!({ "field": "height", "value": "x / 8", "mode": "add" }));
        // A map of another size is resampled, and the grid stays.
        add(&scene, "terrain", "height", &Field::from_fn(3, 3, |_, _| 2.0));
        assert!(before[1].peak() > 1e-3 && before.iter().zip(kept()).all(|(before, after)| before.distance(&after) < 1e-5));
        scene.act("terrain", "reset", json!({}));
        let raised = Field::from_fn(32, 24, |x, y| start.at(x as usize, y as usize) + x / 8.0 + 2.0);
        assert!(scene.field("terrain", "height").distance(&raised) < 1e-5);
    }

    fn only_terrain_takes_what_is_not_a_number(server: &Server) {
        let layers = json!([{ "kind": "terrain", "grid": [8, 8] }, { "kind": "mesh", "grid": [8, 8] }]);
        let scene = server.scene(json!({ "layers": layers }));
        let fill = |layer: &str, field: &str, value: &str, mode: &str| {
            scene.send_json(&format!("POST /layers/{layer}/actions/fill"), json!({ "field": field, "value": value, "mode": mode }))
        };
        fill("terrain", "height", "if x < 2 then 0 / 0 else 3", "set").ok();
        fill("terrain", "height", "sqrt(y - 1) * height", "add").ok();
        let land = server.load_with("id=copy&running=false", scene.snapshot()).field("terrain", "height");
        assert!(land.at(1, 5).is_nan() && land.at(5, 0).is_nan());
        assert_near(land.at(5, 5), 9, 1e-5);

        fill("mesh", "height", "x", "set").ok();
        fill("terrain", "height", "1 / (x - 3)", "set").refused(422, &["inf", "[3, 0]"]);
        fill("mesh", "height", "terrain.height", "set").refused(422, &["NaN", "[0, 0]"]);
        fill("mesh", "medium", "0.5", "add").refused(422, &["1.5", "0.0 to 1.0"]);
        fill("terrain", "flow", "1", "set").refused(422, &["read-only"]);
        fill("mesh", "height", "1", "plus").refused(422, &["`mode`", "set, add"]);
        refused_at(fill("mesh", "height", "2 * hieght", "set"), "/value", 5, &["did you mean `height`"]);
        refused_at(fill("mesh", "height", "2 * terain.height", "set"), "/value", 5, &["did you mean `terrain`"]);
        assert_eq!(scene.field("mesh", "height"), Field::from_fn(8, 8, |x, _| x));
    }
}

#[test]
fn lua_and_sockets_fill_too() {
    let server = Server::on("cpu");
    let scene = server.load(
        "local mesh = scene.add('mesh', { grid = { 9, 9 } })
         scene.on_start(function()
           mesh:fill('height', 'x')
           mesh:fill('height', '10 * y', 'add')
           mesh:fill('height', 100, 'add')
           mesh:fill('height', function(column, row) return 1000 * column end, 'add')
           mesh:fill { field = 'height', value = 'height * 2' }
           mesh:fill('height', 'x + sinn(y)')
         end)",
    );
    assert_eq!(scene.field("mesh", "height").at(7, 3), 2.0 * 7137.0);
    let error = scene.status()["script_error"].as_str().unwrap().to_owned();
    assert!(
        error.starts_with("script:8:") && error.contains("column 5") && error.contains("`sin`"),
        "{error}"
    );

    let mut socket = scene.socket("format=none");
    let mut fill = |value: &str, answer: &str| {
        let args = json!({ "field": "height", "value": value });
        socket.send(json!({ "type": "action", "id": 1, "layer": "mesh", "action": "fill", "args": args }));
        socket.text(answer)
    };
    fill("x * y", "result");
    assert_eq!(fill("x * * y", "error")["column"], 5);
    assert_eq!(scene.field("mesh", "height").at(7, 3), 21.0);
}
