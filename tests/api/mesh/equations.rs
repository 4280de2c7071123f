//! The `equation` effect: compiled where it can be, and with the substeps that its feedback needs.

use super::{error, height, mesh};
use crate::support::{Server, Value, assert_near, json};

fn equation(at: Value, key: &str, formula: &str) -> Value {
    json!({ "type": "equation", "at": at, key: formula })
}

/// The same effects, written so that only Lua can run them.
fn in_lua(effects: &Value) -> Value {
    let mut effects = effects.clone();
    for (key, value) in
        effects.as_array_mut().unwrap().iter_mut().flat_map(|effect| effect.as_object_mut().unwrap())
    {
        if key == "force" || key == "height" {
            *value = json!(format!("select(1, {})", value.as_str().unwrap()));
        }
    }
    effects
}

on_both_backends! {
    fn a_compiled_equation_differs_from_luas_only_in_its_rounding(server: &Server) {
        let (all, disc) = (json!({ "rect": [0, 0, 90, 21] }), json!({ "circle": [60, 10, 7] }));
        for (stiffness, feedback) in [(1600, "-6 * v - 90 * sin(h)"), (9000, "-6 * v - 90 * sin(h)"), (9000, "-0.2 * v - h")] {
            let effects = json!([
                equation(all.clone(), "force", &format!("{feedback} + 9 * math.sin(x / 5 - 20 * t) - p.gravity * y / 20")),
                // Around the disc it is not a number.
                equation(disc.clone(), "force", "sqrt(50 - (x - 60)^2 - (y - 10)^2)"),
                equation(json!({ "rect": [5, 2, 3, 15] }), "height", "0.5 * h + (y % 3) * cos(9 * t) / 4"),
                { "type": "sine", "at": { "rect": [4, 8, 9, 1] } },
                { "type": "stationary", "at": { "rect": [0, 12, 62, 1] } },
                { "type": "weight", "at": [30, 5] },
            ]);
            let [compiled, lua] = [effects.clone(), in_lua(&effects)].map(|effects| {
                let scene = mesh(server, json!({ "grid": [90, 21], "stiffness": stiffness, "effects": effects }));
                (height(scene.step(45)), error(&scene), scene.layer("mesh")["status"].take())
            });
            let distance = compiled.0.distance(&lua.0);
            assert!(distance > 0.0 && distance < 1e-4 && lua.0.peak() > 0.5, "{feedback}: {distance}");
            assert_eq!((&*compiled.1, compiled.2), ("", lua.2));
        }
    }

    fn a_force_that_answers_the_motion_gets_the_substeps_that_it_needs(server: &Server) {
        let disc = json!({ "circle": [14, 12, 6] });
        for (stiffness, forces) in [
            (1600, &["-15 * v"][..]),
            (1600, &["select(1, -400 * v)"]),
            (1600, &["-50 * v", "-50 * v", "-50 * v"]),
            (1600, &["-5e4 * h"]),
            (1600, &["-v^3 - 300 * min(t, 1) * v"]),
            (1600, &["if x == 15 and y == 9 then -400 * v else 0"]),
            (9000, &["-8 * v"]),
            (9000, &["select(1, -300 * h)"]),
        ] {
            let dampers = forces.iter().map(|force| equation(disc.clone(), "force", force));
            let effects: Vec<_> = dampers.chain([json!({ "type": "sine", "at": [4, 5] })]).collect();
            let scene = mesh(server, json!({ "stiffness": stiffness, "effects": effects }));
            let peak = height(scene.step(400)).peak();
            assert!(peak < 5.0 && error(&scene).is_empty(), "{forces:?}: {peak} {}", error(&scene));
        }
    }

    fn a_damper_and_a_spring_act_as_the_meshs_own(server: &Server) {
        let params = json!({ "grid": [5, 5], "edges": "free", "anchor": 0, "damping": 0, "stiffness": 1e5, "mass": 2 });
        let scene = mesh(server, params);
        scene.act("mesh", "add_effect", equation(json!({ "rect": [0, 0, 5, 5] }), "force", "-2 * v - 50.5 * h"));
        scene.act("mesh", "fill", json!({ "field": "height", "value": 1 }));
        let expected = (-0.5_f64).exp() * (5_f64.cos() + 0.1 * 5_f64.sin());
        assert_near(height(scene.step(60)).at(2, 2), expected, 3e-3);
    }

    fn an_equation_that_fails_or_is_too_strong_is_switched_off_by_name(server: &Server) {
        let all = json!({ "rect": [0, 0, 21, 21] });
        for (key, formula, words) in [
            ("force", "-1e9 * v", &["too strongly", "--max-substeps"][..]),
            ("force", "sqrt(x - 5)", &["NaN for cell [0, 0]"]),
            ("height", "x / (t - t)", &["`height` gave NaN"]),
        ] {
            let scene = mesh(server, json!({ "effects": [equation(all.clone(), key, formula)] }));
            assert_eq!(scene.step(3).layer("mesh")["status"]["switched_off"], json!([1]), "{formula}");
            let error = error(&scene);
            assert!(error.contains("effect 1, `equation`") && words.iter().all(|word| error.contains(word)), "{error}");
            assert_eq!(height(&scene).peak(), 0.0);
        }
        // A device finds a fault at one node by itself, and says so a little later.
        let lone = equation(all, "force", "1 / (abs(x - 7) + abs(y - 9))");
        let scene = mesh(server, json!({ "effects": [lone] }));
        crate::support::eventually("it is switched off", || scene.step(5).layer("mesh")["status"]["switched_off"] == json!([1]));
        assert!(error(&scene).contains("inf for cell [7, 9]") && height(&scene).peak() < 1.0);
    }

    fn a_snapshot_with_compiled_equations_continues_to_the_bit(server: &Server) {
        let damper = equation(json!({ "circle": [12, 12, 6] }), "force", "-200 * abs(sin(3 * t)) * v + x");
        let scene = mesh(server, json!({ "effects": [damper, { "type": "sine", "at": [4, 5] }] }));
        let copy = server.load_with("id=copy&running=false", scene.step(20).snapshot());
        assert_eq!(height(scene.step(70)), height(copy.step(1).step(30).step(39)));
    }
}

#[test]
fn gpu_equations_need_no_readback() {
    let server = Server::on("gpu");
    server.named("demo").send("DELETE", "").ok();
    let effects = json!([
        equation(json!({ "rect": [0, 0, 21, 21] }), "force", "-sin(h) - 15 * v + sin(x - 9 * t)"),
        equation(json!([3, 3]), "height", "h + 0.01"),
    ]);
    let scene = mesh(&server, json!({ "effects": effects }));
    let waits = server.figure("tarn_gpu_waits_total");
    scene.step(130);
    assert_eq!(server.figure("tarn_gpu_waits_total"), waits);
    assert_near(height(&scene).at(3, 3), 1.3, 1e-4);
}
