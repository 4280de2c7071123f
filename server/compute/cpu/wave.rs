//! The native wave kernel, for one row. Its twin is `shaders/compute/wave.wgsl`.

use fearless_simd::prelude::*;

use super::rows::{PAD, Rows};
use crate::base::Grid;
use crate::compute::wave::{Edges, FLUSH_BELOW, HIGHEST, WaveParams};

/// Per-cell factors on `pull`, and which rows have any but 1.
pub struct Ground {
    factors: Rows,
    varied: Vec<bool>,
}

impl Ground {
    pub fn new(grid: &Grid) -> Self {
        let varied = grid.values.chunks(grid.columns()).map(|row| row.iter().any(|&factor| factor != 1.0));
        Self { factors: Rows::of(grid), varied: varied.collect() }
    }
}

pub struct Stencil<'a> {
    pub columns: usize,
    pub rows: usize,
    params: WaveParams,
    edges: Edges,
    ground: Option<&'a Ground>,
    zeros: &'a [f32],
}

/// A padded row of heights with those above and below it, and its ground.
struct Around<'a> {
    above: &'a [f32],
    here: &'a [f32],
    below: &'a [f32],
    ground: Option<&'a [f32]>,
    /// How many of the top and bottom sides absorb in this row.
    sides: f32,
}

impl<'a> Stencil<'a> {
    pub fn new(
        params: &WaveParams,
        [columns, rows]: [u32; 2],
        ground: Option<&'a Ground>,
        zeros: &'a [f32],
    ) -> Self {
        let edges = [Edges::Fixed, Edges::Free, Edges::Wrap, Edges::Absorb][params.edges as usize];
        Self { columns: columns as usize, rows: rows as usize, params: *params, edges, ground, zeros }
    }

    pub fn wraps(&self) -> bool {
        self.edges == Edges::Wrap
    }

    /// Turns `out` from the previous heights of grid row `row` into its next. That row is
    /// `band[index]`, and is at an end of the band only if it is at that edge of the grid.
    #[inline(always)]
    pub fn update<S: Simd>(&self, simd: S, band: &[&mut [f32]], index: usize, row: usize, out: &mut [f32]) {
        let [above, below] =
            self.neighbours(index, band.len()).map(|index| index.map_or(self.zeros, |index| &*band[index]));
        let ground = self.ground.filter(|ground| ground.varied[row]).map(|ground| ground.factors.padded(row));
        let around =
            Around { above, here: band[index], below, ground, sides: self.absorbing_sides(row, self.rows) };
        let (first, last) = (PAD, PAD + self.columns - 1);
        // The padding holds zeros, so vectors alone give fixed edges.
        let ends = (self.edges != Edges::Fixed).then(|| {
            [self.end_cell(&around, 0, out[first]), self.end_cell(&around, self.columns - 1, out[last])]
        });
        match (ground.is_some(), around.sides > 0.0) {
            (false, false) => self.vectors::<S, false, false>(simd, &around, out),
            (true, false) => self.vectors::<S, true, false>(simd, &around, out),
            (false, true) => self.vectors::<S, false, true>(simd, &around, out),
            (true, true) => self.vectors::<S, true, true>(simd, &around, out),
        }
        if !self.columns.is_multiple_of(PAD) {
            out[last + 1..][..PAD].fill(0.0);
        }
        if let Some(ends) = ends {
            [out[first], out[last]] = ends;
        }
    }

    #[inline(always)]
    fn vectors<S: Simd, const VARIED: bool, const ABSORBS: bool>(
        &self,
        simd: S,
        around: &Around,
        out: &mut [f32],
    ) {
        let splat = |value: f32| S::f32s::splat(simd, value);
        let WaveParams { keep, pull, anchor, absorb, leak, .. } = self.params;
        let (keep, pull, anchor, zero) = (splat(keep), splat(pull), splat(-anchor), splat(0.0));
        let (lanes, length) = (S::f32s::LEN, self.columns.next_multiple_of(S::f32s::LEN));
        let [above, below, left, here, right, ground] = [
            &around.above[PAD..],
            &around.below[PAD..],
            &around.here[PAD - 1..],
            &around.here[PAD..],
            &around.here[PAD + 1..],
            &around.ground.unwrap_or(self.zeros)[PAD..],
        ]
        .map(|row| row[..length].chunks_exact(lanes));
        let inputs = above.zip(below).zip(left.zip(right)).zip(here.zip(ground));
        for (out, (((above, below), (left, right)), (here, ground))) in
            out[PAD..][..length].chunks_exact_mut(lanes).zip(inputs)
        {
            let load = |values: &[f32]| S::f32s::from_slice(simd, values);
            let (height, previous) = (load(here), load(out));
            let factor = if VARIED { load(ground) } else { splat(1.0) };
            let bend = height.mul_add(splat(-4.0), (load(left) + load(right)) + (load(above) + load(below)));
            let pull = if VARIED { pull * factor } else { pull };
            let mut next = height + bend.mul_add(pull, (height - previous).mul_add(keep, height * anchor));
            if ABSORBS {
                let drag = factor.abs().sqrt() * (around.sides * absorb);
                next = (next + drag * previous - height * factor * (around.sides * leak)) / (drag + 1.0);
            }
            if VARIED {
                next = factor.simd_lt(zero).select(zero, next);
            }
            let bounded = next.min(splat(HIGHEST)).max(splat(-HIGHEST));
            next.abs().simd_lt(splat(FLUSH_BELOW)).select(zero, bounded).store_slice(out);
        }
    }

    /// The next height of a row's first or last cell.
    #[inline(always)]
    fn end_cell(&self, around: &Around, column: usize, previous: f32) -> f32 {
        let WaveParams { keep, pull, anchor, absorb, leak, .. } = self.params;
        let at = PAD + column;
        let [left, right] = self
            .neighbours(column, self.columns)
            .map(|column| column.map_or(0.0, |column| around.here[PAD + column]));
        let height = around.here[at];
        let (factor, speed) =
            around.ground.map_or((1.0, 1.0), |ground| (ground[at], ground[at].abs().sqrt()));
        let bend = (left + right) + (around.above[at] + around.below[at]) - 4.0 * height;
        let next = height + (pull * factor * bend + (keep * (height - previous) - anchor * height));
        let sides = around.sides + self.absorbing_sides(column, self.columns);
        let drag = sides * absorb * speed;
        let next = (next + drag * previous - sides * leak * factor * height) / (1.0 + drag);
        if factor < 0.0 || next.abs() < FLUSH_BELOW { 0.0 } else { next.clamp(-HIGHEST, HIGHEST) }
    }

    /// Which of `count` cells along an axis stand in for the two neighbours of one; `None` is a 0.
    #[inline(always)]
    fn neighbours(&self, index: usize, count: usize) -> [Option<usize>; 2] {
        let last = count - 1;
        let beyond = |inner: usize, opposite: usize| match self.edges {
            Edges::Fixed => None,
            Edges::Free => Some(index),
            Edges::Wrap => Some(opposite),
            Edges::Absorb => Some(inner),
        };
        [
            if index > 0 { Some(index - 1) } else { beyond(last.min(1), last) },
            if index < last { Some(index + 1) } else { beyond(last.saturating_sub(1), 0) },
        ]
    }

    /// No wave runs along an axis that is one cell long, so nothing is absorbed there.
    #[inline(always)]
    fn absorbing_sides(&self, index: usize, count: usize) -> f32 {
        f32::from(self.edges == Edges::Absorb && count > 1 && (index == 0 || index == count - 1))
    }
}
