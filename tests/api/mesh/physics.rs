//! The springs against closed-form answers, and what must come out the same.

use std::f64::consts::PI;

use super::{height, mesh};
use crate::support::{Field, Server, assert_near, json};

/// Effects of every sort, on two meshes that share one definition's random numbers and clock.
const BUSY: &str = r#"
    scene.effect("jitter", { force = function(p, t) return 300 * math.random() * math.sin(9 * scene.time) end })
    local tank = scene.add("mesh", { grid = { 37, 23 }, stiffness = 9000, edges = "absorb", effects = {
      { type = "sine", at = { 5, 5 } }, { type = "jitter", at = { 20, 9 } }, { type = "weight", at = { 30, 15 } },
      { type = "equation", at = { circle = { 12, 14, 4 } }, force = "-5 * v + 40 * random()" },
    } })
    scene.add("mesh", { name = "other", grid = { 5, 5 }, effects = { { type = "jitter", at = 12 } } })
    scene.after(0.2, function() tank:add_effect { type = "square", at = { 25, 3 }, frequency = 11 } end)
"#;

on_both_backends! {
    fn a_mode_rings_and_decays_as_the_equation_says(server: &Server) {
        let (kx, ky) = (PI / 31.0, PI / 21.0);
        let mode = |scale: f64| Field::from_fn(30, 20, |x, y| scale * (kx * (x + 1.0)).sin() * (ky * (y + 1.0)).sin());
        for (medium, damping) in [(1.0_f64, 0.0_f64), (0.5, 0.0), (1.0, 0.8)] {
            let scene = mesh(server, json!({ "grid": [30, 20], "stiffness": 900, "mass": 2, "anchor": 5, "damping": damping }));
            scene.put("mesh", "medium", &Field::from_fn(30, 20, |_, _| medium)).put("mesh", "height", &mode(1.0));
            let undamped = (900.0 * medium * medium * (4.0 - 2.0 * kx.cos() - 2.0 * ky.cos()) + 5.0) / 2.0;
            let (omega, decay) = ((undamped - damping * damping / 4.0).sqrt(), damping / 2.0);
            let expected = (-decay * 2.0).exp() * ((omega * 2.0).cos() + decay / omega * (omega * 2.0).sin());
            assert_near(height(scene.step(120)).distance(&mode(expected)), 0, 0.004);
        }
    }

    fn a_weight_settles_where_the_springs_carry_it(server: &Server) {
        let weights = [20, 30].map(|mass| json!({ "type": "weight", "at": [7, 12], "mass": mass }));
        let h = height(mesh(server, json!({ "damping": 10, "anchor": 30, "gravity": 4, "effects": weights })).step(600));
        let around = h.at(6, 12) + h.at(8, 12) + h.at(7, 11) + h.at(7, 13);
        assert_near(1600.0 * (around - 4.0 * h.at(7, 12)) - 30.0 * h.at(7, 12), 50 * 4, 0.5);
    }

    fn a_free_mesh_falls_by_half_a_t_squared(server: &Server) {
        let weight = json!({ "type": "weight", "at": { "rect": [0, 0, 70, 3] }, "mass": 1 });
        let params = json!({ "grid": [70, 3], "edges": "free", "mass": 4, "anchor": 0, "damping": 0, "effects": [weight] });
        let fallen = Field::from_fn(70, 3, |_, _| -9.81 / 4.0 / 2.0);
        assert_near(height(mesh(server, params).step(60)).distance(&fallen), 0, 1e-3);
    }

    fn a_stiff_mesh_takes_substeps_and_never_gains_energy(server: &Server) {
        for (stiffness, substeps) in [(100, 2), (10_000, 15)] {
            let layer = json!({ "kind": "mesh", "grid": [16, 16], "stiffness": stiffness, "damping": 0 });
            let (scene, start) = (server.scene(json!({ "tick_rate": 10, "layers": [layer] })), Field::noise(16, 16, 3));
            scene.put("mesh", "height", &start);
            assert_eq!(scene.layer("mesh")["status"]["substeps"], substeps);
            for _ in 0..12 {
                let share = height(scene.step(7)).sum_of_squares() / start.sum_of_squares();
                assert!((0.2..=1.0).contains(&share), "{share}");
            }
        }
    }

    fn a_wall_lets_nothing_through(server: &Server) {
        let effects = json!([{ "type": "sine", "at": [4, 10] }, { "type": "stationary", "at": { "rect": [10, 0, 1, 21] } }]);
        let scene = mesh(server, json!({ "stiffness": 8000, "effects": effects }));
        scene.step(20).act("mesh", "poke", json!({ "cell": [8, 3], "radius": 3 }));
        let h = height(scene.step(60));
        assert_eq!(Field::from_fn(11, 21, |x, y| h.at(x as usize + 10, y as usize)).peak(), 0.0);
        assert!(h.at(8, 10) != 0.0);
    }

    fn a_poke_lifts_one_node_and_calm_flattens_all(server: &Server) {
        let scene = mesh(server, json!({}));
        scene.act("mesh", "poke", json!({ "cell": [3, 20], "amount": -2 }));
        assert_eq!((height(&scene).at(3, 20), height(&scene).sum()), (-2.0, -2.0));
        scene.step(5).act("mesh", "calm", json!({}));
        assert_eq!(height(scene.step(5)).peak(), 0.0);
    }

    fn batching_changes_nothing(server: &Server) {
        let alone = BUSY.replace("scene.add(\"mesh\", { name", "-- ");
        for script in [BUSY, &alone] {
            let (at_once, one_by_one) = (server.load(script), server.load(script));
            for _ in 0..45 {
                one_by_one.step(1);
            }
            assert_eq!(height(at_once.step(45)), height(&one_by_one));
            assert_eq!(super::error(&at_once), "");
        }
    }

    fn a_snapshot_keeps_ids_and_times_and_continues_exactly(server: &Server) {
        let scene = server.load(BUSY);
        scene.step(31).put("mesh", "medium", &Field::from_fn(37, 23, |x, _| 1.0 - x / 80.0));
        let gone = scene.act("mesh", "add_effect", json!({ "type": "sine", "at": 0 }));
        scene.act("mesh", "remove_effect", gone.clone());
        let copy = server.load_with("id=copy", scene.snapshot());
        assert_eq!(copy.layer("mesh"), scene.layer("mesh"));
        for each in [&scene, &copy] {
            let id = each.step(9).act("mesh", "add_effect", json!({ "type": "weight", "at": 40 }))["id"].clone();
            assert_eq!(id, gone["id"].as_u64().unwrap() + 1);
        }
        assert_eq!(height(copy.step(30)), height(scene.step(30)));
    }
}

#[test]
fn the_backends_agree() {
    let [native, shaders] = ["cpu", "gpu"].map(|backend| height(Server::on(backend).load(BUSY).step(60)));
    assert!(native.peak() > 0.5);
    assert_near(native.distance(&shaders), 0, 1e-3);
}

#[test]
fn too_stiff_a_mesh_is_refused_with_the_limit() {
    let server = Server::new(&[]);
    let scene = mesh(&server, json!({}));
    for params in [json!({ "stiffness": 1e30 }), json!({ "mass": 1e-9 }), json!({ "anchor": 1e300 })] {
        scene.send_json("PATCH /layers/mesh", params).refused(422, &["substeps", "1024"]);
    }
}
