//! `tarn convert`.

use super::{Folder, hill};
use crate::support::Field;

#[test]
fn a_stretched_file_keeps_its_range_and_says_so() {
    let folder = Folder::new();
    let levels = [1000u16, 2000, 3000, 40000];
    folder.write("in.raw", levels.map(u16::to_be_bytes).concat());
    let said = folder.run("convert @in.raw --in-endian big --in-range -50,450 -o @out.png");
    assert!(said.contains("range -50,450"), "{said}");
    assert_eq!(folder.picture("out.png").as_luma16().unwrap().as_raw(), &levels);
    folder.run("convert @out.png --flip -o @out.r16");
    assert_eq!(folder.read_r16("out.r16"), [3000, 40000, 1000, 2000]);
}

#[test]
fn oblong_cells_keep_their_shape_for_engines_and_normals() {
    let folder = Folder::new();
    // It slopes at 45 degrees both ways.
    let header = "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ndx 10\ndy 40\n";
    folder.write("in.asc", format!("{header}0 10 20\n40 50 60\n80 90 100\n"));
    let said = folder.run("convert @in.asc -o @out.raw --for unity");
    assert!(said.contains("width 20,") && said.contains("length 80"), "{said}");
    folder.run("convert @in.asc -o @normal.png --encoding normal");
    let [red, green, _] = folder.picture("normal.png").into_rgb8()[(1, 1)].0;
    assert_eq!((red, green), (54, 201));
}

#[test]
fn engines_get_their_size_row_order_and_settings() {
    let folder = Folder::new();
    // It falls from 1,024 m at the top to 512 m at the bottom.
    folder.write_json("in.json", &Field::from_fn(120, 101, |_, row| 1024.0 - 5.12 * row));

    let said = folder.run("convert @in.json -o @unreal.png --for unreal");
    assert!(said.contains("Z scale 100, Z location 76800"), "{said}");
    let unreal = folder.picture("unreal.png").into_luma16();
    assert_eq!((unreal.dimensions(), unreal[(0, 0)].0, unreal[(0, 126)].0), ((127, 127), [65535], [0]));

    let said = folder.run("convert @in.json -o @unity.raw --for unity");
    assert!(said.contains("height 512, Y position 512"), "{said}");
    let unity = folder.read_r16("unity.raw");
    assert_eq!((unity.len(), unity[0], unity[129 * 128]), (129 * 129, 0, 65535));

    folder.run("convert @in.json -o @godot.exr --for godot");
    folder.run("convert @godot.exr --in-band 3 -o @blue.json");
    assert_eq!(folder.read_json("blue.json"), folder.read_json("in.json"));
}

#[test]
fn an_srtm_tile_is_placed_by_its_file_name() {
    let folder = Folder::new();
    folder.write("N43E007.hgt", [0xff, 0xfe].repeat(9));
    folder.run("convert @N43E007.hgt -o @out.asc");
    let text = String::from_utf8(folder.read("out.asc")).unwrap();
    assert!(
        text.contains("xllcorner 6.75\nyllcorner 42.75\ncellsize 0.5\nNODATA_value -32768\n-2.0 "),
        "{text}"
    );
}

#[test]
fn a_failure_names_the_file_and_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write_json("in.json", &hill(9, 7));
    folder.write("out.npy", "old");
    for format in ["npy", "json", "png", "exr", "tif", "asc", "bmp", "jpg"] {
        let name = format!("cut.{format}");
        folder.run(&format!("convert @in.json -o @{name}"));
        let whole = folder.read(&name);
        folder.write(&name, &whole[..whole.len() * 3 / 4]);
        folder.refuses(&format!("convert @{name} -o @out.npy"), &[&name, "cut off"]);
    }
    folder.refuses("convert @absent.tif -o @out.npy", &["absent.tif"]);
    folder.refuses("convert @in.json -o @out.npy --range 0,1", &["out.npy", "--range"]);
    folder.refuses("convert @in.json -o @out.npy --max-side 8", &["in.json", "9×7"]);
    folder.refuses("convert @in.json -o @out.png --for unrael", &["--for", "`unreal`"]);
    folder.refuses("convert @in.json -o @out.zyx", &["out.zyx", "npy, json"]);
    folder.refuses("convert @in.json -o @absent/out.npy", &["cannot write", "absent/out.npy"]);
    assert_eq!(folder.read("out.npy"), b"old");
}
