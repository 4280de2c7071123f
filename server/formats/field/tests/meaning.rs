//! Files keep their meaning: their way up, their units and their place. What is in doubt is named.

use ::tiff::tags::Tag;

use super::tiff::{Tags, tiled};
use super::*;
use crate::formats::field::{ImportOptions, Sidecars};

/// Signed 16-bit, with the rows 100, 110 and 0, −32768.
fn geotiff(more: impl Fn(&mut Tags)) -> Vec<u8> {
    let rows = [[100i16, 110], [0, -32768]].map(|row| row.map(i16::to_ne_bytes).concat().repeat(8));
    tiled([2, 2], &[rows.concat().repeat(8)], &[(Tag::BitsPerSample, 16), (Tag::SampleFormat, 2)], |tags| {
        tags.write_tag(Tag::GdalNodata, "-32768").unwrap();
        more(tags);
    })
}

fn placed([x, a, b, y, c, d]: [f64; 6], keys: &[[u16; 2]]) -> Imported {
    let file = geotiff(|tags| {
        let matrix = [[a, b, 0.0, x], [c, d, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        tags.write_tag(Tag::ModelTransformationTag, matrix.as_flattened()).unwrap();
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let directory: Vec<u16> = [1, 1, 1, keys.len() as u16].into_iter().chain(entries).collect();
        tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
    });
    import("tif", file).unwrap()
}

fn with_sidecars(format: Format, bytes: impl AsRef<[u8]>, sidecars: Sidecars) -> Imported {
    super::super::import(bytes.as_ref(), format, &ImportOptions { sidecars, ..ImportOptions::default() })
        .unwrap()
}

fn hills(size: [u32; 2]) -> Grid {
    Grid::from_fn(size, |x, y| (x as f32 / 23.0).sin() + (y as f32 / 17.0 + x as f32 / 41.0).cos())
}

#[test]
fn a_map_is_read_north_up_however_it_was_stored() {
    for (transform, expected) in [
        ([500.0, 30.0, 0.0, 900.0, 0.0, 30.0], [[0.0, VOID], [100.0, 110.0]]),
        ([560.0, -30.0, 0.0, 960.0, 0.0, -30.0], [[110.0, 100.0], [VOID, 0.0]]),
        ([500.0, 0.0, 30.0, 900.0, 30.0, 0.0], [[110.0, VOID], [100.0, 0.0]]),
    ] {
        let imported = placed(transform, &[]);
        assert_close(&imported.grid, &grid(&expected), 0.0);
        assert_eq!(imported.georeference.unwrap().transform, [500.0, 30.0, 0.0, 960.0, 0.0, -30.0]);
    }
    let matrix = [[9.0, 0.0, 0.0, 0.0], [0.0, 9.0, 0.0, 0.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    let picture = geotiff(|tags| tags.write_tag(Tag::ModelTransformationTag, matrix.as_flattened()).unwrap());
    let picture = import("tif", picture).unwrap();
    assert!(picture.grid.at(0, 0) == 100.0 && picture.warnings[0].contains("--in-flip"));
}

#[test]
fn flipping_leaves_each_height_at_its_coordinate() {
    let Imported { grid, georeference, .. } = placed([500.0, 30.0, 0.0, 960.0, 0.0, -30.0], &[]);
    for format in ["tif", "asc"] {
        let file = export_at(&format!("{format}?flip=true"), &grid, georeference.as_ref()).unwrap();
        assert_eq!(file.warnings.len(), usize::from(format == "asc"));
        let back = import(format, file.bytes).unwrap();
        assert_close(&back.grid, &grid, 0.0);
        assert_eq!(back.georeference.unwrap().transform, georeference.as_ref().unwrap().transform);
    }
}

#[test]
fn a_scale_and_an_offset_apply_wherever_gdal_keeps_them() {
    let expected = grid(&[[510.0, 511.0], [500.0, VOID]]);
    let items = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">500</Item>
        <Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>"#;
    assert_reads("tif", geotiff(|tags| tags.write_tag(Tag::Unknown(42112), items).unwrap()), &expected);
    let vertical = geotiff(|tags| {
        tags.write_tag(Tag::ModelPixelScaleTag, &[30.0, 30.0, 0.1][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 9e5, 9e5, 500.0][..]).unwrap();
        tags.write_tag(Tag::GeoKeyDirectoryTag, &[1u16, 1, 1, 1, 4096, 0, 1, 5703][..]).unwrap();
    });
    assert_reads("tif", vertical, &expected);
    let notes =
        r#"<PAMDataset><PAMRasterBand band="1"><Offset>500</Offset><Scale>0.1</Scale></PAMRasterBand>"#;
    let sidecars = Sidecars { notes: Some(notes.into()), ..Sidecars::default() };
    assert_close(&with_sidecars(Format::Tif, geotiff(|_| {}), sidecars).grid, &expected, 0.0);
}

#[test]
fn a_cell_is_measured_on_the_ground_in_the_unit_of_the_heights() {
    let (feet, mercator) = ([2e6, 100.0, 0.0, 7e5, 0.0, -100.0], [1e6, 60.0, 0.0, 8_399_798.0, 0.0, -60.0]);
    for (transform, keys, cell, warnings) in [
        (feet, &[[1024, 1], [3072, 2264], [4096, 5703]][..], 30.48, 0),
        (feet, &[[1024, 1], [3072, 2264], [4096, 6360]], 100.0, 0),
        (feet, &[[1024, 1], [3072, 32767], [3076, 9002]], 30.48, 1),
        (feet, &[[1024, 1], [3072, 32632], [4099, 9002]], 328.084, 0),
        (mercator, &[[1024, 1], [3072, 3857]], 30.0, 0),
    ] {
        let imported = placed(transform, keys);
        let found = imported.georeference.unwrap().cell_size(2).unwrap();
        assert!((found - cell).abs() < 1e-3 && imported.warnings.len() == warnings, "{keys:?}: {found}");
    }
    let Imported { grid, georeference, .. } = placed(feet, &[[1024, 1], [3072, 2264], [4096, 6360]]);
    let settings = export_at("exr?for=godot", &grid, georeference.as_ref()).unwrap().remark.unwrap();
    assert_eq!(settings, "Godot: import scale 0.304801, height offset 0, vertex spacing 30.4801");
}

#[test]
fn a_world_file_and_a_prj_are_read_and_kept() {
    let world = Some("30\n0\n0\n-30\n515\n945\n".into());
    let imported = with_sidecars(Format::Tif, geotiff(|_| {}), Sidecars { world, ..Sidecars::default() });
    assert_eq!(imported.georeference.unwrap().transform, [500.0, 30.0, 0.0, 960.0, 0.0, -30.0]);

    let wkt =
        r#"PROJCS["Site, north",GEOGCS["G",UNIT["Degree",0.017]],PROJECTION["Lambert"],UNIT["Foot",0.3048]]"#;
    for text in [wkt, "Projection STATEPLANE\nZunits METERS\nUnits FEET\n"] {
        let sidecars = Sidecars { projection: Some(text.into()), ..Sidecars::default() };
        let Imported { grid, georeference, .. } =
            with_sidecars(Format::Asc, "ncols 1 nrows 1 cellsize 100 7", sidecars);
        let write = |format| export_at(format, &grid, georeference.as_ref()).unwrap();
        assert_eq!(write("asc").projection.as_deref(), Some(text));
        let place =
            if text == wkt { import("tif", write("tif").bytes).unwrap().georeference } else { georeference };
        assert!((place.unwrap().cell_size(1).unwrap() - 30.48).abs() < 1e-3);
    }
}

#[test]
fn other_names_and_spellings_are_read() {
    let expected = grid(&[[0.0, 0.2], [0.4, 1.0]]);
    assert_reads("pgm", b"P5\n# note\n2 2\n255\n\x00\x33\x66\xff", &expected);
    assert_reads("pgm", "P2 2 2 5\n0 1\n2 5\n", &expected);
    assert_reads("pgm", export("pgm", &expected).unwrap().bytes, &expected);
    assert_reads("r32", export("f32", &expected).unwrap().bytes, &expected);
    assert_reads("txt", "0 0.2\n0.4 1\n", &expected);
    assert_reads("txt", "\u{feff}NCOLS 2\nnrows 2\ncellsize 1\n0 0.2\n0.4 1\n", &expected);
    assert_reads("asc", "ncols,2\nnrows,2\ncellsize,1\n0,0.2\n0.4, 1\n", &expected);
    let data = expected.values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    assert_reads("npy", super::binary::npy_file("=f4", "False", "(2L, 2L)", &data), &expected);
}

#[test]
fn an_exr_is_grey_despite_rounding_and_ends_at_its_frame() {
    use ::exr::prelude::*;
    let pixel = |Vec2(x, y): Vec2<usize>| {
        (x as f32 / 4.0, x as f32 / 4.0 + 0.0005, x as f32 / 4.0, f32::from((x, y) != (2, 1)))
    };
    let mut image = Image::from_channels((4, 3), SpecificChannels::rgba(pixel));
    image.layer_data.attributes.layer_position = Vec2(-1, -1);
    image.attributes.display_window = IntegerBounds::new((0, 0), (2, 1));
    let mut file = std::io::Cursor::new(Vec::new());
    image.write().to_buffered(&mut file).unwrap();
    assert_reads("exr", file.get_ref(), &grid(&[[0.25, VOID]]));
    assert_reads("exr?range=0,800", file.get_ref(), &grid(&[[200.0, VOID]]));
}

#[test]
fn a_range_stretches_only_what_can_be_a_picture() {
    let levels = [13107u16, 65535].map(u16::to_ne_bytes).concat().repeat(128);
    assert_reads(
        "tif?range=0,800",
        tiled([2, 1], &[levels], &[(Tag::BitsPerSample, 16)], |_| {}),
        &grid(&[[160.0, 800.0]]),
    );
    assert_refused(
        import("tif?range=0,800", export("tif", &grid(&[[459.0]])).unwrap().bytes),
        "real heights",
    );
}

#[test]
fn a_marker_that_is_not_declared_is_named() {
    let imported = import("csv", "-3.4e38,5").unwrap();
    assert_close(&imported.grid, &grid(&[[VOID, 5.0]]), 0.0);
    assert!(imported.warnings[0].contains("no data"));
    assert!(import("csv", "-9999,5").unwrap().warnings[0].contains("--in-nodata"));
    assert!(import("csv", "-9999,-9990").unwrap().warnings.is_empty());
    assert_reads("csv?nodata=-9999", "-9999,5", &grid(&[[VOID, 5.0]]));
}

#[test]
fn a_headerless_file_that_seems_misread_says_how() {
    let warnings = |request: &str, size, back: &str| {
        import(back, export(request, &hills(size)).unwrap().bytes).unwrap().warnings
    };
    for format in ["r16", "f32"] {
        assert!(warnings(format, [480, 270], format)[0].contains("looks like 480×270; give `size`"));
        assert!(
            warnings(&format!("{format}?endian=big"), [129, 129], format)
                .iter()
                .any(|line| line.contains("--in-endian"))
        );
        assert_eq!(warnings(format, [360, 360], format), [""; 0]);
    }
    assert_refused(import("r16", export("r16", &hills([300, 200])).unwrap().bytes), "it looks like 300,200");
}

#[test]
fn labels_are_no_heights() {
    let expected = grid(&[[10.5, 11.5, 13.0], [20.5, 21.0, 22.5], [12.0, 9.0, 7.0]]);
    for text in [
        ",0,1,2,\n0,10.5,11.5,13,\n1,20.5,21,22.5,\n2,12,9,7,\n",
        ",500000,500030,500060\n5001200,10.5,11.5,13\n5001170,20.5,21,22.5\n5001140,12,9,7\n",
        "y\\x,500000,500030,500060\n5001200,10.5,11.5,13\n5001170,20.5,21,22.5\n5001140,12,9,7\n",
        "0,500000,500030,500060\n5001200,10.5,11.5,13\n5001170,20.5,21,22.5\n5001140,12,9,7\n",
        ",a,b,c\n46.25,10.5,11.5,13\n46.5,20.5,21,22.5\n46.75,12,9,7\n",
    ] {
        assert_reads("csv", text, &expected);
    }
    assert_reads("csv", "0,1,2,3,4\n3,1,4,1,5\n", &grid(&[[3.0, 1.0, 4.0, 1.0, 5.0]]));
    let uneven = ",5000,5001,5009\n7000,10,11,13\n7001,12,11,12\n7005,12,9,7\n";
    assert_refused(import("csv", uneven), "may be labels");
    assert_eq!(import("csv?layout=grid", uneven).unwrap().grid.size, [4, 4]);
    let thousands = "1.012;1.013;998\n1.001;1.200;870\n";
    assert_refused(import("csv", thousands), "`decimal`");
    assert_reads("csv?decimal=comma", thousands, &grid(&[[1012.0, 1013.0, 998.0], [1001.0, 1200.0, 870.0]]));
    assert_reads("csv", "512.125;513.250", &grid(&[[512.125, 513.25]]));
}

#[test]
fn points_are_gridded_or_refused() {
    let lattice = "500000,5001170,3\n500030,5001170,4\n500000,5001200,1\n500030,5001200,2\n";
    let scattered = "500003.2,5001170.9,3\n500031.7,5001166.1,4\n500011,5001200.4,1\n500024.5,5001191,2\n";
    for header in ["", "east,north,z\n", "Rechtswert,Hochwert,Höhe\n"] {
        let imported = import("csv", format!("{header}{lattice}")).unwrap();
        assert_eq!(imported.grid, grid(&[[1.0, 2.0], [3.0, 4.0]]));
        assert_eq!(imported.georeference.unwrap().transform, [499_985.0, 30.0, 0.0, 5_001_215.0, 0.0, -30.0]);
        assert_refused(import("csv", format!("{header}{scattered}")), "list of x, y, z points");
    }
    assert_reads("xyz", "lat lon elev\n1 7 3\n1 8 4\n2 7 1\n2 8 2", &grid(&[[1.0, 2.0], [3.0, 4.0]]));
    assert_reads("csv", export("csv", &hills([3, 60])).unwrap().bytes, &hills([3, 60]));
}

#[test]
fn points_may_have_names_and_notes() {
    let lattice = ["A1,10,20,3,", "A2,15,20,4,\"kerb, top\"", "B1,10,25,1,", "B2,15,25,2,well"].join("\n");
    for header in ["", "point,x,y,z,note\n"] {
        assert_reads("csv", format!("{header}{lattice}"), &grid(&[[1.0, 2.0], [3.0, 4.0]]));
    }
    let survey = "1,5000.2,2000.9,31.5,CP\n2,5011.7,2006.1,31.9,TREE\n3,5004.4,2013.0,30.8,TREE\n";
    assert_refused(import("csv", survey), "list of x, y, z points");
    assert_refused(import("csv", "top,1,2,3\nmid,2,3,5\nlow,3,4,4\n"), "`top` is not a number");
}

#[test]
fn a_table_too_small_to_tell_says_so() {
    let warnings = |request: &str, text: &str| import(request, text).unwrap().warnings.join(" ");
    for (text, doubt) in [
        ("0,1,2\n10.5,11.5,13\n20.5,21,22.5\n12,9,7\n", "first row is taken as heights"),
        ("0,10.5,11.5,13\n1,20.5,21,22.5\n2,12,9,7\n", "first column is taken as heights"),
        ("1,2,3\n510,511,513\n511,512,512\n", "first row is taken as heights"),
        ("1.2,3.4,2.1\n5.6,0.7,2.4\n3.3,4.9,1.8\n0.4,2.2,2.0\n", "if they hold x, y and z"),
        ("u,v,w\n1.2,3.4,2.1\n5.6,0.7,2.4\n", "if they hold x, y and z"),
        (&"1.2,3.4,2.1,0.5\n5.6,0.7,2.4,0.7\n".repeat(6), "if they hold x, y and z"),
    ] {
        assert!(warnings("csv", text).contains(doubt), "{text}");
        assert_eq!(warnings("csv?layout=grid", text), "");
    }
    assert_eq!(warnings("csv", "0,1,2\n3,4,5\n6,7,8\n"), "");
}

#[test]
fn an_engine_takes_samples_as_vertices() {
    let land = hills([257, 129]);
    let [left, right] = [0, 128].map(|column| {
        let file = export("exr?for=godot&size=40,40", &land.window([column, 0], [129, 129])).unwrap().bytes;
        import("exr", file).unwrap().grid
    });
    assert_eq!(left.window([39, 0], [1, 40]), right.window([0, 0], [1, 40]));
    assert_eq!([left.at(0, 0), right.at(39, 39)], [land.at(0, 0), land.at(256, 128)]);

    let oblong = |cell: f64| Georeference {
        transform: [0.0, cell, 0.0, 0.0, 0.0, -2.0 * cell],
        ..Georeference::default()
    };
    let godot = export_at("exr?for=godot", &land, Some(&oblong(30.0))).unwrap();
    assert!(
        godot.size == [257, 257]
            && godot.remark.unwrap().ends_with("spacing 30")
            && godot.warnings.is_empty()
    );
    for (request, limit) in [("exr?for=godot", "0.25 to 100"), ("raw?for=unity", "100000")] {
        assert!(export_at(request, &land, Some(&oblong(1000.0))).unwrap().warnings[0].contains(limit));
    }
}
