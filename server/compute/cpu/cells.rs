//! Runs a kernel over plain grids a vector of cells at a time, so that it reads like its shader.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::base::Grid;

/// Fewer cells than this are not worth handing to another thread.
const CELLS_PER_TASK: usize = 32 << 10;

/// Turns the cells' values in `N` grids into their next ones. Mark `update` as `#[inline(always)]`.
/// It holds slices and numbers, not references to them, so that they are not fetched again after each store.
pub trait CellKernel<const N: usize>: Copy + Sync {
    fn update<S: Simd>(&self, at: At<S>, values: [S::f32s; N]) -> [S::f32s; N];

    /// The most columns or rows away that it loads.
    fn reach(&self) -> usize {
        1
    }
}

/// A vector of cells along a row. The last of a row may hang over its end.
#[derive(Clone, Copy)]
pub struct At<S: Simd> {
    pub simd: S,
    pub column: usize,
    pub row: usize,
    pub columns: usize,
    pub rows: usize,
    /// Whether all within the kernel's reach is on the grid. It is a constant wherever a kernel is
    /// inlined, so most cells run a copy with no code for edges, which is twice as fast.
    pub is_inside: bool,
    /// Whether each edge goes on at the opposite one.
    pub wraps: bool,
}

impl<S: Simd> At<S> {
    #[inline(always)]
    pub fn splat(self, value: f32) -> S::f32s {
        S::f32s::splat(self.simd, value)
    }

    /// The values `[columns, rows]` away, with `outside` for those off the grid.
    #[inline(always)]
    pub fn load(self, grid: &[f32], [x, y]: [isize; 2], outside: f32) -> S::f32s {
        // Cut to one length, all grids share the check of an offset.
        let (grid, row) = (&grid[..self.columns * self.rows], self.row.wrapping_add_signed(y));
        if self.is_inside || row < self.rows {
            self.load_from(grid, row, x, outside)
        } else if self.wraps {
            self.load_from(grid, (row as isize).rem_euclid(self.rows as isize) as usize, x, outside)
        } else {
            self.splat(outside)
        }
    }

    #[inline(always)]
    fn load_from(self, values: &[f32], row: usize, x: isize, outside: f32) -> S::f32s {
        let (first, lanes) = (self.column.wrapping_add_signed(x), S::f32s::LEN);
        if self.is_inside || (first < self.columns && first + lanes <= self.columns) {
            let first = row * self.columns + first;
            return S::f32s::from_slice(self.simd, &values[first..first + lanes]);
        }
        let (mut vector, row) = (self.splat(outside), &values[row * self.columns..][..self.columns]);
        for (lane, value) in vector.as_mut_slice().iter_mut().enumerate() {
            let column = first.wrapping_add(lane);
            let beyond = || {
                if self.wraps {
                    row[(column as isize).rem_euclid(row.len() as isize) as usize]
                } else {
                    outside
                }
            };
            *value = row.get(column).copied().unwrap_or_else(beyond);
        }
        vector
    }
}

/// The rows of a grid that one task takes.
pub fn rows_per_task(columns: usize) -> usize {
    CELLS_PER_TASK.div_ceil(columns)
}

/// Updates every cell of `grids`, which have one size.
pub fn run<const N: usize>(kernel: impl CellKernel<N>, wraps: bool, grids: [&mut Grid; N]) {
    let (columns, rows) = (grids[0].columns(), grids[0].rows());
    let band_rows = rows_per_task(columns);
    let mut chunks = grids.map(|grid| grid.values.chunks_mut(band_rows * columns));
    let next_band = |top| (top, chunks.each_mut().map(|chunks| chunks.next().unwrap_or_default()));
    let bands: Vec<_> = (0..rows).step_by(band_rows).map(next_band).collect();
    let level = Level::new();
    bands.into_par_iter().for_each(
        |(top, band)| dispatch!(level, simd => run_band(simd, kernel, [columns, rows], wraps, top, band)),
    );
}

#[inline(always)]
fn run_band<S: Simd, const N: usize>(
    simd: S,
    kernel: impl CellKernel<N>,
    [columns, rows]: [usize; 2],
    wraps: bool,
    top: usize,
    mut band: [&mut [f32]; N],
) {
    let (lanes, reach) = (S::f32s::LEN, kernel.reach());
    for row in top..top + band[0].len() / columns {
        let has_margin = row >= reach && row + reach < rows;
        let mut own = band.each_mut().map(|band| &mut band[(row - top) * columns..][..columns]);
        let mut at = At { simd, column: 0, row, columns, rows, is_inside: false, wraps };
        while at.column < columns {
            run_vector(at, &kernel, &mut own);
            at.column += lanes;
            while has_margin && at.column >= reach && at.column + lanes + reach <= columns {
                run_vector(At { is_inside: true, ..at }, &kernel, &mut own);
                at.column += lanes;
            }
        }
    }
}

#[inline(always)]
fn run_vector<S: Simd, const N: usize>(at: At<S>, kernel: &impl CellKernel<N>, rows: &mut [&mut [f32]; N]) {
    let mut values = [at.splat(0.0); N];
    for index in 0..N {
        values[index] = at.load_from(&rows[index][..at.columns], 0, 0, 0.0);
    }
    let (values, lanes) = (kernel.update(at, values), S::f32s::LEN);
    let (first, left) = (at.column, at.columns - at.column);
    for index in 0..N {
        let (vector, row) = (values[index], &mut rows[index][..at.columns]);
        if at.is_inside || left >= lanes {
            vector.store_slice(&mut row[first..first + lanes]);
        } else {
            row[first..first + left].copy_from_slice(&vector.as_slice()[..left]);
        }
    }
}
