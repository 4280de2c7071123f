//! The wave kernel: one leapfrog stencil for both ripple rules and the spring mesh.
//!
//! `next = h + keeps·(keep·(h − previous) − anchor·h) + pull·ground·(Σ neighbours − 4h)`
//!
//! It is written as a change to `h` so that a level surface stays level to the last bit.

use bytemuck::{Pod, Zeroable};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Error, Grid, Result, limits};
use crate::compute::{Field, Workspace};
use crate::expression::Beyond;

/// Heights below about this are rounded away, so that a dying wave never turns into slow denormal numbers.
pub(in crate::compute) const FLUSH_BELOW: f32 = 1e-20;

/// Heights stop about here, short of overflow. Swinging the speed of undamped water in time with
/// its waves pumps the true equation without bound, and no step size prevents that.
pub(in crate::compute) const HIGHEST: f32 = 1e24;

/// A surface is at rest once no height changes by more than this in a substep.
pub(in crate::compute) const STILL_WITHIN: f32 = 1e-18;

/// The value of the ground where a cell is land, and stays at 0.
pub const LAND: f32 = -1.0;

/// What happens to a wave at the border of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edges {
    /// The height is 0 outside the grid, so waves come back upside down.
    Fixed = 0,
    /// The border moves freely, so waves come back upright.
    Free = 1,
    /// Waves come in again at the opposite side.
    Wrap = 2,
    /// Waves leave, as into open water.
    Absorb = 3,
}

impl Edges {
    pub fn of(params: &WaveParams) -> Self {
        [Self::Fixed, Self::Free, Self::Wrap, Self::Absorb][params.edges as usize]
    }

    /// The cell, of `count` in a line, whose value is seen `at` a place that may lie beyond them. A free edge is a
    /// mirror just outside the last cell.
    pub(in crate::compute) fn folded(self, at: isize, count: usize) -> Option<usize> {
        let count = count as isize;
        let folded = match self {
            _ if (0..count).contains(&at) => at,
            Self::Fixed => return None,
            Self::Wrap => at.rem_euclid(count),
            Self::Free | Self::Absorb => at.rem_euclid(2 * count).min((-1 - at).rem_euclid(2 * count)),
        };
        Some(folded as usize)
    }

    /// What a formula's neighbours read beyond such a grid.
    pub fn beyond(self) -> Beyond {
        match self {
            Self::Fixed => Beyond::Fixed,
            Self::Wrap => Beyond::Wrap,
            Self::Free | Self::Absorb => Beyond::Free,
        }
    }
}

/// The coefficients of one substep. Its twin is in `shaders/shared/wave_params.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct WaveParams {
    pub keep: f32,
    pub pull: f32,
    pub anchor: f32,
    /// An [`Edges`].
    pub edges: u32,
    /// The cells that a long wave crosses, which the [margin](super::margin) is matched to.
    pub crossing: f32,
}

/// `∂²h/∂t² = stiffness·(Σ neighbours − 4h) − anchor·h − damping·∂h/∂t`, in seconds.
#[derive(Clone, Copy)]
pub struct Equation {
    pub stiffness: f64,
    pub anchor: f64,
    pub damping: f64,
    pub edges: Edges,
    /// It only adds substeps. The forces themselves are drives.
    pub feedback: Feedback,
}

/// How much forces on a node pull back against its height and its velocity, as springs and dampers do.
#[derive(Clone, Copy, Default)]
pub struct Feedback {
    pub stiffness: f64,
    pub damping: f64,
}

impl Equation {
    /// Substeps per tick, given how many the last tick took (0 if there was none).
    ///
    /// Every change of the substep's length pumps a little energy into the shortest waves, so the
    /// count is lowered only once it is twice what is needed.
    pub fn substeps(&self, tick_rate: f64, last: u32) -> u32 {
        let need = self.need(tick_rate);
        let fewest = (need.ceil() as u32).min(limits().substeps).max(1);
        let most = ((2.0 * need).ceil() as u32).min(limits().substeps);
        if (fewest..=most).contains(&last) { last } else { fewest }
    }

    /// Refuses an equation that needs more substeps than the limit. `remedy` says what to change.
    pub fn check(&self, tick_rate: f64, remedy: &str) -> Result<()> {
        let (need, limit) = (self.need(tick_rate).ceil(), limits().substeps);
        if need <= limit.into() {
            return Ok(());
        }
        let detail = format!("this needs {need} substeps per tick, and the limit is {limit}; {remedy}");
        Err(Error::invalid(detail).hint("--max-substeps"))
    }

