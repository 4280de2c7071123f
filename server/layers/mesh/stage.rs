//! Where a mesh's nodes are in the picture: shared by drawing, `pick` and `locate`.
//!
//! The sheet lies in the world of [`Camera`], and reaches half a cell past its outer nodes.

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};

use super::params::{Params, View};
use crate::base::Grid;
use crate::render::Camera;

/// World units per unit of height at a `relief` of 1: the default sine then makes slopes of about 40°.
const RISE: f32 = 0.15;
/// On a grid with more nodes a side than this, heights shrink with the cells, which keeps those slopes.
const RISE_GRID: f32 = 100.0;
/// Great heights are eased towards this many world units, so that the mesh stays in the picture.
/// `shaders/draw/mesh/shape.wgsl` has the same.
const HIGHEST: f32 = 0.8;

/// The near corner of a square sheet looms; this zoom, with the picture raised by this share of its
/// height, keeps it whole from the default camera.
const FIT: f64 = 0.96;
const RAISED: f32 = 0.07;

/// A ray that clears a peak by less than this, a bead's radius, hits it: a source stands on a thin spike.
const GRAZE: f32 = 0.024;

#[derive(Clone, Copy)]
pub struct Stage {
    pub grid: [u32; 2],
    /// `None` from straight above.
    pub camera: Option<Camera>,
    /// World units per unit of small height.
    pub rise: f32,
    scene: Vec2,
}

impl Stage {
    pub fn new(params: &Params, scene: [u32; 2]) -> Self {
        let camera = Camera { zoom: params.camera.zoom * FIT, ..params.camera };
        Self {
            grid: params.grid,
            camera: (params.view != View::Map).then_some(camera),
            rise: RISE
                * params.relief as f32
                * (RISE_GRID / params.grid[0].max(params.grid[1]) as f32).min(1.0),
            scene: scene.map(|side| side as f32).into(),
        }
    }

    /// A cell's side in world units.
    pub fn cell_size(&self) -> f32 {
        2.0 / self.cells().max_element()
    }

    /// From the world to clip space. From above, the sheet just fits in the scene.
    pub fn matrix(&self) -> Mat4 {
        let from_above = || {
            let pixels_per_cell = (self.scene / self.cells()).min_element();
            let scale = 2.0 * pixels_per_cell / self.cell_size() / self.scene;
            Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_scale(scale.extend(0.0))
        };
        self.camera.map_or_else(from_above, |camera| {
            Mat4::from_translation(Vec3::Y * 2.0 * raised(&camera))
                * camera.matrix(self.scene.x / self.scene.y)
        })
    }

    /// The share of the picture's height that a world unit takes up in the middle of the sheet.
    pub fn magnification(&self) -> f32 {
        let matrix = self.matrix();
        matrix.row(1).truncate().length() / matrix.w_axis.w / 2.0
    }

    /// The scene pixel at which a cell is drawn; `None` off the grid.
    pub fn locate(&self, cell: [f64; 2], heights: Option<&Grid>) -> Option<[f32; 2]> {
        let cell = Vec2::from(cell.map(|along| along as f32));
        self.covers(cell).then(|| {
            let flat = (cell + 0.5 - self.cells() / 2.0) * self.cell_size() * Vec2::new(1.0, -1.0);
            let clip = self.matrix().project_point3(flat.extend(self.level(cell, heights)));
            (Vec2::new(1.0 + clip.x, 1.0 - clip.y) / 2.0 * self.scene).into()
        })
    }

    /// The node that is seen at a scene pixel.
    pub fn pick(&self, pixel: [f64; 2], heights: Option<&Grid>) -> Option<[u32; 2]> {
        let uv = Vec2::from(pixel.map(|along| along as f32)) / self.scene;
        let cell = match self.camera {
            Some(camera) => {
                let ray = camera.ray(self.scene.x / self.scene.y, [uv.x, uv.y + raised(&camera)]);
                self.first_hit(camera.eye(), ray, heights)?
            }
            None => {
                (uv - 0.5) * self.scene / (self.scene / self.cells()).min_element() + self.cells() / 2.0 - 0.5
            }
        };
        self.covers(cell).then(|| (cell + 0.5).min(self.cells() - 1.0).as_uvec2().into())
    }

    /// Walks a ray through the box that holds the sheet, until it passes from one side of it to the other.
    fn first_hit(&self, eye: Vec3, ray: Vec3, heights: Option<&Grid>) -> Option<Vec2> {
        let corner = (self.cells() * self.cell_size() / 2.0).extend(HIGHEST * 1.01);
        let (to_least, to_most) = ((-corner - eye) / ray, (corner - eye) / ray);
        let (enters, leaves) = (to_least.min(to_most).max_element(), to_least.max(to_most).min_element());
        if enters >= leaves {
            return None;
        }
        let steps = ((leaves - enters) / self.cell_size() * 4.0).clamp(64.0, 1e5) as u32;
        let mut along = (0..=steps).map(|step| {
            let point = eye + ray * (enters + (leaves - enters) * step as f32 / steps as f32);
            let cell = point.xy() * Vec2::new(1.0, -1.0) / self.cell_size() + self.cells() / 2.0 - 0.5;
            (cell, point.z - self.level(cell, heights))
        });
        let (mut last, mut was_nearing) = (along.next()?, false);
        along.find_map(|(cell, above)| {
            let (last_cell, last_above) = std::mem::replace(&mut last, (cell, above));
            if (above > 0.0) != (last_above > 0.0) {
                return Some(last_cell.lerp(cell, last_above / (last_above - above)));
            }
            let has_passed = std::mem::replace(&mut was_nearing, above < last_above) && above >= last_above;
            (has_passed && (0.0..GRAZE).contains(&last_above)).then_some(last_cell)
        })
    }

    /// How high the sheet is drawn over a cell, in world units.
    fn level(&self, cell: Vec2, heights: Option<&Grid>) -> f32 {
        let within = cell.clamp(Vec2::ZERO, self.cells() - 1.0).as_dvec2();
        let height = heights.and_then(|heights| heights.sample(within.into())).unwrap_or(0.0);
        let share = (height * self.rise / HIGHEST).clamp(-1e3, 1e3);
        HIGHEST * share / (1.0 + share * share).sqrt()
    }

    fn covers(&self, cell: Vec2) -> bool {
        cell.cmpge(Vec2::splat(-0.501)).all() && cell.cmple(self.cells() - 0.499).all()
    }

    fn cells(&self) -> Vec2 {
        self.grid.map(|side| side as f32).into()
    }
}

/// Nothing looms from straight above.
fn raised(camera: &Camera) -> f32 {
    RAISED * (camera.pitch.to_radians().cos() as f32)
}
