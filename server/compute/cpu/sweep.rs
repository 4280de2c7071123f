//! The order in which the native wave kernel visits rows: several substeps per pass over memory,
//! on several threads, with the same result as one substep at a time.
//!
//! A substep overwrites `previous` with the next heights, so the two grids swap roles each time.
//! Within a pass, substep `s` trails substep `s − 1` by one row, which keeps the rows in the cache.
//! Each thread owns a band of rows and, not knowing its neighbour's, stops one row further from
//! each seam in every substep. A second phase fills in the wedges that this leaves around the seams.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::wave::{Row, Stencil};

/// Substeps per pass.
const DEPTH: usize = 12;
/// With rows no longer than this, half as many measured better, since they then fit the first cache.
const SHORT_ROW: usize = 768;
/// Fewer cell updates than this take under half a millisecond, which is not worth waking threads for.
const UPDATES_WORTH_THREADS: u64 = 4 << 20;

/// A run of rows of both grids, with the heights first.
type Band<'a, 'b> = [&'a mut [Row<'b>]; 2];

/// After an odd number of substeps, the heights are in the second grid.
pub fn run(stencil: &Stencil, mut grids: [Vec<Row>; 2], substeps: u64) {
    let rows = grids[0].len();
    let threaded = (rows * stencil.columns) as u64 * substeps >= UPDATES_WORTH_THREADS;
    let bands = if threaded { rayon::current_num_threads().min(rows / (4 * DEPTH)).max(1) } else { 1 };
    // A wrapping grid has a seam at row 0 too; with too few rows for one, it goes a substep at a time.
    let seam_at_top = stencil.wraps() && rows >= 4 * DEPTH;
    let fitting = if stencil.columns <= SHORT_ROW { DEPTH / 2 } else { DEPTH };
    let deepest = if stencil.wraps() && !seam_at_top { 1 } else { fitting };
    let mut all_passes = || {
        for done in (0..substeps).step_by(deepest) {
            let depth = (substeps - done).min(deepest as u64) as usize;
            pass(stencil, &mut grids, bands, depth, seam_at_top);
            if depth % 2 == 1 {
                grids.swap(0, 1);
            }
        }
    };
    // Staying inside the pool saves a sleep and a wake-up per pass.
    if bands > 1 { rayon::scope(|_| all_passes()) } else { all_passes() }
}

fn pass(stencil: &Stencil, grids: &mut [Vec<Row>; 2], bands: usize, depth: usize, seam_at_top: bool) {
    let rows = grids[0].len();
    each_band(grids, bands, |first, band| {
        let length = band[0].len();
        let [top, bottom] = [first > 0, first + length < rows].map(|inner| usize::from(inner || seam_at_top));
        sweep(stencil, band, first, depth, &|substep| top * (substep + 1)..length - bottom * (substep + 1));
    });
    if bands == 1 && !seam_at_top {
        return;
    }
    // Turning the list of rows puts each seam, the one at row 0 too, `half` rows into a band.
    let half = depth + 1;
    grids.iter_mut().for_each(|grid| grid.rotate_right(half));
    each_band(grids, bands, |first, band| {
        if first > 0 || seam_at_top {
            let around = band.map(|grid| &mut grid[..2 * half]);
            sweep(stencil, around, first + rows - half, depth, &|substep| {
                half - substep - 1..half + substep + 1
            });
        }
    });
    grids.iter_mut().for_each(|grid| grid.rotate_left(half));
}

/// Calls `work(first row, band)` for each of `count` nearly equal bands.
fn each_band(grids: &mut [Vec<Row>; 2], count: usize, work: impl Fn(usize, Band) + Sync) {
    let rows = grids[0].len();
    let mut rest = grids.each_mut().map(Vec::as_mut_slice);
    if count == 1 {
        return work(0, rest);
    }
    let bands = (0..count).map(|band| {
        let (first, end) = (band * rows / count, (band + 1) * rows / count);
        (first, rest.each_mut().map(|grid| grid.split_off_mut(..end - first).unwrap_or_default()))
    });
    bands.collect::<Vec<_>>().into_par_iter().for_each(|(first, band)| work(first, band));
}

/// Runs `depth` substeps over a band that starts at row `first`, each on the rows that `span` gives.
fn sweep(stencil: &Stencil, band: Band, first: usize, depth: usize, span: &dyn Fn(usize) -> Range<usize>) {
    let spans: [_; DEPTH] = std::array::from_fn(|substep| if substep < depth { span(substep) } else { 0..0 });
    dispatch!(Level::new(), simd => sweep_with(simd, stencil, band, first, &spans[..depth]));
}

#[inline(always)]
fn sweep_with<S: Simd>(simd: S, stencil: &Stencil, [even, odd]: Band, first: usize, spans: &[Range<usize>]) {
    for front in 0..even.len() + spans.len() {
        for (substep, span) in spans.iter().enumerate() {
            let index = front.wrapping_sub(substep);
            if span.contains(&index) {
                let (from, to) = if substep % 2 == 0 { (&*even, &mut *odd) } else { (&*odd, &mut *even) };
                let row = first + index;
                let row = if row >= stencil.rows { row - stencil.rows } else { row };
                stencil.update(simd, from, index, row, &mut to[index]);
            }
        }
    }
}
