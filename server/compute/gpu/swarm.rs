//! A swarm in storage buffers, a page of slots each, so that no binding or dispatch is large.

use std::cell::Cell;

use wgpu::BufferUsages;

use crate::base::Grid;
use crate::compute::particles::{Particle, ParticleParams, Ring, Swarm, Tick, Touchdown, state};
use crate::compute::sprites::{self, ROW, SHEET};
use crate::compute::{FrozenParticles, Plane};
use crate::device::{Bind, Binds, Commands, Gpu, Kernel, Readback, Texture, uniform};

static ADVANCE: Kernel = Kernel::new("compute/particles", "advance");
static SETTLE: Kernel = Kernel::new("compute/particles", "settle");
static VAPORIZE: Kernel = Kernel::new("compute/particles", "vaporize");
static COUNT: Kernel = Kernel::new("compute/particles", "count");

const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
const PARTICLE_BYTES: usize = size_of::<Particle>();
/// A page's list of landings starts with their number.
const LIST_HEADER_BYTES: usize = size_of::<u32>();

pub struct GpuSwarm {
    gpu: &'static Gpu,
    ring: Ring,
    pages: Vec<Page>,
    snow: Texture,
    /// What has landed on each cell in this tick, as a 64-bit fixed-point number.
    fresh: wgpu::Buffer,
    /// The last count, until something changes.
    counts: Cell<Option<[u32; state::COUNT]>>,
    readback: Readback,
}

struct Page {
    /// Whole rows of slots; those that are not used yet are gone.
    particles: wgpu::Buffer,
    /// Room for one landing, or, once they have been asked for, for one per slot.
    landings: wgpu::Buffer,
}

impl GpuSwarm {
    pub(in crate::compute) fn new(gpu: &'static Gpu, ring: Ring, snow_size: [u32; 2]) -> Self {
        Self {
            gpu,
            ring,
            pages: Vec::new(),
            snow: gpu.texture(snow_size, wgpu::TextureFormat::R32Float),
            fresh: gpu.buffer(8 * Grid::cells(snow_size) as u64, STORAGE),
            counts: Cell::new(None),
            readback: Readback::default(),
        }
    }

    /// Each page with how many of its slots are used.
    fn used_pages(&self) -> impl Iterator<Item = (&Page, usize)> {
        self.pages.iter().enumerate().map(|(index, page)| (page, (self.ring.used - index * SHEET).min(SHEET)))
    }

    /// Runs a kernel for every used slot.
    fn dispatch(&self, commands: &mut Commands, kernel: &'static Kernel, binds: Binds) {
        for (page, used) in self.used_pages() {
            let own =
                [("particles", Bind::Buffer(&page.particles)), ("landings", Bind::Buffer(&page.landings))];
            let bound = kernel.bind(self.gpu, &[binds, &own].concat());
            commands.dispatch(&bound, [ROW as u32, used.div_ceil(ROW) as u32]);
        }
    }

    fn record_births(&mut self, commands: &mut Commands, births: &[Particle]) {
        for run in self.ring.claim(births, SHEET) {
            if run.page == self.pages.len() {
                let slots = (self.ring.capacity - run.page * SHEET).min(SHEET).next_multiple_of(ROW);
                let particles = self.gpu.buffer((slots * PARTICLE_BYTES) as u64, STORAGE);
                self.pages.push(Page { particles, landings: self.gpu.buffer(list_bytes(1), STORAGE) });
            }
            let staged = self.gpu.buffer_of(bytemuck::cast_slice(run.particles), BufferUsages::COPY_SRC);
            let (page, offset) = (&self.pages[run.page].particles, (run.offset * PARTICLE_BYTES) as u64);
            commands.encoder().copy_buffer_to_buffer(&staged, 0, page, offset, staged.size());
        }
    }

    fn record_tick(&mut self, commands: &mut Commands, params: &ParticleParams) {
        for page in self.pages.iter_mut().filter(|_| params.reports == 1) {
            let bytes = list_bytes(page.particles.size() as usize / PARTICLE_BYTES);
            if page.landings.size() < bytes {
                page.landings = self.gpu.buffer(bytes, STORAGE);
            }
            commands.encoder().clear_buffer(&page.landings, 0, Some(LIST_HEADER_BYTES as u64));
        }
        let binds = [
            ("params", uniform(params)),
            ("fresh", Bind::Buffer(&self.fresh)),
            ("snow", Bind::Texture(&self.snow)),
        ];
        self.dispatch(commands, &ADVANCE, &binds);
        let [first, end] = params.snow_rows;
        if first < end {
            commands.dispatch(&SETTLE.bind(self.gpu, &binds), [self.snow.size()[0], end - first]);
        }
    }

