//! Each lesson against its formula.

use std::f64::consts::{PI, TAU};

use super::{error, height};
use crate::support::{Field, Scene, Server, Value, assert_near, json};

/// That of the lessons' waves, in cells a second, and the middle row of their tank.
const SPEED: f64 = 80.0;
const MIDDLE: f64 = 135.0;

fn lesson<'a>(server: &'a Server, name: &str, controls: Value) -> Scene<'a> {
    let scene = server.scene(json!({ "preset": name }));
    scene.send_json("PATCH", json!({ "controls": controls })).ok();
    scene
}

/// Once the waves have crossed the tank.
fn intensity(scene: &Scene) -> Field {
    let intensity =
        scene.step(600).set("mesh", json!({ "averaging": 2 })).step(240).field("mesh", "intensity");
    assert_eq!(error(scene), "");
    intensity
}

fn at(field: &Field, [column, row]: [f64; 2]) -> f64 {
    field.at(column.round() as usize, row.round() as usize)
}

/// Where a function is greatest, of 200 places from one to another.
fn peak([from, to]: [f64; 2], value: impl Fn(f64) -> f64) -> f64 {
    let places = (0..=200).map(|step| from + (to - from) * f64::from(step) / 200.0);
    places.map(|place| (place, value(place))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
}

/// The field on an arc, by degrees downwards from the rows.
fn on_arc(field: &Field, [column, row]: [f64; 2], radius: f64) -> impl Fn(f64) -> f64 {
    move |degrees| {
        at(field, [column + radius * degrees.to_radians().cos(), row + radius * degrees.to_radians().sin()])
    }
}

/// How much there is of a sine of so many radians a step in some values.
fn strength(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (x, y) =
        values.fold((0.0, 0.0), |(x, y), (phase, value)| (x + value * phase.cos(), y + value * phase.sin()));
    f64::hypot(x, y)
}

/// The heights of a cell at each of the next ticks.
fn record(scene: &Scene, [column, row]: [f64; 2], ticks: usize) -> Vec<f64> {
    let mut socket = scene.socket(&format!("layer=mesh&field=height&cells={column},{row}"));
    let mut heights = Vec::new();
    while heights.len() <= ticks {
        let samples = socket.text("samples");
        if heights.is_empty() {
            scene.step(ticks as u64);
        }
        heights.extend(samples["values"].as_array().unwrap().iter().map(|row| row[0].as_f64().unwrap()));
    }
    heights
}

/// The frequency of the strongest sine in a record.
fn hertz(heights: &[f64], range: [f64; 2]) -> f64 {
    peak(range, |hertz| {
        strength((0..).zip(heights).map(|(tick, height)| (TAU * hertz * f64::from(tick) / 60.0, *height)))
    })
}

fn asin_degrees(sine: f64) -> f64 {
    sine.asin().to_degrees()
}

#[test]
fn a_single_slit_is_dark_where_it_is_a_wavelength_deep() {
    let server = Server::on("cpu");
    for (width, wavelength) in [(44.0, 16.0), (60.0, 20.0)] {
        let field =
            intensity(&lesson(&server, "single-slit", json!({ "width": width, "wavelength": wavelength })));
        let (arc, expected) = (on_arc(&field, [71.0, MIDDLE], 270.0), asin_degrees(wavelength / width));
        assert_near(peak([0.0, 1.3 * expected], |angle| -arc(angle)), expected, 1.0);
    }
}

#[test]
fn two_slits_and_a_grating_are_bright_where_their_paths_differ_by_a_wavelength() {
    let server = Server::on("cpu");
    let field = intensity(&lesson(&server, "double-slit", json!({})));
    assert_near(peak([10.0, 26.0], on_arc(&field, [62.0, 89.5], 200.0)), asin_degrees(16.0 / 47.0), 1.0);
    let field =
        intensity(&lesson(&server, "grating", json!({ "slits": 3, "spacing": 40, "wavelength": 15 })));
    assert_near(peak([12.0, 25.0], on_arc(&field, [50.0, MIDDLE], 310.0)), asin_degrees(15.0 / 40.0), 1.5);
}

#[test]
fn a_beam_bends_by_snells_law() {
    let server = Server::on("cpu");
    for (angle, index) in [(45.0_f64, 1.5), (30.0, 1.2)] {
        let heights = height(lesson(&server, "snell", json!({ "angle": angle, "index": index })).step(600));
        let along =
            |degrees: f64| {
                let (across, down) = degrees.to_radians().sin_cos();
                let cells = (170..400).step_by(2).flat_map(|x| (140..260).step_by(2).map(move |y| (x, y)));
                strength(cells.map(|(x, y)| {
                    (TAU * index / 18.0 * (across * x as f64 + down * y as f64), heights.at(x, y))
                }))
            };
        assert_near(peak([10.0, 50.0], along), asin_degrees(angle.to_radians().sin() / index), 1.0);
    }
}

#[test]
fn a_beam_is_wholly_turned_back_past_the_critical_angle() {
    let server = Server::on("cpu");
    let [before, past] = [-10.0, 14.0].map(|beyond| {
        let controls = json!({ "angle": asin_degrees(1.0 / 1.5) + beyond });
        let field = intensity(&lesson(&server, "total-internal-reflection", controls));
        (200..480).map(|column| field.at(column, 175)).sum::<f64>()
    });
    assert!(past < 0.02 * before, "{past} {before}");
}

#[test]
fn a_mirror_and_a_lens_gather_waves_at_their_foci() {
    let server = Server::on("cpu");
    for focal_length in [50.0, 90.0] {
        let field = intensity(&lesson(&server, "parabolic-mirror", json!({ "focal_length": focal_length })));
        // The waves on their way in make it ripple every half a wavelength.
        let smoothed =
            |column: f64| (-4..4).map(|aside| at(&field, [column + f64::from(aside), MIDDLE])).sum();
        assert_near(400.0 - peak([200.0, 390.0], smoothed), focal_length, 4.0);
    }
    let [weak, strong] = [1.3, 1.7].map(|index| {
        let field = intensity(&lesson(&server, "lens", json!({ "index": index })));
        let focus = peak([110.0, 319.0], |column| at(&field, [column, 89.0]));
        assert!(at(&field, [focus, 89.0]) > 3.0 * at(&field, [20.0, 4.0]));
        focus - 80.0
    });
    assert!(strong < 0.7 * weak, "{strong} {weak}");
}

#[test]
fn a_clap_reaches_the_other_focus_after_the_length_of_the_room() {
    let server = Server::on("cpu");
    for length in [340.0_f64, 280.0] {
        let focus = [240.0 + f64::sqrt((length / 2.0).powi(2) - 122.0 * 122.0), MIDDLE];
        let heights = record(&lesson(&server, "elliptical-room", json!({ "length": length })), focus, 360);
        assert_near(
            peak([0.0, 6.0], |seconds| heights[(seconds * 60.0) as usize].abs()),
            0.2 + length / SPEED,
            0.1,
        );
    }
}

#[test]
fn a_waveguide_stretches_waves_and_cuts_off_long_ones() {
    let server = Server::on("cpu");
    let heights = height(lesson(&server, "waveguide", json!({ "wavelength": 44 })).step(1800));
    for (row, width) in [(64, 56.0_f64), (154, 28.0)] {
        let along = |length: f64| strength((60..470).map(|x| (TAU * x as f64 / length, heights.at(x, row))));
        assert_near(peak([40.0, 90.0], along), 44.0 / f64::sqrt(1.0 - (22.0 / width).powi(2)), 1.0);
    }
    assert!((150..470).all(|column| heights.at(column, 225).abs() < 0.02 * heights.peak()));
}

#[test]
fn a_drum_rings_at_the_zeros_of_bessels_functions() {
    let server = Server::on("cpu");
    for (diameters, circles, zero) in [(0, 0, 2.4048), (1, 0, 3.8317), (2, 1, 8.4172)] {
        let scene = lesson(&server, "drum-modes", json!({ "diameters": diameters, "circles": circles }));
        let expected = zero * 50.0 / (TAU * 52.0);
        assert_near(
            hertz(&record(&scene, [72.0, 55.0], 1800), [0.7 * expected, 1.3 * expected]) / expected,
            1,
            0.01,
        );
    }
}

#[test]
fn beats_come_at_the_difference_of_two_frequencies() {
    let server = Server::on("cpu");
    let scene = lesson(&server, "beats", json!({ "difference": 0.7 }));
    let squares: Vec<_> =
        record(scene.step(120), [240.0, 100.0], 1200).iter().map(|height| height * height).collect();
    assert_near(hertz(&squares, [0.3, 2.0]), 0.7, 0.02);
}

#[test]
fn an_array_sends_its_beam_where_it_is_steered() {
    let server = Server::on("cpu");
    for angle in [15.0, -22.0] {
        let field = intensity(&lesson(&server, "steered-array", json!({ "angle": angle })));
        assert_near(peak([-28.0, 28.0], on_arc(&field, [24.0, MIDDLE], 280.0)), angle, 1.0);
    }
}

#[test]
fn a_sonic_boom_has_machs_angle() {
    let server = Server::on("cpu");
    for mach in [1.6, 2.5] {
        let heights = height(
            lesson(&server, "sonic-boom", json!({ "mach": mach }))
                .step((440.0 * 60.0 / (mach * SPEED)) as u64),
        );
        let front = |row: usize| {
            (0..480).rfind(|&column| heights.at(column, row).abs() > 0.03 * heights.peak()).unwrap() as f64
        };
        assert_near(f64::atan2(60.0, front(145) - front(205)) * 180.0 / PI, asin_degrees(1.0 / mach), 2.5);
    }
}

#[test]
fn a_lesson_outlives_its_effects_and_keeps_changes_by_hand() {
    let server = Server::on("cpu");
    let scene = lesson(&server, "double-slit", json!({}));
    scene.act("mesh", "remove_effect", json!({ "id": "middle" }));
    scene.act("mesh", "set_effect", json!({ "id": 1, "at": [9, 9] }));
    scene.send_json("PATCH", json!({ "controls": { "separation": 80, "wavelength": 20 } })).ok();
    let copy = server.load_with("id=copy", scene.step(1).snapshot());
    let effects = copy.layer("mesh")["effects"].take();
    assert_eq!(
        (&effects[0]["at"], &effects[1]["at"]["rect"][3], error(&scene)),
        (&json!([9, 9]), &json!(46), String::new())
    );
}
