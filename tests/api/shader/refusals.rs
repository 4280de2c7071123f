//! Code and parameters that are refused, after which the old ones run on.

use super::{assert_color, patient_server, scene_of, shader};
use crate::support::{Scene, Value, json};

/// Asserts the refusal, and gives its body.
#[track_caller]
fn refusal(scene: &Scene, patch: Value, words: &[&str]) -> Value {
    let answer = scene.send_json("PATCH /layers/shader", patch);
    let problem = serde_json::from_slice(&answer.body).unwrap();
    answer.refused(422, words);
    problem
}

#[test]
fn a_mistake_has_the_codes_own_line() {
    let server = patient_server(&[]);
    let scene = scene_of(&server, [8, 8], "color = vec4(1.);");
    let after = |start: &str, body: &str| format!("{start}\n{}", shader(body));
    let cases: [(String, Option<u32>, &[&str]); 16] = [
        (shader("color = glow;"), Some(3), &["`glow`", "undeclared", "line 3"]),
        (after("/* é\r\n*/ #define A \\\r\n 1", "color = vec4(A)"), Some(7), &["syntax error"]),
        (shader("float whole = 1;"), Some(3), &["cannot convert"]),
        (shader("iTime = 1.;"), Some(3), &["iTime"]),
        (shader("color = vec4(1.) × 2.;"), Some(3), &["character", "comments"]),
        (shader("color = \0;"), Some(3), &["character"]),
        (shader("color = texture(iChannel0, uv.xyy);"), Some(3), &["cube maps", "not supported"]),
        (shader("gl_FragDepth = 1.;"), Some(3), &["`gl_FragDepth` is not supported"]),
        (after("vec4 sky(samplerCube cube) { return vec4(0); }", ""), Some(1), &["`samplerCube` is not"]),
        (after("\nuniform float speed;", ""), Some(2), &["`speed`", "`constants`"]),
        (after("#version 330", ""), Some(1), &["`#version` is not supported"]),
        (after("#include \"common.glsl\"", ""), Some(1), &["`#include` is not supported"]),
        (
            after("int down(int n) { return n > 0 ? down(n - 1) : 0; }", "down(2);"),
            None,
            &["recursion", "`down`"],
        ),
        (after("float later();", "later();"), None, &["`later`", "no body"]),
        ("void main() { gl_FragColor = vec4(1); }".into(), None, &["no `void mainImage", "`main`"]),
        ("void mainImage(out vec3 color) {}".into(), None, &["must be declared as"]),
    ];
    for (code, line, words) in cases {
        let problem = refusal(&scene, json!({ "code": code }), words);
        assert_eq!((&problem["line"], &problem["pointer"]), (&json!(line), &json!("/code")), "{problem}");
    }
    assert_color(scene.frame("")[(4, 4)], [255; 4]);
}

#[test]
fn code_cannot_include_a_file() {
    let (server, file) = (patient_server(&[]), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "float secret;\n").unwrap();
    let include = format!("#extension GL_GOOGLE_include_directive : enable\n#include {:?}\n", file.path());
    let code = include + &shader("color = vec4(secret);");
    refusal(&scene_of(&server, [8, 8], ""), json!({ "code": code }), &["`#include` is not supported"]);
}

