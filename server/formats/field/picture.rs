//! PNG, BMP and JPEG.

use std::io::Cursor;

use image::codecs::bmp::BmpEncoder;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};
use rayon::prelude::*;

use super::bands::Bands;
use super::binary::{self, Kind, NATIVE, Number};
use super::export::unwritable;
use super::import::{check_size, cut_off, damaged, scratch};
use super::levels::{Packing, Stretch};
use super::{ExportEncoding, Format, ImportOptions, Imported};
use crate::base::{Grid, Result};

/// High enough that the 8×8 blocks stay within a level or two of smooth land.
const JPEG_QUALITY: u8 = 95;

pub fn read(bytes: &[u8], format: Format, options: &ImportOptions) -> Result<Imported> {
    // Pictures are often saved under each other's extensions.
    let content = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) if !jpeg_is_whole(bytes) => return Err(cut_off("the JPEG has no end marker")),
        Ok(content @ (ImageFormat::Png | ImageFormat::Bmp | ImageFormat::Jpeg | ImageFormat::WebP)) => {
            content
        }
        _ => return Err(damaged(format, "it does not start as a picture does")),
    };
    let failed = |error| damaged(format, error);
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), content).into_decoder().map_err(failed)?;
    check_size(<[u32; 2]>::from(decoder.dimensions()).map(u64::from))?;
    let color = decoder.color_type();
    let (count, width) =
        (usize::from(color.channel_count()), usize::from(color.bytes_per_pixel() / color.channel_count()));
    let bands =
        Bands { count, is_color: color.has_color(), has_alpha: color.has_alpha(), is_8_bit: width == 1 };
    let reading = bands.reading(options)?;
    let number =
        Number::new(Kind::Unsigned, width, NATIVE).ok_or_else(|| damaged(format, "its depth is unknown"))?;

    // Turning a photo upright takes a second copy.
    let _pixels = scratch(2 * decoder.total_bytes())?;
    let orientation = decoder.orientation().map_err(failed)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(failed)?;
    picture.apply_orientation(orientation);

    let mut imported = Imported::blank([picture.width().into(), picture.height().into()])?;
    let stretch = options.stretch(format).map(|range| Stretch::new(range, false));
    let white = if width == 1 { 255.0 } else { 65535.0 };
    let finish = |sample: f64| stretch.map_or(sample, |stretch| stretch.value(sample / white)) as f32;
    let columns = imported.grid.columns();
    let rows = imported
        .grid
        .values
        .par_chunks_mut(columns)
        .zip(picture.as_bytes().par_chunks(columns * count * width));
    rows.try_for_each_init(Vec::new, |samples, (cells, bytes)| {
        number.decode(bytes, samples);
        reading.fill(samples, cells, finish)
    })?;
    Ok(imported)
}

/// The decoder paints the missing part of a JPEG grey, which would pass for flat land.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    // The segments before the first scan are skipped whole, since a thumbnail has an end of its own.
    loop {
        bytes = match *bytes {
            [0xff, 0xda, ..] => return bytes.windows(2).any(|pair| pair == [0xff, 0xd9]),
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ref rest @ ..] => rest,
            [] => return false,
        };
    }
}

/// Writes heights as grey, or packed into colours.
pub fn write(
    grid: &Grid,
    format: Format,
    encoding: Option<ExportEncoding>,
    stretch: Stretch,
) -> Result<Vec<u8>> {
    let has_voids = Grid::any_void(&grid.values);
    let (pixels, color) = match encoding {
        None if format == Format::Png => return write_grey_png(grid, stretch, has_voids),
        None => {
            (binary::encode(&grid.values, |value| [stretch.level(value, 255) as u8]), ExtendedColorType::L8)
        }
        Some(ExportEncoding::Terrarium) => pack(grid, Packing::TERRARIUM, has_voids)?,
        Some(_) => pack(grid, Packing::TERRAIN_RGB, has_voids)?,
    };
    encode(&pixels, grid.size, color, format)
}

pub fn encode(
    pixels: &[u8],
    [width, height]: [u32; 2],
    color: ExtendedColorType,
    format: Format,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match format {
        Format::Bmp => BmpEncoder::new(&mut bytes).write_image(pixels, width, height, color),
        Format::Jpg => {
            JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).write_image(pixels, width, height, color)
        }
        _ => image::codecs::png::PngEncoder::new(&mut bytes).write_image(pixels, width, height, color),
    }
    .map_err(unwritable)?;
    Ok(bytes)
}

fn pack(grid: &Grid, packing: Packing, has_voids: bool) -> Result<(Vec<u8>, ExtendedColorType)> {
    packing.check(grid.range().unwrap_or_default())?;
    if !has_voids {
        return Ok((binary::encode(&grid.values, |height| packing.color(height)), ExtendedColorType::Rgb8));
    }
    let pixel = |height: f32| {
        // A reader that ignores alpha sees sea level.
        let (height, alpha) = if height.is_nan() { (0.0, 0) } else { (height, 255) };
        let [red, green, blue] = packing.color(height);
        [red, green, blue, alpha]
    };
    Ok((binary::encode(&grid.values, pixel), ExtendedColorType::Rgba8))
}

/// Voids get one grey that is declared transparent, so that the file stays plain 16-bit grey.
fn write_grey_png(grid: &Grid, stretch: Stretch, has_voids: bool) -> Result<Vec<u8>> {
    let void = has_voids.then(|| spare_level(grid, stretch));
    let level = |value: f32| match (stretch.level(value, u16::MAX), void) {
        (_, Some(void)) if value.is_nan() => void,
        (level, Some(void)) if level == void => level + 1,
        (level, _) => level,
    };
    let pixels = binary::encode(&grid.values, |value| level(value).to_be_bytes());
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, grid.size[0], grid.size[1]);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    if let Some(void) = void {
        encoder.set_trns(void.to_be_bytes().to_vec());
    }
    let mut writer = encoder.write_header().map_err(unwritable)?;
    writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(unwritable)?;
    Ok(bytes)
}

/// A nearly black level that no height has; failing that 0, whose heights then move up by one.
fn spare_level(grid: &Grid, stretch: Stretch) -> u16 {
    let mut used = [false; 256];
    for &value in grid.values.iter().filter(|value| !value.is_nan()) {
        if let Some(used) = used.get_mut(usize::from(stretch.level(value, u16::MAX))) {
            *used = true;
        }
    }
    used.iter().position(|used| !used).unwrap_or(0) as u16
}
