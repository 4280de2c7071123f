//! The WebSocket protocol and MJPEG.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;

use crate::support::{Field, PATIENCE, Scene, Server, Socket, Value, eventually, json, succeeds};

const DRIZZLE: &str = "scene.set { size = { 161, 91 } }
    scene.add('image', { source = 'checker' })
    local pond = scene.add('ripples', { name = 'pond' })
    scene.on_tick(function() pond:drop { x = math.random(161), y = math.random(91) } end)
    scene.on('pointer', function(pointer) print('touched') scene.send('touched', pointer) end)";

fn open_mjpeg(scene: &Scene, query: &str) -> BufReader<TcpStream> {
    let mut stream = TcpStream::connect(&scene.server.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    // HTTP/1.0 keeps chunking out of the way.
    write!(stream, "GET /v1/scenes/{}/stream.mjpeg?{query} HTTP/1.0\r\nHost: localhost\r\n\r\n", scene.id)
        .unwrap();
    BufReader::new(stream)
}

fn next_part(stream: &mut BufReader<TcpStream>) -> Vec<u8> {
    let length: usize =
        stream.lines().find_map(|line| line.unwrap().strip_prefix("Content-Length: ")?.parse().ok()).unwrap();
    let mut part = vec![0; 2 + length];
    stream.read_exact(&mut part).unwrap();
    part.split_off(2)
}

/// Decodes a field as the contract describes it.
fn decode((header, payload): (Value, Vec<u8>)) -> Field {
    let [columns, rows] = ["width", "height"].map(|key| header[key].as_u64().unwrap() as usize);
    let levels: Vec<u16> = match header["format"].as_str().unwrap() {
        "f32" => return Field { columns, rows, values: bytemuck::pod_collect_to_vec(&payload) },
        "u16" => bytemuck::pod_collect_to_vec(&payload),
        _ => {
            let (mut bytes, mut levels) = (Vec::new(), vec![0_u16; columns * rows]);
            flate2::read::ZlibDecoder::new(&payload[..]).read_to_end(&mut bytes).unwrap();
            for index in 0..levels.len() {
                let zigzag = u16::from_le_bytes([bytes[index], bytes[levels.len() + index]]);
                let back = |x: usize, y: usize| {
                    if index % columns >= x && index / columns >= y {
                        levels[index - x - y * columns]
                    } else {
                        0
                    }
                };
                levels[index] = ((zigzag >> 1) ^ (zigzag & 1).wrapping_neg())
                    .wrapping_add(back(1, 0))
                    .wrapping_add(back(0, 1))
                    .wrapping_sub(back(1, 1));
            }
            levels
        }
    };
    let [min, step] = ["min", "step"].map(|key| header[key].as_f64().unwrap());
    let value =
        |&level: &u16| if level == u16::MAX { f32::NAN } else { (min + step * f64::from(level)) as f32 };
    Field { columns, rows, values: levels.iter().map(value).collect() }
}

#[test]
fn a_paused_scene_sends_its_frame_at_once_and_then_only_changes() {
    let server = Server::on("cpu");
    let scene = server.load(DRIZZLE);
    let mut viewers: Vec<_> = (0..5).map(|_| scene.socket("format=rgba&fps=1000")).collect();
    assert_eq!(viewers[0].read().0["scene"]["id"], scene.id);
    for tick in 0..3 {
        for viewer in &mut viewers {
            let (header, pixels) = viewer.binary();
            assert_eq!([&header["tick"], &header["width"], &header["height"]], [tick, 161, 91]);
            assert_eq!(pixels.len(), 161 * 91 * 4);
        }
        // Reading, and a change that changes nothing, are no reason for a frame.
        scene.set("pond", json!({ "speed": 120 })).field("pond", "height");
        assert_eq!([&scene.status()["frames_encoded"], &scene.status()["viewers"]], [tick + 1, 5]);
        scene.step(1);
    }
    assert_eq!(viewers[0].binary().1, scene.frame("").into_raw());
    drop(viewers);
    eventually("nobody is counted", || scene.status()["viewers"] == 0);
}

on_both_backends! {
    fn fields_arrive_within_their_tolerance(server: &Server) {
        let scene = server.load(DRIZZLE);
        for field in [Field::noise(81, 46, 1), Field::from_fn(81, 46, |_, _| 3.0)] {
            scene.put("pond", "height", &field);
            for (query, error) in [("f32", 0.0), ("u16", 2e-5), ("packed", 2e-3), ("packed&tolerance=0.1", 0.1), ("packed&tolerance=0", 2e-5)] {
                assert!(decode(scene.socket(&format!("layer=pond&field=height&format={query}")).binary()).distance(&field) <= error, "{query}");
            }
        }
    }

    fn probes_have_a_row_for_every_tick(server: &Server) {
        let scene = server.load(DRIZZLE);
        let mut socket = scene.socket("layer=pond&field=height&cells=40,20;-5,0.5");
        scene.step(120);
        let (mut ticks, mut last) = (Vec::new(), Value::Null);
        while ticks.len() < 121 {
            let message = socket.text("samples");
            ticks.extend(message["ticks"].as_array().unwrap().iter().map(|tick| tick.as_u64().unwrap()));
            last = message["values"].as_array().unwrap().last().unwrap().clone();
        }
        assert!(ticks.into_iter().eq(0..=120));
        assert_eq!((last[0].as_f64().unwrap() as f32, &last[1]), (scene.field("pond", "height").at(40, 20) as f32, &Value::Null));
    }
}

#[test]
fn no_data_survives_packing() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "layers": [{ "kind": "terrain", "grid": [2, 2] }] }));
    scene.send("PUT /layers/terrain/fields/height.json", "[[0, null], [null, 1]]").ok();
    let values = decode(scene.socket("layer=terrain&format=packed").binary()).values;
    assert!(values[0] == 0.0 && values[1].is_nan() && values[2].is_nan() && values[3] > 0.99);
}

