//! The weather layer's particles, snow field and snapshots. `weather_look.rs` has its pictures.

use crate::support::{Field, Scene, Server, Value, assert_near, json};

pub const WEATHER: &str = "weather";
const X: usize = 0;
const Y: usize = 1;
const VX: usize = 2;
const VY: usize = 3;
const MASS: usize = 4;
const KIND: usize = 5;
const STATE: usize = 6;

/// A 400×300 scene with an empty sky and no sway, unless `params` say otherwise. With `onto`, that
/// kind of layer lies below.
#[track_caller]
pub fn sky(server: &Server, params: Value) -> Scene<'_> {
    let mut weather = json!({ "kind": WEATHER, "clouds": 0, "sway": 0, "prewarm": false });
    weather.as_object_mut().unwrap().extend(params.as_object().unwrap().clone());
    let below = params["onto"].as_str().map(|kind| json!({ "kind": kind }));
    server.scene(
        json!({ "size": [400, 300], "layers": below.into_iter().chain([weather]).collect::<Vec<_>>() }),
    )
}

#[track_caller]
pub fn emit(scene: &Scene, kind: &str, [x, y]: [f64; 2], mass: f64) {
    scene.act(WEATHER, "emit", json!({ "kind": kind, "x": x, "y": y, "mass": mass }));
}

#[track_caller]
pub fn particles(scene: &Scene) -> Vec<[f32; 7]> {
    bytemuck::cast_slice(&scene.field(WEATHER, "particles").values).to_vec()
}

/// Emitted, airborne, settled, rising and gone, checked against each other and the field.
#[track_caller]
fn counts(scene: &Scene) -> [usize; 5] {
    let (status, rows) = (scene.layer(WEATHER)["status"].take(), particles(scene));
    let counts = ["emitted", "airborne", "settled", "rising", "gone"]
        .map(|name| status[name].as_u64().unwrap() as usize);
    assert_eq!(counts[0], counts[1..].iter().sum::<usize>());
    assert_eq!(
        counts[1..4],
        [0.0, 1.0, 2.0].map(|state| rows.iter().filter(|row| row[STATE] == state).count())
    );
    assert_eq!(status["fields"]["particles"], json!([7, rows.len()]));
    counts
}

fn storm() -> Value {
    json!({ "onto": "ripples", "clouds": 0.7, "rain": 90, "snow": 400, "sway": 15, "melt": 0.3,
            "ground": [100, 200], "prewarm": true, "max_particles": 1300 })
}

fn state(scene: &Scene) -> [Field; 2] {
    ["particles", "snow"].map(|field| scene.field(WEATHER, field))
}

