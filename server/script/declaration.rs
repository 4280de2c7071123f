//! What a script's top level declares, and how that meets a scene that is already running.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::controls::{self, Control};
use crate::base::declare::Modes;
use crate::base::{Object, Result};
use crate::scene::{Blueprint, LayerSpec};

/// It is kept until the next load, to see what that changes, and is part of the snapshot format.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Declaration {
    /// From `scene.set`.
    pub settings: Object,
    pub layers: Vec<DeclaredLayer>,
    /// From `scene.remove`.
    pub removed: Vec<String>,
    /// The layers that exist only because of the script, and go with it.
    pub owned: BTreeSet<String>,
    /// From `scene.control`.
    pub controls: Vec<Control>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DeclaredLayer {
    pub name: String,
    pub kind: String,
    /// The parameters that the script states.
    pub values: Object,
    /// Whether `scene.add` named it, rather than only `scene.layer`.
    pub added: bool,
    /// Where it was last touched, as a file and a line.
    #[serde(skip)]
    pub place: Option<(String, u32)>,
}

/// What a request states beside a script, which wins over it.
#[derive(Clone, Default)]
pub struct Stated {
    pub settings: Object,
    pub layers: Vec<LayerSpec>,
}

/// A load in progress.
pub struct Draft {
    /// The scene as it would be without this load.
    pub base: Blueprint,
    pub stated: Stated,
    pub last: Declaration,
    pub next: Declaration,
}

impl Draft {
    /// The scene as it will be if the script declares nothing more.
    pub fn blueprint(&self) -> Result<Blueprint> {
        let changed = changed(&self.last.settings, &self.next.settings);
        let settings = self.base.settings.patched(changed)?.patched(self.stated.settings.clone())?;
        let stays = |spec: &&LayerSpec| match self.next.layers.iter().find(|layer| layer.name == spec.name) {
            Some(layer) => layer.kind == spec.kind.name,
            None if self.next.removed.contains(&spec.name) => false,
            None => {
                !self.is_only_the_scripts(&spec.name) || !self.last.added().any(|name| *name == spec.name)
            }
        };
        let mut layers: Vec<_> = self.base.layers.iter().filter(stays).cloned().collect();
        self.order(&mut layers);

        // A new layer goes after the one declared before it, or under the script's others, or on top.
        let is_added = |spec: &LayerSpec| self.next.added().any(|name| *name == spec.name);
        let mut position = layers.iter().position(is_added).unwrap_or(layers.len());
        for layer in &self.next.layers {
            let index = match layers.iter().position(|spec| spec.name == layer.name) {
                Some(index) => {
                    layers[index] = self.adopt(&layers[index], layer)?;
                    index
                }
                None => {
                    let mut object = layer.values.clone();
                    object.extend([("kind".into(), json!(layer.kind)), ("name".into(), json!(layer.name))]);
                    layers.insert(position, LayerSpec::parse(object)?);
                    position
                }
            };
            if layer.added {
                position = index + 1;
            }
        }
        Ok(Blueprint { settings, layers, restarts: self.base.restarts })
    }

    /// The controls' values once all are declared. An old one stays while it fits and its default is the same.
    pub fn controls(&self, mut values: Object) -> Result<Object> {
        let statements = [&self.stated.settings, &changed(&self.last.settings, &self.next.settings)];
        let is_stated = |name: &str| {
            statements
                .iter()
                .any(|settings| settings.get(controls::KEY).is_some_and(|all| all.get(name).is_some()))
        };
        values.retain(|name, value| match (self.last.control(name), self.next.control(name)) {
            (Some(_), None) => false,
            _ if is_stated(name) => true,
            (last, next) => {
                last.zip(next).is_some_and(|(last, next)| last.default == next.default && next.accepts(value))
            }
        });
        controls::complete(&self.next.controls, values)
    }

    /// The declaration to keep.
    pub fn finish(mut self) -> Declaration {
        let owned = self
            .next
            .added()
            .filter(|name| self.base.layer(name).is_none() || self.is_only_the_scripts(name));
        self.next.owned = owned.cloned().chain(self.added_by_handlers()).collect();
        self.next
    }

    /// The layers that the last script's handlers added. They outlast the top level, for `on_load` to adopt.
    pub fn added_by_handlers(&self) -> BTreeSet<String> {
        let at_top_level =
            |name: &String| self.last.added().chain(self.next.added()).any(|added| added == name);
        self.last
            .owned
            .iter()
            .filter(|name| self.is_only_the_scripts(name) && !at_top_level(name))
            .cloned()
            .collect()
    }

