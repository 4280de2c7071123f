//! Takes one band of rows through every level of a pass.
//!
//! Bands share nothing but their inputs: each works out again the rows of its neighbours that it needs.
//! So the result is the same for any number of bands, and of steps in a pass.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::layout::{Layout, ROWS_PER_TURN};
use super::machine::{Job, LAST_TILE, Machine, WIDEST_TILE};
use super::tape::{self, Number, Place, Tape, Tapes};
use super::tile::Address;
use crate::compute::field::{PAD, RowsRef};
use crate::compute::kernels::formula::{Given, Window};
use crate::expression::Beyond;

pub struct Pass<'a> {
    tapes: &'a Tapes,
    layout: Layout,
    window: Window,
    inputs: &'a [RowsRef<'a>],
    steps: &'a [Given],
    /// The most columns away that anything is read.
    sideways: usize,
}

pub struct Band<'a> {
    pub rows: Range<usize>,
    /// Those rows of each output.
    pub outputs: Vec<&'a mut [f32]>,
    pub arena: &'a mut Vec<f32>,
}

/// A band's way through the rows, which it numbers from the first that it needs.
struct Sweep<'a> {
    pass: &'a Pass<'a>,
    columns: usize,
    /// The grid's row that has the number 0. With wrapping edges it may lie above the grid.
    top: isize,
    /// The numbers of the rows that exist.
    existing: Range<usize>,
    machine: Machine<'a>,
    /// Those of each step.
    numbers: Vec<Vec<f32>>,
}

impl<'a> Pass<'a> {
    pub fn new(tapes: &'a Tapes, window: Window, inputs: &'a [RowsRef<'a>], steps: &'a [Given]) -> Self {
        let reads = tapes.stages.iter().flat_map(|tape| &tape.reads);
        let sideways = reads.map(|(_, [columns, _])| *columns).max().unwrap_or(0);
        Self { tapes, layout: Layout::new(tapes, window.size, steps.len()), window, inputs, steps, sideways }
    }

    /// Gives the outputs that overflowed.
    pub fn sweep(&self, processor: Level, Band { rows, mut outputs, arena }: Band) -> u32 {
        let Layout { zeros, columns: numbered, ref ahead, floats, .. } = self.layout;
        let margin = ahead[0];
        arena.resize(arena.len().max(floats + PAD), 0.0);
        let unaligned = arena.as_ptr().align_offset(PAD * size_of::<f32>()).min(PAD);
        let (arena, columns) = (&mut arena[unaligned..], self.window.size[0] as usize);
        arena[zeros - PAD..numbered].fill(0.0);
        let padded = &mut arena[numbered..][..columns.next_multiple_of(LAST_TILE)];
        padded.iter_mut().zip(self.window.origin[0]..).for_each(|(cell, column)| *cell = column as f32);

        let top = rows.start as isize - margin as isize;
        let existing = match self.tapes.plan.beyond {
            Beyond::Wrap => 0..usize::MAX,
            _ => (-top).max(0) as usize..(self.window.size[1] as isize - top) as usize,
        };
        let numbers = self.steps.iter().map(|given| tape::numbers(&given.uniforms)).collect();
        let mut sweep =
            Sweep { pass: self, columns, top, existing, machine: Machine::new(arena, columns), numbers };
        // In each turn the inputs are read up to `front`, and each level gets as far as that allows.
        for front in (0..rows.len() + 2 * margin).step_by(ROWS_PER_TURN) {
            let turn = |level: usize| {
                let lag = margin - ahead[level];
                let end = (front + ROWS_PER_TURN).saturating_sub(lag).min(margin + rows.len() + ahead[level]);
                front.saturating_sub(lag).max(lag)..end
            };
            sweep.existing_of(turn(0)).for_each(|row| sweep.read_inputs(row));
            dispatch!(processor, simd => for level in 1..ahead.len() {
                sweep.run_level(simd, level - 1, sweep.existing_of(turn(level)));
            });
            turn(ahead.len() - 1).for_each(|row| sweep.write_outputs(row, row - margin, &mut outputs));
        }
        sweep.machine.overflowed << self.steps[0].first_bit
    }
}

impl Sweep<'_> {
    fn existing_of(&self, rows: Range<usize>) -> Range<usize> {
        rows.start.max(self.existing.start)..rows.end.min(self.existing.end)
    }

