//! Scenes that are served from files.

use std::fs;
use std::path::Path;

use crate::support::{Server, eventually, fails, json, tarn};

const PAUSED_POND: &str = "scene.set { running = false }\nscene.add('ripples')\n";

fn serve(folder: &Path, files: &[&str]) -> Server {
    Server::start(tarn().args(["--backend", "cpu", "--data-dir", "data"]).args(files).current_dir(folder))
}

#[test]
fn a_mistake_in_one_file_stops_no_scene_at_the_next_start() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let files = ["a.lua", "b.lua", "c.json"];
    files
        .iter()
        .zip([PAUSED_POND, PAUSED_POND, r#"{"running": false}"#])
        .for_each(|(name, text)| write(name, text));
    let mut server = serve(folder.path(), &files);
    server.ids().iter().for_each(|id| drop(server.named(id).step(9).status()));
    assert!(server.stop("INT").success());

    write("b.lua", "scene.add('ripples')\nscene.add(");
    write("c.json", "{");
    let server = serve(folder.path(), &files);
    for (id, error) in [("a", None), ("b", Some("b.lua:2")), ("c", Some("c.json:1"))] {
        let status = server.named(id).status();
        assert_eq!(
            (&status["tick"], status["script_error"].as_str().map(|text| &text[..error.unwrap_or("").len()])),
            (&json!(9), error)
        );
    }
    write("b.lua", PAUSED_POND);
    eventually("it is mended", || server.named("b").status()["script_error"].is_null());
}

#[test]
fn an_empty_file_is_no_scene() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.lua", "a.json", "a.mesh", "a.zip", "a.txt"] {
        fs::write(folder.path().join(name), "").unwrap();
        fails(&[&"check", &folder.path().join(name)], &[name, "empty"]);
    }
    fs::write(folder.path().join("a.lua"), PAUSED_POND).unwrap();
    let server = serve(folder.path(), &["a.lua"]);
    server.send("POST /v1/scenes?format=mesh", "").refused(422, &["empty"]);
    server.named("a").act("ripples", "drop", json!({ "x": 9, "y": 9 }));
    fs::write(folder.path().join("a.lua"), "\n").unwrap();
    eventually("it is refused", || server.named("a").status()["script_error"].is_string());
    assert!(server.named("a").field("ripples", "height").peak() > 0.1);
}

#[test]
fn files_whose_names_an_id_cannot_hold_keep_their_own_saves() {
    let (folder, files) =
        (tempfile::tempdir().unwrap(), ["玄関.lua", "食堂.lua", "my pond.lua", "my+pond.lua"]);
    let mut ids = Vec::new();
    for (ticks, file) in (1..).zip(files) {
        fs::write(folder.path().join(file), PAUSED_POND).unwrap();
        let mut server = serve(folder.path(), &[file]);
        ids.extend(server.ids().into_iter().find(|id| !ids.contains(id)));
        server.named(ids.last().unwrap()).step(ticks);
        server.stop("INT");
    }
    let server = serve(folder.path(), &files);
    assert_eq!((server.ids().len(), &*ids[2]), (4, "my-pond"));
    assert_eq!(
        ids.iter().map(|id| server.named(id).status()["tick"].take()).collect::<Vec<_>>(),
        [1, 2, 3, 4]
    );
}

#[test]
fn a_format_1_save_of_such_a_file_is_still_found() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("data/scenes")).unwrap();
    fs::write(folder.path().join("data/scenes/--.zip"), include_bytes!("../fixtures/format-1.zip")).unwrap();
    for file in ["玄関.lua", "食堂.lua"] {
        fs::write(folder.path().join(file), include_str!("../lua/world.lua")).unwrap();
        let server = serve(folder.path(), &[file]);
        assert_eq!(server.named("--").status()["tick"], 77);
        assert_eq!(server.ids().len(), if file == "玄関.lua" { 1 } else { 2 });
    }
}
