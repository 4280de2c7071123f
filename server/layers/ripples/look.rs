//! Draws ripples: slopes at grid size, then refraction and light at frame size.

use bytemuck::{Pod, Zeroable};

use super::params::Params;
use crate::compute::Plane;
use crate::device::{Bind, uniform};
use crate::render::{Canvas, Look, Pipeline};

static SLOPES: Pipeline = Pipeline::new("draw/ripples", "slopes");
static SURFACE: Pipeline = Pipeline::new("draw/ripples", "surface");

pub struct RipplesLook {
    heights: Plane,
    grid: [u32; 2],
    params: RipplesParams,
}

/// Its twin is in `shaders/draw/ripples.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct RipplesParams {
    cell: [f32; 2],
    scene_size: [f32; 2],
    refraction: f32,
    reflection: f32,
    glint: f32,
    caustics: f32,
}

impl RipplesLook {
    pub fn new(params: &Params, grid: [u32; 2], heights: Plane) -> Self {
        let params = RipplesParams {
            cell: params.cell().map(|side| side as f32),
            scene_size: [0.0; 2],
            refraction: params.refraction as f32,
            reflection: params.reflection as f32,
            glint: params.glint as f32,
            caustics: params.caustics as f32,
        };
        Self { heights, grid, params }
    }
}

impl Look for RipplesLook {
    fn draw(&self, canvas: &mut Canvas) {
        let params = RipplesParams { scene_size: canvas.scene_size, ..self.params };
        let heights = self.heights.texture(canvas, "heights");
        let shape = canvas.scratch("shape", self.grid, wgpu::TextureFormat::Rgba16Float);
        let (below, target) = canvas.replace();
        let binds = [
            ("params", uniform(&params)),
            ("heights", Bind::Texture(&heights)),
            ("shape", Bind::Texture(&shape)),
            ("below", Bind::Texture(&below)),
            ("bilinear", Bind::CLAMP),
        ];
        SLOPES.fill(&mut canvas.commands, &shape, &binds);
        SURFACE.fill(&mut canvas.commands, &target, &binds);
    }
}
