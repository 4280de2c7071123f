//! What is drawn, and where.

use super::solver;
use crate::support::{Scene, Server, assert_near, json};

/// The red of the pixels at which some columns of a 40 by 30 map are drawn.
fn reds<const N: usize>(scene: &Scene, columns: [u32; N]) -> [u8; N] {
    let frame = scene.frame("");
    columns.map(|column| frame[(4 * column + 2, 60)][0])
}

on_both_backends! {
    fn the_colours_span_the_range_of_what_is_shown(server: &Server) {
        let fields = json!({ "b": { "start": "y" }, "a": { "start": "1000 + x" } });
        let scene = solver(server, fields, json!({ "palette": "gray", "smooth": false }));
        assert_eq!(reds(&scene, [0, 13, 39]), [0, 85, 255]);
        assert_eq!(reds(scene.set("e", json!({ "show": "-a", "range": [-1020, -1010] })), [0, 12, 39]), [255, 204, 0]);
        assert_eq!(reds(scene.set("e", json!({ "colors": ["#000", "#c80000", "#640000"] })), [0, 15, 39]), [100, 200, 0]);
        let even = json!({ "show": 7, "range": null, "colors": ["transparent", "red"] });
        assert_near(scene.set("e", even).frame("")[(9, 9)][3], 127.5, 1.0);
    }

    fn show_may_read_the_time_and_other_layers(server: &Server) {
        let params = json!({ "kind": "equations", "name": "e", "grid": [40, 30], "fields": {}, "palette": "gray" });
        let scene = server.scene(json!({ "size": [160, 120], "layers": [{ "kind": "mesh", "visible": false }, params] }));
        assert_eq!(scene.frame("")[(80, 60)][3], 0, "there is nothing to draw");
        scene.set("e", json!({ "show": "t + mesh.medium", "range": [0, 5] }));
        let mut socket = scene.socket("format=png");
        let first = socket.binary().1;
        assert_eq!(reds(&scene, [9]), [51]);
        scene.act("mesh", "fill", json!({ "field": "medium", "value": 0 }));
        assert_ne!(socket.binary().1, first);
        assert_eq!([reds(&scene, [9]), reds(scene.step(20), [9])], [[0], [102]]);
    }

    fn the_default_moves_in_every_view_and_is_picked_where_it_is_located(server: &Server) {
        let scene = server.scene(json!({ "size": [320, 180], "layers": [{ "kind": "equations", "grid": [64, 48] }] }));
        for view in ["map", "surface", "wire"] {
            let before = scene.set("equations", json!({ "view": view })).frame("");
            assert!(scene.step(10).frame("") != before, "{view}");
            let point = scene.act("equations", "locate", json!({ "cells": [[20, 30]] }))["points"][0].take();
            let cell = scene.act("equations", "pick", json!({ "x": point[0], "y": point[1] }))["cell"].take();
            assert!((0..2).all(|axis| (cell[axis].as_i64().unwrap() - [20, 30][axis]).abs() <= 1), "{view}: {cell}");
        }
    }
}
