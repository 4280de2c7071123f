//! A layer's state on its way to or from a snapshot.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::field_info::Bounds;
use crate::base::{Error, Grid, Object, Result};
use crate::compute::{Field, Surface};

const SPONGE: [&str; 2] = ["sponge", "sponge_previous"];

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

    /// Both heights of a surface, and its margin or sponge if it has one.
    pub fn with_surface(self, surface: &Surface) -> Self {
        let sponge = SPONGE.into_iter().zip(surface.waves.sponge.iter().flatten());
        sponge
            .fold(self, |saved, (name, field)| saved.with_field(name, field))
            .with_field("height", &surface.waves.height)
            .with_field("previous", &surface.waves.previous)
            .with_grid("margin", surface.margin().map(|shape| shape.to_grid(&surface.read_margin())))
    }

    /// A margin that was not saved stays at rest.
    pub fn restore_surface(&mut self, surface: &mut Surface) -> Result<()> {
        if let Some(shape) = surface.margin()
            && let Some(grid) = self.take("margin", shape.saved_size(), Bounds::ANY)?
        {
            surface.write_margin(bytemuck::cast_slice(&grid.values));
        }
        for (name, field) in SPONGE.into_iter().zip(surface.waves.sponge.iter_mut().flatten()) {
            self.restore(name, field, Bounds::ANY)?;
        }
        self.restore("height", &mut surface.waves.height, Bounds::ANY)?;
        self.restore("previous", &mut surface.waves.previous, Bounds::ANY)
    }

    /// Writes a saved grid to a field of the same size.
    pub fn restore(&mut self, name: &str, field: &mut Field, bounds: Bounds) -> Result<()> {
        let is_there = self.restore_optional(name, field, bounds)?;
        is_there.then_some(()).ok_or_else(|| Error::invalid(format!("the saved `{name}` is missing")))
    }

    /// Like [`Saved::restore`], but says whether the grid was there.
    pub fn restore_optional(&mut self, name: &str, field: &mut Field, bounds: Bounds) -> Result<bool> {
        Ok(self.take(name, field.size(), bounds)?.map(|grid| field.write(grid)).is_some())
    }

    fn take(&mut self, name: &str, own: [u32; 2], bounds: Bounds) -> Result<Option<Grid>> {
        let Some(grid) = self.grids.remove(name) else { return Ok(None) };
        if grid.size != own {
            let saved = grid.size;
            return Err(Error::invalid(format!(
                "the saved `{name}` is {saved:?}, but the layer's grid is {own:?}"
            )));
        }
        // A solver may have carried a value past what can be written, so only natural bounds apply.
        let natural =
            |bound: f32| if Bounds::ANY.range.contains(&bound) { f32::MAX.copysign(bound) } else { bound };
        Bounds { range: bounds.range.map(natural), ..bounds }.check(name, &grid)?;
        Ok(Some(grid))
    }

    pub fn value<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        serde_json::from_value(self.values.remove(name).unwrap_or_default())
            .map_err(|error| Error::invalid(format!("the saved `{name}` is wrong: {error}")))
    }
}
