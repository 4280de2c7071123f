//! The ripples layer against closed-form answers, and the two backends against each other.

use std::f64::consts::{PI, TAU};

use crate::support::{Field, Scene, Server, Value, assert_near, json, png, tarn};

const EDGES: [&str; 4] = ["fixed", "free", "wrap", "absorb"];

/// A pond with a cell per pixel.
fn pond(server: &Server, size: [usize; 2], params: Value) -> Scene<'_> {
    let mut layer = json!({ "kind": "ripples", "name": "pond", "cell_size": 1 });
    layer.as_object_mut().unwrap().extend(params.as_object().unwrap().clone());
    server.scene(json!({ "size": size, "layers": [layer] }))
}

fn height(scene: &Scene) -> Field {
    scene.field("pond", "height")
}

fn bump(columns: usize, rows: usize, centre: [f64; 2], width: f64) -> Field {
    Field::from_fn(columns, rows, |x, y| {
        (-((x - centre[0]).powi(2) + (y - centre[1]).powi(2)) / width.powi(2)).exp()
    })
}

on_both_backends! {
    fn the_classic_rule_is_its_formula(server: &Server) {
        for (columns, rows, damping) in [(67, 41, 0.0), (130, 3, 2.0), (1, 1, 0.0), (16, 9, 0.5)] {
            let start = Field::noise(columns, rows, 1);
            let scene = pond(server, [columns, rows], json!({ "rule": "classic", "damping": damping, "edges": "wrap" }));
            scene.put("pond", "medium", &Field::from_fn(columns, rows, |_, _| 0.5)).put("pond", "height", &start).step(40);
            let (mut now, mut before) = (start.clone(), start);
            for _ in 0..40 {
                let inside = |x: f64, y: f64| x >= 0.0 && y >= 0.0 && x < columns as f64 && y < rows as f64;
                let at = |x: f64, y: f64| if inside(x, y) { now.at(x as usize, y as usize) } else { 0.0 };
                let next = Field::from_fn(columns, rows, |x, y| {
                    let around = at(x - 1.0, y) + at(x + 1.0, y) + at(x, y - 1.0) + at(x, y + 1.0);
                    (around / 2.0 - before.at(x as usize, y as usize)) * f64::exp(-damping / 60.0)
                });
                before = std::mem::replace(&mut now, next);
            }
            assert_near(height(&scene).distance(&now), 0, 1e-3);
        }
    }

    fn standing_waves_ring_and_decay_as_the_equation_says(server: &Server) {
        type Mode = fn(f64, f64) -> f64;
        let modes: [(&str, Mode, f64); 3] = [
            ("fixed", |x, y| (PI * (x + 1.0) / 61.0).sin() * (PI * (y + 1.0) / 51.0).sin(), PI * f64::hypot(1.0 / 61.0, 1.0 / 51.0)),
            ("free", |x, y| (PI * (x + 0.5) / 60.0).cos() * (PI * (y + 0.5) / 50.0).cos(), PI * f64::hypot(1.0 / 60.0, 1.0 / 50.0)),
            ("wrap", |_, y| (TAU * y / 50.0).sin(), TAU / 50.0),
        ];
        for (edges, mode, wavenumber) in modes {
            let scene = pond(server, [60, 50], json!({ "edges": edges, "speed": 60, "damping": 0.8 }));
            scene.put("pond", "medium", &Field::from_fn(60, 50, |_, _| 0.5)).put("pond", "height", &Field::from_fn(60, 50, mode));
            let omega = f64::sqrt((30.0 * wavenumber).powi(2) - 0.16);
            for second in [1.0, 2.0] {
                let swing = f64::exp(-0.4 * second) * ((omega * second).cos() + 0.4 / omega * (omega * second).sin());
                assert_near(height(scene.step(60)).distance(&Field::from_fn(60, 50, |x, y| swing * mode(x, y))), 0, 0.02);
            }
        }
    }

    fn absorbing_edges_reflect_almost_nothing(server: &Server) {
        let scene = pond(server, [120, 1], json!({ "speed": 60, "damping": 0 }));
        let wavelet = Field::from_fn(120, 1, |x, _| (x - 60.0) / 6.0 * f64::exp(-((x - 60.0) / 6.0).powi(2)));
        assert!(height(scene.put("pond", "height", &wavelet).step(100)).peak() < 0.02 * wavelet.peak());

        let scene = pond(server, [80, 80], json!({ "damping": 0 }));
        scene.act("pond", "drop", json!({ "x": 20, "y": 30, "radius": 5 }));
        let start = height(&scene).sum_of_squares();
        assert!(height(scene.step(90)).sum_of_squares() < 0.01 * start);
    }

    fn a_drop_is_round_as_deep_as_asked_and_adds_no_volume(server: &Server) {
        let scene = pond(server, [160, 40], json!({ "edges": "free", "speed": 30 }));
        scene.act("pond", "drop", json!({ "x": 80.5, "y": 20.5, "radius": 4, "strength": 2 }));
        assert_near(height(&scene).at(80, 20), -2, 1e-5);
        let rings = height(scene.step(16));
        (1..15).for_each(|distance| assert_near(rings.at(80 + distance, 20), rings.at(80, 20 + distance), 1e-4));
        for (x, y) in [(0, 0), (159, 17), (-3, 20), (500, 500)] {
            scene.act("pond", "drop", json!({ "x": x, "y": y }));
        }
        assert_near(height(scene.step(60)).sum(), 0, 1e-2);
    }

    fn a_stroke_is_the_same_in_any_number_of_pieces(server: &Server) {
        let [few, many] = [4, 50].map(|pieces| {
            let scene = pond(server, [200, 60], json!({}));
            let point = |index: u32| [20.0 + 160.0 * f64::from(index) / f64::from(pieces), 30.5];
            (0..pieces).for_each(|index| drop(scene.act("pond", "stroke", json!({ "from": point(index), "to": point(index + 1) }))));
            height(&scene)
        });
        assert_near(few.distance(&many), 0, 0.05);
        (50..150).for_each(|column| assert_near(few.at(column, 30), -1, 0.05));
    }

    fn nothing_crosses_even_a_thin_bank(server: &Server) {
        server.put_asset("ponds.png", png(80, 40, |x, _| if x == 40 { [0, 0, 0, 255] } else { [255; 4] }));
        let scene = pond(server, [80, 40], json!({ "mask": "ponds.png", "edges": "free" }));
        assert_eq!(scene.field("pond", "mask"), Field::from_fn(80, 40, |x, _| f64::from(x != 40.0)));
        scene.act("pond", "drop", json!({ "x": 37, "y": 20 }));
        assert_near(height(&scene).sum(), 0, 1e-3);
        let after = height(scene.step(30));
        assert!(after.peak() > 0.01 && (0..40).all(|row| (40..80).all(|column| after.at(column, row) == 0.0)));
        assert_eq!(scene.set("pond", json!({ "mask": null })).field("pond", "mask").sum(), 3200.0);
    }

    fn speeds_either_side_of_a_substep_do_not_pump_the_water(server: &Server) {
        let scene = pond(server, [32, 32], json!({ "edges": "fixed", "speed": 40 }));
        assert_eq!(scene.layer("pond")["status"]["substeps"], 1);
        scene.put("pond", "height", &Field::noise(32, 32, 2));
        for turn in 0..60 {
            scene.set("pond", json!({ "speed": 40 + turn % 2 })).step(6);
        }
        assert_eq!(scene.layer("pond")["status"]["substeps"], 2);
        assert!(height(&scene).peak() < 0.3);
    }

    fn a_change_of_substeps_keeps_the_velocity(server: &Server) {
        let mode = |x: f64, _| (TAU * x / 200.0).cos();
        let scene = pond(server, [200, 4], json!({ "edges": "wrap", "damping": 0, "speed": 50 }));
        scene.put("pond", "height", &Field::from_fn(200, 4, mode)).step(60).set("pond", json!({ "speed": 200 }));
        assert_near(height(scene.step(15)).distance(&Field::from_fn(200, 4, |x, y| -mode(x, y) / 4.0)), 0, 0.02);
    }

    fn pumping_undamped_water_never_overflows(server: &Server) {
        let scene = server.load(
            "scene.set { size = { 20, 20 } }
            local pond = scene.add('ripples', { name = 'pond', cell_size = 1, edges = 'fixed', damping = 0 })
            scene.on_start(function() pond:drop { x = 5, y = 7, strength = 1e6 } end)
            scene.on_tick(function() pond.speed = if scene.tick % 2 == 0 then 20 else 79 end)",
        );
        let peak = height(scene.step(600)).peak();
        assert!(peak > 1e20 && peak.is_finite(), "{peak}");
    }

    fn water_comes_to_exact_rest(server: &Server) {
        let scene = pond(server, [12, 12], json!({ "edges": "fixed", "damping": 12, "speed": 40 }));
        let calm = height(scene.put("pond", "height", &bump(12, 12, [5.0, 6.0], 2.0)).step(900));
        assert!(calm.values.iter().all(|value| *value == 0.0 || value.is_normal()) && calm.peak() < 1e-18);
    }

    fn writing_both_heights_rolls_a_surface_back(server: &Server) {
        for layer in [json!({ "kind": "ripples", "edges": "free" }), json!({ "kind": "mesh", "grid": [20, 15] })] {
            let (name, scene) = (layer["kind"].as_str().unwrap(), server.scene(json!({ "size": [40, 30], "layers": [layer] })));
            scene.put(name, "height", &bump(20, 15, [8.0, 6.0], 2.0)).step(7);
            let [now, before] = ["height", "previous"].map(|field| scene.field(name, field));
            let later = scene.step(9).field(name, "height");
            assert_eq!(scene.put(name, "height", &now).field(name, "previous"), now);
            assert_eq!(scene.put(name, "previous", &before).step(9).field(name, "height"), later, "{name}");
        }
    }

    fn pixels_and_cells_are_found_from_each_other(server: &Server) {
        let scene = pond(server, [100, 60], json!({ "cell_size": 4, "squash": 0.5 }));
        let pick = |x: f64, y: f64| scene.act("pond", "pick", json!({ "x": x, "y": y }))["cell"].take();
        assert_eq!([pick(11.9, 6.0), pick(100.0, 0.0), pick(-1.0, 5.0)], [json!([2, 3]), json!([24, 0]), json!(null)]);
        let points = scene.act("pond", "locate", json!({ "cells": [[2, 3], [0.5, 0], [25, 0]] }));
        assert_eq!(points["points"], json!([[10, 7], [4, 1], null]));
    }

    fn squash_adds_rows_and_a_new_cell_size_restarts(server: &Server) {
        let scene = pond(server, [101, 90], json!({ "cell_size": 2, "squash": 0.3 }));
        assert_eq!(scene.layer("pond")["status"]["fields"]["height"], json!([51, 150]));
        scene.act("pond", "drop", json!({ "x": 41, "y": 30.3 }));
        assert_near(height(scene.set("pond", json!({ "damping": 3 }))).at(20, 50), -1, 1e-4);
        assert_eq!(height(scene.set("pond", json!({ "cell_size": 3 }))).peak(), 0.0);
    }
}

