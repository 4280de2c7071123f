//! Runs a kernel over plain grids a vector of cells at a time, so that it reads like its shader.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::base::Grid;

/// Fewer cells than this are not worth handing to another thread.
const CELLS_PER_TASK: usize = 32 << 10;

/// Turns the cells' values in `N` grids into their next ones. Mark `update` as `#[inline(always)]`.
pub trait CellKernel<const N: usize>: Sync {
    fn update<S: Simd>(&self, at: At<S>, values: [S::f32s; N]) -> [S::f32s; N];
}

/// A vector of cells along a row. The last of a row may hang over its end.
#[derive(Clone, Copy)]
pub struct At<S: Simd> {
    pub simd: S,
    pub column: usize,
    pub row: usize,
}

impl<S: Simd> At<S> {
    #[inline(always)]
    pub fn splat(self, value: f32) -> S::f32s {
        S::f32s::splat(self.simd, value)
    }

    /// The values `[columns, rows]` away, with `outside` for those off the grid.
    #[inline(always)]
    pub fn load(self, grid: &Grid, [x, y]: [isize; 2], outside: f32) -> S::f32s {
        let (row, columns) = (self.row.wrapping_add_signed(y), grid.columns());
        if row >= grid.rows() {
            return self.splat(outside);
        }
        self.load_from(&grid.values[row * columns..][..columns], x, outside)
    }

    #[inline(always)]
    fn load_from(self, row: &[f32], x: isize, outside: f32) -> S::f32s {
        let first = self.column.wrapping_add_signed(x);
        if first < row.len() && first + S::f32s::LEN <= row.len() {
            return S::f32s::from_slice(self.simd, &row[first..first + S::f32s::LEN]);
        }
        let mut values = self.splat(outside);
        copy_overlap(row, first, values.as_mut_slice());
        values
    }
}

#[cold]
fn copy_overlap(row: &[f32], first: usize, lanes: &mut [f32]) {
    for (lane, value) in lanes.iter_mut().enumerate() {
        *value = row.get(first.wrapping_add(lane)).copied().unwrap_or(*value);
    }
}

/// The rows of a grid that one task takes.
pub fn rows_per_task(columns: usize) -> usize {
    CELLS_PER_TASK.div_ceil(columns)
}

/// Updates every cell of `grids`, which have one size.
pub fn run<const N: usize>(kernel: &impl CellKernel<N>, grids: [&mut Grid; N]) {
    let (columns, rows) = (grids[0].columns(), grids[0].rows());
    let band_rows = rows_per_task(columns);
    let mut chunks = grids.map(|grid| grid.values.chunks_mut(band_rows * columns));
    let next_band = |top| (top, chunks.each_mut().map(|chunks| chunks.next().unwrap_or_default()));
    let bands: Vec<_> = (0..rows).step_by(band_rows).map(next_band).collect();
    let level = Level::new();
    bands
        .into_par_iter()
        .for_each(|(top, band)| dispatch!(level, simd => run_band(simd, kernel, columns, top, band)));
}

#[inline(always)]
fn run_band<S: Simd, const N: usize>(
    simd: S,
    kernel: &impl CellKernel<N>,
    columns: usize,
    top: usize,
    band: [&mut [f32]; N],
) {
    let lanes = S::f32s::LEN;
    for row in 0..band[0].len() / columns {
        for column in (0..columns).step_by(lanes) {
            let at = At { simd, column, row: top + row };
            let mut values = [at.splat(0.0); N];
            for index in 0..N {
                values[index] = at.load_from(&band[index][row * columns..][..columns], 0, 0.0);
            }
            let values = kernel.update(at, values);
            for index in 0..N {
                let rest = &mut band[index][row * columns..][column..columns];
                match rest.get_mut(..lanes) {
                    Some(whole) => values[index].store_slice(whole),
                    None => rest.copy_from_slice(&values[index].as_slice()[..rest.len()]),
                }
            }
        }
    }
}
