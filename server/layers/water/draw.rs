//! Draws a water layer: three modes as a formula per pixel, and two as a moving grid.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec2};
use wgpu::{AddressMode, PrimitiveTopology::TriangleStrip, TextureFormat};

use super::params::{Edges, Mode, Params};
use crate::device::{Bind, Texture, uniform};
use crate::layers::Env;
use crate::render::{Canvas, DEPTH, Draw, Drawable, Picture, Pipeline, key_of};

static SWIRL: Pipeline = Pipeline::new("draw/water", "swirl");
static RADIAL: Pipeline = Pipeline::new("draw/water", "radial");
static LIT_RADIAL: Pipeline = Pipeline::new("draw/water", "lit_radial");
static NORMAL_MAP: Pipeline = Pipeline::new("draw/water", "normal_map");
static WAVES: Pipeline =
    Pipeline::new("draw/water_grid", "sheet").vertex("waves", &[]).topology(TriangleStrip);
static WAVES_3D: Pipeline =
    Pipeline::new("draw/water_grid", "sheet").vertex("waves3d", &[]).topology(TriangleStrip).depth_test(true);
static DECODE_NORMALS: Pipeline = Pipeline::new("draw/water_normals", "decode");
static GENERATE_NORMALS: Pipeline = Pipeline::new("draw/water_normals", "generate");

/// The generated map's shortest waves span 16 texels, so filtering hides the texels at any frame size.
const GENERATED_MAP_SIZE: [u32; 2] = [512, 512];
/// The most cells that continue a grid past each border. A wider margin gets larger cells.
const MARGIN_CELLS: f32 = 32.0;

pub struct WaterDrawable {
    mode: Mode,
    turns: Vec2,
    edges: AddressMode,
    mask: Option<Arc<Picture>>,
    map: Option<Arc<Picture>>,
}

/// Its twin is in `shaders/draw/water_common.wgsl`, which says what each field means.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct WaterParams {
    light: [f32; 3],
    shine: f32,
    light_color: [f32; 3],
    eta: f32,
    scene_size: Vec2,
    frame_size: Vec2,
    mask_share: Vec2,
    turns: Vec2,
    frequency: Vec2,
    amplitude: Vec2,
    center: Vec2,
    cells: Vec2,
    margin_cells: Vec2,
    margin_cell_size: Vec2,
    ring_span: Vec2,
    _padding: Vec2,
}

impl WaterDrawable {
    pub fn new(params: &Params, turns: [f64; 2], env: &Env) -> Self {
        let edges = match params.edges {
            Edges::Clamp => AddressMode::ClampToEdge,
            Edges::Mirror => AddressMode::MirrorRepeat,
            Edges::Wrap => AddressMode::Repeat,
        };
        let map = if let Mode::NormalMap(mode) = &params.mode { env.picture(&mode.map) } else { None };
        Self { mode: params.mode.clone(), turns: narrow(turns), edges, mask: env.picture(&params.mask), map }
    }

    /// Fills in the mode's own parameters, and gives the pipeline that reads them.
    fn prepare(&self, params: &mut WaterParams) -> &'static Pipeline {
        match &self.mode {
            Mode::Swirl(mode) => {
                params.frequency = narrow(mode.frequency.pair());
                params.amplitude = narrow(mode.amplitude.pair());
                &SWIRL
            }
            Mode::Radial(mode) => {
                params.frequency = Vec2::splat(mode.frequency as f32);
                params.amplitude = Vec2::splat(mode.amplitude as f32);
                params.center = mode.center.map_or(params.scene_size / 2.0, narrow);
                let shorter_side = Vec2::splat(params.scene_size.min_element());
                params.ring_span = if mode.round { shorter_side } else { params.scene_size };
                let Some(light) = mode.light else { return &RADIAL };
                let [red, green, blue, _] = mode.light_color.premultiplied();
                (params.light, params.light_color) = (light.map(|part| part as f32), [red, green, blue]);
                &LIT_RADIAL
            }
            Mode::NormalMap(mode) => {
                params.amplitude = Vec2::splat(mode.offset as f32);
                (params.eta, params.shine) = (mode.eta as f32, mode.highlight as f32);
                &NORMAL_MAP
            }
            Mode::Waves(mode) => {
                params.amplitude =
                    narrow([mode.vertical, mode.horizontal].map(f64::from)) * mode.amplitude as f32;
                params.lay_grid(mode.grid, params.amplitude.abs());
                &WAVES
            }
            Mode::Waves3d(mode) => {
                (params.amplitude, params.shine) = (Vec2::splat(mode.amplitude as f32), mode.shading as f32);
                // A trough is farther from the eye, so more of the sheet shows there.
                let eye_distance = params.scene_size.y / 2.0 / 30_f32.to_radians().tan();
                params.lay_grid(mode.grid, params.scene_size / 2.0 * params.amplitude.abs() / eye_distance);
                &WAVES_3D
            }
        }
    }

    /// The normal map as signed floats: filtering 8-bit texels would make the refraction move in steps.
    fn normals(&self, canvas: &mut Canvas) -> Texture {
        canvas.keep("normals", key_of(self.map.as_ref().map(|map| map.id)), |canvas| {
            let map = self.map.as_ref().and_then(|map| canvas.recorder.or_fail(map.as_numbers()));
            let map = map.map(|map| shrunk(&map, [1.0; 2], canvas));
            let size = map.as_ref().map_or(GENERATED_MAP_SIZE, Texture::size);
            let normals = canvas.recorder.texture("normals", size, TextureFormat::Rgba16Float);
            match &map {
                Some(map) => canvas.recorder.fill(&DECODE_NORMALS, &normals, &[("map", Bind::Texture(map))]),
                None => canvas.recorder.fill(&GENERATE_NORMALS, &normals, &[]),
            }
            normals
        })
    }
}

