//! The native twins of drawing, which take over from Mesa in large frames, against their shaders.

use image::imageops::{crop_imm, thumbnail};

use crate::support::{Field, Picture, Server, json, png};

/// The mean difference of two pictures' first `parts`, and the share of them that differ by more than `far`.
fn misses(one: &Picture, other: &Picture, parts: usize, far: u8) -> (f64, f64) {
    let misses = || one.iter().zip(other.iter()).take(parts).map(|(one, other)| one.abs_diff(*other));
    let (sum, count) = (misses().map(f64::from).sum::<f64>(), misses().filter(|&miss| miss > far).count());
    (sum / parts as f64, count as f64 / parts as f64)
}

/// Only the taller frame is large enough for the native twins of the last pass and of enlarging.
#[test]
fn ripples_and_maps_look_the_same() {
    let server = Server::on("cpu");
    let floor = png(64, 64, |x, y| {
        [(4 * x) as u8, (4 * y) as u8, 40 * ((x / 8 + y / 8) % 2) as u8, 200 + x as u8 / 2]
    });
    server.send("PUT /v1/assets/floor.png", floor).ok();
    let floor = json!({ "kind": "image", "source": "floor.png", "fit": "tile" });
    for (kind, tolerance) in [("ripples", 3), ("mesh", 12)] {
        let [small, large] = [60, 72].map(|rows| {
            let layer = match kind {
                "ripples" => json!({ "kind": kind, "cell_size": 8, "caustics": 2 }),
                _ => json!({ "kind": kind, "view": "map", "grid": [120, rows] }),
            };
            let scene = server.scene(json!({ "size": [960, 8 * rows], "layers": [floor, layer] }));
            let waves = Field::from_fn(120, rows, |x, y| 0.4 * (0.5 * (x - 50.0).hypot(y - 20.0)).sin());
            scene.put(kind, "height", &waves).frame("")
        });
        let (mean, far) = misses(&small, &large, 4 * 960 * 400, tolerance);
        assert!(mean < f64::from(tolerance) / 6.0 && far < 0.001, "{kind}: {mean} {far}");
    }
}

#[test]
fn moving_land_and_its_clouds_look_the_same_also_in_part() {
    let server = Server::on("cpu");
    for (palette, tint) in [("natural", "white"), ("desert", "#ff8040c0")] {
        let land = json!({
            "kind": "terrain", "grid": [160, 90], "noise": { "octaves": 3 }, "sea_level": -0.2, "palette": palette,
            "live": [{ "method": "hydraulic" }],
        });
        let sky = json!({ "kind": "weather", "clouds": 0.4, "tint": tint });
        let scene = server.scene(json!({ "size": [960, 540], "seed": 1, "layers": [land, sky] }));
        let (small, large) = (scene.step(30).frame(""), scene.frame("width=1920"));
        let (mean, far) = misses(&small, &thumbnail(&large, 960, 540), small.len(), 16);
        assert!(mean < 1.0 && far < 0.003, "{palette}: {mean} {far}");

        let part = scene.frame("crop=100,50,800,400&width=1600");
        assert!(part == crop_imm(&large, 200, 100, 1600, 800).to_image(), "{palette}");
    }
}
