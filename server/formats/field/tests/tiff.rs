//! TIFFs laid out as GDAL lays them out, built here tag by tag.

use std::io::{Cursor, Write};

use ::tiff::encoder::TiffEncoder;
use ::tiff::tags::Tag;

use super::*;
use crate::formats::picture::{self, Meaning};

pub type Tags<'a, 'b> =
    ::tiff::encoder::DirectoryEncoder<'a, &'b mut Cursor<Vec<u8>>, ::tiff::encoder::TiffKindStandard>;

/// A grey TIFF of 16×16 tiles, with further SHORT tags and whatever `more` writes.
pub fn tiled(size: [u16; 2], tiles: &[Vec<u8>], shorts: &[(Tag, u16)], more: impl Fn(&mut Tags)) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut tags = encoder.image_directory().unwrap();
    let offsets: Vec<_> = tiles.iter().map(|tile| tags.write_data(&tile[..]).unwrap() as u32).collect();
    let lengths: Vec<_> = tiles.iter().map(|tile| tile.len() as u32).collect();
    tags.write_tag(Tag::TileOffsets, &offsets[..]).unwrap();
    tags.write_tag(Tag::TileByteCounts, &lengths[..]).unwrap();
    let sizes = [
        (Tag::ImageWidth, size[0]),
        (Tag::ImageLength, size[1]),
        (Tag::TileWidth, 16),
        (Tag::TileLength, 16),
    ];
    for &(tag, value) in sizes.iter().chain(&[(Tag::PhotometricInterpretation, 1)]).chain(shorts) {
        tags.write_tag(tag, value).unwrap();
    }
    more(&mut tags);
    tags.finish().unwrap();
    file.into_inner()
}

