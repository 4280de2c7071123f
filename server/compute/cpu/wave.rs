//! The native wave kernel, for one row. Its twins are `shaders/compute/wave.wgsl` and `margin.wgsl`.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::margin::set_flanks;
use crate::compute::field::{PAD, Rows};
use crate::compute::kernels::margin::{DEPTH, Fading, Margin};
use crate::compute::kernels::wave::{Edges, WaveParams};

/// Adding this and taking it away again rounds to steps of 1e-25, so that a dying wave never turns
/// into slow denormal numbers. It costs one instruction where a comparison costs three, and the loop
/// is bound by arithmetic.
const GRAIN: f32 = 1e-18;

/// A padded row of heights, and the memories of its cells in the margin.
pub struct Row<'a> {
    pub cells: &'a mut [f32],
    pub memories: &'a mut [Memory],
}

/// The three memories along one axis of a vector of cells, or factors for them.
#[repr(align(32))]
#[derive(Clone, Copy, Default)]
pub struct Memory(pub [[f32; DEPTH]; 3]);

/// Per-cell factors on `pull` and on `keep`, with the outermost carried on into the padding, and which
/// rows have any but 1.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub factors: &'a Rows,
    pub keeps: Option<&'a Rows>,
    pub varied: &'a [bool],
}

/// [`Fading`]'s `keep` and `take` as vectors: for each flank, and for each row above and below the grid.
pub struct Openness {
    shape: Margin,
    flanks: [[Memory; 2]; 2],
    ends: [[Memory; 2]; 2 * DEPTH],
}

pub struct Stencil<'a> {
    pub columns: usize,
    /// With those of the margin.
    pub rows: usize,
    params: WaveParams,
    edges: Edges,
    /// Whether the coefficients are those of the classic rule, in which `h` itself cancels out.
    is_classic: bool,
    ground: Option<Ground<'a>>,
    openness: Option<&'a Openness>,
    zeros: &'a [f32],
}

/// A padded row of heights with those above and below it, and its ground.
struct Around<'a> {
    above: &'a [f32],
    here: &'a [f32],
    below: &'a [f32],
    ground: Option<&'a [f32]>,
    keeps: Option<&'a [f32]>,
}

/// Along one axis, for a vector of the margin: its fading, its memory, and where the next memory goes.
type Beyond<'a> = Option<(&'a [Memory; 2], &'a Memory, &'a mut Memory)>;

impl Openness {
    pub fn new(shape: Margin, crossing: f32) -> Self {
        use std::array::from_fn;
        let Fading { keep, take } = Fading::new(crossing);
        let vectors = |lane_of: &dyn Fn(usize) -> usize| {
            [keep, take].map(|table| Memory(from_fn(|part| from_fn(|index| table[lane_of(index)][part]))))
        };
        let flanks = from_fn(|side| vectors(&|index| side * DEPTH + index));
        Self { shape, flanks, ends: from_fn(|lane| vectors(&|_| lane)) }
    }
}

impl<'a> Stencil<'a> {
    pub fn new(
        params: &WaveParams,
        [columns, rows]: [u32; 2],
        ground: Option<Ground<'a>>,
        openness: Option<&'a Openness>,
        zeros: &'a [f32],
    ) -> Self {
        Self {
            columns: columns as usize,
            rows: rows as usize + openness.map_or(0, |openness| 2 * openness.shape.depths()[1] as usize),
            params: *params,
            edges: Edges::of(params),
            is_classic: *params == WaveParams::classic(params.keep),
            ground,
            openness,
            zeros,
        }
    }

    pub fn wraps(&self) -> bool {
        self.edges == Edges::Wrap
    }

    /// Turns `out` from the previous heights of row `row` into its next. That row is `band[index]`, and
    /// is at an end of the band only if it is the first or the last of all.
    #[inline(always)]
    pub fn update<S: Simd>(&self, simd: S, band: &[Row], index: usize, row: usize, out: &mut Row) {
        let ([above, below], row_at) =
            (self.neighbours(index, band.len()), |index: usize| &*band[index].cells);
        let (above, below) = (above.map_or(self.zeros, row_at), below.map_or(self.zeros, row_at));
        let cell = [0, row as i32 - self.openness.map_or(0, |openness| openness.shape.depths()[1])];
        let row = self.openness.map_or(row, |openness| openness.shape.nearest(cell)[1] as usize);
        let ground = self.ground.filter(|ground| ground.varied[row]);
        let keeps = ground.and_then(|ground| ground.keeps).map(|keeps| keeps.padded(row));
        let ground = ground.map(|ground| ground.factors.padded(row));
        let around = Around { above, here: band[index].cells, below, ground, keeps };
        if let Some(openness) = self.openness {
            let fading = openness.shape.lane(cell, 1).map(|lane| &openness.ends[lane]);
            return self.update_open(simd, openness, fading, &around, band[index].memories, out);
        }
        let (first, last) = (PAD, PAD + self.columns - 1);
        // The padding holds zeros, so vectors alone give fixed edges.
        let ends = match self.edges {
            Edges::Fixed => None,
            _ => Some([
                self.end_cell(&around, 0, out.cells[first]),
                self.end_cell(&around, self.columns - 1, out.cells[last]),
            ]),
        };
        self.within(simd, &around, out.cells);
        if !self.columns.is_multiple_of(PAD) {
            out.cells[last + 1..][..PAD].fill(0.0);
        }
        if let Some(ends) = ends {
            [out.cells[first], out.cells[last]] = ends;
        }
    }

