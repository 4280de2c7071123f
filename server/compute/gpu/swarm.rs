//! Particles in storage buffers, a page of slots each, so that no binding or dispatch is large.

use std::rc::Rc;

use bytemuck::Zeroable;
use wgpu::BufferUsages;

use super::landing::{LIST_HEADER_BYTES, LandingLists, list_bytes};
use crate::base::{Grid, Result};
use crate::compute::kernels::particles::{Census, PAGE, Particle, ParticleParams, ROW, Ring, Tick};
use crate::compute::{Field, FrozenParticles};
use crate::device::{Bind, Binds, Buffer, Kernel, Readback, Recorder, uniform};

static ADVANCE: Kernel = Kernel::new("compute/particles", "advance");
static SETTLE: Kernel = Kernel::new("compute/particles", "settle");
static VAPORIZE: Kernel = Kernel::new("compute/particles", "vaporize");
static COUNT: Kernel = Kernel::new("compute/particles", "count");

const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
const LIST: BufferUsages = STORAGE.union(BufferUsages::INDIRECT);
const PARTICLE_BYTES: usize = size_of::<Particle>();

pub struct GpuSwarm {
    pub ring: Ring,
    recorder: Rc<Recorder>,
    pages: Vec<Page>,
    /// What has landed on each cell of the snow in this tick, as a 64-bit fixed-point number.
    fresh: Buffer,
    tally: Buffer,
}

struct Page {
    /// Whole rows of slots; those that are not used yet are gone.
    particles: Buffer,
    /// Room for one landing, or, once they have been asked for, for one per slot.
    landings: Buffer,
}

impl GpuSwarm {
    pub fn new(recorder: Rc<Recorder>, ring: Ring, snow_size: [u32; 2]) -> Self {
        let fresh = recorder.zeroed_buffer("fresh snow", 8 * Grid::cells(snow_size) as u64, STORAGE);
        let tally = recorder.zeroed_buffer("census", size_of::<Census>() as u64, STORAGE);
        Self { ring, recorder, pages: Vec::new(), fresh, tally }
    }

    pub fn step(&mut self, ticks: &[Tick], snow: &mut Field) {
        for Tick { params, births } in ticks {
            if params.reports == 1 {
                self.empty_lists();
            }
            self.each_slot(&ADVANCE, &[("params", uniform(params)), ("fresh", Bind::Buffer(&self.fresh))]);
            self.settle(params, snow);
            self.add(births);
        }
    }

    /// Those of the last tick that asked for them.
    pub fn landings(&self) -> LandingLists {
        LandingLists(self.used_pages().map(|(page, used)| (page.landings.clone(), used as u32)).collect())
    }

    pub fn add(&mut self, births: &[Particle]) {
        for run in self.ring.claim(births, PAGE) {
            if run.page == self.pages.len() {
                let slots = (self.ring.capacity - run.page * PAGE).min(PAGE).next_multiple_of(ROW);
                let particles =
                    self.recorder.zeroed_buffer("particles", (slots * PARTICLE_BYTES) as u64, STORAGE);
                self.pages.push(Page {
                    particles,
                    landings: self.recorder.zeroed_buffer("landings", list_bytes(1), LIST),
                });
            }
            let (page, offset) = (&self.pages[run.page].particles, (run.offset * PARTICLE_BYTES) as u64);
            self.recorder.write_buffer(page, offset, bytemuck::cast_slice(run.particles));
        }
    }

    pub fn vaporize(&self) {
        self.each_slot(&VAPORIZE, &[]);
    }

    pub fn ask_census(&self) -> Result<Readback> {
        self.recorder.clear_buffer(&self.tally, self.tally.size());
        self.each_slot(&COUNT, &[("tally", Bind::Buffer(&self.tally))]);
        self.recorder.ask_buffer(&self.tally, 0, size_of::<Census>())
    }

    pub fn census(&self) -> Census {
        let mut census = Census::zeroed();
        self.recorder.collect(self.ask_census(), bytemuck::bytes_of_mut(&mut census));
        census
    }

    pub fn particles(&self) -> Vec<Particle> {
        let mut particles = vec![Particle::zeroed(); self.ring.used];
        for (page, out) in self.pages.iter().zip(particles.chunks_mut(PAGE)) {
            let asked = self.recorder.ask_buffer(&page.particles, 0, size_of_val(out));
            self.recorder.collect(asked, bytemuck::cast_slice_mut(out));
        }
        particles.rotate_left(self.ring.oldest());
        particles
    }

    pub fn freeze(&self) -> Result<FrozenParticles> {
        let copy = |(page, used): (&Page, usize)| {
            let size = FrozenParticles::texture_size(used);
            let texture =
                self.recorder.optional_texture("frozen particles", size, FrozenParticles::FORMAT)?;
            self.recorder.copy_rows(&page.particles, &texture, used.div_ceil(ROW) as u32);
            Ok((texture, used as u32))
        };
        self.used_pages().map(copy).collect::<Result<_>>().map(FrozenParticles::Pages)
    }

    /// Each page with how many of its slots are used.
    fn used_pages(&self) -> impl Iterator<Item = (&Page, usize)> {
        self.pages.iter().enumerate().map(|(index, page)| (page, (self.ring.used - index * PAGE).min(PAGE)))
    }

    /// Runs a kernel for every used slot.
    fn each_slot(&self, kernel: &Kernel, binds: Binds) {
        for (page, used) in self.used_pages() {
            let own =
                [("particles", Bind::Buffer(&page.particles)), ("landings", Bind::Buffer(&page.landings))];
            self.recorder.dispatch(kernel, &[binds, &own].concat(), [ROW as u32, used.div_ceil(ROW) as u32]);
        }
    }

    fn empty_lists(&mut self) {
        for page in &mut self.pages {
            let bytes = list_bytes(page.particles.size() as usize / PARTICLE_BYTES);
            if page.landings.size() < bytes {
                page.landings = self.recorder.zeroed_buffer("landings", bytes, LIST);
            }
            self.recorder.clear_buffer(&page.landings, LIST_HEADER_BYTES);
        }
    }

    fn settle(&self, params: &ParticleParams, snow: &mut Field) {
        let [first, end] = params.snow_rows;
        if first < end {
            let depths = snow.texture_mut(&self.recorder);
            let binds = [
                ("params", uniform(params)),
                ("fresh", Bind::Buffer(&self.fresh)),
                ("snow", Bind::Texture(&depths)),
            ];
            self.recorder.dispatch(&SETTLE, &binds, [depths.size()[0], end - first]);
        }
    }
}
