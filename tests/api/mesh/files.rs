//! Mesh files, as people type them.

use std::fs;

use super::height;
use crate::support::{Server, assert_near, eventually, fails, json, succeeds, tarn};

const PLAIN: &str = "GRID 30 20\nSPRING 900\nMASS 2\nDAMPING 0.25\nANCHOR 3\nEDGES absorb\nSINE 315 7 -2 0.5\nWEIGHT 40\nEQUATION 9 force 5*sin(t)";

#[test]
fn every_way_of_typing_it_gives_the_same_scene() {
    let server = Server::new(&[]);
    let expected = server.scene(json!({ "layers": [{
        "kind": "mesh", "grid": [30, 20], "stiffness": 900, "mass": 2, "damping": 0.25, "anchor": 3, "edges": "absorb",
        "effects": [
            { "type": "sine", "at": 315, "frequency": 7, "amplitude": -2, "phase": 0.5 },
            { "type": "weight", "at": 40 },
            { "type": "equation", "at": 9, "force": "5*sin(t)" },
        ],
    }] }));
    let (settings, effects) = PLAIN.split_at(PLAIN.find("SINE").unwrap());
    let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        PLAIN.into(),
        PLAIN.to_lowercase(),
        PLAIN.to_uppercase(),
        format!("\u{feff}# a tank\r\n\r\n{}\r\n", PLAIN.replace('\n', "  # why\r\n\t")),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace(' ', "\t"),
        PLAIN.replace(' ', "\u{a0}"),
        PLAIN.replace(' ', ", "),
        PLAIN.replace("30 20", "30x20").replace("-2 0.5", "−2.0 +.5").replace("900", "9E2"),
        format!("{effects}\n{settings}"),
    ];
    for body in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            server.load(&body).document()["layers"],
            expected.document()["layers"],
            "{}",
            String::from_utf8_lossy(&body)
        );
    }
}

#[test]
fn an_error_names_its_line() {
    let server = Server::new(&[]);
    for (statement, words) in [
        ("SINE 5050", &["5050", "10×10"][..]),
        ("SINUS 5", &["`sinus`", "`sine`"]),
        ("SINE", &["node index"]),
        ("SINE 5.5", &["5.5", "whole"]),
        ("SINE 5 fast", &["`frequency`", "`fast`"]),
        ("SINE 5 nan", &["`nan`"]),
        ("WEIGHT 5 1 2", &["2 values", "mass"]),
        ("DAMPING 0,5", &["`0,5`", "0.5"]),
        ("DAMPING -1", &["-1"]),
        ("SPRING 1e30", &["substeps"]),
        ("EDGES absorbe", &["`absorb`"]),
        ("GRID 10", &["columns and rows"]),
        ("EQUATION 5 height 1 +", &["Lua expression"]),
    ] {
        let answer = server.send("POST /v1/scenes", format!("GRID 10 10\n\n{statement}\nWEIGHT 1"));
        answer.refused(422, &[&["mesh:3:"], words].concat());
    }
    server.send("POST /v1/scenes", "# a tankGRID 10 10").refused(422, &["--data-binary"]);
}

#[test]
fn lua_is_not_taken_for_a_mesh_file() {
    let server = Server::new(&[]);
    for script in [
        "local mass = 1",
        "mass = 1",
        "grid = {} print(#grid)",
        "print 'x'",
        "print -- #\n'x'",
        "type A = number",
        "do end",
    ] {
        assert_eq!(server.load(script).document()["script"], script);
    }
}

#[test]
fn a_file_is_checked_served_and_followed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tank.mesh");
    fs::write(&file, "GRID 10 10\nSINE 100").unwrap();
    fails(&[&"check", &file], &["tank.mesh:2:", "100"]);
    fs::write(&file, "GRID 10 10\nSINE 55 2").unwrap();
    succeeds(tarn().arg("check").arg(&file));

    let server = Server::new(&[file.to_str().unwrap()]);
    let scene = server.named("tank");
    scene.send_json("PATCH", json!({ "running": false })).ok();
    fs::write(&file, "GRID 10 10\nWEIGHT 3\nSINE 55 2").unwrap();
    eventually("the file is reloaded", || scene.layer("mesh")["effects"][0]["type"] == "weight");
    let time = scene.step(20).status()["time"].as_f64().unwrap();
    assert_near(height(&scene).at(5, 5), (2.0 * time).sin(), 1e-6);
}

#[test]
fn it_states_shapes_and_what_is_shown() {
    let server = Server::new(&[]);
    let text = "AVERAGING 2\nSHOW Intensity\nCELL_SIZE 0.5\nUNIT µm\nSOURCE line 1 0 1 99 3 0.5\nSource node 5, 6
        STATIONARY LINE 9 0 20 50 width 2.5\nMEDIUM polygon 30 10, 60 10, 45 40: 0.7\nABSORBER outside circle 50 50 45
        MEDIUM ellipse 50 70 9 4\nEQUATION rect 0 0 9 9 damping x / 2";
    let expected = server.scene(json!({ "layers": [{
        "kind": "mesh", "averaging": 2, "show": "intensity", "cell_size": 0.5, "unit": "µm",
        "effects": [
            { "type": "source", "at": { "line": [1, 0, 1, 99] }, "hertz": 3, "amplitude": 0.5 },
            { "type": "source", "at": [5, 6] },
            { "type": "stationary", "at": { "line": [9, 0, 20, 50], "width": 2.5 } },
            { "type": "medium", "at": { "polygon": [[30, 10], [60, 10], [45, 40]] }, "speed": 0.7 },
            { "type": "absorber", "at": { "outside": { "circle": [50, 50, 45] } } },
            { "type": "medium", "at": { "ellipse": [50, 70, 9, 4] } },
            { "type": "equation", "at": { "rect": [0, 0, 9, 9] }, "damping": "x / 2" },
        ],
    }] }));
    assert_eq!(server.load(text).document()["layers"], expected.document()["layers"]);
    for (statement, words) in [
        ("SOURCE lime 1 2 3 4", &["`lime`", "`line`"][..]),
        ("SOURCE line 1 2 3", &["`line` takes", "missing"]),
        ("MEDIUM polygon 1 1 5 1 5 5 0.5", &["`:`"]),
        ("ABSORBER circle 500 500 3", &["circle", "covers no node"]),
    ] {
        server
            .send("POST /v1/scenes", format!("GRID 10 10\n{statement}"))
            .refused(422, &[&["mesh:2:"], words].concat());
    }
}
