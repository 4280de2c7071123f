//! What holds for every preset.

use crate::support::{Server, json};

#[test]
fn every_preset_is_described_moves_by_itself_and_takes_the_viewers_input() {
    let server = Server::on("cpu");
    server.named("demo").send("DELETE", "").ok();
    for preset in server.get("/v1/presets").json().as_array().unwrap() {
        let name = preset["name"].as_str().unwrap();
        assert!(preset["description"].as_str().unwrap().ends_with('.'), "{name}");
        let scene = server.scene(json!({ "preset": name }));
        assert!(scene.step(20).frame("width=160") != scene.step(60).frame("width=160"), "{name}");
        let copy = server.load_with("id=copy&running=false", scene.snapshot());
        assert!(scene.step(5).frame("width=160") == copy.step(5).frame("width=160"), "a snapshot of {name}");
        copy.send("DELETE", "").ok();
        for (phase, x) in [("move", 100), ("down", 480), ("move", 500), ("move", -40), ("up", 9000)] {
            scene.event("pointer", json!({ "x": x, "y": 300, "phase": phase }));
        }
        for key in "abcdefghijklmnopqrstuvwxyz ".chars() {
            scene
                .event("key", json!({ "key": key, "down": true }))
                .event("key", json!({ "key": key, "down": false }));
        }
        assert_eq!(scene.step(2).status()["script_error"], json!(null), "{name}");
        scene.send("DELETE", "").ok();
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
