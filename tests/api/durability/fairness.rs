//! The memory budget and the limits hold against slow clients, guests and large bodies.

use std::io::Write;

use super::{ENDLESS_EROSION, wait_until_busy};
use crate::support::{Server, Socket, eventually, json};

fn small_server(args: &[&str]) -> Server {
    let mut server = Server::new(
        &[&["--backend", "cpu", "--max-memory", "256MiB", "--token", "a", "--view-token", "b"], args]
            .concat(),
    );
    server.headers.push(("authorization", "Bearer a".into()));
    server.named("demo").send("DELETE", "").ok();
    server
}

fn used_megabytes(server: &Server) -> f64 {
    server.figure("tarn_memory_used_bytes") / 1e6
}

#[test]
fn a_viewer_that_stops_reading_loses_events_and_costs_little() {
    let server = small_server(&[]);
    let scene = server
        .load("local map = string.rep('x', 200000) scene.on_tick(function() scene.send('map', map) end)");
    let mut stalled = scene.socket("format=none&token=b");
    assert!(scene.step(1500).status()["script_error"].is_null() && used_megabytes(&server) < 16.0);
    assert!(stalled.text("error")["detail"].as_str().unwrap().contains("dropped"));
}

#[test]
fn viewers_share_one_copy_of_a_large_document() {
    let server = small_server(&[]);
    let lines: String = (0..10_000).map(|node| format!("SINE {node}\n")).collect();
    let scene = server.load(format!("GRID 100 100\n{lines}"));
    let before = [used_megabytes(&server), server.figure("tarn_memory_resident_bytes") / 1e6];
    assert!(before[0] > 40.0, "the effects count as {} MB", before[0]);
    let mut viewers: Vec<_> = (0..100).map(|_| scene.socket("format=none&token=b")).collect();
    assert_eq!(viewers[99].text("scene")["scene"]["layers"][0]["effects"].as_array().unwrap().len(), 10_000);
    assert!(
        used_megabytes(&server) < before[0] + 5.0
            && server.figure("tarn_memory_resident_bytes") / 1e6 < before[1] + 40.0
    );
}

#[test]
fn a_body_is_counted_as_what_it_is_parsed_into() {
    let mut server = small_server(&["--max-handler-seconds", "60"]);
    let scene = server.scene(json!({ "id": "a" }));
    let layers = vec![r#"{"kind":"image"}"#; 230_000].join(",");
    server
        .send("POST /v1/scenes", format!(r#"{{"layers":[{layers}]}}"#))
        .refused(413, &["parsed", "--max-memory"]);
    let numbers = format!("[{}0]", "0,".repeat(600_000));
    scene.send("POST /events/pointer", &numbers).ok();
    scene.send("PUT /script", "local t = { a = {} } for _ = 1, 18 do t = { a = t, b = t } end scene.on('go', function() scene.send('x', t) end)").ok();
    scene.send("POST /events/go", "").refused(422, &["script:1", "--max-memory"]);
    server.headers[0].1 = "Bearer b".into();
    server.named("a").send("POST /events/pointer", &numbers).refused(413, &["view token"]);
}

#[test]
fn guests_cannot_crowd_out_the_owner_or_fill_the_log() {
    let server = small_server(&["--max-streams", "2", "--max-viewers", "3"]);
    let scene =
        server.load("scene.on('pointer', function(pointer) error(pointer.x .. '\\0 scene=lobby') end)");
    let mut guests = [8, 9, 9].map(|width| scene.socket(&format!("width={width}&token=b")));
    assert!(
        Socket::connect(&server.address, &format!("/v1/scenes/{}/ws?width=9&token=b", scene.id)).is_err()
    );
    assert_eq!(scene.socket("width=10&token=a").binary().0["width"], 10);
    for x in 0..300 {
        guests[0].send(json!({ "type": "event", "name": "pointer", "data": { "x": x } }));
        guests[0].text("error");
    }
    let log = server.log();
    assert!(
        log.matches("script:1").count() == 10 && !log.contains('\0') && !log.contains("scene=lobby"),
        "{log}"
    );
}

#[test]
fn a_scene_can_be_watch_only() {
    let mut server = small_server(&[]);
    server.scene(json!({ "id": "a", "size": [8, 8], "touch": false })).event("pointer", json!({}));
    server.headers[0].1 = "Bearer b".into();
    server.named("a").send("POST /events/pointer", "").refused(403, &["touch"]);
    let mut socket = server.named("a").socket("token=b");
    socket.binary();
    socket.send(json!({ "type": "event", "name": "pointer" }));
    assert!(socket.text("error")["detail"].as_str().unwrap().contains("touch"));
}

#[test]
fn a_socket_answers_pings_and_every_command_while_its_scene_is_busy() {
    let server = small_server(&[]);
    let scene = server.scene(json!({ "layers": [{ "kind": "terrain" }] }));
    std::thread::scope(|threads| {
        threads.spawn(|| scene.send("POST /layers/terrain/actions/erode", ENDLESS_EROSION));
        wait_until_busy(&scene);
        let mut socket = scene.socket("format=none&token=a");
        (0..1000).for_each(|id| socket.send(json!({ "type": "event", "id": id, "name": "x" })));
        socket.0.send(tungstenite::Message::Ping("there?".into())).unwrap();
        while socket.0.read().unwrap() != tungstenite::Message::Pong("there?".into()) {}
        scene.send("POST /cancel", "").ok();
        assert!((0..1000).all(|id| socket.text("result")["id"] == id));
    });
}

#[test]
fn stalled_downloads_give_way_when_memory_is_short() {
    let server = small_server(&[]);
    let scene =
        server.scene(json!({ "size": [1500, 1500], "layers": [{ "kind": "ripples", "cell_size": 1 }] }));
    let (idle, mut stalled) = (used_megabytes(&server), Vec::new());
    while used_megabytes(&server) < 228.0 {
        let mut client = std::net::TcpStream::connect(&server.address).unwrap();
        write!(
            client,
            "GET /v1/scenes/{}/layers/ripples/fields/height.f32?token=b HTTP/1.1\r\n\r\n",
            scene.id
        )
        .unwrap();
        client.peek(&mut [0]).unwrap();
        stalled.push(client);
        assert!(stalled.len() < 200, "the budget never filled, from {idle} MB");
    }
    eventually("some are cut off", || used_megabytes(&server) < 224.0);
}

#[test]
fn a_script_near_its_memory_limit_can_still_make_garbage() {
    let server = Server::new(&["--max-script-memory", "32MiB", "--max-load-seconds", "60"]);
    let script = "local live = {} for i = 1, 26 do live[i] = buffer.create(2 ^ 20) end
      for i = 1, 3e6 do live[27] = { i } end print(#live)";
    assert_eq!(server.load(script).log(), ["27"]);
}
