//! A scene: its settings, its clock and its stack of layers.

mod change;
mod document;
mod excerpt;
mod fields;
mod fill;
mod links;
pub mod mesh_file;
mod pictures;
mod sampling;
mod state;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

pub use document::{Blueprint, Document, LayerSpec, Settings, layer_schema};
pub use excerpt::Excerpt;
pub use sampling::{Sampled, Sampling};
use serde_json::{Value, json};
pub use state::LayerState;

use crate::assets::{Named, Pictures};
use crate::base::{Cancel, Object, Result, declare, names};
use crate::compute::{Backend, Workspace};
use crate::layers::effect::Effects;
use crate::layers::{ActionInfo, Env, FILL, FieldInfo, KindInfo, Layer, Link, Slice};
use crate::render::{DrawError, DrawList, DrawnLayer};

/// Called between slices of long work with the share that is done, if that is known. It may read or
/// draw the scene, and cancels the work by failing.
pub type Watcher = Rc<dyn Fn(&Scene, Option<f32>) -> Result<()>>;

pub struct Scene {
    pub pictures: Pictures,
    pub watcher: Watcher,
    workspace: Workspace,
    effects: Rc<dyn Effects>,
    /// That of the effects when the layers were last checked.
    edition: u64,
    settings: Settings,
    tick: u64,
    slots: Vec<Slot>,
    changes: Changes,
    /// The count of state changes when all of the scene last changed.
    all_changed_at: u64,
    news: News,
}

/// What has happened that a script may want to answer.
#[derive(Default, PartialEq)]
pub struct News {
    pub is_resized: bool,
    /// The layers that were made or restarted, from the bottom up.
    pub fresh_layers: Vec<String>,
}

/// Counters that rise whenever something of their sort changes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Changes {
    /// Anything that could show in a frame or a field. A tick in which nothing moves is none.
    pub state: u64,
    /// The part of that which only a snapshot keeps: the layers' state, and not their looks.
    pub moves: u64,
    /// The scene document.
    pub document: u64,
    /// Times that some of the document was stated, even as it already was.
    pub edits: u64,
    /// Calls of the script's handlers, which may have changed `scene.state`.
    pub handlers: u64,
    /// Which state there is: a layer came, went or restarted, or the script was replaced.
    pub structure: u64,
}

/// A layer with what the scene knows about it.
struct Slot {
    /// Unique in the scene, and new whenever the layer restarts.
    serial: u64,
    kind: &'static KindInfo,
    name: String,
    visible: bool,
    layer: Box<dyn Layer>,
    /// The layer's parameters as JSON, made when first needed after a change.
    params: OnceCell<SlotParams>,
    pictures: Named,
    /// The built-in pictures that it shows, which an asset of the same name would replace.
    built_in: Vec<String>,
    fields: Vec<FieldInfo>,
    links: Vec<Link>,
    bytes: u64,
    /// The scene's count of state changes when this layer last changed.
    changed_at: u64,
    draw_error: DrawError,
}

struct SlotParams {
    /// What a change starts from, and what is saved.
    stated: Arc<Object>,
    /// What is read back, where that is more.
    shown: OnceCell<Option<Arc<Object>>>,
}

impl Slot {
    fn params(&self) -> &SlotParams {
        self.params.get_or_init(|| SlotParams { stated: self.layer.params().into(), shown: OnceCell::new() })
    }

    /// Notes some parameters' new values without making the rest again, and says whether any differs.
    fn note_params(&mut self, values: Object) -> bool {
        let Some(SlotParams { stated, shown }) = self.params.get_mut() else { return true };
        let has_changed = values.iter().any(|(key, value)| stated.get(key) != Some(value));
        for params in
            [stated].into_iter().chain(shown.get_mut().and_then(Option::as_mut)).filter(|_| has_changed)
        {
            Arc::make_mut(params).extend(values.clone());
        }
        has_changed
    }

    fn shown_spec(&self) -> LayerSpec {
        let shown = self.params().shown.get_or_init(|| self.layer.shown_params().map(Arc::new)).clone();
        LayerSpec { params: shown.unwrap_or_else(|| self.params().stated.clone()), ..self.spec() }
    }

