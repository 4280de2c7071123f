//! Draws ripples: slopes and caustics at grid size, then refraction and reflections at frame size.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec2};
use wgpu::TextureFormat::{R8Unorm, Rgba16Float};

use super::params::Params;
use super::{light, ponds};
use crate::base::{Grid, limits};
use crate::compute::Frozen;
use crate::compute::kernels::wave::Waves;
use crate::device::{Bind, Texture, uniform};
use crate::render::{Canvas, Draw, Drawable, Pipeline, key_of};

static MEASURE: Pipeline = Pipeline::new("draw/ripples_shape", "measure");
static ENLARGE: Pipeline = Pipeline::new("draw/ripples_shape", "enlarge");
static TRACE: Pipeline = Pipeline::new("draw/ripples_shape", "trace");
static SURFACE: Pipeline = Pipeline::new("draw/ripples", "surface");
static TRACE_SPREAD: Pipeline = Pipeline::new("draw/ripples_shape", "trace_spread");
static SURFACE_BY_SPREAD: Pipeline = Pipeline::new("draw/ripples", "surface_by_spread");

/// Past this many frame pixels a texel, bilinear filtering shows as corners in glints and caustics.
const PIXELS_PER_TEXEL: f32 = 4.5;
/// Enough along each side for any cell to look smooth. It bounds the memory for cells larger than the frame.
const TEXELS_PER_CELL: f32 = 64.0;
/// The widest cell that can hold a drop of the default size. With wider ones the ripples are
/// larger, so the look is scaled up with them.
const UNSCALED_CELL: f64 = 4.0;
/// How far a slope of 1 shifts the view of the floor, before that scaling, in scene pixels.
const REFRACTION_SHIFT: f32 = 18.0;
/// The sun has a width, so a focus squeezes a beam to no less than this share of its area. In a
/// shrunk or squashed frame it is more, or the lines would break into dots.
const NARROWEST_BEAM: f32 = 0.22;
/// How far from land the water reaches its full depth, before that scaling, in scene pixels. It is
/// more than the default refraction ever shifts, so land is not dragged into the water.
const SHALLOWS: f32 = 24.0;

pub struct RipplesDrawable {
    heights: Frozen,
    /// With their version, unless all is one pond.
    ponds: Option<(u64, Arc<Grid>)>,
    grid: [u32; 2],
    /// A cell's width and height in scene pixels.
    cell: Vec2,
    refraction: f32,
    params: RipplesParams,
}

/// Where the water lies. It is kept for as long as the mask is the same.
#[derive(Clone)]
struct Basin {
    /// For each cell, from 0 on and beside land to 1.
    depths: Texture,
    /// The top and bottom of the water, as shares of the grid's height. Nothing else is drawn.
    wet: [f32; 2],
}

/// Its twin is in `shaders/draw/ripples_common.wgsl`, which says what each field means.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RipplesParams {
    pub scene_in_grid: Vec2,
    step_in_grid: Vec2,
    pub shift_in_scene: Vec2,
    steps_per_cell: f32,
    pub reflection: f32,
    pub glint: f32,
    caustics: f32,
    pub narrowest: f32,
    _padding: f32,
}

