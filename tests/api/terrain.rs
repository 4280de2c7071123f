//! The terrain layer: its noise, fields, actions, weather, views and snapshots.

use crate::support::{Field, Picture, Scene, Server, Value, assert_near, eventually, json};

/// The neighbours, in the order that wins a tie in `paths`.
pub const AROUND: [[isize; 2]; 8] = [[-1, 0], [1, 0], [0, -1], [0, 1], [1, -1], [1, 1], [-1, -1], [-1, 1]];

pub fn terrain(server: &Server, mut params: Value) -> Scene<'_> {
    params["kind"] = json!("terrain");
    server.scene(json!({ "size": [128, 128], "layers": [params] }))
}

pub fn land<'a>(server: &'a Server, heights: &Field) -> Scene<'a> {
    let scene = terrain(server, json!({ "grid": [2, 2] }));
    scene.put("terrain", "height", heights);
    scene
}

pub fn eroded<'a>(server: &'a Server, heights: &Field, args: Value) -> Scene<'a> {
    let scene = land(server, heights);
    scene.act("terrain", "erode", args);
    scene
}

pub fn field(scene: &Scene, name: &str) -> Field {
    scene.field("terrain", name)
}

pub fn noise(server: &Server, grid: [usize; 2]) -> Field {
    field(&terrain(server, json!({ "grid": grid, "noise": { "frequency": 2 } })), "height")
}

/// One hill of height 1, steep enough to slide.
pub fn hill(side: usize) -> Field {
    let from_middle = |cell: f64| (cell + 0.5) / side as f64 - 0.5;
    Field::from_fn(side, side, |x, y| (-(from_middle(x).powi(2) + from_middle(y).powi(2)) / 0.015).exp())
}

pub fn neighbour(field: &Field, cell: usize, [x, y]: [isize; 2]) -> Option<usize> {
    let (column, row) =
        ((cell % field.columns).checked_add_signed(x)?, (cell / field.columns).checked_add_signed(y)?);
    (column < field.columns && row < field.rows).then_some(row * field.columns + column)
}

fn brightness(picture: &Picture) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[0])).sum::<f64>()
        / f64::from(picture.width() * picture.height())
}

