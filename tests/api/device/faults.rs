//! Adapters that can do less, and devices that fail, imitated on Mesa and by a loader that lies.

use std::process::Command;

use tempfile::TempDir;

use crate::support::{Server, Value, eventually, json, succeeds, tarn};

/// A data folder, and a Vulkan loader that fails on request.
struct Faulty(TempDir);

impl Faulty {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let real = succeeds(Command::new("cc").arg("-print-file-name=libvulkan.so.1"));
        succeeds(
            Command::new("cc")
                .args([
                    "-shared",
                    "-fPIC",
                    "-Wall",
                    "-Wextra",
                    "-Werror",
                    "tests/api/fixtures/faulty_vulkan.c",
                    "-o",
                ])
                .arg(folder.path().join("libvulkan.so.1"))
                .args([format!("-DREAL_LOADER={:?}", real.trim()), format!("-DFAULTS={:?}", folder.path())]),
        );
        Self(folder)
    }

    fn serve(&self, backend: &str, patience: &str) -> Server {
        let mut command = tarn();
        command
            .args(["--backend", backend, "--max-device-seconds", patience, "--data-dir"])
            .arg(self.0.path().join("data"));
        let earlier = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
        let server = Server::start(
            command
                .env("WGPU_BACKEND", "vulkan")
                .env("LD_LIBRARY_PATH", format!("{}:{earlier}", self.0.path().display())),
        );
        server.named("demo").send("DELETE", "");
        server
    }

    fn set(&self, fault: &str, is_on: bool) {
        let path = self.0.path().join(fault);
        if is_on { std::fs::write(path, "") } else { std::fs::remove_file(path) }.unwrap();
    }
}

fn pond() -> Value {
    json!({ "id": "pond", "size": [64, 48], "layers": [{ "kind": "ripples", "name": "water" }] })
}

#[test]
#[ignore = "needs a C compiler and Vulkan"]
fn a_failed_draw_shows_in_the_layers_status_and_ends_nothing() {
    for (backend, fault) in [("cpu", "no-textures"), ("cpu", "no-buffers"), ("gpu", "no-textures")] {
        let faulty = Faulty::new();
        let server = faulty.serve(backend, "30");
        let scene = server.scene(pond());
        scene.act("water", "drop", json!({ "x": 30, "y": 20 }));
        scene.step(3);
        faulty.set(fault, true);
        // On the GPU backend the copy to draw is refused too, once no spare texture is left for it.
        scene.get("/frame.png").refused(503, &["out of memory"]);
        let mut socket = scene.socket("");
        assert!(socket.text("error")["detail"].as_str().unwrap().contains("out of memory"));
        assert!(scene.layer("water")["status"]["error"].as_str().unwrap().contains("could not be drawn"));
        server.get("/healthz").ok();

        faulty.set(fault, false);
        assert_eq!(socket.binary().0["tick"], 3, "a paused scene's stream tries again by itself");
        assert_eq!(scene.step(2).status()["error"], Value::Null);
        assert_eq!(scene.layer("water")["status"].get("error"), None);
    }
}

#[test]
#[ignore = "needs a C compiler and Vulkan"]
fn a_scene_that_the_device_cannot_hold_is_refused() {
    let faulty = Faulty::new();
    let server = faulty.serve("gpu", "30");
    faulty.set("no-textures", true);
    server.send_json("POST /v1/scenes", pond()).refused(503, &["out of memory"]);
    faulty.set("no-textures", false);
    server.scene(pond()).step(1).frame("");
}

#[test]
#[ignore = "needs a C compiler and Vulkan"]
fn a_lost_or_hung_device_saves_what_it_can_and_exits() {
    let cases = ["cpu", "gpu"]
        .into_iter()
        .flat_map(|backend| ["lost", "hung", "blocked"].map(|fault| (backend, fault)));
    std::thread::scope(|threads| {
        cases.for_each(|(backend, fault)| drop(threads.spawn(move || lose(backend, fault))))
    });
}

