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
        // Some of these may be named only by the state.
        let own = self.pictures.own.clone();
        self.apply(blueprint)?;
        (self.tick, self.pictures.own) = (tick, own.into_iter().chain(self.pictures.own.clone()).collect());
        let env = self.env();
        for index in 0..self.slots.len() {
            let slot = &mut self.slots[index];
            let saved = state.remove(&slot.name).ok_or_else(|| Error::invalid("its state is missing"));
            let loaded = saved.and_then(|saved| slot.layer.load(saved, &env.of(&slot.name, &slot.pictures)));
            slot.params.take();
            let (name, needed) = (slot.name.clone(), slot.layer.pictures_in_state().unwrap_or_default());
            let found = loaded.and_then(|()| self.take_up_pictures(index, &needed));
            found.map_err(|error| error.within(format_args!("layer `{name}`")))?;
        }
        self.release_pictures();
        self.take_news();
        Ok(())
    }
}
