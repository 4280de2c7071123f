//! JSON: a list of rows, with null for no data.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, SeqAccess, Visitor};

use super::import::{check_size, cut_off, damaged, scratch};
use super::text::{self, Rows};
use super::{Format, Imported};
use crate::base::{Error, Grid, Result, names};

pub fn read(bytes: &[u8]) -> Result<Imported> {
    let (mut text, _decoded) = text::decode(bytes)?;
    // Python writes NaN, which JSON lacks.
    let has_nan = text.contains("NaN");
    let _copy = scratch(if has_nan { 2 * text.len() as u64 } else { 0 })?;
    if has_nan {
        text = Cow::Owned(text.replace("NaN", "null"));
    }
    // The first pass only measures, so that nothing is allocated for a table that will be refused.
    let mut imported = Imported::blank(walk(&text, &mut [])?)?;
    walk(&text, &mut imported.grid.values)?;
    Ok(imported)
}

pub fn write(grid: &Grid) -> Vec<u8> {
    let mut bytes = b"[".to_vec();
    Rows { start: "\n[", between_cells: ",", end: "],", void: "null" }.write(grid, &mut bytes);
    bytes.pop_if(|last| *last == b',');
    bytes.extend_from_slice(b"\n]\n");
    bytes
}

/// Parses the table, stores as many values as `cells` holds, and gives the columns and rows.
fn walk(text: &str, cells: &mut [f32]) -> Result<[u64; 2]> {
    let mut table = Table { cells: cells.iter_mut(), size: [0, 0] };
    let mut parser = serde_json::Deserializer::from_str(text);
    match parser.deserialize_seq(&mut table).and_then(|()| parser.end()) {
        Ok(()) => check_size(table.size).map(|_| table.size),
        Err(error) if error.is_eof() => Err(cut_off(error)),
        Err(error) if error.is_data() => {
            let cause = names::shortened(&error.to_string(), 200);
            Err(Error::invalid(format!("{cause}; a map is a list of equal rows of numbers or null")))
        }
        Err(error) => Err(damaged(Format::Json, error)),
    }
}

struct Table<'a> {
    cells: std::slice::IterMut<'a, f32>,
    size: [u64; 2],
}

impl<'de> Visitor<'de> for &mut Table<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while let Some(length) = rows.next_element_seed(Row(self))? {
            let [columns, row] = self.size;
            if row > 0 && length != columns {
                return Err(de::Error::custom(format!(
                    "row {row} has {length} values, but row 0 has {columns},"
                )));
            }
            self.size = [length, row + 1];
        }
        Ok(())
    }
}

/// Reads one row into a table, and gives its length.
struct Row<'a, 'b>(&'a mut Table<'b>);

impl<'de> DeserializeSeed<'de> for Row<'_, '_> {
    type Value = u64;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<u64, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Row<'_, '_> {
    type Value = u64;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a row")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<u64, A::Error> {
        let mut length = 0;
        while let Some(value) = values.next_element::<Option<f64>>()? {
            if let Some(cell) = self.0.cells.next() {
                *cell = value.map_or(f32::NAN, |value| value as f32);
            }
            length += 1;
        }
        Ok(length)
    }
}