on_both_backends! {
    fn noise_is_the_same_land_on_any_grid(server: &Server) {
        for noise in [json!({}), json!({ "ridged": true, "frequency": 3, "octaves": 6 })] {
            let [coarse, fine] = [[50, 30], [150, 90]].map(|grid| field(&terrain(server, json!({ "grid": grid, "noise": noise })), "height"));
            let centres = Field::from_fn(50, 30, |x, y| fine.at(3 * x as usize + 1, 3 * y as usize + 1));
            assert_near(coarse.distance(&centres), 0, 1e-4);
            assert_near(fine.peak(), 1, 0.1);
        }
        let scene = terrain(server, json!({ "grid": [50, 30] }));
        let first = field(&scene, "height");
        scene.send_json("PATCH", json!({ "seed": 1 })).ok();
        assert!(field(&scene, "height").distance(&first) > 0.3);
    }

    fn the_brush_counts_as_erosion_until_a_reset(server: &Server) {
        let scene = land(server, &Field::from_fn(30, 20, |x, _| x));
        assert_eq!((&scene.layer("terrain")["grid"], &scene.layer("terrain")["status"]["cell_size"]), (&json!([30, 20]), &json!(5.8)));
        let start = field(&scene, "height");
        scene.act("terrain", "brush", json!({ "cell": [10, 10], "radius": 4, "amount": 16 }));
        scene.act("terrain", "brush", json!({ "cell": [29, 0], "radius": 2, "amount": -3 }));
        scene.act("terrain", "brush", json!({ "cell": [-500, 900] }));
        let [change, wear, deposit] = ["erosion", "wear", "deposit"].map(|name| field(&scene, name));
        assert_eq!([10, 12, 14].map(|column| change.at(column, 10)), [16.0, 9.0, 0.0]);
        assert_eq!([wear.at(29, 0), wear.at(10, 10), deposit.at(29, 0), deposit.at(10, 10)], [3.0, 0.0, 0.0, 16.0]);
        let samples = scene.send_json("POST /layers/terrain/fields/erosion/sample", json!({ "cells": [[12, 10]] })).json();
        assert_eq!(samples["values"][0].as_f64(), Some(9.0));

        scene.act("terrain", "erode", json!({ "method": "hydraulic" }));
        scene.act("terrain", "reset", json!({}));
        assert_eq!(field(&scene, "height"), start);
        assert!(["erosion", "water", "sediment", "flow"].iter().all(|name| field(&scene, name).peak() == 0.0));
    }

    fn a_script_can_sample_every_cell(server: &Server) {
        let scene = server.load(
            r#"
            local land = scene.add("terrain", { grid = { 200, 200 } })
            scene.on("double", function()
              land:fill("height", function(column, row) return 2 * land:sample("height", column, row) end)
            end)"#,
        );
        let start = field(&scene, "height");
        let after = field(scene.event("double", json!({})).event("double", json!({})), "height");
        assert_eq!(after, Field::from_fn(200, 200, |x, y| 4.0 * start.at(x as usize, y as usize)));
    }

    fn live_erosion_is_an_iteration_a_tick(server: &Server) {
        for method in ["paths", "hydraulic", "thermal"] {
            let [live, acted] = [json!([{ "method": method }]), json!([])].map(|live| terrain(server, json!({ "grid": [40, 33], "live": live })));
            live.step(5).step(8);
            acted.act("terrain", "erode", json!({ "method": method, "iterations": 13 }));
            assert!(field(&live, "wear").peak() > 0.0);
            assert_eq!(field(&live, "height"), field(&acted, "height"), "{method}");
        }
    }

    fn rain_lands_in_its_cell_and_snow_whitens_the_land(server: &Server) {
        let layers = json!([
            { "kind": "terrain", "grid": [32, 32], "drop_depth": 0.25, "thaw": 0 },
            { "kind": "weather", "visible": false, "onto": "terrain", "wind": 0, "ground": [81, 83] },
        ]);
        let scene = server.scene(json!({ "size": [128, 128], "layers": layers }));
        scene.act("weather", "emit", json!({ "kind": "rain", "x": 42, "y": 0, "mass": 2, "count": 3 }));
        let water = field(scene.step(120), "water");
        assert_eq!((water.at(10, 20), water.sum()), (1.5, 1.5));

        let bare = scene.frame("");
        scene.set("weather", json!({ "snow": 5000, "ground": null })).step(240).set("weather", json!({ "falling": false }));
        assert!(brightness(&scene.frame("")) > brightness(&bare) + 40.0);
        assert_eq!(field(&scene, "water"), water);
        assert_eq!(scene.set("terrain", json!({ "thaw": 20 })).step(60).frame(""), bare);
    }

    fn the_weathers_melt_and_vaporize_clear_the_snow_on_the_land(server: &Server) {
        let layers = json!([
            { "kind": "terrain", "grid": [32, 32], "thaw": 0 },
            { "kind": "weather", "visible": false, "onto": "terrain", "clouds": 0, "gravity": 2000 },
        ]);
        let scene = server.scene(json!({ "size": [64, 64], "layers": layers }));
        let bare = scene.frame("");
        let snow_over = || {
            scene.set("weather", json!({ "snow": 3000, "melt": 0 })).step(60).set("weather", json!({ "snow": 0 })).step(120);
            assert!(brightness(&scene.frame("")) > brightness(&bare) + 20.0);
        };
        snow_over();
        assert_eq!(scene.set("weather", json!({ "melt": 20 })).step(60).frame(""), bare);
        snow_over();
        scene.act("weather", "vaporize", json!({}));
        assert_eq!(scene.step(180).frame(""), bare);
    }

    fn a_snapshot_continues_bit_for_bit(server: &Server) {
        let live = json!([{ "method": "rivers", "strength": 0.1 }, { "method": "hydraulic", "iterations": 3 }, { "method": "thermal" }]);
        let layers = json!([{ "kind": "terrain", "live": live, "grid": [2, 2] }, { "kind": "weather", "rain": 300, "snow": 300, "onto": "terrain" }]);
        let scene = server.scene(json!({ "size": [90, 74], "layers": layers }));
        let mut heights = noise(server, [45, 37]);
        heights.values[500] = f32::NAN;
        scene.put("terrain", "height", &heights).step(20).act("terrain", "brush", json!({ "cell": [9, 9], "amount": 3 }));
        let copy = server.load_with("id=copy", scene.snapshot());
        scene.step(15).frame("");
        scene.step(10);
        copy.step(25);
        for name in ["height", "erosion", "flow", "water", "sediment"] {
            assert_eq!(field(&scene, name), field(&copy, name), "{name}");
        }
        assert_eq!(scene.frame(""), copy.frame(""));
    }

    fn every_palette_draws_the_land_and_leaves_no_data_clear(server: &Server) {
        let mut heights = noise(server, [64, 32]);
        heights.values[..64 * 8].fill(f32::NAN);
        let scene = eroded(server, &heights, json!({}));
        for view in ["map", "surface"] {
            let mut seen = Vec::new();
            for palette in ["natural", "desert", "hillshade", "height", "erosion", "flow"] {
                let frame = scene.set("terrain", json!({ "view": view, "palette": palette })).frame("");
                assert_eq!([frame[(64, 2)][3], frame[(64, 68)][3]], [0, 255], "{view} {palette}");
                assert!(view != "map" || frame[(64, 38)][3] == 0);
                assert!(!seen.contains(&frame), "{view} {palette}");
                seen.push(frame);
            }
        }
        let ocean = scene.set("terrain", json!({ "palette": "natural", "sea_level": 0, "ocean": true })).frame("");
        assert!(ocean[(2, 125)][3] == 255 && ocean[(2, 125)][2] > ocean[(2, 125)][0]);
    }

    fn a_long_erosion_shows_itself_and_can_be_cancelled(server: &Server) {
        for method in ["rivers", "hydraulic"] {
            let scene = terrain(server, json!({ "grid": [200, 200] }));
            let mut viewer = scene.socket("format=rgba");
            let (_, before) = viewer.binary();
            std::thread::scope(|threads| {
                let work = threads.spawn(|| scene.send_json("POST /layers/terrain/actions/erode", json!({ "method": method, "iterations": 100_000 })));
                while viewer.binary().1 == before {}
                eventually("there is progress", || scene.status()["progress"].as_f64().is_some_and(|done| done > 0.0 && done < 1.0));
                scene.send("DELETE", "").ok();
                assert!(work.join().unwrap().status >= 400);
            });
        }
    }
}

