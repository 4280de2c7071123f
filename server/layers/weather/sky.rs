//! The clouds: where each is and how far it has grown, from a few numbers that move every tick.
//!
//! The soft particles that make up a cloud are placed by `shaders/draw/weather/clouds.wgsl`.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::dice::Dice;
use super::params::Params;
use crate::layers::Env;

/// What is seen closes the gap to its parameter at this rate per second, and by at least
/// [`LEAST_EASING`] a second, so that a full change is over in about four seconds.
const EASING: f64 = 0.9;
const LEAST_EASING: f64 = 0.03;
/// The drops per second at which clouds are half as grey as they get.
const HALF_GREY_RAIN: f64 = 100.0;
/// The shader's clock starts again after this many seconds; every motion there repeats in it.
const CLOCK_PERIOD: f64 = 4096.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sky {
    /// How far the wind has carried the nearest clouds, in pixels.
    drift: f64,
    /// Seconds for which the clouds have been changing.
    clock: f64,
    pub seen: Seen,
}

/// The values that ease towards what the parameters ask for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub cover: f64,
    /// 0 for fair-weather white, 1 for a downpour.
    pub grey: f64,
    pub band: [f64; 2],
    /// Premultiplied.
    pub tint: [f64; 4],
}

/// One cumulus, in scene pixels. Its twin is in `shaders/draw/weather/clouds.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Cloud {
    /// The middle of its flat base.
    pub x: f32,
    pub y: f32,
    pub half_width: f32,
    pub height: f32,
    /// From 0, not there, to 1, solid.
    pub growth: f32,
    /// From 0 at the horizon to 1 overhead.
    pub nearness: f32,
    pub seed: u32,
}

impl Seen {
    pub fn wanted(params: &Params, env: &Env) -> Self {
        let falling = params.rain + 0.25 * params.snow;
        Self {
            cover: params.clouds,
            grey: falling / (falling + HALF_GREY_RAIN),
            band: params.sky(env.size),
            tint: params.tint.premultiplied().map(f64::from),
        }
    }

    fn values(&mut self) -> impl Iterator<Item = &mut f64> {
        [&mut self.cover, &mut self.grey].into_iter().chain(&mut self.band).chain(&mut self.tint)
    }
}

impl Sky {
    pub fn new(params: &Params, env: &Env) -> Self {
        let wanted = Seen::wanted(params, env);
        let cover = if params.prewarm { wanted.cover } else { 0.0 };
        Self { drift: 0.0, clock: 0.0, seen: Seen { cover, ..wanted } }
    }

    pub fn tick(&mut self, params: &Params, mut wanted: Seen, dt: f64) {
        if params.falling {
            self.drift += params.wind * dt;
            self.clock += dt;
        }
        let share = -(-EASING * dt).exp_m1();
        for (value, &mut wanted) in self.seen.values().zip(wanted.values()) {
            let gap = wanted - *value;
            let step = gap.abs() * share + LEAST_EASING * dt;
            *value = if step < gap.abs() { *value + step.copysign(gap) } else { wanted };
        }
    }

    pub fn differs_visibly(&self, earlier: &Self) -> bool {
        self.seen != earlier.seen || (self.seen.cover > 0.0 && self.clock != earlier.clock)
    }

    /// Whether a saved sky is one that parameters could have led to.
    pub fn is_possible(&self) -> bool {
        let Seen { cover, grey, band, tint } = self.seen;
        [cover, grey].iter().chain(&tint).all(|share| (0.0..=1.0).contains(share))
            && band.iter().all(|y| y.abs() <= 1e5)
            && self.drift.abs().max(self.clock.abs()) < 1e30
    }

    /// How solid the sheet of cloud behind the cumulus is. It closes the last gaps of a covered sky.
    pub fn overcast(&self) -> f64 {
        smoothstep((self.seen.cover - 0.65) / 0.35)
    }

    /// The clock, and the overcast's drift as a share of the scene's width, both small enough for `f32`.
    pub fn phases(&self, scene: [u32; 2]) -> [f32; 2] {
        [self.clock % CLOCK_PERIOD, (0.5 * self.drift / f64::from(scene[0])).rem_euclid(1.0)]
            .map(|phase| phase as f32)
    }

    /// The clouds that are there, farthest first. Those farther away are lower, smaller and slower.
    pub fn clouds(&self, env: &Env) -> Vec<Cloud> {
        // Steps that never repeat spread any number of clouds evenly: across the scene, and over the
        // covers at which they appear.
        const ACROSS: f64 = 0.618_033_988_75;
        const APPEARING: f64 = 0.754_877_666_25;

        let [width, height] = env.size.map(f64::from);
        let Seen { cover, band: [top, bottom], .. } = self.seen;
        let count = (10.0 * width / height).clamp(12.0, 96.0) as u32;
        let unit = (bottom - top).clamp(0.1 * height, height).min(0.45 * width);
        let seed = env.own_seed();
        let start = Dice::new(seed, u64::MAX).roll();
        let cloud = |index: u32| {
            let mut dice = Dice::new(seed, u64::MAX - 1 - u64::from(index));
            let nearness = (f64::from(index) + 0.5) / f64::from(count);
            let mut breath = |seconds: f64| {
                (TAU * (self.clock / dice.between(seconds, 2.0 * seconds) + dice.roll())).sin()
            };
            let (swell, tower) = (breath(50.0), breath(35.0));
            let threshold = ((f64::from(index) - f64::from(2 * count / 3)) * APPEARING).rem_euclid(1.0);
            let growth = smoothstep((cover * (1.3 + 0.2 * swell) - threshold) / (0.1 + 0.2 * threshold));
            let size =
                unit * (0.2 + 0.52 * nearness.powf(1.7)) * (0.6 + 0.4 * growth) * dice.between(0.8, 1.2);
            // As the sky closes, clouds spread sideways more than they tower.
            let half_width = size * (0.9 + 0.06 * swell + 1.2 * cover.powi(3));
            let tallness =
                dice.between(0.6, 1.05) * (0.65 + 0.3 * nearness + 0.1 * tower + 0.4 * cover.powi(3));
            let x = width * (start + f64::from(index) * ACROSS) + self.drift * (0.55 + 0.45 * nearness);
            Cloud {
                x: x.rem_euclid(width) as f32,
                y: (bottom - (bottom - top) * (0.04 + 0.6 * nearness.powf(1.4))) as f32,
                half_width: half_width as f32,
                height: (size * tallness) as f32,
                growth: growth as f32,
                nearness: nearness as f32,
                seed: dice.bits(),
            }
        };
        (0..count).map(cloud).filter(|cloud| cloud.growth > 0.0).collect()
    }
}

fn smoothstep(value: f64) -> f64 {
    let value = value.clamp(0.0, 1.0);
    value * value * (3.0 - 2.0 * value)
}
