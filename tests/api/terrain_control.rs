//! What an artist controls of a terrain: masks, maps that repeat, shaped noise, and undo.

use crate::support::{Field, Scene, Server, Value, assert_near, json};
use crate::terrain::{eroded, field, hill, land, noise, terrain};

const METHODS: [&str; 4] = ["paths", "rivers", "hydraulic", "thermal"];

fn erode<'a>(scene: &'a Scene<'a>, method: &str) -> &'a Scene<'a> {
    scene.act("terrain", "erode", json!({ "method": method }));
    scene
}

fn state(scene: &Scene) -> (Vec<Field>, [Value; 3]) {
    let fields = ["height", "erosion", "flow", "water", "sediment", "protect", "hardness"];
    let layer = scene.layer("terrain");
    (fields.map(|name| field(scene, name)).into(), ["grid", "noise", "status"].map(|key| layer[key].clone()))
}

/// The mean step from the last column to the first, and from the last row, over that between any others.
fn seams(land: &Field) -> [f64; 2] {
    let step = |x: usize, y: usize, [right, down]: [usize; 2]| {
        (land.at((x + right) % land.columns, (y + down) % land.rows) - land.at(x, y)).abs()
    };
    let across = |x| (0..land.rows).map(|y| step(x, y, [1, 0])).sum::<f64>();
    let down = |y| (0..land.columns).map(|x| step(x, y, [0, 1])).sum::<f64>();
    [
        across(land.columns - 1) * land.columns as f64 / (0..land.columns).map(across).sum::<f64>(),
        down(land.rows - 1) * land.rows as f64 / (0..land.rows).map(down).sum::<f64>(),
    ]
}

