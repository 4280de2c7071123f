//! Keeps Lua code within its CPU time.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::base::{Cancel, Error};

/// CPU seconds that some work has left, and the limit that they came from.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub left: f64,
    limit: f64,
    flag: &'static str,
}

impl Allowance {
    pub const UNLIMITED: Self = Self::new(f64::INFINITY, "");

    pub const fn new(seconds: f64, flag: &'static str) -> Self {
        Self { left: seconds, limit: seconds, flag }
    }

    pub fn handler() -> Self {
        Self::new(crate::base::limits().handler_seconds, "--max-handler-seconds")
    }

    pub fn load() -> Self {
        Self::new(crate::base::limits().load_seconds, "--max-load-seconds")
    }
}

/// It counts the thread's CPU time, so that a busy machine fails no script. Reading that is a
/// system call, so the cheap wall clock says when it is worth a look.
pub struct Meter {
    allowance: Cell<Allowance>,
    charged_at: Cell<ThreadTime>,
    next_look: Cell<Instant>,
    pub(super) cancel: Cancel,
    /// Why the running call must end. While it is set, every interrupt raises, so `pcall` cannot go on.
    pub(super) abort: RefCell<Option<Error>>,
}

impl Meter {
    pub fn new(cancel: Cancel) -> Self {
        Self {
            allowance: Cell::new(Allowance::UNLIMITED),
            charged_at: Cell::new(ThreadTime::now()),
            next_look: Cell::new(Instant::now()),
            cancel,
            abort: RefCell::new(None),
        }
    }

    /// Runs `work` on `allowance`, and takes the time from there instead of from the caller's.
    pub fn timed<R>(&self, allowance: &mut Allowance, work: impl FnOnce() -> R) -> R {
        let outer = self.switch_to(*allowance);
        let result = work();
        *allowance = self.switch_to(outer);
        result
    }

    /// Takes `seconds` from the running code's allowance.
    pub fn spend(&self, seconds: f64) {
        let mut allowance = self.allowance.get();
        allowance.left -= seconds;
        self.allowance.set(allowance);
        self.next_look.set(Instant::now());
    }

    /// Why the running code must stop, if it must.
    pub(super) fn overrun(&self) -> Option<Error> {
        if self.is_cancelled() {
            return Some(Error::conflict("cancelled"));
        }
        if Instant::now() < self.next_look.get() {
            return None;
        }
        let Allowance { left, limit, flag } = self.charge();
        self.look_after(left);
        (left <= 0.0).then(|| Error::invalid(format!("it ran past its time limit of {limit} s")).hint(flag))
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_overdue()
    }

    fn switch_to(&self, allowance: Allowance) -> Allowance {
        self.charge();
        self.look_after(allowance.left);
        self.allowance.replace(allowance)
    }

    fn charge(&self) -> Allowance {
        let (now, mut allowance) = (ThreadTime::now(), self.allowance.get());
        allowance.left -= now.duration_since(self.charged_at.replace(now)).as_secs_f64();
        self.allowance.set(allowance);
        allowance
    }

    fn look_after(&self, seconds: f64) {
        self.next_look.set(Instant::now() + Duration::from_secs_f64(seconds.clamp(0.0, 3600.0)));
    }
}
