//! The talus kernel: between two cells, a share of the drop beyond what they can hold slides down.
//!
//! Both cells work out the same amount, so the sum of the heights is kept. Sliding one cell at a
//! time would take steps in proportion to the square of a slope's length, so cells also trade with
//! those a `stride` away, if both halves of the way there are too steep.

use bytemuck::{Pod, Zeroable};

/// The share of the excess that moves to a straight neighbour; a diagonal one gets half. All eight
/// together stay under 1, so a peak never sinks below its neighbours.
pub(super) const SHARE: f32 = 0.14;

/// One pass. Its twin is in `shaders/compute/talus.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TalusParams {
    /// The greatest drop from one cell to the next that holds.
    pub drop: f32,
    /// 1, or an even number of cells.
    pub stride: i32,
}
