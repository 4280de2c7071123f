//! Starts the fields, and moves them on.

use std::ops::Range;

use super::Equations;
use crate::compute::Progress;
use crate::compute::kernels::formula::Given;
use crate::layers::Env;
use crate::layers::formulas::given;

/// Steps are handed to the solver at most about this many at a time.
const STEPS_PER_BATCH: u32 = 1024;

impl Equations {
    /// Gives the fields that have none yet their first values.
    pub(super) fn start_fields(&mut self, env: &Env) {
        for (index, start) in &mut self.programs.starts {
            if self.unstarted.remove(&self.store.names[*index]) {
                let given = given(&start.program, &self.params.variables(), self.time, (0, 0), env);
                let given = Given { first_bit: *index as u32, ..given };
                if let Ok(values) = self.store.evaluate(start, &given, Some(&mut self.guard), env) {
                    self.store.fields[*index] = values;
                }
                start.release_memory();
            }
        }
    }

    /// Says whether anything may have changed that shows.
    pub(super) fn advance(&mut self, ticks: u32, env: &Env) -> bool {
        let second = |tick: u64| (tick as f64 / env.tick_rate).floor();
        let (mut first, end, mut has_moved) = (env.tick, env.tick + u64::from(ticks), false);
        while first < end && self.guard.listen().stopped_by == 0 && !env.workspace.is_cancelled() {
            let most = end.min(first + u64::from(STEPS_PER_BATCH.div_ceil(self.params.steps)));
            let next = (first + 1..most).find(|&tick| second(tick) > second(first)).unwrap_or(most);
            has_moved |= self.take_steps(first..next, env) | self.show_moves();
            if second(next) > second(first) {
                self.guard.stop_if_overflowed(self.time);
            }
            first = next;
        }
        has_moved
    }

    /// Says whether they may have changed a field.
    fn take_steps(&mut self, ticks: Range<u64>, env: &Env) -> bool {
        let (steps, dt, variables) = (self.params.steps, self.params.dt, self.params.variables());
        let occasions = ticks.flat_map(|tick| (0..steps).map(move |step| (tick, step)));
        let times = std::iter::successors(Some(self.time), |time| Some(time + dt));
        let Progress { taken, has_moved } = match &mut self.programs.step {
            Some(stepper) => {
                let each =
                    |(occasion, time)| given(&stepper.evaluator.program, &variables, time, occasion, env);
                let steps: Vec<_> = occasions.zip(times).map(each).collect();
                self.store.advance(stepper, &steps, &mut self.guard, env)
            }
            None => Progress { taken: occasions.count(), has_moved: false },
        };
        // One at a time, so that the sum rounds alike however the steps are batched.
        (0..taken).for_each(|_| self.time += dt);
        has_moved
    }

    fn show_moves(&self) -> bool {
        self.programs.show.as_ref().is_some_and(|show| {
            let program = &show.borrow().program;
            program.uses_time || program.uses_random
        })
    }

    /// The `t` of its formulas, which stands still once it has stopped.
    pub(super) fn formula_time(&self) -> f64 {
        self.guard.read_stop().map_or(self.time, |overflow| overflow.stopped_at)
    }
}
