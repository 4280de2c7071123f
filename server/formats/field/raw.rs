//! Headerless files: `f32`, and the unsigned 16-bit `r16` and `raw`.

use super::binary::{self, Kind, Number};
use super::guess::Words;
use super::levels::Stretch;
use super::options::{Endian, import_option};
use super::{Format, ImportOptions, Imported};
use crate::base::{Error, Grid, Result};

pub fn read(bytes: &[u8], format: Format, options: &ImportOptions) -> Result<Imported> {
    let endian = options.endian.unwrap_or(Endian::Little);
    let stretch = options.stretch(format).map(|range| Stretch::new(range, false));
    let mut imported = match stretch {
        Some(stretch) => read_numbers(bytes, (Kind::Unsigned, 2, endian), options.size, |level| {
            stretch.value(level / 65535.0) as f32
        }),
        None => read_numbers(bytes, (Kind::Float, 4, endian), options.size, |value| value as f32),
    }?;
    let mut words = Words { bytes, width: if stretch.is_some() { 2 } else { 4 }, endian };
    if let Some(swapped) = words.smoother_when_swapped().filter(|_| options.endian.is_none()) {
        let option = import_option("endian");
        imported.warnings.push(format!(
            "it is noise as it was read, and smooth in the other byte order; set {option} to big"
        ));
        words = swapped;
    }
    if words.seem_signed() {
        let warning =
            "it was read as unsigned, but seems to hold heights below 0; as an .hgt it is read as signed";
        imported.warnings.push(warning.into());
    }
    if options.size.is_none() {
        imported.warnings.extend(words.doubt_about_square(imported.grid.columns()));
    }
    Ok(imported)
}

/// Reads a grid of the given `size`, or else a square one, that fills `bytes` exactly.
pub fn read_numbers(
    bytes: &[u8],
    (kind, width, endian): (Kind, usize, Endian),
    size: Option<[u32; 2]>,
    value: impl Fn(f64) -> f32 + Sync,
) -> Result<Imported> {
    let number = Number::new(kind, width, endian).expect("the callers name real types");
    let length = bytes.len();
    let [columns, rows] = size.map_or([(length / width).isqrt() as u64; 2], |size| size.map(u64::from));
    let needed = u128::from(columns * rows) * width as u128;
    if needed != length as u128 {
        let (option, bits) = (import_option("size"), 8 * width);
        let likeliest = Words { bytes, width, endian }.likeliest_size();
        let guess =
            likeliest.map(|[columns, rows]| format!(" (it looks like {columns},{rows})")).unwrap_or_default();
        return Err(Error::invalid(match size {
            Some(_) => format!("the file has {length} bytes, but {option} {columns},{rows} needs {needed}"),
            None if !length.is_multiple_of(width) => {
                format!("the file is cut off, or not {bits}-bit: its size is {length} bytes")
            }
            None => format!(
                "{} {bits}-bit values make no square: give {option} as columns,rows{guess}, unless the file is cut off",
                length / width
            ),
        }));
    }
    let mut imported = Imported::blank([columns, rows])?;
    number.fill(bytes, &mut imported.grid.values, value);
    Ok(imported)
}

pub fn write_f32(grid: &Grid, endian: Option<Endian>) -> Vec<u8> {
    match endian {
        Some(Endian::Big) => binary::encode(&grid.values, f32::to_be_bytes),
        _ => binary::encode(&grid.values, f32::to_le_bytes),
    }
}

pub fn write_r16(grid: &Grid, stretch: Stretch, endian: Option<Endian>) -> Vec<u8> {
    match endian {
        Some(Endian::Big) => {
            binary::encode(&grid.values, |value| stretch.level(value, u16::MAX).to_be_bytes())
        }
        _ => binary::encode(&grid.values, |value| stretch.level(value, u16::MAX).to_le_bytes()),
    }
}
