//! Moves a mesh on: substeps of the wave kernel, with the effects applied between them.
//!
//! A substep adds the forces of its start and ends on the heights of its end. So a held node reads
//! its formula after a tick, and is in place before the springs next act.
//!
//! Effects see the motion at the start of the tick. A force that answers that so late feeds the waves a
//! little, so where the mesh's own damping could not make up for it, forces see each substep's instead.

use super::Mesh;
use super::compiled::Motion;
use super::driving::Substep;
use crate::compute::Field;
use crate::compute::kernels::drive::Drive;
use crate::compute::kernels::wave::WaveParams;
use crate::layers::Env;
use crate::layers::effect::Behavior;

/// Drives are worked out ahead and handed over this many at a time, so that a GPU gets few, full batches.
const DRIVES_PER_BATCH: usize = 1 << 16;

/// Substeps whose drives are known, but which the surface has not taken yet.
struct Batch {
    wave: WaveParams,
    per_substep: usize,
    drives: Vec<Drive>,
    /// Whether those that it has taken may have moved it.
    has_moved: bool,
}

impl Mesh {
    /// Says whether anything may have moved.
    pub(super) fn advance(&mut self, ticks: u32, env: &Env) -> bool {
        let mut batch =
            Batch { wave: WaveParams::classic(0.0), per_substep: 1, drives: Vec::new(), has_moved: false };
        let (mut tick, end) = (env.tick, env.tick + u64::from(ticks));
        while tick < end && !env.workspace.is_cancelled() {
            let is_bare = self.effect_list.placed.is_empty() && self.effect_list.echoes.is_empty();
            let ticks = if is_bare && self.averager.is_none() { end - tick } else { 1 };
            if self.effect_list.groups.is_none() {
                self.run(&mut batch);
            }
            batch.per_substep = self.effect_list.group_nodes(self.params.grid, &mut self.surface);
            self.begin_tick(tick, &mut batch, env);
            if is_bare {
                let (at_rest, wave) =
                    (std::mem::take(&mut self.is_at_rest), self.take_substeps(&mut batch, env));
                let substeps = ticks * u64::from(self.last_substeps) - u64::from(at_rest);
                batch.has_moved |=
                    self.surface.step(&wave.starting(), at_rest.into()) | self.surface.step(&wave, substeps);
            } else {
                self.tick(tick, &mut batch, env);
                self.effect_list.end_tick(tick, env);
            }
            self.average(&mut batch, env);
            tick += ticks;
        }
        self.run(&mut batch);
        let (seconds, span) = (f64::from(ticks) / env.tick_rate, self.params.averaging().unwrap_or(0.0));
        let is_settling =
            self.averager.as_mut().is_some_and(|it| it.has_moved(batch.has_moved, seconds, span));
        self.effect_list.note_acting() | batch.has_moved | is_settling
    }

    /// Finds what the mesh is made of in this tick, and what more substeps its effects need.
    fn begin_tick(&mut self, tick: u64, batch: &mut Batch, env: &Env) {
        env.effects.begin_tick(tick);
        self.sense(batch, self.dt(env), Behavior::is_material);
        if self.evaluate_materials(tick, env) {
            self.run(batch);
            batch.has_moved |= self.spread_materials();
        }
        self.feedback = self.effect_list.begin_tick(tick, &self.params, env);
    }

    fn average(&mut self, batch: &mut Batch, env: &Env) {
        let Some(span) = self.params.averaging() else { return };
        self.run(batch);
        if let Some(averager) = &mut self.averager {
            averager.add(&mut self.intensity, &self.surface.waves.height, span, env.tick_rate);
        }
    }

    /// Changes to the substeps that are needed now, and gives their coefficients.
    fn take_substeps(&mut self, batch: &mut Batch, env: &Env) -> WaveParams {
        let substeps = self.substeps(env);
        if substeps != self.last_substeps || !self.has_ground(self.dt(env)) {
            self.run(batch);
            self.surface.change_substeps(std::mem::replace(&mut self.last_substeps, substeps), substeps);
        }
        if !self.has_ground(self.dt(env)) {
            self.lay_ground(self.dt(env));
        }
        self.params.equation().params(self.dt(env))
    }

    fn dt(&self, env: &Env) -> f64 {
        1.0 / (env.tick_rate * f64::from(self.last_substeps.max(1)))
    }

    fn tick(&mut self, tick: u64, batch: &mut Batch, env: &Env) {
        let (at_rest, wave) = (std::mem::take(&mut self.is_at_rest), self.take_substeps(batch, env));
        let (substeps, dt) = (self.last_substeps, self.dt(env));
        let push = dt * dt * self.params.equation().gain(dt) / self.params.mass;
        let is_prompt =
            self.feedback.damping + self.feedback.stiffness / (2.0 * env.tick_rate) > self.params.damping;
        let is_late = substeps > 1 && !is_prompt;
        self.sense(batch, dt, |behavior| !behavior.is_material());
        let waves = &self.surface.waves;
        let at_start = (self.effect_list.has_compiled_sense(true)
            || (is_late && self.effect_list.has_compiled_sense(false)))
        .then(|| [&waves.height, &waves.previous].map(Field::copy));
        let evaluate = |mesh: &mut Self, shares, push, drives: &mut Vec<Drive>| {
            let now = [&mesh.surface.waves.height, &mesh.surface.waves.previous];
            let start = at_start.as_ref().map_or(now, <[_; 2]>::each_ref);
            let motions = [if is_late { start } else { now }, start].map(|heights| Motion { heights, dt });
            mesh.effect_list.evaluate(&Substep { tick, shares, motions, push }, drives, env);
        };

        if !std::mem::replace(&mut self.holds_in_place, true) {
            let mut drives = Vec::new();
            evaluate(self, [0.0; 2], 0.0, &mut drives);
            self.surface.drive(&drives, &self.effect_list.patches());
        }
        for substep in (0..substeps).take_while(|_| !env.workspace.is_cancelled()) {
            if substep > 0 && is_prompt {
                self.sense(batch, dt, Behavior::feeds_back);
            }
            let shares = [substep, substep + 1].map(|done| f64::from(done) / f64::from(substeps));
            let starts = at_rest && substep == 0;
            evaluate(self, shares, if starts { push / 2.0 } else { push }, &mut batch.drives);
            batch.wave = if starts { wave.starting() } else { wave };
            if starts || batch.drives.len() >= DRIVES_PER_BATCH || self.effect_list.has_compiled() {
                self.run(batch);
            }
        }
    }

    /// Reads the nodes that Lua looks at. Only this waits for a GPU.
    fn sense(&mut self, batch: &mut Batch, dt: f64, is_wanted: fn(Behavior) -> bool) {
        let cells: Vec<_> = self.effect_list.sensed(is_wanted).map(|node| node.cell).collect();
        if cells.is_empty() {
            return;
        }
        self.run(batch);
        let motion =
            self.surface.waves.height.at(&cells).into_iter().zip(self.surface.waves.previous.at(&cells));
        for (node, (height, previous)) in self.effect_list.sensed(is_wanted).zip(motion) {
            (node.height, node.velocity) = (height, (f64::from(height - previous) / dt) as f32);
        }
    }

    fn run(&mut self, batch: &mut Batch) {
        if !batch.drives.is_empty() {
            let patches = &mut self.effect_list.patches();
            batch.has_moved |=
                self.surface.step_driven(&batch.wave, &batch.drives, batch.per_substep, patches);
            batch.drives.clear();
        }
    }
}
