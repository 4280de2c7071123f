//! The landing kernels: what drops and flakes do to water and to land.
//!
//! On the device, landings come in no fixed order. So they are first added up in whole numbers,
//! which gives the same sums in any order, and a second pass moves the sums into the field.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::particles::state;
use crate::base::hash::{hash, unit};

/// What a raindrop of mass 1 does to water, on average: by eye, rings that stay apart in steady rain.
const RING_RADIUS: f64 = 5.0;
const RING_DEPTH: f64 = 0.5;
/// No ring is more than this many times the size of that one.
const LARGEST_RING: f64 = 8.0;

/// The snow on land only whitens the picture, so a coarse grid over the whole map is enough: the
/// shader finds the detail from the land's own slopes. A depth of 1 is white.
pub const SNOW_COVER: [u32; 2] = [48, 48];
/// The depth that a flake of mass 1 adds, summed over cells: a mass of 4,000 whitens the whole map.
pub const COVER_PER_MASS: f32 = (SNOW_COVER[0] * SNOW_COVER[1]) as f32 / 4000.0;
/// Deeper snow would look the same, and only take longer to go.
pub const DEEPEST_COVER: f32 = 2.0;
/// Thinner snow is gone.
pub(in crate::compute) const THINNEST_COVER: f32 = 0.002;

/// The `state` of a landing that is a hull: a dent with no rim, of which `mass` is the depth and `mark` the
/// reach in cells. Its twin is in `shaders/shared/landing.wgsl`.
pub const HULL: f32 = -1.0;

/// A particle at the moment of landing, in scene pixels. Its twin is in `shaders/shared/landing.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Landing {
    /// What it was in the air.
    pub state: f32,
    pub x: f32,
    pub y: f32,
    pub mass: f32,
    pub mark: f32,
}

/// Where the rings of raindrops go on a surface.
#[derive(Clone, Copy)]
pub struct Rings {
    /// A cell's width and height in scene pixels.
    pub cell: [f64; 2],
}

/// Its twin is in `shaders/compute/rings.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RingParams {
    cell: Vec2,
    /// Of a drop of mass 1, in cells.
    radius: f32,
    depth: f32,
}

impl Landing {
    pub fn is_snow(&self) -> bool {
        self.state == state::SNOW
    }
}

impl Rings {
    /// The centre and reach of a drop's stamp in cells, and its depth. Rings vary in size by chance,
    /// and a heavier drop makes a wider, deeper one.
    pub fn of(self, drop: &Landing) -> ([f64; 2], f64, f64) {
        let luck = f64::from(unit(hash(drop.mark.to_bits())));
        let size = f64::from(drop.mass).cbrt().min(LARGEST_RING) * (0.8 + 0.4 * luck);
        (self.centre(drop), self.reach(size), RING_DEPTH * size * size)
    }

    pub fn centre(self, landing: &Landing) -> [f64; 2] {
        (Vec2::new(landing.x, landing.y).as_dvec2() / DVec2::from(self.cell) - 0.5).into()
    }

    /// The most cells that a drop of this mass touches, or a hull of this reach.
    pub fn cells(self, mass: f32, hull: f32) -> u64 {
        let reach = self.reach(1.2 * f64::from(mass).cbrt().min(LARGEST_RING)).max(hull.into());
        (2.0 * reach + 1.0).powi(2) as u64
    }

    pub fn params(self) -> RingParams {
        let cell = DVec2::from(self.cell).as_vec2();
        RingParams { cell, radius: self.radius() as f32, depth: RING_DEPTH as f32 }
    }

    /// No ring is under two cells, so on a coarse grid all are enlarged, to keep them different.
    fn radius(self) -> f64 {
        (RING_RADIUS / self.cell[0]).max(2.5)
    }

    fn reach(self, size: f64) -> f64 {
        2.0 * (self.radius() * size).max(2.0)
    }
}
