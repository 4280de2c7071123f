//! The three views, picking in them, and the presets.

use super::{error, height, mesh};
use crate::support::{Field, Picture, Server, json};

const VIEWS: [&str; 3] = ["surface", "wire", "map"];

fn changed_share(one: &Picture, other: &Picture) -> f64 {
    let differs =
        |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| (0..4).any(|part| a[part].abs_diff(b[part]) > 10);
    one.pixels().zip(other.pixels()).filter(differs).count() as f64 / one.pixels().len() as f64
}

on_both_backends! {
    fn every_view_shows_waves_on_any_grid(server: &Server) {
        for (columns, rows) in [(21, 21), (50, 50), (900, 700)] {
            let scene = mesh(server, json!({ "grid": [columns, rows] }));
            let waves = Field::from_fn(columns, rows, |x, _| (20.0 * x / columns as f64).sin());
            for view in VIEWS {
                scene.set("mesh", json!({ "view": view })).act("mesh", "calm", json!({}));
                let flat = scene.frame("");
                assert!(flat[(160, 120)][3] > 0 && flat[(0, 0)][3] == 0, "{view}");
                assert!(changed_share(&flat, &scene.put("mesh", "height", &waves).frame("")) > 0.05, "{view}");
            }
        }
    }
}

#[test]
fn pick_finds_the_cell_whose_mark_is_drawn_there() {
    let server = Server::new(&[]);
    for view in VIEWS {
        for camera in [json!({}), json!({ "yaw": 200, "pitch": 65, "zoom": 0.8 })] {
            let source = json!({ "type": "sine", "at": [31, 6], "amplitude": 0, "offset": 1.5 });
            let scene = mesh(
                &server,
                json!({ "grid": [40, 24], "view": view, "camera": camera, "damping": 20, "effects": [source] }),
            );
            let points = scene.step(120).act(
                "mesh",
                "locate",
                json!({ "cells": [[31, 6], [9, 17], [40, 0]] }),
            )["points"]
                .take();
            assert!(points[2].is_null());
            let [x, y] = [0, 1].map(|axis| points[0][axis].as_f64().unwrap() as u32);
            let marked = scene.frame("")[(x, y)];
            assert!(
                marked[0] > 200 && marked != scene.set("mesh", json!({ "marks": false })).frame("")[(x, y)],
                "{view} {marked:?}"
            );

            let pick = |x: f64, y: f64| scene.act("mesh", "pick", json!({ "x": x, "y": y }))["cell"].take();
            assert_eq!(
                pick(points[0][0].as_f64().unwrap(), points[0][1].as_f64().unwrap()),
                json!([31, 6]),
                "{view}"
            );
            assert_eq!(
                pick(points[1][0].as_f64().unwrap(), points[1][1].as_f64().unwrap()),
                json!([9, 17]),
                "{view}"
            );
            assert!(pick(1.0, 1.0).is_null());
        }
    }
}

#[test]
fn the_map_colours_troughs_and_crests_apart_and_shows_a_thin_wall() {
    let server = Server::new(&[]);
    let wall = json!({ "type": "stationary", "at": { "rect": [1000, 0, 1, 1500] } });
    let scene = mesh(&server, json!({ "grid": [2000, 1500], "view": "map", "effects": [wall] }));
    let frame = scene.put("mesh", "height", &Field::from_fn(2, 1, |x, _| x - 0.5)).frame("");
    let [trough, wall, crest] = [20, 160, 300].map(|x| frame[(x, 120)]);
    assert!(trough[2] > trough[0] + 100 && crest[0] > crest[2] + 100, "{trough:?} {crest:?}");
    assert!(wall.0.iter().all(|&part| part > 180), "{wall:?}");
}

#[test]
fn extreme_meshes_and_looks_still_draw() {
    let server = Server::new(&[]);
    for view in VIEWS {
        for params in [
            json!({ "grid": [1, 1] }),
            json!({ "relief": 0, "contrast": 0 }),
            json!({ "relief": 1e6, "contrast": 1e6 }),
        ] {
            let scene = mesh(&server, params);
            scene.set("mesh", json!({ "view": view })).put(
                "mesh",
                "height",
                &Field::from_fn(3, 3, |x, _| 1e12 * (x - 1.0)),
            );
            let lit = scene.frame("").pixels().filter(|pixel| pixel[3] > 0 && pixel.0[..3] != [0; 3]).count();
            assert!(lit > 1000, "{view}: {lit}");
        }
    }
}

#[test]
fn each_preset_moves_by_itself_and_responds_to_a_click() {
    let server = Server::new(&[]);
    for preset in ["single-source", "weighted", "interference", "double-slit", "lens", "doppler"] {
        let [left_alone, clicked] = [(); 2].map(|()| server.scene(json!({ "preset": preset })));
        clicked.step(60).event("pointer", json!({ "x": 430, "y": 330, "phase": "down" })).step(90);
        let untouched = height(left_alone.step(150));
        assert!(untouched.peak() > 0.3 && height(&clicked).distance(&untouched) > 0.03, "{preset}");
        assert_eq!(error(&clicked), "");
    }
}