on_both_backends! {
    fn flakes_follow_the_formula_and_come_back_at_the_other_side(server: &Server) {
        let scene = sky(server, json!({ "gravity": 90, "drag": 3, "wind": -70, "ground": [900, 900] }));
        let masses = [0.3, 1.0, 3.0, 1e-5];
        masses.iter().for_each(|&mass| emit(&scene, "snow", [50.0, 10.0], mass));
        for (row, mass) in particles(scene.step(120)).into_iter().zip(masses) {
            let (dt, mut y, mut vy) = (1.0 / 60.0, 10.0, 0.0);
            for _ in 0..120 {
                let a = 90.0 - vy * (3.0 / f64::cbrt(mass)).min(1.0 / dt);
                (y, vy) = (y + vy * dt + a * dt * dt / 2.0, vy + a * dt);
            }
            for (column, expected) in [(X, 310.0), (Y, y), (VX, -70.0), (VY, vy), (MASS, mass), (KIND, 2.0)] {
                assert_near(row[column], expected, 0.01);
            }
        }
    }

    fn rain_falls_ten_times_as_fast_and_only_flakes_sway(server: &Server) {
        let scene = sky(server, json!({ "wind": 0, "sway": 30, "ground": [1e5, 1e5] }));
        ["rain", "snow"].iter().for_each(|kind| emit(&scene, kind, [200.0, 0.0], 1.0));
        let seen: Vec<_> = (0..30).map(|_| particles(scene.step(10))).collect();
        assert!(seen.iter().all(|rows| rows[0][X] == 200.0));
        let speeds = || seen.iter().map(|rows| rows[1][VX]);
        assert_near(speeds().fold(0.0, f32::max), 30, 1.0);
        assert_near(speeds().fold(0.0, f32::min), -30, 1.0);
        assert_near(seen[29][1][X] - seen[0][1][X], speeds().skip(1).sum::<f32>() / 6.0, 5.0);
        assert_near(seen[29][0][VY] / seen[29][1][VY], 10, 0.01);
    }

    fn births_keep_their_rate_and_the_oldest_make_way(server: &Server) {
        let scene = sky(server, json!({ "rain": 10, "snow": 170, "ground": [1e5, 1e5], "max_particles": 300 }));
        assert_eq!(counts(&scene), [0; 5]);
        assert_eq!(counts(scene.step(60)), [180, 180, 0, 0, 0]);
        assert_eq!(counts(scene.step(120)), [540, 300, 0, 0, 240]);
        let before = particles(&scene);
        assert!(before.iter().all(|row| (0.3..=3.0).contains(&row[MASS])));

        assert_eq!(particles(scene.set(WEATHER, json!({ "max_particles": 70_000 }))), before);
        assert_eq!(particles(scene.set(WEATHER, json!({ "max_particles": 100 }))), before[200..]);
        scene.act(WEATHER, "emit", json!({ "kind": "rain", "x": 5, "y": 5, "count": 250 }));
        assert_eq!(counts(&scene), [790, 100, 0, 0, 690]);
    }

    fn a_ring_of_several_pages_stays_in_birth_order(server: &Server) {
        let scene = sky(server, json!({ "max_particles": 70_001, "ground": [100, 100], "wind": 0 }));
        for mass in [1, 2, 3] {
            let args = json!({ "kind": "snow", "x": 200, "y": 100, "count": 30_000, "mass": mass });
            scene.act(WEATHER, "emit", args);
        }
        assert_eq!(counts(scene.step(1)), [90_000, 0, 70_001, 0, 19_999]);
        assert!(particles(&scene).is_sorted_by_key(|row| row[MASS]));
        assert_near(scene.field(WEATHER, "snow").sum() / (1.5 * 160_001.0), 1, 1e-3);
    }

    fn nothing_moves_or_is_born_while_not_falling(server: &Server) {
        let scene = sky(server, json!({ "snow": 100, "rain": 100, "sway": 10 }));
        let hanging = (particles(scene.step(30).set(WEATHER, json!({ "falling": false }))), counts(&scene));
        assert_eq!((particles(scene.step(30)), counts(&scene)), hanging);
        assert_eq!(counts(scene.set(WEATHER, json!({ "falling": true })).step(30))[0], 200);
    }

    fn flakes_land_evenly_in_the_band_whichever_way_the_wind_blows(server: &Server) {
        let scene = sky(server, json!({ "snow": 3000, "wind": 300, "ground": [20, 60], "drag": 1 }));
        let rows = particles(scene.step(45).set(WEATHER, json!({ "wind": -300, "snow": 0 })).step(90));
        assert_eq!(counts(&scene), [2250, 0, 2250, 0, 0]);
        for (column, start, step) in [(X, 0.0, 80.0), (Y, 20.0, 8.0)] {
            for bin in 0..5 {
                let inside = rows.iter().filter(|row| ((row[column] - start) / step).floor() == bin as f32);
                assert_near(inside.count() as f64, 450, 75.0);
            }
        }
        let mass: f64 = rows.iter().map(|row| f64::from(row[MASS])).sum();
        assert_near(scene.field(WEATHER, "snow").sum() / mass, 1.5, 1e-3);
    }

    fn settled_snow_outlasts_its_flakes_and_melts_exponentially_to_nothing(server: &Server) {
        let scene = sky(server, json!({ "wind": 0, "ground": [202, 202], "max_particles": 1 }));
        emit(&scene, "snow", [102.0, 201.0], 2.0);
        emit(scene.step(30), "rain", [0.0, -1e6], 1.0);
        assert_eq!(counts(&scene), [2, 1, 0, 0, 1]);
        assert_near(scene.field(WEATHER, "snow").at(25, 50), 3, 1e-3);

        scene.put(WEATHER, "snow", &Field::from_fn(100, 75, |_, row| row)).set(WEATHER, json!({ "melt": 0.5 }));
        let melted = Field::from_fn(100, 75, |_, row| row * f64::exp(-0.5));
        assert!(scene.step(60).field(WEATHER, "snow").distance(&melted) < 1e-3);
        assert_eq!(scene.set(WEATHER, json!({ "melt": 30 })).step(60).field(WEATHER, "snow").peak(), 0.0);
    }

    fn a_new_ground_catches_what_is_already_in_the_air(server: &Server) {
        let scene = sky(server, json!({}));
        [50.0, 150.0].iter().for_each(|&y| emit(&scene, "snow", [100.0, y], 1.0));
        let rows = particles(scene.set(WEATHER, json!({ "ground": [80, 80] })).step(90));
        assert_eq!([rows[0][Y], rows[1][Y], rows[0][STATE], rows[1][STATE]], [80.0, 150.0, 1.0, 1.0]);
        assert_near(scene.field(WEATHER, "snow").sum(), 3, 1e-3);
    }

    fn vaporized_flakes_bounce_rise_and_vanish_lightest_first(server: &Server) {
        let scene = sky(server, json!({ "ground": [250, 250], "vaporize_distance": 28 }));
        [8.0, 1.0].iter().for_each(|&mass| emit(&scene, "snow", [100.0, 250.0], mass));
        emit(scene.step(1), "snow", [100.0, -900.0], 1.0);
        scene.act(WEATHER, "vaporize", json!({}));
        assert_eq!(counts(&scene), [3, 1, 0, 2, 0]);
        assert_near(particles(scene.step(12))[0][Y], 250.0 - 5.0 - 7.0 * 0.2, 0.01);
        assert_near(particles(scene.step(12))[0][Y], 250.0 - 7.0 * 0.4, 0.01);
        assert!(scene.field(WEATHER, "snow").sum() > 0.0);
        assert_eq!(counts(scene.step(94)), [3, 1, 0, 2, 0]);
        assert_eq!(counts(scene.step(4)), [3, 1, 0, 1, 1]);
        assert_eq!((particles(&scene)[0][MASS], scene.field(WEATHER, "snow").peak()), (8.0, 0.0));
        assert_eq!(counts(scene.step(120)), [3, 1, 0, 0, 2]);
    }

    fn a_prewarmed_sky_is_as_full_as_it_stays(server: &Server) {
        let scene = sky(server, json!({ "snow": 400, "rain": 1000, "prewarm": true, "clouds": 0.5 }));
        let [emitted, at_first, ..] = counts(&scene);
        assert_eq!(emitted, at_first);
        assert_near(counts(scene.step(150))[1] as f64 / at_first as f64, 1, 0.07);
    }

    fn rain_rings_differ_in_size_and_stay_within_the_mask(server: &Server) {
        let scene = sky(server, json!({ "onto": "ripples", "wind": 0, "ground": [101, 101] }));
        scene.put("ripples", "mask", &Field::from_fn(200, 150, |column, _| f64::from(column < 150.0)));
        emit(&scene, "rain", [303.0, 101.0], 1.0);
        emit(&scene, "snow", [101.0, 101.0], 1.0);
        assert_eq!(scene.step(1).field("ripples", "height").peak(), 0.0);

        [61.0, 141.0, 221.0].iter().for_each(|&x| emit(&scene, "rain", [x, 101.0], 1.0));
        let height = scene.step(1).field("ripples", "height");
        let depths = [30, 70, 110].map(|column| -height.at(column, 50));
        assert!(depths.iter().all(|depth| (0.3..0.75).contains(depth)), "{depths:?}");
        assert!(depths[0] != depths[1] && depths[1] != depths[2]);
        assert_eq!(counts(&scene), [5, 0, 1, 0, 4]);
    }

    fn batching_and_watching_change_nothing_but_the_seed_does(server: &Server) {
        let mut params = storm();
        params["onto"] = Value::Null;
        let [whole, pieces, other] = [(); 3].map(|()| sky(server, params.clone()));
        whole.step(150);
        pieces.step(1).step(70).frame("width=100");
        assert_eq!(state(pieces.step(79)), state(&whole));
        other.send_json("PATCH", json!({ "seed": 1 })).ok();
        assert_ne!(particles(other.step(150)), particles(&whole));
    }

    fn two_layers_with_the_same_parameters_differ(server: &Server) {
        let layer = |name| json!({ "kind": WEATHER, "name": name, "snow": 60, "prewarm": false });
        let scene = server.scene(json!({ "layers": [layer("far"), layer("near")] }));
        let (far, near) = (scene.step(30).field("far", "particles"), scene.field("near", "particles"));
        assert_eq!((far.rows, near.rows), (30, 30));
        assert!((0..30).all(|row| far.at(X, row) != near.at(X, row) && far.at(MASS, row) != near.at(MASS, row)));
    }

    fn a_snapshot_in_the_middle_of_every_change_continues_exactly(server: &Server) {
        let scene = sky(server, storm());
        scene.step(130).set(WEATHER, json!({ "clouds": 0.2, "wind": -50 })).act(WEATHER, "vaporize", json!({}));
        let copy = server.load_with("running=false&id=copy", scene.step(7).snapshot());
        assert_eq!(state(scene.step(60)), state(copy.step(60)));
        assert_eq!(scene.field("ripples", "height"), copy.field("ripples", "height"));
        assert_eq!(counts(&scene), counts(&copy));
        assert!(scene.frame("width=200") == copy.frame("width=200"));
    }
}

