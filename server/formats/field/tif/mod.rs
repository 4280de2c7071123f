//! GeoTIFF: values as they are, with their no-data value and position.

mod geo;
mod pixels;

use std::io::Cursor;

use tiff::TiffError;
use tiff::decoder::Limits;
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::Gray32Float;
use tiff::tags::Tag;

use super::export::unwritable;
use super::import::{check_size, cut_off, damaged, scratch};
use super::{Format, ImportOptions, Imported, no_data};
use crate::base::{Error, Grid, Place, Result, names};

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

/// Reads the first image; the others are its overviews and masks.
pub fn read(bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    let mut decoder = open(bytes)?;
    let size = check_size(<[u32; 2]>::from(decoder.dimensions().map_err(failed)?).map(u64::from))?;
    let mask = find_mask(bytes, size);

    // The decoder inverts white-is-zero and refuses palettes and masks, where GDAL takes the numbers
    // as they are. So such a file is read from a copy that calls them black-is-zero.
    let images = std::iter::once(0).chain(mask).filter_map(|image| photometric_offset(bytes, image));
    let relabelled: Vec<_> = images.filter(|&offset| matches!(bytes[offset], 0 | 3 | 4)).collect();
    let _copy = scratch(if relabelled.is_empty() { 0 } else { bytes.len() as u64 })?;
    let mut copy = Vec::new();
    if !relabelled.is_empty() {
        copy.extend_from_slice(bytes);
        relabelled.into_iter().for_each(|offset| copy[offset] = 1);
        decoder = open(&copy)?;
    }

    let void = geo::read_no_data(&mut decoder)?;
    let mut imported = pixels::read(&mut decoder, options, void)?;
    imported.place = geo::read_place(&mut decoder, size)?;
    if let Some(place) = &mut imported.place {
        place.no_data = void.filter(|void| void.is_finite());
    }
    if let Some(image) = mask {
        decoder.seek_to_image(image).map_err(failed)?;
        let mask = pixels::read(&mut decoder, &ImportOptions::default(), None)?;
        let cells = imported.grid.values.iter_mut().zip(&mask.grid.values);
        cells.filter(|(_, shown)| **shown == 0.0).for_each(|(cell, _)| *cell = f32::NAN);
    }
    Ok(imported)
}

/// Writes uncompressed 32-bit floats, which every reader takes.
pub fn write(grid: &Grid, place: Option<&Place>) -> Result<Vec<u8>> {
    let marker = place.and_then(|place| place.no_data).filter(|&marker| no_data::is_free(marker, grid));
    let has_voids = grid.values.iter().any(|value| value.is_nan());
    let void = marker.map(|marker| marker as f32).or(has_voids.then_some(f32::NAN));
    let mut file = Cursor::new(Vec::with_capacity(4 * grid.values.len() + (1 << 16)));
    let mut encode = || {
        let mut encoder = TiffEncoder::new(&mut file)?;
        let mut image = encoder.new_image::<Gray32Float>(grid.size[0], grid.size[1])?;
        geo::write(image.encoder(), place, void)?;
        let mut strip = Vec::new();
        for values in grid.values.chunks(image.next_strip_sample_count() as usize) {
            strip.clear();
            strip.extend(values.iter().map(|&value| void.filter(|_| value.is_nan()).unwrap_or(value)));
            image.write_strip(&strip)?;
        }
        image.finish()
    };
    encode().map_err(unwritable)?;
    Ok(file.into_inner())
}

fn open(bytes: &[u8]) -> Result<Decoder<'_>> {
    let mut limits = Limits::default();
    // No strip is longer than the file, and what it unpacks to is leased.
    limits.intermediate_buffer_size = bytes.len();
    Ok(Decoder::new(Cursor::new(bytes)).map_err(failed)?.with_limits(limits))
}

/// The number of the image that GDAL keeps the first one's mask in, if there is one.
fn find_mask(bytes: &[u8], size: [u32; 2]) -> Option<usize> {
    const MASK: u32 = 4;
    /// More than a full set of overviews.
    const SEARCHED: usize = 32;
    let mut decoder = open(bytes).ok()?;
    (1..SEARCHED)
        .map_while(|image| {
            decoder.next_image().ok()?;
            let kind = decoder.find_tag_unsigned(Tag::NewSubfileType).ok()?;
            Some((image, kind == Some(MASK) && decoder.dimensions().ok()? == size.into()))
        })
        .find_map(|(image, is_mask)| is_mask.then_some(image))
}

/// Where the low byte of an image's photometric interpretation lies in the file.
fn photometric_offset(bytes: &[u8], image: usize) -> Option<usize> {
    let mut decoder = open(bytes).ok()?;
    decoder.seek_to_image(image).ok()?;
    let directory = usize::try_from(decoder.ifd_pointer()?.0).ok()?;
    let (is_big_endian, is_big_tiff) = (bytes[0] == b'M', bytes[2].max(bytes[3]) == 43);
    let (first_entry, entry_bytes, value_at) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };
    // Tag 262, of type SHORT.
    let wanted = if is_big_endian { [1, 6, 0, 3] } else { [6, 1, 3, 0] };
    let entries = bytes.get(directory + first_entry..)?.chunks_exact(entry_bytes);
    let index = entries.take(decoder.image_ifd().directory().len()).position(|entry| entry[..4] == wanted)?;
    Some(directory + first_entry + index * entry_bytes + value_at + usize::from(is_big_endian))
}

fn failed(error: TiffError) -> Error {
    match error {
        TiffError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            cut_off("a part of the TIFF is missing")
        }
        TiffError::UnsupportedError(error) => unsupported(error),
        error => damaged(Format::Tif, error),
    }
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    let what = names::shortened(&what.to_string(), 120);
    Error::invalid(format!(
        "this kind of TIFF is not read ({what}); rewrite it with `gdal_translate -ot Float32`"
    ))
}
