//! A file of GLSL as a scene.

use std::fs;

use super::{assert_color, patient_server, shader};
use crate::support::{eventually, fails, json, succeeds, tarn};

#[test]
fn a_file_is_checked_and_rendered() {
    let folder = tempfile::tempdir().unwrap();
    let [good, bad, document, picture] =
        ["a.glsl", "b.frag", "c.json", "a.png"].map(|name| folder.path().join(name));
    fs::write(&good, shader("color = vec4(0, 1, iTime / 2., 1);")).unwrap();
    assert!(succeeds(tarn().arg("check").arg(&good)).contains("ok"));
    succeeds(tarn().arg("render").arg(&good).args(["--at", "1", "--width", "32", "-o"]).arg(&picture));
    assert_color(image::open(&picture).unwrap().into_rgba8()[(9, 9)], [0, 255, 128, 255]);

    for body in ["color = glow;", "color = iMouse * glow;"] {
        fs::write(&bad, shader(body)).unwrap();
        fails(&[&"check", &bad], &["b.frag:3:", "glow"]);
    }
    let layers = json!([{ "kind": "shader", "code": shader("color = glow;") }]);
    fs::write(&document, format!("{{\n\"layers\": {layers}}}")).unwrap();
    fails(&[&"check", &document], &["c.json:2:", "line 3"]);

    fs::write(&bad, shader("for (;;) {}")).unwrap();
    fails(&[&"render", &bad, &"--width=8", &"--max-shader-work=999", &"-o", &picture], &["cut short"]);
}

#[test]
fn a_served_file_is_followed_and_a_mistake_in_it_stops_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("demo.glsl");
    fs::write(&file, shader("color = vec4(1, 0, 0, 1);")).unwrap();
    let server = super::patient_server_of(&[file.to_str().unwrap()]);
    let scene = server.named("demo");
    assert_color(scene.frame("width=8")[(1, 1)], [255, 0, 0, 255]);

    fs::write(&file, shader("color = glow;")).unwrap();
    let error = || scene.status()["script_error"].take();
    eventually("the mistake shows", || error().as_str().is_some_and(|error| error.contains("demo.glsl:3")));
    assert_color(scene.frame("width=8")[(1, 1)], [255, 0, 0, 255]);

    fs::write(&file, shader("color = vec4(iMouse.x, 0, 1, 1);")).unwrap();
    eventually("it is mended", || error().is_null() && scene.frame("width=8")[(1, 1)][2] == 255);
    scene.event("pointer", json!({ "x": 9, "y": 9, "phase": "down" }));
    assert_color(scene.frame("width=8")[(1, 1)], [255, 0, 255, 255]);
}

#[test]
fn a_posted_shader_is_told_from_a_script_that_holds_one() {
    let (server, code) = (patient_server(&[]), shader(""));
    for start in ["", "// Rings.\n", "#define A 1\n", "const float A = 1.;\n", "vec2[2] a;\n"] {
        let text = format!("{start}{code}");
        assert_eq!(server.load(&text).layer("shader")["code"], text);
    }
    let script = format!("float = [[{code}]] scene.add('shader', {{ name = 'own', code = float }})");
    assert_eq!(server.load(script).layer("own")["code"], code);
}
