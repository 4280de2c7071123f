//! The work on cells, in the form that both backends compile. It holds no number of any formula, so
//! formulas that differ only in those share a plan.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Binary, Unary};

/// What a neighbour reads beyond the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Beyond {
    /// The opposite side.
    #[default]
    Wrap = 0,
    /// 0.
    Fixed = 1,
    /// The nearest cell.
    Free = 2,
}

/// It works on planes, which are grids by number: its inputs, then its outputs, then those that carry
/// values from one stage to a later one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub inputs: usize,
    pub outputs: usize,
    pub planes: usize,
    pub uniforms: usize,
    /// Each is finished for all cells before the next reads it. The last writes the outputs.
    pub stages: Vec<Stage>,
    pub beyond: Beyond,
    /// Whether the outputs are kept finite.
    pub is_guarded: bool,
    /// Whether the outputs are the next values of the first inputs.
    pub repeats: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stage {
    pub steps: Vec<Step>,
    /// About how many additions a cell of it is worth.
    pub cost: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub work: Work,
    /// The plane that its result is written to.
    pub plane: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    Copy(Operand),
    /// The number tells it from the other uses of `random`.
    Random(u32),
    Noise(Operand, Operand),
    Unary(Unary, Operand),
    Binary(Binary, Operand, Operand),
    /// A condition, the value where it holds, and the value elsewhere.
    Select(Operand, Operand, Operand),
    /// The four neighbours in a plane, less four times the cell.
    Laplace(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Uniform(usize),
    Column,
    Row,
    /// A plane, so many columns and rows away.
    Plane(usize, [i32; 2]),
    /// The result of an earlier step of the same stage.
    Step(usize),
}

impl Plan {
    /// Which output a plane is.
    pub fn output(&self, plane: usize) -> Option<usize> {
        plane.checked_sub(self.inputs).filter(|&output| output < self.outputs)
    }

    /// About how many additions a cell is worth.
    pub fn cost(&self) -> u64 {
        self.stages.iter().map(|stage| u64::from(stage.cost)).sum()
    }
}

impl Stage {
    /// Each plane that it reads, with the offset.
    pub fn reads(&self) -> impl Iterator<Item = (usize, [i32; 2])> {
        self.steps.iter().flat_map(|step| step.work.operands()).filter_map(|operand| match operand {
            Operand::Plane(plane, offset) => Some((plane, offset)),
            _ => None,
        })
    }
}

impl Work {
    pub fn operands(self) -> Vec<Operand> {
        match self {
            Self::Random(_) => Vec::new(),
            Self::Copy(a) | Self::Unary(_, a) => vec![a],
            Self::Noise(a, b) | Self::Binary(_, a, b) => vec![a, b],
            Self::Select(condition, a, b) => vec![condition, a, b],
            Self::Laplace(plane) => {
                [[-1, 0], [1, 0], [0, -1], [0, 1], [0, 0]].map(|offset| Operand::Plane(plane, offset)).into()
            }
        }
    }
}