    fn spec(&self) -> LayerSpec {
        let params = self.params().stated.clone();
        LayerSpec { kind: self.kind, name: self.name.clone(), visible: self.visible, params }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.workspace.account.close();
    }
}

static NO_PICTURES: Named = Named::new();

impl Scene {
    /// A scene with no layers.
    pub fn new(
        backend: Backend,
        pictures: Pictures,
        effects: Rc<dyn Effects>,
        watcher: Watcher,
        cancel: Cancel,
    ) -> Self {
        let (settings, changes) = Default::default();
        Self {
            pictures,
            watcher,
            workspace: Workspace::new(backend, cancel),
            effects,
            edition: 0,
            settings,
            tick: 0,
            slots: Vec::new(),
            changes,
            all_changed_at: 0,
            news: News::default(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn time(&self) -> f64 {
        self.env().time()
    }

    pub fn changes(&self) -> Changes {
        self.changes
    }

    /// Counts a change that the scene cannot see: that of its script.
    pub fn count_new_script(&mut self) {
        self.count_edit(true);
        self.changes.structure += 1;
    }

    /// Counts ticks that were asked for as a change, though nothing may have moved in them.
    pub fn count_step(&mut self) {
        self.changes.moves += 1;
        self.count_change_of_all();
    }

    /// Makes its counts go on from those of a scene that it replaces.
    pub fn count_on_from(&mut self, old: Changes) {
        let Changes { state, document, .. } = &mut self.changes;
        (*state, *document) = (*state + old.state, *document + old.document + 1);
        self.count_change_of_all();
    }

    /// A new scene's first size is no new size.
    pub fn forget_resize(&mut self) {
        self.news.is_resized = false;
    }

    pub fn take_news(&mut self) -> News {
        std::mem::take(&mut self.news)
    }

    pub fn count_handler_call(&mut self) {
        self.changes.handlers += 1;
    }

    /// Counts every frame and field as changed, whether or not it has.
    fn count_change_of_all(&mut self) {
        self.changes.state += 1;
        self.all_changed_at = self.changes.state;
    }

    /// The count of state changes when a layer last changed or, for `None`, when the picture did.
    pub fn changed_at(&self, layer: Option<&str>) -> u64 {
        let slots = self.slots.iter().filter(|slot| layer.map_or(slot.visible, |name| slot.name == name));
        slots
            .map(|slot| if layer.is_some() { slot.changed_at } else { self.looks_changed_at(slot) })
            .fold(self.all_changed_at, u64::max)
    }

    /// Its memory, and its work for the device. Once that has failed, the scene's state is lost.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn blueprint(&self) -> Blueprint {
        Blueprint {
            settings: self.settings.clone(),
            layers: self.slots.iter().map(Slot::spec).collect(),
            restarts: false,
        }
    }

    /// A layer as it is read back, with every default filled in.
    pub fn shown_layer(&self, layer: &str) -> Result<LayerSpec> {
        Ok(self.slot(layer)?.shown_spec())
    }

    pub fn kind_of(&self, layer: &str) -> Result<&'static KindInfo> {
        Ok(self.slot(layer)?.kind)
    }

    /// The layers as they are read back, each with its status.
    pub fn shown_layers(&self) -> impl Iterator<Item = Object> {
        self.slots.iter().map(|slot| {
            let sizes = slot
                .fields
                .iter()
                .map(|field| (field.name.to_string(), json!(slot.layer.field_size(&field.name))));
            let mut status = Object::from_iter([("fields".into(), Value::Object(sizes.collect()))]);
            status.extend(slot.layer.status(&self.env_of(slot)));
            status.extend(slot.draw_error.lock().clone().map(|error| ("error".into(), error.into())));
            let mut layer = slot.shown_spec().to_object();
            layer.insert("status".into(), status.into());
            layer
        })
    }

    /// Moves every layer on by `ticks`, and delivers what lands after each tick.
    pub fn advance(&mut self, ticks: u32) {
        // Layers that share anything, be it a link or their effects' time and Lua state, move in step.
        let share_effects = self.slots.iter().filter(|slot| slot.kind.uses_effects).count() > 1;
        let is_linked = self.slots.iter().any(|slot| !slot.links.is_empty());
        let batch = if share_effects || is_linked { 1 } else { ticks.max(1) };
        for _ in 0..ticks / batch {
            for index in 0..self.slots.len() {
                let has_moved = self.with_links(index, |layer, env| layer.step(batch, env));
                self.count_change(index, has_moved);
            }
            self.deliver_landings();
            self.tick += u64::from(batch);
        }
    }

    /// Runs an action to its end, or until the watcher cancels it.
    pub fn act(&mut self, layer: &str, action: &str, args: Value) -> Result<Value> {
        let index = self.index(layer)?;
        let info = self.slots[index].kind.action(action)?;
        if info.name == FILL {
            let filled = declare::parse(args).and_then(|args| self.fill(layer, &args));
            return filled.map(|()| json!({})).map_err(|error| error.within(action));
        }
        self.make_room_for_action(index, action)?;
        let needed = self.slots[index].layer.pictures_for_action(&args);
        let found = self.take_up_pictures(index, &needed).map_err(|error| error.within(action));
        let outcome = found.and_then(|()| self.run_action(index, info, args));
        if self.put_down_pictures(index) || outcome.is_err() {
            self.release_pictures();
        }
        outcome
    }

    fn run_action(&mut self, index: usize, info: &ActionInfo, args: Value) -> Result<Value> {
        let action = info.name;
        let started = self.with_links(index, |layer, env| layer.start(action, args, env));
        started.map_err(|error| error.in_body().within(action))?;
        loop {
            let slice = self.with_links(index, |layer, env| layer.resume(env));
            self.count_change(index, info.changes_state);
            if info.changes_params {
                self.slots[index].params.take();
                self.count_edit(true);
            }
            match self.workspace.check().and(slice)? {
                Slice::Done(Value::Null) => return Ok(json!({})),
                Slice::Done(result) => return Ok(result),
                Slice::More(progress) => {
                    (self.watcher)(self, Some(progress)).inspect_err(|_| self.slots[index].layer.abandon())?
                }
            }
        }
    }

    /// A copy of what is drawn, to hand to another thread.
    pub fn draw_list(&self) -> Result<DrawList> {
        let layers = self.slots.iter().filter(|slot| slot.visible).filter_map(|slot| {
            let drawable = self.looking_along_links(slot, |env| slot.layer.drawable(env))?;
            Some(DrawnLayer { serial: slot.serial, drawable, error: slot.draw_error.clone() })
        });
        let list = DrawList {
            size: self.settings.size,
            account: self.workspace.account.clone(),
            layers: layers.collect(),
        };
        self.workspace.flush().map(|()| list)
    }

    fn count_change(&mut self, index: usize, has_changed: bool) {
        if has_changed {
            self.changes.state += 1;
            self.changes.moves += 1;
            self.slots[index].changed_at = self.changes.state;
        }
    }

    fn count_edit(&mut self, has_changed: bool) {
        self.changes.edits += 1;
        self.changes.document += u64::from(has_changed);
    }

    fn index(&self, layer: &str) -> Result<usize> {
        let unknown = || names::unknown("layer", layer, self.slots.iter().map(|slot| &slot.name));
        self.slots.iter().position(|slot| slot.name == layer).ok_or_else(unknown)
    }

    fn slot(&self, layer: &str) -> Result<&Slot> {
        Ok(&self.slots[self.index(layer)?])
    }

    /// What all layers are told, less each one's name and pictures.
    fn env(&self) -> Env<'static> {
        self.env_with(&self.settings, self.tick)
    }

    fn env_with(&self, settings: &Settings, tick: u64) -> Env<'static> {
        let Settings { size, tick_rate, seed, .. } = *settings;
        let seed = seed as u32 ^ ((seed >> 32) as u32).wrapping_mul(0x9e37_79b9);
        Env {
            workspace: self.workspace.clone(),
            size,
            tick_rate,
            seed,
            tick,
            retry_ticks: settings.retry_ticks(),
            period_ticks: settings.period_ticks(),
            name: "",
            pictures: &NO_PICTURES,
            linked: &[],
            effects: self.effects.clone(),
        }
    }

    fn env_of<'a>(&self, slot: &'a Slot) -> Env<'a> {
        self.env().of(&slot.name, &slot.pictures)
    }
}
