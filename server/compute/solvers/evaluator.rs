//! A compiled program, which works out fields from fields.

use std::rc::Rc;

use super::Guard;
use crate::base::{Error, Result, limits};
use crate::compute::cpu::formula::CpuFormula;
use crate::compute::gpu::formula::GpuFormula;
use crate::compute::kernels::formula::{Given, Window};
use crate::compute::{Field, Fitted, Workspace};
use crate::device::Recorder;
use crate::expression::Program;

/// The native kernel looks whether it is cancelled after about this many additions: a tenth of a second.
const WORK_BETWEEN_LOOKS: u64 = 4 << 30;

pub struct Evaluator {
    pub program: Program,
    twin: Twin,
    /// Fields for the native kernel to write in turn with those that it advances.
    spare: Vec<Field>,
    workspace: Workspace,
}

enum Twin {
    Cpu(CpuFormula),
    Gpu(GpuFormula),
}

impl Evaluator {
    /// Compiles it, unless one that differs only in its numbers is still in use.
    pub fn new(workspace: &Workspace, program: Program) -> Result<Self> {
        let twin = GpuFormula::new(workspace, &program.plan)?
            .map_or_else(|| Twin::Cpu(CpuFormula::new(&program.plan, &workspace.account)), Twin::Gpu);
        Ok(Self { program, twin, spare: Vec::new(), workspace: workspace.clone() })
    }

    /// Refuses a program that would take too long to run so many times on a grid.
    pub fn check_work(program: &Program, size: [u32; 2], times: u32) -> Result<()> {
        let (work, most) = (program.work(size) as f64 * f64::from(times), limits().formula_work as f64);
        if work <= most {
            return Ok(());
        }
        let message = format!(
            "the formulas take {work:.1e} operations at a time, and the limit is {most:e}; use fewer cells or steps"
        );
        Err(Error::invalid(message).hint("--max-formula-work"))
    }

    /// The most memory that a run on a grid of this size takes beside its inputs.
    pub fn bytes(&self, size: [u32; 2]) -> u64 {
        let plan = &self.program.plan;
        match &self.twin {
            Twin::Cpu(cpu) => plan.outputs as u64 * Field::bytes(size) + cpu.bytes(size),
            Twin::Gpu(_) => (plan.planes - plan.inputs) as u64 * Field::bytes(size),
        }
    }

    /// `None` if it runs natively.
    pub(super) fn recorder(&self) -> Option<Rc<Recorder>> {
        self.workspace.recorder.clone().filter(|_| matches!(self.twin, Twin::Gpu(_)))
    }

    /// Frees the memory that it works in, until it runs again.
    pub fn release_memory(&mut self) {
        if let Twin::Cpu(cpu) = &mut self.twin {
            cpu.release_memory();
        }
    }

    /// Runs a program that has one output, and tells the `guard` if that overflows. It fails only if the
    /// workspace is cancelled.
    pub fn evaluate(
        &mut self,
        window: Window,
        inputs: &[Fitted],
        given: &Given,
        guard: Option<&mut Guard>,
    ) -> Result<Field> {
        match &mut self.twin {
            Twin::Cpu(cpu) => {
                let (output, overflowed) = cpu.evaluate(window, inputs, given);
                guard.into_iter().for_each(|guard| guard.note(overflowed));
                Ok(Field::of(&self.workspace, output))
            }
            Twin::Gpu(gpu) => {
                let inputs = inputs.iter().map(|field| &**field);
                let outputs = gpu.run(window, inputs, given, guard.as_deref().and_then(Guard::buffer));
                outputs
                    .and_then(|mut outputs| outputs.pop())
                    .ok_or_else(|| Error::conflict("it was cancelled"))
            }
        }
    }

    /// Runs a repeating program on `state` and its `others`, once for each of `steps`, unless the guard
    /// has stopped it. Says how many it took, which is fewer only if the workspace was cancelled.
    pub(super) fn advance(
        &mut self,
        state: &mut [Field],
        others: &[Fitted],
        steps: &[Given],
        guard: &mut Guard,
    ) -> usize {
        let (window, mut taken) = (Window::whole(state[0].size()), 0);
        match &mut self.twin {
            Twin::Cpu(_) if guard.read_stop().is_some() => return steps.len(),
            Twin::Cpu(cpu) => {
                self.spare.resize_with(state.len(), || Field::filled(&self.workspace, window.size, 0.0));
                let at_once = WORK_BETWEEN_LOOKS.div_ceil(self.program.work(window.size));
                for steps in steps.chunks(at_once as usize).take_while(|_| !self.workspace.is_cancelled()) {
                    guard.note(cpu.repeat(state, &mut self.spare, others, steps));
                    taken += steps.len();
                }
            }
            Twin::Gpu(gpu) => {
                for given in steps {
                    let inputs = state.iter().chain(others.iter().map(|field| &**field));
                    let Some(mut outputs) = gpu.run(window, inputs, given, guard.buffer()) else { break };
                    state.swap_with_slice(&mut outputs);
                    taken += 1;
                }
            }
        }
        taken
    }
}
