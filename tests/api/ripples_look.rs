//! How ripples refract and light what is below them, and the built-in pictures that lie there.

use std::f64::consts::TAU;

use crate::support::{Field, Picture, Scene, Server, Value, json};

const STRENGTHS: [&str; 4] = ["refraction", "reflection", "glint", "caustics"];

/// Ripples over an image, with the frame that the image gives alone.
fn pond(server: &Server, size: [u32; 2], mut image: Value, mut ripples: Value) -> (Scene<'_>, Picture) {
    (image["kind"], ripples["kind"], ripples["visible"]) = ("image".into(), "ripples".into(), false.into());
    let scene = server.scene(json!({ "size": size, "layers": [image, ripples] }));
    let dry = scene.frame("");
    scene.set("ripples", json!({ "visible": true }));
    (scene, dry)
}

/// The parameters that turn off every strength but one.
fn only(strength: &str) -> Value {
    STRENGTHS.iter().map(|name| (*name, u8::from(*name == strength))).collect()
}

on_both_backends! {
    fn calm_water_changes_nothing(server: &Server) {
        let strongest: Value = STRENGTHS.iter().map(|name| (*name, 10)).collect();
        for params in [json!({}), strongest, json!({ "cell_size": 37, "squash": 0.3 }), json!({ "cell_size": 8193 })] {
            let (scene, dry) = pond(server, [131, 77], json!({ "source": "pebbles", "tint": "#fffc" }), params);
            assert!(scene.frame("") == dry);
        }
    }

    fn land_stays_as_it_was(server: &Server) {
        for cell_size in [1, 2, 10] {
            let params = json!({ "cell_size": cell_size, "refraction": 5, "caustics": 5 });
            let (scene, dry) = pond(server, [200, 200], json!({ "source": "pebbles" }), params);
            let cells = 200 / cell_size;
            let mask = Field::from_fn(cells, cells, |column, row| {
                f64::from((column / cells as f64 - 0.5).hypot(row / cells as f64 - 0.6) < 0.3)
            });
            let frame = scene.put("ripples", "mask", &mask).put("ripples", "height", &Field::noise(cells, cells, 1)).frame("");
            let changed: Vec<_> = frame.enumerate_pixels().filter(|(x, y, pixel)| **pixel != dry[(*x, *y)]).collect();
            assert!(changed.len() > 5000, "{} pixels changed", changed.len());
            assert!(changed.iter().all(|(x, y, _)| mask.at(*x as usize / cell_size, *y as usize / cell_size) == 1.0));
        }
    }
}

#[test]
fn each_strength_shows_alone_and_0_turns_it_off() {
    let server = Server::new(&[]);
    let (scene, dry) = pond(&server, [120, 120], json!({ "source": "pebbles" }), only("none"));
    scene.act("ripples", "drop", json!({ "x": 60, "y": 60, "radius": 14, "strength": 2 }));
    assert!(scene.step(10).frame("") == dry);
    for strength in STRENGTHS {
        let frame = scene.set("ripples", only(strength)).frame("");
        assert!(frame.iter().zip(dry.iter()).any(|(a, b)| a.abs_diff(*b) > 20), "{strength}");
    }
}

#[test]
fn crests_focus_light_into_lines_and_troughs_spread_it() {
    let server = Server::new(&[]);
    let (scene, _) = pond(&server, [240, 40], json!({ "color": "#808080" }), only("caustics"));
    let swell = Field::from_fn(120, 20, |column, _| 0.7 * (TAU * (2.0 * column + 1.0) / 80.0).cos());
    let frame = scene.put("ripples", "height", &swell).frame("");
    let row: Vec<_> = (40..120).map(|x| frame[(x, 20)][1]).collect();
    let brightest = (0..80).max_by_key(|x| row[*x]).unwrap();
    // The crest is at 40, and the sun's slant moves its light a little to the right.
    assert!((40..48).contains(&brightest) && row[brightest] > 160 && row[0] < 120, "{row:?}");
    assert!(row.iter().filter(|level| **level > 128).count() < 30, "{row:?}");
}

#[test]
fn a_cell_of_many_pixels_shows_no_corners() {
    let server = Server::new(&[]);
    let (scene, _) = pond(&server, [64, 16], json!({ "color": "#808080" }), only("caustics"));
    let swell = Field::from_fn(32, 8, |column, _| 0.04 * (TAU * column / 12.0).cos());
    let frame = scene.put("ripples", "height", &swell).frame("width=1024");
    let level = |x: u32| i32::from(frame[(x, 128)][0]);
    let sharpest = (200..800).map(|x| (level(x - 4) - 2 * level(x) + level(x + 4)).abs()).max().unwrap();
    let levels = || (200..800).map(level);
    assert!(levels().max().unwrap() - levels().min().unwrap() > 30 && sharpest <= 2, "{sharpest}");
}

#[test]
fn any_height_leaves_a_sensible_picture() {
    let server = Server::new(&[]);
    let (scene, dry) = pond(&server, [64, 64], json!({ "color": "#808080" }), json!({}));
    let rough = |scale: f64| {
        let noise = Field::noise(32, 32, 2);
        let heights = Field::from_fn(32, 32, |column, row| scale * noise.at(column as usize, row as usize));
        scene.put("ripples", "height", &heights).frame("")
    };
    assert!(rough(1e-6) == dry);
    for scale in [1.0, 1e3, 1e11] {
        let frame = rough(scale);
        let mean = frame.pixels().map(|pixel| f64::from(pixel[1])).sum::<f64>() / 4096.0;
        let none_dark = frame.pixels().all(|pixel| pixel[1] > 50 && pixel[3] == 255);
        assert!(frame != dry && none_dark && (110.0..160.0).contains(&mean), "{scale}: {mean}");
    }
}

#[test]
fn built_in_pictures_are_opaque_at_any_size_and_alike_at_any_width() {
    let server = Server::new(&[]);
    for source in ["pebbles", "tiles", "sky", "checker"] {
        let scene = |size: [u32; 2]| {
            server.scene(json!({ "size": size, "layers": [{ "kind": "image", "source": source }] }))
        };
        for size in [[1, 1], [1, 90], [301, 3]] {
            let frame = scene(size).frame("");
            assert!(frame.pixels().all(|pixel| pixel[3] == 255 && pixel[1] > 0), "{source} at {size:?}");
        }
        // The large frame is generated in several bands.
        let scene = scene([800, 400]);
        let (small, averaged) =
            (scene.frame("width=200"), image::imageops::thumbnail(&scene.frame(""), 200, 100));
        let error =
            small.iter().zip(averaged.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / 60_000.0;
        assert!(error < 10.0, "{source} differs by {error}");
    }
}