#[test]
fn a_wrong_input_or_constant_is_pointed_at() {
    let server = patient_server(&[]);
    let scene = scene_of(&server, [8, 8], "");
    scene.send_json("POST /layers", json!({ "kind": "ripples" })).ok();
    let cases: [(Value, &str, &[&str]); 9] = [
        (json!({ "inputs": ["above"] }), "/inputs/0", &["above", "below"]),
        (json!({ "inputs": vec!["below"; 5] }), "/inputs", &["0 to 4"]),
        (json!({ "inputs": [{ "picture": "peebles" }] }), "/inputs/0/picture", &["pebbles"]),
        (json!({ "inputs": [{ "field": "height" }] }), "/inputs/0/field", &["a layer and its field"]),
        (json!({ "inputs": [{ "field": "pond.height" }] }), "/inputs/0/field", &["no such layer"]),
        (json!({ "inputs": ["below", { "field": "ripples.hieght" }] }), "/inputs/1/field", &["height"]),
        (json!({ "constants": { "a": 1, "iTime": 1 } }), "/constants/iTime", &["already has"]),
        (json!({ "constants": { "a; float b": 1 } }), "/constants/a; float b", &["letters"]),
        (json!({ "constants": { "a": [1, 2, 3, 4, 5] } }), "/constants/a", &["2 to 4"]),
    ];
    for (patch, pointer, words) in cases {
        assert_eq!(refusal(&scene, patch, words)["pointer"], pointer);
    }
}

#[test]
fn a_script_is_told_its_own_line_and_the_shaders() {
    let script = format!("\nscene.add('shader', {{ code = [[{}]] }})", shader("color = glow;"));
    patient_server(&[])
        .send("POST /v1/scenes", script)
        .refused(422, &["script:2", "`code` at line 3", "glow"]);
}

#[test]
fn each_limit_names_its_flag() {
    let server =
        patient_server(&["--max-shader-length", "200", "--max-shader-size", "500", "--max-constants", "1"]);
    let scene = scene_of(&server, [8, 8], "");
    refusal(&scene, json!({ "code": shader(&" ".repeat(200)) }), &["--max-shader-length"]);
    refusal(
        &scene,
        json!({ "code": shader("color = sin(tan(exp(atan(asin(uv.xyxy)))));") }),
        &["--max-shader-size"],
    );
    refusal(&scene, json!({ "constants": { "a": 1, "b": 2 } }), &["--max-constants"]);
    for flag in ["--max-shader-compile-seconds", "--max-shader-driver-seconds"] {
        let server = patient_server(&[flag, "0.001"]);
        let code = doubling_functions(8);
        let answer =
            server.send_json("POST /v1/scenes", json!({ "layers": [{ "kind": "shader", "code": code }] }));
        let adapter = server.get("/v1/info").ok().text();
        // Only Mesa's and GL's compilers hold up other work.
        if flag.contains("compile") || adapter.contains("llvmpipe") {
            answer.refused(422, &["0.001 s", flag]);
        } else {
            assert!(answer.status == 201 || answer.text().contains(flag));
        }
    }
}

/// Each function calls the last twice.
fn doubling_functions(count: u32) -> String {
    let next = |index| format!("float f{}(float x) {{ return f{index}(f{index}(x)); }}\n", index + 1);
    let functions: String = (0..count).map(next).collect();
    format!(
        "float f0(float x) {{ return sin(x); }}\n{functions}{}",
        shader(&format!("color.r = f{count}(uv.x);"))
    )
}

#[test]
fn code_that_expands_without_end_is_refused() {
    let server = patient_server(&["--max-shader-compile-seconds", "2"]);
    let scene = scene_of(&server, [8, 8], "color = vec4(1.);");
    let macros = |first: &str| {
        let doubling: String =
            (0..60).map(|index| format!("#define M{} M{index} M{index}\n", index + 1)).collect();
        format!("#define M0 {first}\n{doubling}{}", shader("M60"))
    };
    let brackets = shader(&format!("color.r = {}uv.x{};", "(".repeat(50_000), ")".repeat(50_000)));
    refusal(&scene, json!({ "code": doubling_functions(80) }), &["inlined", "--max-shader-size"]);
    refusal(
        &scene,
        json!({ "code": shader("vec4 all[9000000]; color = all[int(at.x)];") }),
        &["--max-shader-size"],
    );
    for code in [macros("uv += 1.;"), macros(""), brackets] {
        refusal(&scene, json!({ "code": code }), &["`code`"]);
    }
    assert_color(scene.frame("")[(4, 4)], [255; 4]);
}
