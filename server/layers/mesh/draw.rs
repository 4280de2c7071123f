//! Draws a mesh: its shape at grid size, then the sheet in one of three views, then the marks.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use wgpu::BufferUsages;

use super::Mesh;
use super::marks::Marks;
use super::params::View;
use crate::base::declare::Color;
use crate::compute::Frozen;
use crate::device::{Bind, uniform};
use crate::layers::Env;
use crate::render::{Canvas, DEPTH, Draw, Drawable, HeightView, Pipeline, Sheet};

/// Each wall and each bead is four floats.
const MARK: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: 16,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
})];

static SHAPE: Pipeline = Pipeline::new("draw/mesh/shape", "measure");
static SURFACE: Pipeline = sheet("surface").depth_test(true);
static TEXTURED_SURFACE: Pipeline = sheet("textured_surface").depth_test(true);
static WIRE: Pipeline = sheet("wire");
static MAP: Pipeline = sheet("map");
static WALLS: Pipeline =
    Pipeline::new("draw/mesh/marks", "wall").vertex("wall_corner", MARK).over().depth_test(true);
static BEADS: Pipeline =
    Pipeline::new("draw/mesh/marks", "bead").vertex("bead_corner", MARK).over().depth_test(false);
static HIDDEN_BEADS: Pipeline =
    Pipeline::new("draw/mesh/marks", "hidden_bead").vertex("bead_corner", MARK).over();

const fn sheet(fragment: &'static str) -> Pipeline {
    Pipeline::new("draw/mesh/sheet", fragment).vertex("sheet", &[]).over()
}

/// On Mesa, cells of this many frame pixels get a facet each, lit at its corners. At 960 wide that
/// takes a 100² mesh from 22 ms of CPU to 14.
const SMALL_FACET_PIXELS: Range<f32> = 4.5..14.0;
/// Otherwise, the least width of a facet in frame pixels and the most facets along a side, on
/// hardware and on Mesa. Finer detail still shows, through the shape texture.
const FACETS: [(f32, f32); 2] = [(1.5, 1024.0), (9.0, 256.0)];
/// Lines closer than this many frame pixels blur into a haze, so some are left out.
const WIRE_PIXELS: f32 = 5.0;

pub struct MeshDrawable {
    heights: Frozen,
    /// Only the map shows it.
    medium: Option<Frozen>,
    marks: Marks,
    height_view: HeightView,
    rise: f32,
    view: View,
    contrast: f32,
    colors: [[f32; 4]; 3],
}

/// Its twin is in `shaders/draw/mesh/common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MeshParams {
    matrix: Mat4,
    colors: [[f32; 4]; 3],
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
}

impl MeshDrawable {
    pub fn new(mesh: &Mesh, env: &Env) -> Self {
        let params = &mesh.params;
        let own = match params.view {
            View::Surface => ["#0b0f52", "#0f6cb4", "#b4ffe6"],
            View::Wire => ["#8f5cff", "#35b9f0", "#fff2c0"],
            View::Map => ["#2f9bff", "#0c1020", "#ff9636"],
        };
        let colors = params.colors.clone().unwrap_or(own.map(Color::new)).map(|color| color.premultiplied());
        let shows_medium = params.marks && params.view == View::Map && mesh.medium.even().is_none();
        Self {
            heights: mesh.surface.waves.height.freeze(),
            medium: shows_medium.then(|| mesh.medium.freeze()),
            marks: Marks::of(params, &mesh.effect_list.placed),
            height_view: params.height_view(env.size),
            rise: params.rise(),
            view: params.view,
            contrast: params.contrast as f32,
            colors,
        }
    }

    fn params(&self, canvas: &Canvas) -> MeshParams {
        let HeightView { grid, camera, .. } = self.height_view;
        let unit_pixels = self.height_view.magnification() * canvas.size[1] as f32;
        let cell_pixels = unit_pixels * self.height_view.cell_size();
        let (facet_pixels, most_facets) = FACETS[usize::from(canvas.is_software())];
        let facet_cells =
            if has_small_facets(canvas, cell_pixels) { 1.0 } else { (facet_pixels / cell_pixels).ceil() };
        let most_facets = if camera.is_some() { most_facets } else { 1.0 };
        let facets = |side: u32| ((side - 1) as f32 / facet_cells).ceil().clamp(1.0, most_facets);
        let eye = camera.map_or(Vec3::Z * 1e3, |camera| camera.eye());
        // The light is beyond the mesh and to the left, wherever that is seen from.
        let away =
            camera.map_or(Vec3::Y, |camera| Vec3::Z.cross(camera.matrix(1.0).row(0).truncate()).normalize());
        MeshParams {
            matrix: self.height_view.matrix(),
            colors: self.colors,
            eye,
            rise: self.rise,
            light: (0.35 * away + 0.6 * Vec3::Z.cross(away) + 0.75 * Vec3::Z).normalize(),
            contrast: self.contrast,
            grid: grid.map(|side| side as f32),
            frame: canvas.size.map(|side| side as f32),
            facets: grid.map(|side| facets(side) as u32),
            texels: grid.map(|side| (side as f32 * cell_pixels.min(1.0)).ceil()),
            cell_size: self.height_view.cell_size(),
            unit_pixels,
            wire_cells: (WIRE_PIXELS / cell_pixels).ceil(),
            upright: f32::from(camera.is_some()),
        }
    }
}

impl Drawable for MeshDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let (params, heights) = (self.params(canvas), self.heights.texture(canvas, "heights"));
        let medium = match &self.medium {
            Some(medium) => medium.texture(canvas, "medium"),
            None => canvas.keep("even medium", 0, |canvas| {
                let texel = canvas.recorder.texture("medium", [1, 1], wgpu::TextureFormat::R8Unorm);
                canvas.recorder.write_texture(&texel, &[u8::MAX]);
                texel
            }),
        };
        let shape = canvas.recorder.texture(
            "shape",
            params.texels.map(|side| side as u32),
            wgpu::TextureFormat::Rgba16Float,
        );
        let depth = canvas.recorder.texture("depth", canvas.size, DEPTH);
        let sheet = Sheet::new(canvas, params.facets);
        let target = canvas.over();
        let binds = [
            ("params", uniform(&params)),
            ("heights", Bind::Texture(&heights)),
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
        let has_depth = self.view == View::Surface;
        let sheet = Draw { depth: has_depth.then_some((&depth, true)), ..sheet.draw() };
        canvas.recorder.draw(pipeline, &target, &binds, sheet);

        let mut clear_depth = !has_depth;
        let (walls, beads) =
            (bytemuck::cast_slice(&self.marks.walls), bytemuck::cast_slice(&self.marks.beads));
        for (pipeline, marks, vertices, tested) in
            [(&WALLS, walls, 30, true), (&HIDDEN_BEADS, beads, 6, false), (&BEADS, beads, 6, true)]
        {
            if !marks.is_empty() {
                let buffers = &[&canvas.recorder.list::<u8>("marks", marks, BufferUsages::VERTEX)];
                let depth = tested.then(|| (&depth, std::mem::take(&mut clear_depth)));
                let draw =
                    Draw { vertices, instances: marks.len() as u32 / 16, buffers, depth, ..Draw::SCREEN };
                canvas.recorder.draw(pipeline, &target, &binds, draw);
            }
        }
    }
}

fn has_small_facets(canvas: &Canvas, cell_pixels: f32) -> bool {
    canvas.is_software() && SMALL_FACET_PIXELS.contains(&cell_pixels)
}
