//! The formats against files built byte by byte, random round trips, and damaged files.

mod binary;
mod fuzz;
mod meaning;
mod meshes;
mod round_trips;
mod text;
mod tiff;

use super::export::Exported;
use super::{Format, Imported, Scenery, Source};
use crate::base::declare::{self, Declared};
use crate::base::{Georeference, Grid, Result};

const VOID: f32 = f32::NAN;

fn options<T: Declared>(query: &str) -> Result<T> {
    declare::parse_pairs(form_urlencoded::parse(query.as_bytes()).into_owned())
}

/// Splits `png?range=0,1` into its format and its query.
fn split(request: &str) -> Result<(Format, &str)> {
    let (extension, query) = request.split_once('?').unwrap_or((request, ""));
    Ok((Format::from_extension(extension)?, query))
}

fn import(request: &str, bytes: impl AsRef<[u8]>) -> Result<Imported> {
    let (format, query) = split(request)?;
    super::import(bytes.as_ref(), format, &options(query)?)
}

fn export_at(request: &str, grid: &Grid, georeference: Option<&Georeference>) -> Result<Exported> {
    let (format, query) = split(request)?;
    super::export(
        Source { grid, georeference, cell_size: None, scenery: &Scenery::default() },
        format,
        &options(query)?,
    )
}

fn export(request: &str, grid: &Grid) -> Result<Exported> {
    export_at(request, grid, None)
}

fn grid<const COLUMNS: usize>(rows: &[[f32; COLUMNS]]) -> Grid {
    Grid::new([COLUMNS as u32, rows.len() as u32], rows.concat())
}

#[track_caller]
fn assert_close(found: &Grid, expected: &Grid, tolerance: f32) {
    assert_eq!(found.size, expected.size);
    for (index, (found, expected)) in found.values.iter().zip(&expected.values).enumerate() {
        let agree = (found - expected).abs() <= tolerance || (found.is_nan() && expected.is_nan());
        assert!(agree, "value {index} is {found}, not {expected}");
    }
}

#[track_caller]
fn assert_reads(request: &str, bytes: impl AsRef<[u8]>, expected: &Grid) {
    assert_close(&import(request, bytes).unwrap().grid, expected, 0.0);
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, cause: &str) {
    let Err(error) = outcome else { panic!("accepted, where `{cause}` was expected") };
    assert!(error.to_string().contains(cause) && !error.to_string().contains('\n'), "{error}");
}
