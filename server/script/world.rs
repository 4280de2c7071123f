//! The scene as a script sees it: a draft while the top level runs, and the real one in handlers.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use mlua::Table;

use super::controls::{self, Control};
use super::declaration::{Declaration, DeclaredLayer, Draft};
use super::effects::{Catalog, Definitions};
use super::failure::caller;
use super::meter::Allowance;
use super::modules::Modules;
use super::outbox::Outbox;
use super::schedule::Schedule;
use super::vm::Vm;
use crate::base::{ClientId, Error, Limits, Object, Result, declare, limits};
use crate::scene::{Blueprint, LayerSpec, Scene};

/// A handler that has taken this long counts as long work, which can be watched and cancelled.
const REPORT_EVERY: Duration = Duration::from_millis(250);

pub struct World {
    pub scene: Rc<RefCell<Scene>>,
    pub outbox: Rc<Outbox>,
    pub effects: Rc<Catalog>,
    /// From `scene.effect`, until the load takes effect.
    pub definitions: RefCell<Definitions>,
    /// Present while the top level runs.
    pub draft: RefCell<Option<Draft>>,
    pub declaration: RefCell<Declaration>,
    /// Layers that the last script's handlers added, until this one's add them too.
    pub unclaimed: RefCell<BTreeSet<String>>,
    pub schedule: RefCell<Schedule>,
    /// `scene.state`.
    pub state: RefCell<Table>,
    pub warned_of_state: Cell<bool>,
    /// Whether a handler is running, and not an effect or a `fill` callback.
    pub may_change: Cell<bool>,
    /// What the running handler has used.
    pub actions: Cell<usize>,
    pub fill_time: Cell<Allowance>,
    /// When it began, or last reported to the scene's watcher.
    pub reported_at: Cell<Instant>,
    /// The scene before the layers began to move, for effects to read meanwhile.
    pub before_moving: RefCell<Blueprint>,
    /// Present while an event's handlers run.
    pub exchange: RefCell<Option<Exchange>>,
    pub modules: Modules,
    /// Last, so that the Lua values above are dropped before it.
    pub vm: Rc<Vm>,
}

/// Who has sent an event, and the answer so far.
pub struct Exchange {
    pub client: ClientId,
    pub reply: serde_json::Value,
}

impl World {
    /// The tick and the scene, for reading.
    pub fn view(&self) -> Result<(u64, Blueprint)> {
        let Ok(scene) = self.scene.try_borrow() else {
            return Ok((self.effects.tick(), self.before_moving.borrow().clone()));
        };
        let Some(draft) = &*self.draft.borrow() else { return Ok((scene.tick(), scene.blueprint())) };
        let blueprint = draft.blueprint()?;
        Ok((if scene.settings().restarts(&blueprint) { 0 } else { scene.tick() }, blueprint))
    }

    /// The tick, and ticks per second: the part of [`World::view`] that is read all the time.
    pub fn clock(&self) -> Result<(u64, f64)> {
        match self.scene.try_borrow() {
            Ok(scene) if !self.is_loading() => Ok((scene.tick(), scene.settings().tick_rate)),
            _ => self.view().map(|(tick, blueprint)| (tick, blueprint.settings.tick_rate)),
        }
    }

    pub fn is_loading(&self) -> bool {
        self.draft.borrow().is_some()
    }

    /// Refuses `what` unless a handler is running.
    pub fn check_in_handler(&self, what: &str) -> Result<()> {
        if self.is_loading() {
            return Err(Error::invalid(format!(
                "the top level only declares; move {what} into scene.on_start(function() … end)"
            )));
        }
        if !self.may_change.get() {
            return Err(Error::invalid(format!(
                "effects and fill callbacks cannot change the scene, as {what} would"
            )));
        }
        Ok(())
    }

