//! The water layer's modes against their formulas, its phase, and its masks.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec2, dvec3};

use crate::support::{Picture, Scene, Server, Value, json, png};

/// Odd, and about 4:1.
const SIZE: DVec2 = dvec2(401.0, 99.0);
/// In levels of 255: rounding twice, and bilinear filtering of a curve. A shift of one pixel is 8 or more.
const TOLERANCE: f64 = 3.0;

/// A smooth picture with no symmetry, from 0 to 255.
fn pattern(uv: DVec2) -> DVec3 {
    let angles = dvec3(5.3 * uv.x, 1.7 * uv.y, 2.0 * uv.x + 0.9 * uv.y) * TAU;
    128.0 + 120.0 * angles.map(f64::sin)
}

fn clamped(uv: DVec2) -> DVec3 {
    pattern(uv.clamp(0.5 / SIZE, 1.0 - 0.5 / SIZE))
}

fn centre(x: u32, y: u32) -> DVec2 {
    (dvec2(x.into(), y.into()) + 0.5) / SIZE
}

fn opaque(color: DVec3) -> [u8; 4] {
    color.extend(255.0).to_array().map(|part| part.round() as u8)
}

/// A water layer over [`pattern`], ticking once a second.
fn water(server: &Server, mut params: Value) -> Scene<'_> {
    let [width, height] = SIZE.as_uvec2().to_array();
    server.put_asset("pattern", png(width, height, |x, y| opaque(pattern(centre(x, y)))));
    params["kind"] = "water".into();
    let layers = json!([{ "kind": "image", "source": "pattern" }, params]);
    server.scene(json!({ "size": [width, height], "tick_rate": 1, "layers": layers }))
}

#[track_caller]
fn assert_shows(scene: &Scene, expected: impl Fn(DVec2) -> Option<DVec3>) {
    let mut compared = 0;
    for (x, y, pixel) in scene.frame("").enumerate_pixels() {
        let Some(color) = expected(centre(x, y)) else { continue };
        let shown = DVec3::from([0, 1, 2].map(|channel| f64::from(pixel[channel])));
        assert!(
            shown.abs_diff_eq(color, TOLERANCE) && pixel[3] == 255,
            "[{x}, {y}] is {pixel:?}, not {color}"
        );
        compared += 1;
    }
    assert!(compared > 10_000);
}

/// Where the default swirl looks when its phase is `angle`.
fn swirled(uv: DVec2, angle: f64) -> DVec2 {
    uv + 0.01 * dvec2((angle + 10.0 * uv.x).sin(), (angle + 10.0 * uv.y).cos())
}

/// The point of a grid at rest that `moved` takes to `point`.
fn before_moving(point: DVec2, moved: impl Fn(DVec2) -> DVec2) -> DVec2 {
    (0..40).fold(point, |guess, _| guess + 0.7 * (point - moved(guess)))
}

#[test]
fn swirl_moves_each_axis_and_fills_the_edges() {
    let server = Server::new(&[]);
    let params = json!({ "speed": [1, -3], "frequency": [2, 7], "amplitude": [0.1, 0.2] });
    let scene = water(&server, params);
    scene.step(2);
    let moved = |uv: DVec2| uv + dvec2(0.1 * (2.0 + 2.0 * uv.x).sin(), 0.2 * (-6.0 + 7.0 * uv.y).cos());
    assert_shows(&scene, |uv| Some(clamped(moved(uv))));
    scene.set("water", json!({ "edges": "mirror" }));
    assert_shows(&scene, |uv| Some(clamped(1.0 - (1.0 - moved(uv).abs()).abs())));
    scene.set("water", json!({ "edges": "wrap" }));
    let off_the_seam = |uv: &DVec2| (uv.min(1.0 - *uv) * SIZE).min_element() > 0.5;
    assert_shows(&scene, |uv| Some(moved(uv).rem_euclid(DVec2::ONE)).filter(off_the_seam).map(pattern));
}

