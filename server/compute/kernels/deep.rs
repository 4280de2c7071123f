//! The deep-water kernel, in which long waves outrun short ones.
//!
//! With `u = h + pressure`: `next = h + keep·(h − previous) + pull·ground·(π/8)·Σ weight·(u[tap] − u)`.
//! A wave `n` cells long then travels at `√(n / 16)` of the stated speed, within 3.4% for `n` from 4 to 24.
//! A tap with land in its line of sight reads 0.
//!
//! The margin that opens the wave kernel's edges is unstable with taps this long. Here open edges have a
//! hidden sponge instead, whose damping grows with the square of its depth.

use rayon::prelude::*;

use super::wave::{Edges, Equation, WaveParams};
use crate::base::Grid;

/// The cells of the sponge on each side; `SPONGE` in `shaders/compute/deep.wgsl`.
pub const SPONGE: usize = 24;
/// How far the taps go; `REACH` there.
pub const REACH: usize = 10;

/// Each stands for itself with all signs and swaps.
pub(in crate::compute) const NEAR_WEIGHT: f32 = 0.61629;
pub(in crate::compute) const FAR_TAPS: [([isize; 2], f32); 3] =
    [([4, 2], 0.02666), ([8, 2], 0.00941), ([10, 5], 0.00719)];
pub(in crate::compute) const GAIN: f32 = std::f32::consts::PI / 8.0;

/// The most cells that the stated speed may cross in a substep. Beyond it, short waves are too fast.
const MOST_CROSSING: f64 = 0.6;
/// The damping at the back of the sponge, per cell crossed; `SOAK` in the shader.
const SOAK: f32 = 0.25;

/// An equation for which the wave kernel would take as many substeps as deep water does for this one.
pub fn as_demanding(equation: Equation) -> Equation {
    Equation { stiffness: equation.stiffness * (1.9 / MOST_CROSSING).powi(2) / 8.0, ..equation }
}

/// The grid with its sponge, if it has one, and what lies beyond those.
#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    pub grid: [usize; 2],
    pub edges: Edges,
}

impl Extent {
    pub fn new(grid: [u32; 2], edges: Edges) -> Self {
        Self { grid: grid.map(|side| side as usize), edges }
    }

    pub fn sponge(self) -> usize {
        if self.edges == Edges::Absorb { SPONGE } else { 0 }
    }

    pub fn sides(self) -> [usize; 2] {
        self.grid.map(|side| side + 2 * self.sponge())
    }

    pub fn size(self) -> [u32; 2] {
        self.sides().map(|side| side as u32)
    }

    /// The cell along an axis that stands in for one which may be beyond its ends. Fixed edges have none.
    pub(in crate::compute) fn folded(self, axis: usize, at: isize) -> Option<usize> {
        self.edges.folded(at, self.sides()[axis])
    }

    /// The grid's nearest cell along an axis, whose ground and pressure carry on into the sponge.
    pub(in crate::compute) fn nearest(self, axis: usize, at: usize) -> usize {
        at.saturating_sub(self.sponge()).min(self.grid[axis] - 1)
    }

    /// A grid's border, carried on into the sponge.
    pub fn carried_on(self, grid: &Grid) -> Grid {
        Grid::from_fn(self.size(), |column, row| {
            grid.at(self.nearest(0, column as usize) as u32, self.nearest(1, row as usize) as u32)
        })
    }

    /// For each cell along an axis, the sponge's factor on `keep`.
    pub(in crate::compute) fn keeps(self, axis: usize, params: &WaveParams) -> Vec<f32> {
        let depth = |at: usize| at.abs_diff(self.nearest(axis, at) + self.sponge()) as f32 / SPONGE as f32;
        (0..self.sides()[axis]).map(|at| (-SOAK * params.crossing * depth(at).powi(2)).exp()).collect()
    }

    /// For each cell, a bit for each of [`taps`] that land hides. `None` if there is no land.
    pub(in crate::compute) fn hidden_taps(self, ground: &Grid) -> Option<Vec<u32>> {
        if ground.values.iter().all(|&factor| factor >= 0.0) {
            return None;
        }
        let [columns, rows] = self.sides();
        let within = |axis: usize| -> Vec<_> {
            let folded = |at: usize| self.folded(axis, at as isize - REACH as isize);
            (0..self.sides()[axis] + 2 * REACH)
                .map(|at| Some(self.nearest(axis, folded(at)?) as u32))
                .collect()
        };
        let [across, down] = [0, 1].map(within);
        let is_land = |column: &Option<u32>, row: Option<u32>| {
            u8::from(column.zip(row).is_some_and(|(column, row)| ground.at(column, row) < 0.0))
        };
        let land: Vec<Vec<u8>> =
            down.par_iter().map(|&row| across.iter().map(|column| is_land(column, row)).collect()).collect();
        let (lines, mut bits) = (taps().map(line_of_sight), vec![0; columns * rows]);
        bits.par_chunks_mut(columns).enumerate().for_each(|(row, bits)| {
            let mut is_hidden = vec![0; columns];
            for (tap, line) in lines.iter().enumerate() {
                is_hidden.fill(0);
                for &[right, down] in line {
                    let land =
                        &land[(row + REACH).wrapping_add_signed(down)][REACH.wrapping_add_signed(right)..];
                    is_hidden.iter_mut().zip(land).for_each(|(is_hidden, land)| *is_hidden |= land);
                }
                bits.iter_mut().zip(&is_hidden).for_each(|(bits, &bit)| *bits |= u32::from(bit) << tap);
            }
        });
        Some(bits)
    }
}

/// The offsets of the four near taps, and then of each eight far ones, in the shader's order.
pub(in crate::compute) fn taps() -> [[isize; 2]; 28] {
    std::array::from_fn(|tap| {
        let [long, short] = if tap < 4 { [1, 0] } else { FAR_TAPS[(tap - 4) / 8].0 };
        let short = if tap >= 4 && (tap - 4) % 8 >= 4 { -short } else { short };
        [[long, short], [-long, -short], [-short, long], [short, -long]][tap % 4]
    })
}

/// Every cell that the line to a tap touches, even at a corner, so that it is the same from either end.
fn line_of_sight([right, down]: [isize; 2]) -> Vec<[isize; 2]> {
    let cells = (right.min(0)..=right.max(0)).flat_map(|x| (down.min(0)..=down.max(0)).map(move |y| [x, y]));
    cells.filter(|[x, y]| 2 * (x * down - y * right).abs() <= right.abs() + down.abs()).collect()
}