    /// The landings of the tick that was recorded last, oldest first.
    fn read_landings(&mut self, commands: &mut Commands) -> Vec<Touchdown> {
        let headers = self.pages.iter().map(|page| (&page.landings, 0, LIST_HEADER_BYTES));
        let counts: Vec<u32> = gather(&mut self.readback, commands, headers);
        let lists = self.pages.iter().zip(&counts).map(|(page, &count)| {
            (&page.landings, LIST_HEADER_BYTES, count as usize * size_of::<Touchdown>())
        });
        let mut landings: Vec<Touchdown> = gather(&mut self.readback, commands, lists);
        let pages = (0..).zip(&counts).flat_map(|(page, &count)| std::iter::repeat_n(page, count as usize));
        landings.iter_mut().zip(pages).for_each(|(landing, page)| landing.slot += page * SHEET as u32);
        landings.sort_unstable_by_key(|landing| self.ring.seniority(landing.slot));
        landings
    }
}

impl Swarm for GpuSwarm {
    fn step(&mut self, ticks: &[Tick]) -> Vec<Touchdown> {
        self.counts.set(None);
        let (mut commands, mut landings) = (Commands::new(self.gpu), Vec::new());
        for tick in ticks {
            self.record_tick(&mut commands, &tick.params);
            if tick.params.reports == 1 {
                landings.append(&mut self.read_landings(&mut commands));
            }
            self.record_births(&mut commands, &tick.births);
        }
        commands.submit();
        landings
    }

    fn add(&mut self, births: &[Particle]) {
        self.counts.set(None);
        for births in births.chunks(SHEET) {
            let mut commands = Commands::new(self.gpu);
            self.record_births(&mut commands, births);
            commands.submit();
        }
    }

    fn vaporize(&mut self) {
        self.counts.set(None);
        let mut commands = Commands::new(self.gpu);
        self.dispatch(&mut commands, &VAPORIZE, &[]);
        commands.submit();
    }

    fn counts(&self) -> [u32; state::COUNT] {
        let counts = self.counts.get().unwrap_or_else(|| {
            let bytes = size_of::<[u32; state::COUNT]>();
            let (mut commands, tally) = (Commands::new(self.gpu), self.gpu.buffer(bytes as u64, STORAGE));
            self.dispatch(&mut commands, &COUNT, &[("tally", Bind::Buffer(&tally))]);
            gather(&mut Readback::default(), &mut commands, [(&tally, 0, bytes)].into_iter())[0]
        });
        self.counts.set(Some(counts));
        counts
    }

    fn particles(&self) -> Vec<Particle> {
        let (mut readback, mut commands) = (Readback::default(), Commands::new(self.gpu));
        let mut particles = Vec::with_capacity(self.ring.used);
        for (page, used) in self.used_pages() {
            let whole = [(&page.particles, 0, used * PARTICLE_BYTES)];
            particles.append(&mut gather(&mut readback, &mut commands, whole.into_iter()));
        }
        particles.rotate_left(self.ring.oldest());
        particles
    }

    fn oldest_slot(&self) -> u32 {
        self.ring.oldest() as u32
    }

    fn sprites(&self) -> FrozenParticles {
        let mut commands = Commands::new(self.gpu);
        let sheets = self.used_pages().map(|(page, used)| {
            let sheet = self.gpu.texture(sprites::sheet_size(used), sprites::FORMAT);
            let bytes_per_row = Some((ROW * PARTICLE_BYTES) as u32);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            let from = wgpu::TexelCopyBufferInfo { buffer: &page.particles, layout };
            commands.encoder().copy_buffer_to_texture(from, sheet.raw.as_image_copy(), sheet.raw.size());
            (sheet, used as u32)
        });
        let sheets = sheets.collect();
        commands.submit();
        FrozenParticles::Gpu(sheets)
    }

    fn snow(&self) -> Grid {
        self.gpu.read_grid(&self.snow)
    }

    fn snow_at(&self, cells: &[[u32; 2]]) -> Vec<f32> {
        self.gpu.read_cells(&self.snow, cells)
    }

    fn set_snow(&mut self, snow: Grid) {
        self.gpu.write(&self.snow, bytemuck::cast_slice(&snow.values));
    }

    fn snow_plane(&self) -> Plane {
        Plane::copy_of(self.gpu, &self.snow)
    }
}

fn list_bytes(landings: usize) -> u64 {
    (LIST_HEADER_BYTES + landings * size_of::<Touchdown>()) as u64
}

/// Reads pieces of buffers, each an offset and a length in bytes, as one list.
fn gather<'a, T: bytemuck::Pod>(
    readback: &mut Readback,
    commands: &mut Commands,
    pieces: impl Iterator<Item = (&'a wgpu::Buffer, usize, usize)> + Clone,
) -> Vec<T> {
    let total: usize = pieces.clone().map(|(_, _, bytes)| bytes).sum();
    if total == 0 {
        return Vec::new();
    }
    let copy = |encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer| {
        let mut filled = 0;
        for (buffer, offset, bytes) in pieces.filter(|(_, _, bytes)| *bytes > 0) {
            encoder.copy_buffer_to_buffer(buffer, offset as u64, staging, filled, bytes as u64);
            filled += bytes as u64;
        }
    };
    readback.read(commands, total as u64, copy, bytemuck::pod_collect_to_vec)
}
