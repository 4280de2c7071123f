//! Draws flakes as the picture that `sprite` names.

use bytemuck::{Pod, Zeroable};

use crate::device::Texture;
use crate::render::{Atlas, Canvas, Figure, Pipeline, Tile};

pub static FLAKES: Pipeline =
    Pipeline::new("draw/weather/figures", "flake").vertex("flake_corner", &[]).over();

/// The longer side of the picture of a flake of mass 1, in scene pixels, at a `size` of 1.
pub const SIDE: f32 = 16.0;

/// Its twin is in `shaders/draw/weather/figures.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FigureParams {
    tiles: [[f32; 4]; 4],
    half_size: [f32; 2],
    shows_settled: u32,
    _padding: u32,
}

impl FigureParams {
    /// With the atlas that they refer to.
    pub fn new(canvas: &mut Canvas, figure: &Figure, size: f32, shows_settled: bool) -> (Self, Texture) {
        let tiles = [0, 1, 2, 3].map(|variant| Tile::new(figure, variant, SIDE * size * canvas.scale()));
        let atlas = Atlas::of(canvas, &tiles);
        let params = Self {
            tiles: tiles.each_ref().map(|tile| atlas.place(tile)),
            half_size: figure.shape().map(|side| side * SIDE * size / 2.0),
            shows_settled: shows_settled.into(),
            _padding: 0,
        };
        (params, atlas.texture)
    }
}
