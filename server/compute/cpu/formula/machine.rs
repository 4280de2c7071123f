//! Runs a tape along one row, a tile of cells at a time. Its twin is the WGSL that `gpu/formula` writes.

use fearless_simd::prelude::*;

use super::slow;
use super::tape::{Instruction, Source};
use super::tile::{Address, Memory, each_vector, settle, store, vector};
use crate::compute::kernels::formula::Given;

/// The most cells in a tile, and a multiple of the cells in the last tile of a row.
pub const WIDEST_TILE: usize = 256;
pub const LAST_TILE: usize = 64;

pub struct Machine<'a> {
    pub arena: &'a mut [f32],
    /// Of the tape's places.
    pub addresses: Vec<Address>,
    /// A bit for each guarded output that has.
    pub overflowed: u32,
    columns: usize,
    /// The operands of work that is not done on registers, of which the first becomes the result.
    spilled: [[f32; WIDEST_TILE]; 2],
}

/// One row's work.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub tape: &'a [Instruction],
    pub numbers: &'a [f32],
    pub given: &'a Given,
    pub row: usize,
}

impl<'a> Machine<'a> {
    pub fn new(arena: &'a mut [f32], columns: usize) -> Self {
        Self { arena, addresses: Vec::new(), overflowed: 0, columns, spilled: [[0.0; WIDEST_TILE]; 2] }
    }

    /// The accumulator takes half of the registers, for as long as the row fills it.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, job: Job) {
        if S::f32s::LEN == 16 {
            let column = self.run_tiles::<S, 16>(simd, job, 0, self.columns.saturating_sub(3 * LAST_TILE));
            self.run_tiles::<S, 4>(simd, job, column, self.columns);
        } else {
            self.run_tiles::<S, 8>(simd, job, 0, self.columns);
        }
    }

    /// Runs the tiles that start from `first` on and before `end`, and says where the last one ends.
    #[inline(always)]
    fn run_tiles<S: Simd, const N: usize>(&mut self, simd: S, job: Job, first: usize, end: usize) -> usize {
        let (arena, addresses, numbers) = (&mut *self.arena, &*self.addresses, job.numbers);
        let mut memory = Memory::<S, N> { simd, arena, addresses, numbers, column: first as u32 };
        let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
        let mut held = [zero; N];
        // Sets the accumulator from itself and a tile, a number, or whichever of them a source is.
        macro_rules! with {
            (tile $at:expr, |$a:ident, $b:ident| $result:expr) => {{
                let cells = memory.cells($at);
                each_vector!(index => held[index] = { let ($a, $b) = (held[index], vector(simd, cells, index)); $result });
            }};
            (number $number:expr, |$a:ident, $b:ident| $result:expr) => {{
                let $b = memory.splat($number);
                each_vector!(index => held[index] = { let $a = held[index]; $result });
            }};
            ($source:expr, |$a:ident, $b:ident| $result:expr) => {
                match $source {
                    Source::Tile(at) => with!(tile at, |$a, $b| $result),
                    Source::Number(number) => with!(number number, |$a, $b| $result),
                }
            };
        }
        macro_rules! around {
            ($rows:expr, $update:expr) => {
                memory.laplace(
                    $rows,
                    &mut held,
                    #[inline(always)]
                    $update,
                )
            };
        }
        macro_rules! settle_as {
            ($at:expr, $output:expr) => {{
                let left = self.columns - memory.column as usize;
                if settle(simd, &held, memory.cells($at), left) {
                    self.overflowed |= 1 << $output;
                }
                held = [zero; N];
            }};
        }
        while (memory.column as usize) < end {
            for instruction in job.tape {
                match *instruction {
                    Instruction::Load(source) => with!(source, |_a, b| b),
                    Instruction::Store(at) => store(&held, memory.cells(at)),
                    Instruction::Settle(at, output) => settle_as!(at, output),
                    Instruction::Advance(factor, from, at, output) => {
                        let factor = memory.splat(factor);
                        with!(tile from, |a, b| a * factor + b);
                        settle_as!(at, output);
                    }
                    Instruction::Exchange(to, from) => {
                        store(&held, memory.cells(to));
                        with!(tile from, |_a, b| b);
                    }
                    Instruction::LoadSquare(at) => with!(tile at, |_a, b| b * b),
                    Instruction::Add(source) => with!(source, |a, b| a + b),
                    Instruction::Subtract(source) => with!(source, |a, b| a - b),
                    Instruction::SubtractFrom(source) => with!(source, |a, b| b - a),
                    Instruction::Multiply(source) => with!(source, |a, b| a * b),
                    Instruction::Divide(source) => with!(source, |a, b| a / b),
                    Instruction::DivideInto(source) => with!(source, |a, b| b / a),
                    Instruction::Min(source) => with!(source, |a, b| b.simd_lt(a).select(b, a)),
                    Instruction::Max(source) => with!(source, |a, b| b.simd_gt(a).select(b, a)),
                    Instruction::Less(source) => with!(source, |a, b| a.simd_lt(b).select(one, zero)),
                    Instruction::Greater(source) => with!(source, |a, b| a.simd_gt(b).select(one, zero)),
                    Instruction::Square => each_vector!(index => held[index] = held[index] * held[index]),
                    Instruction::Abs => each_vector!(index => held[index] = held[index].abs()),
                    Instruction::ScaleAndAdd(factor, at) => {
                        let factor = memory.splat(factor);
                        with!(tile at, |a, b| a * factor + b);
                    }
                    Instruction::AddScaled(at, factor) => {
                        let factor = memory.splat(factor);
                        with!(tile at, |a, b| a + b * factor);
                    }
                    Instruction::Blend(own, at, other) => {
                        let (own, other) = (memory.splat(own), memory.splat(other));
                        with!(tile at, |a, b| a * own + b * other);
                    }
                    Instruction::Laplace(rows) => around!(rows, |_a, _cell, laplace| laplace),
                    Instruction::BlendLaplace(own, rows, other) => {
                        let (own, other) = (memory.splat(own), memory.splat(other));
                        around!(rows, |a, _cell, laplace| a * own + laplace * other);
                    }
                    Instruction::Diffuse(rows, [spread, reaction, own, constant], at, output) => {
                        let (spread, reaction) = (memory.splat(spread), memory.splat(reaction));
                        let (own, constant) = (memory.splat(own), memory.splat(constant));
                        around!(rows, |a, cell, laplace| {
                            cell + laplace.mul_add(spread, a.mul_add(reaction, cell.mul_add(own, constant)))
                        });
                        settle_as!(at, output);
                    }
                    Instruction::Slow(work, other) => {
                        let [first, second] = &mut self.spilled;
                        store(&held, first);
                        if let Some(source) = other {
                            with!(source, |_a, b| b);
                            store(&held, second);
                        }
                        let cell = job.row * self.columns + memory.column as usize;
                        let width = Memory::<S, N>::WIDTH;
                        slow::run(simd, work, &mut first[..width], &mut second[..width], job.given, cell);
                        each_vector!(index => held[index] = vector(simd, first, index));
                    }
                    Instruction::Select(first, second) => {
                        let (first, second) = (memory.tile(first), memory.tile(second));
                        each_vector!(index => held[index] = held[index].simd_eq(zero).select(second[index], first[index]));
                    }
                }
            }
            memory.column += Memory::<S, N>::WIDTH as u32;
        }
        memory.column as usize
    }
}
