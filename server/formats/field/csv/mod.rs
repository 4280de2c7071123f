//! Tables of numbers, as spreadsheets, pandas, R and NumPy save them.

mod layout;
mod notation;
mod table;

use self::layout::Layout;
use self::table::Table;
use super::Imported;
use super::text::{self, Rows};
use crate::base::{Grid, Result};

pub fn read(bytes: &[u8]) -> Result<Imported> {
    let (text, _decoded) = text::decode(bytes)?;
    let table = Table::new(&text)?;
    // The first pass only measures, so that nothing is allocated for a table that will be refused.
    let Layout { start, rows, columns, notation } = Layout::of(&table)?;
    let mut imported = Imported::blank([columns.len() as u64, rows as u64])?;
    let mut rows = imported.grid.values.chunks_exact_mut(columns.len());
    table.each_line(|offset, cells| {
        let row = if offset >= start { rows.next() } else { None };
        for (column, value) in columns.clone().zip(row.into_iter().flatten()) {
            let cell = cells.get(column).copied().unwrap_or_default();
            *value = notation.parse(cell).map_err(|error| error.within(format!("cell {}", column + 1)))?;
        }
        Ok(())
    })?;
    Ok(imported)
}

pub fn write(grid: &Grid) -> Vec<u8> {
    let mut bytes = Vec::new();
    Rows { start: "", between_cells: ",", end: "\n", void: "nan" }.write(grid, &mut bytes);
    bytes
}
