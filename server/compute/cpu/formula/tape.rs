//! A plan's stages as instructions for a machine with one accumulator.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::assembler::Assembler;
use crate::device::COUNTS;
use crate::expression::{Binary, Plan, Unary};

pub struct Tapes {
    pub plan: Plan,
    /// One for each stage.
    pub stages: Vec<Tape>,
}

#[derive(Default)]
pub struct Tape {
    pub instructions: Vec<Instruction>,
    /// What the instructions read and write.
    pub places: Vec<Place>,
    pub temporaries: usize,
    /// Each plane that it reads, with the most columns and rows away that it does.
    pub reads: Vec<(usize, [usize; 2])>,
    pub writes: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Plane(usize, [i32; 2]),
    Columns,
    /// One tile of cells.
    Temporary(usize),
}

/// An index into [`Tape::places`].
pub type At = u32;

/// An index into the list that [`numbers`] makes.
#[derive(Clone, Copy, PartialEq)]
pub struct Number(pub u32);

#[derive(Clone, Copy)]
pub enum Source {
    Tile(At),
    Number(Number),
}

/// Each works on the accumulator, which is the first operand of those that take two.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Instruction {
    Load(Source),
    Store(At),
    /// Stores it as the guarded output with this number.
    Settle(At, u32),
    /// `ScaleAndAdd` and then `Settle`, with which a step in time ends.
    Advance(Number, At, At, u32),
    /// `Store` and then `Load`.
    Exchange(At, At),
    /// `Load` and then `Square`.
    LoadSquare(At),
    Add(Source),
    Subtract(Source),
    SubtractFrom(Source),
    Multiply(Source),
    Divide(Source),
    DivideInto(Source),
    Min(Source),
    Max(Source),
    Less(Source),
    Greater(Source),
    Square,
    Abs,
    ScaleAndAdd(Number, At),
    AddScaled(At, Number),
    /// The accumulator times the first number, plus the tile times the second.
    Blend(Number, At, Number),
    /// Loads it from the rows above, of and below the cell.
    Laplace([At; 3]),
    /// Like `Blend`, with such a Laplacian for the tile.
    BlendLaplace(Number, [At; 3], Number),
    /// Settles the cell, plus three numbers times its Laplacian, the accumulator and the cell, plus a fourth.
    Diffuse([At; 3], [Number; 4], At, u32),
    /// The first where the accumulator is not 0, else the second.
    Select(Source, Source),
    Slow(Slow, Option<Source>),
}

#[derive(Clone, Copy)]
pub enum Slow {
    Unary(Unary),
    Binary(Binary),
    /// With the accumulator as the second operand.
    Reversed(Binary),
    Noise,
    Random(u32),
}

impl Number {
    /// Whoever runs a tape keeps it up to date.
    pub const ROW: Self = Self(2);
    pub const ONE: Self = Self(0);

    pub fn uniform(index: usize) -> Self {
        Self(4 + 2 * index as u32)
    }

    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// 1, the row and the uniforms, each followed by its negative.
pub fn numbers(uniforms: &[f32]) -> Vec<f32> {
    [1.0, 0.0].iter().chain(uniforms).flat_map(|&value| [value, -value]).collect()
}

impl Tapes {
    /// Compiles a plan, unless someone still holds the tapes of an equal one.
    pub fn of(plan: &Plan) -> Arc<Self> {
        static CACHE: Mutex<Vec<Weak<Tapes>>> = Mutex::new(Vec::new());
        if let Some(tapes) = CACHE.lock().iter().filter_map(Weak::upgrade).find(|tapes| tapes.plan == *plan) {
            return tapes;
        }
        COUNTS.programs.fetch_add(1, Relaxed);
        let stages = plan.stages.iter().map(|stage| Assembler::assemble(plan, stage)).collect();
        let (tapes, mut cache) = (Arc::new(Self { plan: plan.clone(), stages }), CACHE.lock());
        cache.retain(|tapes| tapes.strong_count() > 0);
        cache.push(Arc::downgrade(&tapes));
        tapes
    }
}
