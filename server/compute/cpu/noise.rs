//! The native noise kernel. Its twin is `shaders/compute/noise.wgsl`.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::base::Grid;
use crate::base::hash::hash;
use crate::compute::kernels::noise::NoiseParams;

pub fn noise(params: &NoiseParams, size: [u32; 2]) -> Grid {
    let (mut grid, level) = (Grid::filled(size, 0.0), Level::new());
    let rows = grid.values.par_chunks_mut(size[0] as usize).enumerate();
    rows.for_each(|(row, heights)| dispatch!(level, _ => fill_row(params, row, heights)));
    grid
}

/// The inner loop has no branches or tables, so the compiler vectorises it.
#[inline(always)]
fn fill_row(params: &NoiseParams, row: usize, heights: &mut [f32]) {
    let y = (row as f32 + 0.5) * params.cell[1];
    for octave in &params.octaves[..params.count as usize] {
        let ([cos, sin], [right, down]) = (octave.turn, octave.shift);
        for (column, height) in heights.iter_mut().enumerate() {
            let x = (column as i32 as f32 + 0.5) * params.cell[0];
            let value = gradient_noise(x * cos - y * sin + right, x * sin + y * cos + down, octave.seed);
            let crest = 1.0 - value.abs();
            *height += octave.weight * if params.ridged == 1 { crest * crest * crest } else { value };
        }
    }
    for height in heights {
        *height = *height * params.stretch[0] + params.stretch[1];
    }
}

/// Its twin is in `shaders/shared/gradient_noise.wgsl`.
#[inline(always)]
pub(super) fn gradient_noise(x: f32, y: f32, seed: u32) -> f32 {
    let (left, top) = (x.floor(), y.floor());
    let (u, v) = (x - left, y - top);
    let [column, row] = [whole(left), whole(top)];
    let (across, down) = (fade(u), fade(v));
    let top_left = corner(column, row, seed, u, v);
    let top_right = corner(column.wrapping_add(1), row, seed, u - 1.0, v);
    let bottom_left = corner(column, row.wrapping_add(1), seed, u, v - 1.0);
    let bottom_right = corner(column.wrapping_add(1), row.wrapping_add(1), seed, u - 1.0, v - 1.0);
    let upper = top_left + across * (top_right - top_left);
    let lower = bottom_left + across * (bottom_right - bottom_left);
    upper + down * (lower - upper)
}

/// The height at `u`, `v` from a lattice point, of the random slope through it.
#[inline(always)]
fn corner(column: u32, row: u32, seed: u32, u: f32, v: f32) -> f32 {
    let bits =
        hash(seed ^ column.wrapping_mul(0x9e37_79b1).wrapping_add(row.wrapping_mul(0x85eb_ca6b))) as i32;
    ((bits >> 16) as f32 * u + (bits << 16 >> 16) as f32 * v) / 32768.0
}

#[inline(always)]
fn fade(t: f32) -> f32 {
    t * t * t * (t * (6.0 * t - 15.0) + 10.0)
}

/// `value as i32 as u32` for a whole number within ±2²², without the range check that stops vectorising.
#[inline(always)]
fn whole(value: f32) -> u32 {
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits())
}
