//! A swarm in main memory. Each block runs a whole batch of ticks before the next is touched.

use bytemuck::Zeroable;
use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::particles::{self, Block, SLOTS};
use crate::base::Result;
use crate::base::budget::{Account, Lease};
use crate::compute::kernels::landing::Landing;
use crate::compute::kernels::particles::{Census, Particle, ROW, Ring, Run, Tick, state};
use crate::compute::{Field, FrozenParticles};
use crate::device::Owner;

/// Particle steps per job for a thread: about 50 µs, below which waking one costs more than it saves.
const STEPS_PER_JOB: usize = 1 << 17;

pub struct CpuSwarm {
    pub ring: Ring,
    blocks: Vec<Block>,
    lease: Lease,
}

impl CpuSwarm {
    pub fn new(ring: Ring, account: &Account) -> Self {
        Self { ring, blocks: Vec::with_capacity(ring.capacity.div_ceil(SLOTS)), lease: account.record(0) }
    }

    /// Returns the landings of the ticks that ask for them, by tick and then oldest first.
    pub fn step(&mut self, ticks: &[Tick], snow: &mut Field) -> Vec<Landing> {
        let (mut rings, mut births) = (Vec::new(), Vec::new());
        for (index, tick) in ticks.iter().enumerate() {
            rings.push(self.ring);
            births.extend(self.claim(&tick.births).into_iter().map(|run| (index, run)));
        }
        births.sort_by_key(|(_, run)| run.page);

        let per_job = (STEPS_PER_JOB / SLOTS / ticks.len().max(1)).max(1);
        let job = |(index, blocks): (usize, &mut [Block])| dispatch!(Level::new(), simd => step_blocks(simd, index * per_job, blocks, ticks, &births));
        let mut landings = if self.blocks.len() <= per_job {
            job((0, &mut self.blocks))
        } else {
            self.blocks.par_chunks_mut(per_job).enumerate().flat_map_iter(job).collect()
        };
        landings.sort_by_cached_key(|(tick, slot, _)| (*tick, rings[*tick].seniority(*slot)));

        let (mut landings, mut reported) = (landings.into_iter().peekable(), Vec::new());
        for (index, Tick { params, .. }) in ticks.iter().enumerate() {
            if params.snow_kept < 1.0 && snow.even() != Some(0.0) {
                particles::melt(snow.grid_mut(), params);
            }
            while let Some((.., landing)) = landings.next_if(|(tick, ..)| *tick == index) {
                if landing.is_snow() {
                    particles::deposit(snow.grid_mut(), params, &landing);
                }
                reported.extend((params.reports == 1).then_some(landing));
            }
        }
        reported
    }

    pub fn add(&mut self, births: &[Particle]) {
        for run in self.claim(births) {
            place(&mut self.blocks[run.page], &run);
        }
    }

    pub fn vaporize(&mut self) {
        let rise = |flake: Particle| Particle { mark: flake.y, age: 0.0, state: state::RISING, ..flake };
        self.blocks.iter_mut().for_each(|block| block.change(&[state::SETTLED], rise));
    }

    pub fn census(&self) -> Census {
        Census(std::array::from_fn(|state| {
            self.blocks.iter().map(|block| block.count(&[state as f32])).sum()
        }))
    }

    pub fn particles(&self) -> Vec<Particle> {
        let slots = (self.ring.oldest()..self.ring.used).chain(0..self.ring.oldest());
        slots.map(|slot| self.blocks[slot / SLOTS].get(slot % SLOTS)).collect()
    }

    pub fn freeze(&self, account: &Account, with_settled: bool) -> Result<FrozenParticles> {
        const DRAWN: &[f32] = &[state::SETTLED, state::RAIN, state::SNOW, state::RISING, state::SPLASH];
        let states = &DRAWN[usize::from(!with_settled)..];
        let count: usize = self.blocks.iter().map(|block| block.count(states) as usize).sum();
        let padded = count.next_multiple_of(ROW);
        let _lease = account.lease((padded * size_of::<Particle>()) as u64, Owner::Scene.need())?;
        let mut drawn = Vec::with_capacity(padded);
        drawn.extend(self.blocks.iter().flat_map(|block| block.those(states)));
        drawn.resize(padded, Particle::zeroed());
        Ok(FrozenParticles::List { particles: drawn, _lease })
    }

    fn claim<'a>(&mut self, births: &'a [Particle]) -> Vec<Run<'a>> {
        let runs = self.ring.claim(births, SLOTS);
        self.blocks.resize(self.ring.used.div_ceil(SLOTS), Block::EMPTY);
        self.lease.record(size_of_val(&*self.blocks) as u64);
        runs
    }
}

/// Runs every tick on blocks from number `first` on. `births` are sorted by block and then by tick.
/// Births and the landings that are returned each come with the index of their tick, and
/// landings with their slot too.
#[inline(always)]
fn step_blocks<S: Simd>(
    simd: S,
    first: usize,
    blocks: &mut [Block],
    ticks: &[Tick],
    births: &[(usize, Run)],
) -> Vec<(usize, usize, Landing)> {
    let mut births = births[births.partition_point(|(_, run)| run.page < first)..].iter().peekable();
    let mut landings = Vec::new();
    for (page, block) in (first..).zip(blocks) {
        for (index, tick) in ticks.iter().enumerate() {
            block.step(simd, &tick.params, |slot, landing| {
                landings.push((index, page * SLOTS + slot, landing))
            });
            while let Some((_, run)) = births.next_if(|(tick, run)| (*tick, run.page) == (index, page)) {
                place(block, run);
            }
        }
    }
    landings
}

fn place(block: &mut Block, run: &Run) {
    (run.offset..).zip(run.particles).for_each(|(slot, particle)| block.set(slot, *particle));
}
