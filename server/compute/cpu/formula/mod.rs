//! The native formula kernel: an interpreter that is nearly as fast as compiled loops.
//!
//! `assembler` compiles each stage for a machine with one accumulator, which `machine` keeps in eight vector
//! registers, so an instruction is decoded once for up to 128 cells. `sweep` runs all the stages of
//! several steps in one pass over memory, through the short rings of rows that `layout` plans.

mod assembler;
mod fusion;
mod layout;
mod machine;
mod math;
mod slow;
mod sweep;
mod tape;
#[cfg(test)]
mod tests;
mod tile;

use std::sync::Arc;

use fearless_simd::Level;
use layout::Layout;
use rayon::prelude::*;
use sweep::{Band, Pass};
use tape::Tapes;

use crate::base::Grid;
use crate::base::budget::{Account, Lease};
use crate::compute::field::RowsRef;
use crate::compute::kernels::formula::{Given, Window};
use crate::compute::{Field, Fitted};
use crate::expression::Plan;

/// Less work than this, in additions, is over before another thread would wake.
const WORK_WORTH_THREADS: u64 = 6 << 20;

pub struct CpuFormula {
    tapes: Arc<Tapes>,
    /// The memory that each thread works in.
    arenas: Vec<Vec<f32>>,
    lease: Lease,
}

impl CpuFormula {
    pub fn new(plan: &Plan, account: &Account) -> Self {
        Self { tapes: Tapes::of(plan), arenas: Vec::new(), lease: account.record(0) }
    }

    /// The most memory that it works in, for a grid of this size.
    pub fn bytes(&self, size: [u32; 2]) -> u64 {
        let bands = Layout::bands(&self.tapes, size);
        let layout = Layout::new(&self.tapes, size, Layout::depth(&self.tapes, size, bands));
        (bands * layout.floats * size_of::<f32>()) as u64
    }

    pub fn release_memory(&mut self) {
        self.arenas.clear();
        self.lease.record(0);
    }

    /// Runs a plan that has one output. Gives that, and its bit if it overflowed.
    pub fn evaluate(&mut self, window: Window, inputs: &[Fitted], given: &Given) -> (Grid, u32) {
        let inputs: Vec<_> = inputs.iter().map(|field| field.rows()).collect();
        let (mut output, steps) = (Grid::filled(window.size, 0.0), std::slice::from_ref(given));
        let bands = self.prepare(window.size, 1).0;
        let overflowed =
            pass(&self.tapes, &mut self.arenas[..bands], window, &inputs, steps, &mut [&mut output]);
        (output, overflowed)
    }

    /// Runs once for each of `steps`, on `state` and then on its own outputs, which end up in `state`.
    /// `spare` are as many fields to work in. Gives the outputs that overflowed.
    pub fn repeat(
        &mut self,
        state: &mut [Field],
        spare: &mut [Field],
        others: &[Fitted],
        steps: &[Given],
    ) -> u32 {
        let window = Window::whole(state[0].size());
        let (bands, depth) = self.prepare(window.size, steps.len());
        let others: Vec<_> = others.iter().map(|field| field.rows()).collect();
        let [mut from, mut to] = [&mut *state, &mut *spare]
            .map(|fields| fields.iter_mut().map(Field::grid_mut).collect::<Vec<_>>());
        let (tapes, arenas) = (&*self.tapes, &mut self.arenas[..bands]);
        let mut all_passes = || {
            steps.chunks(depth).fold(0, |overflowed, steps| {
                let inputs: Vec<_> =
                    from.iter().map(|grid| RowsRef::of(grid)).chain(others.clone()).collect();
                let now = pass(tapes, arenas, window, &inputs, steps, &mut to);
                from.iter_mut().zip(&mut to).for_each(|(from, to)| std::mem::swap(*from, *to));
                overflowed | now
            })
        };
        // Staying inside the pool saves a sleep and a wake-up per pass.
        if bands > 1 { rayon::scope(|_| all_passes()) } else { all_passes() }
    }

    /// Makes room for so many steps, and says in how many bands they run, and how many in a pass.
    fn prepare(&mut self, size: [u32; 2], steps: usize) -> (usize, usize) {
        let work = (Grid::cells(size) * steps) as u64 * self.tapes.plan.cost();
        let bands = if work < WORK_WORTH_THREADS { 1 } else { Layout::bands(&self.tapes, size) };
        let most = Layout::depth(&self.tapes, size, bands);
        self.arenas.resize(self.arenas.len().max(bands), Vec::new());
        if bands == self.arenas.len() && self.arenas[bands - 1].is_empty() {
            self.lease.record(self.bytes(size));
        }
        (bands, steps.div_ceil(steps.div_ceil(most)))
    }
}

/// Takes some steps in one pass over the grid, with a band of rows for each arena.
fn pass(
    tapes: &Tapes,
    arenas: &mut [Vec<f32>],
    window: Window,
    inputs: &[RowsRef],
    steps: &[Given],
    outputs: &mut [&mut Grid],
) -> u32 {
    let ([columns, rows], count) = (window.size.map(|side| side as usize), arenas.len());
    let pass = Pass::new(tapes, window, inputs, steps);
    let mut rest: Vec<&mut [f32]> = outputs.iter_mut().map(|grid| &mut *grid.values).collect();
    let bands = arenas.iter_mut().enumerate().map(|(band, arena)| {
        let rows = band * rows / count..(band + 1) * rows / count;
        let outputs =
            rest.iter_mut().map(|rest| rest.split_off_mut(..rows.len() * columns).unwrap_or_default());
        Band { outputs: outputs.collect(), rows, arena }
    });
    if count == 1 {
        return bands.map(|band| pass.sweep(Level::new(), band)).sum();
    }
    bands
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(|band| pass.sweep(Level::new(), band))
        .reduce(|| 0, |a, b| a | b)
}
