//! From a grid to a file's bytes: what holds for every format.

use std::borrow::Cow;

use rayon::prelude::*;

use super::import::flip;
use super::levels::Stretch;
use super::{Engine, ExportOptions, Format, asc, csv, exr, json, no_data, npy, picture, raw, tif};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Georeference, Grid, Result, limits};

/// A field, with what is known of the land under it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub grid: &'a Grid,
    pub georeference: Option<&'a Georeference>,
    /// A cell's width in height units, for slopes, and for a `tif` or `asc` with no place.
    pub cell_size: Option<f64>,
}

/// A finished file.
#[derive(Debug)]
pub struct Exported {
    pub bytes: Vec<u8>,
    /// Columns and rows, as written.
    pub size: [u32; 2],
    /// The range that a stretched format used, else the data's own; 0 to 0 if there is no data.
    pub range: [f32; 2],
    /// The width and height of a written cell in height units, if they are known.
    pub cell_size: Option<[f64; 2]>,
    /// The bytes' share of the memory budget.
    pub lease: Lease,
}

/// Writes a file.
pub fn export(source: Source, format: Format, options: &ExportOptions) -> Result<Exported> {
    options.check(format)?;
    let size = written_size(source.grid, format, options)?;
    let mut lease = budget::reserve(Grid::cells(size) as u64 * bytes_per_cell(format), "the export")?;
    let growth = [0, 1].map(|axis| f64::from(source.grid.size[axis]) / f64::from(size[axis]));
    let cell_size = cell_of(source).map(|cell| [cell[0] * growth[0], cell[1] * growth[1]]);
    let georeference = place_of(source, growth);

    let grid = prepare(source.grid, size, format, options);
    let range =
        options.range.map(|range| range.map(|end| end as f32)).or_else(|| grid.range()).unwrap_or_default();
    let stretch = Stretch::new(range, options.is_logarithmic());
    let bytes = match format {
        Format::Npy => npy::to_bytes(&grid),
        Format::Json => json::write(&grid),
        Format::Csv => csv::write(&grid),
        Format::F32 => raw::write_f32(&grid, options.endian),
        Format::R16 => raw::write_r16(&grid, stretch, options.endian),
        Format::Png | Format::Bmp | Format::Jpg => {
            picture::write(&grid, format, options, stretch, cell_size)?
        }
        Format::Exr => exr::write(&grid)?,
        Format::Tif => tif::write(&grid, georeference.as_ref())?,
        Format::Asc => asc::write(&grid, georeference.as_ref())?,
        Format::Hgt => unreachable!("the options' check refuses it"),
    };
    lease.record(bytes.len() as u64);
    Ok(Exported { bytes, size, range, cell_size, lease })
}

/// A cell's width and height: the place's, scaled to the source's own cell size if it has one.
fn cell_of(source: Source) -> Option<[f64; 2]> {
    let rows = source.grid.size[1];
    match source
        .georeference
        .and_then(|georeference| georeference.cell(rows).zip(georeference.cell_size(rows)))
    {
        Some((cell, size)) => Some(cell.map(|side| side * source.cell_size.unwrap_or(size) / size)),
        None => source.cell_size.map(|size| [size; 2]),
    }
}

fn written_size(grid: &Grid, format: Format, options: &ExportOptions) -> Result<[u32; 2]> {
    let holds_tables = matches!(format, Format::Npy | Format::Json | Format::Csv | Format::F32);
    if holds_tables && options.size.is_none() {
        return Ok(grid.size);
    }
    let hint = |error: Error| Error::invalid(format!("{error}; npy, json, csv and f32 hold it as it is"));
    limits().check_size("the field", grid.size.map(u64::from)).map_err(hint)?;
    let size = options.size.unwrap_or(grid.size);
    limits().check_size("the export", options.engine.map_or(size, |engine| engine.size(size)).map(u64::from))
}

/// An upper estimate: a working copy of the grid, the encoder's input, and its output.
fn bytes_per_cell(format: Format) -> u64 {
    match format {
        Format::Json | Format::Csv | Format::Asc => 20,
        Format::Png | Format::Bmp | Format::Jpg | Format::Exr => 12,
        Format::Npy | Format::F32 | Format::R16 | Format::Tif | Format::Hgt => 8,
    }
}

/// The values to write, copied only if an option changes them.
fn prepare<'a>(grid: &'a Grid, size: [u32; 2], format: Format, options: &ExportOptions) -> Cow<'a, Grid> {
    let mut grid = if size == grid.size { Cow::Borrowed(grid) } else { Cow::Owned(grid.resampled(size)) };
    // A stretch takes the logarithm itself, so that its range stays in the field's units.
    if options.is_logarithmic() && !options.stretches(format) {
        grid.to_mut().values.par_iter_mut().for_each(|value| *value = Stretch::log((*value).into()) as f32);
    }
    // Engines know no voids.
    if options.engine.is_some() && grid.values.iter().any(|value| value.is_nan()) {
        no_data::fill(grid.to_mut());
    }
    if options.flip || (options.engine == Some(Engine::Unity) && format == Format::R16) {
        flip(grid.to_mut());
    }
    grid
}

/// Where the written grid lies, when each of its cells covers `growth` of the source's.
fn place_of(source: Source, [across, down]: [f64; 2]) -> Option<Georeference> {
    let mut georeference = source
        .georeference
        .cloned()
        .or_else(|| Some(Georeference::at_origin(source.cell_size?, source.grid.size[1])))?;
    let [x, a, b, y, c, d] = georeference.transform;
    georeference.transform = [x, a * across, b * down, y, c * across, d * down];
    Some(georeference)
}

/// Reports an encoder's failure.
pub(super) fn unwritable(error: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("cannot encode the field: {error}"))
}
