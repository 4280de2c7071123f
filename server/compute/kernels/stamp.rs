//! The stamp kernel: a smooth dent with a rim that holds what the dent displaced.
//!
//! With `q = (distance / reach)²`, a cell rises by `depth·(1 − q)⁴·(rim·q − 1)`. In open water a
//! `rim` of 6 balances it, and the dent ends at 0.41 of the reach.

use bytemuck::{Pod, Zeroable};

use crate::base::Grid;

/// The depth along a line of balanced stamps, one per unit of length, over their reach.
pub const LINE_DEPTH: f64 = 256.0 / 315.0 - 6.0 * 256.0 / 3465.0;

/// One stamp, in cells. Its twin is in `shaders/compute/stamp.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct StampParams {
    /// The first column and row that it can touch, and how many.
    pub origin: [u32; 2],
    pub extent: [u32; 2],
    /// Relative to `origin`.
    pub centre: [f32; 2],
    pub reach: f32,
    pub depth: f32,
    pub rim: f32,
    /// Only cells of this pond are touched.
    pub pond: f32,
}

impl StampParams {
    /// A stamp with no rim.
    pub fn dent(size: [u32; 2], centre: [f64; 2], reach: f64, depth: f64) -> Self {
        let within = |axis: usize, at: f64| (at as u32).min(size[axis]);
        let origin = [0, 1].map(|axis| within(axis, (centre[axis] - reach).ceil()));
        let extent = [0, 1]
            .map(|axis| within(axis, (centre[axis] + reach).floor() + 1.0).saturating_sub(origin[axis]));
        let centre = [0, 1].map(|axis| (centre[axis] - f64::from(origin[axis])) as f32);
        Self { origin, extent, centre, reach: reach as f32, depth: depth as f32, rim: 0.0, pond: 0.0 }
    }

    /// A dent in the pond under its centre; `None` on land, which is negative in `ponds`.
    pub fn in_pond(
        size: [u32; 2],
        ponds: Option<&Grid>,
        centre: [f64; 2],
        reach: f64,
        depth: f64,
    ) -> Option<Self> {
        let [column, row] = [0, 1].map(|axis| (centre[axis].round() as u32).min(size[axis] - 1));
        let pond = ponds.map_or(0.0, |ponds| ponds.at(column, row));
        (pond >= 0.0).then(|| Self { pond, ..Self::dent(size, centre, reach, depth) })
    }

    /// Like [`StampParams::in_pond`], with a rim so that it adds no volume. Off the grid it is `None` too.
    pub fn balanced(
        size: [u32; 2],
        ponds: Option<&Grid>,
        centre: [f64; 2],
        reach: f64,
        depth: f64,
    ) -> Option<Self> {
        let stamp = Self::in_pond(size, ponds, centre, reach, depth)?;
        let (mut dent, mut rim) = (0.0, 0.0);
        stamp.for_each_cell(ponds, |_, q, bell| {
            dent += f64::from(bell);
            rim += f64::from(bell * q);
        });
        (rim > 1e-9).then(|| Self { rim: (dent / rim) as f32, ..stamp })
    }

    /// Calls `visit(cell, q, (1 − q)⁴)` for each cell that the stamp touches.
    #[inline]
    pub(in crate::compute) fn for_each_cell(
        &self,
        ponds: Option<&Grid>,
        mut visit: impl FnMut([u32; 2], f32, f32),
    ) {
        let per_area = 1.0 / (self.reach * self.reach);
        for y in 0..self.extent[1] {
            for x in 0..self.extent[0] {
                let (dx, dy) = (x as f32 - self.centre[0], y as f32 - self.centre[1]);
                let (q, cell) = ((dx * dx + dy * dy) * per_area, [self.origin[0] + x, self.origin[1] + y]);
                if q < 1.0 && ponds.is_none_or(|ponds| ponds.at(cell[0], cell[1]) == self.pond) {
                    let square = (1.0 - q) * (1.0 - q);
                    visit(cell, q, square * square);
                }
            }
        }
    }
}
