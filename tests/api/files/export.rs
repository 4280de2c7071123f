//! `tarn export`, tiles and textures.

use super::{Folder, hill};
use crate::support::{Field, Picture, Server, json};

const ISLAND: &str = r#"
    local land = scene.add("terrain", { grid = { 90, 90 }, noise = { island = 1 }, sea_level = -0.5 })
    land:on_start(function() land:erode {} end)"#;

fn warnings(folder: &Folder, line: &str) -> String {
    let output = folder.command(line).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_script_becomes_a_height_map_and_textures_in_tiles_that_meet() {
    let folder = Folder::new();
    folder.write("island.lua", ISLAND);
    let fields = "--field terrain.height=@h%x%y.raw --field terrain.wear=@wear%x%y.png \
                  --field terrain.height=@splat%x%y.png,encoding=splat --field terrain.height=@all.glb";
    let said = folder
        .run(&format!("export @island.lua --set terrain.grid=120,120 --for unity --tiles 2,2 {fields}"));
    assert!(
        said.contains("2×2 tiles of 65×65") && said.matches("Unity: resolution 65").count() == 1,
        "{said}"
    );
    // Unity's rows run from the bottom.
    let [first, right, below] = ["h00", "h10", "h01"].map(|name| folder.read_r16(&format!("{name}.raw")));
    assert!((0..65).all(|row| first[65 * row + 64] == right[65 * row]) && first[..65] == below[65 * 64..]);
    for name in ["wear", "splat"] {
        let [first, below] =
            ["00", "01"].map(|tile| folder.picture(&format!("{name}{tile}.png")).into_rgba16());
        assert!(first.dimensions() == (65, 65) && (0..65).all(|x| first[(x, 64)] == below[(x, 0)]), "{name}");
    }
    assert_eq!(folder.names().len(), 14);
}

#[test]
fn plain_tiles_keep_every_value_and_their_place() {
    let (folder, land) = (Folder::new(), hill(10, 7));
    folder.write_json("in.json", &land);
    folder.run("convert @in.json --tiles 2,1 -o @%x.json");
    assert_eq!(folder.read_json("1.json"), Field::from_fn(5, 7, |x, y| land.at(5 + x as usize, y as usize)));
    folder.run("convert @in.json --tiles 2,1 --cell-size 10 -o @%x.asc");
    assert!(folder.read("1.asc").starts_with(b"ncols 5\nnrows 7\nxllcorner 50\nyllcorner 0\n"));
    folder.refuses("convert @in.json --tiles 2,2 -o @%x.png", &["%y"]);
    folder.refuses("convert @in.json --tiles 20,1 -o @%x.png", &["too few"]);
}

#[test]
fn frames_are_those_of_a_server_and_share_one_range() {
    let folder = Folder::new();
    let document =
        json!({ "layers": [{ "kind": "terrain", "grid": [16, 16], "live": [{ "method": "paths" }] }] });
    folder.write("scene.json", document.to_string());
    let fields = "--field terrain.wear=@%02d.json --field terrain.wear=@%02d.r16";
    folder.run(&format!("export @scene.json --backend cpu --seed 3 --at 0.5 --duration 1 --fps 2 {fields}"));
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "seed": 3, "layers": document["layers"] }));
    assert_eq!(folder.read_json("01.json"), scene.step(60).field("terrain", "wear"));
    let [first, last] = ["00.r16", "01.r16"].map(|name| folder.read_r16(name).into_iter().max().unwrap());
    assert!(first < 50_000 && last == 65535, "{first} {last}");
}

#[test]
fn a_wrong_export_is_refused_and_leaves_nothing() {
    let folder = Folder::new();
    folder.write("island.lua", ISLAND);
    for (flags, words) in [
        ("--field height=@a.png", &["LAYER.FIELD=FILE"][..]),
        ("--field terain.height=@a.png", &["did you mean `terrain`"]),
        ("--field terrain.height=@a.png --field terrain.hight=@b.png", &["did you mean `height`"]),
        ("--field terrain.height=@a.png --field terrain.wear=@a.png", &["two outputs"]),
        ("--field terrain.height=@a.png --duration 1", &["%04d"]),
        ("--field terrain.height=@a.png --tiles 2,2", &["%x"]),
        ("--field terrain.height=@a.png --for unity", &["r16/raw"]),
        ("--field terrain.height=@a.png,strength=2", &["`strength`"]),
        ("--field terrain.height=@a.jpg,encoding=splat", &["png"]),
    ] {
        folder.refuses(&format!("export @island.lua {flags}"), words);
    }
}

