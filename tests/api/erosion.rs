//! The erosion methods against their definitions, and what each must leave alone.

use crate::support::{Field, Server, Value, assert_near, json};
use crate::terrain::{AROUND, eroded, field, hill, land, neighbour, noise};

const METHODS: [&str; 4] = ["paths", "rivers", "hydraulic", "thermal"];

/// Visits per cell when a walker starts from each: `paths`, taken literally.
fn walked(heights: &Field) -> Field {
    let mut visits = Field::from_fn(heights.columns, heights.rows, |_, _| 0.0);
    for start in 0..heights.values.len() {
        let mut here = Some(start);
        while let Some(cell) = here {
            visits.values[cell] += if heights.values[cell].is_nan() { f32::NAN } else { 1.0 };
            let around = AROUND.iter().filter_map(|&step| neighbour(heights, cell, step));
            let lowest =
                around.fold(
                    cell,
                    |low, there| if heights.values[there] < heights.values[low] { there } else { low },
                );
            here = (lowest != cell).then_some(lowest);
        }
    }
    visits
}

/// For each inner cell, how far it is below its lowest neighbour and above its highest.
fn wells_and_spikes(heights: &Field) -> impl Iterator<Item = [f32; 2]> {
    (0..heights.values.len()).filter_map(|cell| {
        let rises = AROUND
            .iter()
            .map(|&step| Some(heights.values[neighbour(heights, cell, step)?] - heights.values[cell]));
        let rises: Vec<f32> = rises.collect::<Option<_>>()?;
        Some([
            rises.iter().copied().fold(f32::MAX, f32::min),
            -rises.iter().copied().fold(f32::MIN, f32::max),
        ])
    })
}

fn mean_size(field: &Field) -> f64 {
    field.values.iter().map(|value| f64::from(value.abs())).sum::<f64>() / field.values.len() as f64
}

fn mapped(field: &Field, change: impl Fn(f32) -> f32) -> Field {
    Field { values: field.values.iter().map(|&value| change(value)).collect(), ..*field }
}

fn method(name: &str) -> Value {
    json!({ "method": name })
}

