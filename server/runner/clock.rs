//! The time of day, for `scene.on_clock`.

use std::cell::Cell;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::Runner;

/// Keeps the sum of sixty sixtieths from falling short of a second.
const ALLOWANCE: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
pub enum Clock {
    #[default]
    Absent,
    Real,
    /// It reads this when a scene is loaded, and then follows that scene's time.
    From(Timestamp),
}

/// How far one scene has got.
#[derive(Default)]
pub(super) struct Told {
    second: Cell<Option<i64>>,
    /// Its own time when the clock began.
    origin: Cell<Option<f64>>,
}

impl Clock {
    /// Reads a date and time, which is local unless it has an offset.
    pub fn starting_at(text: &str) -> Result<Self, &'static str> {
        let local = |_| {
            text.parse::<DateTime>()?.to_zoned_datetime(TimeZone::system()).map(|zoned| zoned.timestamp())
        };
        text.parse()
            .or_else(local)
            .map(Self::From)
            .map_err(|_| "expected a date and time such as 2026-12-24T18:00")
    }
}

impl Runner {
    /// Runs `on_clock` if a new real second has begun, and says how long it is until the next.
    pub fn tell_real_time(&self) -> Option<Duration> {
        if !matches!(self.setup.clock, Clock::Real) || !self.hears_clock() {
            return None;
        }
        self.tell_new_second();
        Some(Duration::from_nanos(1_000_000_000 - Timestamp::now().subsec_nanosecond().max(0) as u64))
    }

    pub fn hears_clock(&self) -> bool {
        self.running_script().is_some_and(|script| script.hears_clock())
    }

    /// With a clock that follows the scene, the ticks until it reads another second.
    pub(super) fn ticks_to_next_second(&self) -> Option<u64> {
        (matches!(self.setup.clock, Clock::From(_)) && self.hears_clock()).then(|| {
            let elapsed = self.elapsed();
            let seconds = (elapsed + ALLOWANCE).floor() + 1.0 - elapsed;
            (seconds * self.scene().settings().tick_rate - ALLOWANCE).ceil().max(1.0) as u64
        })
    }

    pub(super) fn tell_new_second(&self) {
        if self.second() != self.told.second.get()
            && let Some((script, time)) = self.running_script().zip(self.time_of_day())
        {
            script.tell_time(&time);
        }
    }

    /// What `on_clock` is given now. That second then counts as told.
    pub(super) fn time_of_day(&self) -> Option<Value> {
        let second = self.second()?;
        self.told.second.set(Some(second));
        let time = Timestamp::from_second(second).ok()?.to_zoned_datetime(TimeZone::system());
        Some(json!({
            "year": time.year(), "month": time.month(), "day": time.day(),
            "hour": time.hour(), "minute": time.minute(), "second": time.second(),
            "weekday": time.weekday().to_monday_one_offset(), "unix": second,
        }))
    }

    fn second(&self) -> Option<i64> {
        match self.setup.clock {
            Clock::Absent => None,
            Clock::Real => Some(Timestamp::now().as_second()),
            Clock::From(start) => Some(start.as_second() + (self.elapsed() + ALLOWANCE) as i64),
        }
    }

    /// A restart sets the clock back too.
    fn elapsed(&self) -> f64 {
        let time = self.scene().time();
        let origin = self.told.origin.get().map_or(time, |origin| origin.min(time));
        self.told.origin.set(Some(origin));
        time - origin
    }
}
