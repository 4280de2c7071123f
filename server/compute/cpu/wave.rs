//! The native wave kernel, for one row. Its twin is `shaders/compute/wave.wgsl`.

use fearless_simd::prelude::*;

use crate::compute::field::{PAD, Rows};
use crate::compute::kernels::wave::{Edges, WaveParams};

/// Adding this and taking it away again rounds to steps of 1e-25, so that a dying wave never turns
/// into slow denormal numbers. It costs one instruction where a comparison costs three, and the loop
/// is bound by arithmetic.
const GRAIN: f32 = 1e-18;

/// Per-cell factors on `pull`, and which rows have any but 1.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub factors: &'a Rows,
    pub varied: &'a [bool],
}

pub struct Stencil<'a> {
    pub columns: usize,
    pub rows: usize,
    params: WaveParams,
    edges: Edges,
    /// Whether the coefficients are those of the classic rule, in which `h` itself cancels out.
    is_classic: bool,
    ground: Option<Ground<'a>>,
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
        ground: Option<Ground<'a>>,
        zeros: &'a [f32],
    ) -> Self {
        let edges = [Edges::Fixed, Edges::Free, Edges::Wrap, Edges::Absorb][params.edges as usize];
        let is_classic = *params == WaveParams::classic(params.keep);
        Self {
            is_classic,
            columns: columns as usize,
            rows: rows as usize,
            params: *params,
            edges,
            ground,
            zeros,
        }
    }

    pub fn wraps(&self) -> bool {
        self.edges == Edges::Wrap
    }

    /// Turns `out` from the previous heights of grid row `row` into its next. That row is
    /// `band[index]`, and is at an end of the band only if it is at that edge of the grid.
    #[inline(always)]
    pub fn update<S: Simd>(&self, simd: S, band: &[&mut [f32]], index: usize, row: usize, out: &mut [f32]) {
        let ([above, below], row_at) = (self.neighbours(index, band.len()), |index: usize| &*band[index]);
        let (above, below) = (above.map_or(self.zeros, row_at), below.map_or(self.zeros, row_at));
        let ground = self.ground.filter(|ground| ground.varied[row]).map(|ground| ground.factors.padded(row));
        let around =
            Around { above, here: band[index], below, ground, sides: self.absorbing_sides(row, self.rows) };
        let (first, last) = (PAD, PAD + self.columns - 1);
        // The padding holds zeros, so vectors alone give fixed edges.
        let ends = match self.edges {
            Edges::Fixed => None,
            _ => Some([
                self.end_cell(&around, 0, out[first]),
                self.end_cell(&around, self.columns - 1, out[last]),
            ]),
        };
        match (ground.is_some(), around.sides > 0.0) {
            (false, false) if self.is_classic => self.vectors::<S, false, false, true>(simd, &around, out),
            (false, false) => self.vectors::<S, false, false, false>(simd, &around, out),
            (true, false) => self.vectors::<S, true, false, false>(simd, &around, out),
            (false, true) => self.vectors::<S, false, true, false>(simd, &around, out),
            (true, true) => self.vectors::<S, true, true, false>(simd, &around, out),
        }
        if !self.columns.is_multiple_of(PAD) {
            out[last + 1..][..PAD].fill(0.0);
        }
        if let Some(ends) = ends {
            [out[first], out[last]] = ends;
        }
    }

    #[inline(always)]
    fn vectors<S: Simd, const VARIED: bool, const ABSORBS: bool, const CLASSIC: bool>(
        &self,
        simd: S,
        around: &Around,
        out: &mut [f32],
    ) {
        let splat = |value: f32| S::f32s::splat(simd, value);
        let WaveParams { keep, pull, anchor, absorb, leak, .. } = self.params;
        let (keep, pull, anchor) = (splat(keep), splat(pull), splat(-anchor));
        let (zero, grain) = (splat(0.0), splat(GRAIN));
        // Slices of one length, made without a call that might not be inlined, leave the loop no checks.
        let (lanes, length) = (S::f32s::LEN, self.columns.next_multiple_of(S::f32s::LEN));
        let (above, below) = (&around.above[PAD..][..length], &around.below[PAD..][..length]);
        let (left, right) = (&around.here[PAD - 1..][..length], &around.here[PAD + 1..][..length]);
        let (here, out) = (&around.here[PAD..][..length], &mut out[PAD..][..length]);
        let ground = if VARIED { &around.ground.unwrap_or(self.zeros)[PAD..][..length] } else { here };
        for vector in 0..length / lanes {
            let cells = vector * lanes..(vector + 1) * lanes;
            let load = |row: &[f32]| S::f32s::from_slice(simd, &row[cells.clone()]);
            let (height, previous) = (load(here), load(out));
            let factor = if VARIED { load(ground) } else { splat(1.0) };
            let sum = (load(left) + load(right)) + (load(above) + load(below));
            let pull = if VARIED { pull * factor } else { pull };
            let mut next = if CLASSIC {
                sum.mul_add(pull, previous.mul_add(-keep, grain)) - grain
            } else {
                let coasting = (height - previous).mul_add(keep, height.mul_add(anchor, grain));
                height + (height.mul_add(splat(-4.0), sum).mul_add(pull, coasting) - grain)
            };
            if ABSORBS {
                let drag = factor.abs().sqrt() * (around.sides * absorb);
                next = (next + drag * previous - height * factor * (around.sides * leak)) / (drag + 1.0)
                    + grain
                    - grain;
            }
            if VARIED {
                next = factor.simd_lt(zero).select(zero, next);
            }
            next.store_slice(&mut out[cells]);
        }
    }

    /// The next height of a row's first or last cell.
    #[inline(always)]
    fn end_cell(&self, around: &Around, column: usize, previous: f32) -> f32 {
        let WaveParams { keep, pull, anchor, absorb, leak, .. } = self.params;
        let at = PAD + column;
        let ([left, right], cell) =
            (self.neighbours(column, self.columns), |column| around.here[PAD + column]);
        let (left, right) = (left.map_or(0.0, cell), right.map_or(0.0, cell));
        let height = around.here[at];
        let (factor, speed) =
            around.ground.map_or((1.0, 1.0), |ground| (ground[at], ground[at].abs().sqrt()));
        let bend = (left + right) + (around.above[at] + around.below[at]) - 4.0 * height;
        let next = height + (pull * factor * bend + (keep * (height - previous) - anchor * height));
        let sides = around.sides + self.absorbing_sides(column, self.columns);
        let drag = sides * absorb * speed;
        let next = (next + drag * previous - sides * leak * factor * height) / (1.0 + drag);
        if factor < 0.0 { 0.0 } else { next + GRAIN - GRAIN }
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
