//! The methods against closed forms, and against the same sums taken plainly.

use std::f64::consts::TAU;

use super::{laplace, solver, zipped};
use crate::support::{Field, Server, assert_near, json, tarn};

fn gray_scott() -> serde_json::Value {
    json!({
        "u": { "start": "0.4 + 0.2 * random()", "rate": "0.16 * laplace(u) - u * v^2 + 0.04 * (1 - u)" },
        "v": { "start": "0.2 + 0.2 * random()", "rate": "0.08 * laplace(v) + u * v^2 - 0.1 * v" },
    })
}

on_both_backends! {
    fn gray_scott_follows_the_plain_sums_at_every_edge(server: &Server) {
        for edges in ["wrap", "fixed", "free"] {
            let params = json!({ "grid": [71, 37], "edges": edges, "method": "euler", "dt": 1, "steps": 7 });
            let scene = solver(server, gray_scott(), params);
            let [mut u, mut v] = ["u", "v"].map(|name| scene.field("e", name));
            for _ in 0..21 {
                let [du, dv] = [
                    zipped(&u, &v, |u, v| u - u * v * v + 0.04 * (1.0 - u)),
                    zipped(&u, &v, |u, v| v + u * v * v - 0.1 * v),
                ];
                u = zipped(&du, &laplace(&u, edges), |own, around| own + 0.16 * around);
                v = zipped(&dv, &laplace(&v, edges), |own, around| own + 0.08 * around);
            }
            assert!(scene.step(3).field("e", "v").distance(&v) < 1e-5, "{edges}");
        }
    }

    fn a_step_of_diffusion_is_the_same_however_its_terms_are_written(server: &Server) {
        let rates = [
            "laplace(u) + laplace(v)",
            "laplace(u) - v",
            "(v * u - u) / 3 - (2 - laplace(u)) * 0.5 + x / 99",
            "t - 2 * (u - sin(v) - 3 * (laplace(u) / 9 + u)) + v * laplace(u) + laplace(u)",
            "-(0.3 * (u - v) - laplace(u)) + 1 / (2 + u) + v - v + u + u + u - u - u - u + 1 - 1",
        ];
        for rate in rates {
            let v = json!({ "start": "cos(x * y)" });
            let [stepped, written] = [("rate", rate.into()), ("next", format!("u + 0.01 * ({rate})"))].map(|(key, formula)| {
                let fields = json!({ "u": { "start": "sin(x + 2 * y)", key: formula }, "v": v });
                let params = json!({ "method": "euler", "dt": 0.01, "steps": 5, "cell_size": 0.5 });
                solver(server, fields, params).step(4).field("e", "u")
            });
            assert!(stepped.distance(&written) < 1e-5 && stepped.peak() > 0.05, "{rate}");
        }
    }

    fn each_method_converges_at_its_order(server: &Server) {
        for (method, gain) in [("euler", 2.0), ("rk4", 16.0)] {
            // Its solution is exp(sin t).
            let [coarse, fine] = [(0.5, 4), (0.25, 8)].map(|(dt, steps)| {
                let fields = json!({ "u": { "start": 1, "rate": "u * cos(t)" } });
                let scene = solver(server, fields, json!({ "method": method, "dt": dt, "steps": steps }));
                scene.step(1).field("e", "u").at(3, 3) - 2_f64.sin().exp()
            });
            assert_near(coarse / fine, gain, 0.2 * gain);
        }
    }

    fn a_plate_rings_at_its_frequency(server: &Server) {
        let fields = json!({ "h": { "start": "sin(2 * pi * x / 5) * cos(2 * pi * y / 15)", "rate": "v" }, "v": { "rate": "-laplace(laplace(h))" } });
        let scene = solver(server, fields, json!({ "cell_size": 0.5, "dt": 0.02, "steps": 10 }));
        let frequency = (4.0 - 2.0 * (TAU / 10.0).cos() - 2.0 * (TAU / 30.0).cos()) / 0.25;
        let expected = Field::from_fn(40, 30, |x, y| (TAU * x / 10.0).sin() * (TAU * y / 30.0).cos() * (3.0 * frequency).cos());
        assert!(scene.step(15).field("e", "h").distance(&expected) < 1e-4);
    }

    fn next_sees_the_state_before_the_step_and_a_field_with_no_rule_stays(server: &Server) {
        let fields = json!({
            "a": { "start": "b + 1", "next": "b" }, "b": { "start": "still", "next": "a" }, "still": { "start": "x" },
            "sum": { "rate": "a" }, "when": { "next": "t + sum" },
        });
        let scene = solver(server, fields, json!({ "dt": 0.5 }));
        scene.step(3);
        assert_eq!(["a", "b", "still", "sum", "when"].map(|name| scene.field("e", name).at(4, 0)), [4.0, 5.0, 4.0, 7.0, 5.5]);
    }

    fn a_glider_goes_round_the_world(server: &Server) {
        let three = "c + at(c, -1, 0) + at(c, 1, 0)";
        let nine = format!("{three} + at({three}, 0, -1) + at({three}, 0, 1)");
        let fields = json!({ "c": { "next": format!("if {nine} == 3 or ({nine} == 4 and c == 1) then 1 else 0") } });
        let glider = |by: f64| Field::from_fn(40, 30, |x, y| {
            let cell = [(x - by).rem_euclid(40.0), (y - by).rem_euclid(30.0)].map(|at| at as u8);
            [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]].contains(&cell).into()
        });
        let scene = solver(server, fields, json!({ "steps": 4 }));
        assert_eq!(scene.put("e", "c", &glider(0.0)).step(39).field("e", "c"), glider(39.0));
    }

    fn sixteen_fields_that_all_read_each_other_decay_together(server: &Server) {
        let all = (0..16).map(|index| format!("laplace(f{index}) + f{index}")).collect::<Vec<_>>().join(" + ");
        let field = |index| (format!("f{index}"), json!({ "start": index, "rate": format!("-({all}) / 16") }));
        let scene = solver(server, (0..16).map(field).collect(), json!({ "grid": [9, 8], "steps": 10 }));
        assert_near(scene.step(1).field("e", "f11").at(2, 2), 3.5 + 7.5 * (-1_f64).exp(), 1e-4);
    }
}

