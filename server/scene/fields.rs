//! Reads, samples and writes the fields of any layer.

use std::sync::Arc;

use super::{Scene, Slot};
use crate::base::{Error, Georeference, Grid, Region, Result};
use crate::compute::{Field, FieldRef, Reading, RegionsReading};
use crate::expression::Beyond;
use crate::formats::field::Scenery;
use crate::layers::{Bounds, FieldInfo, Needs};

impl Scene {
    pub fn field_size(&self, layer: &str, field: &str) -> Result<[u32; 2]> {
        Ok(self.slot_with(layer, field)?.layer.field_size(field))
    }

    /// A field as it is now, for any thread to collect. This does not wait for the device.
    pub fn ask_field(&self, layer: &str, field: &str) -> Result<Reading> {
        let reading = self.field(layer, field)?.ask();
        self.workspace.flush().and(reading)
    }

    /// Like [`Scene::ask_field`], for some regions of it.
    pub fn ask_regions(&self, layer: &str, field: &str, regions: Vec<Region>) -> Result<RegionsReading> {
        let reading = self.field(layer, field)?.ask_regions(regions);
        self.workspace.flush().and(reading)
    }

    pub fn read_field(&self, layer: &str, field: &str) -> Result<Arc<Grid>> {
        self.ask_field(layer, field)?.collect()
    }

    /// Where a layer's grid lies, and a cell's width in height units, if it has them.
    pub fn georeference(&self, layer: &str) -> Result<(Option<Georeference>, Option<f64>)> {
        Ok(self.slot(layer)?.layer.georeference())
    }

    /// What covers a field, if that `is_shown`, and whether it wraps.
    pub fn scenery(&self, layer: &str, field: &str, is_shown: bool) -> Result<Scenery> {
        let slot = self.slot(layer)?;
        let wraps = slot.layer.formula_context(&self.env_of(slot)).beyond == Beyond::Wrap;
        Ok(Scenery { wraps, ..is_shown.then(|| slot.layer.scenery(field)).flatten().unwrap_or_default() })
    }

    /// Bilinear values at `[column, row]` points; `None` off the grid and on no-data.
    pub fn sample(&self, layer: &str, field: &str, points: &[[f64; 2]]) -> Result<Vec<Option<f32>>> {
        let values = self.field(layer, field)?.sample(points);
        self.workspace.check().map(|()| values)
    }

    pub fn writable_field(&self, layer: &str, field: &str) -> Result<&FieldInfo> {
        let slot = self.slot(layer)?;
        FieldInfo::find_writable(&slot.fields, slot.kind.name, field)
    }

    /// Replaces a field. A map of another size is resampled, unless the layer takes over its size.
    pub fn write_field(
        &mut self,
        layer: &str,
        field: &str,
        mut grid: Grid,
        georeference: Option<Georeference>,
    ) -> Result<()> {
        self.writable_field(layer, field)?.bounds.check(field, &grid)?;
        let index = self.index(layer)?;
        let slot = &self.slots[index];
        if let Some(needs) = slot.layer.needs_after_write(field, grid.size, &self.env_of(slot)).transpose()? {
            self.take_on_map(index, needs)?;
        } else if grid.size != slot.layer.field_size(field) {
            grid = grid.resampled(slot.layer.field_size(field));
        }
        self.with_links(index, |layer, env| {
            layer.field_mut(field).ok_or_else(|| not_lent(field))?.write(grid);
            layer.written(field, georeference, env);
            Ok::<_, Error>(())
        })?;
        self.count_change(index, true);
        self.workspace.check()
    }

    /// Adds to a field, and leaves all other state as it is. A map of another size is resampled.
    pub fn add_to_field(&mut self, layer: &str, field: &str, mut amounts: Grid) -> Result<()> {
        let (bounds, index) = (self.writable_field(layer, field)?.bounds, self.index(layer)?);
        let mut sum = self.field(layer, field)?.with(Field::read);
        if amounts.size != sum.size {
            // Resampling would blend away what cannot be added.
            Bounds { range: [f32::MIN, f32::MAX], ..bounds }.check(field, &amounts)?;
            amounts = amounts.resampled(sum.size);
        }
        sum.add(&amounts);
        self.workspace.check().and_then(|()| bounds.check(field, &sum))?;
        self.with_links(index, |layer, env| {
            layer.field_mut(field).ok_or_else(|| not_lent(field))?.write(sum);
            layer.added(field, &amounts, env);
            Ok::<_, Error>(())
        })?;
        self.count_change(index, true);
        self.workspace.check()
    }

    /// Admits the map that an action is about to bring back, if it does.
    pub(super) fn make_room_for_action(&mut self, index: usize, action: &str) -> Result<()> {
        let slot = &self.slots[index];
        let needs = slot.layer.needs_after_action(action, &self.env_of(slot)).transpose()?;
        needs.map_or(Ok(()), |needs| self.take_on_map(index, needs))
    }

    fn take_on_map(&mut self, index: usize, needs: Needs) -> Result<()> {
        let slots = self.slots.iter().enumerate();
        self.admit(
            slots.map(|(at, slot)| if at == index { needs.bytes } else { slot.bytes }),
            "a scene with that map",
        )?;
        self.slots[index].bytes = needs.bytes;
        self.slots[index].params.take();
        self.count_edit(true);
        self.changes.structure += 1;
        Ok(())
    }

    fn field(&self, layer: &str, field: &str) -> Result<FieldRef<'_>> {
        self.slot_with(layer, field)?.layer.field(field).ok_or_else(|| not_lent(field))
    }

    pub(super) fn slot_with(&self, layer: &str, field: &str) -> Result<&Slot> {
        let slot = self.slot(layer)?;
        FieldInfo::find(&slot.fields, slot.kind.name, field).map(|_| slot)
    }
}

fn not_lent(field: &str) -> Error {
    Error::unavailable(format!("internal error: the layer lists the field `{field}`, but does not have it"))
}