impl Drawable for WaterDrawable {
    fn looks_below(&self) -> bool {
        true
    }

    fn draw(&self, canvas: &mut Canvas) {
        let mask_share = self.mask.as_ref().map_or([0.0; 2], |mask| mask.cover_share(canvas.scene_size));
        let mut params = WaterParams {
            scene_size: canvas.scene_size.into(),
            frame_size: UVec2::from(canvas.size).as_vec2(),
            mask_share: mask_share.into(),
            turns: self.turns,
            ..Zeroable::zeroed()
        };
        let pipeline = self.prepare(&mut params);
        let nothing = canvas.blank();
        let mask = self.mask.as_ref().map(|mask| shrunk(mask, mask_share, canvas));
        let normals = matches!(self.mode, Mode::NormalMap(_)).then(|| self.normals(canvas));
        let depth = matches!(self.mode, Mode::Waves3d(_))
            .then(|| canvas.recorder.texture("depth", canvas.size, DEPTH));
        let (below, target) = canvas.replace();
        let binds = [
            ("params", uniform(&params)),
            ("below", Bind::Texture(&below)),
            ("edges", Bind::Sampler(self.edges)),
            ("mask", Bind::Texture(mask.as_ref().unwrap_or(&nothing))),
            ("clamped", Bind::CLAMP),
            ("normals", Bind::Texture(normals.as_ref().unwrap_or(&nothing))),
            ("repeating", Bind::Sampler(AddressMode::Repeat)),
        ];
        let draw = Draw { depth: depth.as_ref().map(|depth| (depth, true)), ..params.geometry() };
        canvas.recorder.draw(pipeline, &target, &binds, draw);
    }
}

impl WaterParams {
    /// Sets up a grid that goes on for `reach` scene pixels past each border, so that it covers the
    /// frame however its vertices move.
    fn lay_grid(&mut self, cells: [u32; 2], reach: Vec2) {
        self.cells = UVec2::from(cells).as_vec2();
        let cell_size = self.scene_size / self.cells;
        self.margin_cells = (reach / cell_size).ceil().min(Vec2::splat(MARGIN_CELLS));
        self.margin_cell_size = cell_size.max(reach / MARGIN_CELLS);
    }

    /// A strip of triangles for each row of the grid, if there is one.
    fn geometry(&self) -> Draw<'static> {
        match (self.cells + 2.0 * self.margin_cells).as_uvec2().to_array() {
            [0, 0] => Draw::SCREEN,
            [columns, rows] => Draw { vertices: 2 * (columns + 1), instances: rows, ..Draw::SCREEN },
        }
    }
}

/// A picture at no more detail than the frame can show, when `share` of it spans the frame.
fn shrunk(picture: &Picture, share: [f32; 2], canvas: &Canvas) -> Texture {
    let texels = UVec2::from(picture.size()).as_vec2() * Vec2::from(share);
    picture.texture(&canvas.recorder, (texels / UVec2::from(canvas.size).as_vec2()).into())
}

fn narrow(pair: [f64; 2]) -> Vec2 {
    DVec2::from(pair).as_vec2()
}
