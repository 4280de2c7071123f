//! Limits, the memory budget, long work, and the figures for operators.

use std::io::{Cursor, Read, Write};
use std::net::TcpStream;
use std::process::Command;

use crate::support::{PATIENCE, Server, Socket, eventually, json, png};

#[test]
fn each_limit_has_a_flag_that_its_refusal_names() {
    let flags = "--max-scenes 2 --max-layers 1 --max-viewers 2 --max-streams 1 --max-side 1000 --max-picture-side 1500 \
        --max-upload 50kB --max-body 2kB --max-assets 100 --max-ticks 9 --max-nesting 8 --max-fps 40 --max-tick-rate 99";
    let server = Server::new(&flags.split_whitespace().collect::<Vec<_>>());
    assert_eq!(server.get("/v1/info").json()["limits"]["upload"], 50_000);
    let scene = server.scene(json!({ "layers": [{ "kind": "image" }] }));
    assert_eq!(server.ids().len(), 1, "the demo has two layers, and so cannot start");
    scene.send_json("POST /layers", json!({ "kind": "ripples" })).refused(422, &["--max-layers"]);
    scene.send_json("PATCH", json!({ "size": [1001, 1] })).refused(413, &["--max-side"]);
    scene.send_json("PATCH", json!({ "tick_rate": 100 })).refused(422, &["--max-tick-rate"]);
    scene.send_json("POST /step", json!({ "ticks": 10 })).refused(422, &["--max-ticks"]);
    scene.send("POST /events/deep", "[[[[[[[[[]]]]]]]]]").refused(413, &["--max-nesting"]);
    scene.send("PUT /script", vec![b' '; 2001]).refused(413, &["--max-body"]);
    scene.get("/stream.mjpeg?fps=41").refused(422, &["--max-fps"]);
    server.send("POST /v1/scenes", vec![b' '; 2001]).refused(413, &["--max-body"]);
    server.send("PUT /v1/assets/a", vec![0; 8 << 20]).refused(413, &["--max-upload"]);
    server.send("PUT /v1/assets/a", png(1501, 1, |_, _| [0; 4])).refused(413, &["--max-picture-side"]);
    server.send("PUT /v1/assets/a", png(20, 20, |x, y| [(x * y) as u8; 4])).refused(413, &["--max-assets"]);

    let first = scene.socket("width=8");
    scene.get("/stream.mjpeg?width=9").refused(503, &["--max-streams"]);
    let _second = scene.socket("width=8");
    scene.get("/stream.mjpeg?width=8").refused(503, &["--max-viewers"]);
    drop(first);
    eventually("the seat is free", || {
        Socket::connect(&server.address, &format!("/v1/scenes/{}/ws?width=8", scene.id)).is_ok()
    });

    server.get("/readyz").ok();
    server.scene(json!({}));
    server.send("POST /v1/scenes", "").refused(503, &["--max-scenes"]);
    server.get("/readyz").refused(503, &["--max-scenes"]);
    server.get("/healthz").ok();
}

#[test]
fn a_picture_past_the_side_limit_is_scaled_down() {
    let server = Server::new(&["--max-side", "100"]);
    server.put_asset("wide.png", png(400, 4, |x, _| if x < 200 { [255; 4] } else { [0, 0, 0, 255] }));
    let frame = server.scene(json!({ "size": [10, 2], "layers": [{ "kind": "image", "source": "wide.png", "fit": "stretch" }] })).frame("");
    assert_eq!([frame[(1, 1)][0], frame[(8, 1)][0]], [255, 0]);
}

#[test]
fn one_budget_covers_scenes_frames_scripts_and_what_uploads_unpack_to() {
    let server = Server::new(&["--max-memory", "64MiB", "--backend", "cpu"]);
    server.named("demo").send("DELETE", "").ok();
    let pond = |side: u32| json!({ "running": false, "size": [side, side], "layers": [{ "kind": "ripples", "cell_size": 1 }] });
    server.send_json("POST /v1/scenes", pond(4000)).refused(413, &["--max-memory"]);
    let scene = server.scene(pond(1000));
    server.send_json("POST /v1/scenes", pond(1000)).refused(503, &["--max-memory"]);
    scene.get("/frame.png?width=8000").refused(413, &["--max-memory"]);
    scene.send("PUT /script", "local _ = string.rep('x', 50e6)").refused(422, &["memory limit"]);

    let mut picture = Vec::new();
    let mut encoder = png::Encoder::new(&mut picture, 16_000, 16_000);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header().unwrap().write_image_data(&vec![0; 32_000_000]).unwrap();
    server.send("PUT /v1/assets/huge.png", &picture).refused(413, &["--max-memory"]);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("scene.json", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&vec![b' '; 80 << 20]).unwrap();
    server.send("POST /v1/scenes", zip.finish().unwrap().into_inner()).refused(413, &["--max-memory"]);

    scene.send("DELETE", "").ok();
    eventually("all of the budget is back", || server.figure("tarn_memory_used_bytes") == 0.0);
}