    fn is_only_the_scripts(&self, layer: &str) -> bool {
        self.last.owned.contains(layer) && self.stated.layers.iter().all(|spec| spec.name != layer)
    }

    /// If the script changed the order of its layers, puts them in that order, in the places that they hold.
    fn order(&self, layers: &mut [LayerSpec]) {
        let rank = |spec: &LayerSpec| self.next.added().position(|name| *name == spec.name);
        let in_both = |name: &&String| {
            self.last.added().any(|old| old == *name) && self.next.added().any(|new| new == *name)
        };
        if self.last.added().filter(in_both).eq(self.next.added().filter(in_both)) {
            return;
        }
        let places: Vec<_> = (0..layers.len()).filter(|&index| rank(&layers[index]).is_some()).collect();
        let mut sorted: Vec<_> = places.iter().map(|&index| layers[index].clone()).collect();
        sorted.sort_by_key(rank);
        places.into_iter().zip(sorted).for_each(|(index, spec)| layers[index] = spec);
    }

    /// Applies to an existing layer only what differs from the last load, so a client's changes survive.
    fn adopt(&self, spec: &LayerSpec, layer: &DeclaredLayer) -> Result<LayerSpec> {
        let last = self.last.layers.iter().find(|last| last.name == layer.name && last.kind == layer.kind);
        let (none, current) = (Object::new(), spec.to_object());
        let last = last.map_or(&none, |last| &last.values);
        let mut patch = changed(last, &layer.values);
        // Where the script chooses the keys, as for the fields of equations, they come and go one by one.
        for (key, value) in &mut patch {
            let schema = &spec.kind.params["properties"][key];
            let before = last.get(key).or(current.get(key).filter(|&current| *current == schema["default"]));
            if let Some(before) = before.filter(|_| schema["additionalProperties"].is_object()) {
                *value = patch_between(before, value);
            }
        }
        if let Some(effects) = patch.get_mut("effects").filter(|_| spec.kind.uses_effects) {
            *effects = super::effects::reloaded(last.get("effects"), current.get("effects"), effects);
        }
        // A value that the script no longer states goes back to its default, unless a client has set it.
        let dropped = last.iter().filter(|(key, value)| {
            !layer.values.contains_key(*key)
                && current.get(*key).is_some_and(|current| completes(current, value))
        });
        patch.extend(dropped.map(|(key, _)| (key.clone(), Value::Null)));
        if let Some(modes) = Modes::of(spec.kind.params) {
            if patch.contains_key(modes.tag) {
                patch.retain(|key, _| key == modes.tag || spec.kind.params["properties"].get(key).is_some());
                patch.extend(layer.values.clone());
            } else if let Some(own) =
                modes.pick(&layer.values).filter(|own| !last.is_empty() && Some(*own) != modes.pick(&current))
            {
                // A client changed the mode, to which the parameters of the script's mode mean nothing.
                patch.retain(|key, _| own["properties"].get(key).is_none());
            }
        }
        let adopted = spec.patched(patch)?;
        match self.stated.layers.iter().find(|stated| stated.name == layer.name) {
            Some(stated) => adopted.patched(stated.to_object()),
            None => Ok(adopted),
        }
    }
}

impl Declaration {
    pub fn control(&self, name: &str) -> Option<&Control> {
        self.controls.iter().find(|control| control.name == name)
    }

    fn added(&self) -> impl Iterator<Item = &String> {
        self.layers.iter().filter(|layer| layer.added).map(|layer| &layer.name)
    }
}

/// Whether `whole` is `part` with more keys filled in, as a camera is with its defaults or an effect with its id.
fn completes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| completes(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| completes(whole, part))
        }
        _ => whole == part,
    }
}

fn changed(last: &Object, next: &Object) -> Object {
    next.iter()
        .filter(|(key, value)| last.get(*key) != Some(value))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// The merge patch that turns one value into another.
fn patch_between(last: &Value, next: &Value) -> Value {
    let (Value::Object(last), Value::Object(next)) = (last, next) else { return next.clone() };
    let mut patch = changed(last, next);
    for (key, before) in last {
        match patch.get_mut(key) {
            Some(value) => *value = patch_between(before, value),
            None if next.contains_key(key) => {}
            None => drop(patch.insert(key.clone(), Value::Null)),
        }
    }
    patch.into()
}
