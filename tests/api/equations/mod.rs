//! Expressions, `fill`, and the layer that solves users' own equations.

mod against_luau;
mod faults;
mod fill;
mod language;
mod living;
mod physics;
mod views;

use crate::support::{Answer, Field, Scene, Server, Value, json};

/// A scene with one `equations` layer, `e`, of 40 by 30 cells unless `params` say otherwise.
fn solver(server: &Server, fields: Value, params: Value) -> Scene<'_> {
    let mut layer = json!({ "kind": "equations", "name": "e", "grid": [40, 30], "fields": fields });
    layer.as_object_mut().unwrap().extend(params.as_object().cloned().unwrap());
    server.scene(json!({ "size": [160, 120], "layers": [layer] }))
}

/// What `fill` makes of a formula in the field `u` of the layer `e`.
#[track_caller]
fn filled(scene: &Scene, formula: &str) -> Field {
    scene.act("e", "fill", json!({ "field": "u", "value": formula }));
    scene.field("e", "u")
}

/// Asserts a refusal with this pointer and column, whose detail holds all the `words`.
#[track_caller]
fn refused_at(answer: Answer, pointer: &str, column: u32, words: &[&str]) {
    let problem: Value = serde_json::from_slice(&answer.body).unwrap();
    assert_eq!((&problem["pointer"], &problem["column"]), (&json!(pointer), &json!(column)), "{problem}");
    answer.refused(422, words);
}

/// A field's value at any cell, on the grid or beyond these `edges`.
fn beyond(field: &Field, edges: &str, column: f64, row: f64) -> f64 {
    let [x, y] = [(column, field.columns as f64), (row, field.rows as f64)].map(|(at, count)| match edges {
        "wrap" => at.rem_euclid(count),
        _ => at.clamp(0.0, count - 1.0),
    });
    if edges == "fixed" && (x, y) != (column, row) { 0.0 } else { field.at(x as usize, y as usize) }
}

fn laplace(field: &Field, edges: &str) -> Field {
    Field::from_fn(field.columns, field.rows, |x, y| {
        let at = |dx, dy| beyond(field, edges, x + dx, y + dy);
        at(-1.0, 0.0) + at(1.0, 0.0) + at(0.0, -1.0) + at(0.0, 1.0) - 4.0 * at(0.0, 0.0)
    })
}

/// Cell by cell, from two fields of one size.
fn zipped(a: &Field, b: &Field, value: impl Fn(f64, f64) -> f64) -> Field {
    Field::from_fn(a.columns, a.rows, |x, y| {
        value(a.at(x as usize, y as usize), b.at(x as usize, y as usize))
    })
}
