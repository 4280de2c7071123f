//! Changes a scene to match a blueprint, as a whole or not at all.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use super::{Blueprint, LayerSpec, Scene, Slot};
use crate::assets::Named;
use crate::base::{Error, Limits, Object, Result, limits};
use crate::layers::{FieldInfo, KindInfo, Link, Needs, Plan};

/// What a scene costs before its layers: a thread, its queues and its log.
const SCENE_BYTES: u64 = 1 << 20;

/// What will happen to one layer, once every layer has passed its checks.
pub(super) struct Step {
    pub spec: LayerSpec,
    /// The slot that it carries on.
    serial: Option<u64>,
    /// `None` if it is unchanged.
    plan: Option<(Plan, Named)>,
    pub fields: Vec<FieldInfo>,
    links: Vec<Link>,
    bytes: u64,
}

impl Scene {
    pub fn apply(&mut self, blueprint: Blueprint) -> Result<()> {
        self.rebuild(blueprint, false)
    }

    /// Checks and configures every layer again, after something that they refer to by name was replaced.
    pub fn refresh(&mut self) -> Result<()> {
        self.rebuild(self.blueprint(), true)
    }

    /// Takes up changes to the pictures that were read from files in `folder`.
    pub fn reread_pictures(&mut self, folder: &Path) -> Result<()> {
        let before = self.changes.document;
        self.pictures.reread(folder)?;
        self.refresh()?;
        // They are saved with the state, not with the document.
        self.changes.structure += self.changes.document - before;
        Ok(())
    }

    pub fn add_layer(&mut self, spec: LayerSpec) -> Result<()> {
        let mut blueprint = self.blueprint();
        if blueprint.layer(&spec.name).is_some() {
            return Err(Error::conflict(format!(
                "there is already a layer `{}`; give this one another `name`",
                spec.name
            ))
            .at("name"));
        }
        let name = spec.name.clone();
        blueprint.layers.push(spec);
        self.apply(blueprint).map_err(|error| pointing_into(&name, error))
    }

    pub fn patch_layer(&mut self, layer: &str, patch: Object) -> Result<()> {
        let index = self.index(layer)?;
        let slot = &mut self.slots[index];
        if let Some(values) = slot.layer.restyle(&patch) {
            let has_changed = slot.note_params(values?);
            self.count_edit(has_changed);
            if has_changed {
                self.count_change_of_all();
            }
            return Ok(());
        }
        let mut blueprint = self.blueprint();
        blueprint.layers[index] = blueprint.layers[index].patched(patch)?;
        self.apply(blueprint).map_err(|error| pointing_into(layer, error))
    }

    pub fn remove_layer(&mut self, layer: &str) -> Result<()> {
        let (index, mut blueprint) = (self.index(layer)?, self.blueprint());
        blueprint.layers.remove(index);
        self.apply(blueprint).map_err(Error::outside_body)
    }

    pub fn move_layer(&mut self, layer: &str, by: i32) -> Result<()> {
        let (index, mut blueprint) = (self.index(layer)?, self.blueprint());
        let spec = blueprint.layers.remove(index);
        blueprint.layers.insert(index.saturating_add_signed(by as isize).min(blueprint.layers.len()), spec);
        self.apply(blueprint).map_err(Error::outside_body)
    }

    /// Whether a layer with these parameters could be added, memory and pictures aside.
    pub(super) fn try_layer(&self, kind: &KindInfo, params: Object) -> Result<()> {
        kind.plan(params, None, &self.env()).map(drop)
    }

    /// Sets aside room for layers that need so many bytes each.
    pub(super) fn admit(&self, layers: impl Iterator<Item = u64>, what: &str) -> Result<()> {
        self.workspace.account.admit(layers.fold(SCENE_BYTES, u64::saturating_add), what)
    }

    fn rebuild(&mut self, blueprint: Blueprint, refresh: bool) -> Result<()> {
        let outcome = self.check(&blueprint, refresh).and_then(|steps| {
            self.admit(steps.iter().map(|step| step.bytes), "the scene")?;
            self.commit(blueprint, steps, refresh);
            self.workspace.check()
        });
        self.release_pictures();
        outcome
    }

    fn check(&mut self, blueprint: &Blueprint, refresh: bool) -> Result<Vec<Step>> {
        blueprint.settings.check()?;
        Limits::check("the number of `layers`", blueprint.layers.len(), limits().layers, "--max-layers")?;
        let mut steps: Vec<Step> = Vec::new();
        let blame = |spec: &LayerSpec, error| blame(&spec.name, error);
        for spec in &blueprint.layers {
            if steps.iter().any(|step| step.spec.name == spec.name) {
                return Err(blame(
                    spec,
                    Error::invalid("two layers have this name; give each its own `name`").at("name"),
                ));
            }
            steps.push(self.check_layer(spec, blueprint, refresh).map_err(|error| blame(spec, error))?);
        }
        for Step { spec, links, .. } in &steps {
            links
                .iter()
                .try_for_each(|link| self.check_link(&spec.name, link, &steps))
                .map_err(|error| blame(spec, error))?;
        }
        Ok(steps)
    }

