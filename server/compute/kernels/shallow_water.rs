//! The shallow water kernel: water runs between cells through four pipes, and carries sediment.
//!
//! A step has two passes. In `exchange`, the drop of the water's surface speeds up each pipe's
//! outflow, friction slows it, and the water picks up or drops sediment towards what it can carry:
//! `capacity·outflow·slope`. In `transport`, water and sediment move along the pipes, and it rains.
//! Whatever one cell loses another gains, except through an open edge.

use bytemuck::{Pod, Zeroable};

use super::noise::{Noise, NoiseParams};

/// The share of a drop that a pipe gains in a step, in deep water. Waves are stable up to 0.25.
pub(in crate::compute) const MOST_PULL: f32 = 0.2;
/// What still water keeps of its outflow in a step, so that lakes come to rest.
pub(in crate::compute) const KEEP: f32 = 0.98;
/// Drag on the square of the speed. A sheet of water then runs at about √slope cells a step.
pub(in crate::compute) const FRICTION: f32 = 0.5;
/// The most of its water that a cell gives away in a step.
pub(in crate::compute) const MOST_OUTFLOW: f32 = 0.9;
/// The most that a cell moves towards its lowest or highest neighbour in a step: no wells or spikes.
pub(in crate::compute) const MOST_CHANGE: f32 = 0.25;

/// One step. Depths are in height units. Its twin is in `shaders/compute/shallow_water.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct WaterParams {
    pub rain: f32,
    /// The share of the water that does not evaporate.
    pub remain: f32,
    /// 1 over the drop between two cells that counts as a slope of 1.
    pub per_drop: f32,
    pub capacity: f32,
    /// The share of its spare capacity that the water fills.
    pub pickup: f32,
    /// The share of its excess load that it drops.
    pub settle: f32,
    /// The share of a step in the bed that running water levels.
    pub slump: f32,
    /// Water much shallower than this hardly erodes, which is why gullies form.
    pub film: f32,
    /// Less than this is nothing, so that drying land never turns into slow denormal numbers.
    pub trace: f32,
    /// Water that reaches land at or below this height is gone.
    pub sea: f32,
    /// 1 over the inflow that counts as one cell's rain in `flow`.
    pub per_rain: f32,
    /// 1 if water leaves over the map's edge and into no data, else 0.
    pub open: f32,
}

/// Noise from about 0 to 2: how easily each cell gives up sediment. On even rock, a smooth hill
/// would only grow gullies where the grid seeds them, along its rows and columns.
pub(in crate::compute) fn softness(size: [u32; 2], wraps: bool) -> NoiseParams {
    const FEATURE_CELLS: f64 = 6.0;
    let frequency = f64::from(size[0].max(size[1])) / FEATURE_CELLS;
    let noise = Noise { octaves: 1, frequency, ..Noise::default() };
    NoiseParams { stretch: [1.6, 1.0], ..noise.params(0, size, wraps) }
}
