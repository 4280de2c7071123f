//! Scene scripts: the sandbox, the Lua API, and loading a script into a running scene.

mod compiler;
pub mod controls;
mod declaration;
mod effects;
mod failure;
mod handlers;
mod heap;
mod json;
mod layer_api;
mod library;
mod meter;
mod module_files;
mod modules;
mod outbox;
mod plain;
mod scene_api;
mod schedule;
mod stepping;
mod vm;
mod world;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

pub use compiler::{COMMAND as COMPILER_COMMAND, CompilerProcess};
use controls::Control;
pub use declaration::Stated;
use declaration::{Declaration, Draft};
pub use effects::{Catalog, EffectInfo};
pub use library::{Library, Preset};
use meter::Allowance;
pub use module_files::ModuleFiles;
pub use modules::Inheritance;
use modules::{ModuleTexts, Modules};
pub use outbox::{LOG_LINES, Level, LogLine, Outbox};
pub use plain::PlainTables;
use serde::{Deserialize, Serialize};
use vm::Vm;
use world::World;

use crate::base::{Cancel, Fault, Object, Result, files};
use crate::scene::{Blueprint, Scene};

/// What a scene gives each of its scripts.
#[derive(Clone)]
pub struct ScriptContext {
    pub scene: Rc<RefCell<Scene>>,
    pub outbox: Rc<Outbox>,
    pub effects: Rc<Catalog>,
    pub library: Arc<Library>,
    pub module_files: ModuleFiles,
    /// Set to abandon whatever is running.
    pub cancel: Cancel,
}

#[derive(Clone, Default)]
pub struct Code {
    pub source: Arc<str>,
    /// The local file that it came from, beside which it may name pictures.
    pub file: Option<PathBuf>,
}

/// What passes from a script to the one that replaces it. It is part of the snapshot format.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Carried {
    declaration: Declaration,
    /// A file of its own in a snapshot.
    #[serde(skip)]
    pub state: PlainTables,
    /// The state of `math.random`.
    random: Option<u64>,
    modules: ModuleTexts,
    #[serde(skip)]
    pub inheritance: Inheritance,
}

pub struct Script {
    pub code: Code,
    world: Rc<World>,
    /// In a restored script, the state of `math.random` until `on_load` has run, so that what that
    /// draws does not make the copy part ways with the original.
    saved_random: Cell<Option<u64>>,
    /// The values that the controls' handlers were last given. There are none until `on_load` has run.
    announced_controls: RefCell<Option<Object>>,
}

impl Script {
    /// Runs the top level, and changes the scene from `base` to what it declares. A refusal leaves
    /// the scene as it was. No handler has run yet.
    pub fn load(
        context: &ScriptContext,
        code: Code,
        carried: &Carried,
        base: Blueprint,
        stated: Stated,
    ) -> Result<Self> {
        let (script, draft) = Self::run_top_level(context, code, carried, base, stated)?;
        let mut blueprint = draft.blueprint()?;
        blueprint.settings.controls = draft.controls(blueprint.settings.controls)?;
        let restarts = context.scene.borrow().settings().restarts(&blueprint);
        let apply = || script.beside_its_file(|| context.scene.borrow_mut().apply(blueprint));
        context.effects.with_scripted(script.world.definitions.take(), apply).map_err(|error| {
            let declared =
                draft.next.layers.iter().find(|layer| Some(&layer.name) == error.location.layer.as_ref());
            match declared.and_then(|layer| layer.place.as_ref()) {
                Some((file, line)) => error.in_file(file, *line),
                None => error,
            }
        })?;
        script.world.unclaimed.replace(draft.added_by_handlers());
        script.settle(draft.finish(), carried.random.filter(|_| !restarts));
        Ok(script)
    }

    /// Loads the script that a scene was saved with as `base`. `restore` brings the layers back,
    /// once the effects that they may use are defined. No handler has run yet.
    pub fn resume(
        context: &ScriptContext,
        code: Code,
        carried: Carried,
        base: Blueprint,
        restore: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        let run = |code| Self::run_top_level(context, code, &carried, base.clone(), Stated::default());
        let script = match run(code.clone()) {
            Ok((script, _)) => script,
            // It may need a layer that has been removed since. That must not cost the scene its state.
            Err(error) if error.fault == Fault::Invalid && !context.cancel.is_requested() => {
                context.outbox.report(context.scene.borrow().tick(), &error);
                Self { code, ..run(Code::default())?.0 }
            }
            Err(error) => return Err(error),
        };
        context.effects.with_scripted(script.world.definitions.take(), restore)?;
        script.settle(carried.declaration, carried.random);
        script.saved_random.set(carried.random);
        Ok(script)
    }

