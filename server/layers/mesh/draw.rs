//! Draws a mesh: a thin sheet, and then the marks on it.

use wgpu::BufferUsages;

use super::Mesh;
use super::marks::Marks;
use super::params::Show;
use crate::base::declare::Color;
use crate::compute::Frozen;
use crate::layers::Env;
use crate::render::{Canvas, Draw, Drawable, DrawnSheet, Pipeline, SheetLook, Tones, View};

/// Each wall and each bead is four floats.
const MARK: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: 16,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
})];

static WALLS: Pipeline =
    Pipeline::new("draw/mesh_marks", "wall").vertex("wall_corner", MARK).over().depth_test(true);
static DAMPERS: Pipeline =
    Pipeline::new("draw/mesh_marks", "damper").vertex("damper_corner", MARK).over().depth_test(false);
static BEADS: Pipeline =
    Pipeline::new("draw/mesh_marks", "bead").vertex("bead_corner", MARK).over().depth_test(false);
static HIDDEN_BEADS: Pipeline =
    Pipeline::new("draw/mesh_marks", "hidden_bead").vertex("bead_corner", MARK).over();

/// An intensity has only the upper half of a palette's tones.
const GLOW: [&str; 7] = ["#000", "#000", "#000", "#090b1c", "#7a1f7e", "#f7702e", "#fff3b8"];
/// It is the mean square of a height, so much less than one that is as easy to see.
const INTENSITY_CONTRAST: f32 = 2.0;

pub struct MeshDrawable {
    heights: Frozen,
    /// Only the map shows it.
    medium: Option<Frozen>,
    marks: Marks,
    look: SheetLook,
}

impl MeshDrawable {
    pub fn new(mesh: &Mesh, env: &Env) -> Self {
        let params = &mesh.params;
        let own = match params.view {
            View::Surface => ["#0b0f52", "#0f6cb4", "#b4ffe6"],
            View::Wire => ["#8f5cff", "#35b9f0", "#fff2c0"],
            View::Map => ["#2f9bff", "#0c1020", "#ff9636"],
        };
        let (colors, contrast) = match (params.show, params.colors.clone()) {
            (Show::Height, colors) => (colors.unwrap_or(own.map(Color::new)).to_vec(), 1.0),
            (Show::Intensity, _) => (GLOW.map(Color::new).to_vec(), INTENSITY_CONTRAST),
        };
        let medium = || match mesh.speeds() {
            Some(speeds) => Some(speeds.freeze()),
            None => mesh.medium.even().is_none().then(|| mesh.medium.freeze()),
        };
        Self {
            heights: mesh.shown().freeze(),
            medium: (params.marks && params.view == View::Map).then(medium).flatten(),
            marks: Marks::of(params, &mesh.effect_list.placed),
            look: SheetLook {
                view: params.view,
                height_view: params.height_view(env.size),
                rise: params.rise(),
                tones: Tones::Waves { contrast: contrast * params.contrast as f32 },
                colors: colors.iter().map(Color::premultiplied).collect(),
            },
        }
    }

    fn draw_marks(&self, DrawnSheet { canvas, depth, binds }: DrawnSheet) {
        let mut clear_depth = self.look.view != View::Surface;
        let [walls, dampers] =
            [&self.marks.walls, &self.marks.dampers].map(|walls| bytemuck::cast_slice(walls));
        let beads = bytemuck::cast_slice(&self.marks.beads);
        for (pipeline, marks, vertices, tested) in [
            (&DAMPERS, dampers, 6, true),
            (&WALLS, walls, 30, true),
            (&HIDDEN_BEADS, beads, 6, false),
            (&BEADS, beads, 6, true),
        ] {
            if !marks.is_empty() {
                let buffers = &[&canvas.recorder.list::<u8>("marks", marks, BufferUsages::VERTEX)];
                let depth = tested.then(|| (depth, std::mem::take(&mut clear_depth)));
                let draw =
                    Draw { vertices, instances: marks.len() as u32 / 16, buffers, depth, ..Draw::SCREEN };
                let target = canvas.over();
                canvas.recorder.draw(pipeline, &target, binds, draw);
            }
        }
    }
}

impl Drawable for MeshDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let heights = self.heights.texture(canvas, "heights");
        let medium = self.medium.as_ref().map(|medium| medium.texture(canvas, "medium"));
        self.look.draw(canvas, &heights, medium, |sheet| self.draw_marks(sheet));
    }
}
