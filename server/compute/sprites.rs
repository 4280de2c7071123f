//! A frozen copy of a swarm's particles, for drawing.

use super::particles::Particle;
use crate::device::Texture;
use crate::render::Canvas;

/// Particles in a row of a sheet, at two `rgba32float` texels each.
pub(super) const ROW: usize = 256;
/// Particles in a sheet. Mesa draws that many in under a tenth of a second.
pub(super) const SHEET: usize = 1 << 16;
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;

/// They stay where their solver runs, so the GPU backend draws without a readback.
pub enum FrozenParticles {
    /// Only what is drawn, padded to whole rows with particles that are gone.
    Cpu(Vec<Particle>),
    /// Every used slot: sheets, and how many particles each holds.
    Gpu(Vec<(Texture, u32)>),
}

impl FrozenParticles {
    /// Has `draw` record each sheet with its count of particles, in a submission of its own.
    /// `shaders/draw/weather/particles.wgsl` reads the sheets.
    pub fn each_sheet(&self, canvas: &mut Canvas, mut draw: impl FnMut(&mut Canvas, &Texture, u32)) {
        match self {
            Self::Cpu(particles) => {
                for (index, particles) in particles.chunks(SHEET).enumerate() {
                    if index > 0 {
                        canvas.commands.submit();
                    }
                    let sheet = canvas.scratch("sprites", sheet_size(SHEET), FORMAT);
                    canvas.gpu().write(&sheet, bytemuck::cast_slice(particles));
                    draw(canvas, &sheet, particles.len() as u32);
                }
            }
            Self::Gpu(sheets) => {
                for (sheet, count) in sheets {
                    canvas.commands.submit();
                    draw(canvas, sheet, *count);
                }
            }
        }
    }
}

pub(super) fn sheet_size(particles: usize) -> [u32; 2] {
    [2 * ROW as u32, particles.div_ceil(ROW) as u32]
}
