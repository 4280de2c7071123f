//! Loops that are long or endless, and frames that are given up.

use super::{assert_color, error_of, patient_server, scene_of, shader};
use crate::support::{eventually, json};

const ENDLESS: &str = "float s = uv.x; while (s < 2.) s = sin(s + iTime); color = vec4(0, 1, 0, 1);";

#[test]
fn every_kind_of_loop_is_cut_short_and_reported_until_it_is_mended() {
    let server = patient_server(&["--max-shader-work", "20000"]);
    let scene = scene_of(&server, [8, 8], "");
    let loops = ["while (true) {}", "do { continue; } while (uv.x > 0.);", "for (;;) for (;;) { uv += 1.; }"];
    for endless in loops {
        let code = shader(&format!("color.g = 1.; if (at.x < 4.) {endless}"));
        let frame = scene.set("shader", json!({ "code": code })).frame("");
        frame.pixels().for_each(|pixel| assert_color(*pixel, [0, 255, 0, 255]));
        assert!(error_of(&scene).as_str().unwrap().contains("--max-shader-work"));
    }
    let code = shader("for (int i = 0; i < 200; i++) color.r += .001;");
    assert_color(scene.set("shader", json!({ "code": code })).frame("")[(4, 4)], [51, 0, 0, 255]);
    assert_eq!(error_of(&scene), json!(null));
}

#[test]
fn a_loop_that_the_driver_ends_is_never_wrong_in_silence() {
    let server = patient_server(&[]);
    let body = "int turns; for (float x = uv.x; turns < 100000 && x < 2.; x = fract(x)) turns++; \
        color.r = float(turns) / 1e5;";
    let scene = scene_of(&server, [4, 4], body);
    assert_eq!(scene.frame("")[(1, 1)][0] == 255, error_of(&scene).is_null());
}

#[test]
fn tiles_leave_no_gaps_where_a_few_pixels_take_long() {
    let server = patient_server(&[]);
    let body = "int most = distance(at, vec2(150, 70)) < 9. ? 30000 : 3, turns; \
        for (float x = uv.x; turns < most && x < 2.; x = sin(x)) turns++; \
        color = vec4(uv, float(turns == most), 1);";
    let (scene, plain) =
        (scene_of(&server, [301, 203], body), scene_of(&server, [301, 203], "color = vec4(uv, 1, 1);"));
    for query in ["", "", "crop=99,101,103,50"] {
        assert!(scene.frame(query) == plain.frame(query), "{query}");
    }
    assert_eq!(error_of(&scene), json!(null));
}

#[test]
fn a_frame_that_takes_too_long_shows_what_is_below() {
    let server = patient_server(&["--max-shader-frame-seconds", "0.05"]);
    let layers = json!([{ "kind": "image", "color": "red" }, { "kind": "shader", "code": shader(ENDLESS) }]);
    let scene = server.scene(json!({ "size": [3840, 2160], "layers": layers }));
    assert!(scene.frame("").pixels().all(|pixel| pixel.0 == [255, 0, 0, 255]));
    let error = error_of(&scene);
    assert!(error.as_str().unwrap().contains("given up after 0.05 s"), "{error}");
}

#[test]
fn other_scenes_are_drawn_during_an_endless_frame_which_ends_with_its_scene() {
    let server = patient_server(&[]);
    let stuck = scene_of(&server, [3840, 2160], ENDLESS);
    let other = server.scene(json!({ "size": [8, 8], "layers": [{ "kind": "image", "color": "red" }] }));
    let submissions = || server.figure("tarn_gpu_submissions_total");
    let before = submissions();
    std::thread::scope(|threads| {
        let frame = threads.spawn(|| stuck.get("/frame.png"));
        eventually("tiles are being drawn", || submissions() > before + 20.0);
        assert_color(other.frame("")[(4, 4)], [255, 0, 0, 255]);
        assert!(!frame.is_finished());
        stuck.send("DELETE", "").ok();
        frame.join().unwrap().refused(404, &["deleted"]);
    });
}

#[test]
fn a_shader_counts_against_the_memory_budget() {
    let server = patient_server(&["--max-memory", "64MiB"]);
    let scene = scene_of(&server, [4000, 4000], "color = texture(iChannel0, uv);");
    assert_eq!(scene.frame("width=64").width(), 64);
    scene.set("shader", json!({ "inputs": [{ "picture": "checker" }] }));
    scene.get("/frame.png?width=64").refused(413, &["--max-memory"]);
    assert!(error_of(&scene).as_str().unwrap().contains("memory"));
}
