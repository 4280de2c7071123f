//! Links between layers: checking them, lending fields along them, and delivering what lands.

use super::change::Step;
use super::{Scene, Slot};
use crate::base::{Error, Result, names};
use crate::layers::{Env, FieldInfo, Layer, Link, Purpose};

impl Scene {
    /// Checks a link of the layer `from`, in the scene that `steps` would leave.
    pub(super) fn check_link(&self, from: &str, link: &Link, steps: &[Step]) -> Result<()> {
        let Link { origin, layer, purpose } = link;
        let suits = |step: &&Step| match purpose {
            Purpose::Lands => step.spec.kind.catches,
            Purpose::Floats => step.spec.kind.carries,
            Purpose::Reads(_) => step.spec.name != from && !step.fields.is_empty(),
        };
        let problem = match (steps.iter().find(|step| step.spec.name == *layer), purpose) {
            (Some(target), Purpose::Lands | Purpose::Floats) if suits(&target) => return Ok(()),
            (Some(target), Purpose::Lands) => {
                format!("but nothing can land on a layer of kind {}", target.spec.kind.name)
            }
            (Some(target), Purpose::Floats) => {
                format!("but nothing can float on a layer of kind {}", target.spec.kind.name)
            }
            (Some(_), Purpose::Reads(_)) if layer == from => "which is this layer itself".into(),
            (Some(target), Purpose::Reads(field)) => {
                let found = FieldInfo::find(&target.fields, target.spec.kind.name, field);
                return found.map(drop).map_err(|error| origin.blame(error));
            }
            (None, _) if self.index(layer).is_ok() => {
                format!("so that layer cannot be removed until {} is changed", origin.at_column(None))
            }
            (None, _) => "but there is no such layer".into(),
        };
        let choices = names::choices(layer, steps.iter().filter(suits).map(|step| &step.spec.name));
        Err(origin
            .point(Error::invalid(format!("{origin} names {}, {problem}{choices}", names::quoted(layer)))))
    }

    /// Lets `work` change a layer while that can read the fields that it has links to.
    pub(super) fn with_links<R>(&mut self, index: usize, work: impl FnOnce(&mut dyn Layer, &Env) -> R) -> R {
        let env = self.env();
        let (below, rest) = self.slots.split_at_mut(index);
        let (slot, above) = rest.split_first_mut().expect("the index is that of a layer");
        let linked = read_by(&slot.links, below.iter().chain(&*above));
        work(&mut *slot.layer, &Env { linked: &linked, ..env.of(&slot.name, &slot.pictures) })
    }

    /// Like [`Scene::with_links`], for work that changes nothing.
    pub(super) fn looking_along_links<R>(&self, slot: &Slot, work: impl FnOnce(&Env) -> R) -> R {
        work(&Env { linked: &read_by(&slot.links, self.slots.iter()), ..self.env_of(slot) })
    }

    /// Lets layers that have just been made or changed read others, each after those that it reads.
    pub(super) fn connect(&mut self, mut waiting: Vec<usize>) {
        while !waiting.is_empty() {
            let is_ready = |&index: &usize| {
                !waiting.iter().any(|&other| reads(&self.slots[index].links, &self.slots[other]))
            };
            let index = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
            self.with_links(index, |layer, env| layer.connect(env));
        }
    }

    /// The count of state changes when a layer last changed, or one that it reads, and so may draw.
    pub(super) fn looks_changed_at(&self, slot: &Slot) -> u64 {
        let read = self.slots.iter().filter(|other| reads(&slot.links, other));
        read.map(|other| other.changed_at).fold(slot.changed_at, u64::max)
    }

    pub(super) fn deliver_landings(&mut self) {
        for index in 0..self.slots.len() {
            let link = self.slots[index].links.iter().find(|link| !matches!(link.purpose, Purpose::Reads(_)));
            if let Some(target) = link.and_then(|link| self.index(&link.layer).ok()) {
                let landings = self.slots[index].layer.take_landings();
                let has_moved = self.with_links(target, |layer, env| layer.catch(&landings, env));
                self.count_change(target, has_moved);
            }
        }
    }
}

fn reads(links: &[Link], other: &Slot) -> bool {
    links.iter().any(|link| link.layer == other.name && link.purpose != Purpose::Lands)
}

fn read_by<'a>(links: &[Link], others: impl Iterator<Item = &'a Slot>) -> Vec<(&'a str, &'a dyn Layer)> {
    others.filter(|other| reads(links, other)).map(|other| (&*other.name, &*other.layer)).collect()
}
