//! The examples in the README and in `docs/`.
//!
//! A `lua` block is a scene script, or an effect if it starts with `return`; a `json` block is a
//! scene document; and a page's `sh` blocks are one session against a fresh server.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Server, json, png, succeeds, tarn};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root().join("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// The files that examples may assume the reader has.
fn readers_files() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let photo = image::load_from_memory(&png(96, 64, |x, y| [(2 * x) as u8, (3 * y) as u8, 150, 255]))
        .unwrap()
        .into_rgb8();
    ["photo.jpg", "lake.jpg"].iter().for_each(|name| photo.save(folder.path().join(name)).unwrap());
    std::fs::write(
        folder.path().join("lake-mask.png"),
        png(96, 64, |_, y| if y > 32 { [255; 4] } else { [0, 0, 0, 255] }),
    )
    .unwrap();
    succeeds(
        tarn().args(["erode", "--grid", "64", "--step", "paths", "-o", "dem.tif"]).current_dir(folder.path()),
    );
    folder
}

#[test]
fn every_script_and_document_runs() {
    let (server, files, mut ran) = (Server::on("cpu"), readers_files(), 0);
    for name in ["photo.jpg", "lake.jpg", "lake-mask.png"] {
        server.put_asset(name, std::fs::read(files.path().join(name)).unwrap());
    }
    for (path, page) in pages() {
        for block in [blocks(&page, "lua"), blocks(&page, "json")].concat() {
            let is_effect = block
                .lines()
                .find(|line| !line.starts_with("--") && !line.is_empty())
                .is_some_and(|line| line.starts_with("return"));
            let using_effect = format!(
                "scene.effect('shown', (function() {block} end)()) scene.add('mesh', {{ effects = {{ {{ type = 'shown', at = 0 }} }} }})"
            );
            let scene = server.load(if is_effect { &using_effect } else { block });
            scene.step(70).event("pointer", json!({ "x": 300, "y": 200, "phase": "down" })).frame("width=64");
            assert_eq!(scene.status()["script_error"], json!(null), "{}", path.display());
            scene.send("DELETE", "").ok();
            ran += 1;
        }
    }
    assert!(ran > 5);
}

#[test]
#[ignore = "needs curl, ffmpeg, Node and Python; ./dev test runs it"]
fn every_shell_session_runs() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_tarn")).parent().unwrap();
    let search_path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    for (path, page) in pages().iter().filter(|(_, page)| !blocks(page, "sh").is_empty()) {
        println!("{}", path.display());
        let (server, files) = (Server::on("cpu"), readers_files());
        // A refusal must fail the session, and Node 20 has its WebSocket client behind a flag.
        let session = "curl() { command curl --silent --show-error --fail --noproxy '*' \"$@\"; }\n\
            node() { command node --experimental-websocket \"$@\"; }\n"
            .to_owned()
            + &blocks(page, "sh").concat();
        let session =
            session.replace("localhost:7878", &server.address).replace("127.0.0.1:7878", &server.address);
        let session = session.replace(" docs/", &format!(" {}/docs/", root().display()));
        succeeds(
            Command::new("bash")
                .args(["-euo", "pipefail", "-c", &session])
                .env("PATH", &search_path)
                .current_dir(files.path()),
        );
    }
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_listed() {
    let readme = std::fs::read_to_string(root().join("README.md")).unwrap();
    for (path, page) in pages() {
        let name = path.strip_prefix(root()).unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(name), "the README does not list {name}");
        let links = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.contains("://")) {
            assert!(path.parent().unwrap().join(link).exists(), "{name} links to {link}");
        }
    }
}
