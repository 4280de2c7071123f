//! The Lua API, reloading, and the sandbox.

use crate::support::{Scene, Server, eventually, fails, json, succeeds, tarn};

/// Two lines, so a test's own code starts at line 3.
const POND: &str = "scene.set { size = { 32, 32 } }\nlocal pond = scene.add('ripples', { name = 'pond' })\n";

fn with_pond<'a>(server: &'a Server, code: &str) -> Scene<'a> {
    server.load(format!("{POND}{code}"))
}

fn layer_names(scene: &Scene) -> Vec<String> {
    scene.document()["layers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|layer| layer["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn the_api_passes_its_own_checks() {
    let server = Server::on("cpu");
    let scene = server.load(include_str!("lua/api.lua"));
    scene.step(60).event("check", json!({ "list": [1, 2], "text": "é" }));
    assert_eq!((scene.log(), &scene.status()["script_error"]), (vec!["checked".into()], &json!(null)));
}

#[test]
fn timers_keep_scene_time_whatever_the_batching_or_reloads() {
    let server = Server::on("cpu");
    let script = "scene.every(0.1, function() print('every', scene.tick) end)
        scene.after(0.05, function() print('after', scene.tick) end)
        local fast; fast = scene.every(0.001, function()
            print('fast', scene.tick)
            if scene.tick >= 2 then fast:cancel() scene.after(0.2, function() print('nested', scene.tick) end) end
        end)";
    let scene = server.load(script);
    scene.step(15).send("PUT /script", script.replace("0.001", "99")).ok();
    let expected =
        ["fast\t1", "fast\t2", "after\t3", "every\t6", "every\t12", "nested\t14", "every\t18", "every\t24"];
    assert_eq!(scene.step(9).log(), expected);
}

#[test]
fn a_reload_applies_only_what_the_script_changed() {
    let server = Server::on("cpu");
    let scene = server.load("scene.add('image') scene.add('ripples', { speed = 50, damping = 2, glint = 3 }) scene.add('image', { name = 'old' })");
    scene.send_json("POST /layers", json!({ "kind": "image", "name": "clients" })).ok();
    scene.set("ripples", json!({ "speed": 55, "damping": 5 })).act(
        "ripples",
        "drop",
        json!({ "x": 9, "y": 9 }),
    );
    let rings = scene.field("ripples", "height");
    scene.send("PUT /script", "scene.add('image') scene.add('image', { name = 'new' }) scene.add('ripples', { speed = 50, damping = 4 })").ok();
    let pond = scene.layer("ripples");
    assert_eq!([&pond["speed"], &pond["damping"]], [55, 4]);
    assert_ne!(pond["glint"], 3);
    assert_eq!(scene.field("ripples", "height"), rings);
    assert_eq!(layer_names(&scene), ["image", "new", "ripples", "clients"]);
    scene.send_json("PATCH", json!({ "script": null })).ok();
    assert_eq!(layer_names(&scene), ["clients"]);
}

#[test]
fn layers_from_handlers_last_while_a_script_wants_them() {
    let server = Server::on("cpu");
    let script = "scene.on_start(function() scene.add('image') end) scene.on_load(function() scene.add('ripples') end)";
    let scene = server.load(script);
    scene.set("ripples", json!({ "damping": 3 })).send("PUT /script", script).ok();
    assert_eq!(layer_names(&scene), ["image", "ripples"]);
    scene.send("PUT /script", format!("{script} -- edited")).ok();
    assert_eq!(
        (layer_names(&scene), &scene.layer("ripples")["damping"]),
        (vec!["ripples".into()], &json!(3))
    );
    assert!(scene.send("PUT /script", "").json()["layers"] == json!([]));
}

#[test]
fn a_script_that_fails_to_load_changes_nothing() {
    let server = Server::on("cpu");
    let scene = with_pond(&server, "scene.on('ping', function() print('old') end)");
    let before = scene.document();
    let cases: [(&str, &[&str]); 9] = [
        ("error('12:30: late', 0)", &["12:30: late"]),
        ("error({})", &["table"]),
        ("local x <const> = 1", &["Luau", "<const>"]),
        ("local x = 1 & 2", &["bit32"]),
        ("pond:drop { x = 1, y = 1 }", &["on_start"]),
        ("pond:fill('height', function() return 0 end)", &["on_start"]),
        ("scene.add('image', { source = 'absent.png' })", &["absent.png"]),
        ("scene.evry(1, print)", &["did you mean `every`"]),
        ("scene.time = 4", &["`time`"]),
    ];
    for (line, words) in cases {
        let script = format!("{}{line}", POND.replace("'pond' }", "'pond', speed = 5 }"));
        scene.send("PUT /script", script).refused(422, &[&["script:3:"], words].concat());
    }
    scene.send("PUT /script", "-- A pond scene.add('image')").refused(422, &["--data-binary"]);
    assert_eq!((scene.document(), scene.event("ping", json!({})).log()), (before, vec!["old".into()]));
}

#[test]
fn scene_state_keeps_its_shape_over_reloads_and_snapshots() {
    let server = Server::on("cpu");
    let script = r"scene.on_start(function()
            scene.state = { [42] = 'x', [true] = math.huge, bytes = '\255\0', list = { 0.1, 2 } }
            scene.state.me, scene.state.same = scene.state, scene.state.list
        end)
        scene.on_load(function()
            local s = scene.state
            print(s[42] == 'x' and s[true] == math.huge and s.bytes == '\255\0' and s.me == s and s.same == s.list and s.list[1] == 0.1)
        end)";
    let scene = server.load(script);
    scene.send("PUT /script", script).ok();
    assert_eq!(scene.log(), ["true", "true"]);
    assert_eq!(server.load_with("id=copy", scene.snapshot()).log(), ["true"]);
}

#[test]
fn a_new_seed_restarts_the_script_too() {
    let server = Server::on("cpu");
    let script = "scene.on_load(function() print(math.random(1e9)) end)";
    let (one, two) = (server.load_with("seed=1", script), server.load_with("seed=2", script));
    assert_ne!(one.log(), two.log());
    one.send_json("PATCH", json!({ "seed": 2 })).ok();
    assert_eq!(one.log()[1..], two.log());
}

#[test]
fn a_faulty_handler_is_named_by_line_and_switched_off_after_three_failures() {
    let server = Server::new(&[
        "--max-handler-seconds",
        "0.1",
        "--max-load-seconds",
        "0.1",
        "--max-script-memory",
        "16MiB",
        "--max-actions",
        "50",
    ]);
    let cases = [
        ("while true do end", "time limit"),
        ("while true do pcall(function() while true do end end) end", "time limit"),
        ("coroutine.wrap(function() while true do end end)()", "time limit"),
        ("string.find(string.rep('a', 40), string.rep('a*', 40) .. 'b')", "time limit"),
        ("while true do pond.speed = math.random(100) end", "time limit"),
        ("while true do pond:fill('height', function() return 0 end) end", "time limit"),
        ("while true do pcall(pond.drop, pond, { x = 1, y = 1 }) end", "--max-actions"),
        ("for _ = 1, 1e5 do scene.after(99, print) end", "--max-timers"),
        ("local _ = string.rep('x', 1e8)", "memory limit"),
        ("table.move({}, 1, 2^30, 2)", "table.move"),
        ("string.rep('a', 2e6):find(string.rep('a', 1e6) .. 'b', 1, true)", "too long"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local t = {} t.t = t scene.send('loop', t)", "contains itself"),
        ("pond.speed = 0 / 0", "`speed`"),
        ("pond.drop { x = 1, y = 1 }", "colon"),
        ("pond:fill('height', function() pond:calm() end)", "cannot change the scene"),
        ("pond:fill('height', function() return 1 / 0 end)", "finite"),
    ];
    for (code, cause) in cases {
        let scene = with_pond(
            &server,
            &format!(
                "scene.on_tick(function()\n{code}\nend) scene.every(0.1, function() print('alive') end)"
            ),
        );
        let (status, log) = (scene.step(6).status(), scene.log());
        let error = status["script_error"].as_str().unwrap_or_default();
        assert!(
            error.starts_with("script:4:") && error.contains(cause) && error.contains("switched off"),
            "{code}: {error}"
        );
        assert_eq!((log.len(), log[3].as_str()), (4, "alive"), "{code}");
        assert_eq!(scene.send("PUT /script", POND).json()["status"]["script_error"], json!(null));
    }
}

#[test]
fn a_failing_event_handler_answers_422_and_stays_on() {
    let server = Server::on("cpu");
    let scene = with_pond(&server, "scene.on('cheer', function(cheer) pond.speed = cheer.bits end)");
    (0..4).for_each(|_| {
        scene.send_json("POST /events/cheer", json!({ "bits": -1 })).refused(422, &["script:3:", "`speed`"])
    });
    assert_eq!(
        scene.event("cheer", json!({ "bits": 7 })).event("unheard", json!(null)).layer("pond")["speed"],
        7
    );
}

#[test]
fn the_log_is_bounded() {
    let server = Server::on("cpu");
    let log = server
        .load("for line = 1, 5000 do print(line, string.rep('x', if line == 5000 then 1e6 else 1)) end")
        .log();
    assert!(log.len() == 500 && log[499].starts_with("5000") && log[499].len() < 2100);
}

#[test]
fn a_served_file_is_followed_and_a_broken_save_leaves_it_running() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lobby.lua");
    std::fs::write(&file, format!("\u{feff}{}", POND.replace('\n', "\r\n"))).unwrap();
    let server = Server::start(tarn().args(["serve", "--in-memory", "pond"]).arg(&file));
    assert_eq!(server.ids(), ["lobby", "pond"]);
    let lobby = server.named("lobby");
    let mut socket = lobby.socket("format=none");
    std::fs::write(&file, format!("{POND}pond.speed = = 1")).unwrap();
    assert!(socket.text("log")["text"].as_str().unwrap().contains("lobby.lua:3:"));
    std::fs::write(&file, format!("{POND}pond.speed = 61")).unwrap();
    eventually("the file is reloaded", || lobby.layer("pond")["speed"] == 61);
}

#[test]
fn check_names_the_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("load.lua", format!("{POND}scene.add('riples')"), "load.lua:3:"),
        ("start.lua", format!("{POND}scene.on_start(function()\npond:drip()\nend)"), "start.lua:4:"),
        (
            "value.json",
            "{\"layers\": [\n{\"kind\": \"water\", \"speed\": 2},\n{\"kind\": \"ripples\", \"speed\": -7}]}"
                .into(),
            "value.json:3:",
        ),
        ("script.json", "{\n\"script\": \"\\n\\n\\nnope()\"}".into(), "script.json:2: script:4:"),
        ("syntax.json", "{\n\"size\": [1 2]\n}".into(), "syntax.json:2:"),
        ("key.json", "{\"layers\": [\n{\"kind\": \"ripples\",\n\"sped\": 1}]}".into(), "key.json:3:"),
    ];
    for (name, text, place) in cases {
        std::fs::write(folder.path().join(name), text).unwrap();
        fails(&[&"check", &folder.path().join(name)], &[place]);
    }
    fails(&[&"check", &"absent.lua"], &["absent.lua"]);
    assert_eq!(succeeds(tarn().args(["check", "pond"])), "pond: ok\n");
}

#[test]
fn a_stray_byte_loads_with_a_warning_that_names_its_line() {
    let script = b"scene.add('image')\n-- caf\xe9\n";
    assert!(Server::new(&[]).load(script).log()[0].starts_with("line 2 has a byte that is not UTF-8"));
    let file = tempfile::Builder::new().suffix(".lua").tempfile().unwrap();
    std::fs::write(&file, script).unwrap();
    let checked = tarn().arg("check").arg(file.path()).output().unwrap();
    assert!(checked.status.success() && String::from_utf8_lossy(&checked.stderr).contains("line 2"));
}