    pub fn scene_mut(&self, what: &str) -> Result<RefMut<'_, Scene>> {
        self.check_in_handler(what).map(|()| self.scene.borrow_mut())
    }

    /// Runs `work` off the handler's clock, counting it as one of its actions.
    pub fn as_action<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        self.actions.set(self.actions.get() + 1);
        Limits::check(
            "the number of actions in one handler",
            self.actions.get(),
            limits().actions,
            "--max-actions",
        )
        .map_err(|error| self.vm.abort(error))?;
        self.report_progress()?;
        self.vm.meter.timed(&mut { Allowance::UNLIMITED }, work)
    }

    /// For a handler that is between two pieces of work which its time limit does not count.
    pub fn report_progress(&self) -> Result<()> {
        if self.reported_at.get().elapsed() < REPORT_EVERY {
            return Ok(());
        }
        let scene = self.scene.borrow();
        let reported = self.vm.meter.timed(&mut { Allowance::UNLIMITED }, || (scene.watcher)(&scene, None));
        self.reported_at.set(Instant::now());
        reported.map_err(|error| self.vm.abort(error))
    }

    pub fn set(&self, patch: Object) -> Result<()> {
        let seed = self.view()?.1.settings.seed;
        if let Some(blueprint) = self.declare(|next| declare::merge(&mut next.settings, patch.clone()))? {
            if blueprint.settings.seed != seed {
                self.vm.random.borrow_mut().seed(blueprint.settings.seed);
            }
            return Ok(());
        }
        let mut blueprint = self.view()?.1;
        let mut settings = blueprint.settings.patched(patch)?;
        settings.controls = controls::complete(&self.declaration.borrow().controls, settings.controls)?;
        if settings.restarts(&blueprint) {
            return Err(Error::invalid(
                "`tick_rate` and `seed` restart the scene, so only the top level can set them",
            ));
        }
        blueprint.settings = settings;
        self.change("scene.set", |scene| scene.apply(blueprint))
    }

    pub fn add_control(&self, control: Control) -> Result<()> {
        let Some(Draft { next, .. }) = &mut *self.draft.borrow_mut() else {
            return Err(Error::invalid("it belongs at the top level, so that a saved scene finds it again"));
        };
        if next.control(&control.name).is_some() {
            return Err(Error::invalid("there is already a control of this name"));
        }
        Limits::check(
            "the number of controls",
            next.controls.len() + 1,
            limits().controls,
            "--max-controls",
        )?;
        next.controls.push(control);
        Ok(())
    }

    /// Adds a layer, or adopts one of the same name and kind.
    pub fn add(&self, kind: &str, mut values: Object) -> Result<LayerSpec> {
        values.insert("kind".into(), kind.into());
        let spec = LayerSpec::parse(values.clone())?;
        values.retain(|key, _| key != "kind" && key != "name");
        let (name, place) = (spec.name.clone(), caller(&self.vm.lua));
        let layer = DeclaredLayer {
            name: name.clone(),
            kind: kind.into(),
            values: values.clone(),
            added: true,
            place,
        };
        if self
            .draft
            .borrow()
            .as_ref()
            .is_some_and(|draft| draft.next.layers.iter().any(|layer| layer.name == name))
        {
            return Err(Error::invalid(format!(
                "there is already a layer `{name}`; give this one another `name`"
            )));
        }
        if self.declare(|next| next.layers.push(layer))?.is_none() {
            self.change("scene.add", |scene| {
                if scene.kind_of(&name).is_ok_and(|known| known.name == kind) {
                    self.unclaimed.borrow_mut().remove(&name);
                    return scene.patch_layer(&name, values);
                }
                scene.add_layer(spec.clone())?;
                self.declaration.borrow_mut().owned.insert(name.clone());
                Ok(())
            })?;
        }
        Ok(spec)
    }

    pub fn patch(&self, layer: &str, patch: Object) -> Result<()> {
        if !self.is_loading() {
            return self.change("setting a parameter", |scene| scene.patch_layer(layer, patch));
        }
        let spec = self.layer(layer)?;
        spec.patched(patch.clone())?;
        let place = caller(&self.vm.lua);
        let declared =
            self.declare(|next| match next.layers.iter_mut().find(|declared| declared.name == layer) {
                Some(declared) => {
                    spec.kind.patch(&mut declared.values, patch);
                    declared.place = place;
                }
                None => next.layers.push(DeclaredLayer {
                    name: spec.name,
                    kind: spec.kind.name.into(),
                    values: patch,
                    added: false,
                    place,
                }),
            });
        declared.map(drop)
    }

    pub fn remove(&self, layer: &str) -> Result<()> {
        let removed_before = self
            .draft
            .borrow()
            .as_ref()
            .is_some_and(|draft| draft.last.removed.iter().any(|name| name == layer));
        if !removed_before {
            self.layer(layer)?;
        }
        let declared = self.declare(|next| {
            next.layers.retain(|declared| declared.name != layer);
            next.removed.retain(|name| name != layer);
            next.removed.push(layer.into());
        });
        if declared?.is_none() {
            self.change("scene.remove", |scene| scene.remove_layer(layer))?;
            self.declaration.borrow_mut().owned.remove(layer);
        }
        Ok(())
    }

    pub fn layer(&self, name: &str) -> Result<LayerSpec> {
        let mut blueprint = self.view()?.1;
        Ok(blueprint.layers.swap_remove(blueprint.index(name)?))
    }

    /// A layer with every default filled in, as far as they are known yet.
    pub fn shown_layer(&self, name: &str) -> Result<LayerSpec> {
        if self.is_loading() {
            let spec = self.layer(name)?;
            return Ok(LayerSpec { params: spec.kind.complete((*spec.params).clone())?.into(), ..spec });
        }
        self.scene.try_borrow().map_or_else(|_| self.layer(name), |scene| scene.shown_layer(name))
    }

    /// At the top level, adds to the declaration if that leaves it valid, and gives the scene that
    /// it now describes. Elsewhere it does nothing.
    fn declare(&self, edit: impl FnOnce(&mut Declaration)) -> Result<Option<Blueprint>> {
        let Some(draft) = &mut *self.draft.borrow_mut() else { return Ok(None) };
        let before = draft.next.clone();
        edit(&mut draft.next);
        let checked = draft.blueprint().and_then(|blueprint| {
            Limits::check("the number of layers", blueprint.layers.len(), limits().layers, "--max-layers")
                .map(|()| blueprint)
        });
        checked.map(Some).inspect_err(|_| draft.next = before)
    }

    /// Changes the real scene. That is the handler's own time, unless layers had to be made.
    fn change(&self, what: &str, edit: impl FnOnce(&mut Scene) -> Result<()>) -> Result<()> {
        self.check_in_handler(what)?;
        self.report_progress()?;
        let mut scene = self.scene.borrow_mut();
        let (structure, mut spent) = (scene.changes().structure, self.fill_time.get());
        if spent.left <= 0.0 {
            return Err(self
                .vm
                .abort(Error::invalid("it spent too long changing the scene").hint("--max-load-seconds")));
        }
        let before = spent.left;
        let outcome = self.vm.meter.timed(&mut spent, || edit(&mut scene));
        if scene.changes().structure == structure {
            self.vm.meter.spend(before - spent.left);
        } else {
            self.fill_time.set(spent);
        }
        outcome
    }
}
