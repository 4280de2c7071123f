//! What a refusal says of where the mistake is, at each edge.

use crate::support::{Server, Value, fails, json};

#[test]
fn a_problem_points_into_the_body_and_has_a_wording_without_flags() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "id": "a", "layers": [{ "kind": "mesh" }] }));
    let problem =
        |line: &str, body: &str| serde_json::from_slice::<Value>(&server.send(line, body).body).unwrap();
    let wrong_effect =
        r#"{"effects": [{"type": "sine", "at": [1, 1]}, {"type": "sine", "at": [1, 1], "a/b": 1}]}"#;
    for (line, body, place) in [
        (
            "POST /v1/scenes",
            r#"{"layers": [{"kind": "water", "speed": -7}, {"kind": "ripples", "speed": -7}]}"#,
            json!(["/layers/1/speed", null, null]),
        ),
        (
            "POST /v1/scenes",
            r#"{"layers": [{"kind": "water"}, {"kind": "weather", "onto": "x"}]}"#,
            json!(["/layers/1/onto", null, null]),
        ),
        (
            "POST /v1/scenes",
            r#"{"layers": [{"kind": "image", "source": "x"}]}"#,
            json!(["/layers/0/source", null, null]),
        ),
        ("POST /v1/scenes", "{\n  \"size\": ]", json!([null, 2, 11])),
        ("POST /v1/scenes", "\n\nscene.add('ripples', { speed = -1 })", json!([null, 3, null])),
        ("POST /v1/scenes", "GRID 5 5\nSINE 99", json!([null, 2, null])),
        ("POST /v1/scenes?seed=x", "", json!([null, null, null])),
        ("PATCH /v1/scenes/a", r#"{"size": [1, 99999]}"#, json!(["/size", null, null])),
        ("PATCH /v1/scenes/a/layers/mesh", wrong_effect, json!(["/effects/1/a~1b", null, null])),
        (
            "PATCH /v1/scenes/a/layers/mesh",
            r#"{"camera": {"zoom": "x"}}"#,
            json!(["/camera/zoom", null, null]),
        ),
        (
            "POST /v1/scenes/a/layers/mesh/actions/poke",
            r#"{"cell": [1, "x"]}"#,
            json!(["/cell/1", null, null]),
        ),
    ] {
        let problem = problem(line, body);
        assert_eq!(json!([problem["pointer"], problem["line"], problem["column"]]), place, "{problem}");
    }
    let past_a_limit = problem("PATCH /v1/scenes/a", r#"{"size": [1, 99999]}"#);
    assert_eq!(past_a_limit["detail"], format!("{} (--max-side)", past_a_limit["message"].as_str().unwrap()));
    scene
        .send(
            "PUT /script",
            "scene.on('go', function()\nscene.add('mesh', { name = 'b', grid = { 1, 99999 } }) end)",
        )
        .ok();
    let through_lua = problem("POST /v1/scenes/a/events/go", "");
    assert!(
        through_lua["line"] == 2
            && !through_lua["message"].to_string().contains("--")
            && through_lua["detail"].to_string().contains("--max-side")
    );

    let mut socket = scene.socket("format=none");
    socket.send(json!({ "type": "set", "layer": "mesh", "params": { "mass": 0 } }));
    assert_eq!(socket.text("error")["pointer"], "/params/mass");
}

#[test]
fn check_names_the_line_of_the_value_or_key_at_fault() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("effects")).unwrap();
    let table = "{\n  description = 'Lifts.',\n  per_nod = true,\n  height = function() return 1 end,\n}";
    for (name, text, line) in [
        ("two.json", "{\"layers\": [\n{\"kind\": \"water\", \"speed\": -7},\n\n{\"kind\": \"ripples\", \"speed\": -7}\n]}".into(), 4),
        ("script.json", "{\n\"script\": \"\\n\\nerror('x')\"}".into(), 2),
        ("effects/lift.lua", format!("-- Lifts.\nreturn {table}"), 4),
        ("scene.lua", format!("#!/usr/bin/env tarn\nscene.effect('lift', {table})"), 4),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
        fails(&[&"check", &folder.path().join(name)], &[&format!("{name}:{line}: ")]);
    }
}

#[test]
fn a_script_catches_strings_and_is_told_of_the_sandbox() {
    let server = Server::on("cpu");
    let scene = server.load(
        "print('failed: ' .. select(2, pcall(scene.layer, 'x')))
        xpcall(scene.layer, function(problem) print(type(problem)) end, 'x')
        print(type(select(2, coroutine.resume(coroutine.create(scene.layer), 'x'))))
        print(pcall(select, 2, 'a', 'b', nil))
        print(select(2, pcall(error, { code = 7 })).code)",
    );
    assert_eq!(scene.log(), ["failed: there is no layer `x`", "string", "string", "true\tb\tnil", "7"]);
    server.send("POST /v1/scenes", "\nprint(os.date())").refused(422, &["script:2", "sandbox", "`os`"]);
}
