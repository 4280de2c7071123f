//! Sliders, switches and choices that scripts declare.

use crate::support::{Server, Socket, json, succeeds, tarn};

const SCRIPT: &str = r#"
    local pond = scene.add("ripples")
    scene.on_load(function() print("load") end)
    scene.control("pace", { default = 50, min = 10, max = 200, public = true }, function(value)
      pond.speed = value
      print(value)
    end)
    scene.control("edges", { choices = { "free", "fixed" } }, function(value) pond.edges = value end)
    scene.control("shown", { default = true })
    scene.on("hurry", function() scene.set { controls = { pace = 2 * scene.controls.pace } } end)
"#;

#[test]
fn a_handler_runs_after_each_load_and_change() {
    let server = Server::on("cpu");
    let scene = server.load(SCRIPT);
    assert_eq!(scene.document()["controls"], json!({ "pace": 50, "edges": "free", "shown": true }));
    let pace = json!({ "name": "pace", "default": 50, "min": 10, "max": 200, "public": true });
    assert_eq!(scene.status()["controls"][0], pace);
    for controls in [json!({ "pace": 80 }), json!({ "pace": 80, "edges": "fixed" })] {
        scene.send_json("PATCH", json!({ "controls": controls })).ok();
    }
    scene.event("hurry", json!({})).send("POST /restart", "").ok();
    assert_eq!(scene.log(), ["load", "50", "80", "160", "load", "160"]);
    let copy = server.load_with("id=copy", scene.snapshot());
    assert_eq!(copy.document()["controls"], json!({ "pace": 160, "edges": "fixed", "shown": true }));
    copy.send_json("PATCH", json!({ "controls": { "pace": null } })).ok();
    assert_eq!(copy.layer("ripples")["speed"], 50);
    scene.send("POST /events/hurry", "").refused(422, &["controls.pace", "320"]);
}

#[test]
fn a_wrong_value_or_declaration_is_refused_by_name() {
    let server = Server::on("cpu");
    let scene = server.load(SCRIPT);
    for (controls, words) in [
        (json!({ "edges": "fixed", "pace": 999 }), ["pace", "200"]),
        (json!({ "pase": 20 }), ["pase", "did you mean `pace`"]),
        (json!({ "edges": "open" }), ["edges", "free, fixed"]),
        (json!({ "shown": 1 }), ["shown", "true or false"]),
    ] {
        scene.send_json("PATCH", json!({ "controls": controls })).refused(422, &words);
    }
    assert_eq!(scene.document()["controls"]["edges"], "free");
    for (options, word) in [
        ("{}", "`default`"),
        ("{ default = 5, max = 4 }", "at most 4"),
        ("{ min = 4, max = 4 }", "below"),
        ("{ default = 3, choices = { 1, 2 } }", "one of 1, 2"),
        ("{ default = 1, pubic = true }", "`public`"),
        ("{ default = 1 }) scene.control('a', { default = 1 }", "already"),
    ] {
        scene
            .send("PUT /script", format!("\nscene.control('a', {options})"))
            .refused(422, &["script:2", "`a`", word]);
    }
    let document = json!({ "script": SCRIPT, "controls": { "speed": 1 } });
    server.send_json("POST /v1/scenes", document).refused(422, &["controls.speed"]);
}

#[test]
fn a_value_outlasts_a_reload_while_it_fits_and_its_default_is_the_same() {
    let server = Server::on("cpu");
    let scene = server.load(SCRIPT);
    for (from, to, expected) in
        [("min = 10", "min = 20", 80), ("max = 200", "max = 70", 50), ("= 50", "= 60", 60)]
    {
        scene.send("PUT /script", SCRIPT).ok();
        scene.send_json("PATCH", json!({ "controls": { "pace": 80 } })).ok();
        assert_eq!(scene.send("PUT /script", SCRIPT.replace(from, to)).json()["controls"]["pace"], expected);
    }
    let mut document = scene.document();
    document["script"] = json!(null);
    assert_eq!(scene.send_json("PATCH", document).json()["controls"], json!({}));
}

#[test]
fn the_view_token_moves_only_public_controls() {
    let mut server = Server::new(&["--token", "owner", "--view-token", "class"]);
    server.headers.push(("Authorization", "Bearer owner".into()));
    let scene = server.load(SCRIPT);
    let mut pupil =
        Socket::connect(&server.address, &format!("/v1/scenes/{}/ws?format=none&token=class", scene.id))
            .unwrap();
    let set = |params| json!({ "type": "set", "params": params });
    assert_eq!(pupil.ask(set(json!({ "controls": { "pace": 20 } })))["type"], "result");
    pupil.refused(set(json!({ "controls": { "pace": 30, "shown": false } })), &["public", "`shown`"]);
    pupil.refused(set(json!({ "controls": { "pace": 30 }, "seed": 4 })), &["view token"]);
    pupil.refused(set(json!({ "controls": null })), &["view token"]);
    scene.send_json("PATCH", json!({ "touch": false })).ok();
    pupil.refused(set(json!({ "controls": { "pace": 30 } })), &["`touch`"]);
    assert_eq!(scene.layer("ripples")["speed"], 20);
}

#[test]
fn the_command_line_sets_them() {
    let folder = tempfile::tempdir().unwrap();
    let script = "local a = scene.add('image') scene.control('color', { choices = { 'red', 'blue' } }, function(color) a.color = color end)";
    std::fs::write(folder.path().join("a.lua"), script).unwrap();
    succeeds(
        tarn()
            .args("render a.lua --set controls.color=blue --width 8 -o a.png".split(' '))
            .current_dir(&folder),
    );
    assert_eq!(image::open(folder.path().join("a.png")).unwrap().into_rgb8()[(2, 2)].0, [0, 0, 255]);
}
