//! The terrain's fields, and the state that a snapshot holds.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Start, Terrain, snow};
use crate::base::{Error, Grid, Result};
use crate::compute::land::{Land, Sheet};
use crate::layers::kind::{Env, Field, Saved};

const AMOUNT: [f32; 2] = [0.0, Field::ANY[1]];
const HEIGHT: Field = gappy(
    "height",
    "The land. Writing it replaces the map, takes over its size as `grid`, and starts `erosion` afresh.",
    Field::ANY,
);
const WATER: Field = gappy("water", "The depth of the water on each cell.", AMOUNT);
const SEDIMENT: Field =
    gappy("sediment", "The rock that the water on each cell carries, as a depth.", AMOUNT);

pub const ALL: &[Field] = &[
    HEIGHT,
    Field::read_only("erosion", "The height now minus the height at the start: negative where cut."),
    Field::read_only("wear", "How far each cell has been cut below its start."),
    Field::read_only("deposit", "How far each cell has been raised above its start."),
    Field::read_only(
        "flow",
        "How many cells' rain passed through each, itself included, in the last pass of water.",
    ),
    WATER,
    SEDIMENT,
];

/// The sheets beside the heights, by their names in a snapshot.
const SHEETS: [(&str, Sheet); 7] = [
    ("flow", Sheet::Flow),
    ("water", Sheet::Water),
    ("sediment", Sheet::Sediment),
    ("outflow_left", Sheet::Left),
    ("outflow_right", Sheet::Right),
    ("outflow_up", Sheet::Up),
    ("outflow_down", Sheet::Down),
];

/// Reads cells of land that is not changing. A script may sample every cell in turn, and a GPU
/// would make it wait for each, so after some reads whole sheets are fetched instead.
#[derive(Default)]
pub struct Reader {
    reads: Cell<usize>,
    sheets: [OnceCell<Option<Arc<Grid>>>; Sheet::COUNT],
}

impl Reader {
    /// One wait for the device takes about as long as fetching this many cells.
    const CELLS_PER_WAIT: usize = 16 << 10;

    fn at(&self, land: &dyn Land, size: [u32; 2], sheet: Sheet, cells: &[[u32; 2]]) -> Vec<f32> {
        if self.reads.replace(self.reads.get() + 1) <= Grid::cells(size) / Self::CELLS_PER_WAIT {
            return land.at(sheet, cells);
        }
        let grid = self.sheets[sheet as usize].get_or_init(|| land.get(sheet)).as_ref();
        cells.iter().map(|&[column, row]| grid.map_or(0.0, |grid| grid.at(column, row))).collect()
    }
}

/// A writable field that may have no data.
const fn gappy(name: &'static str, description: &'static str, range: [f32; 2]) -> Field {
    Field { no_data: true, ..Field::writable(name, description, range) }
}

/// The sheet that a field is made from.
pub fn sheet(field: &str) -> Sheet {
    SHEETS.iter().find(|(name, _)| *name == field).map_or(Sheet::Height, |(_, sheet)| *sheet)
}

/// A field's value, from that of its sheet and the height at the start.
fn formula(field: &str) -> impl Fn(f32, f32) -> f32 + Sync {
    let known: fn(f32, f32) -> f32 = match field {
        "erosion" => |height, start| height - start,
        "wear" => |height, start| (start - height).max(0.0),
        "deposit" => |height, start| (height - start).max(0.0),
        _ => |value, _| value,
    };
    move |value, start: f32| if start.is_nan() { f32::NAN } else { known(value, start) }
}

impl Terrain {
    pub(super) fn read_field(&self, field: &str) -> Grid {
        let mut grid = self.copy_of(sheet(field)).unwrap_or_else(|| Grid::filled(self.params.grid, 0.0));
        if field != "height" {
            let (cells, formula) =
                (grid.values.par_iter_mut().zip(&self.start.heights.values), formula(field));
            cells.with_min_len(1 << 18).for_each(|(value, &start)| *value = formula(*value, start));
        }
        grid
    }

    pub(super) fn read_field_at(&self, field: &str, cells: &[[u32; 2]]) -> Vec<f32> {
        let (values, formula) =
            (self.reader.at(&*self.land, self.params.grid, sheet(field), cells), formula(field));
        values
            .into_iter()
            .zip(cells)
            .map(|(value, &[column, row])| formula(value, self.start.heights.at(column, row)))
            .collect()
    }

    /// Sets a sheet other than the heights. Where either has no data, it holds 0.
    pub(super) fn write_sheet(&mut self, sheet: Sheet, mut grid: Grid) {
        for (value, start) in grid.values.iter_mut().zip(&self.start.heights.values) {
            if value.is_nan() || start.is_nan() {
                *value = 0.0;
            }
        }
        self.change().set(sheet, Some(grid.into()));
    }

    pub(super) fn save_state(&self) -> Saved {
        let saved = Saved::default()
            .with_grid("start", Grid::clone(&self.start.heights))
            .with_grid("height", self.copy_of(Sheet::Height))
            .with_grid("snow", self.snow.clone())
            .with_value("range", self.start.range)
            .with_value("place", &self.start.georeference)
            .with_value("has_channels", self.has_channels);
        SHEETS.iter().fold(saved, |saved, (name, sheet)| saved.with_grid(name, self.copy_of(*sheet)))
    }

    pub(super) fn load_state(&mut self, mut saved: Saved, env: &Env) -> Result<()> {
        let size = self.params.grid;
        let (start, heights) = (saved.grid("start", size, &HEIGHT)?, saved.grid("height", size, &HEIGHT)?);
        HEIGHT.check(&start)?;
        if start
            .values
            .iter()
            .zip(&heights.values)
            .any(|(start, height)| start.is_nan() != height.is_nan() || height.abs() > 1e30)
        {
            return Err(Error::invalid("the saved `height` cannot have come from the saved `start`"));
        }
        self.start = Start::new(start.into(), saved.value("place")?);
        self.restart(env);
        let [low, high] = saved.value::<[f32; 2]>("range")?.map(|height| height.clamp(-1e30, 1e30));
        self.start.range = [low, high.max(low)];
        self.change().set(Sheet::Height, Some(heights.into()));
        self.has_channels = saved.value("has_channels")?;
        let amounts = |name| Field::writable(name, "", AMOUNT);
        self.snow = saved.optional_grid("snow", snow::SIZE, &amounts("snow"))?;
        for (name, sheet) in SHEETS {
            if let Some(grid) = saved.optional_grid(name, size, &amounts(name))? {
                self.write_sheet(sheet, grid);
            }
        }
        Ok(())
    }

    fn copy_of(&self, sheet: Sheet) -> Option<Grid> {
        self.land.get(sheet).map(Arc::unwrap_or_clone)
    }
}
