//! Where a grid of heights is in the picture, from above or through a camera: shared by drawing,
//! `pick`, `locate` and the landing of weather. The grid lies in the world of [`Camera`], and
//! reaches half a cell past its outer centres.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::Camera;
use crate::base::Grid;

/// A thin sheet's great heights are eased towards this many world units, so that it stays in the
/// picture. `shaders/draw/sheet/shape.wgsl` has the same.
const HIGHEST: f32 = 0.8;
/// A ray that clears a peak of a thin sheet by less than this, a bead's radius, hits it: a source
/// stands on a thin spike.
const GRAZE: f32 = 0.024;
/// The near corner of a square sheet looms; this zoom, with the picture raised by this share of its
/// height, keeps a thin one whole from the default camera.
const FIT: f64 = 0.96;
const RAISED: f32 = 0.07;
/// The camera's far plane.
const FARTHEST: f32 = 12.0;

#[derive(Clone, Copy)]
pub struct HeightView {
    pub grid: [u32; 2],
    /// `None` from straight above.
    pub camera: Option<Camera>,
    /// In scene pixels: the grid itself from above, or the frame of the camera.
    pub origin: Vec2,
    pub extent: Vec2,
    /// The size of what it was fitted into.
    area: Vec2,
    relief: Relief,
}

/// How heights become the world's z.
#[derive(Clone, Copy)]
pub enum Relief {
    /// A smooth sheet that can be seen from both sides. Small heights are multiplied by `rise`.
    Thin { rise: f32 },
    /// Cells of land on a block that reaches down to z = `floor`. Heights count from `middle`, are no
    /// lower than `sea`, and are multiplied by `lift`. A cell with no data is a hole.
    Solid { middle: f32, lift: f32, sea: f32, floor: f32 },
}

/// What a shader needs to pick solid land. Its twin is in `shaders/shared/picking.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Picking {
    eye: Vec3,
    stride: f32,
    right: Vec3,
    middle: f32,
    up: Vec3,
    lift: f32,
    forward: Vec3,
    sea: f32,
    origin: Vec2,
    extent: Vec2,
    reach: Vec2,
    floor: f32,
    _padding: f32,
}

impl HeightView {
    /// Fits a grid into `[x, y, width, height]` in scene pixels.
    pub fn new(
        grid: [u32; 2],
        [x, y, width, height]: [f32; 4],
        camera: Option<Camera>,
        relief: Relief,
    ) -> Self {
        let (area, cells) = (Vec2::new(width, height), UVec2::from(grid).as_vec2());
        let extent = if camera.is_some() { area } else { cells * (area / cells).min_element() };
        let fit = if matches!(relief, Relief::Thin { .. }) { FIT } else { 1.0 };
        let camera = camera.map(|camera| Camera { zoom: camera.zoom * fit, ..camera });
        Self { grid, camera, origin: Vec2::new(x, y) + (area - extent) / 2.0, extent, area, relief }
    }

    /// Whether it is seen from above, and just covers a scene of this size.
    pub fn fills(&self, scene: [f32; 2]) -> bool {
        self.camera.is_none()
            && self.origin.abs_diff_eq(Vec2::ZERO, 0.01)
            && self.extent.abs_diff_eq(scene.into(), 0.01)
    }

    /// A cell's side in world units.
    pub fn cell_size(&self) -> f32 {
        2.0 / self.cells().max_element()
    }

    /// Half the grid's width and depth in the world, with y running against the rows.
    pub fn reach(&self) -> Vec2 {
        Vec2::new(1.0, -1.0) * self.cells() / self.cells().max_element()
    }

    /// From the world to clip space over the area that it was fitted into.
    pub fn matrix(&self) -> Mat4 {
        match self.camera {
            Some(camera) => {
                Mat4::from_translation(Vec3::Y * 2.0 * self.raised(&camera)) * camera.matrix(self.aspect())
            }
            None => {
                let scale = self.extent.max_element() / self.area;
                Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_scale(scale.extend(0.0))
            }
        }
    }

    /// The share of the area's height that a world unit takes up in the middle of the grid.
    pub fn magnification(&self) -> f32 {
        let matrix = self.matrix();
        matrix.row(1).truncate().length() / matrix.w_axis.w / 2.0
    }

    /// The cell that is seen at a scene pixel. `read` is asked once, for the heights under the ray.
    pub fn pick(&self, pixel: [f32; 2], read: impl FnOnce(&[[u32; 2]]) -> Vec<f32>) -> Option<[u32; 2]> {
        self.place(pixel, read).map(|place| self.cell(place.into()))
    }

