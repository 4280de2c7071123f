//! Compiles a stage into a tape.

use super::fusion::{Fused, fuse};
use super::tape::{At, Instruction, Number, Place, Slow, Source, Tape};
use crate::expression::{Binary, Operand, Plan, Stage, Unary, Work};

pub struct Assembler {
    tape: Tape,
    /// How often each step's result will still be read.
    uses: Vec<usize>,
    /// Where each step's result is kept, if it is.
    homes: Vec<Option<Place>>,
    /// The step whose result is in the accumulator.
    held: Option<usize>,
    free: Vec<usize>,
}

impl Assembler {
    pub fn assemble(plan: &Plan, stage: &Stage) -> Tape {
        let mut uses = vec![0; stage.steps.len()];
        for operand in stage.steps.iter().flat_map(|step| step.work.operands()) {
            if let Operand::Step(step) = operand {
                uses[step] += 1;
            }
        }
        let (fused, homes) = (fuse(plan, stage, &uses), vec![None; uses.len()]);
        let mut assembler = Self { tape: Tape::default(), uses, homes, held: None, free: Vec::new() };
        for (index, (fused, step)) in fused.into_iter().zip(&stage.steps).enumerate() {
            match fused {
                Fused::Plain(work) => assembler.plain(work),
                Fused::Blend(terms) => assembler.blend(terms),
                Fused::BlendLaplace((other, own), (plane, factor)) => {
                    assembler.load(other);
                    let rows = assembler.rows_around(plane);
                    assembler.push(Instruction::BlendLaplace(own, rows, factor));
                }
                Fused::Diffuse(_, reaction, _) => assembler.load(reaction),
                Fused::Gone => continue,
            }
            assembler.held = Some(index);
            if let Some(plane) = step.plane {
                let (home, output) =
                    (Place::Plane(plane, [0, 0]), plan.output(plane).filter(|_| plan.is_guarded));
                let at = assembler.at(home);
                let instruction = match (output, fused) {
                    (Some(output), Fused::Diffuse(plane, _, numbers)) => {
                        Instruction::Diffuse(assembler.rows_around(plane), numbers, at, output as u32)
                    }
                    (Some(output), _) => Instruction::Settle(at, output as u32),
                    (None, _) => Instruction::Store(at),
                };
                assembler.push(instruction);
                assembler.homes[index] = Some(home);
                assembler.tape.writes.push(plane);
            }
        }
        let mut tape = assembler.tape;
        for (plane, offset) in stage.reads() {
            let reach = offset.map(|along| along.unsigned_abs() as usize);
            match tape.reads.iter_mut().find(|(known, _)| *known == plane) {
                Some((_, most)) => *most = [0, 1].map(|axis| most[axis].max(reach[axis])),
                None => tape.reads.push((plane, reach)),
            }
        }
        tape
    }

    fn plain(&mut self, work: Work) {
        let instruction = match work {
            Work::Copy(a) => return self.load(a),
            Work::Random(number) => {
                self.keep_held();
                Instruction::Slow(Slow::Random(number), None)
            }
            Work::Laplace(plane) => {
                self.keep_held();
                Instruction::Laplace(self.rows_around(plane))
            }
            Work::Unary(operator, a) => {
                self.load(a);
                if operator == Unary::Abs {
                    Instruction::Abs
                } else {
                    Instruction::Slow(Slow::Unary(operator), None)
                }
            }
            Work::Noise(x, y) => Instruction::Slow(Slow::Noise, Some(self.pair(x, y))),
            Work::Select(condition, a, b) => Instruction::Select(self.pair(condition, a), self.source(b)),
            Work::Binary(Binary::Multiply, a, b) if a == b => {
                self.spend(a);
                self.load(a);
                Instruction::Square
            }
            Work::Binary(operator, a, b) => {
                let is_reversed = self.is_held(b) || (matches!(a, Operand::Uniform(_)) && !self.is_held(a));
                let other = if is_reversed { self.pair(b, a) } else { self.pair(a, b) };
                match (operator, is_reversed) {
                    (Binary::Add, _) => Instruction::Add(other),
                    (Binary::Multiply, _) => Instruction::Multiply(other),
                    (Binary::Subtract, false) => Instruction::Subtract(other),
                    (Binary::Subtract, true) => Instruction::SubtractFrom(other),
                    (Binary::Divide, false) => Instruction::Divide(other),
                    (Binary::Divide, true) => Instruction::DivideInto(other),
                    (Binary::Min, false) => Instruction::Min(other),
                    (Binary::Max, false) => Instruction::Max(other),
                    (Binary::Less, false) => Instruction::Less(other),
                    (Binary::Less, true) => Instruction::Greater(other),
                    (_, false) => Instruction::Slow(Slow::Binary(operator), Some(other)),
                    (_, true) => Instruction::Slow(Slow::Reversed(operator), Some(other)),
                }
            }
        };
        self.push(instruction);
    }

