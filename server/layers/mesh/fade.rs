//! How a `soft` effect comes and goes.
//!
//! Each version of it fades in from when it was stated, and out from when it was replaced, so the weights
//! of its versions always add up to 1. A version with `hertz` takes over the phase of the last, and then
//! slips back to its own.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::base::Result;

const FADE_SECONDS: f64 = 0.4;
const SLIP_SECONDS: f64 = 0.9;
/// Slower than this is no sine to keep in step.
pub const LEAST_HERTZ: f64 = 1e-3;

/// It is part of the snapshot format.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Fade {
    /// Ticks since it was stated, and since it was replaced.
    pub shown: u32,
    pub ended: Option<u32>,
    /// How many cycles ahead of its own phase it started.
    slip: f64,
}

impl Fade {
    /// For the version that follows this one, `lead` cycles behind it by their formulas.
    pub fn next(self, lead: f64, tick_rate: f64) -> Self {
        let slip = lead + self.slip * (1.0 - rise(f64::from(self.shown) / tick_rate, SLIP_SECONDS)[0]);
        Self { slip: slip - slip.round(), ..Self::default() }
    }

    pub fn age(&mut self) {
        self.shown = self.shown.saturating_add(1);
        self.ended = self.ended.map(|ended| ended.saturating_add(1));
    }

    pub fn is_over(self, tick_rate: f64) -> bool {
        self.ended.is_some_and(|ended| f64::from(ended) / tick_rate >= FADE_SECONDS)
    }

    /// The force at `share` of a tick, from one that takes how many seconds ahead of its clock to look.
    pub fn force(
        self,
        share: f64,
        tick_rate: f64,
        hertz: Option<f64>,
        mut force: impl FnMut(f64) -> Result<Option<f64>>,
    ) -> Result<Option<f64>> {
        let since = |ticks: u32, span| rise((f64::from(ticks) + share) / tick_rate, span);
        let ([risen, rising], gone) =
            (since(self.shown, FADE_SECONDS), self.ended.map(|ended| since(ended, FADE_SECONDS)));
        let [weight, growth] = gone.map_or([risen, rising], |[gone, going]| [risen - gone, rising - going]);
        let Some(hertz) = hertz else { return Ok(force(0.0)?.map(|force| weight * force)) };
        let [slipped, slipping] = since(self.shown, SLIP_SECONDS);
        let (ahead, pace) = (self.slip * (1.0 - slipped) / hertz, 1.0 - self.slip * slipping / hertz);
        // What fades is the sine's integral, which is the wave of a straight source. Were it the sine
        // itself, an impulse would be left over, and would raise the level for good.
        let integral = if growth == 0.0 { None } else { force(ahead + 0.25 / hertz)? };
        let integral = integral.map_or(0.0, |later| -later / (TAU * hertz));
        Ok(force(ahead)?.map(|force| weight * pace * force + growth * integral))
    }
}

/// From 0 to 1 over a span of seconds with no jerk, and its rate.
fn rise(seconds: f64, span: f64) -> [f64; 2] {
    let x = (seconds / span).min(1.0);
    [x * x * x * (10.0 + x * (6.0 * x - 15.0)), 30.0 * (x * (1.0 - x)).powi(2) / span]
}
