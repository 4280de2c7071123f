//! `period`: all chance repeats.

use crate::support::{Server, json};

on_both_backends! {
    fn rain_on_damped_water_becomes_a_loop(server: &Server) {
        let weather = json!({ "kind": "weather", "clouds": 0, "rain": 60, "onto": "ripples" });
        let layers = json!([{ "kind": "ripples", "damping": 6 }, weather]);
        let scene = server.scene(json!({ "size": [160, 90], "period": 0.999, "layers": layers }));
        let [then, between, now] = [480, 30, 30].map(|ticks| scene.step(ticks).field("ripples", "height"));
        assert!(now.distance(&then) < 0.01 * then.peak() && between.distance(&then) > 0.3 * then.peak());
    }
}

#[test]
fn a_script_s_chance_repeats_too() {
    let server = Server::on("cpu");
    let scene = server.load("scene.set { period = 0.1 } scene.on_tick(function() print(math.random()) end)");
    let log = scene.step(18).log();
    assert_eq!(log[6..12], log[12..]);
    assert!(log[7..12].iter().all(|number| *number != log[6]));
}

#[test]
fn so_does_that_of_formulas() {
    let server = Server::on("cpu");
    let layer = json!({ "kind": "equations", "grid": [8, 8], "fields": { "u": { "next": "random()" } } });
    let scene = server.scene(json!({ "period": 0.1, "layers": [layer] }));
    let [then, between, now] = [6, 3, 3].map(|ticks| scene.step(ticks).field("equations", "u").values);
    assert!(then == now && then != between);
}
