//! The mesh layer: its physics, its effects, its files and its views.

mod dragging;
mod edges;
mod effects;
mod equations;
mod faults;
mod files;
mod lessons;
mod materials;
mod physics;
mod places;
mod views;

use crate::support::{Field, Scene, Server, Value, json};

/// A paused mesh, of 21×21 unless `params` say otherwise.
fn mesh(server: &Server, params: Value) -> Scene<'_> {
    let mut layer = json!({ "kind": "mesh", "grid": [21, 21] });
    layer.as_object_mut().unwrap().extend(params.as_object().unwrap().clone());
    server.scene(json!({ "size": [320, 240], "layers": [layer] }))
}

fn height(scene: &Scene) -> Field {
    scene.field("mesh", "height")
}

/// `status.script_error`, or nothing.
fn error(scene: &Scene) -> String {
    scene.status()["script_error"].as_str().unwrap_or_default().into()
}

/// Open water with no losses.
fn tank(server: &Server, grid: [usize; 2], effects: Value) -> Scene<'_> {
    mesh(server, json!({ "grid": grid, "edges": "absorb", "damping": 0, "anchor": 0, "effects": effects }))
}

fn rms(field: &Field) -> f64 {
    (field.sum_of_squares() / field.values.len() as f64).sqrt()
}

/// The RMS by which a field differs from what `expected(column, row)` gives, as a share of its own.
fn deviation(field: &Field, expected: impl Fn(usize, usize) -> f64) -> f64 {
    let difference = |x: f64, y: f64| field.at(x as usize, y as usize) - expected(x as usize, y as usize);
    rms(&Field::from_fn(field.columns, field.rows, difference)) / rms(field)
}
