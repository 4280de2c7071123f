//! Lines, polygons, ellipses and what lies outside them.

use std::f64::consts::PI;

use super::{height, mesh};
use crate::support::{Field, Server, Value, assert_near, json};

/// 1 on the nodes of a place.
fn nodes(server: &Server, at: Value) -> Field {
    let scene = mesh(
        server,
        json!({ "grid": [60, 50], "stiffness": 0, "effects": [{ "type": "equation", "at": at, "height": 1 }] }),
    );
    let nodes = height(scene.step(1));
    scene.send("DELETE", "").ok();
    nodes
}

#[test]
fn each_shape_covers_its_nodes() {
    let server = Server::on("cpu");
    let nodes = |at| nodes(&server, at);
    let expect = |holds: &dyn Fn(f64, f64) -> bool| Field::from_fn(60, 50, |x, y| holds(x, y).into());
    assert_eq!(nodes(json!({ "line": [9, 40, 9, 5] })), nodes(json!({ "rect": [9, 5, 1, 36] })));
    assert_eq!(nodes(json!({ "line": [-99, 7, 99, 7], "width": 2 })).sum(), 120.0);
    assert_eq!(nodes(json!({ "line": [3, 4, 3, 4] })), nodes(json!([3, 4])));
    assert_near(nodes(json!({ "line": [10, 10, 50, 40], "width": 6 })).sum(), 6 * 51, 6.0);
    assert_eq!(
        nodes(json!({ "polygon": [[10, 10], [40, 10], [10, 40]] })),
        expect(&|x, y| x >= 10.0 && y >= 10.0 && x + y <= 50.0)
    );
    let notched =
        json!({ "polygon": [[0, 0], [59, 0], [59, 49], [40, 49], [40, 20], [20, 20], [20, 49], [0, 49]] });
    assert_eq!(nodes(json!({ "outside": notched })), expect(&|x, y| x > 20.0 && x < 40.0 && y > 20.0));
    assert_eq!(
        nodes(json!({ "ellipse": [30.5, 45, 20, 9.5] })),
        expect(&|x, y| f64::hypot((x - 30.5) / 20.0, (y - 45.0) / 9.5) <= 1.0)
    );
    assert_eq!(nodes(json!({ "outside": { "outside": 61 } })), nodes(json!([1, 1])));
}

#[test]
fn a_line_has_no_gap_at_any_angle() {
    let server = Server::on("cpu");
    for step in 0..48 {
        let (down, across) = (f64::from(step) * PI / 48.0).sin_cos();
        let [x, y] = [29.0 + f64::from(step % 4) / 4.0, 24.0 + f64::from(step % 3) / 2.0];
        let wall = nodes(
            &server,
            json!({ "line": [x - 99.0 * across, y - 99.0 * down, x + 99.0 * across, y + 99.0 * down] }),
        );
        let side = |[column, row]: [usize; 2]| (column as f64 - x) * down > (row as f64 - y) * across;
        for (column, row) in (0..59).flat_map(|column| (0..49).map(move |row| (column, row))) {
            for next in [[column + 1, row], [column, row + 1]] {
                assert!(
                    side([column, row]) == side(next)
                        || wall.at(column, row) + wall.at(next[0], next[1]) > 0.0,
                    "{step}"
                );
            }
        }
    }
}

#[test]
fn one_that_is_off_the_grid_empty_or_too_much_is_refused_by_name() {
    let server = Server::new(&["--max-corners", "4"]);
    let scene = mesh(&server, json!({}));
    for (at, status, words) in [
        (json!({ "line": [30, 0, 40, 9] }), 422, &["line", "covers no node"][..]),
        (json!({ "line": [1, 1, 5, 5], "width": 0 }), 422, &["width", "above 0"]),
        (json!({ "line": [1, 1, 5] }), 422, &["line", "list of 4"]),
        (json!({ "polygon": [] }), 422, &["polygon", "3 corners"]),
        (json!({ "polygon": [[1, 1], [2, 2], [5, 5]] }), 422, &["polygon", "in a line"]),
        (json!({ "polygon": [[1, 1], [2, 1e300], [5, 5]] }), 422, &["polygon[1][1]"]),
        (json!({ "polygon": [[1, 1], [9, 1], [9, 9], [5, 5], [1, 9]] }), 422, &["corners", "--max-corners"]),
        (json!({ "ellipse": [5, 5, 3, 0] }), 422, &["ellipse", "radii"]),
        (json!({ "outside": { "circle": [5, 5, 99] } }), 422, &["outside", "covers no node"]),
        (json!({ "outside": { "circle": [5, 5] } }), 422, &["outside.circle"]),
    ] {
        scene
            .send_json("POST /layers/mesh/actions/add_effect", json!({ "type": "source", "at": at }))
            .refused(status, words);
    }
    assert_eq!(scene.layer("mesh")["effects"], json!([]));
}
