//! A script's handlers and timers, and when each is due.

use std::cell::Cell;
use std::rc::Rc;

use mlua::Function;

use crate::base::{Limits, Result, limits};

#[derive(Clone, PartialEq)]
pub enum Trigger {
    Start,
    Load,
    Tick,
    Event(String),
    /// Once, at this scene time.
    At(f64),
    /// At each whole multiple of this period.
    Every(f64),
}

pub struct Handler {
    pub trigger: Trigger,
    pub function: Function,
    /// For a timer, the tick at whose end it next fires.
    pub due: Cell<u64>,
    /// Failures since it last succeeded.
    pub strikes: Cell<u32>,
    /// Shared with the handle that cancels it.
    pub active: Rc<Cell<bool>>,
}

/// In the order of their making, which is the order in which they run.
#[derive(Default)]
pub struct Schedule(Vec<Rc<Handler>>);

impl Handler {
    pub fn is_timer(&self) -> bool {
        matches!(self.trigger, Trigger::At(_) | Trigger::Every(_))
    }

    /// Sets when a timer next fires after the end of `tick`.
    pub fn arm(&self, tick: u64, tick_rate: f64) {
        // The allowance keeps 0.1 × 3 × 60 from counting as later than tick 18.
        const ALLOWANCE: f64 = 1e-6;
        let in_ticks = match self.trigger {
            Trigger::At(time) => time * tick_rate,
            Trigger::Every(period) => {
                let period = (period * tick_rate).max(1.0);
                (((tick as f64 + ALLOWANCE) / period).floor() + 1.0) * period
            }
            _ => return,
        };
        self.due.set(((in_ticks - ALLOWANCE).ceil() as u64).max(1));
    }
}

impl Schedule {
    pub fn add(&mut self, trigger: Trigger, function: Function) -> Result<Rc<Handler>> {
        let handler = Rc::new(Handler {
            trigger,
            function,
            due: Cell::new(u64::MAX),
            strikes: Cell::new(0),
            active: Rc::new(Cell::new(true)),
        });
        if self.0.len() >= limits().timers {
            self.0.retain(|handler| handler.active.get());
            let alike = self.0.iter().filter(|other| other.is_timer() == handler.is_timer()).count();
            let what = if handler.is_timer() { "the number of timers" } else { "the number of handlers" };
            Limits::check(what, alike + 1, limits().timers, "--max-timers")?;
        }
        self.0.push(handler.clone());
        Ok(handler)
    }

    /// Arms the top level's timers, once the clock is settled. Those whose time has passed never fire.
    pub fn start(&self, tick: u64, tick_rate: f64) {
        for handler in &self.0 {
            handler.arm(tick, tick_rate);
            handler.active.set(handler.active.get() && handler.due.get() > tick);
        }
    }

    pub fn matching(&mut self, wanted: impl Fn(&Handler) -> bool) -> Vec<Rc<Handler>> {
        self.0.retain(|handler| handler.active.get());
        self.0.iter().filter(|handler| wanted(handler)).cloned().collect()
    }

    /// How many ticks after `tick` can pass as one batch, with nothing to run between them.
    pub fn quiet_ticks(&self, tick: u64) -> u64 {
        let until = |handler: &Rc<Handler>| {
            if handler.trigger == Trigger::Tick { 1 } else { handler.due.get().saturating_sub(tick).max(1) }
        };
        self.0.iter().filter(|handler| handler.active.get()).map(until).min().unwrap_or(u64::MAX)
    }
}