#[test]
fn commands_are_answered_and_seen_by_everyone() {
    let server = Server::on("cpu");
    let scene = server.load(DRIZZLE);
    let [mut one, mut other] = [(); 2].map(|()| scene.step(1).socket("format=none"));
    other.text("scene");
    for (message, word) in [
        (json!([]), "object"),
        (json!({ "type": "evnt", "id": 1 }), "`event`"),
        (json!({ "type": "set", "id": "a", "layer": "pond", "params": { "sped": 1 } }), "`speed`"),
    ] {
        one.send(message.clone());
        let error = one.text("error");
        assert!(error["id"] == message["id"] && error["detail"].as_str().unwrap().contains(word), "{error}");
    }
    one.send(json!({ "type": "event", "name": "x".repeat(5 << 20) }));
    assert!(one.text("error")["detail"].as_str().unwrap().contains("--max-body"));
    one.send(json!({ "type": "action", "id": 7, "layer": "pond", "action": "calm" }));
    assert_eq!(one.text("result"), json!({ "type": "result", "id": 7, "tick": 2, "value": {} }));
    one.send(json!({ "type": "set", "layer": "pond", "params": { "speed": 44 } }));
    assert_eq!(other.text("scene")["scene"]["layers"][1]["speed"], 44);

    one.send(json!({ "type": "event", "name": "pointer", "data": { "x": 3, "client": "forged" } }));
    assert_eq!(other.text("log"), json!({ "type": "log", "tick": 2, "level": "info", "text": "touched" }));
    let first = other.text("event");
    other.send(json!({ "type": "event", "name": "pointer" }));
    assert!(
        first["data"]["x"] == 3
            && first["data"]["client"].is_u64()
            && first["data"]["client"] != other.text("event")["data"]["client"]
    );

    scene.send("DELETE", "").ok();
    assert!(other.text("error")["detail"].as_str().unwrap().contains("deleted"));
}

#[test]
fn a_full_window_draws_nothing_and_an_ack_skips_to_the_newest() {
    let server = Server::on("cpu");
    let scene = server.load(DRIZZLE);
    let mut socket = scene.socket("window=2&fps=1000");
    for tick in 0..2 {
        assert_eq!(socket.binary().0["tick"], tick);
        scene.step(1);
    }
    assert_eq!(scene.step(10).step(10).status()["frames_encoded"], 2);
    socket.send(json!({ "type": "ack" }));
    assert_eq!(socket.binary().0["tick"], 22);
}

#[test]
fn bad_options_are_refused_before_the_handshake() {
    let server = Server::on("cpu");
    for (query, status) in [
        ("format=gif", "422"),
        ("layer=pnd", "404"),
        ("layer=pond&format=png", "422"),
        ("layer=pond&cells=1", "422"),
        ("fps=1e4", "422"),
        ("width=0", "422"),
    ] {
        let refusal = Socket::connect(&server.address, &format!("/v1/scenes/demo/ws?{query}")).err();
        assert!(refusal.as_ref().is_some_and(|refusal| refusal.contains(status)), "{query}: {refusal:?}");
    }
    server.named("demo").get("/ws").refused(400, &["WebSocket"]);
}

#[test]
fn mjpeg_repeats_a_frame_that_is_the_last_for_now() {
    let server = Server::on("cpu");
    let scene = server.load(DRIZZLE);
    let mut stream = open_mjpeg(&scene, "");
    for _ in 0..2 {
        let current = scene.get("/frame.jpg").ok().body;
        assert!(next_part(&mut stream) == current && next_part(&mut stream) == current);
        scene.step(1);
    }
}

#[test]
#[ignore = "needs ffmpeg; ./dev test runs it"]
fn ffmpeg_decodes_the_mjpeg_stream() {
    let server = Server::on("cpu");
    let url =
        format!("http://{}/v1/scenes/{}/stream.mjpeg", server.address, server.load_with("", DRIZZLE).id);
    let sums = succeeds(Command::new("ffmpeg").env_remove("http_proxy").args([
        "-xerror",
        "-i",
        &url,
        "-frames:v",
        "8",
        "-f",
        "framecrc",
        "-",
    ]));
    let frames: std::collections::BTreeSet<_> =
        sums.lines().filter(|line| !line.starts_with('#')).map(|line| line.rsplit(' ').next()).collect();
    assert!(sums.contains("161x91") && frames.len() >= 4, "{sums}");
}

#[test]
fn stalled_viewers_hold_nobody_up_not_even_a_stop() {
    let mut server = Server::on("cpu");
    let scene = server.load_with("", DRIZZLE);
    let stalled: Vec<_> = (0..4)
        .map(|_| (open_mjpeg(&scene, "quality=100&width=640"), scene.socket("format=rgba&width=640")))
        .collect();
    let mut socket = scene.socket("format=rgba&width=640");
    // Each frame is nearly a megabyte, so the others' buffers are long full by the last.
    let ticks: Vec<_> = (0..30).map(|_| socket.binary().0["tick"].as_u64()).collect();
    assert!(ticks.is_sorted_by(|a, b| a < b));
    assert!(server.stop("INT").success());
    drop(stalled);
}