    /// Removes the layers that the old script's handlers added, and that `on_load` has not added again.
    pub fn remove_unclaimed_layers(&self) {
        let (unclaimed, mut scene) = (self.world.unclaimed.take(), self.world.scene.borrow_mut());
        let mut blueprint = scene.blueprint();
        blueprint.layers.retain(|layer| !unclaimed.contains(&layer.name));
        // If a client's weather lands on one, they stay.
        if scene.apply(blueprint).is_ok() {
            self.world.declaration.borrow_mut().owned.retain(|name| !unclaimed.contains(name));
        }
    }

    pub fn controls(&self) -> Vec<Control> {
        self.world.declaration.borrow().controls.clone()
    }

    pub fn modules(&self) -> &Modules {
        &self.world.modules
    }

    /// `tick` is for a warning. The scene need not be at rest, or even within reach.
    pub fn carried(&self, tick: u64) -> Result<Carried> {
        let World { vm, state, .. } = &*self.world;
        let (state, is_whole) = vm.heap.limited(&vm.lua, 0, || PlainTables::of(&vm.lua, &state.borrow()))?;
        if !is_whole && !self.world.warned_of_state.replace(true) {
            let text = "scene.state holds functions or layers; only its plain data is carried over and saved";
            self.world.outbox.log(tick, Level::Warning, text);
        }
        let random = self.saved_random.get().or(Some(vm.random.borrow().get_seed()));
        let (declaration, modules) = (self.world.declaration.borrow().clone(), self.world.modules.texts());
        Ok(Carried { declaration, state, random, modules, inheritance: Inheritance::Keep })
    }

    fn run_top_level(
        context: &ScriptContext,
        code: Code,
        carried: &Carried,
        base: Blueprint,
        stated: Stated,
    ) -> Result<(Self, Draft)> {
        let draft = Draft { base, stated, last: carried.declaration.clone(), next: Declaration::default() };
        // The top level always draws from the start of the sequence, so it declares the same values each time.
        let vm = Rc::new(Vm::new(draft.blueprint()?.settings.seed, context.cancel.clone())?);
        let make_room = |bytes| vm.heap.make_room_for_state(&vm.lua, bytes as u64);
        let state = carried.state.to_table(&vm.lua, make_room)?;
        vm.heap.tidy(&vm.lua)?;
        let world = Rc::new(World {
            scene: context.scene.clone(),
            outbox: context.outbox.clone(),
            effects: context.effects.clone(),
            definitions: RefCell::default(),
            draft: RefCell::new(Some(draft)),
            declaration: RefCell::default(),
            schedule: RefCell::default(),
            state: RefCell::new(state),
            warned_of_state: Cell::new(false),
            unclaimed: RefCell::default(),
            may_change: Cell::new(false),
            actions: Cell::new(0),
            fill_time: Cell::new(Allowance::load()),
            reported_at: Cell::new(Instant::now()),
            before_moving: RefCell::default(),
            exchange: RefCell::default(),
            modules: Modules::new(
                context,
                code.file.as_deref(),
                carried.modules.clone(),
                carried.inheritance,
            ),
            vm,
        });
        scene_api::install(&world)?;
        let name = code
            .file
            .as_ref()
            .and_then(|file| file.file_name())
            .map_or("script".into(), |name| name.to_string_lossy());
        world.vm.call(&world.vm.compile(&name, &code.source)?, (), &mut Allowance::load())?;
        let draft = world.draft.take().ok_or_else(World::gone)?;
        Ok((
            Self { code, world, saved_random: Cell::new(None), announced_controls: RefCell::default() },
            draft,
        ))
    }

    fn settle(&self, declaration: Declaration, random: Option<u64>) {
        let scene = self.world.scene.borrow();
        self.world.declaration.replace(declaration);
        self.world.schedule.borrow().start(scene.tick(), scene.settings().tick_rate);
        random.inspect(|state| self.world.vm.random.borrow_mut().seed(*state));
    }

    /// Lets `work` name pictures by a path relative to the script's file, if it has one.
    fn beside_its_file<R>(&self, work: impl FnOnce() -> R) -> R {
        let Some(file) = &self.code.file else { return work() };
        let outer = self.world.scene.borrow_mut().pictures.folder.replace(files::folder_of(file).into());
        let result = work();
        self.world.scene.borrow_mut().pictures.folder = outer;
        result
    }
}
