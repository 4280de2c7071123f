//! Runs a loaded script's handlers: which, in what order, and what becomes of one that fails.

use std::rc::Rc;
use std::time::Instant;

use mlua::IntoLuaMulti;
use serde_json::Value;

use super::meter::Allowance;
use super::schedule::{Handler, Trigger};
use super::world::Exchange;
use super::{Script, json};
use crate::base::{ClientId, Error, Object, Result};
use crate::layers::effect::{STRIKES, switched_off};
use crate::scene::{Blueprint, News};

/// Handlers of news can make more. After so many rounds they are taken to be going in circles.
const MOST_ROUNDS: usize = 32;

impl Script {
    /// Runs the handlers of what the load has changed, `on_start` if the scene is new, `on_load`,
    /// those of the controls, and `on_clock` if there is a `time` of day.
    pub fn announce_load(&self, is_new_scene: bool, time: Option<Value>) {
        self.announce_news();
        if is_new_scene {
            self.run_each(|handler| handler.trigger == Trigger::Start, ()).ok();
        }
        self.run_each(|handler| handler.trigger == Trigger::Load, ()).ok();
        self.announced_controls.replace(Some(Object::new()));
        self.announce_news();
        time.inspect(|time| self.tell_time(time));
        self.saved_random.take().inspect(|state| self.world.vm.random.borrow_mut().seed(*state));
    }

    /// Runs `on_resize`, the layers' `on_start` and the controls' handlers, as far as they are due. No handler may be running.
    pub fn announce_news(&self) {
        for round in 0.. {
            let news = self.world.scene.borrow_mut().take_news();
            let controls = self.take_changed_controls();
            if news == News::default() && controls.is_empty() {
                return;
            }
            if round == MOST_ROUNDS {
                let error = Error::invalid(
                    "handlers of `on_start`, `on_resize` or controls keep restarting, resizing or setting what they answer",
                );
                return self.world.outbox.report(self.world.scene.borrow().tick(), &error);
            }
            let resize = news.is_resized.then_some(Trigger::Resize);
            for trigger in resize.into_iter().chain(news.fresh_layers.into_iter().map(Trigger::LayerStart)) {
                for handler in self.matching(|handler| handler.trigger == trigger) {
                    self.run(&handler, ()).ok();
                }
            }
            for (name, value) in controls {
                let trigger = Trigger::Control(name);
                for handler in self.matching(|handler| handler.trigger == trigger) {
                    json::to_lua(&self.world.vm.lua, &value).map(|value| self.run(&handler, value)).ok();
                }
            }
        }
    }

    pub fn hears(&self, event: &str) -> bool {
        self.world.schedule.borrow().has(&Trigger::Event(event.into()))
    }

    pub fn hears_clock(&self) -> bool {
        self.world.schedule.borrow().has(&Trigger::Clock)
    }

    pub fn tell_time(&self, time: &Value) {
        self.retry();
        let tell = |time| self.run_each(|handler| handler.trigger == Trigger::Clock, time);
        json::to_lua(&self.world.vm.lua, time).map(tell).ok();
    }

    /// Runs the tick handlers, and says how many ticks may now pass before [`Script::end_ticks`].
    pub fn begin_ticks(&self) -> u64 {
        self.retry();
        self.repeat_chance(0);
        let dt = 1.0 / self.world.scene.borrow().settings().tick_rate;
        self.run_each(|handler| handler.trigger == Trigger::Tick, dt).ok();
        let scene = self.world.scene.borrow();
        self.world.before_moving.replace(scene.blueprint());
        self.world.schedule.borrow().quiet_ticks(scene.tick(), scene.settings().retry_ticks())
    }

    /// Fires the timers that the clock has reached.
    pub fn end_ticks(&self) {
        // Parameters that nobody shares can be changed in place.
        self.world.before_moving.replace(Blueprint::default());
        self.retry();
        self.repeat_chance(1);
        let tick = self.world.scene.borrow().tick();
        self.run_each(|handler| handler.due.get() <= tick, ()).ok();
    }

