//! Mistakes are refused at their column, and a layer that blows up stops alone.

use super::{refused_at, solver};
use crate::support::{Field, Server, assert_near, json};

#[test]
fn a_mistake_is_refused_at_its_column_and_the_old_equations_run_on() {
    let server = Server::on("cpu");
    let scene = solver(&server, json!({ "u": { "rate": "speed" } }), json!({ "constants": { "speed": 10 } }));
    for (formula, column, words) in [
        ("u + laplase(u)", 5, &["`fields.u.rate` at column 5", "did you mean `laplace`"][..]),
        ("--[[é]] sped", 9, &["did you mean `speed`"]),
        ("math.sinn(u)", 1, &["did you mean `sin`"]),
        ("", 1, &["ends"]),
        ("u +", 4, &["ends"]),
        ("(u + 1", 7, &["`)`"]),
        ("u) + 1", 2, &["closes nothing"]),
        ("3 * 2x", 5, &["`2 * x`"]),
        ("2 u", 3, &["operator"]),
        ("u(1 - u)", 1, &["to multiply"]),
        ("u ** 2", 3, &["`^`"]),
        ("u = 1", 3, &["`==`"]),
        ("1 + sin", 5, &["`sin(…)`"]),
        ("if u then 1 else 0", 4, &["comparison"]),
        ("if u > 1 then 1", 16, &["`else`"]),
        ("1 + (u > 0)", 5, &["condition"]),
        ("u > 0 and 1", 1, &["condition"]),
        ("0 < u < 1", 1, &["condition"]),
        ("clamp(u, 1)", 1, &["2 arguments", "clamp(v, low, high)"]),
        ("at(u, x, 0)", 7, &["whole number"]),
        ("at(u, 0, 9)", 10, &["-8 to 8"]),
        ("fbm(x, y, 1e9)", 11, &["1 to 12"]),
        ("field(u)", 7, &["quotes"]),
        ("picture('a", 9, &["never closed"]),
        (
            &format!("{}u{}", "(".repeat(100_000), ")".repeat(100_000)),
            10_001,
            &["10000", "--max-formula-length"],
        ),
        (&format!("{}u{}", "(".repeat(99), ")".repeat(99)), 66, &["64", "--max-formula-depth"]),
        (&format!("{}u{}", "laplace(".repeat(40), ")".repeat(40)), 57, &["33", "--max-formula-reach"]),
        (&format!("u{}", "+u".repeat(4500)), 2 * 4096, &["4096", "--max-formula-operations"]),
    ] {
        let answer = scene.send_json("PATCH /layers/e", json!({ "fields": { "u": { "rate": formula } } }));
        refused_at(answer, "/fields/u/rate", column, words);
    }
    refused_at(scene.send_json("PATCH /layers/e", json!({ "show": "u + w" })), "/show", 5, &["`w`"]);
    refused_at(
        scene.send_json("PATCH /layers/e", json!({ "constants": { "speed": null } })),
        "/fields/u/rate",
        1,
        &["`speed`"],
    );
    assert_near(scene.step(2).field("e", "u").at(0, 0), 2, 1e-6);
}

#[test]
fn parameters_that_cannot_work_are_refused() {
    let server = Server::on("cpu");
    let scene = solver(&server, json!({ "u": { "rate": "sin(u)" } }), json!({}));
    let many: serde_json::Value = (0..16).map(|index| (format!("f{index}"), json!({}))).collect();
    for (patch, words) in [
        (json!({ "fields": { "u": { "next": 1 } } }), &["`rate`", "`next`"][..]),
        (json!({ "fields": { "u": { "rat": 1 } } }), &["did you mean `rate`"]),
        (json!({ "fields": { "my field": {} } }), &["`my field`", "letters"]),
        (json!({ "fields": { "t": {} } }), &["`t`", "already"]),
        (json!({ "fields": many }), &["17", "--max-fields"]),
        (json!({ "constants": { "u": 1 } }), &["`u`", "field"]),
        (json!({ "constants": { "k": "1" } }), &["constants.k", "number"]),
        (json!({ "range": [1, 1] }), &["`range`"]),
        (json!({ "dt": 0 }), &["`dt`"]),
        (json!({ "steps": 5000 }), &["--max-substeps"]),
        (json!({ "steps": 1000, "grid": [2000, 2000] }), &["--max-formula-work"]),
    ] {
        scene.send_json("PATCH /layers/e", patch).refused(422, words);
    }
}