    /// Like [`HeightView::pick`], for heights that are at hand.
    pub fn pick_on(&self, pixel: [f32; 2], height: impl Fn([u32; 2]) -> f32) -> Option<[u32; 2]> {
        self.place_on(pixel, height).map(|place| self.cell(place.into()))
    }

    /// Like [`HeightView::pick`], but in cells from the grid's corner, with their fractions.
    pub fn place(&self, pixel: [f32; 2], read: impl FnOnce(&[[u32; 2]]) -> Vec<f32>) -> Option<[f32; 2]> {
        let under = self.camera.into_iter().flat_map(|camera| self.walk(&camera, pixel.into()));
        self.place_on(pixel, self.fetch(under.map(|(cell, _)| cell), read))
    }

    /// Like [`HeightView::place`], for heights that are at hand.
    pub fn place_on(&self, pixel: [f32; 2], height: impl Fn([u32; 2]) -> f32) -> Option<[f32; 2]> {
        let within = Vec2::from(pixel) - self.origin;
        let is_cut_off = within.cmplt(Vec2::ZERO).any() || within.cmpgt(self.extent).any();
        let place = match (self.camera, self.relief) {
            (_, Relief::Solid { .. }) if is_cut_off => return None,
            (None, _) => within * self.cells() / self.extent,
            (Some(camera), relief) => {
                let clearances = self.walk(&camera, pixel.into());
                let clearances = clearances.map(|(place, z)| (place, z, z - self.level(place, &height)));
                match relief {
                    Relief::Thin { .. } => {
                        first_crossing(clearances.map(|(place, _, above)| (place, above)))?
                    }
                    Relief::Solid { floor, .. } => {
                        let (step, (place, z, _)) =
                            clearances.enumerate().find(|(_, (.., above))| *above <= 0.0)?;
                        // A ray that comes in far under the rim has passed below the map.
                        (step > 0 || z > floor).then(|| place.clamp(Vec2::ZERO, self.cells()))?
                    }
                }
            }
        };
        self.covers(place).then(|| place.into())
    }

    /// The scene pixel at which each `[column, row]` is drawn, if it is. `read` is asked once.
    pub fn locate(
        &self,
        cells: &[[f64; 2]],
        read: impl FnOnce(&[[u32; 2]]) -> Vec<f32>,
    ) -> Vec<Option<[f32; 2]>> {
        let place = |cell: &[f64; 2]| {
            let place = Vec2::from(cell.map(|along| along as f32)) + 0.5;
            let is_drawn = match self.relief {
                Relief::Thin { .. } => self.covers(place),
                Relief::Solid { .. } => Grid::taps(self.grid, *cell).is_some(),
            };
            is_drawn.then_some(place)
        };
        let height = self.fetch(cells.iter().filter(|_| self.camera.is_some()).filter_map(place), read);
        let pixel = |place: Vec2| {
            let mut share = place / self.cells();
            if self.camera.is_some() {
                let world = ((2.0 * share - 1.0) * self.reach()).extend(self.level(place, &height));
                let clip = Some(self.matrix() * world.extend(1.0)).filter(|clip| clip.w > 0.0)?;
                share = Vec2::new(clip.x, -clip.y) / clip.w / 2.0 + 0.5;
            }
            Some((self.origin + share * self.extent).into())
        };
        cells.iter().map(|cell| pixel(place(cell)?)).collect()
    }

    /// The most heights that picking solid land looks at.
    pub fn most_steps(&self) -> u64 {
        self.camera.map_or(1, |_| (3.0 / self.stride()) as u64)
    }

    pub fn picking(&self) -> Picking {
        let mut picking =
            Picking { origin: self.origin, extent: self.extent, reach: self.reach(), ..Zeroable::zeroed() };
        if let (Some(camera), Relief::Solid { middle, lift, sea, floor }) = (self.camera, self.relief) {
            let ([right, up, forward], eye, stride) =
                (camera.rays(self.aspect()), camera.eye(), self.stride());
            picking = Picking { eye, stride, right, middle, up, lift, forward, sea, floor, ..picking };
        }
        picking
    }

