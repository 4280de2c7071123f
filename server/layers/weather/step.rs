//! Moves the weather on: the forces and births of each tick, and the actions that add to them.

use std::ops::Range;

use rayon::prelude::*;

use super::Weather;
use super::births::{LIGHTEST, Nursery};
use super::params::{EmitArgs, Fall};
use super::sky::Seen;
use crate::base::declare::Nothing;
use crate::base::{Limits, Result, limits};
use crate::compute::kernels::particles::{Particle, ParticleParams, RISE_SPEED, Tick};
use crate::layers::Env;

/// The kernel is given this many ticks at once. By then it no longer waits for memory.
const TICKS_PER_BATCH: usize = 64;
/// Particles are made in lots of about this many, so that they never take the ring's memory twice.
const BIRTHS_PER_LOT: usize = 1 << 15;
/// A thread's share of a lot: about 100 µs of work.
const BIRTHS_PER_JOB: usize = 2048;
/// `vaporize` clears the snow field by the time the lightest flakes are gone, and within this many seconds.
const LONGEST_VAPORIZING: f64 = 3.0;
/// Once melting has left this share, even the deepest snow that can be written is gone.
const MELTED_AWAY: f32 = 1e-21;

impl Weather {
    /// Says whether anything may have moved.
    pub(super) fn run(&mut self, ticks: u32, env: &Env) -> bool {
        let (wanted, before) = (Seen::wanted(&self.params, env), (self.sky, self.ledger.emitted));
        self.ledger.bursts = 0;
        let (mut batch, mut births) = (Vec::new(), 0);
        let (was_moving, mut melts) = (self.swarm.is_moving(self.params.falling), false);
        for left in (0..ticks).rev() {
            self.sky.tick(&self.params, wanted, 1.0 / env.tick_rate);
            let tick = Tick {
                params: self.forces(env),
                births: self.births(env.tick + u64::from(ticks - 1 - left), env),
            };
            melts |= tick.params.snow_kept < 1.0 && self.unmelted > MELTED_AWAY && self.snow_span.is_some();
            self.unmelted *= tick.params.snow_kept;
            births += tick.births.len();
            batch.push(tick);
            if left == 0 || batch.len() == TICKS_PER_BATCH || births >= BIRTHS_PER_LOT {
                self.landings = self.swarm.step(&batch);
                (batch, births) = (Vec::new(), 0);
            }
        }
        let particles_moved = was_moving || self.ledger.emitted != before.1;
        if particles_moved {
            self.unmelted = 1.0;
        }
        particles_moved || melts || self.sky.differs_visibly(&before.0)
    }

    pub(super) fn emit(&mut self, args: EmitArgs, env: &Env) -> Result<()> {
        Limits::check("`count`", args.burst.count, limits().particles, "--max-particles")
            .map_err(|error| error.at("count"))?;
        if args.kind == Fall::Snow {
            self.span_flake(args.y + args.burst.spread);
        }
        let count = u64::from(args.burst.count);
        let first = env.period_ticks.map_or(self.ledger.emitted, |_| {
            repeating_number(env.phase(env.tick), 1 << 31 | self.ledger.bursts)
        });
        self.ledger.bursts = (self.ledger.bursts + count) % (1 << 30);
        let numbers = self.number(first, count);
        let nursery = Nursery::new(&self.params, &self.sky, env);
        for lot in lots(numbers) {
            self.swarm.add(&make(lot, |number| Some(nursery.emitted(&args, number))));
        }
        Ok(())
    }

    pub(super) fn vaporize(&mut self, _: Nothing, env: &Env) -> Result<()> {
        let seconds = self.params.vaporize_distance * LIGHTEST.cbrt() / f64::from(RISE_SPEED);
        self.ledger.vaporizing = ((seconds.min(LONGEST_VAPORIZING) * env.tick_rate) as u32).max(1);
        self.swarm.vaporize();
        Ok(())
    }