#[test]
fn a_snapshot_continues_on_the_other_backend() {
    let servers = [Server::on("cpu"), Server::on("gpu")];
    for (from, to) in [(&servers[0], &servers[1]), (&servers[1], &servers[0])] {
        let scene = sky(from, storm());
        let copy = to.load_with("running=false&id=copy", scene.step(100).snapshot());
        let (ours, theirs) = (state(scene.step(20)), state(copy.step(20)));
        assert_eq!(counts(&scene), counts(&copy));
        assert!(ours[0].distance(&theirs[0]) < 0.01 && ours[1].distance(&theirs[1]) < 0.01);
        assert!(scene.field("ripples", "height").distance(&copy.field("ripples", "height")) < 0.01);
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let states = ["1", "5"].map(|threads| {
        let mut command = crate::support::tarn();
        let server = Server::start(command.args(["serve", "--in-memory"]).env("RAYON_NUM_THREADS", threads));
        state(
            sky(&server, json!({ "snow": 2e5, "sway": 9, "ground": [0, 40], "max_particles": 50_000 }))
                .step(40),
        )
    });
    assert_eq!(states[0], states[1]);
}

#[test]
fn bad_requests_are_refused_by_name_and_change_nothing() {
    let server = Server::on("cpu");
    let scene = sky(&server, json!({ "onto": "ripples" }));
    scene.send_json("POST /layers", json!({ "kind": "image", "name": "photo" })).ok();
    let before = scene.document();
    for (params, words) in [
        (json!({ "onto": "riples" }), &["onto", "riples", "ripples"][..]),
        (json!({ "onto": "photo" }), &["onto", "photo"]),
        (json!({ "onto": "weather" }), &["onto", "weather"]),
        (json!({ "ground": [200, 100] }), &["ground", "[100, 200]"]),
        (json!({ "max_particles": 4_000_001 }), &["max_particles", "4000000"]),
        (json!({ "clouds": 1.5 }), &["clouds", "1.5"]),
    ] {
        scene.send_json("PATCH /layers/weather", params).refused(422, words);
    }
    for (args, word) in [
        (json!({ "kind": "hail", "x": 0, "y": 0 }), "hail"),
        (json!({ "kind": "snow", "x": 0, "y": 0, "mass": 0 }), "mass"),
        (json!({ "kind": "snow", "x": 0, "y": 0, "count": 4_000_001 }), "count"),
    ] {
        scene.send_json("POST /layers/weather/actions/emit", args).refused(422, &[word]);
    }
    scene.send("DELETE /layers/ripples", "").refused(422, &["ripples", "weather"]);
    scene.send("PUT /layers/weather/fields/particles.json", "[[1]]").refused(422, &["read-only"]);
    scene.send("PUT /layers/weather/fields/snow.json", "[[-1]]").refused(422, &["snow", "-1"]);
    assert_eq!(scene.document(), before);
}
