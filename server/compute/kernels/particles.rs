//! The particle kernel: drops and flakes that fall, land, build up as snow and rise again.
//!
//! Particles are made by the caller and live in a ring, where each newborn takes the slot of the
//! oldest. No field depends on which slot a particle has, only on the order of births; slots set
//! the order of drawing.

use bytemuck::{Pod, Zeroable};

/// Particles in a row of a page; `ROW` in `shaders/shared/particle.wgsl`.
pub(in crate::compute) const ROW: usize = 256;
/// Slots in one buffer or texture on the device.
pub(in crate::compute) const PAGE: usize = 1 << 20;

/// Scene pixels per cell of the snow field.
pub const SNOW_CELL: u32 = 4;
/// The depth that a flake of mass 1 adds, summed over cells: a layer of flakes is about 1 deep.
pub(in crate::compute) const DEPTH_PER_MASS: f32 = 1.5;
/// Thinner snow is gone, so that melting ends and never reaches slow denormal numbers.
pub(in crate::compute) const THINNEST_SNOW: f32 = 1e-9;

/// Rain obeys the flakes' formula with these factors, so it falls ten times as fast.
pub const RAIN_GRAVITY: f32 = 20.0;
pub const RAIN_DRAG: f32 = 2.0;
/// Swings per second of a flake of mass 1, and of the very lightest.
pub(in crate::compute) const SWAY_RATES: [f32; 2] = [0.22, 0.6];
/// Turns a flake's place in the ground band into an unrelated start of its swing.
pub(in crate::compute) const SWAY_SHUFFLE: f32 = 1024.0;
/// An airborne particle's age starts again from 1 here, long before `f32` stops counting ticks.
pub(in crate::compute) const OLDEST_SECONDS: f32 = 1024.0;
/// Pixels per second at which a flake of mass 1 rises: 40 pixels take the heaviest about 4 seconds.
pub const RISE_SPEED: f32 = 14.0;
const BOUNCE_PIXELS: f32 = 5.0;
const BOUNCE_SECONDS: f32 = 0.4;
const SPLASH_SECONDS: f32 = 0.25;

/// The values of [`Particle::state`].
pub mod state {
    pub const GONE: f32 = 0.0;
    pub const RAIN: f32 = 1.0;
    pub const SNOW: f32 = 2.0;
    pub const SETTLED: f32 = 3.0;
    pub const RISING: f32 = 4.0;
    /// A drop that is gone, but whose splash is still drawn.
    pub const SPLASH: f32 = 5.0;
    pub const COUNT: usize = 6;
}

/// Its twin, with the constants above, is in `shaders/shared/particle.wgsl`. It is all `f32`, so
/// that a list of them is a grid to save and a texture to draw from.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Particle {
    pub x: f32,
    pub y: f32,
    pub vy: f32,
    pub mass: f32,
    /// `1 / ∛mass`.
    pub lightness: f32,
    /// Where in the ground band it will land, 0 to 1; for a rising flake, the y where it lay.
    pub mark: f32,
    /// Seconds since it was born, splashed or began to rise.
    pub age: f32,
    pub state: f32,
}

/// The forces of one tick. Its twin is in `shaders/compute/particles.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ParticleParams {
    pub scene_size: [f32; 2],
    pub ground: [f32; 2],
    /// The rows of the snow field outside which it is 0 and no flake lands.
    pub snow_rows: [u32; 2],
    pub dt: f32,
    pub wind: f32,
    pub sway: f32,
    pub gravity: f32,
    pub drag: f32,
    pub vaporize_distance: f32,
    /// The share of the snow field that the tick leaves.
    pub snow_kept: f32,
    /// 0 holds what is airborne still.
    pub falling: u32,
    /// 1 if the landings are wanted.
    pub reports: u32,
    pub _padding: u32,
}

/// One tick: everything moves, the snow melts and takes what landed, and then `births` are added.
pub struct Tick {
    pub params: ParticleParams,
    pub births: Vec<Particle>,
}

/// How many particles are in each state other than gone.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Census(pub(in crate::compute) [u32; state::COUNT]);

impl Census {
    pub fn of(&self, states: &[f32]) -> u32 {
        states.iter().map(|&state| self.0[state as usize]).sum()
    }

    /// Whether a tick changes any of these particles.
    pub(in crate::compute) fn moves(&self, is_falling: bool) -> bool {
        self.of(&[state::RISING]) > 0
            || (is_falling && self.of(&[state::RAIN, state::SNOW, state::SPLASH]) > 0)
    }
}

impl Particle {
    /// An airborne flake's own drift, from −1 to 1: two parabolas that stand in for a sine.
    pub fn swing(&self) -> f32 {
        let turns = self.age * (self.lightness * SWAY_RATES[0]).min(SWAY_RATES[1]) + self.mark * SWAY_SHUFFLE;
        let phase = turns - turns.floor() - 0.5;
        phase * (8.0 - 16.0 * phase.abs())
    }

    /// The next moment of a rising flake or a splash. Others stay as they are.
    pub(in crate::compute) fn linger(mut self, params: &ParticleParams) -> Self {
        let over = if self.state == state::RISING {
            self.age += params.dt;
            let bounce = (self.age / BOUNCE_SECONDS).min(1.0);
            let height =
                RISE_SPEED * self.lightness * self.age + 4.0 * BOUNCE_PIXELS * bounce * (1.0 - bounce);
            self.vy = (self.mark - height - self.y) / params.dt;
            self.y = self.mark - height;
            height >= params.vaporize_distance
        } else if self.state == state::SPLASH && params.falling == 1 {
            self.age += params.dt;
            self.age >= SPLASH_SECONDS
        } else {
            false
        };
        if over { Self::zeroed() } else { self }
    }
}

/// Which slots are in use, and which is taken next.
#[derive(Clone, Copy)]
pub(in crate::compute) struct Ring {
    pub capacity: usize,
    next: usize,
    pub used: usize,
}

/// Particles for neighbouring slots of one page.
pub(in crate::compute) struct Run<'a> {
    pub page: usize,
    pub offset: usize,
    pub particles: &'a [Particle],
}

impl Ring {
    pub fn new(capacity: u32) -> Self {
        Self { capacity: capacity as usize, next: 0, used: 0 }
    }

    /// Gives `births` their slots, in a ring that is stored in pages of `page_slots`.
    pub fn claim<'a>(&mut self, mut births: &'a [Particle], page_slots: usize) -> Vec<Run<'a>> {
        let mut runs = Vec::new();
        while !births.is_empty() {
            let (page, offset) = (self.next / page_slots, self.next % page_slots);
            let count = births.len().min(page_slots - offset).min(self.capacity - self.next);
            runs.push(Run { page, offset, particles: &births[..count] });
            births = &births[count..];
            self.used = self.used.max(self.next + count);
            self.next = (self.next + count) % self.capacity;
        }
        runs
    }

    /// A key that sorts slots oldest first.
    pub fn seniority(&self, slot: usize) -> usize {
        (slot + self.capacity - self.next) % self.capacity
    }

    pub fn oldest(&self) -> usize {
        if self.next < self.used { self.next } else { 0 }
    }
}
