//! A script's handlers and timers, and when each is due.

use std::cell::Cell;
use std::rc::Rc;

use mlua::Function;

use crate::base::{Limits, Result, limits};
use crate::layers::effect::STRIKES;

#[derive(Clone, PartialEq)]
pub enum Trigger {
    Start,
    Load,
    Resize,
    /// The layer of this name has started afresh.
    LayerStart(String),
    Tick,
    /// A new second of the day.
    Clock,
    /// The control of this name has a new value.
    Control(String),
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
    /// The tick at which it was switched off, while it is.
    pub off_since: Cell<Option<u64>>,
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
            off_since: Cell::new(None),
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

    pub fn has(&self, trigger: &Trigger) -> bool {
        self.0.iter().any(|handler| handler.active.get() && handler.trigger == *trigger)
    }

    pub fn matching(&mut self, wanted: impl Fn(&Handler) -> bool) -> Vec<Rc<Handler>> {
        self.0.retain(|handler| handler.active.get());
        self.0
            .iter()
            .filter(|handler| handler.off_since.get().is_none() && wanted(handler))
            .cloned()
            .collect()
    }

    /// Gives one more try to each handler that has been off for `retry_ticks`.
    pub fn retry(&self, tick: u64, tick_rate: f64, retry_ticks: u64) {
        for handler in self
            .0
            .iter()
            .filter(|handler| handler.off_since.get().is_some_and(|since| tick >= since + retry_ticks))
        {
            handler.off_since.set(None);
            handler.strikes.set(STRIKES - 1);
            handler.arm(tick.saturating_sub(1), tick_rate);
        }
    }

    /// How many ticks after `tick` can pass as one batch, with nothing to run between them.
    pub fn quiet_ticks(&self, tick: u64, retry_ticks: Option<u64>) -> u64 {
        let due = |handler: &Rc<Handler>| match handler.off_since.get() {
            Some(since) => retry_ticks.map_or(u64::MAX, |ticks| since + ticks),
            None if handler.trigger == Trigger::Tick => tick,
            None => handler.due.get(),
        };
        let due = self.0.iter().filter(|handler| handler.active.get()).map(due).min();
        due.unwrap_or(u64::MAX).saturating_sub(tick).max(1)
    }
}