#[test]
#[cfg(target_os = "linux")]
fn under_a_cap_on_memory_it_refuses_rather_than_dies() {
    let mut capped = Command::new("sh");
    capped.args([
        "-c",
        "ulimit -d 1500000 && exec \"$0\" --in-memory --backend cpu",
        env!("CARGO_BIN_EXE_tarn"),
    ]);
    let server = Server::start(&mut capped);
    assert_eq!(server.get("/v1/info").json()["limits"]["memory"], 1_500_000 * 1024 / 2);
    let pond =
        json!({ "running": false, "size": [2000, 2000], "layers": [{ "kind": "ripples", "cell_size": 1 }] });
    let refusal = (0..20)
        .map(|_| server.send_json("POST /v1/scenes", pond.clone()))
        .find(|answer| answer.status != 201);
    refusal.unwrap().refused(503, &["--max-memory"]);
    server.ids().iter().for_each(|id| assert_eq!(server.named(id).step(1).frame("width=64").width(), 64));
}

#[test]
fn a_request_that_never_finishes_is_hung_up_on() {
    let server = Server::new(&["--max-request-seconds", "0.2"]);
    for (start, answer) in [
        ("", ""),
        ("GET /healthz HTTP/1.1\r\nHo", ""),
        ("POST /v1/scenes HTTP/1.1\r\nContent-Length: 9\r\n\r\n{", "--max-request-seconds"),
    ] {
        let (mut stream, mut said) = (TcpStream::connect(&server.address).unwrap(), String::new());
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(start.as_bytes()).unwrap();
        stream.read_to_string(&mut said).unwrap();
        assert!(said.contains(answer), "{said}");
    }
}

on_both_backends! {
    fn long_work_shows_progress_and_frames_and_can_be_cancelled(server: &Server) {
        let scene = server.scene(json!({ "size": [600, 600], "layers": [{ "kind": "ripples", "cell_size": 1 }] }));
        for (line, status) in [("POST /cancel", 200), ("DELETE", 204)] {
            std::thread::scope(|threads| {
                let work = threads.spawn(|| scene.send_json("POST /step", json!({ "ticks": 1_000_000 })));
                eventually("it is at work", || scene.status()["progress"].is_number());
                let mut socket = scene.socket("width=32");
                assert!(socket.binary().0["tick"].as_u64() < socket.binary().0["tick"].as_u64());
                assert_eq!(server.scene(json!({})).step(5).status()["tick"], 5);
                assert_eq!(scene.send(line, "").status, status);
                work.join().unwrap().refused(409, &["cancelled"]);
            });
        }
    }
}

#[test]
fn a_scene_that_is_too_heavy_slows_itself_and_still_answers() {
    let server = Server::on("cpu");
    let heavy = server
        .load_with("", "scene.set { tick_rate = 1000 } scene.on_tick(function() for _ = 1, 1e6 do end end)");
    eventually("it knows that it is slow", || heavy.status()["pace"].as_f64() < Some(0.9));
    assert!(server.figure(&format!("tarn_scene_pace{{scene=\"{}\"}}", heavy.id)) < 0.9);
    assert_eq!(heavy.send_json("PATCH", json!({ "running": false })).json()["status"]["pace"], json!(null));
}

#[test]
fn operators_get_figures_a_start_up_line_and_draining() {
    let server = Server::new(&["--log-json", "--backend", "cpu"]);
    let mut socket = server.named("demo").step(1).socket("width=64");
    socket.binary();
    for name in [
        "tick_seconds_count",
        "draw_seconds_count",
        "encode_seconds_count",
        "viewers",
        "scenes",
        "memory_resident_bytes",
        "ready",
    ] {
        assert!(server.figure(&format!("tarn_{name}")) >= 1.0, "{name}");
    }
    let lines: Vec<serde_json::Value> =
        server.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let adapter = server.get("/v1/info").json()["adapter"].take();
    assert!(lines.iter().any(|line| line["backend"] == "cpu" && line["adapter"] == adapter), "{lines:?}");

    server.send("PUT /v1/drain", "").ok();
    server.get("/readyz").refused(503, &["draining"]);
    server.send("POST /v1/scenes", "").refused(503, &["draining"]);
    socket.binary();
    server.send("DELETE /v1/drain", "").ok();
    server.get("/readyz").ok();
}
