//! A layer's state on its way to or from a snapshot.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::field_info::Bounds;
use crate::base::{Error, Grid, Object, Result};
use crate::compute::Field;

/// Grids, which become `.npy` files bit for bit, and small values, which go in `scene.json`.
#[derive(Clone, Default)]
pub struct Saved {
    pub grids: BTreeMap<String, Grid>,
    pub values: Object,
}

impl Saved {
    pub fn with_grid(mut self, name: &str, grid: Option<Grid>) -> Self {
        self.grids.extend(grid.map(|grid| (name.to_owned(), grid)));
        self
    }

    pub fn with_field(self, name: &str, field: &Field) -> Self {
        self.with_grid(name, Some(field.read()))
    }

    /// Leaves the field out if it has never been written.
    pub fn with_optional_field(self, name: &str, field: &Field) -> Self {
        self.with_grid(name, field.even().is_none().then(|| field.read()))
    }

    pub fn with_value(mut self, name: &str, value: impl Serialize) -> Self {
        self.values.insert(name.to_owned(), serde_json::json!(value));
        self
    }

    /// Writes a saved grid to a field of the same size.
    pub fn restore(&mut self, name: &str, field: &mut Field, bounds: Bounds) -> Result<()> {
        let is_there = self.restore_optional(name, field, bounds)?;
        is_there.then_some(()).ok_or_else(|| Error::invalid(format!("the saved `{name}` is missing")))
    }

    /// Like [`Saved::restore`], but says whether the grid was there.
    pub fn restore_optional(&mut self, name: &str, field: &mut Field, bounds: Bounds) -> Result<bool> {
        let Some(grid) = self.grids.remove(name) else { return Ok(false) };
        if grid.size != field.size() {
            let (saved, own) = (grid.size, field.size());
            return Err(Error::invalid(format!(
                "the saved `{name}` is {saved:?}, but the layer's grid is {own:?}"
            )));
        }
        // A solver may have carried a value past what can be written, so only natural bounds apply.
        let natural =
            |bound: f32| if Bounds::ANY.range.contains(&bound) { f32::MAX.copysign(bound) } else { bound };
        Bounds { range: bounds.range.map(natural), ..bounds }.check(name, &grid)?;
        field.write(grid);
        Ok(true)
    }

    pub fn value<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        serde_json::from_value(self.values.remove(name).unwrap_or_default())
            .map_err(|error| Error::invalid(format!("the saved `{name}` is wrong: {error}")))
    }
}
