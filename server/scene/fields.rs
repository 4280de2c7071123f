//! Reads, samples and writes the fields of any layer.

use super::Scene;
use crate::base::{Georeference, Grid, Result};

impl Scene {
    pub fn field_size(&self, layer: &str, field: &str) -> Result<[u32; 2]> {
        let slot = self.slot(layer)?;
        Ok(slot.layer.field_size(slot.kind.field(field)?.name))
    }

    pub fn read_field(&self, layer: &str, field: &str) -> Result<Grid> {
        let slot = self.slot(layer)?;
        Ok(slot.layer.read(slot.kind.field(field)?.name))
    }

    /// Where a layer's grid lies, and a cell's width in height units, if it has them.
    pub fn georeference(&self, layer: &str) -> Result<(Option<Georeference>, Option<f64>)> {
        Ok(self.slot(layer)?.layer.georeference())
    }

    /// Bilinear values at `[column, row]` points; `None` off the grid and on no-data.
    pub fn sample(&self, layer: &str, field: &str, points: &[[f64; 2]]) -> Result<Vec<Option<f32>>> {
        let size = self.field_size(layer, field)?;
        let taps: Vec<_> = points.iter().map(|&point| Grid::taps(size, point)).collect();
        let cells: Vec<_> = taps.iter().flatten().flatten().map(|(cell, _)| *cell).collect();
        let mut values = self.slot(layer)?.layer.read_cells(field, &cells).into_iter();
        let mut blend = |taps: [([u32; 2], f64); 4]| {
            Grid::blend(taps.map(|(_, weight)| (values.next().unwrap_or(f32::NAN), weight)))
        };
        Ok(taps.into_iter().map(|taps| taps.map(&mut blend).filter(|value| value.is_finite())).collect())
    }

    /// Replaces a field. A map of another size is resampled, unless the layer takes over its size.
    pub fn write_field(
        &mut self,
        layer: &str,
        field: &str,
        mut grid: Grid,
        georeference: Option<Georeference>,
    ) -> Result<()> {
        let (index, env) = (self.index(layer)?, self.env());
        let slot = &self.slots[index];
        let declared = slot.kind.writable_field(field)?;
        declared.check(&grid)?;
        if let Some(needs) = slot.layer.needs_after_write(field, grid.size, &self.env_of(slot)).transpose()? {
            let bytes = self
                .slots
                .iter()
                .map(|other| if other.serial == slot.serial { needs.bytes } else { other.bytes });
            self.lease.resize(Self::total_bytes(bytes), "a scene with that map")?;
            self.slots[index].bytes = needs.bytes;
            self.slots[index].params.take();
            self.changes.document += 1;
            self.changes.structure += 1;
        } else if grid.size != slot.layer.field_size(field) {
            grid = grid.resampled(slot.layer.field_size(field));
        }
        let slot = &mut self.slots[index];
        slot.layer.write(field, grid, georeference, &env.of(&slot.name, &slot.pictures));
        self.changes.state += 1;
        Ok(())
    }
}
