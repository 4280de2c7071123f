//! What a shader is given, and how its colour meets what is below.

use super::{assert_color, patient_server, scene_of, shader};
use crate::support::{Field, json, png};

#[test]
fn coordinates_are_scene_pixels_from_the_bottom_left_in_any_frame() {
    let server = patient_server(&[]);
    let scene = scene_of(&server, [100, 50], "color = vec4(uv, iTime / 2., 0.);");
    let (whole, part) = (scene.step(60).frame("width=400"), scene.frame("crop=50,0,50,25&width=200"));
    assert_color(whole[(399, 0)], [255, 255, 128, 255]);
    assert_color(whole[(0, 199)], [0, 0, 128, 255]);
    assert!(part == image::imageops::crop_imm(&whole, 200, 0, 200, 100).to_image());
}

#[test]
fn constants_the_mouse_and_alpha_change_without_compiling() {
    let server = patient_server(&[]);
    let code =
        "uniform highp float gain;\n".to_owned() + &shader("color = vec4(tint * gain, iMouse.w, 0.5);");
    let layer = json!({ "kind": "shader", "code": code, "constants": { "gain": 1, "tint": [1, 0.5] } });
    let scene =
        server.scene(json!({ "size": [8, 8], "layers": [{ "kind": "image", "color": "blue" }, layer] }));
    assert_color(scene.frame("")[(4, 4)], [255, 128, 0, 255]);
    let compiled = server.figure("tarn_programs_compiled_total");
    scene.set("shader", json!({ "constants": { "gain": 0.5 }, "mouse": [0, 0, 0, 0.2] }));
    assert_color(scene.frame("")[(4, 4)], [128, 64, 51, 255]);
    assert_color(scene.set("shader", json!({ "alpha": true })).frame("")[(4, 4)], [64, 32, 153, 255]);
    assert_color(scene.set("image", json!({ "visible": false })).frame("")[(4, 4)], [128, 64, 51, 128]);
    assert_eq!(server.figure("tarn_programs_compiled_total"), compiled);
}

#[test]
fn what_is_below_has_the_scenes_size_and_straight_alpha() {
    let server = patient_server(&[]);
    server.put_asset("a", png(4, 4, |_, y| if y < 2 { [200, 100, 0, 128] } else { [0, 0, 255, 255] }));
    let layer = json!({ "kind": "shader", "code": shader("color = texelFetch(iChannel0, ivec2(at), 0);") });
    let scene =
        server.scene(json!({ "size": [40, 40], "layers": [{ "kind": "image", "source": "a" }, layer] }));
    let frame = scene.frame("width=120");
    assert_color(frame[(60, 9)], [200, 100, 0, 255]);
    assert_color(frame[(60, 110)], [0, 0, 255, 255]);
}

#[test]
fn a_picture_is_built_in_or_an_asset_that_is_held_and_followed() {
    let server = patient_server(&[]);
    let plain = server.scene(json!({ "size": [64, 40], "layers": [{ "kind": "image", "source": "tiles" }] }));
    let scene = scene_of(&server, [64, 40], "color = texture(iChannel1, uv);");
    assert_color(scene.frame("")[(9, 9)], [0, 0, 0, 255]);
    let frame = scene.set("shader", json!({ "inputs": ["below", { "picture": "tiles" }] })).frame("");
    frame.pixels().zip(plain.frame("").pixels()).for_each(|(own, plain)| assert_color(*own, plain.0));

    server.put_asset("a", png(3, 5, |_, _| [255, 0, 0, 255]));
    scene.set("shader", json!({ "inputs": ["below", { "picture": "a" }] }));
    assert_color(scene.frame("")[(9, 9)], [255, 0, 0, 255]);
    server.put_asset("a", png(7, 2, |_, _| [0, 255, 0, 255]));
    assert_color(scene.frame("")[(9, 9)], [0, 255, 0, 255]);
    server.send("DELETE /v1/assets/a", "").refused(409, &[&scene.id]);
}

#[test]
fn a_field_is_upright_exact_live_and_saved_on_both_backends() {
    for backend in ["cpu", "gpu"] {
        let server = patient_server(&["--backend", backend]);
        let code =
            shader("color = vec4(texture(iChannel0, uv).r - 1000., iChannelResolution[0].xy / 100., 1.);");
        let layers = json!([
            { "kind": "shader", "code": code, "inputs": [{ "field": "equations.u" }] },
            { "kind": "equations", "grid": [20, 10], "fields": { "u": { "rate": 0.5 } }, "visible": false },
        ]);
        let scene = server.scene(json!({ "size": [20, 10], "layers": layers }));
        scene.put("equations", "u", &Field::from_fn(20, 10, |_, row| 1000.0 + row / 20.0));
        assert_color(scene.frame("")[(5, 8)], [102, 51, 26, 255]);
        let frame = scene.step(4).frame("");
        assert_color(frame[(5, 8)], [153, 51, 26, 255]);
        assert!(server.load_with("id=copy&running=false", scene.snapshot()).frame("") == frame);
        scene.send("DELETE /layers/equations", "").refused(422, &["inputs.0.field", "cannot be removed"]);
    }
}

#[test]
fn a_cell_without_data_is_transparent() {
    let server = patient_server(&[]);
    let code = shader("color = texelFetch(iChannel0, ivec2(at), 0);");
    let layers = json!([
        { "kind": "terrain", "grid": [8, 8], "visible": false },
        { "kind": "shader", "code": code, "inputs": [{ "field": "terrain.height" }], "alpha": true },
    ]);
    let scene = server.scene(json!({ "size": [8, 8], "layers": layers }));
    let heights = Field::from_fn(8, 8, |column, _| if column < 4.0 { f64::NAN } else { 0.4 });
    let frame = scene.put("terrain", "height", &heights).frame("");
    assert_color(frame[(3, 3)], [0; 4]);
    assert_color(frame[(4, 3)], [102, 0, 0, 255]);
}
