//! Open edges: a hidden margin around the grid that is a perfectly matched layer, in which waves fade
//! without being turned back.
//!
//! Its cells move as the grid's do, with the ground of the nearest of those, and its outer wall is free.
//! But along an axis on which it lies beyond the grid, a cell adds a fading memory `m` to each of its two
//! slopes and to their difference: `m = keep·m + take·value`, and then `value += m`.

use bytemuck::{Pod, Zeroable};

use crate::base::Grid;

/// In cells: one native vector.
pub const DEPTH: usize = 8;
/// The rate of fading at the outer wall, per cell that a wave crosses. It rises as the depth squared.
const STRONGEST: f32 = 3.0;
/// Slower changes than this, in the same unit, are let through. That keeps a level from drifting.
const SLOWEST: f32 = 0.005;

/// The state of one cell. Its twin is in `shaders/shared/margin.wgsl`, and it is part of the snapshot format.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct MarginCell {
    pub height: f32,
    pub previous: f32,
    /// For each axis: of the slope before the cell, of that after it, and of their difference.
    pub memory: [[f32; 3]; 2],
}

/// Which cells lie around a grid of this size, and their order: both flanks of every row, the margin's
/// own included, and then both ends of every column.
#[derive(Clone, Copy)]
pub struct Margin(pub [u32; 2]);

/// `keep` and `take` for each of the three memories, in each of a line's [`Margin::lane`]s.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(in crate::compute) struct Fading {
    pub keep: [[f32; 4]; 2 * DEPTH],
    pub take: [[f32; 4]; 2 * DEPTH],
}

impl Fading {
    /// For waves that cross so many cells in a substep.
    pub fn new(crossing: f32) -> Self {
        let mut fading = Self::zeroed();
        for lane in 0..DEPTH {
            let outer = (DEPTH - lane) as f32;
            for (memory, mirrored, depth) in [(0, 1, outer), (1, 0, outer - 1.0), (2, 2, outer - 0.5)] {
                let rate = STRONGEST * (depth / DEPTH as f32).powi(2);
                let keep = (-(rate + SLOWEST) * crossing).exp();
                let take = rate * (keep - 1.0) / (rate + SLOWEST);
                for (lane, memory) in [(lane, memory), (2 * DEPTH - 1 - lane, mirrored)] {
                    (fading.keep[lane][memory], fading.take[lane][memory]) = (keep, take);
                }
            }
        }
        fading
    }
}

impl Margin {
    /// No wave runs along an axis that is one cell long, so it has no margin.
    pub fn depths(self) -> [i32; 2] {
        self.0.map(|side| if side > 1 { DEPTH as i32 } else { 0 })
    }

    pub fn count(self) -> usize {
        let ([across, down], [columns, rows]) = (self.depths(), self.0.map(|side| side as i32));
        (2 * across * (rows + 2 * down) + 2 * down * columns) as usize
    }

    /// The memory that one copy of its state takes.
    pub fn bytes(self) -> u64 {
        (self.count() * size_of::<MarginCell>()) as u64
    }

    /// Each cell as a column and a row of the grid, in order.
    pub fn cells(self) -> impl Iterator<Item = [i32; 2]> {
        let (depths, sides) = (self.depths(), self.0.map(|side| side as i32));
        let beyond = move |axis: usize| (-depths[axis]..0).chain(sides[axis]..sides[axis] + depths[axis]);
        let rows = -depths[1]..sides[1] + depths[1];
        let flanks = rows.flat_map(move |row| beyond(0).map(move |column| [column, row]));
        flanks.chain((0..sides[0]).flat_map(move |column| beyond(1).map(move |row| [column, row])))
    }

    /// Which of the cells beyond a line's two ends this is, from the first. `None` within the grid.
    #[inline]
    pub fn lane(self, cell: [i32; 2], axis: usize) -> Option<usize> {
        let (along, side) = (cell[axis], self.0[axis] as i32);
        let lane = DEPTH as i32 + if along < 0 { along } else { along - side };
        (!(0..side).contains(&along)).then_some(lane as usize)
    }

    /// The cell of the grid that one of the margin carries on from.
    pub fn nearest(self, cell: [i32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| cell[axis].clamp(0, self.0[axis] as i32 - 1) as u32)
    }

    /// The cells that carry on from one of the grid.
    #[inline]
    pub fn beyond(self, cell: [u32; 2]) -> impl Iterator<Item = [i32; 2]> {
        let (depths, own) = (self.depths(), cell.map(|along| along as i32));
        let along = move |axis: usize| {
            let [before, after] =
                [0, self.0[axis] - 1].map(|end| depths[axis] * i32::from(cell[axis] == end));
            own[axis] - before..own[axis] + after + 1
        };
        let around = along(1).flat_map(move |row| along(0).map(move |column| [column, row]));
        around.filter(move |cell| *cell != own)
    }

    /// Heights for its cells that carry on from the grid's, so that a straight ridge has no ends. A level
    /// that the whole border shares is left out, and so drains away.
    pub fn carried_on(self, heights: impl FnOnce(&[[u32; 2]]) -> Vec<f32>) -> Vec<f32> {
        let mut heights = heights(&self.cells().map(|cell| self.nearest(cell)).collect::<Vec<_>>());
        let level =
            heights.iter().copied().reduce(|level, height| height.clamp(level.min(0.0), level.max(0.0)));
        heights.iter_mut().for_each(|height| *height -= level.unwrap_or(0.0));
        heights
    }

    /// The size of the grid that its state is saved as: a row for each line's cells.
    pub fn saved_size(self) -> [u32; 2] {
        [2 * DEPTH * size_of::<MarginCell>() / size_of::<f32>(), self.count() / (2 * DEPTH)]
            .map(|side| side as u32)
    }

    pub fn to_grid(self, cells: &[MarginCell]) -> Grid {
        Grid::new(self.saved_size(), bytemuck::cast_slice(cells).to_vec())
    }
}
