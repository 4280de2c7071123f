//! Draws a thin sheet of heights in one of three views: first its shape at grid size, then its facets.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wgpu::TextureFormat;

use super::{COLOR, Camera, Canvas, DEPTH, Draw, HeightView, Pipeline, Relief, Sheet};
use crate::device::{Bind, Binds, Texture, uniform};

static SHAPE: Pipeline = Pipeline::new("draw/sheet/shape", "measure");
static SURFACE: Pipeline = facets("surface").depth_test(true);
static TEXTURED_SURFACE: Pipeline = facets("textured_surface").depth_test(true);
static WIRE: Pipeline = facets("wire");
static MAP: Pipeline = facets("map");

const fn facets(fragment: &'static str) -> Pipeline {
    Pipeline::new("draw/sheet/views", fragment).vertex("sheet", &[]).over()
}

/// On Mesa, cells of this many frame pixels get a facet each, lit at its corners. At 960 wide that
/// takes a 100² mesh from 22 ms of CPU to 14.
const SMALL_FACET_PIXELS: Range<f32> = 4.5..14.0;
/// Otherwise, the least width of a facet in frame pixels and the most facets along a side, on
/// hardware and on Mesa. Finer detail still shows, through the shape texture.
const FACETS: [(f32, f32); 2] = [(1.5, 1024.0), (9.0, 256.0)];
/// Lines closer than this many frame pixels blur into a haze, so some are left out.
const WIRE_PIXELS: f32 = 5.0;
/// With at least this many, each of at most so many frame pixels, enlarging a map looks like drawing it large.
const MAP_TEXELS_PER_CELL: u32 = 2;
const MAP_PIXELS_PER_TEXEL: u32 = 3;
const MOST_COLORS: usize = 7;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    #[default]
    Surface,
    Wire,
    Map,
}

/// How heights become colours.
#[derive(Clone, Copy)]
pub enum Tones {
    /// Waves of any height are eased into the colours, and the highest glow on the map.
    Waves { contrast: f32 },
    /// Heights from −1 to 1 span the colours. On a `blocky` map, each cell is a flat square.
    Even { blocky: bool },
}

pub struct SheetLook {
    pub view: View,
    pub height_view: HeightView,
    /// World units per unit of small height.
    pub rise: f32,
    pub tones: Tones,
    /// Two to seven, premultiplied, from the lowest to the highest.
    pub colors: Vec<[f32; 4]>,
}

/// Its twin is in `shaders/draw/sheet/common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SheetParams {
    matrix: Mat4,
    colors: [[f32; 4]; MOST_COLORS],
    eye: Vec3,
    rise: f32,
    light: Vec3,
    contrast: f32,
    grid: [f32; 2],
    frame: [f32; 2],
    facets: [u32; 2],
    texels: [f32; 2],
    cell_size: f32,
    unit_pixels: f32,
    wire_cells: f32,
    upright: f32,
    last_color: f32,
    emboss: f32,
    glow: f32,
    blocky: f32,
}

/// A sheet that has been drawn, for whatever is drawn on it.
pub struct DrawnSheet<'a> {
    pub canvas: &'a mut Canvas,
    /// It has been written only in the view `surface`.
    pub depth: &'a Texture,
    /// Those of `shaders/draw/sheet/common.wgsl`.
    pub binds: Binds<'a>,
}

impl View {
    /// Where a thin sheet lies in a scene of this size.
    pub fn of_sheet(
        self,
        grid: [u32; 2],
        [width, height]: [u32; 2],
        camera: Camera,
        rise: f32,
    ) -> HeightView {
        let rect = [0.0, 0.0, width as f32, height as f32];
        HeightView::new(grid, rect, (self != Self::Map).then_some(camera), Relief::Thin { rise })
    }
}

