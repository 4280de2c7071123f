//! The native particle kernel, for one block of slots. Its twin is `shaders/compute/particles.wgsl`.

use fearless_simd::prelude::*;

use crate::base::Grid;
use crate::compute::kernels::landing::Landing;
use crate::compute::kernels::particles::{
    DEPTH_PER_MASS, OLDEST_SECONDS, Particle, ParticleParams, RAIN_DRAG, RAIN_GRAVITY, SNOW_CELL, SWAY_RATES,
    SWAY_SHUFFLE, THINNEST_SNOW, state,
};

/// A block of this many is 16 KiB, so it stays in the first cache for a whole batch of ticks.
pub const SLOTS: usize = 512;

/// Particles with each of their values in a row of its own, in the order of [`Particle`]'s.
#[repr(C, align(64))]
#[derive(Clone)]
pub struct Block {
    values: [[f32; SLOTS]; 8],
    counts: [u32; state::COUNT],
}

impl Block {
    pub const EMPTY: Self = Self { values: [[0.0; SLOTS]; 8], counts: [SLOTS as u32, 0, 0, 0, 0, 0] };

    pub fn get(&self, slot: usize) -> Particle {
        bytemuck::cast(std::array::from_fn::<f32, 8, _>(|row| self.values[row][slot]))
    }

    pub fn set(&mut self, slot: usize, particle: Particle) {
        self.counts[self.values[7][slot] as usize] -= 1;
        self.counts[particle.state as usize] += 1;
        for (row, value) in self.values.iter_mut().zip(bytemuck::cast::<_, [f32; 8]>(particle)) {
            row[slot] = value;
        }
    }

    /// How many of its particles are in one of these states.
    pub fn count(&self, states: &[f32]) -> u32 {
        states.iter().map(|&state| self.counts[state as usize]).sum()
    }

    /// The particles that are in one of these states.
    pub fn those(&self, states: &[f32]) -> impl Iterator<Item = Particle> {
        let slots = (0..SLOTS).filter(|&slot| states.contains(&self.values[7][slot]));
        slots.take(self.count(states) as usize).map(|slot| self.get(slot))
    }

    /// Replaces each particle that is in one of these states.
    pub fn change(&mut self, states: &[f32], change: impl Fn(Particle) -> Particle) {
        if self.count(states) > 0 {
            for slot in 0..SLOTS {
                if states.contains(&self.values[7][slot]) {
                    self.set(slot, change(self.get(slot)));
                }
            }
        }
    }

    /// Runs one tick, and tells `landed` of each landing by its slot in the block.
    #[inline(always)]
    pub fn step<S: Simd>(
        &mut self,
        simd: S,
        params: &ParticleParams,
        mut landed: impl FnMut(usize, Landing),
    ) {
        self.change(&[state::RISING, state::SPLASH], |particle| particle.linger(params));
        if params.falling == 0 || self.count(&[state::RAIN, state::SNOW]) == 0 {
            return;
        }
        let mut arrived = [0; SLOTS / 64];
        if self.count(&[state::SNOW]) == SLOTS as u32 {
            self.fall::<S, true>(simd, params, &mut arrived);
        } else {
            self.fall::<S, false>(simd, params, &mut arrived);
        }
        for (word, mut bits) in arrived.into_iter().enumerate() {
            while bits != 0 {
                let slot = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let particle @ Particle { x, y, mass, mark, state: was, .. } = self.get(slot);
                landed(slot, Landing { state: was, x, y, mass, mark });
                let state = if was == state::SNOW { state::SETTLED } else { state::SPLASH };
                self.set(slot, Particle { vy: 0.0, age: 0.0, state, ..particle });
            }
        }
    }