    fn check_layer(&mut self, spec: &LayerSpec, blueprint: &Blueprint, refresh: bool) -> Result<Step> {
        let restarts = self.settings.restarts(blueprint);
        let env = self.env_with(&blueprint.settings, if restarts { 0 } else { self.tick });
        let slot = self
            .slots
            .iter()
            .find(|slot| !restarts && slot.name == spec.name && slot.kind.name == spec.kind.name);
        let (spec, serial) = (spec.clone(), slot.map(|slot| slot.serial));
        let same_params = |slot: &&Slot| {
            slot.params.get().is_some_and(|params| {
                Arc::ptr_eq(&params.stated, &spec.params) || params.stated == spec.params
            })
        };
        let redefined = spec.kind.uses_effects && self.edition != self.effects.edition();
        if let Some(slot) =
            slot.filter(|_| !refresh && !redefined && env.size == self.settings.size).filter(same_params)
        {
            return Ok(Step {
                spec,
                serial,
                plan: None,
                fields: slot.fields.clone(),
                links: slot.links.clone(),
                bytes: slot.bytes,
            });
        }
        let plan = spec.kind.plan((*spec.params).clone(), slot.map(|slot| &*slot.layer), &env)?;
        let Needs { bytes, pictures: needed, links } = &plan.needs;
        let is_its_own = |name: &String| slot.is_some_and(|slot| slot.pictures.contains_key(name));
        let stale: Vec<_> = needed.iter().map(|need| refresh || !is_its_own(&need.name)).collect();
        let mut pictures = Named::new();
        for (need, is_stale) in needed.iter().zip(stale) {
            pictures.extend(self.find_picture(need, is_stale)?.map(|picture| (need.name.clone(), picture)));
        }
        Ok(Step {
            spec,
            serial,
            fields: plan.fields.clone(),
            links: links.clone(),
            bytes: *bytes,
            plan: Some((plan, pictures)),
        })
    }

    fn commit(&mut self, blueprint: Blueprint, steps: Vec<Step>, refresh: bool) {
        let before = self.blueprint();
        let old_serials: Vec<_> = self.slots.iter().map(|slot| slot.serial).collect();
        let (restarts, is_resized) =
            (self.settings.restarts(&blueprint), self.settings.size != blueprint.settings.size);
        if restarts {
            self.tick = 0;
            self.changes.structure += 1;
        }
        self.news.is_resized |= is_resized;
        self.settings = blueprint.settings;
        let redefined = std::mem::replace(&mut self.edition, self.effects.edition()) != self.edition;
        let env = self.env();
        // What is not carried on is freed before anything new is made.
        let mut old = std::mem::take(&mut self.slots);
        let mut legacies = Vec::new();
        for step in steps.iter().filter(|step| step.plan.as_ref().is_some_and(|(plan, _)| plan.restarts)) {
            let slot = old
                .iter_mut()
                .find(|slot| slot.name == step.spec.name && slot.kind.name == step.spec.kind.name);
            legacies.extend(slot.and_then(|slot| Some((slot.name.clone(), slot.layer.bequeath()?))));
        }
        old.retain(|slot| {
            steps.iter().any(|step| {
                step.serial == Some(slot.serial) && step.plan.as_ref().is_none_or(|(plan, _)| !plan.restarts)
            })
        });
        if old.len() < old_serials.len() {
            self.workspace.release_spares();
        }
        let (mut new_pictures, mut changed) = (false, Vec::new());
        for Step { spec, serial, plan, fields, links, bytes } in steps {
            let kept =
                old.iter().position(|slot| Some(slot.serial) == serial).map(|index| old.swap_remove(index));
            let Some((plan, pictures)) = plan else {
                self.slots.extend(kept.map(|slot| Slot { visible: spec.visible, ..slot }));
                continue;
            };
            if kept.is_none() {
                self.changes.structure += 1;
                self.news.fresh_layers.retain(|name| *name != spec.name);
                self.news.fresh_layers.push(spec.name.clone());
            }
            let serial = kept.as_ref().map_or(self.changes.structure, |slot| slot.serial);
            let ids = |pictures: &Named| pictures.values().map(|asset| asset.id()).collect::<Vec<_>>();
            new_pictures |= kept.as_ref().is_some_and(|slot| ids(&slot.pictures) != ids(&pictures));
            let names = plan.needs.pictures.iter().map(|need| need.name.clone());
            let built_in = names.filter(|name| !pictures.contains_key(name)).collect();
            let mut layer = plan.apply(kept.map(|slot| slot.layer), &env.of(&spec.name, &pictures));
            legacies
                .extract_if(.., |(name, _)| *name == spec.name)
                .for_each(|(_, legacy)| layer.inherit(legacy));
            let LayerSpec { kind, name, visible, .. } = spec;
            changed.push(self.slots.len());
            self.slots.push(Slot {
                serial,
                kind,
                name,
                visible,
                layer,
                params: OnceCell::new(),
                pictures,
                built_in,
                fields,
                links,
                bytes,
                changed_at: 0,
                draw_error: Default::default(),
            });
        }
        self.connect(changed);

        let after = self.blueprint();
        let same_slots = self.slots.iter().map(|slot| slot.serial).eq(old_serials);
        let same = |(old, new): (&LayerSpec, &LayerSpec)| {
            old.visible == new.visible && (Arc::ptr_eq(&old.params, &new.params) || old.params == new.params)
        };
        let same_layers = same_slots && before.layers.iter().zip(&after.layers).all(same);
        self.news.fresh_layers.retain(|name| after.layer(name).is_some());
        self.changes.structure += u64::from(!same_slots || (new_pictures && !refresh));
        let looks_different = !same_layers || new_pictures || restarts || is_resized || redefined;
        self.count_edit(looks_different || before.settings != after.settings);
        if looks_different {
            self.count_change_of_all();
        }
    }
}

fn blame(layer: &str, mut error: Error) -> Error {
    error.location.layer = Some(layer.into());
    error.in_body().within(format_args!("layer `{layer}`"))
}

/// For a change that states only `layer`, to which a pointer into another means nothing.
fn pointing_into(layer: &str, mut error: Error) -> Error {
    if error.location.layer.take().is_some_and(|at_fault| at_fault == layer) {
        error
    } else {
        error.outside_body()
    }
}