on_both_backends! {
    fn paths_are_the_literal_walk(server: &Server) {
        // Eight levels make ties everywhere; 150 rows make paths that cross between bands.
        for levels in [8.0, 1e6] {
            let mut heights = mapped(&noise(server, [67, 150]), |height| (height * levels).round() / levels);
            heights.values[1000] = f32::NAN;
            let scene = eroded(server, &heights, json!({ "method": "paths", "delta": 0.001, "max_depth": 0.02 }));
            let flow = walked(&heights);
            assert_eq!(field(&scene, "flow"), flow);
            for ((after, before), flow) in field(&scene, "height").values.iter().zip(&heights.values).zip(&flow.values) {
                assert!(before.is_nan() || (after - before + (0.001 * flow).min(0.02)).abs() < 1e-6);
            }
        }
        let ramp = Field::from_fn(3, 1, |x, _| 4000.0 - 2000.0 * x);
        assert_eq!(field(&eroded(server, &ramp, method("paths")), "erosion").values, [-1.0, -2.0, -3.0]);
    }

    fn one_path_may_wind_through_the_whole_map(server: &Server) {
        let snake = Field::from_fn(131, 131, |x, y| {
            let along = if y % 4.0 < 2.0 { x } else { 130.0 - x };
            if y % 2.0 == 0.0 { -200.0 * y - along } else if along == 130.0 { -200.0 * y } else { 1e6 }
        });
        assert_eq!(field(&eroded(server, &snake, method("paths")), "flow").peak(), 131.0 * 131.0);
    }

    fn a_pillar_slides_into_a_round_cone_of_the_same_volume(server: &Server) {
        let pillar = Field::from_fn(101, 41, |x, y| if (x - 50.0).abs() < 4.0 && (y - 20.0).abs() < 4.0 { 50.0 } else { 0.0 });
        let scene = land(server, &pillar);
        scene.set("terrain", json!({ "cell_size": 2 })).act("terrain", "erode", json!({ "method": "thermal", "talus": 20, "iterations": 200 }));
        let (cone, drop) = (field(&scene, "height"), 2.0 * 20_f64.to_radians().tan());
        assert_near(cone.sum(), pillar.sum(), 0.05);
        let radius = (3.0 * pillar.sum() / (std::f64::consts::PI * drop)).cbrt();
        let expected = Field::from_fn(101, 41, |x, y| drop * (radius - (x - 50.0).hypot(y - 20.0)).max(0.0));
        assert_near(cone.distance(&expected), 0, 0.06 * expected.peak());

        let gentle = Field::from_fn(100, 9, |x, y| 0.3 * x + 0.1 * y);
        assert_eq!(field(&eroded(server, &gentle, method("thermal")), "height"), gentle);
    }

    fn closed_edges_keep_the_rock_and_the_water(server: &Server) {
        let heights = noise(server, [70, 50]);
        let args = |edges| json!({ "method": "hydraulic", "edges": edges, "rain": 2e-4, "evaporation": 0, "iterations": 100 });
        let [closed, open] = ["closed", "open"].map(|edges| eroded(server, &heights, args(edges)));
        let moved = field(&closed, "wear").sum();
        assert!(moved > 20.0);
        assert_near(field(&closed, "erosion").sum() + field(&closed, "sediment").sum(), 0, 1e-4 * moved);
        assert_near(field(&closed, "water").sum(), 70.0, 0.01);
        assert!(field(&open, "water").sum() < 65.0 && field(&open, "erosion").sum() + field(&open, "sediment").sum() < -1.0);
    }

    fn a_lake_comes_to_rest_level(server: &Server) {
        let bowl = Field::from_fn(40, 30, |x, y| ((x - 20.0).powi(2) + (y - 15.0).powi(2)) / 400.0);
        let scene = land(server, &bowl);
        scene.put("terrain", "water", &Field::from_fn(40, 30, |x, _| if x < 10.0 { 0.2 } else { 0.0 }));
        let still = json!({ "method": "hydraulic", "edges": "closed", "rain": 0, "evaporation": 0, "strength": 0, "iterations": 700 });
        scene.act("terrain", "erode", still);
        // A paraboloid r²/400 holds 200π·level².
        let level = (60.0 / (200.0 * std::f64::consts::PI)).sqrt() as f32;
        assert_near(field(&scene, "water").distance(&mapped(&bowl, |bed| (level - bed).max(0.0))), 0, 0.003);
        assert_eq!(field(&scene, "height"), bowl);
    }

    fn no_data_neither_spreads_nor_lets_anything_through(server: &Server) {
        let mut heights = noise(server, [64, 48]);
        for cell in [0, 1, 2, 20 * 64 + 30] {
            heights.values[cell] = f32::NAN;
        }
        let cliff = Field::from_fn(200, 5, |x, _| if x < 100.0 { 1.0 } else if x > 100.0 { 0.0 } else { f64::NAN });
        for name in METHODS {
            let scene = eroded(server, &heights, method(name));
            scene.act("terrain", "brush", json!({ "cell": [30, 20], "radius": 5 }));
            for name in ["height", "erosion", "wear", "deposit", "flow", "water", "sediment"] {
                let known = |field: &Field| field.values.iter().map(|value| value.is_finite()).collect::<Vec<_>>();
                assert!(known(&field(&scene, name)) == known(&heights), "{name}");
            }
            assert_eq!(field(&eroded(server, &cliff, method(name)), "deposit").at(102, 2), 0.0, "{name}");
        }
    }

    fn any_shape_of_map_erodes(server: &Server) {
        for name in METHODS {
            for (columns, rows) in [(5, 3), (3, 5), (1, 1), (1, 9), (130, 1), (2, 2)] {
                let after = field(&eroded(server, &Field::noise(columns, rows, 1), method(name)), "height");
                assert!((after.columns, after.rows) == (columns, rows) && after.peak() < 1.1, "{name}: {after:?}");
                let flat = Field::from_fn(columns, rows, |_, _| 7.0);
                assert_eq!(field(&eroded(server, &flat, method(name)), "height"), flat, "{name}");
            }
            let nothing = Field::from_fn(4, 3, |_, _| f64::NAN);
            assert!(field(&eroded(server, &nothing, method(name)), "height").values.iter().all(|height| height.is_nan()));
        }
    }

    fn erosion_does_not_wrap_round(server: &Server) {
        let rough = Field::noise(96, 40, 2);
        let heights = Field::from_fn(96, 40, |x, y| if x < 8.0 { rough.at(x as usize, y as usize) } else { 0.0 });
        for name in METHODS {
            let change = field(&eroded(server, &heights, method(name)), "erosion");
            // Under `paths` every cell is lowered by its own walker.
            let own = if name == "paths" { change.at(60, 20) } else { 0.0 };
            assert!(change.peak() > 1e-3 && (0..40).all(|row| (64..96).all(|column| change.at(column, row) == own)), "{name}");
        }
    }
}

