//! When a running scene's ticks are due, and how many to run at once. A rate is in ticks a real second.

use std::time::{Duration, Instant};

/// A scene may catch up on this much, which rides out a hiccup. Beyond it, it slows down.
const MOST_BEHIND: Duration = Duration::from_millis(200);
/// A scene that nobody watches wakes this seldom and runs its ticks together, which costs a sixth
/// of the wake-ups. A request wakes it at once.
const UNWATCHED_NAP: Duration = Duration::from_millis(100);
/// Commands and viewers are served between batches, so they wait at most about this long.
const BATCH_SECONDS: f64 = 0.02;
const SLOW_BATCH: Duration = Duration::from_millis(250);

pub struct Pace {
    next_tick: Instant,
    /// How many ticks fit in a batch, going by the last one.
    batch: u32,
    may_be_slow: bool,
    /// When measuring began, and the scene seconds since.
    measured: (Instant, f64),
    /// Its speed over the one that was asked for.
    pub ratio: f64,
}

impl Pace {
    pub fn new() -> Self {
        let now = Instant::now();
        Self { next_tick: now, batch: 1, may_be_slow: true, measured: (now, 0.0), ratio: 1.0 }
    }

    /// Starts real time afresh, after a pause or long work.
    pub fn restart(&mut self, rate: f64) {
        *self = Self { batch: self.batch, may_be_slow: self.may_be_slow, ..Self::new() };
        self.next_tick += Duration::from_secs_f64(1.0 / rate);
    }

    /// How many ticks are due by now.
    pub fn due(&mut self, rate: f64) -> u64 {
        let now = Instant::now();
        self.next_tick = self.next_tick.max(now.checked_sub(MOST_BEHIND).unwrap_or(now));
        now.checked_duration_since(self.next_tick).map_or(0, |late| (late.as_secs_f64() * rate) as u64 + 1)
    }

    /// Counts ticks that ran in real time.
    pub fn ran(&mut self, ticks: u32, rate: f64) {
        let seconds = f64::from(ticks) / rate;
        self.next_tick += Duration::from_secs_f64(seconds);
        self.measured.1 += seconds;
        let elapsed = self.measured.0.elapsed().as_secs_f64();
        if elapsed >= 2.0 {
            self.ratio = (self.measured.1 / elapsed).min(1.0);
            self.measured = (Instant::now(), 0.0);
        }
    }

    pub fn wake_at(&self, is_watched: bool) -> Instant {
        if is_watched { self.next_tick } else { self.next_tick + UNWATCHED_NAP }
    }

    pub fn batch(&self) -> u32 {
        self.batch
    }

    /// Learns from a batch that `ticks` took so long.
    pub fn timed(&mut self, ticks: u32, took: Duration) {
        let fitting = BATCH_SECONDS * f64::from(ticks) / took.as_secs_f64().max(1e-7);
        self.batch = (fitting as u32).clamp(1, self.batch.max(4 * ticks).min(4096));
        self.may_be_slow = took > SLOW_BATCH;
    }

    /// Forgets what a tick costs, after the scene has changed. `in_ticks` if its own script did that.
    pub fn forget_cost(&mut self, in_ticks: bool) {
        self.batch = 1;
        self.may_be_slow |= !in_ticks;
    }

    /// Whether the next batch may keep the thread from all else for long.
    pub fn may_be_slow(&self) -> bool {
        self.may_be_slow
    }
}
