//! A faulty effect is reported with its line, and the mesh runs on.

use super::{error, height, mesh};
use crate::support::{Scene, Server, assert_near, json};

/// A mesh with an effect that runs `body`, on line 3, ahead of a sound one.
fn script(per_node: bool, body: &str) -> String {
    format!(
        "local tank = scene.add('mesh', {{ grid = {{ 9, 9 }}, effects = {{
           {{ type = 'odd', at = {{ rect = {{ 0, 0, 3, 3 }} }} }}, {{ type = 'sine', at = 80, frequency = 3 }} }} }})
         scene.effect('odd', {{ per_node = {per_node}, height = function(p, t) {body} end }})"
    )
}

fn switched_off(scene: &Scene) -> serde_json::Value {
    scene.layer("mesh")["status"]["switched_off"].take()
}

#[test]
fn it_is_switched_off_after_three_ticks_and_the_others_run_on() {
    let server = Server::new(&["--max-handler-seconds", "0.05", "--max-script-memory", "16MiB"]);
    for (body, word) in [
        ("error('ouch')", "ouch"),
        ("return p.missing + 1", "nil"),
        ("return 0 / 0", "NaN"),
        ("return -math.huge", "-inf"),
        ("return 1e300", "1e300"),
        ("return 'high'", "string"),
        ("while true do end", "time limit"),
        ("return #string.rep('x', 1e8)", "memory limit"),
        ("tank:calm()", "cannot change the scene"),
        ("tank.damping = 3", "cannot change the scene"),
    ] {
        for per_node in [false, true] {
            let scene = server.load(script(per_node, body));
            assert_eq!(switched_off(scene.step(2)), json!([]));
            let h = height(scene.step(28));
            assert_near(h.at(8, 8), 1.5_f64.sin(), 1e-6);
            assert!(h.peak() < 3.0);
            let error = error(&scene);
            assert!(
                error.starts_with("script:3:") && error.contains(word) && error.contains("switched off"),
                "{body}: {error}"
            );
            assert_eq!((scene.log().len(), switched_off(&scene)), (3, json!([1])));
        }
    }
}

#[test]
fn only_failures_in_a_row_count_and_a_load_forgives_them() {
    let server = Server::new(&[]);
    let now_and_then = server.load(script(false, "assert(scene.tick % 3 == 2) return 5"));
    assert_eq!((height(now_and_then.step(12)).at(0, 0), switched_off(&now_and_then)), (5.0, json!([])));

    let early = script(false, "assert(t > 0.2) return 5");
    let scene = server.load(&early);
    assert!(height(scene.step(30)).at(0, 0) < 1.0);
    scene.send("PUT /script", &early).ok();
    assert_eq!((height(scene.step(1)).at(0, 0), error(&scene)), (5.0, String::new()));
}

#[test]
fn a_mistyped_name_in_an_equation_is_pointed_out() {
    let server = Server::new(&[]);
    let scene = mesh(&server, json!({ "effects": [{ "type": "equation", "at": 0, "height": "sinn(t)" }] }));
    let error = error(scene.step(1));
    assert!(
        error.starts_with("equation:1:") && error.contains("`sinn`") && error.contains("`sin`"),
        "{error}"
    );
    assert!(scene.layer("mesh")["status"]["faults"]["1"].as_str().unwrap().contains("`sinn`"));
    scene.act("mesh", "set_effect", json!({ "id": 1, "height": "sin(t)" }));
    assert_eq!((super::error(&scene), &scene.layer("mesh")["status"]["faults"]), (String::new(), &json!({})));
}

on_both_backends! {
    fn no_effect_gets_a_non_finite_number_into_the_mesh(server: &Server) {
        let all = json!({ "rect": [0, 0, 21, 21] });
        for (mass, force) in [(1.0, "1e9 * h + 1"), (1.0, "-1e9 * v + 1"), (1e-9, "1e12"), (1e-9, "1e12 * sign(v + 0.5)")] {
            let effects = json!([{ "type": "equation", "at": all, "force": force }, { "type": "sine", "at": 5, "decay": 1e9 }]);
            let scene = mesh(server, json!({ "mass": mass, "stiffness": mass, "anchor": 0, "damping": 0, "edges": "free", "effects": effects }));
            assert!(height(scene.step(150)).peak() < 1e20, "{force}");
        }
    }
}
