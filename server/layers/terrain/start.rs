//! The map as it was made or written. Defaults scale with it, so they do not drift as it erodes.

use super::fields::HEIGHTS;
use crate::base::{Georeference, Grid};
use crate::compute::Field;

pub struct Start {
    pub heights: Field,
    /// The lowest and highest cell.
    pub own_range: [f32; 2],
    /// The same, widened by `brush`.
    pub range: [f32; 2],
    pub has_voids: bool,
    /// The first cell and the size of the part that has data.
    pub bounds: [[u32; 2]; 2],
    /// The share of that part's width that the land would take if it had no gaps.
    pub spread: f64,
    pub georeference: Option<Georeference>,
    /// Whether it is still what the parameters made.
    pub is_noise: bool,
}

impl Start {
    pub fn new(heights: Field, georeference: Option<Georeference>) -> Self {
        let grid = heights.grid();
        let (range, has_voids) = (grid.range().unwrap_or_default(), Grid::any_void(&grid.values));
        let (bounds, spread) =
            has_voids.then(|| extent_of_data(grid)).flatten().unwrap_or(([[0, 0], grid.size], 1.0));
        Self { heights, own_range: range, range, has_voids, bounds, spread, georeference, is_noise: false }
    }

    /// The columns and rows of the land, without the no-data in and around it.
    pub fn land_size(&self) -> [f64; 2] {
        self.bounds[1].map(|side| (f64::from(side) * self.spread).max(1.0))
    }

    pub fn widen(&mut self, [low, high]: [f32; 2]) {
        self.range = [self.range[0].min(low), self.range[1].max(high)];
    }

    /// The same, with amounts added to its heights.
    pub fn raised(&self, amounts: &Grid) -> Self {
        let (mut heights, [least, most]) = (self.heights.copy(), HEIGHTS.range);
        heights.grid_mut().add(amounts);
        heights.grid_mut().values.iter_mut().for_each(|height| *height = height.clamp(least, most));
        Self::new(heights, self.georeference.clone())
    }

    /// Makes an amount 0 where it or the land has no data.
    pub fn clear_voids(&self, amounts: &mut Field) {
        for (amount, start) in amounts.grid_mut().values.iter_mut().zip(&self.heights.grid().values) {
            if amount.is_nan() || start.is_nan() {
                *amount = 0.0;
            }
        }
    }
}

fn extent_of_data(grid: &Grid) -> Option<([[u32; 2]; 2], f64)> {
    let (mut first, mut last, mut known) = ([usize::MAX; 2], [0; 2], 0);
    for (row, line) in grid.values.chunks(grid.columns()).enumerate() {
        let is_known = |height: &f32| !height.is_nan();
        if let Some((left, right)) = line.iter().position(is_known).zip(line.iter().rposition(is_known)) {
            (first, last) = ([first[0].min(left), first[1].min(row)], [last[0].max(right), row]);
            known += line.iter().filter(|height| is_known(height)).count();
        }
    }
    (known > 0).then(|| {
        let size = [0, 1].map(|axis| (last[axis] - first[axis] + 1) as u32);
        ([first.map(|at| at as u32), size], (known as f64 / Grid::cells(size) as f64).sqrt())
    })
}