    /// Moves what is airborne, and sets a bit for each that reached the ground.
    #[inline(always)]
    fn fall<S: Simd, const ALL_SNOW: bool>(&mut self, simd: S, params: &ParticleParams, arrived: &mut [u64]) {
        let splat = |value: f32| S::f32s::splat(simd, value);
        let ParticleParams { dt, wind, sway, gravity, drag, ground: [top, bottom], .. } = *params;
        let (width, zero) = (params.scene_size[0], splat(0.0));
        let [xs, ys, vys, _, lightnesses, marks, ages, states] = &mut self.values;
        for vector in 0..SLOTS / S::f32s::LEN {
            let (first, end) = (vector * S::f32s::LEN, (vector + 1) * S::f32s::LEN);
            let load = |row: &[f32; SLOTS]| S::f32s::from_slice(simd, &row[first..end]);
            let (x, y, vy, age) = (load(xs), load(ys), load(vys), load(ages));
            let (lightness, mark) = (load(lightnesses), load(marks));
            let state = if ALL_SNOW { splat(state::SNOW) } else { load(states) };
            let is_snow = state.simd_eq(splat(state::SNOW));
            let airborne = is_snow | state.simd_eq(splat(state::RAIN));
            let by_kind = |snow: f32, rain: f32| {
                if ALL_SNOW { splat(snow) } else { is_snow.select(splat(snow), splat(rain)) }
            };

            let friction = (lightness * by_kind(drag, drag * RAIN_DRAG)).min(splat(1.0 / dt));
            let acceleration = (-vy).mul_add(friction, by_kind(gravity, gravity * RAIN_GRAVITY));
            let next_y = y + acceleration.mul_add(splat(dt * dt / 2.0), vy * dt);
            let floor = mark.mul_add(splat(bottom - top), splat(top));

            let turns =
                age.mul_add((lightness * SWAY_RATES[0]).min(splat(SWAY_RATES[1])), mark * SWAY_SHUFFLE);
            let phase = turns - turns.floor() - 0.5;
            let swing = phase * phase.abs().mul_add(splat(-16.0), splat(8.0));
            let moved = x + swing.mul_add(by_kind(sway * dt, 0.0), splat(wind * dt));
            let wrapped = (moved * (1.0 / width)).floor().mul_add(splat(-width), moved).max(zero);

            let store = |row: &mut [f32; SLOTS], next: S::f32s, old: S::f32s| {
                if ALL_SNOW { next } else { airborne.select(next, old) }.store_slice(&mut row[first..end]);
            };
            store(xs, wrapped.simd_lt(splat(width)).select(wrapped, zero), x);
            store(ys, next_y.min(floor.max(y)), y);
            store(vys, acceleration.mul_add(splat(dt), vy), vy);
            store(ages, age.simd_lt(splat(OLDEST_SECONDS)).select(age + dt, splat(1.0)), age);
            let lands = airborne & next_y.simd_ge(floor);
            if lands.any_true() {
                arrived[first / 64] |= lands.to_bitmask() << (first % 64);
            }
        }
    }
}

pub fn melt(snow: &mut Grid, params: &ParticleParams) {
    let [first, end] = params.snow_rows.map(|row| row as usize * snow.columns());
    for depth in &mut snow.values[first..end] {
        let left = *depth * params.snow_kept;
        *depth = if left < THINNEST_SNOW { 0.0 } else { left };
    }
}

/// Shares a flake that landed in the scene among the four cells around it.
pub fn deposit(snow: &mut Grid, params: &ParticleParams, flake: &Landing) {
    if (0.0..=params.scene_size[1]).contains(&flake.y) {
        let cell = |axis: usize, pixel: f32| {
            f64::from(pixel / SNOW_CELL as f32 - 0.5).clamp(0.0, f64::from(snow.size[axis] - 1))
        };
        for ([column, row], share) in
            Grid::taps(snow.size, [cell(0, flake.x), cell(1, flake.y)]).into_iter().flatten()
        {
            snow.values[row as usize * snow.size[0] as usize + column as usize] +=
                DEPTH_PER_MASS * flake.mass * share as f32;
        }
    }
}