impl SheetLook {
    /// The map frosts where a `medium` is below 1. `then` draws what lies on the sheet.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        heights: &Texture,
        medium: Option<Texture>,
        then: impl FnOnce(DrawnSheet),
    ) {
        let medium = medium.unwrap_or_else(|| {
            canvas.keep("even medium", 0, |canvas| {
                let texel = canvas.recorder.texture("medium", [1, 1], TextureFormat::R8Unorm);
                canvas.recorder.write_texture(&texel, &[u8::MAX]);
                texel
            })
        });
        let params = self.params(canvas);
        let shape = canvas.recorder.texture(
            "shape",
            params.texels.map(|side| side as u32),
            TextureFormat::Rgba16Float,
        );
        let depth = canvas.recorder.texture("depth", canvas.size, DEPTH);
        let sheet = Sheet::new(canvas, params.facets);
        let binds = [
            ("params", uniform(&params)),
            ("heights", Bind::Texture(heights)),
            ("medium", Bind::Texture(&medium)),
            ("shape", Bind::Texture(&shape)),
            ("bilinear", Bind::CLAMP),
        ];
        canvas.recorder.fill(&SHAPE, &shape, &binds);

        let pipeline = match self.view {
            View::Surface if has_small_facets(canvas, params.unit_pixels * params.cell_size) => &SURFACE,
            View::Surface => &TEXTURED_SURFACE,
            View::Wire => &WIRE,
            View::Map => &MAP,
        };
        let sheet = Draw { depth: (self.view == View::Surface).then_some((&depth, true)), ..sheet.draw() };
        if let Some(coarse) = self.coarse_map(canvas) {
            canvas.recorder.draw(pipeline, &coarse, &binds, Draw { clear: true, ..sheet });
            canvas.cover_natively(&coarse);
        } else {
            let target = canvas.over();
            canvas.recorder.draw(pipeline, &target, &binds, sheet);
        }
        then(DrawnSheet { canvas, depth: &depth, binds: &binds });
    }

    /// A smaller target that holds all the detail of a smooth map which hides the rest, where that is faster.
    fn coarse_map(&self, canvas: &Canvas) -> Option<Texture> {
        let grid = self.height_view.grid;
        let texels = MAP_TEXELS_PER_CELL.max(canvas.size[0].div_ceil(MAP_PIXELS_PER_TEXEL * grid[0]));
        let size = grid.map(|side| side * texels);
        let suits = self.view == View::Map
            && self.height_view.fills(canvas.scene_size)
            && self.colors.iter().all(|color| color[3] == 1.0)
            && !matches!(self.tones, Tones::Even { blocky: true });
        let is_faster = canvas.is_faster_natively() && 4 * size[0] <= 3 * canvas.size[0];
        (suits && is_faster).then(|| canvas.recorder.texture("map", size, COLOR))
    }

    fn params(&self, canvas: &Canvas) -> SheetParams {
        let HeightView { grid, camera, .. } = self.height_view;
        let unit_pixels = self.height_view.magnification() * canvas.size[1] as f32;
        let cell_pixels = unit_pixels * self.height_view.cell_size();
        let (facet_pixels, most_facets) = FACETS[usize::from(canvas.is_software())];
        let facet_cells =
            if has_small_facets(canvas, cell_pixels) { 1.0 } else { (facet_pixels / cell_pixels).ceil() };
        let most_facets = if camera.is_some() { most_facets } else { 1.0 };
        let facets = |side: u32| ((side - 1) as f32 / facet_cells).ceil().clamp(1.0, most_facets);
        let eye = camera.map_or(Vec3::Z * 1e3, |camera| camera.eye());
        // The light is beyond the sheet and to the left, wherever that is seen from.
        let away =
            camera.map_or(Vec3::Y, |camera| Vec3::Z.cross(camera.matrix(1.0).row(0).truncate()).normalize());
        let last_color = self.colors.len().min(MOST_COLORS) - 1;
        let (contrast, emboss, glow, blocky) = match self.tones {
            Tones::Waves { contrast } => (contrast, 0.18, 0.26, 0.0),
            Tones::Even { blocky: true } => (-1.0, 0.0, 0.0, 1.0),
            Tones::Even { blocky: false } => (-1.0, 0.4, 0.0, 0.0),
        };
        SheetParams {
            matrix: self.height_view.matrix(),
            colors: std::array::from_fn(|index| self.colors[index.min(last_color)]),
            eye,
            rise: self.rise,
            light: (0.35 * away + 0.6 * Vec3::Z.cross(away) + 0.75 * Vec3::Z).normalize(),
            contrast,
            grid: grid.map(|side| side as f32),
            frame: canvas.size.map(|side| side as f32),
            facets: grid.map(|side| facets(side) as u32),
            texels: grid.map(|side| (side as f32 * cell_pixels.min(1.0)).ceil()),
            cell_size: self.height_view.cell_size(),
            unit_pixels,
            wire_cells: (WIRE_PIXELS / cell_pixels).ceil(),
            upright: f32::from(camera.is_some()),
            last_color: last_color as f32,
            emboss,
            glow,
            blocky,
        }
    }
}

fn has_small_facets(canvas: &Canvas, cell_pixels: f32) -> bool {
    canvas.is_software() && SMALL_FACET_PIXELS.contains(&cell_pixels)
}