    /// Leapfrog is stable while the fastest mode turns less than 2 radians a step; we allow 1.9.
    /// Feedback damps by the velocity of the last substep, which is stable while `ω²·dt² + 2·damping·dt`
    /// is under 4. Its figures have a margin of their own.
    fn need(&self, tick_rate: f64) -> f64 {
        const LIMIT: f64 = 3.95;
        let (own, Feedback { stiffness, damping }) = (8.0 * self.stiffness + self.anchor, self.feedback);
        let with_feedback = (damping + (damping * damping + LIMIT * (own + stiffness)).sqrt()) / LIMIT;
        (own.sqrt() / tick_rate / 1.9).max(with_feedback / tick_rate)
    }

    /// What damping leaves of an acceleration's effect over a substep of `dt` seconds.
    pub fn gain(&self, dt: f64) -> f64 {
        let decay = self.damping * dt;
        if decay > 0.0 { -(-decay).exp_m1() / decay } else { 1.0 }
    }

    /// The coefficients for substeps of `dt` seconds.
    pub fn params(&self, dt: f64) -> WaveParams {
        let gain = self.gain(dt);
        let pull = self.stiffness * dt * dt * gain;
        WaveParams {
            keep: (-self.damping * dt).exp() as f32,
            pull: pull as f32,
            anchor: (self.anchor * dt * dt * gain) as f32,
            edges: self.edges as u32,
            crossing: (self.stiffness.sqrt() * dt) as f32,
        }
    }
}

impl WaveParams {
    /// `next = (Σ neighbours / 2 − previous)·decay`, with fixed edges.
    pub fn classic(decay: f32) -> Self {
        Self {
            keep: decay,
            pull: decay / 2.0,
            anchor: 1.0 - decay,
            edges: Edges::Fixed as u32,
            crossing: 0.0,
        }
    }

    /// The first substep from rest, in which a node moves `a·dt²/2`. A whole `a·dt²` would give the
    /// shortest waves up to three times the height that they started with. The margin remembers half
    /// as much of it too, or it would be left with an impulse.
    pub fn starting(self) -> Self {
        Self { pull: self.pull / 2.0, anchor: self.anchor / 2.0, crossing: self.crossing / 2.0, ..self }
    }
}

/// The state of a surface.
pub struct Waves {
    pub height: Field,
    /// The heights one substep ago.
    pub previous: Field,
    /// Each cell's factor on `pull`, or [`LAND`].
    pub ground: Field,
    /// Each cell's factor on `keep`, for damping of its own.
    pub keeps: Field,
    /// The number of the pond that each cell belongs to, or [`LAND`]. A stamp touches one pond only.
    pub ponds: Field,
    /// What presses the surface down, in units of height.
    pub pressure: Field,
    /// For [deep water](super::deep) with open edges: the heights now and one substep ago, on a grid that
    /// takes in the sponge. Their middles are not used.
    pub sponge: Option<[Field; 2]>,
}

impl Waves {
    /// One flat, even pond.
    pub fn new(workspace: &Workspace, size: [u32; 2]) -> Self {
        let [height, previous, ground, keeps, ponds, pressure] =
            [0.0, 0.0, 1.0, 1.0, 0.0, 0.0].map(|value| Field::filled(workspace, size, value));
        Self { height, previous, ground, keeps, ponds, pressure, sponge: None }
    }

    /// Sets the ground from each cell's factor on the speed of waves. `None` is 1 everywhere.
    pub fn set_speeds(&mut self, speeds: Option<&Field>) {
        match speeds.filter(|speeds| speeds.even() != Some(1.0)).map(Field::read) {
            Some(mut factors) => {
                factors.values.iter_mut().for_each(|factor| *factor *= *factor);
                self.ground.write(factors);
            }
            None => self.ground.fill(1.0),
        }
    }

    /// `None` if all is one pond.
    pub fn pond_numbers(&self) -> Option<&Grid> {
        self.ponds.even().is_none().then(|| self.ponds.grid())
    }

    pub(in crate::compute) fn versions(&self) -> [u64; 5] {
        [&self.height, &self.previous, &self.ground, &self.keeps, &self.pressure].map(Field::version)
    }

    /// Ends a substep that has written the next heights over the previous ones.
    pub(in crate::compute) fn swap_moments(&mut self) {
        std::mem::swap(&mut self.height, &mut self.previous);
        self.sponge.iter_mut().for_each(|moments| moments.swap(0, 1));
    }
}