#[test]
fn defaults_suit_any_unit_and_resolution() {
    let server = Server::on("cpu");
    for name in &METHODS[1..] {
        let change = |side, relief: f32, base: f32| {
            let scene = eroded(&server, &mapped(&hill(side), |height| base + relief * height), method(name));
            let worst = wells_and_spikes(&field(&scene, "height")).flatten().fold(0.0, f32::max);
            assert!(worst < 0.06 * relief, "{name} left a well or spike of {worst}");
            mean_size(&field(&scene, "erosion")) / f64::from(relief)
        };
        let usual = change(64, 1.0, 0.0);
        assert!((0.001..0.1).contains(&usual), "{name}: {usual}");
        assert_near(change(64, 1500.0, 2000.0) / usual, 1, 0.05);
        assert_near(change(256, 1.0, 0.0) / usual, 1, 0.3);
    }
}

#[test]
fn rivers_drain_every_hollow_and_favour_no_direction() {
    let server = Server::on("cpu");
    let hollows = |heights: &Field| wells_and_spikes(heights).filter(|[well, _]| *well >= 0.0).count();
    let heights = noise(&server, [256, 200]);
    let scene = eroded(&server, &heights, json!({}));
    let (after, flow) = (field(&scene, "height"), field(&scene, "flow"));
    assert!(hollows(&heights) > 100 && hollows(&after) == 0);
    assert!(flow.peak() > 0.05 * 256.0 * 200.0 && flow.values.iter().all(|&cells| cells >= 1.0));
    assert!(after.peak() <= heights.peak());

    // From an axis to a diagonal, slopes face each 9 degrees about equally often.
    let mut facing = [0.0; 5];
    for (x, y) in (1..255).flat_map(|x| (1..199).map(move |y| (x, y))) {
        let [across, down] =
            [after.at(x + 1, y) - after.at(x - 1, y), after.at(x, y + 1) - after.at(x, y - 1)].map(f64::abs);
        facing[((across.min(down).atan2(across.max(down)).to_degrees() / 9.0) as usize).min(4)] +=
            5.0 / (254.0 * 198.0);
    }
    assert!(facing.iter().all(|share| (0.8..1.25).contains(share)), "{facing:?}");
}

#[test]
fn rivers_end_at_the_sea() {
    let server = Server::on("cpu");
    let heights = noise(&server, [150, 150]);
    let scene = land(&server, &heights);
    scene.set("terrain", json!({ "sea_level": -0.25 })).act("terrain", "erode", json!({ "iterations": 450 }));
    assert!(field(&scene, "wear").peak() > 0.2);
    for (&before, &after) in heights.values.iter().zip(&field(&scene, "height").values) {
        assert!(if before <= -0.25 { after == before } else { after > -0.25 }, "{before} became {after}");
    }
}

#[test]
fn the_backends_agree() {
    let servers = ["cpu", "gpu"].map(Server::on);
    let [mut heights, twin] = servers.each_ref().map(|server| noise(server, [83, 61]));
    assert_near(heights.distance(&twin), 0, 1e-4);
    heights.values[2000] = f32::NAN;
    for name in METHODS {
        let scenes = servers.each_ref().map(|server| eroded(server, &heights, method(name)));
        for name in ["height", "water", "sediment"] {
            let [native, shader] =
                scenes.each_ref().map(|scene| mapped(&field(scene, name), |value| value.max(-9.0)));
            assert_near(native.distance(&shader), 0, 1e-3);
        }
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let [one, many] = ["1", "5"].map(|threads| {
        let mut command = crate::support::tarn();
        let server = Server::start(
            command.args(["serve", "--in-memory", "--backend", "cpu"]).env("RAYON_NUM_THREADS", threads),
        );
        let scene = server.scene(json!({ "layers": [{ "kind": "terrain", "grid": [300, 260] }] }));
        for name in METHODS {
            scene.act("terrain", "erode", json!({ "method": name, "iterations": 17 }));
        }
        ["height", "water", "flow"].map(|name| field(&scene, name))
    });
    assert_eq!(one, many);
}
