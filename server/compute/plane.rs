//! A frozen copy of a solver's grid, for drawing.

use std::sync::Arc;

use crate::base::Grid;
use crate::device::{Commands, Gpu, Texture};
use crate::render::Canvas;

/// It stays where its solver runs, so the GPU backend draws without a readback.
#[derive(Clone)]
pub enum Plane {
    Cpu(Arc<Grid>),
    Gpu(Texture),
}

impl Plane {
    /// A copy of a texture as it is now.
    pub fn copy_of(gpu: &'static Gpu, texture: &Texture) -> Self {
        let copy = gpu.texture(texture.size(), texture.raw.format());
        let mut commands = Commands::new(gpu);
        commands.copy(texture, &copy);
        commands.submit();
        Self::Gpu(copy)
    }

    /// The values as an `r32float` texture, to read with `textureLoad`. `name` tells a layer's planes apart.
    pub fn texture(&self, canvas: &mut Canvas, name: &'static str) -> Texture {
        match self {
            Self::Cpu(grid) => {
                let texture = canvas.scratch(name, grid.size, wgpu::TextureFormat::R32Float);
                canvas.gpu().write(&texture, bytemuck::cast_slice(&grid.values));
                texture
            }
            Self::Gpu(texture) => texture.clone(),
        }
    }
}