#[test]
fn lit_rings_stay_round_in_a_wide_scene_and_have_a_centre() {
    let server = Server::new(&[]);
    let params =
        json!({ "mode": "radial", "amplitude": 0.03, "light": [0.5, -0.3, 0.8], "light_color": "#ff8000" });
    let scene = water(&server, params);
    scene.step(1);
    let height = |p: DVec2| 0.03 * (4.0 + 12.0 * p.length()).cos();
    for center in [SIZE / 2.0, dvec2(20.5, 80.5), dvec2(-50.0, 0.0)] {
        assert_shows(scene.set("water", json!({ "center": center.to_array() })), |uv| {
            let p = 2.0 * ((uv * SIZE - center) * 1e6).round() / 1e6 / SIZE.y;
            let rise = |step: DVec2| -240.0 * (height(p + step) - height(p - step));
            let normal = dvec3(rise(dvec2(2.0 / 480.0, 0.0)), rise(dvec2(0.0, 2.0 / 320.0)), 1.0).normalize();
            let light = dvec3(1.0, 128.0 / 255.0, 0.0) * normal.dot(dvec3(0.5, -0.3, 0.8)).max(0.0);
            Some(clamped(uv + height(p) * p.normalize_or_zero() * SIZE.y / SIZE) * light)
        });
    }
}

#[test]
fn rings_that_are_not_round_stretch_with_the_scene() {
    let server = Server::new(&[]);
    let scene =
        water(&server, json!({ "mode": "radial", "amplitude": 0.03, "round": false, "center": [100, 30] }));
    assert_shows(scene.step(1), |uv| {
        let p = 2.0 * (uv - dvec2(100.0, 30.0) / SIZE);
        Some(clamped(uv + 0.03 * (4.0 + 12.0 * p.length()).cos() * p.normalize()))
    });
}

#[test]
fn a_normal_map_slides_repeats_and_refracts() {
    let server = Server::new(&[]);
    let texels = [dvec3(110.0, 150.0, 250.0), dvec3(150.0, 120.0, 240.0)];
    server.put_asset("normals", png(2, 1, |x, _| opaque(texels[x as usize])));
    let scene = water(&server, json!({ "mode": "normal_map", "map": "normals", "eta": 0.8 }));
    assert_shows(scene.step(7), |uv| {
        let second = 1.0 - (2.0 * (uv.x + 0.2 * 7.0 - 0.25).fract() - 1.0).abs();
        let normal = (2.0 * texels[0].lerp(texels[1], second) / 255.0 - 1.0).normalize();
        let incident = (2.0 * uv - 1.0).extend(-100.0).normalize();
        Some(clamped(uv + 0.5 * incident.refract(normal, 0.8).truncate()))
    });
}

#[test]
fn the_generated_map_has_no_seam_and_its_highlight_only_brightens() {
    let server = Server::new(&[]);
    let layers = json!([{ "kind": "image", "color": "#404040" }, { "kind": "water", "mode": "normal_map", "speed": 0.5 }]);
    let scene = server.scene(json!({ "size": [512, 256], "layers": layers }));
    assert!(scene.step(60).frame("").pixels().all(|pixel| pixel[0] == 64));
    let frame = scene.set("water", json!({ "highlight": 1 })).frame("");
    assert!(frame.pixels().all(|pixel| pixel[0] >= 64) && frame.pixels().any(|pixel| pixel[0] > 200));
    // The map's border has slid to the middle.
    let jump = |x: u32| (0..256).map(|y| frame[(x, y)][0].abs_diff(frame[(x - 1, y)][0])).max().unwrap();
    assert!(jump(256) <= (1..512).filter(|x| *x != 256).map(jump).max().unwrap());
}