    fn blend(&mut self, mut terms: [(Operand, Number); 2]) {
        if self.is_held(terms[1].0) {
            terms.reverse();
        }
        let Source::Tile(other) = self.pair(terms[0].0, terms[1].0) else {
            unreachable!("only tiles are blended")
        };
        self.push(match terms.map(|(_, factor)| factor) {
            [own, Number::ONE] => Instruction::ScaleAndAdd(own, other),
            [Number::ONE, factor] => Instruction::AddScaled(other, factor),
            [own, factor] => Instruction::Blend(own, other, factor),
        });
    }

    /// Brings the first into the accumulator, and says where the second is.
    fn pair(&mut self, first: Operand, second: Operand) -> Source {
        self.load(first);
        self.source(second)
    }

    fn load(&mut self, operand: Operand) {
        if self.is_held(operand) {
            self.spend(operand);
            self.keep_held();
        } else {
            self.keep_held();
            let source = self.source(operand);
            self.push(Instruction::Load(source));
        }
    }

    /// Stores what the accumulator holds, if that is needed again.
    fn keep_held(&mut self) {
        if let Some(step) = self.held.take().filter(|&step| self.uses[step] > 0 && self.homes[step].is_none())
        {
            let home = Place::Temporary(self.free.pop().unwrap_or_else(|| {
                self.tape.temporaries += 1;
                self.tape.temporaries - 1
            }));
            let at = self.at(home);
            self.push(Instruction::Store(at));
            self.homes[step] = Some(home);
        }
    }

    fn source(&mut self, operand: Operand) -> Source {
        let place = match operand {
            Operand::Uniform(index) => return Source::Number(Number::uniform(index)),
            Operand::Row => return Source::Number(Number::ROW),
            Operand::Column => Place::Columns,
            Operand::Plane(plane, offset) => Place::Plane(plane, offset),
            Operand::Step(step) => self.homes[step].expect("a result that is needed again has been kept"),
        };
        self.spend(operand);
        Source::Tile(self.at(place))
    }

    /// Counts one use of an operand, and frees its temporary after the last.
    fn spend(&mut self, operand: Operand) {
        if let Operand::Step(step) = operand {
            self.uses[step] -= 1;
            if let (0, Some(Place::Temporary(temporary))) = (self.uses[step], self.homes[step]) {
                self.free.push(temporary);
            }
        }
    }

    fn is_held(&self, operand: Operand) -> bool {
        self.held.map(Operand::Step) == Some(operand)
    }

    fn rows_around(&mut self, plane: usize) -> [At; 3] {
        [-1, 0, 1].map(|down| self.at(Place::Plane(plane, [0, down])))
    }

    fn at(&mut self, place: Place) -> At {
        let places = &mut self.tape.places;
        places.iter().position(|known| *known == place).unwrap_or_else(|| {
            places.push(place);
            places.len() - 1
        }) as At
    }

    /// Decoding costs as much as most work, so the commonest pairs become one.
    fn push(&mut self, instruction: Instruction) {
        use Instruction::{Advance, Exchange, Load, LoadSquare, ScaleAndAdd, Settle, Square, Store};
        let instructions = &mut self.tape.instructions;
        let both = match (instructions.last(), instruction) {
            (Some(&ScaleAndAdd(factor, from)), Settle(at, output)) => Advance(factor, from, at, output),
            (Some(&Store(to)), Load(Source::Tile(from))) => Exchange(to, from),
            (Some(&Load(Source::Tile(at))), Square) => LoadSquare(at),
            _ => return instructions.push(instruction),
        };
        instructions.pop();
        instructions.push(both);
    }
}
