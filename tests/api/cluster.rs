//! Several nodes behind HAProxy, with the configuration that ships in `docs/deploy/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use crate::support::{PATIENCE, Server, eventually, json, png, tarn};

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
        // No node has a name to look up, so no name server is needed.
        ("parse-resolv-conf", ""),
    ];
    std::fs::write(
        folder.join("haproxy.cfg"),
        addresses.iter().fold(text, |text, (shipped, ours)| text.replace(shipped, ours)),
    )
    .unwrap();
}

/// Nodes a and b, and a proxy before them. Each node starts with its demo scene.
fn cluster(folder: &Path, most_scenes: [&str; 2]) -> [Server; 3] {
    let any_port = "127.0.0.1:0";
    let (a, b) = (node(folder, "a", any_port, most_scenes[0]), node(folder, "b", any_port, most_scenes[1]));
    let front = TcpListener::bind(any_port).unwrap().local_addr().unwrap().to_string();
    configure(folder, &front, &[&a, &b]);
    let proxy = start_proxy(folder, &front, &[]);
    eventually("the proxy is up", || answers(&proxy, "/readyz", 200));
    [a, b, proxy]
}

fn start_proxy(folder: &Path, front: &str, args: &[&str]) -> Server {
    let mut command = Command::new("haproxy");
    Server::at(front, command.args(["-db", "-f", "haproxy.cfg"]).args(args).current_dir(folder))
}

fn answers(proxy: &Server, path: &str, status: u16) -> bool {
    proxy.try_send(&format!("GET {path}"), &[]).is_ok_and(|answer| answer.status == status)
}

fn connect(server: &Server) -> BufReader<TcpStream> {
    let stream = TcpStream::connect(&server.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    BufReader::new(stream)
}

/// Sends a request on a connection that stays open, and gives the answer's head in lower case.
fn exchange(connection: &mut BufReader<TcpStream>, request: &str) -> String {
    connection.get_mut().write_all(request.as_bytes()).unwrap();
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(connection.read_line(&mut head).unwrap(), 0, "it closed after {head:?}");
    }
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse::<usize>().unwrap()];
    connection.read_exact(&mut body).unwrap();
    head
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
    // With their demo scenes, a has room for one more and b for three.
    let [a, b, proxy] = cluster(folder, ["2", "4"]);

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
    configure(folder, &proxy.address, &[&a, &b, &c]);
    let _reloaded = start_proxy(folder, &proxy.address, &["-sf", &proxy.process.id().to_string()]);
    eventually("the third node is in use", || answers(&proxy, "/v1/scenes/c-demo", 200));
    eventually("it takes new scenes", || {
        proxy.try_send("POST /v1/scenes", &[]).is_ok_and(|answer| answer.header("location").contains("/c-"))
    });
    assert_eq!(proxy.scene(json!({ "id": "c-chosen" })).id, "c-chosen");
    scenes.iter().for_each(|scene| assert_eq!(scene.step(1).status()["tick"], 1));
    assert_eq!(sockets[0].binary().0["tick"], 1);

    on_a.set("ripples", json!({ "speed": 33 }));
    let address = a.address.clone();
    drop(a);
    eventually("a's scene fails", || answers(&proxy, &format!("/v1/scenes/{}", on_a.id), 503));
    let down = on_a.get("");
    assert_eq!(down.header("retry-after"), "1");
    down.refused(503, &["node is down"]);
    on_b.act("ripples", "drop", json!({ "x": 8, "y": 8 }));
    let _a = node(folder, "a", &address, "2");
    eventually("a's scene is back", || answers(&proxy, &format!("/v1/scenes/{}", on_a.id), 200));
    assert_eq!(on_a.layer("ripples")["speed"], 33);

    let moved = proxy.load_with("id=c-moved", on_b.snapshot());
    assert_eq!(moved.step(9).field("ripples", "height"), on_b.step(9).field("ripples", "height"));
    assert!(c.ids().contains(&moved.id));
}

#[test]
#[ignore = "needs HAProxy; ./dev test runs it"]
fn a_large_create_moves_on_from_a_node_that_refuses_it() {
    let scratch = tempfile::tempdir().unwrap();
    let [a, _b, proxy] = cluster(scratch.path(), ["64", "64"]);
    let script = format!("print(1) -- {}", "x".repeat(200_000));
    // The proxy learns of each drain only at its next check, so it tries a with one of the two.
    for _ in 0..3 {
        a.send("DELETE /v1/drain", "").ok();
        eventually("a takes scenes", || {
            let scene = proxy.scene(json!({}));
            scene.send("DELETE", "").ok();
            scene.id.starts_with("a-")
        });
        a.send("PUT /v1/drain", "").ok();
        assert!((0..2).all(|_| proxy.load(&script).id.starts_with("b-")));
    }
}

#[test]
#[ignore = "needs HAProxy; ./dev test runs it"]
fn a_documents_id_picks_its_node_in_every_encoding() {
    let scratch = tempfile::tempdir().unwrap();
    let [_a, _b, proxy] = cluster(scratch.path(), ["64", "64"]);
    // Twice each, since taking turns would be right half the time.
    for index in 0..6 {
        let id = format!("b-{index}");
        let text = format!("\u{feff}{{\"script\": \"print(1) -- \u{2222}\u{122}\", \"id\": \"{id}\"}}");
        let body: Vec<u8> = match index / 2 {
            0 => text.into_bytes(),
            1 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        assert_eq!(proxy.load(body).id, id);
    }
}

#[test]
#[ignore = "needs HAProxy; ./dev test runs it"]
fn each_connection_through_the_proxy_is_one_client() {
    let scratch = tempfile::tempdir().unwrap();
    let [_a, _b, proxy] = cluster(scratch.path(), ["64", "64"]);
    let scene = proxy.load("scene.on('pointer', function(pointer) print(pointer.client) end)");
    let body = r#"{"x": 1, "y": 1, "phase": "move"}"#;
    let request = format!(
        "POST /v1/scenes/{}/events/pointer HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}",
        scene.id,
        body.len()
    );
    let mut connections = [connect(&proxy), connect(&proxy)];
    for turn in 0..20 {
        assert!(exchange(&mut connections[turn % 2], &request).starts_with("http/1.1 200"));
    }
    let clients = scene.log();
    assert_eq!(clients.len(), 20);
    assert!(clients[0] != clients[1] && clients.chunks(2).all(|pair| pair == &clients[..2]), "{clients:?}");
}