#[test]
fn grids_move_by_their_formulas_and_leave_no_gap() {
    let server = Server::new(&[]);
    for (horizontal, vertical) in [(true, true), (true, false), (false, true)] {
        let params =
            json!({ "mode": "waves", "grid": [80, 20], "horizontal": horizontal, "vertical": vertical });
        let reach = 20.0 * dvec2(vertical.into(), horizontal.into());
        let moved = |at: DVec2| at + reach * (8.0 + 0.01 * dvec2(at.y, at.x)).map(f64::sin);
        assert_shows(water(&server, params).step(1), |uv| {
            Some(clamped(before_moving(uv * SIZE, moved) / SIZE))
        });
    }
    let eye = SIZE.y / 2.0 / 30_f64.to_radians().tan();
    let moved =
        |at: DVec2| SIZE / 2.0 + (at - SIZE / 2.0) * eye / (eye - 10.0 * (8.0 + 0.01 * (at.x + at.y)).sin());
    let scene = water(&server, json!({ "mode": "waves3d", "grid": [80, 20], "amplitude": 10 }));
    assert_shows(scene.step(1), |uv| Some(clamped(before_moving(uv * SIZE, moved) / SIZE)));
}

#[test]
fn a_grid_is_straight_between_its_vertices() {
    let server = Server::new(&[]);
    let scene = water(&server, json!({ "mode": "waves", "grid": [1, 1], "vertical": false }));
    let drop = |u: f64| 20.0 * u * (0.01 * SIZE.x).sin() / SIZE.y;
    assert_shows(&scene, |uv| Some(clamped(uv - dvec2(0.0, drop(uv.x)))));
}

#[test]
fn the_phase_survives_changes_of_speed_a_snapshot_and_a_month() {
    let server = Server::new(&[]);
    let scene = water(&server, json!({}));
    let before = scene.step(2).frame("");
    assert!(scene.set("water", json!({ "speed": -5 })).frame("") == before);
    let copy = server.load_with("id=copy&running=false", scene.step(1).snapshot());
    assert!(copy.frame("") == scene.frame(""));
    for _ in 0..3 {
        copy.step(864_000);
    }
    assert_shows(&copy, |uv| Some(clamped(swirled(uv, 2.0 - 5.0 * 2_592_001.0))));
}

#[test]
fn a_new_mode_starts_from_its_defaults_and_scene_time() {
    let server = Server::new(&[]);
    let scene = water(&server, json!({ "mode": "waves", "speed": 3, "edges": "wrap" }));
    scene.step(2).set("water", json!({ "speed": 1 })).set("water", json!({ "mode": "radial" }));
    let layer = scene.layer("water");
    assert_eq!((&layer["speed"], &layer["edges"], layer.get("grid")), (&json!(4), &json!("wrap"), None));
    scene.set("water", json!({ "mode": "swirl", "edges": null }));
    assert_shows(&scene, |uv| Some(clamped(swirled(uv, 2.0))));
}

#[test]
fn water_layers_stack() {
    let server = Server::new(&[]);
    let scene = water(&server, json!({}));
    scene.send_json("POST /layers", json!({ "kind": "water", "name": "upper", "speed": 3 })).ok();
    let inside = |uv: &DVec2| uv.min(1.0 - *uv).min_element() > 0.03;
    assert_shows(scene.step(1), |uv| {
        Some(uv).filter(inside).map(|uv| pattern(swirled(swirled(uv, 3.0), 1.0)))
    });
}