    /// Hands a client's event to every handler of its name, and gives their last reply or their first failure.
    pub fn event(&self, name: &str, data: &Value, client: ClientId) -> Result<Value> {
        let trigger = Trigger::Event(name.into());
        if !self.world.schedule.borrow().has(&trigger) {
            return Ok(Value::Null);
        }
        let data = json::to_lua(&self.world.vm.lua, data)?;
        self.world.exchange.replace(Some(Exchange { client, reply: Value::Null }));
        let outcome = self.run_each(|handler| handler.trigger == trigger, data);
        let reply = self.world.exchange.take().map(|exchange| exchange.reply);
        outcome.map(|()| reply.unwrap_or_default())
    }

    fn take_changed_controls(&self) -> Object {
        let (mut changed, scene) = (Object::new(), self.world.scene.borrow());
        if let Some(announced) = &mut *self.announced_controls.borrow_mut() {
            for (name, value) in &scene.settings().controls {
                if announced.get(name) != Some(value) {
                    announced.insert(name.clone(), value.clone());
                    changed.insert(name.clone(), value.clone());
                }
            }
        }
        changed
    }

    /// With a `period`, what handlers draw in a tick depends only on where in the period that is. So it repeats even
    /// if a timer does not, and does not depend on how ticks are batched. `stage` tells a tick's start from its end.
    fn repeat_chance(&self, stage: u64) {
        let scene = self.world.scene.borrow();
        if let Some(period) = scene.settings().period_ticks() {
            let moment = fastrand::Rng::with_seed(2 * (scene.tick() % period) + stage).u64(..);
            self.world.vm.random.borrow_mut().seed(scene.settings().seed ^ moment);
        }
    }

    fn retry(&self) {
        let scene = self.world.scene.borrow();
        if let Some(ticks) = scene.settings().retry_ticks() {
            self.world.schedule.borrow().retry(scene.tick(), scene.settings().tick_rate, ticks);
        }
    }

    fn matching(&self, wanted: impl Fn(&Handler) -> bool) -> Vec<Rc<Handler>> {
        self.world.schedule.borrow_mut().matching(wanted)
    }

    /// Runs the handlers that are `wanted`. Every failure is reported, and the first is also returned.
    fn run_each(&self, wanted: impl Fn(&Handler) -> bool, args: impl IntoLuaMulti + Clone) -> Result<()> {
        let mut outcome = Ok(());
        for handler in self.matching(wanted) {
            outcome = outcome.and(self.run(&handler, args.clone()));
            self.announce_news();
        }
        outcome
    }

    fn run(&self, handler: &Handler, args: impl IntoLuaMulti) -> Result<()> {
        let (world, (tick, tick_rate)) = (&self.world, self.world.clock()?);
        if !handler.active.get() {
            return Ok(());
        }
        if world.vm.meter.is_cancelled() {
            return Err(Error::conflict("cancelled"));
        }
        handler.arm(tick, tick_rate);
        handler.active.set(!matches!(handler.trigger, Trigger::At(_)));
        world.scene.borrow_mut().count_handler_call();
        world.reported_at.set(Instant::now());
        world.actions.set(0);
        world.fill_time.set(Allowance::load());
        world.may_change.set(true);
        let outcome =
            self.beside_its_file(|| world.vm.call(&handler.function, args, &mut Allowance::handler()));
        world.may_change.set(false);

        handler.strikes.set(if outcome.is_ok() { 0 } else { handler.strikes.get() + 1 });
        outcome.map(drop).map_err(|mut error| {
            if handler.strikes.get() >= STRIKES
                && matches!(handler.trigger, Trigger::Tick | Trigger::Every(_) | Trigger::Clock)
            {
                handler.off_since.set(Some(tick));
                let retry_ticks = world.scene.borrow().settings().retry_ticks();
                error.message += &format!(" ({})", switched_off(retry_ticks, tick_rate));
            }
            world.outbox.report(tick, &error);
            error
        })
    }
}
