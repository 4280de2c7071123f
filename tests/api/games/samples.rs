//! Values and slopes at cells and at scene pixels.

use crate::support::{Field, Scene, Server, Value, assert_near, json};

fn sample(scene: &Scene, layer: &str, field: &str, request: Value) -> Value {
    scene.send_json(&format!("POST /layers/{layer}/fields/{field}/sample"), request).json()
}

on_both_backends! {
    fn slopes_are_central_and_one_sided_at_edges_and_voids(server: &Server) {
        let scene = server.scene(json!({ "layers": [{ "kind": "terrain", "grid": [8, 6] }] }));
        let land = Field::from_fn(8, 6, |x, y| if (x, y) == (5.0, 2.0) { f64::NAN } else { x * x - 3.0 * y });
        let cells = json!([[2, 2], [2.5, 4.5], [0, 0], [7, 5], [4, 2], [5, 2], [8, 0]]);
        let answer = sample(scene.put("terrain", "height", &land), "terrain", "height", json!({ "cells": cells, "slope": true }));
        assert_eq!(answer["slopes"], json!([[4, -3], [5, -3], [1, -3], [13, -3], [7, -3], null, null]));
        assert_eq!(answer["values"], json!([-2, -7, 0, 34, 10, null, null]));
    }

    fn points_mean_what_is_drawn_there(server: &Server) {
        let layers = json!([
            { "kind": "ripples", "cell_size": 4, "squash": 0.5 },
            { "kind": "weather" },
            { "kind": "mesh", "grid": [30, 30], "view": "map" },
            { "kind": "mesh", "name": "sheet", "grid": [30, 30] },
            { "kind": "terrain", "grid": [30, 30] },
            { "kind": "equations", "grid": [30, 30], "view": "surface", "fields": { "height": {} }, "range": [-9, 9] },
        ]);
        let scene = server.scene(json!({ "size": [202, 100], "layers": layers }));
        let ramp = |layer, field| scene.act(layer, "fill", json!({ "field": field, "value": "(x + 2 * y) / 100" }));
        for (layer, field, cell) in [("ripples", "height", [4.0, 2.0]), ("weather", "snow", [4.0, 4.0])] {
            ramp(layer, field);
            let answer = sample(&scene, layer, field, json!({ "points": [[41, 31], [0, 0], [-1, 5], [5, 101]] }));
            assert_near(answer["values"][0].as_f64().unwrap(), (41.0 / cell[0] + 2.0 * 31.0 / cell[1] - 1.5) / 100.0, 1e-6);
            assert_eq!(answer["values"].as_array().unwrap()[1..], [json!(0), json!(null), json!(null)]);
        }
        for layer in ["mesh", "sheet", "terrain", "equations"] {
            ramp(layer, "height");
            for count in [1, 9] {
                let points = scene.act(layer, "locate", json!({ "cells": vec![[20.25, 7.5]; count] }))["points"].take();
                let answer = sample(&scene, layer, "height", json!({ "points": points, "slope": true }));
                assert_near(answer["values"][0].as_f64().unwrap(), 0.3525, 0.002);
                assert_near(answer["slopes"][0][1].as_f64().unwrap(), 0.02, 1e-5);
            }
        }
        let refused = |field: &str, request| scene.send_json(&format!("POST /layers/weather/fields/{field}/sample"), request);
        refused("particles", json!({ "points": [[1, 1]] })).refused(422, &["`particles`", "`cells`"]);
        refused("snow", json!({ "points": [], "cells": [] })).refused(422, &["not both"]);
        refused("snow", json!({ "points": vec![[1, 1]; 20_000] })).refused(422, &["--max-points"]);
    }
}
