//! Tables of numbers, as spreadsheets, pandas, R and NumPy save them.

mod labels;
mod layout;
mod notation;
mod points;
mod table;

use self::labels::Margins;
use self::layout::Layout;
use self::points::List;
use self::table::Table;
use super::import::scratch;
use super::options::TableLayout;
use super::text::{self, Rows};
use super::{Format, ImportOptions, Imported};
use crate::base::{Error, Grid, Result};

pub fn read(bytes: &[u8], format: Format, options: &ImportOptions) -> Result<Imported> {
    let (text, _decoded) = text::decode(bytes)?;
    let table = Table::new(&text)?;
    // The first pass only measures, so that nothing is allocated for a table that will be refused.
    let layout = Layout::of(&table, options.decimal)?;
    let (width, is_grid) = (layout.columns.len(), options.layout == Some(TableLayout::Grid));
    let is_list = options.layout == Some(TableLayout::Points) || (format == Format::Xyz && !is_grid);
    let may_be_list = (3..=points::WIDEST).contains(&width);
    if is_list && !may_be_list {
        return Err(Error::invalid(format!("its lines have {width} numbers, where a point has x, y and z")));
    }
    if may_be_list && !is_grid {
        let _list = scratch(8 * (width as u64 + 6) * layout.rows as u64)?;
        let mut list = List { values: Vec::with_capacity(width * layout.rows), width, names: &layout.names };
        layout.each_number(&table, |_, value| list.values.push(value))?;
        if let Some(imported) =
            (layout.has_corner || is_list).then(|| list.gridded(is_list)).transpose()?.flatten()
        {
            return Ok(imported);
        }
    }
    let (mut imported, mut margins) =
        (Imported::blank([width as u64, layout.rows as u64])?, Margins::default());
    layout.each_number(&table, |[column, row], value| {
        imported.grid.values[row * width + column] = value as f32;
        margins.top.extend((row == 0).then_some(value));
        margins.left.extend((column == 0).then_some(value));
    })?;
    let had_labels = !is_grid && margins.strip(&mut imported, layout.has_corner)?;
    layout.named_corner.filter(|_| !had_labels).map_or(Ok(imported), Err)
}

pub fn write(grid: &Grid) -> Vec<u8> {
    let mut bytes = Vec::new();
    Rows { start: "", between_cells: ",", end: "\n", void: "nan" }.write(grid, &mut bytes);
    bytes
}
