//! The `water` layer: distortion by a formula. Its only state is its phase.

mod draw;
mod params;

use std::f64::consts::TAU;
use std::mem::discriminant;

use params::{Mode, Params};
use serde::{Deserialize, Serialize};

use super::{Env, Kind, Needs, Saved};
use crate::base::Result;
use crate::render::Drawable;

pub struct Water {
    params: Params,
    anchor: Anchor,
}

/// The phase at the last change of speed. Counting on from there in `f64`, and handing the shader
/// only the fraction of a turn, keeps motion continuous and as smooth after months as at the start.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Anchor {
    tick: u64,
    turns: [f64; 2],
}

impl Kind for Water {
    const NAME: &'static str = "water";
    type Params = Params;
    type Prepared = ();

    fn check(params: &Params, _: &Env) -> Result<(Needs, ())> {
        let needs = Needs::default().picture("mask", &params.mask, &[]);
        let needs = match &params.mode {
            Mode::NormalMap(mode) => needs.picture("map", &mode.map, &[]),
            _ => needs,
        };
        Ok((needs, ()))
    }

    fn new(params: Params, (): (), _: &Env) -> Self {
        Self { params, anchor: Anchor::default() }
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn configure(&mut self, params: Params, (): (), env: &Env) {
        if discriminant(&params.mode) != discriminant(&self.params.mode) {
            self.anchor = Anchor::default();
        } else if params.mode.turns_per_second() != self.params.mode.turns_per_second() {
            self.anchor = Anchor { tick: env.tick, turns: self.turns(env) };
        }
        self.params = params;
    }

    fn step(&mut self, _: u32, _: &Env) -> bool {
        self.params.mode.turns_per_second() != [0.0; 2]
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::WaterDrawable::new(&self.params, self.turns(env), env)))
    }

    fn save(&self) -> Saved {
        Saved::default().with_value("phase", self.anchor)
    }

    fn load(&mut self, mut saved: Saved, _: &Env) -> Result<()> {
        self.anchor = saved.value("phase")?;
        Ok(())
    }
}

impl Water {
    /// The phase of each axis now, from 0 to 1.
    fn turns(&self, env: &Env) -> [f64; 2] {
        let seconds = (env.tick as f64 - self.anchor.tick as f64) / env.tick_rate;
        let rates = self.params.mode.turns_per_second();
        [0, 1].map(|axis| (self.anchor.turns[axis] + rates[axis] * seconds).rem_euclid(1.0))
    }
}

impl Mode {
    /// How many times a second the motion repeats, for each axis.
    fn turns_per_second(&self) -> [f64; 2] {
        match self {
            Self::Swirl(mode) => mode.speed.pair().map(|speed| speed / TAU),
            Self::Radial(mode) => [mode.speed / TAU; 2],
            Self::NormalMap(mode) => [mode.speed, 0.0],
            Self::Waves(mode) => [mode.speed / TAU; 2],
            Self::Waves3d(mode) => [mode.speed / TAU; 2],
        }
    }
}
