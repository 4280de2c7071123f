//! Links between layers: checking them, lending fields along them, and delivering what lands.

use super::Scene;
use super::change::Step;
use crate::base::{Error, Result, names};
use crate::layers::{Env, FieldInfo, Layer, Link, Purpose};

impl Scene {
    /// Checks a link of the layer `from`, in the scene that `steps` would leave.
    pub(super) fn check_link(&self, from: &str, link: &Link, steps: &[Step]) -> Result<()> {
        let Link { key, layer, purpose } = link;
        let suits = |step: &&Step| match purpose {
            Purpose::Lands => step.spec.kind.catches,
            Purpose::Reads(_) => step.spec.name != from && !step.fields.is_empty(),
        };
        let problem = match (steps.iter().find(|step| step.spec.name == *layer), purpose) {
            (Some(target), Purpose::Lands) if suits(&target) => return Ok(()),
            (Some(target), Purpose::Lands) => {
                format!("but nothing can land on a layer of kind {}", target.spec.kind.name)
            }
            (Some(_), Purpose::Reads(_)) if layer == from => "which is this layer itself".into(),
            (Some(target), Purpose::Reads(field)) => {
                let found = FieldInfo::find(&target.fields, target.spec.kind.name, field);
                return found.map(drop).map_err(|error| error.in_body().within(format_args!("`{key}`")));
            }
            (None, _) if self.index(layer).is_ok() => {
                format!("so that layer cannot be removed until `{key}` is changed")
            }
            (None, _) => "but there is no such layer".into(),
        };
        let choices = names::choices(layer, steps.iter().filter(suits).map(|step| &step.spec.name));
        Err(Error::invalid(format!("`{key}` names {}, {problem}{choices}", names::quoted(layer))))
    }

    /// Lets `work` change a layer while that can read the fields that it has links to.
    pub(super) fn with_links<R>(&mut self, index: usize, work: impl FnOnce(&mut dyn Layer, &Env) -> R) -> R {
        let env = self.env();
        let (below, rest) = self.slots.split_at_mut(index);
        let (slot, above) = rest.split_first_mut().expect("the index is that of a layer");
        let is_read =
            |name: &str| slot.links.iter().any(|link| link.layer == name && link.purpose != Purpose::Lands);
        let others = below.iter().chain(&*above).filter(|other| is_read(&other.name));
        let linked: Vec<_> = others.map(|other| (&*other.name, &*other.layer)).collect();
        work(&mut *slot.layer, &Env { linked: &linked, ..env.of(&slot.name, &slot.pictures) })
    }

    pub(super) fn deliver_landings(&mut self) {
        for index in 0..self.slots.len() {
            let link = self.slots[index].links.iter().find(|link| link.purpose == Purpose::Lands);
            if let Some(target) = link.and_then(|link| self.index(&link.layer).ok()) {
                let landings = self.slots[index].layer.take_landings();
                let has_moved = self.with_links(target, |layer, env| layer.catch(&landings, env));
                self.count_change(target, has_moved);
            }
        }
    }
}
