//! Runs a repeating program step after step, and watches for its state coming to rest.
//!
//! One that is at rest is stepped all the same, so no result depends on when that is noticed.

use super::lookout::Lookout;
use super::{Evaluator, Guard};
use crate::compute::gpu::motion::MotionFinder;
use crate::compute::kernels::formula::Given;
use crate::compute::{Field, Fitted};

pub struct Stepper {
    pub evaluator: Evaluator,
    /// The versions of its inputs after the last step. While they stay the same, nothing has disturbed it.
    left_as: Vec<u64>,
    is_resting: bool,
    lookout: Lookout,
    on_device: Option<MotionFinder>,
}

pub struct Progress {
    /// Fewer steps than were asked for only if the workspace was cancelled.
    pub taken: usize,
    pub has_moved: bool,
}

impl Stepper {
    /// Its program's variables must stay the same from now on.
    pub fn new(evaluator: Evaluator) -> Self {
        Self { evaluator, left_as: Vec::new(), is_resting: false, lookout: Lookout::new(), on_device: None }
    }

    /// Runs on `state` and its `others`, once for each of `steps`, unless the guard has stopped it.
    pub fn advance(
        &mut self,
        state: &mut [Field],
        others: &[Fitted],
        steps: &[Given],
        guard: &mut Guard,
    ) -> Progress {
        let versions = |state: &[Field]| -> Vec<u64> {
            state.iter().chain(others.iter().map(|field| &**field)).map(Field::version).collect()
        };
        let program = &self.evaluator.program;
        if program.uses_time || program.uses_random || self.left_as != versions(state) {
            (self.is_resting, self.lookout) = (false, Lookout::new());
        }
        self.is_resting |= self.lookout.answer() == Some(0_u32);
        let (has_moved, mut taken) = (!self.is_resting, 0);
        if has_moved && !steps.is_empty() && self.lookout.is_due() {
            let before: Vec<_> = state.iter().map(Field::copy).collect();
            taken = self.evaluator.advance(state, others, &steps[..1], guard);
            if taken > 0 {
                self.compare(state, &before);
            }
        }
        if taken < steps.len() {
            taken += self.evaluator.advance(state, others, &steps[taken..], guard);
        }
        self.left_as = versions(state);
        Progress { taken, has_moved }
    }

    /// Finds whether a step has changed nothing. The device answers later.
    fn compare(&mut self, now: &[Field], before: &[Field]) {
        let mut pairs = now.iter().zip(before);
        match self.evaluator.recorder() {
            None => self.is_resting = pairs.all(|(now, before)| now.grid() == before.grid()),
            Some(recorder) => {
                let finder = self.on_device.get_or_insert_with(|| MotionFinder::new(recorder));
                pairs.for_each(|(now, before)| finder.compare(now, before, 0.0));
                self.lookout.expect(finder.ask());
            }
        }
    }
}
