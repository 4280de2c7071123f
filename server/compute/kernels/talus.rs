//! The talus kernel: where the ground between two cells is too steep, a share of the excess slides.
//!
//! Steepness is the whole gradient, across the pair as well as along it, so heaps come out round.
//! Both cells work out the same amount, so the sum of the heights is kept. Sliding one cell at a
//! time would take steps in proportion to the square of a slope's length, so cells also trade with
//! those a `stride` away, as far as both halves of the way there are too steep. What slides is
//! lessened by the greater `protect` of the two, and by the `hardness` of the upper.

use bytemuck::{Pod, Zeroable};

/// The share of the excess that moves to each of four neighbours. Up to 0.25 is stable.
pub(in crate::compute) const SHARE: f32 = 0.22;

/// One pass. Its twin is in `shaders/compute/talus.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TalusParams {
    /// The greatest drop from one cell to the next that holds.
    pub drop: f32,
    /// 1, or an even number of cells.
    pub stride: i32,
}