fn lose(backend: &str, fault: &str) {
    let faulty = Faulty::new();
    let mut server = faulty.serve(backend, "4");
    let scene = server.scene(pond());
    scene.send_json("PATCH", json!({ "running": true })).ok();
    scene.act("water", "drop", json!({ "x": 30, "y": 20 }));
    let mut socket = scene.socket("format=none");
    socket.send(json!({ "type": "set", "id": 1, "layer": "water", "params": { "speed": 77 } }));
    socket.text("result");

    faulty.set(fault, true);
    // It may never be answered.
    server.try_send("GET /v1/scenes/pond/frame.png", &[]).ok();
    eventually("it has exited", || server.process.try_wait().unwrap().is_some());
    assert!(!server.process.wait().unwrap().success(), "{backend} {fault}");
    let cause = if fault == "lost" { "device was lost" } else { "--max-device-seconds" };
    assert!(server.log().contains(cause), "{backend} {fault}");

    faulty.set(fault, false);
    let server = faulty.serve(backend, "30");
    let scene = server.named("pond");
    // A thread that never came back from the driver can save nothing more.
    if (backend, fault) != ("gpu", "blocked") {
        assert_eq!(scene.layer("water")["speed"], 77, "{backend} {fault}");
    }
    // What was on the device is as it was last saved.
    assert_eq!(scene.field("water", "height").peak() > 0.0, backend == "cpu", "{backend} {fault}");
}

#[test]
#[ignore = "needs a C compiler and Vulkan"]
fn with_four_storage_textures_water_runs_natively() {
    let faulty = Faulty::new();
    faulty.set("small-board", true);
    let storm_on = |backend: &str| {
        let server = faulty.serve(backend, "30");
        let land = json!({ "kind": "terrain", "grid": [24, 24], "live": [{ "method": "hydraulic" }, { "method": "thermal" }] });
        let scene = server.scene(json!({ "size": [48, 48], "layers": [land, { "kind": "weather", "rain": 600, "onto": "terrain" }] }));
        scene.step(20).frame("");
        (server.get("/v1/info").json()["backend"].take(), scene.field("terrain", "water"))
    };
    let ((chosen, native), (forced, mixed)) = (storm_on("auto"), storm_on("gpu"));
    assert_eq!([chosen, forced], ["cpu", "gpu"]);
    assert!(native.peak() > 0.0 && mixed.distance(&native) < 0.01 * native.peak(), "{mixed:?} {native:?}");
}

/// Mesa's software GL, under a name that passes for hardware.
fn on_some_card(settings: &[(&str, &str)]) -> Command {
    let mut command = tarn();
    command.arg("--in-memory").env("force_gl_renderer", "Some Card").envs(settings.iter().copied());
    command
}

#[test]
#[ignore = "needs Mesa's GL"]
fn without_compute_shaders_solvers_run_natively_and_everything_is_drawn() {
    let old = [
        ("WGPU_BACKEND", "gl"),
        ("MESA_GL_VERSION_OVERRIDE", "3.3"),
        ("MESA_GLES_VERSION_OVERRIDE", "3.0"),
        ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_compute_shader -GL_ARB_shader_storage_buffer_object"),
    ];
    let (server, usual) = (Server::start(&mut on_some_card(&old)), Server::on("cpu"));
    assert_eq!(server.get("/v1/info").json()["backend"], "cpu");
    for preset in ["rain", "storm", "snow", "double-slit", "flag"] {
        let frame = |server: &Server| server.scene(json!({ "preset": preset })).step(5).frame("width=120");
        let (drawn, expected) = (frame(&server), frame(&usual));
        let error: u32 = drawn.iter().zip(expected.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        assert!((error as usize) < drawn.len(), "{preset}: {error}");
    }
    let refusal = on_some_card(&old).args(["--backend", "gpu"]).output().unwrap();
    assert!(
        String::from_utf8_lossy(&refusal.stderr).contains("use --backend cpu") && !refusal.status.success()
    );
}

#[test]
#[ignore = "needs Mesa's GL and Vulkan"]
fn hardware_gl_is_preferred_to_software_vulkan() {
    let only_software = [("VK_LOADER_DRIVERS_SELECT", "*lvp*")];
    let info = Server::start(on_some_card(&only_software).env_remove("WGPU_BACKEND")).get("/v1/info").json();
    assert!(info["adapter"].as_str().unwrap().ends_with("(gl)") && info["backend"] == "gpu", "{info}");
}
