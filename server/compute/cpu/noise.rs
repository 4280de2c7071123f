//! The native noise kernel. Its twin is `shaders/compute/noise.wgsl`.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::base::Grid;
use crate::base::hash::hash;
use crate::compute::kernels::noise::{NoiseParams, Octave};

pub fn noise(params: &NoiseParams, size: [u32; 2]) -> Grid {
    let (mut grid, level) = (Grid::filled(size, 0.0), Level::new());
    let rows = grid.values.par_chunks_mut(size[0] as usize).enumerate();
    rows.for_each(|(row, heights)| dispatch!(level, _ => fill_row(params, row, heights)));
    grid
}

/// The inner loops have no branches or tables, so the compiler vectorises them.
#[inline(always)]
fn fill_row(params: &NoiseParams, row: usize, heights: &mut [f32]) {
    let (x, y) =
        (|column: usize| (column as i32 as f32 + 0.5) * params.cell[0], (row as f32 + 0.5) * params.cell[1]);
    let mut places = [(0..heights.len()).map(x).collect(), vec![y; heights.len()]];
    for (index, bend) in params.bends[..params.bend_count as usize].iter().enumerate() {
        for (column, place) in places[index % 2].iter_mut().enumerate() {
            *place += bend.weight * octave_at(bend, x(column), y);
        }
    }
    for octave in &params.octaves[..params.count as usize] {
        for (height, (&x, &y)) in heights.iter_mut().zip(places[0].iter().zip(&places[1])) {
            let value = octave_at(octave, x, y);
            let crest = 1.0 - value.abs();
            *height += octave.weight * if params.ridged == 1 { crest * crest * crest } else { value };
        }
    }
    for (column, height) in heights.iter_mut().enumerate() {
        let plain = *height * params.stretch[0] + params.stretch[1];
        let (across, down) = (x(column) * params.per_half[0] - 1.0, y * params.per_half[1] - 1.0);
        let offshore = (((across * across + down * down).sqrt() - 0.35) / 0.65).clamp(0.0, 1.0);
        *height = plain - params.island * offshore * offshore * (3.0 - 2.0 * offshore) * (0.9 * plain + 1.15);
    }
}

#[inline(always)]
fn octave_at(&Octave { across, down, shift, period, seed, .. }: &Octave, x: f32, y: f32) -> f32 {
    let along = |axis: usize| x * across[axis] + y * down[axis] + shift[axis];
    repeating_noise(along(0), along(1), period, seed)
}

#[inline(always)]
pub(super) fn gradient_noise(x: f32, y: f32, seed: u32) -> f32 {
    repeating_noise(x, y, [0.0; 2], seed)
}

/// Its twin is in `shaders/shared/gradient_noise.wgsl`.
#[inline(always)]
fn repeating_noise(x: f32, y: f32, period: [f32; 2], seed: u32) -> f32 {
    let (left, top) = (x.floor(), y.floor());
    let (u, v) = (x - left, y - top);
    let knot = |at: f32, period: f32| match period {
        0.0 => whole(at),
        _ => whole(at - period * ((at + 0.5) / period).floor()),
    };
    let [column, next_column] = [knot(left, period[0]), knot(left + 1.0, period[0])];
    let [row, next_row] = [knot(top, period[1]), knot(top + 1.0, period[1])];
    let (across, down) = (fade(u), fade(v));
    let top_left = corner(column, row, seed, u, v);
    let top_right = corner(next_column, row, seed, u - 1.0, v);
    let bottom_left = corner(column, next_row, seed, u, v - 1.0);
    let bottom_right = corner(next_column, next_row, seed, u - 1.0, v - 1.0);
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
