//! The flow kernel: every cell drains to its lowest neighbour, and is cut by all that passes through.
//!
//! `height −= min(delta·flow, max_depth)·(1 − protect)·(1 − 0.9·hardness)`

use bytemuck::{Pod, Zeroable};

/// One pass. Its twin is in `shaders/compute/flow.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FlowParams {
    pub delta: f32,
    pub max_depth: f32,
}
