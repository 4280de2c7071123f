//! What holds for every preset.

use crate::support::{Scene, Server, json};

#[test]
fn every_preset_is_described_moves_by_itself_and_answers_the_input_that_it_offers() {
    let server = Server::on("cpu");
    server.named("demo").send("DELETE", "").ok();
    for preset in server.get("/v1/presets").json().as_array().unwrap() {
        let name = preset["name"].as_str().unwrap();
        let description = preset["description"].as_str().unwrap().to_lowercase();
        assert!(description.ends_with('.'), "{name}");
        let scene = server.scene(json!({ "preset": name }));
        assert!(scene.step(20).frame("width=160") != scene.step(60).frame("width=160"), "{name}");
        let copy = server.load_with("id=copy&running=false", scene.snapshot());
        assert!(scene.step(5).frame("width=160") == copy.step(5).frame("width=160"), "a snapshot of {name}");

        let script = scene.get("/script").ok().text();
        let promises = |words: &[&str]| words.iter().any(|word| description.contains(word));
        type Input = fn(&Scene);
        let inputs: [(&str, &[&str], Input); 2] =
            [("pointer", &["click", "drag", "point"], drag), ("key", &["key"], press_keys)];
        for (event, words, give) in inputs {
            let untouched = server.load_with("id=untouched&running=false", scene.snapshot());
            give(&scene);
            let has_answered = scene.step(12).frame("width=160") != untouched.step(12).frame("width=160");
            assert_eq!(
                has_answered,
                promises(words) || script.contains(&format!("scene.on(\"{event}\"")),
                "{name}: {event}"
            );
            untouched.send("DELETE", "").ok();
        }
        assert_eq!(scene.status()["script_error"], json!(null), "{name}");
        [scene, copy].iter().for_each(|scene| drop(scene.send("DELETE", "").ok()));
    }
}

fn drag(scene: &Scene) {
    for (phase, x) in
        [("move", 100), ("down", 480), ("move", 500), ("move", -40), ("move", 420), ("up", 9000)]
    {
        scene.event("pointer", json!({ "x": x, "y": 380, "phase": phase }));
    }
}

fn press_keys(scene: &Scene) {
    for key in ('a'..='z').chain([' ']).map(String::from).chain(["ArrowUp", "ArrowRight"].map(String::from)) {
        scene
            .event("key", json!({ "key": key, "down": true }))
            .event("key", json!({ "key": key, "down": false }));
    }
}

#[test]
fn a_scripts_folder_adds_presets_with_pictures() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("scenes")).unwrap();
    std::fs::write(
        folder.path().join("scenes/plain.lua"),
        "-- Just\n-- blue.\n--\n-- More.\nscene.add('image', { color = 'blue' })",
    )
    .unwrap();
    let server = Server::new(&["--scripts-dir", folder.path().to_str().unwrap()]);
    let presets = server.get("/v1/presets").json();
    assert!(
        presets
            .as_array()
            .unwrap()
            .iter()
            .any(|preset| preset["name"] == "plain" && preset["description"] == "Just blue.")
    );
    let picture =
        image::load_from_memory(&server.get("/v1/presets/plain/picture.jpg").ok().body).unwrap().into_rgb8();
    assert!(picture.width() == 480 && picture[(9, 9)][2] > 250);
}

#[test]
fn snow_reaches_the_ground_of_a_tall_scene_as_thick_as_it_left_the_sky() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "preset": "snow-overlay", "size": [400, 2160] }));
    let frame = scene.set("weather", json!({ "snow": 600 })).step(80 * 60).frame("");
    let flakes =
        |top: usize| frame.pixels().skip(400 * top).take(400 * 400).filter(|pixel| pixel[3] > 60).count();
    assert!(flakes(1600) as f64 > 0.8 * flakes(200) as f64 && flakes(200) > 1000);
}
