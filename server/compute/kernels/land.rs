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

impl Land {
    /// How many fields it has. Each takes memory only once it is written.
    pub const FIELDS: u64 = 11;

    /// Flat, dry land.
    pub fn new(workspace: &Workspace, size: [u32; 2]) -> Self {
        let zeros = || Field::filled(workspace, size, 0.0);
        Self {
            height: zeros(),
            flow: zeros(),
            water: zeros(),
            sediment: zeros(),
            outflows: [(); 4].map(|()| zeros()),
            next_height: zeros(),
            loads: zeros(),
            softness: zeros(),
        }
    }
}
