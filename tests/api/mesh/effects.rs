//! What effects do, where they come from, and changing them live.

use std::fs;

use super::{error, height, mesh};
use crate::support::{Field, Server, Value, assert_near, eventually, fails, json};

fn level(at: Value, height: f64) -> Value {
    json!({ "type": "equation", "at": at, "height": height })
}

on_both_backends! {
    fn held_nodes_read_their_formulas(server: &Server) {
        let scene = mesh(server, json!({ "stiffness": 20000, "effects": [
            { "type": "sine", "at": [3, 4], "frequency": 7, "amplitude": 2, "phase": 0.5, "offset": 0.25, "decay": 0.5 },
            { "type": "square", "at": [15, 10], "frequency": 7, "amplitude": 3, "offset": 1 },
            { "type": "equation", "at": { "rect": [0, 18, 4, 2] }, "height": "x * cos(t) + y * pi" },
        ] }));
        for t in [0.25_f64, 0.5] {
            let h = height(scene.step(15));
            assert_near(h.at(3, 4), 0.25 + 2.0 * 0.5_f64.powf(t) * (7.0 * t + 0.5).sin(), 1e-6);
            assert_near(h.at(15, 10), 1.0 + 3.0 * (7.0 * t).sin().signum(), 0.0);
            assert_near(h.at(3, 19), 3.0 * t.cos() + 19.0 * std::f64::consts::PI, 1e-5);
        }
    }

    fn each_placement_covers_its_nodes(server: &Server) {
        type Covers = fn(f64, f64) -> bool;
        let placements: [(Value, Covers); 6] = [
            (json!([149, 2]), |x, y| (x, y) == (149.0, 2.0)),
            (json!(2 * 150 + 7), |x, y| (x, y) == (7.0, 2.0)),
            (json!({ "cells": [[1, 1], [2, 1], [1, 1], [1, 2], [9, 0]] }), |x, y| [(1.0, 1.0), (2.0, 1.0), (1.0, 2.0), (9.0, 0.0)].contains(&(x, y))),
            (json!({ "rect": [3, 1, 140, 2] }), |x, y| (3.0..143.0).contains(&x) && (1.0..3.0).contains(&y)),
            (json!({ "rect": [-2, 9, 5, 50] }), |x, y| x < 3.0 && y >= 9.0),
            (json!({ "circle": [146, 3, 5] }), |x, y| (x - 146.0).hypot(y - 3.0) <= 5.0),
        ];
        for (at, covers) in placements {
            let scene = mesh(server, json!({ "grid": [150, 12], "stiffness": 0, "effects": [level(at, 1.0)] }));
            assert_eq!(height(scene.step(1)), Field::from_fn(150, 12, |x, y| f64::from(covers(x, y))));
        }
    }

    fn heights_add_and_solid_effects_override(server: &Server) {
        let row = |from: u32, count: u32| json!({ "rect": [from, 0, count, 1] });
        let effects = json!([
            { "type": "stationary", "at": 3 }, level(row(0, 4), 1.0), { "type": "weight", "at": row(0, 6) },
            { "type": "equation", "at": row(1, 5), "height": "if x ~= 2 then 10 * x else nil" }, { "type": "stationary", "at": 5 },
        ]);
        assert_eq!(height(mesh(server, json!({ "grid": [6, 1], "effects": effects })).step(3)).values, [1.0, 11.0, 1.0, 0.0, 40.0, 0.0]);
    }

    fn an_effect_sees_height_and_velocity_at_the_start_of_the_tick(server: &Server) {
        let scene = server.load(r#"
            scene.effect("watch", { per_node = true, force = function(p, t, x, y, h, v) print(h, v) return 6 end })
            scene.add("mesh", { grid = { 1, 1 }, edges = "free", stiffness = 6000, anchor = 0, damping = 0,
              effects = { { type = "watch", at = 0 } } })
        "#);
        let (before, log) = (height(scene.step(60)).at(0, 0), scene.step(1).log());
        let [.., first, second] = &log[..] else { panic!("{log:?}") };
        assert_eq!(first, second, "both substeps see the same");
        let (h, v) = first.split_once('\t').unwrap();
        assert_near(h.parse::<f64>().unwrap(), before, 1e-6);
        assert_near(v.parse::<f64>().unwrap(), 6, 0.05);
    }

    fn effects_come_and_go_live_and_keep_their_time(server: &Server) {
        let scene = mesh(server, json!({}));
        let id = scene.step(30).act("mesh", "add_effect", json!({ "type": "sine", "at": [5, 5], "frequency": 2, "amplitude": 3 }))["id"].take();
        scene.step(30).act("mesh", "set_effect", json!({ "id": id, "at": [15, 15], "amplitude": null }));
        assert_near(height(scene.step(30)).at(15, 15), 2_f64.sin(), 1e-6);

        let shown = json!({ "id": id, "type": "sine", "at": [15, 15], "frequency": 2, "amplitude": 1, "phase": 0, "offset": 0, "decay": 1 });
        assert_eq!(scene.layer("mesh")["effects"], json!([shown]));
        let same_and_new = json!([{ "type": "sine", "at": 0, "frequency": 2 }, { "type": "sine", "at": [15, 15], "frequency": 2 }]);
        let h = height(scene.set("mesh", json!({ "effects": same_and_new, "damping": 1 })).step(30));
        assert_near(h.at(0, 0), 1_f64.sin(), 1e-6);
        assert_near(h.at(15, 15), 3_f64.sin(), 1e-6);

        scene.act("mesh", "remove_effect", json!({ "id": id }));
        assert!((height(scene.step(30)).at(15, 15) - 4_f64.sin()).abs() > 0.1);
    }
}

#[test]
fn an_effect_costs_one_call_a_substep_however_many_nodes_it_has() {
    let server = Server::new(&[]);
    let scene = server.load(
        r#"local calls = 0
        scene.effect("count", { height = function() calls += 1 return calls end })
        scene.add("mesh", { stiffness = 12000, effects = { { type = "count", at = { rect = { 0, 0, 100, 100 } } } } })"#,
    );
    let before = height(scene.step(1)).at(99, 99);
    assert_eq!(scene.layer("mesh")["status"]["substeps"], 3);
    assert_eq!(height(scene.step(10)).at(99, 99) - before, 30.0);
}

#[test]
fn a_reload_redefines_running_effects_but_cannot_drop_one_in_use() {
    let script = |params: &str, body: &str| {
        format!(
            "scene.effect('ramp', {{ params = {{ {params} }}, height = function(p, t) return {body} end }})
             scene.add('mesh', {{ grid = {{ 3, 3 }}, effects = {{ {{ type = 'ramp', at = 4 }} }} }})"
        )
    };
    let server = Server::new(&[]);
    let scene =
        server.load(script("{ name = 'rate', default = 1 }, { name = 'spare', default = 0 }", "p.rate * t"));
    scene.step(60).send("PUT /script", script("{ name = 'rate', default = 10 }", "p.rate * t + 1")).ok();
    assert_eq!(height(scene.step(60)).at(1, 1), 21.0);

    scene
        .send(
            "PUT /script",
            "\nscene.add('mesh', { grid = { 3, 3 }, effects = { { type = 'ramp', at = 4 } } })",
        )
        .refused(422, &[":2:", "ramp"]);
    assert_eq!(height(scene.step(60)).at(1, 1), 31.0);
    scene.send("PUT /script", "scene.add('mesh', { grid = { 3, 3 } })").ok();
    assert_eq!(scene.layer("mesh")["effects"], json!([]));
}

#[test]
fn an_effect_file_is_followed_when_saved_and_its_last_good_version_stays() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("effects/shelf.lua");
    let version = |level: &str| {
        format!(
            "return {{\n description = 'Flat', params = {{ {{ name = 'k', default = 1, max = 5 }} }},\n height = function(p) return {level} * p.k end }}"
        )
    };
    fs::create_dir(folder.path().join("effects")).unwrap();
    let server = Server::new(&["--scripts-dir", folder.path().to_str().unwrap()]);
    fs::write(&file, version("1")).unwrap();

    let listed = server.get("/v1/effects").json();
    let names: Vec<_> =
        listed.as_array().unwrap().iter().map(|effect| effect["name"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        ["absorber", "medium", "shelf", "sine", "source", "square", "stationary", "weight", "equation"]
    );
    assert_eq!(
        listed[2]["params"]["properties"],
        json!({ "k": { "type": "number", "default": 1, "maximum": 5 } })
    );

    let scene = server.load("GRID 3 3\nSHELF 4 2");
    let level = || height(scene.step(1)).at(1, 1);
    assert_eq!(level(), 2.0);
    fs::write(&file, version("10")).unwrap();
    eventually("the new version acts", || level() == 20.0);
    fs::write(&file, version("10 +* ")).unwrap();
    fails(&[&"check", &file], &["effects/shelf.lua:3:"]);
    eventually("the broken version is reported", || {
        level() == 20.0 && error(&scene).starts_with("shelf.lua:3:")
    });
    assert_eq!(height(server.load("GRID 3 3\nSHELF 4").step(1)).at(1, 1), 10.0);
    fs::write(&file, version("100")).unwrap();
    eventually("the mended version acts", || level() == 200.0);
    assert_eq!(error(&scene), "");
}

#[test]
fn check_tries_an_effect_file_as_an_effect() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("effects/odd.lua");
    fs::create_dir(folder.path().join("effects")).unwrap();
    fs::write(&file, "-- odd\nreturn { hieght = function() end }").unwrap();
    fails(&[&"check", &file], &["odd.lua:2:", "`height`"]);
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let server = Server::new(&["--max-effects", "2"]);
    let scene = mesh(&server, json!({ "effects": [{ "id": "only", "type": "sine", "at": [20, 20] }] }));
    let before = scene.layer("mesh");
    for (action, args, words) in [
        ("add_effect", json!({ "type": "sin", "at": 0 }), &["`sin`", "`sine`"][..]),
        ("add_effect", json!({ "type": "sine", "at": 0, "frequncy": 3 }), &["`frequncy`", "`frequency`"]),
        ("add_effect", json!({ "type": "sine", "at": 0, "decay": -1 }), &["`decay`", "-1", "at least 0"]),
        ("add_effect", json!({ "type": "sine" }), &["`at`"]),
        ("add_effect", json!({ "type": "sine", "at": 441 }), &["441", "440"]),
        ("add_effect", json!({ "type": "sine", "at": [21, 0] }), &["[21, 0]", "21×21"]),
        ("add_effect", json!({ "type": "sine", "at": { "rect": [30, 0, 2, 2] } }), &["no node"]),
        ("add_effect", json!({ "type": "sine", "at": 0, "id": "only" }), &["`only`", "taken"]),
        ("add_effect", json!({ "type": "equation", "at": 0 }), &["`height` or `force`"]),
        (
            "add_effect",
            json!({ "type": "equation", "at": 0, "height": "sin(" }),
            &["`sin(`", "Lua expression"],
        ),
        ("set_effect", json!({ "id": "only", "at": 0, "mass": 3 }), &["`mass`"]),
        ("remove_effect", json!({ "id": 7 }), &["`7`", "only"]),
        ("poke", json!({ "cell": [-1, 0] }), &["`cell`", "21×21"]),
    ] {
        scene.send_json(&format!("POST /layers/mesh/actions/{action}"), args).refused(422, words);
    }
    scene.send_json("PATCH /layers/mesh", json!({ "grid": [10, 10] })).refused(422, &["effects[0]", "10×10"]);
    let three = [0, 1, 2].map(|at| json!({ "type": "sine", "at": at }));
    scene.send_json("PATCH /layers/mesh", json!({ "effects": three })).refused(422, &["--max-effects"]);
    assert_eq!(scene.layer("mesh"), before);
}

