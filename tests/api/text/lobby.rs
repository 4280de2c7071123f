//! The `lobby` preset.

use crate::support::{Scene, Server, json, png};

fn says(scene: &Scene) -> [String; 3] {
    ["clock", "date", "greeting"].map(|layer| scene.layer(layer)["text"].as_str().unwrap().into())
}

#[test]
fn the_lobby_tells_the_time_and_its_light_and_weather_follow_the_hour() {
    let server = Server::new(&["--backend", "cpu", "--clock", "2026-06-30T23:59:58"]);
    server.named("demo").send("DELETE", "").ok();
    let scene = server.scene(json!({ "preset": "lobby" }));
    let brightness = || scene.frame("width=96").pixels().map(|pixel| u32::from(pixel[1])).sum::<u32>();
    assert_eq!(says(&scene), ["23:59", "Tuesday 30 June", "Good evening"]);
    assert_eq!(says(scene.step(130))[..2], ["00:00", "Wednesday 1 July"]);

    let night = brightness();
    for hours in 1..=24 {
        scene.send_json("PATCH", json!({ "controls": { "hours_ahead": f64::from(hours) - 0.5 } })).ok();
        assert_eq!(scene.layer("weather")["rain"] != 0, hours == 16, "{hours}");
        assert!(hours != 12 || brightness() > 2 * night);
    }
    scene.send_json("PATCH", json!({ "size": [300, 500], "controls": { "twelve_hours": true } })).ok();
    assert_eq!(says(&scene)[0], "12:00");
    assert!(scene.layer("clock")["status"]["extent"][0].as_f64().unwrap() < 300.0);
    assert_eq!(scene.step(90).status()["script_error"], json!(null));
}

#[test]
fn the_lobby_takes_its_owners_logo() {
    let server = Server::on("cpu");
    server.put_asset("ours.png", png(4, 4, |_, _| [255, 0, 0, 255]));
    let scene = server.scene(json!({ "preset": "lobby" }));
    scene.set("logo", json!({ "source": "ours.png" })).step(70);
    assert_eq!(scene.frame("width=240")[(14, 13)].0, [255, 0, 0, 255]);
}