impl RipplesDrawable {
    pub fn new(params: &Params, waves: &Waves) -> Self {
        let (heights, grid) = (waves.height.freeze(), waves.height.size());
        let ponds = waves.pond_numbers().map(|_| (waves.ponds.version(), waves.ponds.lasting_grid()));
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

    fn basin(&self, canvas: &mut Canvas) -> Basin {
        let key =
            key_of((self.ponds.as_ref().map(|(version, _)| version), self.params.steps_per_cell.to_bits()));
        canvas.keep("basin", key, |canvas| {
            let (size, depths) = match &self.ponds {
                Some((_, ponds)) => (self.grid, ponds::depths(ponds, SHALLOWS / self.params.steps_per_cell)),
                None => ([1, 1], vec![u8::MAX]),
            };
            let texture = canvas.recorder.texture("depths", size, R8Unorm);
            canvas.recorder.write_texture(&texture, &depths);
            let (mut rows, is_wet) =
                (depths.chunks(size[0] as usize), |row: &[u8]| row.iter().any(|&depth| depth > 0));
            // Filtering carries a row's look into the next one.
            let top = rows.clone().position(is_wet).map_or(0, |first| first.saturating_sub(1));
            let bottom = rows.rposition(is_wet).map_or(0, |last| last + 2);
            Basin { depths: texture, wet: [top, bottom].map(|row| row as f32 / size[1] as f32) }
        })
    }

    /// The grid's size, multiplied along any axis on which a cell covers many frame pixels.
    fn smooth_size(&self, canvas: &Canvas) -> [u32; 2] {
        let factor = (self.cell * canvas.scale() / PIXELS_PER_TEXEL)
            .ceil()
            .min(Vec2::splat(TEXELS_PER_CELL))
            .as_uvec2();
        [0, 1].map(|axis| self.grid[axis] * factor[axis].clamp(1, limits().side / self.grid[axis]))
    }
}

impl Drawable for RipplesDrawable {
    fn looks_below(&self) -> bool {
        true
    }

    fn draw(&self, canvas: &mut Canvas) {
        let scene_in_grid = Vec2::from(canvas.scene_size) / (self.cell * UVec2::from(self.grid).as_vec2());
        let shift_in_scene = REFRACTION_SHIFT * self.refraction * self.params.step_in_grid / scene_in_grid;
        let pixels_per_step = self.cell.min_element() * canvas.scale() / self.params.steps_per_cell;
        let narrowest = (NARROWEST_BEAM / pixels_per_step.sqrt()).clamp(NARROWEST_BEAM, 0.6);
        let params = RipplesParams { scene_in_grid, shift_in_scene, narrowest, ..self.params };
        let (heights, basin) = (self.heights.texture(canvas, "heights"), self.basin(canvas));
        let size = self.smooth_size(canvas);
        let optics = canvas.recorder.texture("optics", size, Rgba16Float);
        let below = canvas.below();
        let pass = |pipeline: &Pipeline, canvas: &mut Canvas, shape: &Texture, target: &Texture, draw| {
            let binds = [
                ("params", uniform(&params)),
                ("heights", Bind::Texture(&heights)),
                ("depths", Bind::Texture(&basin.depths)),
                ("shape", Bind::Texture(shape)),
                ("optics", Bind::Texture(&optics)),
                ("below", Bind::Texture(&below)),
                ("bilinear", Bind::CLAMP),
            ];
            canvas.recorder.draw(pipeline, target, &binds, draw);
        };
        let of_grid = |[_, height]: [u32; 2]| Draw { clear: true, ..basin.rows(height, 1.0) };
        let mut shape = canvas.recorder.texture("shape", self.grid, Rgba16Float);
        pass(&MEASURE, canvas, &shape, &shape, of_grid(self.grid));
        if size != self.grid {
            let enlarged = canvas.recorder.texture("enlarged", size, Rgba16Float);
            pass(&ENLARGE, canvas, &shape, &enlarged, of_grid(size));
            shape = enlarged;
        }
        let (trace, surface) =
            if size == self.grid { (&TRACE, &SURFACE) } else { (&TRACE_SPREAD, &SURFACE_BY_SPREAD) };
        pass(trace, canvas, &shape, &optics, of_grid(size));
        let of_frame = basin.rows(canvas.size[1], scene_in_grid.y);
        if let Some(wet) = of_frame.rows.filter(|_| size != self.grid && canvas.is_faster_natively()) {
            return light::draw(canvas, &params, [&optics, &below], wet);
        }
        let target = canvas.cover();
        if of_frame.rows != Some([0, canvas.size[1]]) {
            canvas.recorder.copy(&below, &target);
        }
        pass(surface, canvas, &shape, &target, of_frame);
    }
}

impl Basin {
    /// A draw over the wet rows of a target that is `height` tall and spans `share` of the grid.
    fn rows(&self, height: u32, share: f32) -> Draw<'static> {
        let [top, bottom] = self.wet.map(|edge| edge / share * height as f32);
        Draw { rows: Some([top.floor(), bottom.ceil()].map(|row| (row as u32).min(height))), ..Draw::SCREEN }
    }
}