#[test]
fn pick_finds_the_cell_that_locate_points_to() {
    let server = Server::on("cpu");
    let scene = land(&server, &Field::from_fn(16, 8, |x, y| 0.1 * x - 0.05 * y));
    let pick = |x: &Value, y: &Value| scene.act("terrain", "pick", json!({ "x": x, "y": y }))["cell"].take();
    // The map is 128×64, in the middle of the scene.
    assert_eq!([pick(&json!(20), &json!(41)), pick(&json!(20), &json!(30))], [json!([2, 1]), Value::Null]);
    for params in [
        json!({}),
        json!({ "view": "surface" }),
        json!({ "camera": { "yaw": 200, "pitch": 60 }, "rect": [10, 20, 100, 50] }),
    ] {
        let cells = json!([[1, 1], [14, 2], [8, 6], [16, 0]]);
        let points =
            scene.set("terrain", params).act("terrain", "locate", json!({ "cells": cells }))["points"].take();
        let frame = scene.frame("");
        for index in 0..3 {
            let [x, y] = [&points[index][0], &points[index][1]];
            assert_eq!(pick(x, y), cells[index]);
            assert_eq!(frame[(x.as_f64().unwrap() as u32, y.as_f64().unwrap() as u32)][3], 255);
        }
        assert!(points[3].is_null() && pick(&json!(64), &json!(1)).is_null());
    }
}

#[test]
fn only_the_grid_and_the_noise_restart_it() {
    let server = Server::on("cpu");
    let scene = eroded(&server, &hill(32), json!({}));
    let carved = field(&scene, "height");
    scene
        .set("terrain", json!({ "view": "surface", "cell_size": 3, "live": [] }))
        .send_json("PATCH", json!({ "size": [64, 64] }))
        .ok();
    assert_eq!(field(&scene, "height"), carved);
    assert_eq!(
        field(scene.set("terrain", json!({ "noise": { "frequency": 2 } })), "height"),
        noise(&server, [32, 32])
    );
}

#[test]
fn wrong_input_is_refused_and_changes_nothing() {
    let server = Server::on("cpu");
    let scene = land(&server, &hill(8));
    let erode = |args| scene.send_json("POST /layers/terrain/actions/erode", args);
    erode(json!({ "method": "river" })).refused(422, &["river", "rivers"]);
    erode(json!({ "method": "paths", "talus": 30 })).refused(422, &["talus", "paths"]);
    erode(json!({ "method": "thermal", "talus": 91 })).refused(422, &["talus", "91", "90"]);
    erode(json!({ "iterations": 100_001 })).refused(422, &["iterations", "100000"]);
    let set = |params| scene.send_json("PATCH /layers/terrain", params);
    set(json!({ "live": [{ "method": "hydraulic", "iterations": 5000 }] })).refused(422, &["live", "1024"]);
    set(json!({ "grid": [9000, 9000] })).refused(413, &["grid", "8193"]);
    set(json!({ "rect": [0, 0, 0, 5] })).refused(422, &["rect"]);
    scene.send("PUT /layers/terrain/fields/flow.json", "[[1]]").refused(422, &["read-only"]);
    scene.send("PUT /layers/terrain/fields/water.json", "[[-1]]").refused(422, &["water", "-1"]);
    assert_eq!(field(&scene, "height"), hill(8));
}