    /// Fills the air as if this weather had always been.
    pub(super) fn prewarm(&mut self, env: &Env) {
        let nursery = Nursery::new(&self.params, &self.sky, env);
        let count = nursery.births_to_prewarm();
        for lot in lots(0..count) {
            let airborne = make(lot, |index| nursery.prewarmed(count - 1 - index));
            self.ledger.emitted += airborne.len() as u64;
            self.swarm.add(&airborne);
        }
    }

    fn forces(&mut self, env: &Env) -> ParticleParams {
        let params = &self.params;
        let mut snow_kept = (-params.melt / env.tick_rate).exp();
        if self.ledger.vaporizing > 0 {
            snow_kept *= 1.0 - 1.0 / f64::from(self.ledger.vaporizing);
            self.ledger.vaporizing -= 1;
        }
        ParticleParams {
            scene_size: env.size.map(|side| side as f32),
            ground: params.ground(env.size).map(|y| y as f32),
            snow_rows: self.snow_rows(),
            dt: env.tick_rate.recip() as f32,
            wind: params.wind as f32,
            sway: params.sway as f32,
            gravity: params.gravity as f32,
            drag: params.drag as f32,
            vaporize_distance: params.vaporize_distance as f32,
            snow_kept: snow_kept as f32,
            falling: params.falling.into(),
            reports: params.onto.is_some().into(),
            _padding: 0,
        }
    }

    /// The drops and then the flakes that are due in this tick.
    fn births(&mut self, tick: u64, env: &Env) -> Vec<Particle> {
        if !self.params.falling {
            return Vec::new();
        }
        let [drops, flakes] = [(0, self.params.rain), (1, self.params.snow)].map(|(kind, rate)| {
            if let Some(period) = env.period_ticks {
                // A whole number in each period, spread evenly.
                let in_all = (rate * period as f64 / env.tick_rate).round() as u128;
                let until = |phase: u64| in_all * u128::from(phase) / u128::from(period);
                return (until(tick % period + 1) - until(tick % period)) as u64;
            }
            let owed = self.ledger.owed[kind] + rate / env.tick_rate;
            // The allowance keeps six sixths from falling short of one.
            let due = (owed + 1e-9).floor();
            self.ledger.owed[kind] = owed - due;
            due as u64
        });
        if drops + flakes == 0 {
            return Vec::new();
        }
        let first = env.period_ticks.map_or(self.ledger.emitted, |_| repeating_number(env.phase(tick), 0));
        let (first_flake, numbers) = (first + drops, self.number(first, drops + flakes));
        let nursery = Nursery::new(&self.params, &self.sky, env);
        make(numbers, |number| {
            Some(nursery.natural(if number < first_flake { Fall::Rain } else { Fall::Snow }, number))
        })
    }

    /// Counts `births` as emitted, and gives the numbers, counted from `first`, of those that the ring has room for.
    fn number(&mut self, first: u64, births: u64) -> Range<u64> {
        self.ledger.emitted += births;
        first + births - births.min(self.params.max_particles.into())..first + births
    }
}

/// Under a `period`, a particle's number comes of its place in that, and of its place in its tick.
fn repeating_number(phase: u64, index: u64) -> u64 {
    (phase % (1 << 29)) << 32 | index
}

fn lots(numbers: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let end = numbers.end;
    numbers.step_by(BIRTHS_PER_LOT).map(move |first| first..end.min(first + BIRTHS_PER_LOT as u64))
}

/// The particles of some birth numbers, in order.
fn make(numbers: Range<u64>, particle: impl Fn(u64) -> Option<Particle> + Sync) -> Vec<Particle> {
    let count = (numbers.end - numbers.start) as usize;
    if count <= BIRTHS_PER_JOB {
        return numbers.filter_map(particle).collect();
    }
    let indices = (0..count).into_par_iter().with_min_len(BIRTHS_PER_JOB);
    indices.filter_map(|index| particle(numbers.start + index as u64)).collect()
}
