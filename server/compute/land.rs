//! The state that the terrain kernels work on, behind one interface for both backends.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::flow::FlowParams;
use super::noise::NoiseParams;
use super::shallow_water::WaterParams;
use super::talus::TalusParams;
use super::{Backend, Plane, cpu, gpu};
use crate::base::Grid;

/// Shaders cannot rely on NaN, so there this height marks no data. See `shaders/shared/land.wgsl`.
const VOID: f32 = 3e38;

/// One grid of the state. Only `Height` marks no data; a sheet that was never written takes no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sheet {
    Height,
    Flow,
    Water,
    Sediment,
    /// The water that left each cell for that neighbour in the last step.
    Left,
    Right,
    Up,
    Down,
}

impl Sheet {
    pub const COUNT: usize = 8;
    pub const OUTFLOWS: [Self; 4] = [Self::Left, Self::Right, Self::Up, Self::Down];
}

/// An amount to add to a cell. Its twin is in `shaders/compute/heap.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Heap {
    pub cell: [u32; 2],
    pub amount: f32,
}

/// A height map with the water on it.
pub trait Land {
    /// Replaces the heights.
    fn noise(&mut self, params: &NoiseParams);

    fn flow(&mut self, params: &FlowParams);

    fn shallow_water(&mut self, params: &WaterParams, steps: u32);

    fn talus(&mut self, params: &TalusParams);

    /// Adds to cells that have data. No cell may be listed twice.
    fn heap(&mut self, sheet: Sheet, heaps: &[Heap]);

    /// `None` makes a sheet 0 everywhere.
    fn set(&mut self, sheet: Sheet, values: Option<Arc<Grid>>);

    fn get(&self, sheet: Sheet) -> Option<Arc<Grid>>;

    fn at(&self, sheet: Sheet, cells: &[[u32; 2]]) -> Vec<f32>;

    fn plane(&self, sheet: Sheet) -> Option<Plane>;
}

/// Flat, dry land.
pub fn land(backend: Backend, size: [u32; 2]) -> Box<dyn Land> {
    match backend {
        Backend::Cpu => Box::new(cpu::land::CpuLand::new(size)),
        Backend::Gpu(gpu) => Box::new(gpu::land::GpuLand::new(gpu, size)),
    }
}

/// Heights as a shader must be given them.
pub fn for_shaders(heights: Arc<Grid>) -> Arc<Grid> {
    if !has_voids(&heights) {
        return heights;
    }
    let marked = heights.values.iter().map(|&height| if height.is_nan() { VOID } else { height });
    Arc::new(Grid::new(heights.size, marked.collect()))
}

pub(super) fn from_shaders(values: &mut [f32]) {
    values.iter_mut().filter(|value| **value == VOID).for_each(|value| *value = f32::NAN);
}

pub fn has_voids(heights: &Grid) -> bool {
    // Without an early exit the search is vectorised.
    heights.values.iter().fold(false, |found, height| found | height.is_nan())
}