on_both_backends! {
    fn a_protected_road_stays_exactly_and_water_crosses_it(server: &Server) {
        let road = Field::from_fn(100, 100, |_, y| f64::from((60.0..64.0).contains(&y)));
        for method in METHODS {
            let scene = land(server, &hill(100));
            let change = field(erode(scene.put("terrain", "protect", &road), method), "erosion");
            assert!(change.values[6000..6400].iter().all(|&change| change == 0.0) && change.peak() > 1e-3, "{method}");
            let flow = field(&scene, "flow");
            let beyond: f64 = (0..100).map(|column| flow.at(column, 64)).sum();
            assert!(method == "thermal" || beyond > 400.0, "{method}: {beyond}");
            assert!(method != "thermal" || change.sum().abs() < 1e-3);
        }
    }

    fn the_hardest_rock_is_cut_a_tenth_as_fast(server: &Server) {
        for args in [
            json!({ "method": "paths" }),
            json!({ "method": "rivers", "strength": 0.01 }),
            json!({ "method": "hydraulic", "iterations": 6 }),
            json!({ "method": "thermal", "iterations": 1, "talus": 10 }),
        ] {
            let [soft, hard] = [0.0, 1.0].map(|hardness| {
                let scene = land(server, &hill(64));
                scene.put("terrain", "hardness", &Field::from_fn(1, 1, |_, _| hardness)).act("terrain", "erode", args.clone());
                field(&scene, "wear").sum()
            });
            assert!((0.08..0.13).contains(&(hard / soft)), "{args}: {hard} against {soft}");
        }
    }

    fn a_map_that_repeats_erodes_alike_wherever_its_edges_lie(server: &Server) {
        let params = json!({ "grid": [101, 70], "tileable": true, "noise": { "frequency": 3, "warp": 0.4 } });
        let start = field(&terrain(server, params.clone()), "height");
        let shifted = |land: &Field| Field::from_fn(101, 70, |x, y| land.at((x as usize + 37) % 101, (y as usize + 11) % 70));
        assert!(seams(&start).iter().all(|seam| (0.6..1.5).contains(seam)), "{:?}", seams(&start));
        for method in METHODS {
            let [here, there] = [&start, &shifted(&start)].map(|heights| {
                field(erode(terrain(server, params.clone()).put("terrain", "height", heights), method), "height")
            });
            assert!(seams(&here).iter().all(|seam| (0.5..1.6).contains(seam)), "{method}: {:?}", seams(&here));
            // The other two draw on chance, which does not move with the land.
            assert!(!["paths", "thermal"].contains(&method) || shifted(&here) == there, "{method}");
        }
        let scene = terrain(server, params);
        assert_eq!(field(erode(&scene, "rivers"), "flow").peak(), 101.0 * 70.0);
        erode(&scene, "hydraulic");
        let before = field(&scene, "height").sum() + field(&scene, "sediment").sum();
        assert_near(field(erode(&scene, "hydraulic"), "height").sum() + field(&scene, "sediment").sum(), before, 0.01);
    }

    fn any_shape_of_map_may_repeat(server: &Server) {
        for (method, (columns, rows)) in METHODS.iter().flat_map(|method| [(1, 1), (1, 9), (130, 1), (2, 2), (3, 200)].map(|size| (method, size))) {
            for heights in [Field::noise(columns, rows, 1), Field::from_fn(columns, rows, |_, _| 0.5)] {
                let scene = land(server, &heights);
                assert!(field(erode(scene.set("terrain", json!({ "tileable": true })), method), "height").peak() < 1.2);
                scene.send("DELETE", "").ok();
            }
        }
    }

    fn undo_takes_back_every_sort_of_change(server: &Server) {
        let scene = terrain(server, json!({ "grid": [40, 30] }));
        let act = |action, args| drop(scene.act("terrain", action, args));
        let changes: [&dyn Fn(); 11] = [
            &|| act("erode", json!({ "method": "hydraulic" })),
            &|| (0..3).for_each(|x| act("brush", json!({ "cell": [9 + x, 9], "amount": 2.1, "continues": x > 0 }))),
            &|| act("brush", json!({ "cell": [20, 9], "field": "protect" })),
            &|| act("fill", json!({ "field": "hardness", "value": "x / columns" })),
            &|| act("erode", json!({})),
            &|| act("fill", json!({ "field": "height", "value": "y", "mode": "add" })),
            &|| act("reset", json!({})),
            &|| _ = scene.put("terrain", "height", &hill(17)),
            &|| _ = scene.set("terrain", json!({ "grid": [9, 50], "noise": { "ridged": true } })),
            &|| drop(scene.send_json("PATCH", json!({ "seed": 4 })).ok()),
            &|| act("erode", json!({ "method": "thermal", "talus": 5 })),
        ];
        let states = changes.map(|change| {
            let before = state(&scene);
            change();
            assert!(state(&scene) != before);
            before
        });
        server.load_with("id=copy", scene.snapshot()).send("POST /layers/terrain/actions/undo", "").refused(409, &["nothing"]);
        for before in states.iter().rev() {
            act("undo", json!({}));
            assert_eq!(&state(&scene), before);
        }
        scene.send("POST /layers/terrain/actions/undo", "").refused(409, &["nothing to undo"]);
    }
}

#[test]
fn the_backends_agree_on_masks_and_shaped_noise() {
    let params = json!({ "grid": [83, 61], "tileable": true, "noise": { "warp": 0.5, "island": 0.5, "frequency": 2 } });
    let servers = ["cpu", "gpu"].map(Server::on);
    let scenes = servers.each_ref().map(|server| terrain(server, params.clone()));
    let [start, twin] = scenes.each_ref().map(|scene| field(scene, "height"));
    assert_near(start.distance(&twin), 0, 1e-3);
    for method in METHODS {
        let [native, shader] = scenes.each_ref().map(|scene| {
            scene.put("terrain", "height", &start);
            scene.act("terrain", "fill", json!({ "field": "protect", "value": "clamp(x / 40 - 1, 0, 1)" }));
            scene.act("terrain", "fill", json!({ "field": "hardness", "value": "y / rows" }));
            field(erode(scene, method), "height")
        });
        assert_near(native.distance(&shader), 0, 1e-3);
    }
}

#[test]
fn an_island_is_only_lowered_and_ends_below_zero() {
    let server = Server::on("cpu");
    let made = |noise| field(&terrain(&server, json!({ "grid": [60, 40], "noise": noise })), "height");
    let (plain, island) = (made(json!({})), made(json!({ "island": 1 })));
    assert!(island.values.iter().zip(&plain.values).all(|(island, plain)| island <= plain));
    assert!(
        (0..60).all(|x| island.at(x, 0).max(island.at(x, 39)) < 0.0) && island.at(30, 20) == plain.at(30, 20)
    );
    assert!(made(json!({ "warp": 0.5 })).distance(&plain) > 0.1);
}

