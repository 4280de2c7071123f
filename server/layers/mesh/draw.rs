//! Draws a mesh: its shape at grid size, then the sheet in one of three views, then the marks.

use std::ops::Range;
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use wgpu::BufferUsages;

use super::marks::Marks;
use super::params::{Params, View};
use super::stage::Stage;
use crate::base::Grid;
use crate::base::declare::Color;
use crate::compute::Plane;
use crate::device::{Bind, Texture, uniform};
use crate::render::{Canvas, DEPTH, Draw, Drawable, Pipeline, key_of};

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
    heights: Plane,
    /// Only the map shows it.
    medium: Option<Arc<Grid>>,
    marks: Marks,
    stage: Stage,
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
    pub fn new(
        params: &Params,
        scene: [u32; 2],
        heights: Plane,
        medium: Option<Arc<Grid>>,
        marks: Marks,
    ) -> Self {
        let own = match params.view {
            View::Surface => ["#0b0f52", "#0f6cb4", "#b4ffe6"],
            View::Wire => ["#8f5cff", "#35b9f0", "#fff2c0"],
            View::Map => ["#2f9bff", "#0c1020", "#ff9636"],
        };
        let colors = params.colors.clone().unwrap_or(own.map(Color::new)).map(|color| color.premultiplied());
        let stage = Stage::new(params, scene);
        let medium = medium.filter(|_| params.marks && params.view == View::Map);
        Self { heights, medium, marks, stage, view: params.view, contrast: params.contrast as f32, colors }
    }

    /// It is uploaded once. SaveMode a weak hold on the grid stops another from getting its address.
    fn medium(&self, canvas: &mut Canvas) -> Texture {
        let key = key_of(self.medium.as_ref().map(Arc::as_ptr));
        let upload = |canvas: &mut Canvas| match &self.medium {
            Some(medium) => (canvas.gpu().texture_of(medium), Arc::downgrade(medium)),
            None => (canvas.gpu().texture_of(&Grid::filled([1, 1], 1.0)), Weak::new()),
        };
        canvas.keep("medium", key, upload).0
    }

    fn params(&self, canvas: &Canvas) -> MeshParams {
        let Stage { grid, camera, rise, .. } = self.stage;
        let unit_pixels = self.stage.magnification() * canvas.size[1] as f32;
        let cell_pixels = unit_pixels * self.stage.cell_size();
        let (facet_pixels, most_facets) = FACETS[usize::from(canvas.gpu().is_software())];
        let facet_cells =
            if has_small_facets(canvas, cell_pixels) { 1.0 } else { (facet_pixels / cell_pixels).ceil() };
        let most_facets = if camera.is_some() { most_facets } else { 1.0 };
        let facets = |side: u32| ((side - 1) as f32 / facet_cells).ceil().clamp(1.0, most_facets);
        let eye = camera.map_or(Vec3::Z * 1e3, |camera| camera.eye());
        // The light is beyond the mesh and to the left, wherever that is seen from.
        let away =
            camera.map_or(Vec3::Y, |camera| Vec3::Z.cross(camera.matrix(1.0).row(0).truncate()).normalize());
        MeshParams {
            matrix: self.stage.matrix(),
            colors: self.colors,
            eye,
            rise,
            light: (0.35 * away + 0.6 * Vec3::Z.cross(away) + 0.75 * Vec3::Z).normalize(),
            contrast: self.contrast,
            grid: grid.map(|side| side as f32),
            frame: canvas.size.map(|side| side as f32),
            facets: grid.map(|side| facets(side) as u32),
            texels: grid.map(|side| (side as f32 * cell_pixels.min(1.0)).ceil()),
            cell_size: self.stage.cell_size(),
            unit_pixels,
            wire_cells: (WIRE_PIXELS / cell_pixels).ceil(),
            upright: f32::from(camera.is_some()),
        }
    }
}

impl Drawable for MeshDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let (gpu, params) = (canvas.gpu(), self.params(canvas));
        let (heights, medium) = (self.heights.texture(canvas, "heights"), self.medium(canvas));
        let shape =
            canvas.scratch("shape", params.texels.map(|side| side as u32), wgpu::TextureFormat::Rgba16Float);
        let depth = canvas.scratch("depth", canvas.size, DEPTH);
        let indices = canvas.keep("indices", key_of(params.facets), |_| {
            gpu.buffer_of(bytemuck::cast_slice(&indices(params.facets)), BufferUsages::INDEX)
        });
        let target = canvas.over();
        let binds = [
            ("params", uniform(&params)),
            ("heights", Bind::Texture(&heights)),
            ("medium", Bind::Texture(&medium)),
            ("shape", Bind::Texture(&shape)),
            ("bilinear", Bind::CLAMP),
        ];
        SHAPE.fill(&mut canvas.commands, &shape, &binds);

        let pipeline = match self.view {
            View::Surface if has_small_facets(canvas, params.unit_pixels * params.cell_size) => &SURFACE,
            View::Surface => &TEXTURED_SURFACE,
            View::Wire => &WIRE,
            View::Map => &MAP,
        };
        let has_depth = self.view == View::Surface;
        let (vertices, indices) = ((indices.size() / 4) as u32, Some(&indices));
        let sheet = Draw { vertices, indices, depth: has_depth.then_some((&depth, true)), ..Draw::SCREEN };
        pipeline.draw(&mut canvas.commands, &target, &binds, sheet);

        let mut clear_depth = !has_depth;
        let (walls, beads) =
            (bytemuck::cast_slice(&self.marks.walls), bytemuck::cast_slice(&self.marks.beads));
        for (pipeline, marks, vertices, tested) in
            [(&WALLS, walls, 30, true), (&HIDDEN_BEADS, beads, 6, false), (&BEADS, beads, 6, true)]
        {
            if !marks.is_empty() {
                let buffers = &[&gpu.buffer_of(marks, BufferUsages::VERTEX)];
                let depth = tested.then(|| (&depth, std::mem::take(&mut clear_depth)));
                let draw =
                    Draw { vertices, instances: marks.len() as u32 / 16, buffers, depth, ..Draw::SCREEN };
                pipeline.draw(&mut canvas.commands, &target, &binds, draw);
            }
        }
    }
}

fn has_small_facets(canvas: &Canvas, cell_pixels: f32) -> bool {
    canvas.gpu().is_software() && SMALL_FACET_PIXELS.contains(&cell_pixels)
}

/// Two triangles for each facet, and for each of those in the half-cell rim around them.
fn indices(facets: [u32; 2]) -> Vec<u32> {
    let [across, down] = facets.map(|count| count + 2);
    let corners = (0..down).flat_map(|row| (0..across).map(move |column| row * (across + 1) + column));
    corners.flat_map(|at| [at, at + across + 1, at + 1, at + 1, at + across + 1, at + across + 2]).collect()
}
