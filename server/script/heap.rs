//! Keeps a VM within its memory limit and the budget.

use std::cell::{Cell, RefCell};

use bytesize::ByteSize;
use mlua::Lua;

use super::meter::{Allowance, Meter};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Result, limits};

/// What an empty VM takes, and how much it may grow before the budget hears of it.
const STEP_BYTES: u64 = 1 << 20;

pub struct Heap {
    lease: RefCell<Lease>,
    /// What the running work may have, the budget aside.
    most_bytes: Cell<u64>,
    /// What it may have in fact.
    limit: Cell<u64>,
    /// What was left after the last full collection, or less if Luau has found more garbage since.
    live_bytes: Cell<u64>,
    collecting_time: Cell<Allowance>,
}

impl Heap {
    pub fn new() -> Result<Self> {
        let (lease, [most_bytes, limit, live_bytes]) =
            (budget::reserve(STEP_BYTES, "a script")?, Default::default());
        Ok(Self {
            lease: lease.into(),
            most_bytes,
            limit,
            live_bytes,
            collecting_time: Allowance::load().into(),
        })
    }

    /// Runs `work` while the VM may hold `most_bytes`, as far as the budget has them.
    pub fn limited<R>(&self, lua: &Lua, most_bytes: u64, work: impl FnOnce() -> R) -> R {
        let outer = (self.most_bytes.replace(most_bytes), self.collecting_time.replace(Allowance::load()));
        self.settle(lua);
        let result = work();
        self.most_bytes.set(outer.0);
        self.collecting_time.set(outer.1);
        self.settle(lua);
        result
    }

    /// Called at every interrupt. Luau lets its heap double before it collects, and does not collect
    /// when an allocation is refused, so near the limit that is done here.
    pub fn tend(&self, lua: &Lua, meter: &Meter) -> mlua::Result<()> {
        let (used, limit) = (lua.used_memory() as u64, self.limit.get());
        let live = self.live_bytes.get().min(used);
        self.live_bytes.set(live);
        let mut time = self.collecting_time.get();
        if used > live + (limit.saturating_sub(live) / 2).max(limit / 64) && time.left > 0.0 {
            meter.timed(&mut time, || lua.gc_collect())?;
            self.collecting_time.set(time);
            self.live_bytes.set(lua.used_memory() as u64);
            self.settle(lua);
        } else if used > self.lease.borrow().bytes() + STEP_BYTES {
            self.settle(lua);
        }
        Ok(())
    }

    /// Frees what has been left behind, if that may be much.
    pub fn tidy(&self, lua: &Lua) -> Result<()> {
        if lua.used_memory() as u64 > self.room(limits().script_memory) / 4 {
            lua.gc_collect()?;
        }
        self.settle(lua);
        Ok(())
    }

    /// Refuses to add `bytes` of a saved `scene.state`. Putting that together takes a little more than it does.
    pub fn make_room_for_state(&self, lua: &Lua, bytes: u64) -> Result<()> {
        let (needed, limit) = (lua.used_memory() as u64 + bytes, limits().script_memory);
        if needed > limit.saturating_add(limit / 3) {
            let message =
                format!("scene.state is larger than a script's memory limit of {}", ByteSize(limit));
            return Err(Error::too_large(message).hint("--max-script-memory"));
        }
        let mut lease = self.lease.borrow_mut();
        if needed > lease.bytes() + STEP_BYTES { lease.resize(needed, "scene.state") } else { Ok(()) }
    }

    /// Puts Luau's words for a refused allocation as the limit that a call ran past.
    pub fn explain(&self, error: Error) -> Error {
        if !error.message.ends_with("not enough memory") {
            return error;
        }
        let room = self.room(limits().script_memory);
        let error = Error::invalid(format!("it ran past its memory limit of {}", ByteSize(room)));
        error.hint(if room < limits().script_memory {
            "all that --max-memory has left"
        } else {
            "--max-script-memory"
        })
    }

    fn room(&self, most_bytes: u64) -> u64 {
        most_bytes.min(self.lease.borrow().bytes() + budget::available())
    }

    /// A limit of 0 is none, which holds while no script code runs.
    fn settle(&self, lua: &Lua) {
        self.lease.borrow_mut().record(STEP_BYTES.max(lua.used_memory() as u64));
        self.limit.set(self.room(self.most_bytes.get()));
        lua.set_memory_limit(self.limit.get() as usize).ok();
    }
}
