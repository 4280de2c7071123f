//! The shaders that work differently from their native twins: waves in tiles, and landings through sums.

use super::quiet;
use crate::support::{Field, Scene, Server, Value, assert_near, json};

#[test]
fn gpu_waves_match_the_native_ones_at_any_size_however_they_are_batched() {
    let (cpu, gpu) = (quiet("cpu"), quiet("gpu"));
    for edges in ["fixed", "free", "wrap", "absorb"] {
        for ([columns, rows], has_ground) in
            [([131, 70], false), ([49, 113], true), ([1, 9], false), ([5, 1], true), ([2, 3], false)]
        {
            let after = |server: &Server, batches: &[u64]| {
                let layer = json!({ "kind": "ripples", "cell_size": 1, "speed": 35, "edges": edges });
                let scene = server.scene(json!({ "size": [columns, rows], "layers": [layer] }));
                if has_ground {
                    scene.put(
                        "ripples",
                        "medium",
                        &Field::from_fn(columns, rows, |x, y| 0.6 + 0.4 * (x + y).sin()),
                    );
                    scene.put(
                        "ripples",
                        "mask",
                        &Field::from_fn(columns, rows, |x, y| f64::from((x + 3.0 * y) % 11.0 > 0.0)),
                    );
                }
                scene.put("ripples", "height", &Field::noise(columns, rows, 3));
                batches.iter().for_each(|&ticks| _ = scene.step(ticks));
                let height = scene.field("ripples", "height");
                scene.send("DELETE", "").ok();
                height
            };
            let whole = after(&gpu, &[43]);
            assert_eq!(whole, after(&gpu, &[1, 3, 9, 2, 28]), "{edges} {columns}×{rows}");
            assert!(
                whole.distance(&after(&cpu, &[43])) < 1e-4 && whole.peak() > 1e-3,
                "{edges} {columns}×{rows}"
            );
        }
    }
}

/// Lets go of particles at the ground, so that they all land in the next tick.
fn burst(server: &Server, below: Value, particles: Value) -> Scene<'_> {
    let weather = json!({ "kind": "weather", "onto": below["kind"], "clouds": 0, "wind": 0, "sway": 0, "ground": [0, 0] });
    let scene = server.scene(json!({ "size": [160, 120], "layers": [below, weather] }));
    scene.act("weather", "emit", particles);
    scene
}

#[test]
fn gpu_rain_makes_the_same_rings_adds_no_water_and_stays_in_its_pond() {
    let (cpu, gpu) = (quiet("cpu"), quiet("gpu"));
    // So many of the heaviest are more than Mesa takes in one submission.
    for (count, mass, cell_size) in [(300, 1.0, 2.0), (1500, 1e3, 1.0)] {
        let rings = |server: &Server| {
            let drops =
                json!({ "kind": "rain", "x": 40, "y": 60, "spread": 39, "count": count, "mass": mass });
            let scene = burst(server, json!({ "kind": "ripples", "cell_size": cell_size }), drops);
            scene.put(
                "ripples",
                "mask",
                &Field::from_fn(80, 60, |column, _| f64::from(!(40.0..42.0).contains(&column))),
            );
            scene.step(1).field("ripples", "height")
        };
        let (native, shaded) = (rings(&cpu), rings(&gpu));
        assert!(shaded.distance(&native) < 1e-4 * native.peak(), "{shaded:?} {native:?}");
        assert_near(shaded.sum() / shaded.peak(), 0.0, 1e-3);
        assert!((0..shaded.rows).all(|row| shaded.at(shaded.columns * 11 / 20, row) == 0.0));
        assert_eq!(shaded, rings(&gpu));
    }
}

#[test]
fn gpu_weather_lands_on_the_same_cells_of_terrain_in_both_views() {
    let (cpu, gpu) = (quiet("cpu"), quiet("gpu"));
    for view in ["map", "surface"] {
        let landed = |server: &Server, kind: &str| {
            let land =
                json!({ "kind": "terrain", "grid": [40, 30], "view": view, "drop_depth": 0.5, "thaw": 0 });
            let scene =
                burst(server, land, json!({ "kind": kind, "x": 80, "y": 60, "spread": 59, "count": 2000 }));
            scene.put(
                "terrain",
                "height",
                &Field::from_fn(
                    40,
                    30,
                    |x, y| if x == 20.0 { f64::NAN } else { (x / 6.0).sin() * (y / 5.0).cos() },
                ),
            );
            let mut water =
                scene.set("weather", json!({ "visible": false })).step(1).field("terrain", "water");
            water.values.retain(|depth| !depth.is_nan());
            (water, scene.frame(""))
        };
        let ((native, _), (shaded, _)) = (landed(&cpu, "rain"), landed(&gpu, "rain"));
        // A drop that falls on the line between two cells may go to either.
        let moved: f32 = native.values.iter().zip(&shaded.values).map(|(a, b)| (a - b).abs()).sum();
        assert!(native.sum() > 200.0 && moved <= 2.0, "{view}: {moved} of {}", native.sum());

        let ((dry, native), (_, shaded)) = (landed(&cpu, "snow"), landed(&gpu, "snow"));
        let differing = native.iter().zip(shaded.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count();
        assert!(dry.peak() == 0.0 && differing < 200, "{view}: {differing}");
    }
}