    /// For a row that has its flanks in its padding. It has a `fading` if it lies above or below the grid.
    #[inline(always)]
    fn update_open<S: Simd>(
        &self,
        simd: S,
        openness: &Openness,
        fading: Option<&[Memory; 2]>,
        around: &Around,
        memories: &[Memory],
        Row { cells: out, memories: next }: &mut Row,
    ) {
        let (end, (next_across, next_down)) = (PAD + self.columns, next.split_at_mut(2));
        // The flanks come first, since the last vector of the row may reach into one.
        let mut flanks = [[0.0; DEPTH]; 2];
        if self.columns > 1 {
            for side in 0..2 {
                let across = Some((&openness.flanks[side], &memories[side], &mut next_across[side]));
                let down = fading.map(|fading| (fading, &memories[2 + side], &mut next_down[side]));
                let at = if side == 0 { PAD - DEPTH } else { end };
                self.beyond(simd, around, at, out, across, down).store_slice(&mut flanks[side]);
            }
        }
        if let Some(fading) = fading {
            for (index, (memory, next)) in memories[4..].iter().zip(&mut next_down[2..]).enumerate() {
                let at = PAD + index * DEPTH;
                let heights = self.beyond(simd, around, at, out, None, Some((fading, memory, next)));
                heights.store_slice(&mut out[at..][..DEPTH]);
            }
        } else {
            self.within(simd, around, out);
        }
        if !self.columns.is_multiple_of(PAD) {
            out[end..][..PAD].fill(0.0);
        }
        set_flanks(openness.shape, out, &flanks);
    }

    #[inline(always)]
    fn within<S: Simd>(&self, simd: S, around: &Around, out: &mut [f32]) {
        match (around.ground, around.keeps) {
            (None, _) if self.is_classic => self.vectors::<S, false, false, true>(simd, around, out),
            (None, _) => self.vectors::<S, false, false, false>(simd, around, out),
            (_, None) => self.vectors::<S, true, false, false>(simd, around, out),
            _ => self.vectors::<S, true, true, false>(simd, around, out),
        }
    }

    /// Inlined beside the code for edges, its loop would run out of registers.
    #[inline(never)]
    fn vectors<S: Simd, const VARIED: bool, const DAMPED: bool, const CLASSIC: bool>(
        &self,
        simd: S,
        around: &Around,
        out: &mut [f32],
    ) {
        simd.vectorize(
            #[inline(always)]
            || self.each_vector::<S, VARIED, DAMPED, CLASSIC>(simd, around, out),
        );
    }

    #[inline(always)]
    fn each_vector<S: Simd, const VARIED: bool, const DAMPED: bool, const CLASSIC: bool>(
        &self,
        simd: S,
        around: &Around,
        out: &mut [f32],
    ) {
        let splat = |value: f32| S::f32s::splat(simd, value);
        let WaveParams { keep, pull, anchor, .. } = self.params;
        let (keep, pull, anchor) = (splat(keep), splat(pull), splat(-anchor));
        let (zero, grain) = (splat(0.0), splat(GRAIN));
        // Slices of one length, made without a call that might not be inlined, leave the loop no checks.
        let (lanes, length) = (S::f32s::LEN, self.columns.next_multiple_of(S::f32s::LEN));
        let (above, below) = (&around.above[PAD..][..length], &around.below[PAD..][..length]);
        let (left, right) = (&around.here[PAD - 1..][..length], &around.here[PAD + 1..][..length]);
        let (here, out) = (&around.here[PAD..][..length], &mut out[PAD..][..length]);
        let ground = if VARIED { &around.ground.unwrap_or(self.zeros)[PAD..][..length] } else { here };
        let keeps = if DAMPED { &around.keeps.unwrap_or(self.zeros)[PAD..][..length] } else { here };
        for vector in 0..length / lanes {
            let cells = vector * lanes..(vector + 1) * lanes;
            let load = |row: &[f32]| S::f32s::from_slice(simd, &row[cells.clone()]);
            let (height, previous) = (load(here), load(out));
            let factor = if VARIED { load(ground) } else { splat(1.0) };
            let sum = (load(left) + load(right)) + (load(above) + load(below));
            let pull = if VARIED { pull * factor } else { pull };
            let (keep, anchor) =
                if DAMPED { (keep * load(keeps), anchor * load(keeps)) } else { (keep, anchor) };
            let mut next = if CLASSIC {
                sum.mul_add(pull, previous.mul_add(-keep, grain)) - grain
            } else {
                let coasting = (height - previous).mul_add(keep, height.mul_add(anchor, grain));
                height + (height.mul_add(splat(-4.0), sum).mul_add(pull, coasting) - grain)
            };
            if VARIED {
                next = factor.simd_lt(zero).select(zero, next);
            }
            next.store_slice(&mut out[cells]);
        }
    }