fn lzw(bytes: &[u8]) -> Vec<u8> {
    weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(bytes).unwrap()
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn height(column: u32, row: u32) -> f32 {
    (column * 37 % 11) as f32 * 90.0 - row as f32
}

/// A 20×18 map in four tiles, whose rows are stored by `row_bytes` and packed by `pack`.
fn four_tiles(
    shorts: &[(Tag, u16)],
    row_bytes: fn([f32; 16]) -> Vec<u8>,
    pack: fn(&[u8]) -> Vec<u8>,
) -> Vec<u8> {
    let tile = |[left, top]: [u32; 2]| {
        let row = |row| row_bytes(std::array::from_fn(|column| height(left + column as u32, top + row)));
        pack(&(0..16).flat_map(row).collect::<Vec<_>>())
    };
    tiled([20, 18], &[[0, 0], [16, 0], [0, 16], [16, 16]].map(tile), shorts, |_| {})
}

/// The same map with each compression, as predicted 16-bit integers and as predicted floats.
pub fn compressed_maps() -> Vec<Vec<u8>> {
    let integers = |row: [f32; 16]| {
        let left = [0.0].into_iter().chain(row);
        row.iter().zip(left).flat_map(|(value, left)| ((value - left) as i16).to_ne_bytes()).collect()
    };
    let floats = |row: [f32; 16]| {
        let bytes: Vec<u8> = (0..4).flat_map(|byte| row.map(|value| value.to_be_bytes()[byte])).collect();
        bytes
            .iter()
            .zip([&0].into_iter().chain(&bytes))
            .map(|(byte, left)| byte.wrapping_sub(*left))
            .collect()
    };
    let zstd: fn(&[u8]) -> Vec<u8> = |bytes| zstd::encode_all(bytes, 1).unwrap();
    let kinds = |(code, pack)| {
        let tags = |bits, format, predictor| {
            [
                (Tag::Compression, code),
                (Tag::BitsPerSample, bits),
                (Tag::SampleFormat, format),
                (Tag::Predictor, predictor),
            ]
        };
        [four_tiles(&tags(16, 2, 2), integers, pack), four_tiles(&tags(32, 3, 3), floats, pack)]
    };
    [(50000, zstd), (5, lzw), (8, deflate)].into_iter().flat_map(kinds).collect()
}

#[test]
fn tiles_are_read_through_every_compression_and_predictor() {
    for file in compressed_maps() {
        assert_reads("tif", file, &Grid::from_fn([20, 18], height));
    }
    let runs = tiled(
        [4, 1],
        &[vec![1, 7, 8, 0x80, 0xf3, 9]],
        &[(Tag::BitsPerSample, 8), (Tag::Compression, 32773)],
        |_| {},
    );
    assert_reads("tif", runs, &grid(&[[7.0, 8.0, 9.0, 9.0]]));
}

#[test]
fn odd_depths_and_white_is_zero_are_taken_as_they_are() {
    let shorts = [(Tag::BitsPerSample, 12), (Tag::PhotometricInterpretation, 0)];
    let file = tiled([2, 1], &[[0x12, 0x3f, 0xff].repeat(128)], &shorts, |_| {});
    assert_reads("tif", file, &grid(&[[291.0, 4095.0]]));
}

#[test]
fn no_data_is_left_out_however_it_is_written() {
    for (text, value) in
        [("-3.4e38", f32::MIN), ("-3.40282e+38", f32::MIN), ("-32768", -32768.0), ("nan", VOID), ("0", 0.0)]
    {
        let tile = [value, 459.0].map(f32::to_ne_bytes).concat().repeat(128);
        // The second tile is left out, as in a sparse file.
        let file =
            tiled([2, 17], &[tile, vec![]], &[(Tag::BitsPerSample, 32), (Tag::SampleFormat, 3)], |tags| {
                tags.write_tag(Tag::GdalNodata, text).unwrap();
            });
        let expected =
            Grid::from_fn([2, 17], |column, row| if column == 1 && row < 16 { 459.0 } else { VOID });
        assert_reads("tif", file, &expected);
    }
}

#[test]
fn bands_that_differ_must_be_chosen_from() {
    let shorts =
        |planar| [(Tag::BitsPerSample, 8), (Tag::SamplesPerPixel, 2), (Tag::PlanarConfiguration, planar)];
    let side_by_side = tiled([1, 1], &[[3, 4].repeat(256)], &shorts(1), |_| {});
    let in_planes = tiled([1, 1], &[vec![3; 256], vec![4; 256]], &shorts(2), |_| {});
    for file in [side_by_side, in_planes] {
        assert_refused(import("tif", &file), "2 bands that differ");
        assert_reads("tif?band=2", &file, &grid(&[[4.0]]));
        assert_refused(import("tif?band=3", &file), "the file has 2");
    }
}

#[test]
fn a_file_that_places_centres_keeps_its_corner() {
    let file = tiled([1, 1], &[vec![0; 256]], &[(Tag::BitsPerSample, 8)], |tags| {
        tags.write_tag(Tag::ModelPixelScaleTag, &[30.0, 30.0, 0.0][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 1000.0, 2000.0, 0.0][..]).unwrap();
        tags.write_tag(Tag::GeoKeyDirectoryTag, &[1u16, 1, 0, 1, 1025, 0, 1, 2][..]).unwrap();
    });
    let Imported { grid, georeference, .. } = import("tif", file).unwrap();
    assert_eq!(georeference.as_ref().unwrap().transform, [985.0, 30.0, 0.0, 2015.0, 0.0, -30.0]);
    assert_eq!(
        import("tif", export_at("tif", &grid, georeference.as_ref()).unwrap().bytes).unwrap().georeference,
        georeference
    );
}

#[test]
fn pictures_may_have_a_palette_alpha_or_white_as_zero() {
    let pixels = |shorts: &[(Tag, u16)], samples: &[u8], more: fn(&mut Tags)| {
        let tile = lzw(&samples.iter().copied().cycle().take(256 * samples.len() / 2).collect::<Vec<_>>());
        let shorts = [&[(Tag::BitsPerSample, 8), (Tag::Compression, 5)], shorts].concat();
        let picture =
            picture::decode(&tiled([2, 1], &[tile], &shorts, more), Meaning::Colors).unwrap().pixels;
        (picture.dimensions(), picture.into_raw())
    };
    let inverted = pixels(&[(Tag::PhotometricInterpretation, 0)], &[0, 200], |_| {});
    assert_eq!(inverted, ((2, 1), vec![255, 255, 255, 255, 55, 55, 55, 255]));

    let palette = pixels(&[(Tag::PhotometricInterpretation, 3), (Tag::Orientation, 6)], &[7, 255], |tags| {
        let entries = (0..256).map(|red| red * 257).chain([0; 256]).chain([65535; 256]);
        tags.write_tag(Tag::ColorMap, &entries.collect::<Vec<u16>>()[..]).unwrap();
    });
    assert_eq!(palette, ((1, 2), vec![7, 0, 255, 255, 255, 0, 255, 255]));

    // The result is premultiplied, which the second kind of alpha is already.
    for (kind, grey) in [(2, 20), (1, 40)] {
        let shorts = [(Tag::SamplesPerPixel, 2), (Tag::ExtraSamples, kind)];
        assert_eq!(pixels(&shorts, &[40, 128, 0, 0], |_| {}).1, [grey, grey, grey, 128, 0, 0, 0, 0]);
    }
}

#[test]
fn pictures_may_be_jpeg_inside_or_a_big_tiff() {
    let is_orange = |file: &[u8]| {
        let pixel = picture::decode(file, Meaning::Colors).unwrap().pixels[(1, 1)];
        pixel.0.into_iter().zip([230, 120, 30, 255]).all(|(got, wanted): (u8, u8)| got.abs_diff(wanted) <= 2)
    };
    let (orange, mut jpeg) = (image::RgbImage::from_pixel(16, 16, [230, 120, 30].into()), Cursor::default());
    orange.write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let shorts = [(Tag::PhotometricInterpretation, 6), (Tag::SamplesPerPixel, 3), (Tag::Compression, 7)];
    let bits = |tags: &mut Tags| tags.write_tag(Tag::BitsPerSample, &[8u16; 3][..]).unwrap();
    assert!(is_orange(&tiled([16, 16], &[jpeg.into_inner()], &shorts, bits)));

    let mut big = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new_big(&mut big).unwrap();
    encoder.write_image::<::tiff::encoder::colortype::RGB8>(16, 16, &orange).unwrap();
    assert!(is_orange(big.get_ref()));
}
