//! The `shader` layer. `tests/browser/shader-results.test.js` compares its language with WebGL 2.

mod bounds;
mod files;
mod inputs;
mod refusals;

use crate::support::{Scene, Server, Value, json, tarn};

/// Its body is line 3.
fn shader(body: &str) -> String {
    format!("void mainImage(out vec4 color, in vec2 at) {{\n  vec2 uv = at / iResolution.xy;\n  {body}\n}}")
}

/// A server on which no shader runs out of time, however busy the machine, unless `args` say so.
fn patient_server_of(args: &[&str]) -> Server {
    let limits = ["COMPILE", "DRIVER", "FRAME"].map(|it| (format!("TARN_MAX_SHADER_{it}_SECONDS"), "none"));
    Server::start(tarn().args(["serve", "--in-memory"]).args(args).envs(limits))
}

/// The same, with no scene.
fn patient_server(flags: &[&str]) -> Server {
    let server = patient_server_of(flags);
    server.named("demo").send("DELETE", "").ok();
    server
}

fn scene_of<'a>(server: &'a Server, size: [u32; 2], body: &str) -> Scene<'a> {
    server.scene(json!({ "size": size, "layers": [{ "kind": "shader", "code": shader(body) }] }))
}

fn error_of(scene: &Scene) -> Value {
    scene.layer("shader")["status"]["error"].take()
}

#[track_caller]
fn assert_color(actual: image::Rgba<u8>, expected: [u8; 4]) {
    let is_near = actual.0.iter().zip(expected).all(|(actual, expected)| actual.abs_diff(expected) <= 2);
    assert!(is_near, "{actual:?} is not {expected:?}");
}