    /// The next heights of the margin's cells from index `at` of a row.
    #[inline(always)]
    fn beyond<S: Simd>(
        &self,
        simd: S,
        around: &Around,
        at: usize,
        previous: &[f32],
        across: Beyond,
        down: Beyond,
    ) -> f32x8<S> {
        let (splat, load) = (|value| f32x8::splat(simd, value), |row: &[f32]| f32x8::from_slice(simd, row));
        let (here, cells) = (&around.here[at - 1..at + DEPTH + 1], at..at + DEPTH);
        let (left, height, right) = (load(&here[..DEPTH]), load(&here[1..=DEPTH]), load(&here[2..]));
        let (above, below) = (load(&around.above[cells.clone()]), load(&around.below[cells.clone()]));
        let bend = height.mul_add(splat(-4.0), (left + right) + (above + below))
            + (remembered(simd, across, [left, height, right])
                + remembered(simd, down, [above, height, below]));
        let (mut factor, mut kept) = (splat(1.0), splat(1.0));
        if let Some(ground) = around.ground {
            factor = load(&ground[cells.clone()]);
        }
        if let Some(keeps) = around.keeps {
            kept = load(&keeps[cells.clone()]);
        }
        let (WaveParams { keep, pull, anchor, .. }, grain) = (self.params, splat(GRAIN));
        let coasting =
            (height - load(&previous[cells])).mul_add(kept * keep, height.mul_add(kept * -anchor, grain));
        let next = height + (bend.mul_add(factor * pull, coasting) - grain);
        factor.simd_lt(splat(0.0)).select(splat(0.0), next)
    }

    /// The next height of a row's first or last cell.
    #[inline(always)]
    fn end_cell(&self, around: &Around, column: usize, previous: f32) -> f32 {
        let WaveParams { keep, pull, anchor, .. } = self.params;
        let at = PAD + column;
        let ([left, right], cell) =
            (self.neighbours(column, self.columns), |column| around.here[PAD + column]);
        let (left, right) = (left.map_or(0.0, cell), right.map_or(0.0, cell));
        let height = around.here[at];
        let (factor, kept) =
            (around.ground.map_or(1.0, |row| row[at]), around.keeps.map_or(1.0, |row| row[at]));
        let bend = (left + right) + (around.above[at] + around.below[at]) - 4.0 * height;
        let next = height + (pull * factor * bend + kept * (keep * (height - previous) - anchor * height));
        if factor < 0.0 { 0.0 } else { next + GRAIN - GRAIN }
    }

    /// Which of `count` cells along an axis stand in for the two neighbours of one; `None` is a 0.
    #[inline(always)]
    fn neighbours(&self, index: usize, count: usize) -> [Option<usize>; 2] {
        let last = count - 1;
        let beyond = |opposite: usize| match self.edges {
            Edges::Fixed => None,
            Edges::Free | Edges::Absorb => Some(index),
            Edges::Wrap => Some(opposite),
        };
        [
            if index > 0 { Some(index - 1) } else { beyond(last) },
            if index < last { Some(index + 1) } else { beyond(0) },
        ]
    }
}

/// What the memories along an axis add to the bend of three heights in a line.
#[inline(always)]
fn remembered<S: Simd>(simd: S, beyond: Beyond, [before, here, after]: [f32x8<S>; 3]) -> f32x8<S> {
    let Some((fading, memory, next)) = beyond else { return f32x8::splat(simd, 0.0) };
    let (back, ahead) = (here - before, after - here);
    let of_slopes = fade(simd, fading, memory, next, 1, ahead) - fade(simd, fading, memory, next, 0, back);
    of_slopes + fade(simd, fading, memory, next, 2, (ahead - back) + of_slopes)
}

#[inline(always)]
fn fade<S: Simd>(
    simd: S,
    [keep, take]: &[Memory; 2],
    memory: &Memory,
    next: &mut Memory,
    part: usize,
    value: f32x8<S>,
) -> f32x8<S> {
    let (load, grain) = (|of: &Memory| f32x8::from_slice(simd, &of.0[part]), f32x8::splat(simd, GRAIN));
    let faded = value.mul_add(load(take), load(memory).mul_add(load(keep), grain)) - grain;
    faded.store_slice(&mut next.0[part]);
    faded
}
