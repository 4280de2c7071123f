//! The mesh layer: its physics, its effects, its files and its views.

mod effects;
mod equations;
mod faults;
mod files;
mod physics;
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
