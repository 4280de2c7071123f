//! A wave surface in textures.

use crate::base::Grid;
use crate::compute::Plane;
use crate::compute::drive::{Drive, DriveParams, Span};
use crate::compute::stamp::StampParams;
use crate::compute::wave::{Surface, WaveParams};
use crate::device::{Bind, Commands, Gpu, Kernel, Texture, uniform};

static WAVE: Kernel = Kernel::new("compute/wave", "wave");
static STAMP: Kernel = Kernel::new("compute/stamp", "stamp");
static DRIVE: Kernel = Kernel::new("compute/drive", "drive");

/// 64 MiB of them: half of the smallest limit on a storage buffer.
const SPANS_PER_BUFFER: usize = 4 << 20;

pub struct GpuSurface {
    gpu: &'static Gpu,
    height: Texture,
    previous: Texture,
    /// This and `ponds` are a single texel where they are the same everywhere.
    ground: Texture,
    ponds: Texture,
    /// Buffers of [`Span`], each with its count.
    spans: Vec<(wgpu::Buffer, u32)>,
}

impl GpuSurface {
    pub fn new(gpu: &'static Gpu, size: [u32; 2]) -> Self {
        let [height, previous] = [(); 2].map(|()| gpu.texture(size, wgpu::TextureFormat::R32Float));
        let (ground, ponds) = (texture_or(gpu, None, 1.0), texture_or(gpu, None, 0.0));
        Self { gpu, height, previous, ground, ponds, spans: Vec::new() }
    }

    /// Calls `after(commands, substep, its new heights)` after each substep.
    fn run(
        &mut self,
        params: &WaveParams,
        substeps: u64,
        mut after: impl FnMut(&mut Commands, u64, &Texture),
    ) {
        let turns =
            [(&self.height, &self.previous), (&self.previous, &self.height)].map(|(height, previous)| {
                let binds = [
                    ("params", uniform(params)),
                    ("heights", Bind::Texture(height)),
                    ("previous", Bind::Texture(previous)),
                    ("ground", Bind::Texture(&self.ground)),
                ];
                (WAVE.bind(self.gpu, &binds), previous)
            });
        let mut commands = Commands::new(self.gpu);
        for substep in 0..substeps {
            let (wave, next) = &turns[substep as usize % 2];
            commands.dispatch(wave, self.height.size());
            after(&mut commands, substep, next);
        }
        commands.submit();
        if substeps % 2 == 1 {
            std::mem::swap(&mut self.height, &mut self.previous);
        }
    }
}

fn record_drive(
    commands: &mut Commands,
    spans: &[(wgpu::Buffer, u32)],
    drives: &wgpu::Buffer,
    first_drive: u32,
    heights: &Texture,
) {
    for &(ref spans, count) in spans {
        let params = DriveParams { spans: count, across: count.isqrt(), first_drive };
        let binds = [
            ("params", uniform(&params)),
            ("spans", Bind::Buffer(spans)),
            ("drives", Bind::Buffer(drives)),
            ("heights", Bind::Texture(heights)),
        ];
        commands.dispatch(&DRIVE.bind(commands.gpu, &binds), [params.across, count.div_ceil(params.across)]);
    }
}

fn storage<T: bytemuck::NoUninit>(gpu: &Gpu, items: &[T]) -> wgpu::Buffer {
    gpu.buffer_of(bytemuck::cast_slice(items), wgpu::BufferUsages::STORAGE)
}

fn texture_or(gpu: &Gpu, grid: Option<&Grid>, everywhere: f32) -> Texture {
    gpu.texture_of(grid.unwrap_or(&Grid::filled([1, 1], everywhere)))
}

impl Surface for GpuSurface {
    fn step(&mut self, params: &WaveParams, substeps: u64) {
        self.run(params, substeps, |_, _, _| {});
    }

    fn set_spans(&mut self, spans: Vec<Span>) {
        let upload = |spans: &[Span]| (storage(self.gpu, spans), spans.len() as u32);
        self.spans = spans.chunks(SPANS_PER_BUFFER).map(upload).collect();
    }

    fn drive(&mut self, drives: &[Drive]) {
        let mut commands = Commands::new(self.gpu);
        record_drive(&mut commands, &self.spans, &storage(self.gpu, drives), 0, &self.height);
        commands.submit();
    }

    fn step_driven(&mut self, params: &WaveParams, drives: &[Drive], per_substep: usize) {
        let (table, spans) = (storage(self.gpu, drives), self.spans.clone());
        self.run(params, (drives.len() / per_substep) as u64, |commands, substep, heights| {
            record_drive(commands, &spans, &table, substep as u32 * per_substep as u32, heights);
        });
    }

    fn stamp(&mut self, stamps: &[StampParams]) {
        let mut commands = Commands::new(self.gpu);
        for stamp in stamps {
            let binds = [
                ("params", uniform(stamp)),
                ("heights", Bind::Texture(&self.height)),
                ("previous", Bind::Texture(&self.previous)),
                ("ponds", Bind::Texture(&self.ponds)),
            ];
            commands.dispatch(&STAMP.bind(self.gpu, &binds), stamp.extent);
        }
        commands.submit();
    }

    fn set_ground(&mut self, ground: Option<&Grid>) {
        self.ground = texture_or(self.gpu, ground, 1.0);
    }

    fn set_ponds(&mut self, ponds: Option<&Grid>) {
        self.ponds = texture_or(self.gpu, ponds, 0.0);
    }

    fn set(&mut self, height: &Grid, previous: &Grid) {
        self.gpu.write(&self.height, bytemuck::cast_slice(&height.values));
        self.gpu.write(&self.previous, bytemuck::cast_slice(&previous.values));
    }

    fn height(&self) -> Grid {
        self.gpu.read_grid(&self.height)
    }

    fn previous(&self) -> Grid {
        self.gpu.read_grid(&self.previous)
    }

    fn heights_at(&self, cells: &[[u32; 2]]) -> Vec<f32> {
        self.gpu.read_cells(&self.height, cells)
    }

    fn previous_at(&self, cells: &[[u32; 2]]) -> Vec<f32> {
        self.gpu.read_cells(&self.previous, cells)
    }

    fn plane(&self) -> Plane {
        Plane::copy_of(self.gpu, &self.height)
    }
}
