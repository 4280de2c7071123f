//! Every loop can be reached by a limit or a cancel.

use super::{saving_in, wait_until_busy};
use crate::support::{Server, eventually, json};

const LONG_STRINGS: &str = "local a = string.rep('a', 1e7) local b = a .. 'b'\n";

#[test]
fn loops_inside_the_interpreter_have_a_time_limit() {
    let server = Server::on("cpu");
    for body in [
        "local t = table.create(1e6, a) for i = 1, #t, 2 do t[i] = b end table.sort(t)".to_owned(),
        "local t = table.create(4e6, 1) table.sort(t, rawequal) table.sort(t, rawequal)".into(),
        "table.foreachi(table.create(1e6, a), print)".into(),
        format!("local c {}", "c = a < b ".repeat(200_000)),
        format!("local c pcall(function() {} end) while true do end", "c = a .. b ".repeat(20_000)),
    ] {
        let scene = server.load(format!("scene.on('go', function()\n{LONG_STRINGS}{body}\nend)"));
        scene.send("POST /events/go", "").refused(422, &["script:3", "time limit"]);
        scene.send("DELETE", "").ok();
    }
}

#[test]
fn a_large_script_is_compiled_within_the_time_limit() {
    let long = format!("local a = 0\n{}", "a += 1\n".repeat(500_000));
    let server = Server::on("cpu");
    assert_eq!(server.load(format!("{long}print(a)")).log(), ["500000"]);
    server.send("POST /v1/scenes", format!("{long}a = = 1")).refused(422, &["script:500002"]);
    Server::new(&["--max-load-seconds", "0.01"])
        .send("POST /v1/scenes", long)
        .refused(422, &["compiling", "--max-load-seconds"]);
}

#[test]
fn a_long_tick_or_handler_can_be_cancelled() {
    let server = Server::on("cpu");
    let drops = "local pond = scene.add('ripples', { cell_size = 1 })
      scene.on('go', function() for _ = 1, 10000 do pond:drop { x = 1500, y = 1500, radius = 1500 } end end)";
    let land = json!({ "kind": "terrain", "grid": [2048, 2048], "live": [{ "method": "rivers", "iterations": 1000 }] });
    let stiff = json!({ "kind": "ripples", "cell_size": 1, "speed": 39_000 });
    for (document, line, status) in [
        (json!({ "layers": [land] }), "POST /step", 409),
        (json!({ "size": [8000, 6000], "layers": [stiff] }), "POST /step", 409),
        (json!({ "size": [3000, 3000], "script": drops }), "POST /events/go", 422),
    ] {
        let scene = server.scene(document);
        std::thread::scope(|threads| {
            let work = threads.spawn(|| scene.send(line, ""));
            wait_until_busy(&scene);
            assert_eq!(scene.send("POST /cancel", "").json()["cancelled"], true);
            work.join().unwrap().refused(status, &["cancelled"]);
        });
        scene.send("DELETE", "").ok();
    }
}

#[test]
fn deleting_a_scene_abandons_its_frame() {
    let server = Server::on("cpu");
    let scene =
        server.scene(json!({ "layers": [{ "kind": "weather", "clouds": 0, "max_particles": 1_000_000 }] }));
    scene.act(
        "weather",
        "emit",
        json!({ "kind": "snow", "x": 480, "y": 200, "mass": 100_000, "count": 1_000_000 }),
    );
    let before = server.figure("tarn_gpu_submissions_total");
    std::thread::scope(|threads| {
        let frame = threads.spawn(|| scene.get("/frame.jpg"));
        eventually("it is being drawn", || server.figure("tarn_gpu_submissions_total") > before + 3.0);
        scene.send("DELETE", "").ok();
        frame.join().unwrap().refused(404, &["deleted"]);
    });
}

#[test]
fn a_stop_cuts_a_long_tick_short_and_saves() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = saving_in(folder.path(), &[]);
    let land = json!({ "kind": "terrain", "grid": [1024, 1024], "live": [{ "method": "rivers", "iterations": 1000 }] });
    wait_until_busy(&server.scene(json!({ "id": "kept", "running": true, "layers": [land] })));
    assert!(server.stop("TERM").success());
    assert_eq!(saving_in(folder.path(), &[]).named("kept").status()["tick"], 1);
}
