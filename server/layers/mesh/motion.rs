//! Moves a mesh on: substeps of the wave kernel, with the effects applied between them.
//!
//! A substep adds the forces of its start and ends on the heights of its end. So a held node reads
//! its formula after a tick, and is in place before the springs next act.

use super::Mesh;
use crate::compute::kernels::drive::Drive;
use crate::compute::kernels::wave::WaveParams;
use crate::layers::Env;

/// Drives are worked out ahead and handed over this many at a time, so that a GPU gets few, full batches.
const DRIVES_PER_BATCH: usize = 1 << 16;

impl Mesh {
    /// Says whether anything may have moved.
    pub(super) fn advance(&mut self, ticks: u32, env: &Env) -> bool {
        let substeps = self.substeps(env);
        self.surface.change_substeps(self.last_substeps, substeps);
        let at_rest = std::mem::replace(&mut self.last_substeps, substeps) == 0;
        let (equation, dt) = (self.params.equation(), 1.0 / (env.tick_rate * f64::from(substeps)));
        let wave = equation.params(dt, self.params.grid);
        if self.effect_list.placed.is_empty() {
            return self.surface.step(&wave.starting(), at_rest.into())
                | self.surface.step(&wave, u64::from(ticks) * u64::from(substeps) - u64::from(at_rest));
        }

        let per_substep = self.effect_list.group_nodes(self.params.grid, &mut self.surface);
        let mut batch = Batch { wave, per_substep, drives: Vec::new(), has_moved: false };
        let push = dt * dt * equation.gain(dt) / self.params.mass;
        for tick in 0..ticks {
            let number = env.tick + u64::from(tick);
            self.sense(&mut batch, dt);
            env.effects.begin_tick(number);
            if !std::mem::replace(&mut self.holds_in_place, true) {
                let mut drives = Vec::new();
                self.effect_list.evaluate([0.0; 2], 0.0, &mut drives, env);
                self.surface.drive(&drives);
            }
            for substep in 0..substeps {
                let shares = [substep, substep + 1].map(|done| f64::from(done) / f64::from(substeps));
                let starts = at_rest && tick == 0 && substep == 0;
                self.effect_list.evaluate(
                    shares,
                    if starts { push / 2.0 } else { push },
                    &mut batch.drives,
                    env,
                );
                if starts {
                    batch.has_moved |= self.surface.step_driven(
                        &wave.starting(),
                        &std::mem::take(&mut batch.drives),
                        per_substep,
                    );
                } else if batch.drives.len() >= DRIVES_PER_BATCH {
                    self.run(&mut batch);
                }
            }
            self.effect_list.end_tick(number, env);
        }
        self.run(&mut batch);
        self.effect_list.note_acting() | batch.has_moved
    }

    /// Reads the nodes that effects look at. Only this waits for a GPU.
    fn sense(&mut self, batch: &mut Batch, dt: f64) {
        let cells: Vec<_> = self.effect_list.sensed().map(|node| node.cell).collect();
        if cells.is_empty() {
            return;
        }
        self.run(batch);
        let motion =
            self.surface.waves.height.at(&cells).into_iter().zip(self.surface.waves.previous.at(&cells));
        for (node, (height, previous)) in self.effect_list.sensed().zip(motion) {
            (node.height, node.velocity) = (height, (f64::from(height - previous) / dt) as f32);
        }
    }

    fn run(&mut self, batch: &mut Batch) {
        if !batch.drives.is_empty() {
            batch.has_moved |= self.surface.step_driven(&batch.wave, &batch.drives, batch.per_substep);
            batch.drives.clear();
        }
    }
}

/// Substeps whose drives are known, but which the surface has not taken yet.
struct Batch {
    wave: WaveParams,
    per_substep: usize,
    drives: Vec<Drive>,
    /// Whether those that it has taken may have moved it.
    has_moved: bool,
}
