//! A formula that holds or pushes a patch of a wave surface, each node by its own value.
//!
//! Before a substep it is worked out over a window of the surface. After it, each node of some spans
//! rises by its value times its span's gain.

use super::surface::Twin;
use super::{Evaluator, Guard};
use crate::base::Result;
use crate::compute::kernels::drive::Span;
use crate::compute::kernels::formula::{Given, Overflow, Window};
use crate::compute::{Field, Fitted, Workspace, cpu, gpu};
use crate::expression::Program;

pub struct Patch {
    evaluator: Evaluator,
    window: Window,
    /// The `drive` of each is an index into `gains`.
    spans: Vec<Span>,
    /// Those of its nodes from which it carries on into a margin.
    border: Vec<Span>,
    gains: Vec<f32>,
    /// Both of those.
    on_device: Option<([gpu::surface::SpanLists; 2], Guard)>,
    /// Those of this substep.
    values: Option<Field>,
    /// What it was last given, and whether that or the gains have changed since it was last applied.
    given: Option<Given>,
    has_changed: bool,
    workspace: Workspace,
}

impl Patch {
    pub fn new(workspace: &Workspace, program: Program, window: Window) -> Result<Self> {
        let (evaluator, workspace) = (Evaluator::new(workspace, program)?, workspace.clone());
        let (spans, border, gains, on_device, values, given) = Default::default();
        Ok(Self {
            evaluator,
            window,
            spans,
            border,
            gains,
            on_device,
            values,
            given,
            has_changed: true,
            workspace,
        })
    }

    pub fn program(&self) -> &Program {
        &self.evaluator.program
    }

    /// The most memory that it takes, beside its spans.
    pub fn bytes(&self) -> u64 {
        self.evaluator.bytes(self.window.size) + Field::bytes(self.window.size)
    }

    /// They lie within its window.
    pub fn set_spans(&mut self, spans: Vec<Span>, border: Vec<Span>) {
        self.on_device = self.workspace.recorder.as_deref().map(|recorder| {
            let lists = [&spans, &border].map(|spans| gpu::surface::SpanLists::new(recorder, spans));
            (lists, Guard::new(&self.workspace))
        });
        (self.spans, self.border) = (spans, border);
    }

    pub fn set_gains(&mut self, gains: Vec<f32>) {
        self.has_changed |= gains != self.gains;
        self.gains = gains;
    }

    /// Works out its values from the program's `inputs`, which cover the whole surface.
    pub fn evaluate(&mut self, inputs: &[Fitted], given: Given) {
        // The old ones go back to the pool first.
        self.values = None;
        self.values = self.evaluator.evaluate(self.window, inputs, &given, None).ok();
        self.has_changed |= self.given.as_ref() != Some(&given);
        self.given = Some(given);
    }

    /// The first node whose value is too great or NaN, and that value. It may wait for the device.
    pub fn find_fault(&self) -> Option<([u32; 2], f32)> {
        cpu::patch::find_fault(&self.spans, self.window, self.values.as_ref()?.grid())
    }

    /// Whether the device has left out such a node, as far as has been heard since this was last true.
    pub fn has_heard_of_fault(&mut self) -> bool {
        let Some((_, guard)) = &mut self.on_device else { return false };
        let has_heard = guard.listen().so_far != 0;
        if has_heard {
            guard.write(Overflow::default());
        }
        has_heard
    }

    pub(super) fn apply(&self, heights: &mut Field, twin: &mut Twin) {
        let (Some(values), gains, window) = (&self.values, &self.gains, self.window) else { return };
        match (twin, &self.on_device) {
            (Twin::Cpu(cpu), _) => {
                cpu::patch::apply(&self.spans, gains, window, values.grid(), heights);
                if let Some(margin) = &mut cpu.margin {
                    cpu::patch::apply_beyond(&self.border, gains, window, values.grid(), margin);
                }
            }
            (Twin::Gpu(gpu), Some(([spans, border], guard))) => {
                let faults = guard.buffer().expect("it was made on the device");
                gpu::patch::apply(&gpu.recorder, spans, gains, window, values, heights, faults);
                if let Some(margin) = gpu.margin.as_ref().filter(|_| !self.border.is_empty()) {
                    gpu::patch::apply_beyond(&gpu.recorder, border, gains, window, values, margin);
                }
            }
            (Twin::Gpu(_), None) => {}
        }
    }

    /// Whether it may act otherwise on the same heights than when this was last asked.
    pub(super) fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }
}
