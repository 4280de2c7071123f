//! `tarn erode`.

use super::{Folder, hill};
use crate::support::{Server, json, succeeds};

#[test]
fn it_gives_what_the_same_steps_give_on_a_server() {
    for backend in ["cpu", "gpu"] {
        let folder = Folder::new();
        let steps = "--step thermal,talus=20,iterations=5 --step paths,delta=0.001";
        let land = "--grid 40,30 --seed 7 --cell-size 0.1 --set noise.ridged=true";
        folder.run(&format!("erode {land} {steps} --backend {backend} -o @out.json --field flow=@flow.json"));

        let server = Server::on(backend);
        let layer =
            json!({ "kind": "terrain", "grid": [40, 30], "cell_size": 0.1, "noise": { "ridged": true } });
        let scene = server.scene(json!({ "seed": 7, "layers": [layer] }));
        scene.act("terrain", "erode", json!({ "method": "thermal", "talus": 20, "iterations": 5 }));
        scene.act("terrain", "erode", json!({ "method": "paths", "delta": 0.001 }));
        assert_eq!(folder.read_json("out.json"), scene.field("terrain", "height"));
        assert_eq!(folder.read_json("flow.json"), scene.field("terrain", "flow"));
    }
}

#[test]
fn the_default_step_is_rivers() {
    let folder = Folder::new();
    folder.write_json("in.json", &hill(32, 32));
    folder.run("erode @in.json -o @default.json");
    folder.run("erode @in.json -o @rivers.json --step rivers");
    assert_eq!(folder.read_json("default.json"), folder.read_json("rivers.json"));
    assert!(folder.read_json("default.json").distance(&hill(32, 32)) > 1.0);
}

#[test]
fn the_inputs_range_is_widened_only_if_the_result_leaves_it() {
    let folder = Folder::new();
    folder.write("in.r16", [65535u16, 13107].map(u16::to_le_bytes).concat());
    // From 100 and 20, one walk passes the first cell and two pass the second.
    for (delta, range, levels) in [(5, "range 0,100", [62258, 6554]), (20, "range -20,100", [54613, 0])] {
        let said = folder.run(&format!(
            "erode @in.r16 --in-size 2,1 --in-range 0,100 --step paths,delta={delta} -o @out.r16"
        ));
        assert!(said.contains(range), "{said}");
        assert_eq!(folder.read_r16("out.r16"), levels);
    }
}

#[test]
fn further_fields_line_up_with_the_heights() {
    let folder = Folder::new();
    folder.write_json("in.json", &hill(40, 30));
    let fields = "--field height=@again.raw --field flow=@flow.png,scale=log,range=1,50 --field height=@n.png,encoding=normal";
    let said = folder.run(&format!("erode @in.json --step paths --for unity -o @out.raw {fields}"));
    assert!(said.contains("flow.png: 33×33, range 1,50"), "{said}");
    assert_eq!(folder.read("again.raw"), folder.read("out.raw"));
    assert_eq!(folder.picture("n.png").as_rgb8().unwrap().dimensions(), (33, 33));
}

#[test]
fn the_preview_has_the_maps_shape_with_or_without_an_adapter() {
    let folder = Folder::new();
    let line = "erode --grid 32,16 --step paths -o @out.npy --preview @look.png";
    folder.run(line);
    let drawn = folder.picture("look.png").into_rgba8();
    assert_eq!(drawn.dimensions(), (512, 256));
    assert!(drawn.pixels().any(|pixel| pixel[0] != pixel[2]) && drawn[(256, 128)][3] == 255);

    let said = succeeds(folder.command(line).env("WGPU_BACKEND", "none"));
    assert!(said.contains("hillshade"), "{said}");
    assert_eq!(folder.picture("look.png").as_luma8().unwrap().dimensions(), (512, 256));
}

#[test]
fn a_mistake_is_found_before_the_work_and_leaves_nothing() {
    let folder = Folder::new();
    // The first step would take hours.
    let slow = "erode --grid 1024 --step hydraulic,iterations=100000 -o @out.png";
    for (mistake, words) in [
        ("--step thermel", &["--step", "did you mean `thermal`"][..]),
        ("--step thermal,talos=30", &["`talos`", "`talus`"]),
        ("--step thermal,talus=91", &["91", "0 to 90"]),
        ("--step paths,iterations=100001", &["--max-iterations"]),
        ("--field flo=@flow.png", &["--field", "`flow`"]),
        ("--field flow", &["NAME=FILE"]),
        ("--field flow=@out.png", &["two outputs"]),
        ("--field flow=@absent/flow.png", &["cannot write"]),
        ("--preview @look.tif", &["--preview", ".png"]),
        ("--cell-size -1", &["--cell-size", "-1"]),
        ("--in-range 0,1", &["--in-range", "no IN"]),
    ] {
        folder.refuses(&format!("{slow} {mistake}"), words);
    }
}

#[test]
fn a_late_failure_takes_the_earlier_outputs_with_it() {
    let folder = Folder::new();
    folder.write("in.csv", "50000,60000");
    folder.refuses(
        "erode @in.csv --step paths -o @out.npy --field height=@h.png,encoding=terrarium",
        &["h.png", "32767"],
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_output() {
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    succeeds(Command::new("mkfifo").args(folder.arguments("@in.json")));
    let line = "erode @in.json --backend cpu --step hydraulic,iterations=100000 -o @out.png";
    let process = folder.command(line).stderr(Stdio::piped()).spawn().unwrap();
    // Writing to a pipe waits until the command is reading it.
    folder.write_json("in.json", &hill(256, 256));
    succeeds(Command::new("sh").arg("-c").arg(format!("kill -INT {}", process.id())));
    let output = process.wait_with_output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("interrupted"));
    assert_eq!(folder.names().len(), 1);
}