#[test]
fn masks_outlast_new_heights_and_snapshots() {
    let server = Server::on("cpu");
    let scene = land(&server, &hill(32));
    scene.act("terrain", "brush", json!({ "cell": [16, 16], "radius": 10, "field": "protect" }));
    let (mask, bare) = (field(&scene, "protect"), scene.frame(""));
    assert_eq!([16, 23, 26].map(|column| mask.at(column, 16)), [1.0, 1.0, 0.0]);
    assert_ne!(scene.set("terrain", json!({ "show_masks": true })).frame(""), bare);
    scene.put("terrain", "height", &hill(32)).act("terrain", "reset", json!({}));
    assert_eq!(field(&server.load_with("id=copy", scene.snapshot()), "protect"), mask);
    assert_eq!(field(scene.put("terrain", "height", &hill(64)), "protect").at(32, 32), 1.0);
    scene.send("PUT /layers/terrain/fields/hardness.json", "[[2]]").refused(422, &["hardness", "2"]);
}

#[test]
fn slope_and_curvature_are_those_of_a_paraboloid() {
    let server = Server::on("cpu");
    let scene =
        land(&server, &Field::from_fn(21, 21, |x, y| -0.2 * ((x - 10.0).powi(2) + (y - 10.0).powi(2))));
    scene.set("terrain", json!({ "cell_size": 2 }));
    assert_near(field(&scene, "slope").at(15, 10), 45, 1e-3);
    assert_near(field(&scene, "curvature").at(15, 7), 0.2, 1e-5);
    assert_near(
        field(scene.set("terrain", json!({ "cell_size": 1 })), "slope").at(15, 10),
        2f64.atan().to_degrees(),
        1e-3,
    );
}

#[test]
fn a_rubbed_brush_is_steady() {
    let server = Server::on("cpu");
    let scene = land(&server, &Field::from_fn(21, 21, |x, _| x));
    (0..100).for_each(|_| drop(scene.act("terrain", "brush", json!({ "cell": [10, 10] }))));
    assert_eq!(field(&scene, "height").at(10, 10), 110.0);
}

#[test]
fn undo_gives_way_to_another_scene() {
    let server = Server::new(&["--backend", "cpu", "--max-memory", "128MiB"]);
    server.named("demo").send("DELETE", "").ok();
    let scene = terrain(&server, json!({ "grid": [800, 800] }));
    (0..12).for_each(|_| _ = erode(&scene, "paths"));
    terrain(&server, json!({ "grid": [1000, 1000] }));
    let undone =
        (0..12).take_while(|_| scene.send("POST /layers/terrain/actions/undo", "").status == 200).count();
    assert!((1..8).contains(&undone), "{undone}");
    scene.send("POST /layers/terrain/actions/undo", "").refused(409, &["memory"]);
}

#[test]
fn a_margin_of_no_data_changes_no_erosion() {
    let server = Server::on("cpu");
    for method in &METHODS[1..] {
        let [small, large] = [64, 200].map(|side| {
            let cone = |x: f64, y: f64| 1.0 - (x - f64::from(side / 2)).hypot(y - f64::from(side / 2)) / 30.0;
            let island = Field::from_fn(side as usize, side as usize, |x, y| cone(x, y).sqrt().powi(6));
            let wear = field(&eroded(&server, &island, json!({ "method": method })), "wear");
            wear.values.iter().filter(|wear| !wear.is_nan()).sum::<f32>()
        });
        assert_near(large / small, 1, 0.1);
    }
}

#[test]
fn a_country_keeps_its_mountains() {
    let server = Server::on("cpu");
    let rough = noise(&server, [300, 300]);
    let range = Field::from_fn(300, 300, |x, y| {
        3000.0 * (-((x - y) / 6.0).powi(2)).exp() + 200.0 * rough.at(x as usize, y as usize)
    });
    let scene = land(&server, &range);
    erode(scene.set("terrain", json!({ "cell_size": 2000 })), "rivers");
    assert!(field(&scene, "height").peak() > 0.8 * range.peak() && field(&scene, "wear").peak() > 100.0);
}
