//! The margin of open edges, laid out for the native wave kernel.
//!
//! Its rows above and below the grid are rows like any other. The flanks of each row lie in that row's
//! padding while the kernel runs, and here otherwise.

use super::wave::{Memory, Row};
use crate::base::budget::{Account, Lease};
use crate::compute::field::{PAD, Rows};
use crate::compute::kernels::drive::{Drive, Span};
use crate::compute::kernels::margin::{DEPTH, Margin, MarginCell};

/// The heights to the left of a row, and to the right.
type Flanks = [[f32; DEPTH]; 2];

pub struct CpuMargin {
    pub shape: Margin,
    /// Now, and one substep ago.
    pub moments: [Moment; 2],
    _lease: Lease,
}

pub struct Moment {
    shape: Margin,
    /// The rows above the grid, and then those below it.
    ends: Rows,
    /// Of every row, from the top of the margin.
    flanks: Vec<Flanks>,
    /// Each row has the two flanks' along it. Those of `ends` go on with the flanks' and then each other
    /// vector's across it.
    memories: Vec<Memory>,
}

impl CpuMargin {
    pub fn new(shape: Margin, account: &Account) -> Self {
        Self { shape, moments: [(); 2].map(|()| Moment::new(shape)), _lease: account.record(shape.bytes()) }
    }

    pub fn read(&self) -> Vec<MarginCell> {
        let [now, before] = &self.moments;
        let memory = |cell, axis| {
            now.find_memory(cell, axis)
                .map_or([0.0; 3], |(index, lane)| now.memories[index].0.map(|part| part[lane]))
        };
        let cell = |cell| MarginCell {
            height: now.height(cell),
            previous: before.height(cell),
            memory: [0, 1].map(|axis| memory(cell, axis)),
        };
        self.shape.cells().map(cell).collect()
    }

    pub fn write(&mut self, cells: &[MarginCell]) {
        let [now, before] = &mut self.moments;
        for (cell, state) in self.shape.cells().zip(cells) {
            (*now.height_mut(cell), *before.height_mut(cell)) = (state.height, state.previous);
            for (axis, memory) in state.memory.into_iter().enumerate() {
                let Some((index, lane)) = now.find_memory(cell, axis) else { continue };
                now.memories[index].0.iter_mut().zip(memory).for_each(|(part, value)| part[lane] = value);
            }
        }
    }

    /// Drives the cells that carry on from each of these single nodes.
    pub fn drive(&mut self, border: &[Span], drive_of: impl Fn(&Span) -> Drive) {
        for node in border {
            let drive = drive_of(node);
            self.shape.beyond(node.first).for_each(|cell| {
                let height = self.moments[0].height_mut(cell);
                *height = drive.apply(*height);
            });
        }
    }
}

impl Moment {
    fn new(shape: Margin) -> Self {
        let ([columns, rows], down) = (shape.0, shape.depths()[1] as u32);
        let mut moment = Self {
            shape,
            ends: Rows::zeroed([columns, 2 * down]),
            flanks: vec![Default::default(); (rows + 2 * down) as usize],
            memories: Vec::new(),
        };
        moment.memories = vec![Memory::default(); moment.first_memory(moment.flanks.len())];
        moment
    }

    /// The grid's rows between its own, each with its flanks. [`Moment::take_back`] must follow.
    pub fn lend<'a>(&'a mut self, grid: &'a mut Rows) -> Vec<Row<'a>> {
        let firsts: Vec<_> = (0..=self.flanks.len()).map(|row| self.first_memory(row)).collect();
        let (shape, mut memories) = (self.shape, &mut self.memories[..]);
        let rows = all_rows(&mut self.ends, grid).zip(&self.flanks).zip(firsts.windows(2));
        let row = |((cells, flanks), firsts): ((&'a mut [f32], &Flanks), &[usize])| {
            set_flanks(shape, cells, flanks);
            Row { cells, memories: memories.split_off_mut(..firsts[1] - firsts[0]).unwrap_or_default() }
        };
        rows.map(row).collect()
    }

    /// Leaves the padding as it was.
    pub fn take_back(&mut self, grid: &mut Rows) {
        let end = PAD + self.shape.0[0] as usize;
        for (cells, [left, right]) in all_rows(&mut self.ends, grid).zip(&mut self.flanks) {
            left.copy_from_slice(&cells[PAD - DEPTH..PAD]);
            right.copy_from_slice(&cells[end..][..DEPTH]);
            cells[..PAD].fill(0.0);
            cells[end..][..PAD].fill(0.0);
        }
    }

    /// Where the memories of a row start, counted from the top of the margin.
    fn first_memory(&self, row: usize) -> usize {
        let ([columns, rows], down) =
            (self.shape.0.map(|side| side as usize), self.shape.depths()[1] as usize);
        2 * row + (row - row.saturating_sub(down).min(rows)) * (2 + columns.div_ceil(DEPTH))
    }

    fn row_of(&self, cell: [i32; 2]) -> usize {
        (cell[1] + self.shape.depths()[1]) as usize
    }

    fn place_in_ends(&self, cell: [i32; 2]) -> [u32; 2] {
        [cell[0] as u32, self.shape.lane(cell, 1).unwrap_or(0) as u32]
    }

    fn height(&self, cell: [i32; 2]) -> f32 {
        match self.shape.lane(cell, 0) {
            Some(lane) => self.flanks[self.row_of(cell)].as_flattened()[lane],
            None => self.ends.at(self.place_in_ends(cell)),
        }
    }

    #[inline]
    fn height_mut(&mut self, cell: [i32; 2]) -> &mut f32 {
        match (self.shape.lane(cell, 0), self.row_of(cell)) {
            (Some(lane), row) => &mut self.flanks[row].as_flattened_mut()[lane],
            (None, _) => self.ends.at_mut(self.place_in_ends(cell)),
        }
    }

    /// Its index and its lane there; `None` along an axis on which the cell lies within the grid.
    fn find_memory(&self, cell: [i32; 2], axis: usize) -> Option<(usize, usize)> {
        self.shape.lane(cell, axis)?;
        let lane = self.shape.lane(cell, 0).unwrap_or_else(|| 2 * DEPTH + cell[0] as usize);
        Some((self.first_memory(self.row_of(cell)) + 2 * axis + lane / DEPTH, lane % DEPTH))
    }
}

fn all_rows<'a>(ends: &'a mut Rows, grid: &'a mut Rows) -> impl Iterator<Item = &'a mut [f32]> {
    let mut above: Vec<_> = ends.padded_mut().collect();
    let below = above.split_off(above.len() / 2);
    above.into_iter().chain(grid.padded_mut()).chain(below)
}

/// Puts a row's flanks in its padding, and beyond them what makes the outer wall free.
#[inline(always)]
pub fn set_flanks(shape: Margin, cells: &mut [f32], [left, right]: &Flanks) {
    let end = PAD + shape.0[0] as usize;
    if shape.depths()[0] == 0 {
        (cells[PAD - 1], cells[end]) = (cells[PAD], cells[PAD]);
        return;
    }
    cells[PAD - DEPTH..PAD].copy_from_slice(left);
    cells[end..][..DEPTH].copy_from_slice(right);
    (cells[PAD - DEPTH - 1], cells[end + DEPTH]) = (left[0], right[DEPTH - 1]);
}
