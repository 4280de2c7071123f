//! Tables of numbers, as spreadsheets, pandas, R and NumPy save them.

mod labels;
mod layout;
mod notation;
mod points;
mod table;

use self::labels::Margins;
use self::layout::Layout;
use self::points::{List, Reading};
use self::table::Table;
use super::import::scratch;
use super::options::TableLayout;
use super::text::{self, Rows};
use super::{Format, ImportOptions, Imported};
use crate::base::{Error, Grid, Result};

pub fn read(bytes: &[u8], format: Format, options: &ImportOptions) -> Result<Imported> {
    let (text, _decoded) = text::decode(bytes)?;
    let table = Table::new(&text)?;
    let stated = options.layout.or((format == Format::Xyz).then_some(TableLayout::Points));
    // The first pass only measures, so that nothing is allocated for a table that will be refused.
    let measure = |table: &Table| Layout::of(table, options.decimal);
    // Surveyors name their points and describe them.
    if let Some(table) = table.without_words(points::WIDEST)
        && let Ok(layout) = measure(&table)
        && let Reading::List(imported) = as_list(&table, &layout, stated)?
    {
        return Ok(*imported);
    }
    let layout = measure(&table)?;
    let doubt = match as_list(&table, &layout, stated)? {
        Reading::List(imported) => return Ok(*imported),
        Reading::Map { doubt } => doubt,
    };
    let width = layout.columns.len();
    let (mut imported, mut margins) =
        (Imported::blank([width as u64, layout.rows as u64])?, Margins::default());
    layout.each_number(&table, |[column, row], value| {
        imported.grid.values[row * width + column] = value as f32;
        margins.top.extend((row == 0).then_some(value));
        margins.left.extend((column == 0).then_some(value));
    })?;
    let had_labels = stated.is_none() && margins.strip(&mut imported, layout.has_corner)?;
    if imported.warnings.is_empty() && !had_labels {
        imported.warnings.extend(doubt);
    }
    layout.named_corner.filter(|_| !had_labels).map_or(Ok(imported), Err)
}

fn as_list(table: &Table, layout: &Layout, stated: Option<TableLayout>) -> Result<Reading> {
    let (width, is_list) = (layout.columns.len(), stated == Some(TableLayout::Points));
    let may_be_list = (3..=points::WIDEST).contains(&width);
    if is_list && !may_be_list {
        return Err(Error::invalid(format!("its lines have {width} numbers, where a point has x, y and z")));
    }
    if !is_list && (stated.is_some() || !may_be_list || !layout.has_corner) {
        return Ok(Reading::Map { doubt: None });
    }
    let _list = scratch(8 * (width as u64 + 6) * layout.rows as u64)?;
    let (values, had_words) = (Vec::with_capacity(width * layout.rows), !table.hidden.is_empty());
    let mut list = List { values, width, names: &layout.names, had_words };
    layout.each_number(table, |_, value| list.values.push(value))?;
    list.read(is_list)
}

pub fn write(grid: &Grid) -> Vec<u8> {
    let mut bytes = Vec::new();
    Rows { start: "", between_cells: ",", end: "\n", void: "nan" }.write(grid, &mut bytes);
    bytes
}
