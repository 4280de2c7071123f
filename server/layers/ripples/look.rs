//! Draws ripples: slopes and caustics at grid size, then refraction and reflections at frame size.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec2};
use wgpu::TextureFormat::{R8Unorm, Rgba16Float};

use super::params::Params;
use super::ponds;
use crate::base::{Grid, limits};
use crate::compute::Plane;
use crate::device::{Bind, Texture, uniform};
use crate::render::{Canvas, Look, Pipeline, key_of};

static MEASURE: Pipeline = Pipeline::new("draw/ripples_shape", "measure");
static ENLARGE: Pipeline = Pipeline::new("draw/ripples_shape", "enlarge");
static TRACE: Pipeline = Pipeline::new("draw/ripples_shape", "trace");
static SURFACE: Pipeline = Pipeline::new("draw/ripples", "surface");

/// Past this many frame pixels a texel, bilinear filtering shows as corners in glints and caustics.
const PIXELS_PER_TEXEL: f32 = 4.5;
/// The widest cell that can hold a drop of the default size. With wider ones the ripples are
/// larger, so the look is scaled up with them.
const UNSCALED_CELL: f64 = 4.0;
/// How far a slope of 1 shifts the view of the floor, before that scaling, in scene pixels.
const REFRACTION_SHIFT: f32 = 18.0;
/// How far from land the water reaches its full depth, before that scaling, in scene pixels. It is
/// more than the default refraction ever shifts, so land is not dragged into the water.
const SHALLOWS: f32 = 24.0;

pub struct RipplesLook {
    heights: Plane,
    ponds: Option<Arc<Grid>>,
    grid: [u32; 2],
    /// A cell's width and height in scene pixels.
    cell: Vec2,
    refraction: f32,
    params: RipplesParams,
}

/// Its twin is in `shaders/draw/ripples_common.wgsl`, which says what each field means.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct RipplesParams {
    scene_in_grid: Vec2,
    step_in_grid: Vec2,
    shift_in_scene: Vec2,
    steps_per_cell: f32,
    reflection: f32,
    glint: f32,
    caustics: f32,
}

impl RipplesLook {
    pub fn new(params: &Params, grid: [u32; 2], heights: Plane, ponds: Option<Arc<Grid>>) -> Self {
        let cell = DVec2::from(params.cell()).as_vec2();
        let refraction = params.refraction as f32;
        let steps_per_cell = params.cell_size.min(UNSCALED_CELL) as f32;
        let params = RipplesParams {
            step_in_grid: (UVec2::from(grid).as_vec2() * steps_per_cell).recip(),
            steps_per_cell,
            reflection: params.reflection as f32,
            glint: params.glint as f32,
            caustics: params.caustics as f32,
            ..Zeroable::zeroed()
        };
        Self { heights, ponds, grid, cell, refraction, params }
    }

    /// The water's depth in each cell, from 0 on and beside land to 1.
    fn depths(&self, canvas: &mut Canvas) -> Texture {
        let key = key_of((self.ponds.as_ref().map(Arc::as_ptr), self.params.steps_per_cell.to_bits()));
        // The weak pointer is kept so that no later mask can have the same address.
        let (texture, _) = canvas.keep("depths", key, |canvas| {
            let (size, depths) = match &self.ponds {
                Some(ponds) => (self.grid, ponds::depths(ponds, SHALLOWS / self.params.steps_per_cell)),
                None => ([1, 1], vec![u8::MAX]),
            };
            let texture = canvas.gpu().texture(size, R8Unorm);
            canvas.gpu().write(&texture, &depths);
            (texture, self.ponds.as_ref().map(Arc::downgrade))
        });
        texture
    }

    /// The grid's size, multiplied along any axis on which a cell covers many frame pixels.
    fn smooth_size(&self, canvas: &Canvas) -> [u32; 2] {
        let factor = (self.cell * canvas.scale() / PIXELS_PER_TEXEL).ceil().as_uvec2().to_array();
        [0, 1].map(|axis| self.grid[axis] * factor[axis].clamp(1, limits().side / self.grid[axis]))
    }
}

impl Look for RipplesLook {
    fn draw(&self, canvas: &mut Canvas) {
        let scene_in_grid = Vec2::from(canvas.scene_size) / (self.cell * UVec2::from(self.grid).as_vec2());
        let shift_in_scene = REFRACTION_SHIFT * self.refraction * self.params.step_in_grid / scene_in_grid;
        let params = RipplesParams { scene_in_grid, shift_in_scene, ..self.params };
        let (heights, depths) = (self.heights.texture(canvas, "heights"), self.depths(canvas));
        let size = self.smooth_size(canvas);
        let optics = canvas.scratch("optics", size, Rgba16Float);
        let (below, target) = canvas.replace();
        let pass = |pipeline: &Pipeline, canvas: &mut Canvas, shape: &Texture, target: &Texture| {
            let binds = [
                ("params", uniform(&params)),
                ("heights", Bind::Texture(&heights)),
                ("depths", Bind::Texture(&depths)),
                ("shape", Bind::Texture(shape)),
                ("optics", Bind::Texture(&optics)),
                ("below", Bind::Texture(&below)),
                ("bilinear", Bind::CLAMP),
            ];
            pipeline.fill(&mut canvas.commands, target, &binds);
        };
        let mut shape = canvas.scratch("shape", self.grid, Rgba16Float);
        pass(&MEASURE, canvas, &shape, &shape);
        if size != self.grid {
            let enlarged = canvas.scratch("enlarged", size, Rgba16Float);
            pass(&ENLARGE, canvas, &shape, &enlarged);
            shape = enlarged;
        }
        pass(&TRACE, canvas, &shape, &optics);
        pass(&SURFACE, canvas, &shape, &target);
    }
}