#[test]
fn a_wrong_definition_is_refused_with_its_line() {
    let server = Server::new(&[]);
    for (table, word) in [
        ("{}", "`height` or `force`"),
        ("{ height = print, force = print }", "`height` or `force`"),
        ("{ height = 3 }", "function"),
        ("{ height = print, pernode = true }", "`per_node`"),
        ("{ height = print, params = { { name = 'gravity', default = 1 } } }", "`gravity`"),
        ("{ height = print, params = { { name = 'a', default = 9, max = 5 } } }", "at most 5"),
    ] {
        server
            .send("POST /v1/scenes", format!("\n\nscene.effect('odd', {table})"))
            .refused(422, &[":3:", word]);
    }
}

#[test]
fn a_script_that_changes_its_effects_leaves_what_was_done_by_hand() {
    let server = Server::new(&[]);
    let script = |effects: &str| {
        format!(
            "scene.effect('mine', {{ force = function() end }}) scene.add('mesh', {{ effects = {{ {effects} }} }})"
        )
    };
    let unchanged = "{ type = 'sine', at = 1 }, { id = 'gone', type = 'weight', at = 2 }";
    let scene = server.load(script(&format!(
        "{unchanged}, {{ id = 'a', type = 'source', at = 3 }}, {{ type = 'square', at = 4 }}"
    )));
    assert_eq!(scene.layer("mesh")["status"]["script_effects"][0]["name"], "mine");
    scene.act("mesh", "add_effect", json!({ "id": "by-hand", "type": "mine", "at": 9 }));
    scene.act("mesh", "set_effect", json!({ "id": 1, "at": 11 }));
    scene.act("mesh", "set_effect", json!({ "id": "a", "at": 13 }));
    scene.act("mesh", "remove_effect", json!({ "id": "gone" }));
    scene
        .send(
            "PUT /script",
            script(&format!("{unchanged}, {{ id = 'a', type = 'source', at = 3, hertz = 2 }}")),
        )
        .ok();
    let effects = scene.layer("mesh")["effects"].take();
    let each =
        |key: &str| json!(effects.as_array().unwrap().iter().map(|effect| &effect[key]).collect::<Vec<_>>());
    assert_eq!(
        [each("id"), each("at"), each("hertz")],
        [json!([1, "a", "by-hand"]), json!([11, 13, 9]), json!([null, 2, null])]
    );
}

#[test]
fn an_effect_is_on_its_own_clock_or_on_the_scenes() {
    let server = Server::new(&[]);
    let scene = server.load(
        "scene.effect('own', { height = function(p, t) return t end })
        scene.effect('shared', { clock = 'scene', height = function(p, t) return t end })
        scene.add('mesh', { grid = { 2, 1 } })",
    );
    for (index, kind) in ["own", "shared"].into_iter().enumerate() {
        scene.step(30).act("mesh", "add_effect", json!({ "id": kind, "type": kind, "at": index }));
    }
    assert_eq!(height(scene.step(30)).values, [1.0, 1.5]);
    scene.act("mesh", "restart_effect", json!({ "id": "own" }));
    assert_eq!(height(scene.step(15)).values, [0.25, 1.75]);
}