#[test]
fn a_mask_covers_the_scene_and_keeps_land_still_in_every_mode() {
    let server = Server::new(&[]);
    // Covering a wide scene crops this to its middle rows, of which the left half is land.
    server
        .put_asset("lake", png(400, 400, |x, y| if x < 200 && y > 140 { [0, 0, 0, 255] } else { [255; 4] }));
    let still = water(&server, json!({ "visible": false })).frame("");
    let part = |frame: &Picture, left| image::imageops::crop_imm(frame, left, 0, 198, 99).to_image();
    for params in [
        json!({ "mode": "swirl" }),
        json!({ "mode": "radial", "light": [1, 0, 0.5] }),
        json!({ "mode": "normal_map", "highlight": 2 }),
        json!({ "mode": "waves" }),
        json!({ "mode": "waves3d", "shading": 1 }),
    ] {
        let scene = water(&server, params.clone());
        let (whole, masked) =
            (scene.step(1).frame(""), scene.set("water", json!({ "mask": "lake" })).frame(""));
        assert!(part(&masked, 0) == part(&still, 0) && part(&masked, 203) != part(&still, 203), "{params}");
        assert!(part(&masked, 203).iter().zip(part(&whole, 203).iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    }
}

#[test]
fn white_beside_transparent_black_stays_white() {
    let server = Server::new(&[]);
    server.put_asset("half", png(16, 16, |x, _| if x < 8 { [255; 4] } else { [0; 4] }));
    let shift = json!({ "kind": "water", "frequency": 0, "speed": TAU / 4.0, "amplitude": [0.5 / 16.0, 0] });
    let scene =
        server.scene(json!({ "size": [16, 16], "layers": [{ "kind": "image", "source": "half" }, shift] }));
    let frame = scene.step(60).frame("");
    assert!(matches!(frame[(7, 8)].0, [255, 255, 255, 127 | 128]), "{:?}", frame[(7, 8)]);
    assert_eq!(frame[(8, 8)][3], 0);
}

#[test]
fn each_number_at_each_end_of_its_range_leaves_a_whole_picture() {
    let server = Server::new(&[]);
    let kinds = server.get("/v1/kinds").json();
    let kind = kinds.as_array().unwrap().iter().find(|kind| kind["name"] == "water").unwrap();
    let mut tried = 0;
    for size in [[1, 1], [33, 7], [5, 64]] {
        let layers = json!([{ "kind": "image", "color": "#808080" }, { "kind": "water" }]);
        let scene = server.scene(json!({ "size": size, "layers": layers }));
        scene.step(7);
        for mode in kind["params"]["oneOf"].as_array().unwrap() {
            scene.set("water", json!({ "mode": mode["properties"]["mode"]["const"] }));
            for (name, schema) in mode["properties"].as_object().unwrap() {
                let schema = schema["anyOf"].get(0).unwrap_or(schema);
                for end in ["minimum", "maximum"] {
                    let list =
                        schema["maxItems"].as_u64().map(|count| vec![&schema["items"][end]; count as usize]);
                    let Some(value) = schema.get(end).cloned().or(list.map(|list| json!(list))) else {
                        continue;
                    };
                    let frame = scene.set("water", json!({ name: value })).frame("");
                    let lights = ["light", "highlight", "shading"].contains(&name.as_str());
                    let whole = frame.pixels().all(|pixel| pixel[3] == 255 && (lights || pixel[0] == 128));
                    assert!(whole, "{name} = {value} at {size:?}");
                    scene.set("water", json!({ name: null }));
                    tried += 1;
                }
            }
        }
    }
    assert!(tried >= 3 * 2 * 19, "only {tried} cases");
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let server = Server::new(&[]);
    let scene = water(&server, json!({}));
    let before = (scene.layer("water"), scene.frame(""));
    for (patch, words) in [
        (json!({ "speed": 2, "mask": "absent.png" }), ["mask", "absent.png"]),
        (json!({ "mode": "normal_map", "map": "absent.png" }), ["map", "absent.png"]),
        (json!({ "mode": "radail" }), ["radail", "radial"]),
        (json!({ "grid": [4, 4] }), ["grid", "swirl"]),
        (json!({ "amplitude": [0.1, 99] }), ["amplitude", "99"]),
        (json!({ "mode": "waves", "grid": [0, 4] }), ["grid", "512"]),
    ] {
        scene.send_json("PATCH /layers/water", patch).refused(422, &words);
    }
    assert!((scene.layer("water"), scene.frame("")) == before);
}