    /// Steps along the ray through a pixel, while that is over the grid: each place, in cells from
    /// the grid's corner, with the ray's z there.
    fn walk(&self, camera: &Camera, pixel: Vec2) -> impl Iterator<Item = (Vec2, f32)> + use<> {
        let (share, [right, up, forward]) = ((pixel - self.origin) / self.extent, camera.rays(self.aspect()));
        let (across, down) = (2.0 * share.x - 1.0, 2.0 * (share.y + self.raised(camera)) - 1.0);
        let (eye, ray) = (camera.eye(), (right * across - up * down + forward).normalize());
        let is_thin = matches!(self.relief, Relief::Thin { .. });
        let corner = self.reach().extend(if is_thin { HIGHEST * 1.01 } else { f32::INFINITY });
        let (one, other) = ((-corner - eye) / ray, (corner - eye) / ray);
        let enters = one.min(other).max_element().max(0.0);
        let length = one.max(other).min_element().min(FARTHEST) - enters;
        let (first, stride, steps) = if is_thin {
            let strides = (length / self.cell_size() * 4.0).clamp(64.0, 1e5).floor();
            (0.0, length / strides, if length > 0.0 { strides as u32 + 1 } else { 0 })
        } else {
            (0.5, self.stride(), (length / self.stride()).ceil() as u32)
        };
        let (reach, cells) = (self.reach(), self.cells());
        (0..steps).map(move |step| {
            let at = eye + ray * (enters + (step as f32 + first) * stride);
            ((at.xy() / reach + 1.0) / 2.0 * cells, at.z)
        })
    }

    /// Reads all the heights that [`Self::level`] needs at these places at once.
    fn fetch(
        &self,
        places: impl Iterator<Item = Vec2>,
        read: impl FnOnce(&[[u32; 2]]) -> Vec<f32>,
    ) -> impl Fn([u32; 2]) -> f32 {
        let mut cells: Vec<_> = places.flat_map(|place| self.taps(place)).map(|(cell, _)| cell).collect();
        cells.sort_unstable();
        cells.dedup();
        let heights = read(&cells);
        move |cell| cells.binary_search(&cell).map_or(f32::NAN, |index| heights[index])
    }

    /// The cells that give the height at a place, with their weights.
    fn taps(&self, place: Vec2) -> impl Iterator<Item = ([u32; 2], f64)> + use<> {
        let within = (place - 0.5).clamp(Vec2::ZERO, self.cells() - 1.0).as_dvec2();
        let (around, nearest) = match self.relief {
            Relief::Thin { .. } => (Grid::taps(self.grid, within.into()), None),
            Relief::Solid { .. } => (None, Some((self.cell(place), 1.0))),
        };
        around.into_iter().flatten().chain(nearest)
    }

    /// The z at which a place is drawn; NaN in a hole.
    fn level(&self, place: Vec2, height: impl Fn([u32; 2]) -> f32) -> f32 {
        match self.relief {
            Relief::Thin { rise } => {
                let height = Grid::blend(self.taps(place).map(|(cell, weight)| (height(cell), weight)));
                let share = (height * rise / HIGHEST).clamp(-1e3, 1e3);
                HIGHEST * share / (1.0 + share * share).sqrt()
            }
            Relief::Solid { middle, lift, sea, .. } => {
                (height(self.cell(place)).clamp(sea, f32::MAX) - middle) * lift
            }
        }
    }

    /// The length of a ray's steps over solid land: half a cell, within bounds.
    fn stride(&self) -> f32 {
        1.0 / self.cells().max_element().clamp(256.0, 1024.0)
    }

    /// Nothing looms from straight above.
    fn raised(&self, camera: &Camera) -> f32 {
        if matches!(self.relief, Relief::Thin { .. }) {
            RAISED * camera.pitch.to_radians().cos() as f32
        } else {
            0.0
        }
    }

    fn covers(&self, place: Vec2) -> bool {
        place.cmpge(Vec2::splat(-0.001)).all() && place.cmple(self.cells() + 0.001).all()
    }

    fn cell(&self, place: Vec2) -> [u32; 2] {
        place.clamp(Vec2::ZERO, self.cells() - 1.0).as_uvec2().into()
    }

    fn cells(&self) -> Vec2 {
        UVec2::from(self.grid).as_vec2()
    }

    fn aspect(&self) -> f32 {
        self.area.x / self.area.y
    }
}

/// Where a ray first passes from one side of a sheet to the other, or grazes it, given how far
/// above the sheet it is at each place.
fn first_crossing(mut clearances: impl Iterator<Item = (Vec2, f32)>) -> Option<Vec2> {
    let (mut last, mut was_nearing) = (clearances.next()?, false);
    clearances.find_map(|(place, above)| {
        let (last_place, last_above) = std::mem::replace(&mut last, (place, above));
        if (above > 0.0) != (last_above > 0.0) {
            return Some(last_place.lerp(place, last_above / (last_above - above)));
        }
        let has_passed = std::mem::replace(&mut was_nearing, above < last_above) && above >= last_above;
        (has_passed && (0.0..GRAZE).contains(&last_above)).then_some(last_place)
    })
}
