//! A ring of drops and flakes, and the snow that they leave.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::landings::{Heaviest, Landed, Landings};
use super::lookout::Lookout;
use crate::base::Result;
use crate::compute::cpu::swarm::CpuSwarm;
use crate::compute::gpu::swarm::GpuSwarm;
use crate::compute::kernels::particles::{Census, Particle, Ring, Tick, state};
use crate::compute::{Field, FrozenParticles, Workspace};

pub struct Swarm {
    pub snow: Field,
    pub heaviest: Heaviest,
    twin: Twin,
    /// The last census, unless particles were added or stirred up since. Left alone, they only come to rest.
    known: Cell<Option<Census>>,
    /// Whether nothing has moved since that census.
    is_exact: Cell<bool>,
    lookout: Lookout,
}

enum Twin {
    Cpu(CpuSwarm),
    Gpu(GpuSwarm),
}

impl Swarm {
    /// The most memory that it takes: the ring, a tick's births or landings, and copies to draw and
    /// to save; and the same for the snow, where what has just landed counts twice.
    pub fn bytes(capacity: u32, snow_size: [u32; 2]) -> u64 {
        4 * u64::from(capacity) * size_of::<Particle>() as u64 + 5 * Field::bytes(snow_size)
    }

    /// An empty ring of `capacity` slots, which take memory only once they are used.
    pub fn new(workspace: &Workspace, capacity: u32, snow: Field) -> Self {
        let ring = Ring::new(capacity);
        let twin = match workspace.recorder.clone() {
            Some(recorder) => Twin::Gpu(GpuSwarm::new(recorder, ring, snow.size())),
            None => Twin::Cpu(CpuSwarm::new(ring, &workspace.account)),
        };
        let (known, is_exact) = (Some(Census::zeroed()).into(), true.into());
        Self { snow, heaviest: Heaviest::default(), twin, known, is_exact, lookout: Lookout::new() }
    }

    /// Whether a tick would move any particle, or may.
    pub fn is_moving(&mut self, is_falling: bool) -> bool {
        let census = match &self.twin {
            Twin::Cpu(_) => Some(self.census()),
            Twin::Gpu(gpu) => {
                if let Some(answer) = self.lookout.answer().filter(|_| !self.is_exact.get()) {
                    self.known.set(Some(answer));
                }
                if self.known.get().is_none_or(|known| known.moves(is_falling)) && self.lookout.is_due() {
                    self.lookout.expect(gpu.ask_census().ok());
                }
                self.known.get()
            }
        };
        census.is_none_or(|census| census.moves(is_falling))
    }

    /// Gives the landings of the last tick, if that asks for them.
    pub fn step(&mut self, ticks: &[Tick]) -> Landings {
        let Some(Tick { params: last, .. }) = ticks.last() else { return Landings::default() };
        ticks.iter().for_each(|tick| self.note_births(&tick.births));
        self.is_exact.set(false);
        let may_land = self.known.get().is_none_or(|known| known.of(&[state::RAIN, state::SNOW]) > 0);
        let landed = match &mut self.twin {
            Twin::Cpu(cpu) => Landed::Listed(cpu.step(ticks, &mut self.snow)),
            Twin::Gpu(gpu) => {
                gpu.step(ticks, &mut self.snow);
                let lands = last.reports == 1 && last.falling == 1 && may_land;
                if lands { Landed::OnDevice(gpu.landings()) } else { Landed::Nothing }
            }
        };
        Landings { melted: 1.0 - last.snow_kept, landed, heaviest: self.heaviest, ..Landings::default() }
    }

    /// Adds particles, oldest first.
    pub fn add(&mut self, births: &[Particle]) {
        self.note_births(births);
        match &mut self.twin {
            Twin::Cpu(cpu) => cpu.add(births),
            Twin::Gpu(gpu) => gpu.add(births),
        }
    }

    /// Makes every settled flake rise.
    pub fn vaporize(&mut self) {
        self.forget_census();
        match &mut self.twin {
            Twin::Cpu(cpu) => cpu.vaporize(),
            Twin::Gpu(gpu) => gpu.vaporize(),
        }
    }

    /// It may wait for the device.
    pub fn census(&self) -> Census {
        let census = self.known.get().filter(|_| self.is_exact.get()).unwrap_or_else(|| match &self.twin {
            Twin::Cpu(cpu) => cpu.census(),
            Twin::Gpu(gpu) => gpu.census(),
        });
        self.known.set(Some(census));
        self.is_exact.set(true);
        census
    }

    /// Every slot that has been used, oldest first. Those that are gone hold their place.
    pub fn particles(&self) -> Vec<Particle> {
        match &self.twin {
            Twin::Cpu(cpu) => cpu.particles(),
            Twin::Gpu(gpu) => gpu.particles(),
        }
    }

    /// The slot of the oldest particle.
    pub fn oldest_slot(&self) -> usize {
        match &self.twin {
            Twin::Cpu(cpu) => cpu.ring.oldest(),
            Twin::Gpu(gpu) => gpu.ring.oldest(),
        }
    }

    /// Settled flakes may be left out, unless it is to be `with_settled`.
    pub fn freeze(&self, with_settled: bool) -> Result<FrozenParticles> {
        match &self.twin {
            Twin::Cpu(cpu) => cpu.freeze(&self.snow.workspace().account, with_settled),
            Twin::Gpu(gpu) => gpu.freeze(),
        }
    }

    fn note_births(&mut self, births: &[Particle]) {
        if !births.is_empty() {
            self.forget_census();
        }
        for particle in births {
            let is_water = particle.state == state::RAIN || particle.state == state::SPLASH;
            let heaviest = if is_water { &mut self.heaviest.drop } else { &mut self.heaviest.flake };
            *heaviest = heaviest.max(particle.mass);
        }
    }

    fn forget_census(&mut self) {
        (self.known, self.is_exact, self.lookout) = (None.into(), false.into(), Lookout::new());
    }
}
