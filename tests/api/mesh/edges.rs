//! Open edges against open water.

use super::{deviation, height, mesh, rms, tank};
use crate::support::{Field, Scene, Server, assert_near, json};

fn is_plane(heights: &Field) -> bool {
    heights.peak() > 0.05 && deviation(heights, |column, _| heights.at(column, heights.rows / 2)) < 1e-4
}

on_both_backends! {
    fn a_tank_is_like_open_water_with_its_source_near_a_corner(server: &Server) {
        let waves = |side: usize, at: usize| height(tank(server, [side; 2], json!([{ "type": "source", "at": [at, at], "hertz": 3 }])).step(200));
        let (small, wide) = (waves(80, 6), waves(220, 76));
        assert!(deviation(&small, |column, row| wide.at(column + 70, row + 70)) < 0.002);
    }

    fn a_pond_is_like_open_water_too(server: &Server) {
        let rings = |side: usize, at: usize| {
            let scene = server.scene(json!({ "size": [side, side], "layers": [{ "kind": "ripples", "cell_size": 1 }] }));
            scene.act("ripples", "drop", json!({ "x": at, "y": at, "radius": 4 }));
            scene.step(32).field("ripples", "height")
        };
        let (small, wide) = (rings(70, 10), rings(170, 60));
        assert!(deviation(&small, |column, row| wide.at(column + 50, row + 50)) < 0.005);
    }

    fn whatever_touches_an_edge_carries_on_beyond_it(server: &Server) {
        let band = |column: u32, columns: u32| json!({ "rect": [column, 0, columns, 19] });
        for effects in [
            json!([{ "type": "source", "at": band(5, 1) }, { "type": "medium", "at": band(20, 40) }]),
            json!([{ "type": "sine", "at": band(5, 1) }, { "type": "absorber", "at": band(30, 9) }]),
            json!([{ "type": "equation", "at": band(5, 3), "force": "200 * x * sin(20 * t)" }, { "type": "stationary", "at": band(30, 1) }]),
            json!([{ "type": "equation", "at": band(0, 2), "height": "(x + 1) * sin(20 * t)" }]),
        ] {
            assert!(is_plane(&height(tank(server, [60, 19], effects.clone()).step(90))), "{effects}");
        }
    }

    fn a_written_ridge_stays_straight_and_a_raised_level_drains(server: &Server) {
        let scene = tank(server, [60, 19], json!([]));
        let ridge = Field::from_fn(60, 19, |x, _| f64::exp(-((x - 30.0) / 4.0).powi(2)));
        let written = height(scene.put("mesh", "height", &ridge).step(30));
        assert!(is_plane(&written));
        scene.act("mesh", "calm", json!({}));
        scene.act("mesh", "fill", json!({ "field": "height", "value": "exp(-((x - 30) / 4)^2)", "mode": "add" }));
        assert_near(height(scene.step(30)).distance(&written), 0, 1e-5);
        assert!(rms(&height(scene.put("mesh", "height", &Field::from_fn(60, 19, |_, _| 1.0)).step(300))) < 0.05);
    }

    fn a_snapshot_holds_the_waves_that_are_leaving(server: &Server) {
        let scene = tank(server, [21, 9], json!([{ "type": "source", "at": [2, 3] }]));
        let copy = server.load_with("id=copy", scene.step(40).snapshot());
        assert_eq!(height(copy.step(25)), height(scene.step(25)));
    }
}

#[test]
fn a_snapshot_goes_on_alike_on_the_other_backend() {
    let (cpu, gpu) = (Server::on("cpu"), Server::on("gpu"));
    let scene = tank(&cpu, [21, 13], json!([{ "type": "source", "at": [2, 3] }]));
    let copy = gpu.load_with("id=copy", scene.step(40).snapshot());
    assert_near(height(copy.step(25)).distance(&height(scene.step(25))), 0, 1e-4);
}

#[test]
fn nothing_grows_in_the_margin() {
    let server = Server::on("cpu");
    let everywhere = json!({ "rect": [0, 0, 40, 30] });
    for effects in [
        json!([]),
        json!([{ "type": "medium", "at": { "line": [0, 3, 39, 25], "width": 9 }, "speed": 0.3 }]),
        json!([{ "type": "stationary", "at": { "line": [0, 9, 39, 9] } }, { "type": "stationary", "at": { "line": [0, 15, 39, 15] } }]),
        json!([{ "type": "equation", "at": everywhere, "force": "-100 * h" }]),
        json!([{ "type": "equation", "at": { "rect": [0, 0, 2, 30] }, "force": "-100 * h + 0 * random()" }]),
    ] {
        let scene = mesh(
            &server,
            json!({ "grid": [40, 30], "edges": "absorb", "damping": 0, "anchor": 0, "effects": effects }),
        );
        let level = |scene: &Scene| rms(&height(scene.step(12_000)));
        let early = level(scene.put("mesh", "height", &Field::noise(40, 30, 5)));
        assert!(early < 0.3 && level(&scene) < 1.5 * early + 1e-3, "{effects}");
    }
}