    /// The inputs' row that has this number.
    fn grid_row(&self, row: usize) -> usize {
        let (Window { origin, size }, row) = (self.pass.window, self.top + row as isize);
        let rows = size[1] as isize;
        origin[1] as usize + if (0..rows).contains(&row) { row } else { row.rem_euclid(rows) } as usize
    }

    fn read_inputs(&mut self, row: usize) {
        for (input, ring) in self.pass.inputs.iter().zip(&self.pass.layout.rings[0]) {
            let values =
                &input.row(self.grid_row(row))[self.pass.window.origin[0] as usize..][..self.columns];
            self.machine.arena[ring.row(row)..][..self.columns].copy_from_slice(values);
            self.extend(ring.row(row));
        }
    }

    fn write_outputs(&self, row: usize, row_of_band: usize, outputs: &mut [&mut [f32]]) {
        let rings = &self.pass.layout.rings[self.pass.steps.len() - 1][self.pass.tapes.plan.inputs..];
        for (output, ring) in outputs.iter_mut().zip(rings) {
            output[row_of_band * self.columns..][..self.columns]
                .copy_from_slice(&self.machine.arena[ring.row(row)..][..self.columns]);
        }
    }

    /// Runs one stage of one step, counting through all of them, on some rows.
    #[inline(always)]
    fn run_level<S: Simd>(&mut self, simd: S, level: usize, rows: Range<usize>) {
        let stages = &self.pass.tapes.stages;
        let (step, tape) = (level / stages.len(), &stages[level % stages.len()]);
        for row in rows {
            let grid_row = self.grid_row(row);
            self.numbers[step][Number::ROW.0 as usize] = grid_row as f32;
            self.locate(tape, step, row);
            let (numbers, given) = (&*self.numbers[step], &self.pass.steps[step]);
            self.machine.run(simd, Job { tape: &tape.instructions, numbers, given, row: grid_row });
            for &plane in &tape.writes {
                self.extend(self.pass.layout.rings[step][plane].row(row));
            }
        }
    }

    /// Tells the machine where a tape's places are for one row.
    #[inline(always)]
    fn locate(&mut self, tape: &Tape, step: usize, row: usize) {
        let (layout, beyond, existing) = (&self.pass.layout, self.pass.tapes.plan.beyond, &self.existing);
        let rings = &*layout.rings[step];
        self.machine.addresses.resize(tape.places.len(), Address::fixed(0));
        for (address, place) in self.machine.addresses.iter_mut().zip(&tape.places) {
            *address = match *place {
                Place::Columns => Address::along(layout.columns),
                Place::Temporary(index) => Address::fixed(layout.temporaries + index * WIDEST_TILE),
                Place::Plane(plane, [across, down]) => {
                    let row = row.wrapping_add_signed(down as isize);
                    let first = match beyond {
                        _ if existing.contains(&row) => rings[plane].row(row),
                        Beyond::Fixed => layout.zeros,
                        _ => rings[plane].row(row.clamp(existing.start, existing.end - 1)),
                    };
                    Address::along(first.wrapping_add_signed(across as isize))
                }
            };
        }
    }

    /// Writes what lies beyond the ends of the row that starts here into its padding.
    #[inline(always)]
    fn extend(&mut self, first: usize) {
        let (arena, last) = (&mut *self.machine.arena, first + self.columns - 1);
        for away in 1..=self.pass.sideways {
            (arena[first - away], arena[last + away]) = match self.pass.tapes.plan.beyond {
                // In a very short row, these are cells of the padding that have just been written.
                Beyond::Wrap => (arena[last + 1 - away], arena[first + away - 1]),
                Beyond::Fixed => (0.0, 0.0),
                Beyond::Free => (arena[first], arena[last]),
            };
        }
    }
}
