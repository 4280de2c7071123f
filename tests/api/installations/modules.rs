//! `require`.

use std::path::Path;

use crate::support::{Server, eventually, json, tarn};

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
}

fn with_modules(modules: &[(&str, &str)]) -> (tempfile::TempDir, Server) {
    let folder = tempfile::tempdir().unwrap();
    modules.iter().for_each(|(name, text)| write(folder.path(), name, text));
    let server = Server::new(&["--scripts-dir", folder.path().to_str().unwrap()]);
    (folder, server)
}

#[test]
fn a_module_runs_once_a_load_and_saving_it_reloads_its_users_alone() {
    let (folder, server) = with_modules(&[
        ("lib/rooms/hall.lua", "print('ran') return { speed = require('./base') }"),
        ("lib/rooms/base.lua", "return 50"),
    ]);
    let scene = server.load("scene.add('ripples', { speed = require('rooms/hall').speed }) assert(require('rooms/hall') == require('rooms/hall'))");
    let bystander = server.load("print('loaded')");
    assert!(scene.layer("ripples")["speed"] == 50 && scene.log() == ["ran"]);

    write(folder.path(), "lib/rooms/base.lua", "\nreturn require('later') +");
    eventually("the mistake shows", || {
        scene.status()["script_error"].to_string().contains("lib/rooms/base.lua:2")
    });
    scene.send("POST /restart", "").ok();
    assert_eq!(scene.layer("ripples")["speed"], 50);
    write(folder.path(), "lib/rooms/base.lua", "return require('later')");
    eventually("the gap shows", || scene.status()["script_error"].to_string().contains("no module `later`"));
    write(folder.path(), "lib/later.lua", "return 125");
    eventually("it reloads", || scene.layer("ripples")["speed"] == 125);
    assert!(scene.status()["script_error"].is_null() && bystander.log() == ["loaded"]);
}

#[test]
fn a_snapshot_carries_its_modules_to_a_server_that_has_others() {
    let script = "scene.on('ask', function() scene.reply({ require('house'), require('touch') }) end)";
    let (_folder, home) =
        with_modules(&[("lib/house.lua", "return 'home'"), ("lib/touch.lua", "return 'mine'")]);
    let snapshot = home.load(script).event("ask", json!({})).snapshot();
    let (folder, abroad) = with_modules(&[]);
    let scene = abroad.load(snapshot);
    let answer = || scene.send("POST /events/ask", "").json()["value"].take();
    scene.send("POST /restart", "").ok();
    assert_eq!(answer(), json!(["home", "mine"]));
    write(folder.path(), "lib/touch.lua", "return 'theirs'");
    eventually("the saved file wins", || answer() == json!(["home", "theirs"]));
}

#[test]
fn a_missing_circular_or_failing_module_is_refused_by_name() {
    let (_folder, server) = with_modules(&[
        ("lib/hen.lua", "return require('egg')"),
        ("lib/egg.lua", "return require('hen')"),
        ("lib/faulty.lua", "local x\n\nreturn x.y"),
        ("lib/blank.lua", " "),
        ("lib/sly.lua", "return require('./../secret')"),
        ("lib/endless.lua", "while true do pcall(function() end) end"),
        ("secret.lua", "return 1"),
    ]);
    let refused = |name: &str, words: &[&str]| {
        server.send("POST /v1/scenes?format=lua", format!("require({name:?})")).refused(422, words);
    };
    refused("hens", &["no module `hens`", "did you mean `hen`"]);
    refused("hen", &["lib/hen.lua → lib/egg.lua → lib/hen.lua"]);
    refused("faulty", &["script:1", "lib/faulty.lua:3"]);
    refused("blank", &["lib/blank.lua", "empty"]);
    refused("endless", &["time limit"]);
    refused("./secret", &["run from a file"]);
    for name in ["../secret", "x/../../secret", "/secret", "..\\secret", "C:secret", "", "sly"] {
        refused(name, &["not a module's name"]);
    }
}

#[test]
fn a_served_file_requires_from_beside_it_and_follows_edits_made_while_the_server_was_down() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "hall.lua", "scene.add('ripples', { speed = require('./家') })");
    write(folder.path(), "家.lua", "return 50");
    let start =
        || Server::start(tarn().args(["serve", "hall.lua", "--data-dir", "data"]).current_dir(&folder));
    assert!(start().stop("TERM").success());
    write(folder.path(), "家.lua", "return 60");
    let server = start();
    let scene = server.named("hall");
    assert_eq!(scene.layer("ripples")["speed"], 60);
    scene.send("PUT /snapshot", scene.snapshot()).ok();
    write(folder.path(), "家.lua", "return 65.5");
    eventually("it reloads after a rollback", || scene.layer("ripples")["speed"] == 65.5);

    // The file is refused for a module that comes only later.
    write(folder.path(), "hall.lua", "scene.add('ripples', { speed = require('./next') })");
    eventually("the gap shows", || scene.status()["script_error"].to_string().contains("./next.lua"));
    write(folder.path(), "next.lua", "return 70");
    eventually("it reloads", || scene.layer("ripples")["speed"] == 70);
    scene.send("PUT /script", "require('./next')").refused(422, &["run from a file"]);
}