on_both_backends! {
    fn a_blow_up_stops_its_layer_at_the_next_whole_second(server: &Server) {
        let fields = json!({ "heat": { "start": "random()", "rate": "laplace(heat)" }, "clock": { "rate": 1 } });
        let layer = json!({ "kind": "equations", "name": "e", "grid": [9, 9], "fields": fields, "method": "euler" });
        let sound = json!({ "kind": "equations", "grid": [2, 2], "fields": { "clock": { "next": "clock + 1" } } });
        let scene = server.scene(json!({ "tick_rate": 20, "layers": [layer, sound] }));
        let error = |scene: &crate::support::Scene| scene.layer("e")["status"]["error"].as_str().map(str::to_owned);
        assert_eq!(error(scene.step(20).set("e", json!({ "dt": 5 })).step(15)), None);
        let copy = server.load_with("id=copy&running=false", scene.snapshot());
        for scene in [scene.step(50), copy.step(5).step(45)] {
            let error = error(scene).unwrap();
            assert!(error.starts_with("`heat` passed") && error.contains("smaller `dt`"), "{error}");
            assert_eq!((scene.field("e", "heat").peak(), scene.field("equations", "clock").peak()), (1e12_f32.into(), 85.0));
            assert_near(scene.field("e", "clock").peak(), 102, 1e-4);
            assert_near(scene.layer("e")["status"]["t"].as_f64().unwrap(), 102, 1e-9);
        }
        let stopped = server.load_with("id=stopped&running=false", scene.snapshot());
        assert_eq!((error(&stopped), stopped.step(30).field("e", "clock")), (error(&scene), scene.field("e", "clock")));

        scene.set("e", json!({ "dt": 0.1, "fields": { "another": { "rate": 0 } } }));
        assert!(error(&scene).unwrap().starts_with("`heat` passed"));
        scene.act("e", "reset", json!({}));
        assert_eq!(error(scene.step(40)), None);
        assert_near(scene.field("e", "clock").peak(), 4, 1e-4);
    }

    fn the_longest_formulas_run_and_stop_like_any_other(server: &Server) {
        let nothing = (2..300).map(|factor| format!("sin(0 * u * {factor})")).collect::<Vec<_>>().join("+");
        let scene = solver(server, json!({ "u": { "start": 1, "rate": format!("u + {nothing}") } }), json!({ "grid": [3, 3], "dt": 0.25 }));
        assert_near(scene.step(4).field("e", "u").at(1, 1), 1_f64.exp(), 1e-3);
        assert_eq!(scene.step(130).layer("e")["status"]["t"], 30);
        assert!(scene.layer("e")["status"]["error"].as_str().unwrap().starts_with("`u` passed"));
    }

    fn what_is_not_a_number_becomes_zero_and_is_named(server: &Server) {
        for rule in [json!({ "next": "sqrt(x - 20) * 0" }), json!({ "start": "log(x - 20) * 0" })] {
            let scene = solver(server, json!({ "fine": { "next": "1 / (40 - x)" }, "odd": rule }), json!({}));
            assert_eq!(scene.step(60).field("e", "odd").distance(&Field::from_fn(40, 30, |_, _| 0.0)), 0.0);
            assert!(scene.layer("e")["status"]["error"].as_str().unwrap().starts_with("`odd` passed"));
        }
    }
}
