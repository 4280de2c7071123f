//! Where the land is drawn: from cells to scene pixels and back, in both views.

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value, json};

use super::Terrain;
use super::params::View;
use crate::base::{Grid, Result};
use crate::compute::land::Sheet;
use crate::layers::kind::Env;
use crate::layers::pointing::{LocateArgs, PickArgs};
use crate::render::Camera;

/// A ray takes at most this many steps across half the map.
const MOST_STEPS: f32 = 1024.0;
/// How far the block reaches below the lowest land, in the camera's world.
const PLINTH: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Placement {
    /// In scene pixels: the map itself, or the frame of the camera.
    pub origin: Vec2,
    pub extent: Vec2,
    /// `None` in the map view.
    pub camera: Option<Camera>,
    grid: Vec2,
    /// The height at the camera's z = 0, and z per unit of height.
    pub middle: f32,
    pub lift: f32,
    /// The z of the bottom of the block that the land lies on, or of the ocean around it.
    pub floor: f32,
    pub has_ocean: bool,
    sea: f32,
}

impl Terrain {
    pub(super) fn placement(&self, env: &Env) -> Placement {
        let params = &self.params;
        let [x, y, width, height] = params
            .rect
            .unwrap_or([0.0, 0.0, env.size[0].into(), env.size[1].into()])
            .map(|value| value as f32);
        let (area, grid) = (Vec2::new(width, height), Vec2::from(params.grid.map(|side| side as f32)));
        let camera = (params.view == View::Surface).then_some(params.camera);
        let extent = if camera.is_some() { area } else { grid * (area / grid).min_element() };
        let middle = self.start.range[0].midpoint(self.start.range[1]);
        let has_ocean = params.ocean && params.sea_level.is_some() && camera.is_some();
        let lift = (2.0 * params.exaggeration / (self.cell_size() * f64::from(self.side()))) as f32;
        Placement {
            origin: Vec2::new(x, y) + (area - extent) / 2.0,
            extent,
            camera,
            grid,
            middle,
            lift,
            floor: if has_ocean {
                (self.sea() - middle) * lift
            } else {
                -0.5 * self.relief() as f32 * lift - PLINTH
            },
            has_ocean,
            sea: self.sea(),
        }
    }

    pub(super) fn pick(&mut self, args: PickArgs, env: &Env) -> Result<Value> {
        let heights =
            if self.params.view == View::Surface { self.heights() } else { self.start.heights.clone() };
        Ok(json!({ "cell": self.placement(env).cell_at([args.x as f32, args.y as f32], &heights) }))
    }

    pub(super) fn locate(&mut self, args: LocateArgs, env: &Env) -> Result<Value> {
        let (placement, grid) = (self.placement(env), self.params.grid);
        let nearest =
            args.cells.iter().map(|cell| [0, 1].map(|axis| (cell[axis].round() as u32).min(grid[axis] - 1)));
        let heights = self.land.at(Sheet::Height, &nearest.collect::<Vec<_>>());
        let points = args.cells.iter().zip(heights).map(|(&cell, height)| {
            Grid::taps(grid, cell)
                .and_then(|_| placement.point_of(Vec2::from(cell.map(|along| along as f32)), height))
        });
        Ok(json!({ "points": points.collect::<Vec<_>>() }))
    }
}

impl Placement {
    /// Half the map's width and depth in the camera's world, with y running against the rows.
    pub fn reach(&self) -> Vec2 {
        Vec2::new(1.0, -1.0) * self.grid / self.grid.max_element()
    }

    /// From the camera's world to clip space over the placement's own area.
    pub fn matrix(&self, camera: &Camera) -> Mat4 {
        camera.matrix(self.extent.x / self.extent.y)
    }

    /// The cell that is seen at a scene pixel.
    pub fn cell_at(&self, point: [f32; 2], heights: &Grid) -> Option<[u32; 2]> {
        let within = Vec2::from(point) - self.origin;
        if !(within.cmpge(Vec2::ZERO).all() && within.cmple(self.extent).all()) {
            return None;
        }
        let Some(camera) = self.camera else { return Some(self.cell(within * self.grid / self.extent)) };
        let (eye, ray) =
            (camera.eye(), camera.ray(self.extent.x / self.extent.y, (within / self.extent).into()));
        // Where the ray is over the map.
        let [one, other] = [-1.0, 1.0].map(|side| (side * self.reach() - eye.xy()) / ray.xy());
        let (enters, leaves) =
            (one.min(other).max_element().max(0.0), one.max(other).min_element().min(12.0));
        let stride = 1.0 / self.grid.max_element().clamp(256.0, MOST_STEPS);
        let steps = ((leaves - enters) / stride).ceil() as u32;
        (0..steps).find_map(|step| {
            let at = eye + ray * (enters + (step as f32 + 0.5) * stride);
            let cell = self.cell((at.xy() / self.reach() + 1.0) / 2.0 * self.grid);
            let depth = self.z(heights.at(cell[0], cell[1]))? - at.z;
            // A ray that comes in far under the rim has passed below the map.
            Some(Some(cell).filter(|_| step > 0 || at.z > self.floor)).filter(|_| depth >= 0.0)
        })?
    }

    fn point_of(&self, cell: Vec2, height: f32) -> Option<[f32; 2]> {
        let mut place = (cell + 0.5) / self.grid;
        if let Some(camera) = self.camera {
            let world = Vec3::from(((2.0 * place - 1.0) * self.reach(), self.z(height)?));
            let clip = Some(self.matrix(&camera) * world.extend(1.0)).filter(|clip| clip.w > 0.0)?;
            place = Vec2::new(clip.x, -clip.y) / clip.w / 2.0 + 0.5;
        }
        Some((self.origin + place * self.extent).into())
    }

    /// The cell that holds a point, which is measured in cells from the map's corner.
    fn cell(&self, from_corner: Vec2) -> [u32; 2] {
        from_corner.clamp(Vec2::ZERO, self.grid - 1.0).to_array().map(|along| along as u32)
    }

    fn z(&self, height: f32) -> Option<f32> {
        (!height.is_nan()).then(|| (height.max(self.sea) - self.middle) * self.lift)
    }
}
