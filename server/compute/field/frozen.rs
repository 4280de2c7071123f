//! Copies of solver state that cross threads: to draw, or to send.

use std::sync::Arc;

use wgpu::TextureFormat;

use super::shared::SharedGrid;
use super::{Field, texture};
use crate::base::budget::Lease;
use crate::base::{Grid, Result};
use crate::compute::kernels::particles::{PAGE, Particle, ROW};
use crate::device::{Readback, Recorder, Texture};
use crate::render::Canvas;

/// A field as it was. If there was no room for the copy, that shows when it is drawn.
#[derive(Clone)]
pub struct Frozen {
    /// The field's.
    pub version: u64,
    pub size: [u32; 2],
    values: Result<Values>,
}

#[derive(Clone)]
enum Values {
    Grid(SharedGrid),
    Texture(Texture),
}

/// A field's values, which may still be on their way from the device.
pub struct Reading(Source);

enum Source {
    AtHand(SharedGrid),
    Asked([u32; 2], Readback),
}

/// A swarm's particles as they were. They too stay where their solver runs.
pub enum FrozenParticles {
    /// Only those that are drawn, padded to whole rows with particles that are gone.
    List { particles: Vec<Particle>, _lease: Lease },
    /// Every used slot: textures, and how many particles each holds.
    Pages(Vec<(Texture, u32)>),
}

impl Frozen {
    pub(super) fn of_grid(field: &Field, grid: Result<SharedGrid>) -> Self {
        Self { version: field.version, size: field.size, values: grid.map(Values::Grid) }
    }

    pub(super) fn of_texture(field: &Field, texture: Result<Texture>) -> Self {
        Self { version: field.version, size: field.size, values: texture.map(Values::Texture) }
    }

    /// The values as an `r32float` texture, to read with `textureLoad`. `name` tells a layer's fields apart.
    pub fn texture(&self, canvas: &mut Canvas, name: &'static str) -> Texture {
        match &self.values {
            Ok(Values::Texture(texture)) => texture.clone(),
            Ok(Values::Grid(grid)) => {
                canvas.keep(name, self.version, |canvas| texture::of(&canvas.recorder, name, grid))
            }
            Err(error) => {
                canvas.recorder.fail(error.clone());
                canvas.blank()
            }
        }
    }
}

impl Reading {
    pub(super) fn at_hand(grid: SharedGrid) -> Self {
        Self(Source::AtHand(grid))
    }

    pub(super) fn asked(recorder: &Recorder, texture: &Texture) -> Result<Self> {
        let readback = recorder.ask_texture(texture, [0, 0], texture.size())?;
        Ok(Self(Source::Asked(texture.size(), readback)))
    }

    /// Waits for the values. The caller leases their memory.
    pub fn collect(self) -> Result<Arc<Grid>> {
        match self.0 {
            Source::AtHand(shared) => Ok(shared.grid),
            Source::Asked(size, readback) => {
                let mut grid = Grid::filled(size, 0.0);
                readback.collect(bytemuck::cast_slice_mut(&mut grid.values))?;
                texture::unmark(&mut grid.values);
                Ok(grid.into())
            }
        }
    }
}

impl FrozenParticles {
    /// A particle is two texels. `shaders/draw/weather/particles.wgsl` reads them.
    pub(in crate::compute) const FORMAT: TextureFormat = TextureFormat::Rgba32Float;

    /// The size of a texture with room for so many. It changes seldom as their number does.
    pub(in crate::compute) fn texture_size(particles: usize) -> [u32; 2] {
        [2 * ROW as u32, particles.div_ceil(ROW).next_power_of_two().max(16) as u32]
    }

    /// Calls `draw` with each texture of particles, and their count.
    pub fn each_page(&self, recorder: &Recorder, mut draw: impl FnMut(&Texture, u32)) {
        match self {
            Self::List { particles, .. } => {
                for particles in particles.chunks(PAGE / 16) {
                    let page =
                        recorder.texture("particles", Self::texture_size(particles.len()), Self::FORMAT);
                    recorder.write_texture(&page, bytemuck::cast_slice(particles));
                    draw(&page, particles.len() as u32);
                }
            }
            Self::Pages(pages) => pages.iter().for_each(|(page, count)| draw(page, *count)),
        }
    }
}
