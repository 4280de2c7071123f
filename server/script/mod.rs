//! Scene scripts: the sandbox, the Lua API, and loading a script into a running scene.

mod declaration;
mod effects;
mod failure;
mod json;
mod layer_api;
mod library;
mod meter;
mod outbox;
mod plain;
mod scene_api;
mod schedule;
mod vm;
mod world;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub use declaration::Stated;
use declaration::{Declaration, Draft};
pub use effects::{Catalog, EffectInfo};
pub use library::{Library, Preset};
use meter::Allowance;
use mlua::IntoLuaMulti;
pub use outbox::{LOG_LINES, Level, LogLine, Outbox};
use plain::PlainTables;
use schedule::{Handler, Trigger};
use serde::{Deserialize, Serialize};
use vm::Vm;
use world::World;

use crate::base::{Cancel, Error, Result, files};
use crate::layers::effect::STRIKES;
use crate::scene::{Blueprint, Scene};

/// What a scene gives each of its scripts.
#[derive(Clone)]
pub struct ScriptContext {
    pub scene: Rc<RefCell<Scene>>,
    pub outbox: Rc<Outbox>,
    pub effects: Rc<Catalog>,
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
    state: PlainTables,
    /// The state of `math.random`.
    random: Option<u64>,
}

pub struct Script {
    pub code: Code,
    world: Rc<World>,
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
        let blueprint = draft.blueprint()?;
        let restarts = context.scene.borrow().settings().restarts(&blueprint.settings);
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
    /// once the effects that they may use are defined.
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
            Err(error) => {
                context.outbox.report(context.scene.borrow().tick(), &error);
                Self { code, ..run(Code::default())?.0 }
            }
        };
        context.effects.with_scripted(script.world.definitions.take(), restore)?;
        script.settle(carried.declaration, carried.random);
        script.announce_load(false);
        // What `on_load` draws must not make the copy part ways with the original.
        carried.random.inspect(|state| script.world.vm.random.borrow_mut().seed(*state));
        Ok(script)
    }

    /// Runs `on_start` if the scene is new, and then `on_load`.
    pub fn announce_load(&self, is_new_scene: bool) {
        if is_new_scene {
            self.run_each(|handler| handler.trigger == Trigger::Start, ()).ok();
        }
        self.run_each(|handler| handler.trigger == Trigger::Load, ()).ok();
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

    pub fn carried(&self) -> Carried {
        let (state, whole) = PlainTables::of(&self.world.state.borrow());
        if !whole && !self.world.warned_of_state.replace(true) {
            let text = "scene.state holds functions, layers or too much data; only its plain data is carried over and saved";
            self.world.outbox.log(self.tick(), Level::Warning, text);
        }
        let random = Some(self.world.vm.random.borrow().get_seed());
        Carried { declaration: self.world.declaration.borrow().clone(), state, random }
    }

    /// Runs the tick handlers, and says how many ticks may now pass before [`Script::end_ticks`].
    pub fn begin_ticks(&self) -> u64 {
        let dt = 1.0 / self.world.scene.borrow().settings().tick_rate;
        self.run_each(|handler| handler.trigger == Trigger::Tick, dt).ok();
        let scene = self.world.scene.borrow();
        self.world.before_moving.replace(scene.blueprint());
        self.world.schedule.borrow().quiet_ticks(scene.tick())
    }

    /// Fires the timers that the clock has reached.
    pub fn end_ticks(&self) {
        let tick = self.tick();
        self.run_each(|handler| handler.due.get() <= tick, ()).ok();
    }

    /// Hands a client's event to every handler of its name, and gives the first failure.
    pub fn event(&self, name: &str, data: &serde_json::Value) -> Result<()> {
        let trigger = Trigger::Event(name.into());
        if self.world.schedule.borrow_mut().matching(|handler| handler.trigger == trigger).is_empty() {
            return Ok(());
        }
        self.run_each(|handler| handler.trigger == trigger, json::to_lua(&self.world.vm.lua, data)?)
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
        let world = Rc::new(World {
            scene: context.scene.clone(),
            outbox: context.outbox.clone(),
            effects: context.effects.clone(),
            definitions: RefCell::default(),
            draft: RefCell::new(Some(draft)),
            declaration: RefCell::default(),
            schedule: RefCell::default(),
            state: RefCell::new(carried.state.to_table(&vm.lua)?),
            warned_of_state: Cell::new(false),
            unclaimed: RefCell::default(),
            may_change: Cell::new(false),
            actions: Cell::new(0),
            fill_time: Cell::new(Allowance::load()),
            before_moving: RefCell::default(),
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
        Ok((Self { code, world }, draft))
    }

    fn settle(&self, declaration: Declaration, random: Option<u64>) {
        let scene = self.world.scene.borrow();
        self.world.declaration.replace(declaration);
        self.world.schedule.borrow().start(scene.tick(), scene.settings().tick_rate);
        random.inspect(|state| self.world.vm.random.borrow_mut().seed(*state));
    }

    /// Runs the handlers that are `wanted`. Every failure is reported, and the first is also returned.
    fn run_each(&self, wanted: impl Fn(&Handler) -> bool, args: impl IntoLuaMulti + Clone) -> Result<()> {
        let handlers = self.world.schedule.borrow_mut().matching(wanted);
        let mut outcome = Ok(());
        for handler in handlers.iter().filter(|handler| handler.active.get()) {
            if self.world.vm.meter.is_cancelled() {
                return Err(Error::conflict("cancelled"));
            }
            outcome = outcome.and(self.run(handler, args.clone()));
        }
        outcome
    }

    fn run(&self, handler: &Handler, args: impl IntoLuaMulti) -> Result<()> {
        let (world, (tick, tick_rate)) = (&self.world, self.world.clock()?);
        handler.arm(tick, tick_rate);
        handler.active.set(!matches!(handler.trigger, Trigger::At(_)));
        world.scene.borrow_mut().count_handler_call();
        world.actions.set(0);
        world.fill_time.set(Allowance::load());
        world.may_change.set(true);
        let outcome =
            self.beside_its_file(|| world.vm.call(&handler.function, args, &mut Allowance::handler()));
        world.may_change.set(false);

        handler.strikes.set(if outcome.is_ok() { 0 } else { handler.strikes.get() + 1 });
        outcome.map(drop).map_err(|mut error| {
            if handler.strikes.get() >= STRIKES
                && matches!(handler.trigger, Trigger::Tick | Trigger::Every(_))
            {
                handler.active.set(false);
                error.message += " (it failed three times running, and is switched off until the next load)";
            }
            world.outbox.report(tick, &error);
            error
        })
    }

    /// Lets `work` name pictures by a path relative to the script's file, if it has one.
    fn beside_its_file<R>(&self, work: impl FnOnce() -> R) -> R {
        let Some(file) = &self.code.file else { return work() };
        let outer = self.world.scene.borrow_mut().pictures.folder.replace(files::folder_of(file).into());
        let result = work();
        self.world.scene.borrow_mut().pictures.folder = outer;
        result
    }

    fn tick(&self) -> u64 {
        self.world.scene.borrow().tick()
    }
}