#[test]
fn sidecars_are_found_and_doubts_are_told() {
    let folder = Folder::new();
    folder.write_json("in.json", &hill(64, 36));
    folder.run("convert @in.json -o @plain.tif");
    folder.write("plain.TFW", "30\r\n0\r\n0\r\n-30\r\n500015\r\n5001185\r\n");
    folder.write("plain.prj", r#"PROJCS["UTM",UNIT["metre",1],AUTHORITY["EPSG","32632"]]"#);
    assert_eq!(warnings(&folder, "convert @plain.tif -o @placed.tif"), "");
    folder.run("convert @placed.tif -o @out.asc");
    assert!(folder.read("out.asc").starts_with(b"ncols 64\nnrows 36\nxllcorner 500000\nyllcorner 5000120\n"));
    assert!(String::from_utf8(folder.read("out.prj")).unwrap().contains("UTM zone 32N"));

    folder.run("convert @in.json -o @wide.r16");
    assert!(warnings(&folder, "convert @wide.r16 -o @back.npy").contains("--in-size"));
    let paths = "erode @in.json -o @cut.npy --step paths,delta=1";
    assert!(
        warnings(&folder, paths).contains("max_depth=")
            && warnings(&folder, &format!("{paths},max_depth=9")).is_empty()
    );
}

#[test]
fn textures_show_the_land_as_a_frame_does_and_wrap_with_it() {
    let server = Server::on("cpu");
    let layer = json!({ "kind": "terrain", "grid": [96, 96], "tileable": true, "sea_level": -0.5, "exaggeration": 0 });
    let scene = server.scene(json!({ "size": [96, 96], "layers": [layer] }));
    scene.act("terrain", "erode", json!({}));
    let texture = |query: &str| -> Picture {
        let file = scene.get(&format!("/layers/terrain/fields/height.png?{query}")).ok().body;
        image::load_from_memory(&file).unwrap().into_rgba8()
    };
    // With no exaggeration all land is level, and lit almost white.
    for palette in ["natural", "desert", "height", "erosion", "flow"] {
        let frame = scene.set("terrain", json!({ "palette": palette })).frame("");
        let worst =
            frame.iter().zip(texture("encoding=color").iter()).map(|(lit, unlit)| lit.abs_diff(*unlit)).max();
        assert!(
            worst < Some(if ["natural", "desert"].contains(&palette) { 24 } else { 2 }),
            "{palette}: {worst:?}"
        );
    }
    let heights = scene.set("terrain", json!({ "exaggeration": 1 })).field("terrain", "height");
    let splat = texture("encoding=splat");
    assert!(
        splat.pixels().all(|weights| weights.0.iter().map(|&weight| u32::from(weight)).sum::<u32>() == 255)
    );
    assert!((0..4).all(|material| splat.pixels().any(|weights| weights[material] > 200)));

    let part = texture("encoding=splat&region=10,20,40,40");
    assert_eq!(part[(20, 20)], splat[(30, 40)]);

    let (across, down) = (heights.at(1, 0) - heights.at(95, 0), heights.at(0, 1) - heights.at(0, 95));
    let normal = [-10.0 * across, 10.0 * down, 1.0];
    let length = normal.iter().map(|part| part * part).sum::<f64>().sqrt();
    assert_eq!(
        texture("encoding=normal&strength=20")[(0, 0)].0[..3],
        normal.map(|part| (128.0 + 127.5 * part / length) as u8)
    );
    let unity = scene.get("/layers/terrain/fields/height.raw?for=unity").ok();
    assert!(
        unity.header("tarn-remark").contains("resolution 129")
            && unity.body[..258] == unity.body[128 * 258..]
    );
}
