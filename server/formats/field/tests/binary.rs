//! NumPy arrays, headerless files, SRTM tiles and pictures.

use std::io::{Cursor, Write};

use image::{DynamicImage, GrayAlphaImage, ImageFormat, RgbImage};

use super::*;
use crate::formats::field::npy;

pub fn npy_file(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn png(picture: impl Into<DynamicImage>) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

#[test]
fn arrays_have_any_number_type_and_order() {
    let expected = grid(&[[1.0, 2.0, 3.0], [4.0, 5.0, -6.0]]);
    let by_column = [1i16, 4, 2, 5, 3, -6].map(i16::to_be_bytes).concat();
    assert_reads("npy", npy_file(">i2", "True", "(2, 3)", &by_column), &expected);
    let doubles = [1.0, 2.0, 3.0, 4.0, 5.0, -6.0].map(f64::to_le_bytes).concat();
    assert_reads("npy", npy_file("<f8", "False", "(1, 2, 3)", &doubles), &expected);
    assert_reads("npy", npy_file("<f2", "False", "(1, 1)", &[0x00, 0x3e]), &grid(&[[1.5]]));
    assert_reads("npy", npy_file("|b1", "False", "(1, 2)", &[0, 1]), &grid(&[[0.0, 1.0]]));

    assert_refused(import("npy", npy_file("<f8", "False", "(6,)", &doubles)), "shape is [6]");
    assert_refused(import("npy", npy_file("<c8", "False", "(2, 3)", &doubles)), "<c8");
    assert_refused(import("npy", npy_file("<f8", "False", "(3, 3)", &doubles)), "6 of its 9 values");
    assert_refused(import("npy", npy_file("<f8", "False", "(99999, 99999)", &doubles)), "the limit is 8193");
    assert_refused(import("npy", npy_file("<f8", "False", &"(".repeat(5000), &doubles)), "structured");
}

#[test]
fn saved_state_comes_back_bit_for_bit_at_any_shape() {
    let bits = |grid: &Grid| (grid.size, grid.values.iter().map(|value| value.to_bits()).collect::<Vec<_>>());
    for size in [[7, 0], [3, 20_000]] {
        let state = Grid::from_fn(size, |column, row| f32::from_bits(0x7f80_0000 + column + 3 * row));
        let mut file = Vec::new();
        npy::write(&state, &mut file).unwrap();
        assert_eq!(bits(&npy::read_exact(&mut &file[..], file.len() as u64).unwrap()), bits(&state));
        assert_refused(npy::read_exact(&mut &file[..], file.len() as u64 - 4), "do not match its shape");
    }
}

#[test]
fn a_headerless_file_is_square_unless_told() {
    let levels = [0x00, 0x01, 0xff, 0xff];
    assert_reads("raw?size=1,2&range=0,65535", levels, &grid(&[[256.0], [65535.0]]));
    assert_reads("r16?size=1,2&range=0,65535&endian=big&flip=true", levels, &grid(&[[65535.0], [1.0]]));
    assert_refused(import("raw", levels), "`size`");
    assert_refused(import("raw?size=2,2", levels), "needs 8");
    assert_refused(import("f32", [0; 17]), "cut off");
}

#[test]
fn srtm_is_signed_and_placed_by_its_name() {
    let tile = [0xff, 0xfe, 0x80, 0x00, 0x01, 0xcb, 0x00, 0x00];
    let expected = grid(&[[-2.0, VOID], [459.0, 0.0]]);
    assert_reads("hgt", tile, &expected);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&tile).unwrap();
    assert_reads("hgt.gz", gzip.finish().unwrap(), &expected);

    let archive = zipped(&[("readme.txt", b"-"), ("__MACOSX/._S12W077.hgt", b"-"), ("a/S12W077.HGT", &tile)]);
    let imported = import("hgt.zip", archive).unwrap();
    assert_close(&imported.grid, &expected, 0.0);
    assert_eq!(imported.georeference.unwrap().transform, [-77.5, 1.0, 0.0, -10.5, 0.0, -1.0]);
    assert_refused(import("hgt", zipped(&[("a.hgt", &tile), ("b.hgt", &tile)])), "2 .hgt files");
}

#[test]
fn an_archive_is_judged_by_what_it_unpacks_to() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&[0; 20_000]).unwrap();
    let mut file = gzip.finish().unwrap();
    for (stated, cause) in [(u32::MAX, "the limit is 8193"), (8, "does not unpack to the 8 bytes")] {
        *file.last_chunk_mut().unwrap() = stated.to_le_bytes();
        assert_refused(import("hgt", &file), cause);
    }
}

#[test]
fn a_colour_picture_needs_an_encoding() {
    let colour = png(RgbImage::from_raw(1, 1, vec![130, 5, 128]).unwrap());
    assert_refused(import("png", &colour), "terrarium, terrain-rgb or luma");
    assert_reads("png?encoding=terrarium", &colour, &grid(&[[517.5]]));
    assert_reads("png?encoding=terrain-rgb", &colour, &grid(&[[842_108.8]]));
    assert_close(&import("png?encoding=luma&range=0,255", &colour).unwrap().grid, &grid(&[[40.456]]), 1e-3);

    assert_reads("png", png(RgbImage::from_raw(1, 1, vec![51; 3]).unwrap()), &grid(&[[0.2]]));
    let grey = png(GrayAlphaImage::from_raw(2, 1, vec![255, 1, 255, 0]).unwrap());
    assert_reads("png", &grey, &grid(&[[1.0, VOID]]));
    assert_refused(import("png?encoding=terrarium", &grey), "needs a colour picture");
}

#[test]
fn slopes_are_drawn_by_their_formulas() {
    // With cells 2 wide, this rises at 45° towards the south.
    let (land, georeference) =
        (Grid::from_fn([4, 4], |_, row| 2.0 * row as f32), Georeference::at_origin(2.0, 4));
    let middle = |request| {
        let picture =
            image::load_from_memory(&export_at(request, &land, Some(&georeference)).unwrap().bytes).unwrap();
        picture.to_rgb8().get_pixel(picture.width() / 2, picture.height() / 2).0
    };
    assert_eq!(middle("png?encoding=normal"), [128, 218, 218]);
    assert_eq!(middle("png?encoding=normal&size=16,16"), [128, 218, 218]);
    assert_eq!(middle("png?encoding=normal&for=unreal"), [128, 37, 218]);
    // 255·(0.5 + √½)·√½
    assert_eq!(middle("png?encoding=hillshade"), [218; 3]);
}

#[test]
fn an_option_that_does_not_suit_the_format_is_refused_by_name() {
    let land = grid(&[[1.0, 40_000.0]]);
    for (request, cause) in [
        ("npy?range=0,1", "`range`"),
        ("png?range=2,1", "min below max"),
        ("png?range=0,1&encoding=terrarium", "`range`"),
        ("png?endian=big", "`endian`"),
        ("tif?encoding=normal", "`encoding`"),
        ("jpg?encoding=terrarium", "false heights"),
        ("png?encoding=luma", "hillshade"),
        ("png?encoding=terrarium", "holds -32768 to 32767"),
        ("png?for=unity", "r16/raw"),
        ("r16?for=unreal&endian=big", "little-endian"),
        ("png?size=9000,1", "the limit is 8193"),
        ("hgt", "not exported"),
        ("pgn", "choose from npy, json"),
    ] {
        assert_refused(export(request, &land), cause);
    }
    assert_refused(import("asc?range=0,1", "-"), "`range`");
    assert_refused(import("png?size=1,1", "-"), "`size`");
}
