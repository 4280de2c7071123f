//! A swarm in main memory. Each block runs a whole batch of ticks before the next is touched.

use bytemuck::Zeroable;
use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::particles::{self, Block, SLOTS};
use crate::base::Grid;
use crate::compute::particles::{Particle, Ring, Run, Swarm, Tick, Touchdown, state};
use crate::compute::{FrozenParticles, Plane, sprites};

/// Particle steps per job for a thread: about 50 µs, below which waking one costs more than it saves.
const STEPS_PER_JOB: usize = 1 << 17;

pub struct CpuSwarm {
    ring: Ring,
    blocks: Vec<Block>,
    snow: Grid,
}

impl CpuSwarm {
    pub(in crate::compute) fn new(ring: Ring, snow_size: [u32; 2]) -> Self {
        let blocks = Vec::with_capacity(ring.capacity.div_ceil(SLOTS));
        Self { ring, blocks, snow: Grid::filled(snow_size, 0.0) }
    }

    fn claim<'a>(&mut self, births: &'a [Particle]) -> Vec<Run<'a>> {
        let runs = self.ring.claim(births, SLOTS);
        self.blocks.resize(self.ring.used.div_ceil(SLOTS), Block::EMPTY);
        runs
    }
}

impl Swarm for CpuSwarm {
    fn step(&mut self, ticks: &[Tick]) -> Vec<Touchdown> {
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
        landings.sort_by_cached_key(|(tick, landing)| (*tick, rings[*tick].seniority(landing.slot)));

        let (mut landings, mut reported) = (landings.into_iter().peekable(), Vec::new());
        for (index, Tick { params, .. }) in ticks.iter().enumerate() {
            particles::melt(&mut self.snow, params);
            while let Some((_, landing)) = landings.next_if(|(tick, _)| *tick == index) {
                if landing.state == state::SNOW {
                    particles::deposit(&mut self.snow, params, &landing);
                }
                reported.extend((params.reports == 1).then_some(landing));
            }
        }
        reported
    }

    fn add(&mut self, births: &[Particle]) {
        for run in self.claim(births) {
            place(&mut self.blocks[run.page], &run);
        }
    }

    fn vaporize(&mut self) {
        let rise = |flake: Particle| Particle { mark: flake.y, age: 0.0, state: state::RISING, ..flake };
        self.blocks.iter_mut().for_each(|block| block.change(&[state::SETTLED], rise));
    }

    fn counts(&self) -> [u32; state::COUNT] {
        std::array::from_fn(|state| self.blocks.iter().map(|block| block.count(&[state as f32])).sum())
    }

    fn particles(&self) -> Vec<Particle> {
        let slots = (self.ring.oldest()..self.ring.used).chain(0..self.ring.oldest());
        slots.map(|slot| self.blocks[slot / SLOTS].get(slot % SLOTS)).collect()
    }

    fn oldest_slot(&self) -> u32 {
        self.ring.oldest() as u32
    }

    fn sprites(&self) -> FrozenParticles {
        const DRAWN: &[f32] = &[state::RAIN, state::SNOW, state::RISING, state::SPLASH];
        let count: usize = self.blocks.iter().map(|block| block.count(DRAWN) as usize).sum();
        let padded = count.next_multiple_of(sprites::ROW);
        let mut drawn = Vec::with_capacity(padded);
        drawn.extend(self.blocks.iter().flat_map(|block| block.those(DRAWN)));
        drawn.resize(padded, Particle::zeroed());
        FrozenParticles::Cpu(drawn)
    }

    fn snow(&self) -> Grid {
        self.snow.clone()
    }

    fn snow_at(&self, cells: &[[u32; 2]]) -> Vec<f32> {
        cells.iter().map(|&[column, row]| self.snow.at(column, row)).collect()
    }

    fn set_snow(&mut self, snow: Grid) {
        self.snow = snow;
    }

    fn snow_plane(&self) -> Plane {
        Plane::Cpu(self.snow().into())
    }
}

/// Runs every tick on blocks from number `first` on. `births` are sorted by block and then by tick.
/// Births and the landings that are returned each come with the index of their tick.
#[inline(always)]
fn step_blocks<S: Simd>(
    simd: S,
    first: usize,
    blocks: &mut [Block],
    ticks: &[Tick],
    births: &[(usize, Run)],
) -> Vec<(usize, Touchdown)> {
    let mut births = births[births.partition_point(|(_, run)| run.page < first)..].iter().peekable();
    let mut landings = Vec::new();
    for (page, block) in (first..).zip(blocks) {
        for (index, tick) in ticks.iter().enumerate() {
            block.step(simd, &tick.params, |landing| {
                landings.push((index, Touchdown { slot: (page * SLOTS) as u32 + landing.slot, ..landing }));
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
