//! Takes a scene's solver state out, and puts it back.

use std::collections::BTreeMap;

use super::{Blueprint, Scene, Settings};
use crate::base::{Error, Result};
use crate::layers::Saved;

/// Each layer's state, by its name.
pub type LayerState = BTreeMap<String, Saved>;

impl Scene {
    /// Fails if the device no longer has the state.
    pub fn save(&self) -> Result<LayerState> {
        let state = self.slots.iter().map(|slot| (slot.name.clone(), slot.layer.save())).collect();
        self.workspace.check().map(|()| state)
    }

    /// Gives a new scene a saved one's clock, for its script to read while it loads.
    pub fn set_clock(&mut self, settings: Settings, tick: u64) -> Result<()> {
        self.apply(Blueprint { settings, ..Blueprint::default() })?;
        self.tick = tick;
        Ok(())
    }

    /// Turns a new scene into a saved one.
    pub fn restore(&mut self, blueprint: Blueprint, tick: u64, mut state: LayerState) -> Result<()> {
        self.tick = 0;
        self.apply(blueprint)?;
        self.tick = tick;
        let env = self.env();
        for slot in &mut self.slots {
            let saved = state.remove(&slot.name).ok_or_else(|| Error::invalid("its state is missing"));
            let loaded = saved.and_then(|saved| slot.layer.load(saved, &env.of(&slot.name, &slot.pictures)));
            loaded.map_err(|error| error.within(format_args!("layer `{}`", slot.name)))?;
            slot.params.take();
        }
        self.take_news();
        Ok(())
    }
}
