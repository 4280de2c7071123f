//! What a layer is told about its scene.

use std::rc::Rc;
use std::sync::Arc;

use super::Layer;
use super::effect::Effects;
use crate::assets::Named;
use crate::base::hash::hash2;
use crate::compute::{FieldRef, Workspace};
use crate::formats::font::Font;
use crate::render::Picture;

#[derive(Clone)]
pub struct Env<'a> {
    /// Where its fields live, and its work is recorded.
    pub workspace: Workspace,
    /// In scene pixels.
    pub size: [u32; 2],
    pub tick_rate: f64,
    /// The scene's seed, folded to the width of the kernels' hash.
    pub seed: u32,
    pub tick: u64,
    /// After how many ticks something that was switched off is tried again, if ever.
    pub retry_ticks: Option<u64>,
    /// After how many ticks all chance repeats, if it does.
    pub period_ticks: Option<u64>,
    /// The layer's own.
    pub name: &'a str,
    /// Those of [`super::Needs::pictures`] that are not built in.
    pub pictures: &'a Named,
    /// The layers that it has links to, by name, except in [`super::Kind::check`], `new`, `configure` and `load`.
    pub linked: &'a [(&'a str, &'a dyn Layer)],
    pub effects: Rc<dyn Effects>,
}

impl<'a> Env<'a> {
    /// The same scene, as the layer with this name and these pictures sees it.
    pub fn of<'b>(&self, name: &'b str, pictures: &'b Named) -> Env<'b> {
        Env {
            name,
            pictures,
            linked: &[],
            workspace: self.workspace.clone(),
            effects: self.effects.clone(),
            ..*self
        }
    }

    /// A seed that differs from layer to layer, for a kind of which two must not be alike.
    pub fn own_seed(&self) -> u32 {
        self.name.bytes().fold(self.seed, |seed, byte| hash2(byte.into(), seed))
    }

    /// What stands for `tick` wherever that seeds chance.
    pub fn phase(&self, tick: u64) -> u64 {
        self.period_ticks.map_or(tick, |period| tick % period)
    }

    /// Scene time in seconds.
    pub fn time(&self) -> f64 {
        self.tick as f64 / self.tick_rate
    }

    pub fn picture(&self, name: &Option<String>) -> Option<Arc<Picture>> {
        self.pictures.get(name.as_ref()?)?.picture().cloned()
    }

    pub fn font(&self, name: &Option<String>) -> Option<Arc<Font>> {
        self.pictures.get(name.as_ref()?)?.font().cloned()
    }

    /// A field that it has a link to, as it stands, and wherever it lives.
    pub fn linked(&self, layer: &str, field: &str) -> Option<FieldRef<'a>> {
        self.linked.iter().find(|(name, _)| *name == layer)?.1.field(field)
    }
}