#[test]
fn the_manuals_limits_on_dt_are_the_real_ones() {
    let server = Server::on("cpu");
    let (rough, still) = ("random() - 0.5", json!(null));
    // The rates of `u` and `v`, with a `cell_size` of 2 and coefficients of 3.
    for (method, u, v, limit) in [
        ("euler", "3 * laplace(u)", &still, 4.0 / (4.0 * 3.0)),
        ("rk4", "3 * laplace(u)", &still, 4.0 / (2.9 * 3.0)),
        ("euler", "-3 * laplace(laplace(u))", &still, 16.0 / (32.0 * 3.0)),
        ("rk4", "-3 * laplace(laplace(u))", &still, 16.0 / (23.0 * 3.0)),
        ("euler", "-3 * u", &still, 2.0 / 3.0),
        ("rk4", "-3 * u", &still, 2.7 / 3.0),
        ("rk4", "v", &json!("3^2 * laplace(u)"), 2.0 / 3.0),
        ("rk4", "-3 * ddx(u)", &still, 2.8 * 2.0 / 3.0),
        ("rk4", "-laplace(v) / 2", &json!("laplace(u) / 2"), 0.7 * 4.0),
    ] {
        let blows_up = [0.99, 1.08].map(|share| {
            let fields = json!({ "u": { "start": rough, "rate": u }, "v": { "rate": v } });
            let params =
                json!({ "grid": [8, 8], "cell_size": 2, "method": method, "dt": share * limit, "steps": 9 });
            solver(&server, fields, params).step(60).layer("e")["status"]["error"].is_string()
        });
        assert_eq!(blows_up, [false, true], "{u} by {method}");
    }
}

#[test]
fn no_bit_depends_on_the_threads_or_the_batches() {
    let servers = ["1", "5"].map(|threads| {
        Server::start(
            tarn().args(["serve", "--in-memory", "--backend", "cpu"]).env("RAYON_NUM_THREADS", threads),
        )
    });
    for (edges, method) in [("wrap", "euler"), ("fixed", "rk4"), ("free", "euler"), ("wrap", "rk4")] {
        let mut fields = gray_scott();
        fields["w"] = json!({ "next": "0.5 * at(w * v, 2, -3) + random() * sin(t + y)" });
        let params = json!({ "grid": [300, 410], "edges": edges, "method": method, "steps": 3 });
        let [alone, shared] = servers.each_ref().map(|server| solver(server, fields.clone(), params.clone()));
        alone.step(1).step(1).step(2).step(1);
        assert_eq!(alone.field("e", "w"), shared.step(5).field("e", "w"), "{edges} {method}");
    }
}
