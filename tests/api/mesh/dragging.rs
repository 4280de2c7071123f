//! Sources come and change softly, and nothing that is dragged makes noise.

use std::f64::consts::TAU;

use super::{deviation, error, height, rms, tank};
use crate::support::{Field, Scene, Server, assert_near, json};

/// The RMS of what changes sign from node to node.
fn noise(heights: &Field) -> f64 {
    let taps = [1.0, -4.0, 6.0, -4.0, 1.0].map(|tap| tap / 16.0);
    let filtered = |x: f64, y: f64| {
        let cells = (0..5).flat_map(|across| (0..5).map(move |down| (across, down)));
        cells
            .map(|(across, down)| {
                taps[across] * taps[down] * heights.at(x as usize + across, y as usize + down)
            })
            .sum()
    };
    rms(&Field::from_fn(heights.columns - 4, heights.rows - 4, filtered))
}

/// A closed tank with no losses, in which `change` runs at each tick with `swing` going to and fro.
fn dragged<'a>(server: &'a Server, effects: &str, change: &str) -> Scene<'a> {
    server.load(format!(
        "local tank = scene.add('mesh', {{ grid = {{ 60, 50 }}, damping = 0, effects = {{ {effects} }} }})
        tank:on_start(function() tank:fill('height', 'sin(x / 2) * sin(y / 3) * sin(pi * x / 59) * sin(pi * y / 49)') end)
        scene.on_tick(function() local swing = math.sin(3 * scene.time) tank:set_effect {{ id = 1, {change} }} end)"
    ))
}

on_both_backends! {
    fn a_straight_source_makes_exactly_its_sine_a_second_after_a_change(server: &Server) {
        let scene = tank(server, [30, 1], json!([]));
        scene.step(77).act("mesh", "add_effect", json!({ "type": "source", "at": 15, "hertz": 2.3 }));
        scene.step(50).act("mesh", "set_effect", json!({ "id": 1, "hertz": 1, "amplitude": 2, "phase": 0.5 }));
        for tick in [190, 205, 220] {
            let now = scene.status()["tick"].as_u64().unwrap();
            assert_near(height(scene.step(tick - now)).at(15, 0), -2.0 * (TAU * tick as f64 / 60.0 + 0.5).cos(), 0.02);
        }
        scene.act("mesh", "remove_effect", json!({ "id": 1 }));
        assert!(height(scene.step(90)).peak() < 0.02);
    }
}

#[test]
fn sources_are_in_step_whenever_they_were_added() {
    let server = Server::on("cpu");
    let scene = tank(&server, [61, 41], json!([{ "type": "source", "at": [20, 20] }]));
    scene.step(97).act("mesh", "add_effect", json!({ "type": "source", "at": [40, 20] }));
    let heights = height(scene.step(240));
    assert!(deviation(&heights, |column, row| heights.at(60 - column, row)) < 0.01);
}

#[test]
fn a_source_keeps_its_strength_and_makes_no_noise_while_it_is_dragged() {
    let server = Server::on("cpu");
    for change in
        ["hertz = 3 + swing", "at = { line = { 20 + 5 * swing, 0, 20 + 5 * swing, 9 } }", "phase = 3 * swing"]
    {
        let scene = server.load(format!(
            "local tank = scene.add('mesh', {{ grid = {{ 120, 10 }}, edges = 'absorb', damping = 0, anchor = 0,
              effects = {{ {{ type = 'source', at = {{ line = {{ 20, 0, 20, 9 }} }}, hertz = 3 }} }} }})
            scene.after(60, function()
              scene.on_tick(function() local swing = math.sin(scene.time) tank:set_effect {{ id = 1, {change} }} end)
            end)"
        ));
        let heights = height(scene.step(3900));
        let far = |x: usize| heights.at(x + 40, 5);
        let jagged = Field::from_fn(70, 1, |x, _| {
            [1.0, -4.0, 6.0, -4.0, 1.0].iter().zip(x as usize..).map(|(tap, x)| tap * far(x)).sum()
        });
        assert!((0.55..0.85).contains(&rms(&heights)) && heights.peak() < 1.3, "{change}: {heights:?}");
        assert!(rms(&jagged) < 0.12 && error(&scene).is_empty(), "{change}: {jagged:?}");
    }
}

#[test]
fn a_wall_or_a_lens_that_is_dragged_pumps_nothing() {
    let server = Server::on("cpu");
    for (kind, at) in [
        ("stationary", "{ line = { 30 + 20 * swing, 5, 25 + 20 * swing, 40 } }"),
        ("stationary", "{ rect = { 30 + 20 * swing, 10, 3, 25 } }"),
        ("medium", "{ circle = { 30 + 20 * swing, 25, 12 } }"),
    ] {
        let scene = dragged(&server, &format!("{{ type = '{kind}', at = 0 }}"), &format!("at = {at}"));
        let start = rms(&height(&scene));
        for _ in 0..12 {
            let heights = height(scene.step(100));
            assert!(
                rms(&heights) < start && noise(&heights) < 0.04 * start,
                "{at}: {} {}",
                rms(&heights),
                noise(&heights)
            );
        }
    }
}
