//! Plans the memory that one thread works in: a short ring of rows for each plane of each step.
//!
//! A pass is a chain of levels: reading the inputs, and then each stage of each step. Every level runs
//! just far enough ahead of the next that the rows which that reads are ready, so a ring holds only the
//! rows between its writer and its last reader.

use super::machine::{LAST_TILE, WIDEST_TILE};
use super::tape::{Tape, Tapes};
use crate::compute::field::PAD;
use crate::expression::FURTHEST_OFFSET;

/// Each level does this many rows in its turn, so that more of what it reads is in the first cache.
pub const ROWS_PER_TURN: usize = 2;
/// Steps per pass.
const DEEPEST: usize = 16;
/// The most that the rings of a pass may take. Spilling into the third cache costs less than another pass.
const CACHED_FLOATS: usize = 448 << 10;
/// A band also works out the rows of its neighbours that it needs. It is this many times as tall as those.
const BAND_OVER_MARGIN: usize = 8;

const _: () =
    assert!(PAD >= FURTHEST_OFFSET as usize, "what lies beyond a row's ends is kept in its padding");

/// Places are given in floats from the start of the arena, and are those of a row's first cell.
pub struct Layout {
    /// A row of zeros, a row of column numbers, and the first of the temporaries.
    pub zeros: usize,
    pub columns: usize,
    pub temporaries: usize,
    /// How many rows each level is ahead of the last.
    pub ahead: Vec<usize>,
    /// For each step, the ring that each plane is in.
    pub rings: Vec<Vec<Ring>>,
    pub floats: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Ring {
    first: usize,
    /// A power of two.
    rows: usize,
    stride: usize,
}

impl Ring {
    /// Where a row is. Rows count from the first that the band needs.
    #[inline(always)]
    pub fn row(self, row: usize) -> usize {
        self.first + (row & (self.rows - 1)) * self.stride
    }
}

impl Layout {
    pub fn new(tapes: &Tapes, [columns, _]: [u32; 2], steps: usize) -> Self {
        let (plan, stages) = (&tapes.plan, tapes.stages.len());
        let mut ahead = vec![0; 1 + steps * stages];
        for level in (1..ahead.len()).rev() {
            ahead[level - 1] = ahead[level] + rows_reached(&tapes.stages[(level - 1) % stages]);
        }
        // For each ring, the level that writes it and the rows that it must hold.
        let mut spans = vec![(0, ROWS_PER_TURN); plan.inputs];
        let mut ring_of: Vec<usize> = (0..plan.planes).collect();
        let mut rings_by_step = Vec::new();
        for step in 0..steps {
            if step > 0 {
                ring_of.copy_within(plan.inputs..plan.inputs + plan.outputs, 0);
            }
            for (tape, level) in tapes.stages.iter().zip(1 + step * stages..) {
                for &(plane, [_, reach]) in &tape.reads {
                    let (writer, rows) = &mut spans[ring_of[plane]];
                    *rows = (*rows).max(ahead[*writer] - ahead[level] + reach + ROWS_PER_TURN);
                }
                for &plane in &tape.writes {
                    ring_of[plane] = spans.len();
                    spans.push((level, ROWS_PER_TURN));
                }
            }
            rings_by_step.push(ring_of.clone());
        }

        let (stride, mut floats) = (PAD + (columns as usize).next_multiple_of(LAST_TILE) + PAD, 0);
        let mut take = |count: usize| {
            floats += count;
            floats - count + PAD
        };
        let most_temporaries = tapes.stages.iter().map(|tape| tape.temporaries).max().unwrap_or(0);
        let [zeros, columns, temporaries] =
            [stride, stride, PAD + most_temporaries * WIDEST_TILE].map(&mut take);
        let rings: Vec<_> = spans
            .iter()
            .map(|(_, rows)| rows.next_power_of_two())
            .map(|rows| Ring { first: take(rows * stride), rows, stride })
            .collect();
        let rings = rings_by_step.iter().map(|ring_of| ring_of.iter().map(|&ring| rings[ring]).collect());
        Self { zeros, columns, temporaries, ahead, rings: rings.collect(), floats }
    }

    /// How many threads can share a grid.
    pub fn bands(tapes: &Tapes, [_, rows]: [u32; 2]) -> usize {
        (rows as usize / (2 * margin(tapes)).max(8)).clamp(1, rayon::current_num_threads())
    }

    /// The most steps to take in one pass.
    pub fn depth(tapes: &Tapes, size: [u32; 2], bands: usize) -> usize {
        if !tapes.plan.repeats {
            return 1;
        }
        let by_height = size[1] as usize / bands / (BAND_OVER_MARGIN * margin(tapes)).max(1);
        let by_cache = 2 * CACHED_FLOATS / Self::new(tapes, size, 2).floats;
        by_height.min(by_cache).clamp(1, DEEPEST)
    }
}

/// How many rows away one step looks.
fn margin(tapes: &Tapes) -> usize {
    tapes.stages.iter().map(rows_reached).sum()
}

fn rows_reached(tape: &Tape) -> usize {
    tape.reads.iter().map(|(_, [_, rows])| *rows).max().unwrap_or(0)
}
