//! What weather looks like, and what its presets do.

use crate::support::{Field, Picture, Scene, Server, assert_near, json};
use crate::weather::{WEATHER, emit, particles, sky};

fn alpha(scene: &Scene) -> Field {
    let frame = scene.frame("");
    Field::from_fn(400, 300, |x, y| f64::from(frame[(x as u32, y as u32)][3]) / 255.0)
}

/// The mean green of the opaque pixels.
fn brightness(frame: &Picture) -> f64 {
    let greens: Vec<f64> =
        frame.pixels().filter(|pixel| pixel[3] > 250).map(|pixel| pixel[1].into()).collect();
    greens.iter().sum::<f64>() / greens.len() as f64
}

on_both_backends! {
    fn flakes_are_white_over_nothing_and_heavier_ones_are_larger(server: &Server) {
        let scene = sky(server, json!({}));
        assert_eq!(alpha(&scene).peak(), 0.0);
        emit(&scene, "snow", [100.5, 100.5], 0.3);
        let light = alpha(&scene).sum();
        emit(&scene, "snow", [300.5, 100.5], 3.0);
        assert!(light > 0.5 && alpha(&scene).sum() > 5.0 * light);
        let frame = scene.frame("");
        assert!(frame[(300, 100)][3] > 200 && frame.pixels().all(|pixel| pixel[3] == 0 || pixel[0] == 255));
    }

    fn a_streak_leans_with_the_wind_and_ends_in_a_brief_splash(server: &Server) {
        let scene = sky(server, json!({ "wind": 300, "ground": [280, 280] }));
        emit(&scene, "rain", [50.0, 0.0], 2.0);
        let [x, y, vx, vy, ..] = particles(scene.step(25))[0];
        let drawn = alpha(&scene);
        assert!(drawn.at((x - 10.0 * vx / vy) as usize, y as usize - 10) > 0.1);
        assert_eq!(drawn.at(x as usize, y as usize - 10), 0.0);
        while !particles(scene.step(1)).is_empty() {}
        assert!(alpha(scene.step(4)).sum() > 0.5);
        assert_eq!(alpha(scene.step(15)).peak(), 0.0);
    }

    fn snow_is_drawn_from_its_field_and_piles_up_on_a_thin_band(server: &Server) {
        let scene = sky(server, json!({}));
        let height_of = |depth: f64| {
            scene.put(WEATHER, "snow", &Field::from_fn(100, 75, |_, row| if row == 60.0 { depth } else { 0.0 }));
            alpha(&scene).sum() / 400.0
        };
        let heights = [0.0, 2.0, 20.0, 1e9].map(height_of);
        assert!(heights[0] == 0.0 && heights[1] > 1.0 && heights[2] > 2.0 * heights[1], "{heights:?}");
        assert!((heights[2]..56.0).contains(&heights[3]), "{heights:?}");
        assert_eq!(alpha(scene.set(WEATHER, json!({ "show_settled": false }))).peak(), 0.0);
    }
}

#[test]
fn cover_grows_with_clouds_until_the_sky_band_is_closed() {
    let server = Server::on("cpu");
    let covers = [0.0, 0.05, 0.3, 0.6, 1.0].map(|clouds| {
        alpha(&sky(&server, json!({ "clouds": clouds, "prewarm": true }))).sum() / (400.0 * 150.0)
    });
    assert!(
        covers[0] == 0.0 && covers.is_sorted_by(|less, more| less < more) && covers[4] > 0.85,
        "{covers:?}"
    );
}

#[test]
fn a_clear_day_eases_into_a_grey_storm_and_back() {
    let server = Server::on("cpu");
    let scene = sky(&server, json!({ "clouds": 0.3, "prewarm": true }));
    let (fair, white) = (alpha(&scene), brightness(&scene.frame("")));
    scene.set(WEATHER, json!({ "clouds": 1, "rain": 600, "sky": [0, 200] }));
    assert_eq!(alpha(&scene), fair);
    assert_near(alpha(scene.step(1)).sum() / fair.sum(), 1, 0.15);
    assert!(alpha(scene.step(300)).sum() > 3.0 * fair.sum());
    assert!(brightness(&scene.frame("")) < white - 50.0);
    assert_eq!(alpha(scene.set(WEATHER, json!({ "clouds": 0, "rain": 0 })).step(300)).peak(), 0.0);
}

#[test]
fn clouds_change_shape_in_still_air_but_not_while_all_hangs() {
    let server = Server::on("cpu");
    let scene = sky(&server, json!({ "clouds": 0.5, "prewarm": true, "wind": 0 }));
    let first = alpha(&scene);
    // Crisp edges creep, but no puff appears at once.
    assert!(alpha(scene.step(1)).distance(&first) < 0.2);
    let later = alpha(scene.step(600));
    assert!(later.distance(&first) > 0.9);
    assert_eq!(alpha(scene.set(WEATHER, json!({ "falling": false, "wind": 50 })).step(60)), later);
}

#[test]
fn snow_is_born_inside_the_clouds() {
    let server = Server::on("cpu");
    let scene = sky(&server, json!({ "clouds": 0.3, "prewarm": true }));
    let clouds = alpha(&scene);
    let born = particles(scene.set(WEATHER, json!({ "snow": 30_000 })).step(1));
    let inside = born.iter().filter(|row| clouds.at(row[0] as usize, row[1] as usize) > 0.5).count();
    assert!(born.len() == 500 && inside > 450, "{inside}");
}

#[test]
fn the_snow_presets_answer_their_keys_and_events() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "preset": "snow" }));
    let press = |key: &str| {
        scene
            .event("key", json!({ "key": key, "down": true }))
            .event("key", json!({ "key": key, "down": false }));
        scene.layer(WEATHER)
    };
    let before = scene.step(60).layer(WEATHER);
    assert_eq!([press("d")["falling"].take(), press("d")["falling"].take()], [false, true]);
    assert_eq!(press("e")["status"]["rising"], before["status"]["settled"]);
    assert!(press("s")["status"]["emitted"].as_u64() > before["status"]["emitted"].as_u64());
    assert_ne!(press("c")["clouds"], before["clouds"]);

    let overlay = server.scene(json!({ "preset": "snow-overlay" }));
    let flakes = particles(&overlay).len();
    assert_eq!(particles(overlay.event("burst", json!({ "count": 33 }))).len(), flakes + 33);
    let frame = overlay.event("burst", json!({})).frame("");
    assert!(frame.pixels().filter(|pixel| pixel[3] == 0).count() * 10 > 9 * frame.pixels().count());
}
