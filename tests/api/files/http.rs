//! Exporting and importing through the server.

use super::hill;
use crate::support::{Field, Scene, Server, assert_near, json};

const HEIGHT: &str = "/layers/terrain/fields/height";

fn terrain(server: &Server) -> Scene<'_> {
    server.scene(json!({ "layers": [{ "kind": "terrain", "grid": [4, 4] }] }))
}

#[test]
fn every_format_comes_back_at_any_shape() {
    let server = Server::on("cpu");
    let (from, to) = (terrain(&server), terrain(&server));
    for (columns, rows) in [(5, 3), (3, 5), (1, 1), (1, 9)] {
        let land = hill(columns, rows);
        from.put("terrain", "height", &land);
        let size = format!("size={columns},{rows}");
        for (file, tolerance) in [
            ("npy", 0.0),
            ("json", 0.0),
            ("CSV", 0.0),
            ("exr", 0.0),
            ("tif", 0.0),
            ("asc", 0.0),
            (&format!("f32?{size}"), 0.0),
            (&format!("raw?{size}&range=0,2000&endian=big&flip=true"), 0.016),
            ("png?range=0,2000", 0.016),
            ("png?encoding=terrarium", 0.002),
            ("png?encoding=terrain-rgb", 0.051),
            ("bmp?range=0,2550", 5.0),
            ("jpg?range=0,2550", 40.0),
        ] {
            to.send(&format!("PUT {HEIGHT}.{file}"), from.get(&format!("{HEIGHT}.{file}")).ok().body).ok();
            let error = to.field("terrain", "height").distance(&land);
            assert!(error <= tolerance, "{file} at {columns}×{rows} is off by {error}");
        }
    }
}

#[test]
fn an_answer_states_its_tick_size_and_range() {
    let server = Server::on("cpu");
    let scene = terrain(&server);
    scene.send(&format!("PUT {HEIGHT}.json"), "[[-2.5, null, 40]]").ok();
    scene.step(3);
    for (file, expected) in [
        ("npy", ["3", "3", "1", "-2.5", "40"]),
        ("png?range=-10,100&size=6,2", ["3", "6", "2", "-10", "100"]),
    ] {
        let answer = scene.get(&format!("{HEIGHT}.{file}")).ok();
        assert_eq!(
            ["tick", "width", "height", "min", "max"].map(|name| answer.header(&format!("tarn-{name}"))),
            expected
        );
    }
}

#[test]
fn terrain_takes_its_cell_size_and_place_from_the_file() {
    let server = Server::on("cpu");
    let scene = terrain(&server);
    let file =
        "ncols 2\nnrows 1\nxllcorner 559705\nyllcorner 4380220\ncellsize 3\nNODATA_value 0\n0 1700.5\n";
    scene.send(&format!("PUT {HEIGHT}.asc"), file).ok();
    assert_near(scene.layer("terrain")["status"]["cell_size"].as_f64().unwrap(), 3.0, 0.0);
    assert_eq!(scene.get(&format!("{HEIGHT}.asc")).ok().text(), file);
}

#[test]
fn another_layer_gets_the_map_resampled() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "size": [8, 2], "layers": [{ "kind": "ripples" }] }));
    scene.send("PUT /layers/ripples/fields/height.csv", "0,4").ok();
    assert_eq!(scene.field("ripples", "height").values, [0.0, 1.0, 3.0, 4.0]);
}

#[test]
fn a_refused_file_changes_nothing() {
    let server = Server::new(&["--backend", "cpu", "--max-memory", "128MiB"]);
    let scene = terrain(&server);
    let before: Field = scene.field("terrain", "height");
    let whole = scene.get(&format!("{HEIGHT}.png")).ok().body;
    scene
        .send(&format!("PUT {HEIGHT}.png"), &whole[..whole.len() / 2])
        .refused(400, &["height.png", "cut off"]);
    scene.send(&format!("PUT {HEIGHT}.raw"), [0; 6]).refused(422, &["square", "`size`"]);
    scene.send(&format!("PUT {HEIGHT}.csv?range=0,1"), "1").refused(422, &["`range`"]);
    scene.send(&format!("PUT {HEIGHT}.asc"), "ncols 9000 nrows 1 cellsize 1").refused(413, &["8193"]);

    // A PNG of a few bytes that would unpack to 128 MB.
    let mut bomb = Vec::new();
    let mut encoder = png::Encoder::new(&mut bomb, 8000, 8000);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    scene.send(&format!("PUT {HEIGHT}.png"), bomb).refused(413, &["--max-memory"]);
    assert_eq!(scene.field("terrain", "height"), before);
}
