//! What ticks and frames ask of the device. The counts need no real GPU, and decide the speed on one.

use super::quiet;
use crate::support::{Server, eventually, json};

const PRESETS: [&str; 7] = ["pond", "rain", "snow", "interference", "storm", "koi", "boats"];

/// Submissions, allocations and waits for each round of `work`, once that is under way.
fn per_round(server: &Server, work: impl Fn()) -> [f64; 3] {
    const ROUNDS: u8 = 8;
    let counts = || {
        ["submissions", "allocations", "waits"].map(|name| server.figure(&format!("tarn_gpu_{name}_total")))
    };
    (0..4).for_each(|_| work());
    let before = counts();
    (0..ROUNDS).for_each(|_| work());
    let after = counts();
    [0, 1, 2].map(|index| (after[index] - before[index]) / f64::from(ROUNDS))
}

#[test]
fn gpu_ticks_stay_on_the_device() {
    let server = quiet("gpu");
    for preset in PRESETS {
        let scene = server.scene(json!({ "preset": preset, "size": [160, 90] }));
        scene.step(90);
        let [submissions, allocations, waits] = per_round(&server, || _ = scene.step(10));
        // The one wait is for the weather's status in the answer.
        assert!(
            submissions <= 12.0 && allocations <= 1.0 && waits <= 1.0,
            "{preset}: {submissions} {allocations} {waits}"
        );
        scene.send("DELETE", "").ok();
    }
    assert!(server.figure("tarn_gpu_submissions_total") > 0.0);
}

on_both_backends! {
    fn a_steady_frame_allocates_nothing_and_compiles_nothing(server: &Server) {
        server.named("demo").send("DELETE", "");
        for preset in ["rain", "double-slit", "storm", "boats"] {
            let scene = server.scene(json!({ "preset": preset, "size": [160, 90] }));
            scene.step(60).frame("");
            let programs = server.figure("tarn_programs_compiled_total");
            let [submissions, allocations, _] = per_round(server, || drop(scene.step(1).frame("")));
            assert!(submissions >= 1.0 && allocations < 0.5, "{preset}: {submissions} {allocations}");
            assert!(programs > 0.0 && server.figure("tarn_programs_compiled_total") <= programs + 1.0, "{preset}");
            scene.send("DELETE", "").ok();
        }
    }

    fn the_budget_counts_what_is_really_held(server: &Server) {
        server.named("demo").send("DELETE", "");
        let used = || server.figure("tarn_memory_used_bytes");
        let with_frame = |layers: usize, layer: serde_json::Value| {
            let named = |index: usize| {
                let mut layer = layer.clone();
                layer["name"] = json!(format!("layer{index}"));
                layer
            };
            let scene = server.scene(json!({ "size": [500, 500], "layers": (0..layers).map(named).collect::<Vec<_>>() }));
            scene.frame("");
            let bytes = used();
            scene.send("DELETE", "").ok();
            eventually("all of the budget is back", || used() == 0.0);
            bytes
        };
        // Each keeps a picture of its own, of 1 MB, and adds a line to the document.
        let picture = json!({ "kind": "image", "source": "checker" });
        assert!((5e6..5.002e6).contains(&(with_frame(7, picture.clone()) - with_frame(2, picture))));
        // They take turns with one depth buffer.
        let mesh = json!({ "kind": "mesh", "grid": [8, 8] });
        assert!(with_frame(12, mesh.clone()) - with_frame(2, mesh) < 1e6);
    }
}

#[test]
fn a_program_made_at_run_time_is_compiled_once() {
    let server = quiet("gpu");
    let compiled_for = |edges: &str| {
        let before = server.figure("tarn_programs_compiled_total");
        server.scene(json!({ "size": [8, 8], "layers": [{ "kind": "ripples", "edges": edges }] })).step(1);
        server.figure("tarn_programs_compiled_total") - before
    };
    assert!(compiled_for("wrap") >= 1.0);
    assert_eq!([compiled_for("free"), compiled_for("wrap"), compiled_for("free")], [1.0, 0.0, 0.0]);
}

#[test]
fn gpu_fields_are_streamed_and_exported_without_the_scene_waiting() {
    let server = quiet("gpu");
    let scene = server.scene(json!({ "layers": [{ "kind": "terrain", "grid": [48, 32], "live": [{ "method": "thermal", "talus": 1 }] }] }));
    let [_, _, waits] = per_round(&server, || {
        assert!(scene.step(1).field("terrain", "wear").peak() > 0.0);
        assert_eq!(scene.socket("layer=terrain").binary().1.len(), 4 * 48 * 32);
    });
    assert_eq!(waits, 0.0);
}
