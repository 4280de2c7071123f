//! Several nodes behind HAProxy, with the configuration that ships in `docs/deploy/`.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use crate::support::{Server, eventually, json, png, tarn};

const CONFIGURATION: &str = include_str!("../../docs/deploy/haproxy.cfg");

fn node(folder: &Path, name: &str, address: &str, most_scenes: &str) -> Server {
    let args = [
        "serve",
        "--node",
        name,
        "--listen",
        address,
        "--max-scenes",
        most_scenes,
        "--data-dir",
        name,
        "--assets-dir",
        "assets",
    ];
    Server::start(tarn().args(args).current_dir(folder))
}

/// The shipped configuration for nodes a, b and any more, added as its comment says.
fn configure(folder: &Path, front: &str, nodes: &[&Server]) {
    let mut text = String::new();
    let lines: Vec<_> = CONFIGURATION.lines().collect();
    for run in lines
        .chunk_by(|one, next| one.ends_with("# b") == next.ends_with("# b"))
        .map(|run| run.join("\n") + "\n")
    {
        text += &run;
        if let (true, Some(third)) = (run.ends_with("# b\n"), nodes.get(2)) {
            text += &run
                .replace("server b", "server c")
                .replace("-b ", "-c ")
                .replace("/b ", "/c ")
                .replace("127.0.0.1:7002", &third.address);
        }
    }
    let addresses = [
        ("127.0.0.1:8080", front),
        ("127.0.0.1:7001", &nodes[0].address),
        ("127.0.0.1:7002", &nodes[1].address),
    ];
    std::fs::write(
        folder.join("haproxy.cfg"),
        addresses.iter().fold(text, |text, (shipped, ours)| text.replace(shipped, ours)),
    )
    .unwrap();
}

#[test]
fn ids_start_with_the_nodes_name() {
    let server = Server::new(&["--node", "a"]);
    assert!(server.ids() == ["a-demo"] && server.scene(json!({})).id.starts_with("a-"));
    server.send("POST /v1/scenes?id=ab-lobby", "").refused(422, &["a-ab-lobby"]);
}

#[test]
#[ignore = "needs HAProxy; ./dev test runs it"]
fn scenes_spill_stream_survive_and_move_behind_haproxy() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, any_port) = (scratch.path(), "127.0.0.1:0");
    // Each starts with its demo scene, so a has room for one more and b for three.
    let (a, b) = (node(folder, "a", any_port, "2"), node(folder, "b", any_port, "4"));
    let front = TcpListener::bind(any_port).unwrap().local_addr().unwrap().to_string();
    configure(folder, &front, &[&a, &b]);
    let start_proxy = |args: &[&str]| {
        Server::at(
            &front,
            Command::new("haproxy").args(["-db", "-f", "haproxy.cfg"]).args(args).current_dir(folder),
        )
    };
    let proxy = start_proxy(&[]);
    let answers = |path: &str, status: u16| {
        proxy.try_send(&format!("GET {path}"), &[]).is_ok_and(|answer| answer.status == status)
    };
    eventually("the proxy is up", || answers("/readyz", 200));

    proxy.put_asset("dot.png", png(1, 1, |_, _| [9, 9, 9, 255]));
    let pond = json!({ "size": [16, 16], "layers": [{ "kind": "image", "source": "dot.png" }, { "kind": "ripples" }] });
    let mut scenes: Vec<_> = (0..4).map(|_| proxy.scene(pond.clone())).collect();
    scenes.sort_by_key(|scene| scene.id.clone());
    assert_eq!(scenes.iter().map(|scene| &scene.id[..2]).collect::<Vec<_>>(), ["a-", "b-", "b-", "b-"]);
    assert_eq!(proxy.send_json("POST /v1/scenes", pond.clone()).status, 503);

    // Full is not dead: both nodes stream, and follow an asset that either of them replaces.
    let (on_a, on_b) = (&scenes[0], &scenes[1]);
    let mut sockets = [on_a, on_b].map(|scene| scene.socket("format=rgba"));
    assert!(sockets.iter_mut().all(|socket| socket.binary().1[0] == 9));
    proxy.put_asset("dot.png", png(2, 1, |_, _| [77, 77, 77, 255]));
    assert!(sockets.iter_mut().all(|socket| socket.binary().1[0] == 77));

    let c = node(folder, "c", any_port, "9");
    configure(folder, &front, &[&a, &b, &c]);
    let _reloaded = start_proxy(&["-sf", &proxy.process.id().to_string()]);
    eventually("the third node is in use", || answers("/v1/scenes/c-demo", 200));
    eventually("it takes new scenes", || {
        proxy.try_send("POST /v1/scenes", &[]).is_ok_and(|answer| answer.header("location").contains("/c-"))
    });
    assert_eq!(proxy.scene(json!({ "id": "c-chosen" })).id, "c-chosen");
    scenes.iter().for_each(|scene| assert_eq!(scene.step(1).status()["tick"], 1));
    assert_eq!(sockets[0].binary().0["tick"], 1);

    on_a.set("ripples", json!({ "speed": 33 }));
    let address = a.address.clone();
    drop(a);
    eventually("a's scene fails", || answers(&format!("/v1/scenes/{}", on_a.id), 503));
    on_b.act("ripples", "drop", json!({ "x": 8, "y": 8 }));
    let _a = node(folder, "a", &address, "2");
    eventually("a's scene is back", || answers(&format!("/v1/scenes/{}", on_a.id), 200));
    assert_eq!(on_a.layer("ripples")["speed"], 33);

    let moved = proxy.load_with("id=c-moved", on_b.snapshot());
    assert_eq!(moved.step(9).field("ripples", "height"), on_b.step(9).field("ripples", "height"));
    assert!(c.ids().contains(&moved.id));
}
