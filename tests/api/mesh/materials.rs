//! Effects that give a medium or damping, and the field `intensity`.

use std::f64::consts::PI;

use super::{error, height, mesh, tank};
use crate::support::{Field, Server, assert_near, json};

on_both_backends! {
    fn on_every_node_they_are_the_same_as_the_meshs_own(server: &Server) {
        let all = json!({ "rect": [0, 0, 21, 21] });
        let mode = Field::from_fn(21, 21, |x, y| (PI * (x + 1.0) / 22.0).sin() * (PI * (y + 1.0) / 11.0).sin());
        let after = |params| height(mesh(server, params).put("mesh", "height", &mode).step(45));
        let damper = |damping: &str| json!({ "type": "equation", "at": all, "damping": damping });
        let medium = |speed: f64| json!({ "type": "medium", "at": all, "speed": speed });
        for (effects, own) in [
            (json!([medium(0.8), medium(0.625)]), json!({ "stiffness": 400 })),
            (json!([medium(2.0)]), json!({ "stiffness": 6400 })),
            (json!([damper("1"), damper("2 + 0 * x * h")]), json!({ "damping": 3.5 })),
        ] {
            assert_near(after(json!({ "effects": effects })).distance(&after(own)), 0, 1e-3);
        }
    }

    fn an_absorber_returns_little_and_passes_little(server: &Server) {
        let effects = json!([{ "type": "source", "at": [2, 0] }, { "type": "absorber", "at": { "rect": [60, 0, 20, 1] } }]);
        let intensity = tank(server, [100, 1], effects).set("mesh", json!({ "averaging": 1 })).step(700).field("mesh", "intensity");
        let swings = (10..55).map(|column| intensity.at(column, 0).sqrt());
        let (least, most) = swings.fold((f64::MAX, 0.0_f64), |(least, most), swing| (least.min(swing), most.max(swing)));
        assert!((most - least) / (most + least) < 0.06 && intensity.at(90, 0).sqrt() < 0.03 * most, "{least} {most}");
    }

    fn intensity_is_the_weighted_mean_of_the_square(server: &Server) {
        let scene = mesh(server, json!({ "averaging": 0.5, "effects": [{ "type": "equation", "at": [3, 4], "height": "2 * t" }] }));
        let weighted = |tick: i32| (f64::from(tick) / 30.0).powi(2) * f64::exp(f64::from(tick - 90) / 30.0);
        let mean = (1..=90).map(weighted).sum::<f64>() * (1.0 - f64::exp(-1.0 / 30.0));
        assert_near(scene.step(90).field("mesh", "intensity").at(3, 4), mean, 1e-4);
        scene.send("PUT /layers/mesh/fields/intensity.json", "[[1]]").refused(422, &["read-only"]);
        assert!(scene.frame("") != scene.set("mesh", json!({ "show": "intensity" })).frame(""));
        assert_eq!(scene.set("mesh", json!({ "show": null, "averaging": 0 })).step(1).field("mesh", "intensity").peak(), 0.0);
    }

    fn neither_batches_nor_a_snapshot_change_a_bit(server: &Server) {
        const SCRIPT: &str = "
            local tank = scene.add('mesh', { grid = { 37, 23 }, edges = 'absorb', averaging = 1, effects = {
              { id = 1, type = 'source', at = { line = { 3, 0, 5, 22 } } },
              { id = 2, type = 'medium', at = { ellipse = { 20, 5, 6, 9 } } },
              { type = 'equation', at = { circle = { 12, 18, 3 } }, medium = '1 + 0.4 * sin(9 * t)' },
              { type = 'absorber', at = { rect = { 30, 0, 7, 9 } } },
            } })
            scene.every(0.25, function()
              tank:set_effect { id = 1, hertz = 3 + scene.time }
              tank:set_effect { id = 2, at = { ellipse = { 20 + 4 * scene.time, 5, 6, 9 } } }
            end)";
        let (at_once, one_by_one) = (server.load(SCRIPT), server.load(SCRIPT));
        (0..45).for_each(|_| _ = one_by_one.step(1));
        let copy = server.load_with("id=copy", one_by_one.snapshot());
        let expected = ["height", "intensity"].map(|name| at_once.step(if name == "height" { 80 } else { 1 }).field("mesh", name));
        assert_eq!([height(copy.step(35)), copy.step(1).field("mesh", "intensity")], expected);
        assert_eq!(error(&copy), "");
    }
}

#[test]
fn a_material_that_cannot_be_is_a_fault() {
    let server = Server::new(&[]);
    for (key, value, word) in
        [("medium", -1.0, "from 0"), ("damping", -1.0, "from 0"), ("medium", 1e6, "substeps")]
    {
        let scene = mesh(
            &server,
            json!({ "effects": [{ "type": "equation", "at": 5, key: value }, { "type": "sine", "at": 6 }] }),
        );
        assert!(height(scene.step(30)).peak() < 2.0 && error(&scene).contains(word), "{}", error(&scene));
        assert_eq!(scene.layer("mesh")["status"]["switched_off"], json!([1]));
    }
    let misuse = "scene.effect('odd', { soft = true, height = function() end })";
    server.send("POST /v1/scenes", misuse).refused(422, &["`soft`", "`force`"]);
}
