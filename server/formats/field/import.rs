//! From a file's bytes to a grid: what holds for every format.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::levels::Stretch;
use super::options::import_option;
use super::{Format, ImportOptions, asc, csv, exr, hgt, json, no_data, npy, pgm, picture, raw, tif};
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
    /// What had to be guessed, or may have been misread: a line each.
    pub warnings: Vec<String>,
    /// The grid's share of the memory budget.
    pub lease: Lease,
    /// The scale and offset that a reader has found.
    pub(super) scaling: Option<[f64; 2]>,
    /// The number that would be white if the file were a picture.
    pub(super) white: Option<f64>,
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
    imported.range = options.stretch(format);
    options.sidecars.apply(&mut imported, options)?;
    if imported.grid.values.iter().all(|value| !value.is_infinite()) {
        imported.interpret(options)?;
    }
    let grid = &imported.grid;
    if let Some(index) = grid.values.iter().position(|value| value.is_infinite()) {
        let (column, row) = (index % grid.columns(), index / grid.columns());
        return Err(Error::invalid(format!(
            "cell [{column}, {row}] is infinite or too large for a 32-bit float; use NaN for no data"
        )));
    }
    // A file that says itself that its bottom row is first is turned over only once.
    if !imported.turn_north_up()? && options.flip {
        imported.grid.flip();
    }
    Ok(imported)
}

fn read(bytes: &[u8], format: Format, options: &ImportOptions) -> Result<Imported> {
    match format {
        Format::Npy => npy::read(bytes),
        Format::Json => json::read(bytes),
        Format::Txt if asc::is_announced(bytes) => asc::read(bytes),
        Format::Csv | Format::Txt | Format::Xyz => csv::read(bytes, format, options),
        Format::Pgm => pgm::read(bytes, options),
        Format::F32 | Format::R16 => raw::read(bytes, format, options),
        Format::Png | Format::Bmp | Format::Jpg => picture::read(bytes, format, options),
        Format::Exr => exr::read(bytes, options),
        Format::Tif => tif::read(bytes, options),
        Format::Asc => asc::read(bytes),
        Format::Hgt => hgt::read(bytes, options),
        Format::Glb | Format::Obj => unreachable!("the options' check refuses it"),
    }
}

impl Imported {
    /// A grid of zeros for a reader to fill, if its size passes the limits and the budget.
    pub(super) fn blank(size: [u64; 2]) -> Result<Self> {
        let size = check_size(size)?;
        let lease = budget::reserve(4 * Grid::cells(size) as u64, "the map")?;
        let (georeference, range, warnings, scaling) = Default::default();
        Ok(Self {
            grid: Grid::filled(size, 0.0),
            georeference,
            range,
            warnings,
            lease,
            scaling,
            white: Some(1.0),
        })
    }

    /// Turns the stored numbers into heights.
    fn interpret(&mut self, options: &ImportOptions) -> Result<()> {
        let Self { grid, warnings, .. } = self;
        if let Some([scale, offset]) = self.scaling {
            // An undeclared marker stays what it is.
            let heights = grid.values.iter_mut().filter(|value| value.abs() < no_data::LEAST_FILL);
            heights.for_each(|value| *value = (f64::from(*value) * scale + offset) as f32);
        }
        no_data::mark(grid, options.nodata);
        if self.range.is_none() {
            warnings.extend(no_data::find_undeclared(grid));
        }
        warnings.extend(grid.range().is_none().then(|| "it has no data in any cell".into()));
        match (options.range, self.range) {
            (Some(range), None) => self.stretch_over(range.map(|end| end as f32)),
            _ => Ok(()),
        }
    }

    /// For a format that can hold real heights, but in this file is only a picture of them.
    fn stretch_over(&mut self, range: [f32; 2]) -> Result<()> {
        let ([low, high], stretch) = (self.grid.range().unwrap_or_default(), Stretch::new(range, false));
        let is_picture = |&white: &f64| match white {
            // Filters overshoot a little.
            1.0 => low >= -1.0 && high <= 2.0,
            _ => self.georeference.is_none() && self.scaling.is_none(),
        };
        let Some(white) = self.white.filter(is_picture) else {
            let option = import_option("range");
            return Err(Error::invalid(format!(
                "{option} does not apply: the file holds real heights, from {low} to {high}"
            )));
        };
        self.grid
            .values
            .iter_mut()
            .for_each(|value| *value = stretch.value(f64::from(*value) / white) as f32);
        self.range = Some(range);
        Ok(())
    }

    /// Puts north at the top and west on the left, with each height where it was. Says whether rows were reversed.
    fn turn_north_up(&mut self) -> Result<bool> {
        let (Some(place), grid) = (&mut self.georeference, &mut self.grid) else { return Ok(false) };
        if let (None, None, [0.0, _, 0.0, 0.0, 0.0, 0.0..=f64::MAX]) =
            (&place.geo_keys, &place.projection, place.transform)
        {
            let warning = "its y grows from 0 at the first row, as in a picture, so that row stays at the top; \
                           if it is the south, give `flip` (--in-flip)";
            self.warnings.push(warning.into());
            return Ok(false);
        }
        if let [x, 0.0, b, y, c, 0.0] = place.transform {
            let _copy = scratch(self.lease.bytes())?;
            *grid = Grid::from_fn([grid.size[1], grid.size[0]], |column, row| grid.at(row, column));
            place.transform = [x, b, 0.0, y, 0.0, c];
        }
        let ([x, a, b, y, c, d], columns) = (place.transform, grid.columns());
        if a < 0.0 && [b, c] == [0.0; 2] {
            grid.values.chunks_exact_mut(columns).for_each(<[f32]>::reverse);
            place.transform = [x + a * columns as f64, -a, b, y, c, d];
        }
        let is_mirrored = place.transform[1] * d > b * c;
        if is_mirrored {
            grid.flip();
            *place = place.flipped(grid.size[1]);
        }
        Ok(is_mirrored)
    }
}

pub(super) fn check_size(size: [u64; 2]) -> Result<[u32; 2]> {
    limits().check_size("the map", size)
}

/// Leases a reader's working memory.
pub(super) fn scratch(bytes: u64) -> Result<Lease> {
    budget::reserve(bytes, "unpacking the file")
}

pub(super) fn cut_off(detail: impl Display) -> Error {
    Error::unreadable(format!("the file is cut off: {detail}"))
}

/// Reports a decoder's complaint, which may quote the file, on one short line.
pub(super) fn damaged(format: Format, cause: impl Display) -> Error {
    let cause = names::shortened(&cause.to_string(), 160).replace(char::is_control, " ");
    Error::unreadable(format!("not a valid {format} file, or cut off: {}", cause.trim()))
}
