//! A wave surface in textures.

use crate::base::Grid;
use crate::compute::Plane;
use crate::compute::stamp::StampParams;
use crate::compute::wave::{Surface, WaveParams};
use crate::device::{Bind, Commands, Gpu, Kernel, Texture, uniform};

static WAVE: Kernel = Kernel::new("compute/wave", "wave");
static STAMP: Kernel = Kernel::new("compute/stamp", "stamp");

pub struct GpuSurface {
    gpu: &'static Gpu,
    height: Texture,
    previous: Texture,
    /// This and `ponds` are a single texel where they are the same everywhere.
    ground: Texture,
    ponds: Texture,
}

impl GpuSurface {
    pub fn new(gpu: &'static Gpu, size: [u32; 2]) -> Self {
        let [height, previous] = [(); 2].map(|()| gpu.texture(size, wgpu::TextureFormat::R32Float));
        Self { gpu, height, previous, ground: texture_or(gpu, None, 1.0), ponds: texture_or(gpu, None, 0.0) }
    }
}

fn texture_or(gpu: &Gpu, grid: Option<&Grid>, everywhere: f32) -> Texture {
    gpu.texture_of(grid.unwrap_or(&Grid::filled([1, 1], everywhere)))
}

impl Surface for GpuSurface {
    fn step(&mut self, params: &WaveParams, substeps: u64) {
        let turns =
            [(&self.height, &self.previous), (&self.previous, &self.height)].map(|(height, previous)| {
                let binds = [
                    ("params", uniform(params)),
                    ("heights", Bind::Texture(height)),
                    ("previous", Bind::Texture(previous)),
                    ("ground", Bind::Texture(&self.ground)),
                ];
                WAVE.bind(self.gpu, &binds)
            });
        let mut commands = Commands::new(self.gpu);
        for substep in 0..substeps {
            commands.dispatch(&turns[substep as usize % 2], self.height.size());
        }
        commands.submit();
        if substeps % 2 == 1 {
            std::mem::swap(&mut self.height, &mut self.previous);
        }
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

    fn plane(&self) -> Plane {
        Plane::copy_of(self.gpu, &self.height)
    }
}
