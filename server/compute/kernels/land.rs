//! The state that the terrain kernels work on.

use bytemuck::{Pod, Zeroable};

use crate::compute::{Field, Workspace};

/// A height map with the water on it. Only the heights mark no data.
pub struct Land {
    pub height: Field,
    pub flow: Field,
    pub water: Field,
    pub sediment: Field,
    /// The water that left each cell in the last step: to the left, to the right, up and down.
    pub outflows: [Field; 4],
    /// From 0 to 1: the share of every change by erosion that is left out.
    pub protect: Field,
    /// From 0 to 1: see [`softness`].
    pub hardness: Field,
    /// Whether each edge goes on at the opposite one.
    pub(in crate::compute) wraps: bool,
    /// One cell of 0, which a shader reads in place of a mask that was never written.
    pub(in crate::compute) no_mask: Field,
    /// Working fields, kept from one step to the next.
    pub(in crate::compute) next_height: Field,
    pub(in crate::compute) loads: Field,
    pub(in crate::compute) softness: Field,
}

/// An amount to add to a cell. Its twin is in `shaders/compute/heap.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Heap {
    pub cell: [u32; 2],
    pub amount: f32,
}

/// The share of the speed of cutting that the hardest rock takes away. Its twin is in `shaders/shared/masks.wgsl`.
pub(in crate::compute) const HARDEST: f32 = 0.9;

/// How fast rock of some `hardness` is cut.
#[inline(always)]
pub(in crate::compute) const fn softness(hardness: f32) -> f32 {
    1.0 - HARDEST * hardness
}

impl Land {
    /// How many fields it has beside its masks. Each takes memory only once it is written.
    pub const FIELDS: u64 = 11;

    /// Flat, dry land.
    pub fn new(workspace: &Workspace, size: [u32; 2], wraps: bool) -> Self {
        let zeros = || Field::filled(workspace, size, 0.0);
        Self {
            height: zeros(),
            flow: zeros(),
            water: zeros(),
            sediment: zeros(),
            outflows: [(); 4].map(|()| zeros()),
            protect: zeros(),
            hardness: zeros(),
            wraps,
            no_mask: Field::filled(workspace, [1, 1], 0.0),
            next_height: zeros(),
            loads: zeros(),
            softness: zeros(),
        }
    }

    pub fn set_wraps(&mut self, wraps: bool) {
        if std::mem::replace(&mut self.wraps, wraps) != wraps {
            self.softness.fill(0.0);
        }
    }
}
