//! GeoTIFF: values as they are, with their no-data value and position.

mod codec;
mod colors;
mod geo;
mod storage;

use std::io::Cursor;

pub use colors::TiffPicture;
use storage::Storage;
use tiff::TiffError;
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::Gray32Float;
use tiff::tags::Tag;

use super::binary::Kind;
use super::export::unwritable;
use super::import::{check_size, cut_off, damaged};
use super::{Format, ImportOptions, Imported, no_data};
use crate::base::{Error, Georeference, Grid, Result, names};

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

/// Reads the first image; the others are its overviews and masks.
pub fn read(bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(failed)?;
    let size = check_size(<[u32; 2]>::from(decoder.dimensions().map_err(failed)?).map(u64::from))?;
    let void = geo::read_no_data(&mut decoder)?;
    let mut imported = read_values(&mut decoder, options, void)?;
    let notes = geo::read_notes(&mut decoder, options.band.unwrap_or(1))?;
    geo::read_place(&mut decoder, &notes, &mut imported)?;
    // Like the no-data value, a scale is that of a band.
    imported.scaling = notes.scaling.or(imported.scaling).filter(|_| options.encoding.is_none());
    if let Some(georeference) = &mut imported.georeference {
        georeference.no_data = void.filter(|void| void.is_finite());
    }
    if seek_mask(&mut decoder, size)? {
        let mask = read_values(&mut decoder, &ImportOptions::default(), None)?;
        let cells = imported.grid.values.iter_mut().zip(&mask.grid.values);
        cells.filter(|(_, shown)| **shown == 0.0).for_each(|(cell, _)| *cell = f32::NAN);
    }
    Ok(imported)
}

/// Writes uncompressed 32-bit floats, which every reader takes.
pub fn write(grid: &Grid, georeference: Option<&Georeference>) -> Result<Vec<u8>> {
    let marker = georeference
        .and_then(|georeference| georeference.no_data)
        .filter(|&marker| no_data::is_free(marker, grid));
    let has_voids = grid.values.iter().any(|value| value.is_nan());
    let void = marker.map(|marker| marker as f32).or(has_voids.then_some(f32::NAN));
    let mut file = Cursor::new(Vec::with_capacity(4 * grid.values.len() + (1 << 16)));
    let mut encode = || {
        let mut encoder = TiffEncoder::new(&mut file)?;
        let mut image = encoder.new_image::<Gray32Float>(grid.size[0], grid.size[1])?;
        geo::write(image.encoder(), georeference, void)?;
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

/// Reads the decoder's current image, with `void` as its no-data value.
fn read_values(decoder: &mut Decoder, options: &ImportOptions, void: Option<f64>) -> Result<Imported> {
    let storage = Storage::of(decoder)?;
    let reading = storage.bands.reading(options)?;
    let mut imported =
        Imported::blank(<[u32; 2]>::from(decoder.dimensions().map_err(failed)?).map(u64::from))?;
    if storage.kind != Kind::Float {
        imported.white = (storage.kind == Kind::Unsigned).then(|| (storage.bits as f64).exp2() - 1.0);
    }
    // The no-data value is that of a band, so it says nothing about what colours decode to.
    let marker = void.filter(|_| options.encoding.is_none());
    storage.read(decoder, void.unwrap_or(0.0), |first, samples| {
        reading.fill(samples, &mut imported.grid.values[first..], |value| no_data::unmarked(value, marker))
    })?;
    Ok(imported)
}

/// Moves on to the image in which GDAL keeps the first one's mask, if there is one.
fn seek_mask(decoder: &mut Decoder, size: [u32; 2]) -> Result<bool> {
    const MASK: u32 = 4;
    /// More than a full set of overviews.
    const SEARCHED: usize = 32;
    for _ in 0..SEARCHED {
        if !decoder.more_images() || decoder.next_image().is_err() {
            break;
        }
        let kind = decoder.find_tag_unsigned(Tag::NewSubfileType).map_err(failed)?;
        if kind == Some(MASK) && decoder.dimensions().map_err(failed)? == size.into() {
            return Ok(true);
        }
    }
    Ok(false)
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
