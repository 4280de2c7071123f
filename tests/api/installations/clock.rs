//! `scene.on_clock`.

use crate::support::{Server, eventually, json, succeeds, tarn};

const SCRIPT: &str = "scene.on_clock(function(t)
    print(t.year, t.month, t.day, t.hour, t.minute, t.second, t.weekday, t.unix, scene.tick)
end)";

#[test]
fn a_given_clock_follows_scene_time_in_the_servers_zone() {
    let arguments = ["serve", "--in-memory", "--clock", "2026-12-26T23:59:59"];
    let server = Server::start(tarn().args(arguments).env("TZ", "JST-9"));
    let scene = server.scene(json!({ "script": SCRIPT, "tick_rate": 7.5 }));
    let log = scene.step(16).log().join("\n").replace('\t', " ");
    assert_eq!(
        log,
        "2026 12 26 23 59 59 6 1798297199 0\n2026 12 27 0 0 0 7 1798297200 8\n2026 12 27 0 0 1 7 1798297201 15"
    );
}

#[test]
fn the_real_clock_speaks_after_a_load_and_then_each_second_of_running() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "script": SCRIPT, "tick_rate": 0.01 }));
    assert_eq!(scene.step(500).log().len(), 1);
    scene.send_json("PATCH", json!({ "running": true })).ok();
    eventually("three seconds pass", || scene.log().len() > 3);
    let seconds: Vec<u64> =
        scene.log().iter().map(|line| line.split('\t').nth(7).unwrap().parse().unwrap()).collect();
    assert!(seconds.is_sorted_by(|earlier, later| earlier < later), "{seconds:?}");
    assert!(seconds[0].abs_diff(std::time::UNIX_EPOCH.elapsed().unwrap().as_secs()) < 120);
}

#[test]
fn without_a_server_there_is_a_time_of_day_only_if_one_is_given() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("floor.lua"), super::floor_script()).unwrap();
    let red = |clock: &[&str]| {
        succeeds(
            tarn().args("render floor.lua --width 64 -o a.png".split(' ')).args(clock).current_dir(&folder),
        );
        image::open(folder.path().join("a.png"))
            .unwrap()
            .into_rgb8()
            .pixels()
            .map(|pixel| u32::from(pixel[0]))
            .sum::<u32>()
    };
    let (noon, night) = (red(&["--clock", "2026-12-24T12:30"]), red(&["--clock", "2026-12-24T22:30"]));
    assert!(red(&[]) == noon && night < noon / 2, "{noon} and {night}");
}