fn varied_pond<'a>(server: &'a Server, [columns, rows]: [usize; 2], edges: &str) -> Scene<'a> {
    let scene = pond(server, [columns, rows], json!({ "edges": edges }));
    scene.put(
        "pond",
        "medium",
        &Field::from_fn(columns, rows, |x, y| if y < 9.0 { 0.6 + 0.4 * x.sin() } else { 1.0 }),
    );
    scene.put("pond", "mask", &Field::from_fn(columns, rows, |x, y| f64::from(x != 5.0 || y > 3.0)));
    scene.put("pond", "height", &Field::noise(columns, rows, 3)).act(
        "pond",
        "drop",
        json!({ "x": 2, "y": 1 }),
    );
    scene
}

#[test]
fn the_backends_agree() {
    let servers = ["cpu", "gpu"].map(Server::on);
    for edges in EDGES {
        for size in [[37, 53], [32, 5], [1, 7], [2, 2]] {
            let [cpu, gpu] =
                servers.each_ref().map(|server| height(varied_pond(server, size, edges).step(20)));
            assert!(cpu.distance(&gpu) < 1e-4, "{edges} at {size:?}: {}", cpu.distance(&gpu));
        }
    }
}

#[test]
fn threads_batches_and_drawing_change_no_bit() {
    let [one, five] = ["1", "5"].map(|threads| {
        Server::start(tarn().args(["--in-memory", "--backend=cpu"]).env("RAYON_NUM_THREADS", threads))
    });
    for edges in EDGES {
        let (tick_by_tick, at_once) =
            (varied_pond(&one, [700, 701], edges), varied_pond(&five, [700, 701], edges));
        (0..23).for_each(|_| _ = tick_by_tick.step(1));
        tick_by_tick.frame("width=40");
        assert_eq!(height(&tick_by_tick), height(at_once.step(23)), "{edges}");
    }
}

#[test]
fn ten_thousand_drops_leave_the_level_alone() {
    let server = Server::on("cpu");
    let scene = server.load(
        "scene.set { size = { 128, 96 } }
        local pond = scene.add('ripples', { name = 'pond', edges = 'free' })
        scene.on_tick(function() for _ = 1, 20 do pond:drop { x = math.random() * 128, y = math.random() * 96 } end end)",
    );
    let surface = height(scene.step(500));
    assert!(surface.peak() > 0.5);
    assert_near(surface.sum() / surface.values.len() as f64, 0, 1e-3);
}
