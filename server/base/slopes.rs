//! How a map of heights rises and bends.

use super::Grid;

/// Each measure is `None` on no data, and leaves out neighbours that have none.
#[derive(Clone, Copy)]
pub struct Slopes<'a> {
    pub grid: &'a Grid,
    /// What makes a slope of a rise from one column, and from one row, to the next: 1 over the cell's size.
    pub gain: [f64; 2],
    /// After how many columns and rows the map repeats, if it does.
    pub period: Option<[u32; 2]>,
}

impl Slopes<'_> {
    /// The slope up to the right and up towards the next row: central, or one-sided at an edge or a void.
    #[inline]
    pub fn gradient(&self, cell: [u32; 2]) -> Option<[f64; 2]> {
        let here = self.height(cell, 0, 0)?;
        Some([0, 1].map(|axis| {
            let (before, after) = (self.height(cell, axis, -1), self.height(cell, axis, 1));
            let span = if before.is_some() && after.is_some() { 2.0 } else { 1.0 };
            (after.unwrap_or(here) - before.unwrap_or(here)) / span * self.gain[axis]
        }))
    }

    /// By how much the slope grows along each axis, between the cells `reach` before and after: positive in a hollow.
    #[inline]
    pub fn bend(&self, cell: [u32; 2], reach: u32) -> Option<[f64; 2]> {
        let (here, reach) = (self.height(cell, 0, 0)?, i64::from(reach));
        Some([0, 1].map(|axis| {
            let sides = self.height(cell, axis, -reach).zip(self.height(cell, axis, reach));
            sides
                .map_or(0.0, |(before, after)| (before + after - 2.0 * here) * self.gain[axis] / reach as f64)
        }))
    }

    #[inline]
    fn height(&self, mut cell: [u32; 2], axis: usize, offset: i64) -> Option<f64> {
        let mut along = i64::from(cell[axis]) + offset;
        if !(0..self.grid.size[axis].into()).contains(&along) {
            along = along.rem_euclid(self.period?[axis].into());
        }
        cell[axis] = along as u32;
        Some(f64::from(self.grid.at(cell[0], cell[1]))).filter(|height| !height.is_nan())
    }
}
