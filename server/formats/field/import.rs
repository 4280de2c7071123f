//! From a file's bytes to a grid: what holds for every format.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Format, ImportOptions, asc, csv, exr, hgt, json, npy, picture, raw, tif};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Georeference, Grid, Result, limits, names};

/// What a file held.
#[derive(Debug)]
pub struct Imported {
    /// Finite values, and NaN for no data.
    pub grid: Grid,
    pub georeference: Option<Georeference>,
    /// The range that a stretched format was read over.
    pub range: Option<[f32; 2]>,
    /// The grid's share of the memory budget.
    pub lease: Lease,
}

/// Reads a file. An error names the cause; the caller adds the file's name.
pub fn import(bytes: &[u8], format: Format, options: &ImportOptions) -> Result<Imported> {
    options.check(format)?;
    if bytes.is_empty() {
        return Err(Error::unreadable("the file is empty"));
    }
    // Decoders assert things that a damaged file need not hold to.
    let outcome = catch_unwind(AssertUnwindSafe(|| read(bytes, format, options)));
    let mut imported = outcome.unwrap_or_else(|_| Err(damaged(format, "its decoder gave up")))?;
    let grid = &mut imported.grid;
    if let Some(index) = grid.values.iter().position(|value| value.is_infinite()) {
        let (column, row) = (index % grid.columns(), index / grid.columns());
        return Err(Error::invalid(format!(
            "cell [{column}, {row}] is infinite or too large for a 32-bit float; use NaN for no data"
        )));
    }
    if options.flip {
        flip(grid);
    }
    imported.range = options.stretch(format);
    Ok(imported)
}

fn read(bytes: &[u8], format: Format, options: &ImportOptions) -> Result<Imported> {
    match format {
        Format::Npy => npy::read(bytes),
        Format::Json => json::read(bytes),
        Format::Csv => csv::read(bytes),
        Format::F32 | Format::R16 => raw::read(bytes, format, options),
        Format::Png | Format::Bmp | Format::Jpg => picture::read(bytes, format, options),
        Format::Exr => exr::read(bytes, options),
        Format::Tif => tif::read(bytes, options),
        Format::Asc => asc::read(bytes),
        Format::Hgt => hgt::read(bytes, options),
    }
}

impl Imported {
    /// A grid of zeros for a reader to fill, if its size passes the limits and the budget.
    pub(super) fn blank(size: [u64; 2]) -> Result<Self> {
        let size = check_size(size)?;
        let lease = budget::reserve(4 * Grid::cells(size) as u64, "the map")?;
        Ok(Self { grid: Grid::filled(size, 0.0), georeference: None, range: None, lease })
    }
}

pub(super) fn check_size(size: [u64; 2]) -> Result<[u32; 2]> {
    limits().check_size("the map", size)
}

/// Leases a reader's working memory.
pub(super) fn scratch(bytes: u64) -> Result<Lease> {
    budget::reserve(bytes, "unpacking the file")
}

/// Puts the bottom row first.
pub(super) fn flip(grid: &mut Grid) {
    let columns = grid.columns().max(1);
    let mut rows = grid.values.chunks_exact_mut(columns);
    while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
        top.swap_with_slice(bottom);
    }
}

pub(super) fn cut_off(detail: impl Display) -> Error {
    Error::unreadable(format!("the file is cut off: {detail}"))
}

/// Reports a decoder's complaint, which may quote the file, on one short line.
pub(super) fn damaged(format: Format, cause: impl Display) -> Error {
    let cause = names::shortened(&cause.to_string(), 160).replace(char::is_control, " ");
    Error::unreadable(format!("not a valid {format} file, or cut off: {}", cause.trim()))
}
