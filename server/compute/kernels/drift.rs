//! The drift kernel: bodies that coast, turn and float.
//!
//! Afloat, a body is pushed down the slope of the water across it, and bounces off the shore. A hull is a
//! pressure `p` that moves. The surface holds `height + p`, which leaves out only the hollow that the hull
//! hides, so each tick takes `p` away where it was and adds it where it is: two [landings](super::landing::HULL).

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// Bodies in a row of their field; `BODIES_ACROSS` in `shaders/shared/body.wgsl`.
pub const BODIES_ACROSS: usize = 64;
pub const BODY_VALUES: usize = size_of::<Body>() / size_of::<f32>();
/// For [`Change::from`] and [`Traits::slot`].
pub const NONE: u32 = u32::MAX;

// These have twins in `shaders/compute/drift.wgsl`.
/// Less motion or tilt than this is none, so that a slowed body comes to rest.
pub(in crate::compute) const LEAST: f32 = 1e-4;
/// No place or speed goes past this.
pub const MOST: f32 = 1e9;
/// The share of its speed with which a body leaves the shore.
pub(in crate::compute) const BOUNCE: f32 = 0.5;
/// The shore is looked for a cell at a time, or in this many longer strides.
pub(in crate::compute) const MOST_STRIDES: f32 = 64.0;
/// The least and greatest reach of a hull, in cells.
const REACHES: [f32; 2] = [2.5, 48.0];

/// Pixels per second² on a slope of one height per pixel. By eye, a click nudges a leaf by a few pixels.
const SLIDE: f64 = 6000.0;
/// A hull with a `wake` of 1 is this much heavier than a leaf, so its own bow wave hardly slows it.
const HULL_MASS: f64 = 60.0;
/// How long a body takes to follow the tilt of the water.
const TILT_SECONDS: f64 = 0.04;
/// Beats of a tail per length swum.
const STROKES_PER_LENGTH: f64 = 1.6;

/// What moves, in scene pixels and degrees. Its twin is in `shaders/shared/body.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Body {
    pub place: Vec2,
    pub velocity: Vec2,
    /// What is left over whole `turns`, so that it stays exact however long it spins.
    pub angle: f32,
    pub spin: f32,
    pub turns: f32,
    /// How far through a beat of its tail it is, 0 to 1.
    pub stroke: f32,
    /// Where it last pressed the water.
    pub pressed: Vec2,
    /// The slope that it lies at, in heights per pixel.
    pub tilt: Vec2,
}

/// What stays the same about a body. Its twin is in `shaders/compute/drift.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Traits {
    /// What a tick of drag leaves of its speeds.
    pub keep: f32,
    /// The seconds that a tick is worth to it.
    pub travel: f32,
    /// The speed that a tick on a slope of 1 gives it.
    pub push: f32,
    /// How hard it presses the water.
    pub depth: f32,
    /// How far from its centre it feels the water and the shore.
    pub radius: f32,
    pub strokes_per_pixel: f32,
    /// Its number among those that press the water, or [`NONE`].
    pub slot: u32,
}

/// Where a body of a new arrangement comes from. Its twin is in `shaders/compute/drift.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Change {
    /// Its index so far, or [`NONE`] for a new one.
    pub from: u32,
    /// A bit for each of `values` that replaces its own.
    pub given: u32,
    /// The first six of a [`Body`].
    pub values: [f32; 6],
}

/// Its twin is in `shaders/compute/drift.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DriftParams {
    /// The width and height of a cell of the water; 0 without any.
    pub cell: Vec2,
    pub count: u32,
    pub ticks: u32,
    /// The share of the way to the water's slope that a tilt goes in a tick.
    pub follow: f32,
    _padding: f32,
}

impl Traits {
    pub fn new(size: f64, drag: f64, buoyancy: f64, wake: f64, tick_rate: f64) -> Self {
        let dt = tick_rate.recip();
        Self {
            keep: (-drag * dt).exp() as f32,
            travel: if drag > 0.0 { -(-drag * dt).exp_m1() / drag } else { dt } as f32,
            push: (SLIDE * buoyancy * dt / (1.0 + HULL_MASS * wake)) as f32,
            depth: wake as f32,
            radius: (size / 4.0) as f32,
            strokes_per_pixel: (STROKES_PER_LENGTH / size.max(1.0)) as f32,
            slot: NONE,
        }
    }

    /// In cells.
    pub(in crate::compute) fn reach(&self, cell: Vec2) -> f32 {
        (2.0 * self.radius / cell.x).clamp(REACHES[0], REACHES[1])
    }
}

impl DriftParams {
    pub(in crate::compute) fn new(cell: Vec2, count: usize, ticks: u32, tick_rate: f64) -> Self {
        let follow = -(-1.0 / (tick_rate * TILT_SECONDS)).exp_m1() as f32;
        Self { cell, count: count as u32, ticks, follow, _padding: 0.0 }
    }
}

/// The size of a field with room for so many bodies. It changes seldom as their number does.
pub(in crate::compute) fn field_size(bodies: usize) -> [u32; 2] {
    [BODIES_ACROSS * BODY_VALUES, bodies.div_ceil(BODIES_ACROSS).next_power_of_two()].map(|side| side as u32)
}
