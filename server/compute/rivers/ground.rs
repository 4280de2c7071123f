//! Land as the water sees it: what lies beside each cell, also across the edge of a map that repeats.

use crate::base::Grid;
use crate::compute::network::{AROUND, heading};

#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub land: &'a Grid,
    /// Rivers end at or below this height.
    pub sea: f32,
    pub wraps: bool,
}

/// Room for three rows of a map.
#[derive(Default)]
pub struct RowsAround([Vec<f32>; 3]);

impl Ground<'_> {
    /// The cell next to `[column, row]` and the direction that leads there, unless it is off the map or has no data.
    #[inline]
    pub fn neighbour(self, at: [usize; 2], way: u8) -> Option<(usize, u8)> {
        let size = [self.land.columns(), self.land.rows()];
        let mut there = [0, 1].map(|axis| at[axis].wrapping_add_signed(AROUND[usize::from(way)][axis]));
        let mut direction = way;
        if there[0] >= size[0] || there[1] >= size[1] {
            there = [0, 1].map(|axis| there[axis].wrapping_add(size[axis]) % size[axis]);
            direction = self.wraps.then(|| heading(at, way, size))?;
        }
        Some((there[1] * size[0] + there[0], direction)).filter(|&(cell, _)| !self.land.values[cell].is_nan())
    }

    /// Whether water cannot leave the map from a cell.
    pub fn is_inland(self, cell: usize) -> bool {
        let at = [cell % self.land.columns(), cell / self.land.columns()];
        self.land.values[cell] > self.sea && (0..8).all(|way| self.neighbour(at, way).is_some())
    }
}

impl RowsAround {
    /// Row `row` with the one above and below, each a cell longer at both ends. Beyond the map is no data.
    pub fn of(&mut self, land: &Grid, row: usize, wraps: bool) -> [&[f32]; 3] {
        let (columns, rows) = (land.columns(), land.rows());
        for (padded, row) in self.0.iter_mut().zip([row.wrapping_sub(1), row, row + 1]) {
            padded.resize(columns + 2, f32::NAN);
            if row >= rows && !wraps {
                padded.fill(f32::NAN);
                continue;
            }
            padded[1..=columns]
                .copy_from_slice(&land.values[row.wrapping_add(rows) % rows * columns..][..columns]);
            if wraps {
                (padded[0], padded[columns + 1]) = (padded[columns], padded[1]);
            }
        }
        self.0.each_ref().map(Vec::as_slice)
    }
}

/// For so many inner cells of the middle row, the 3×3 around each, as nine lines in reading order. Written
/// out, their lengths are known to the compiler, which then vectorises loops over them.
#[inline(always)]
pub fn windows<T>([a, b, c]: [&[T]; 3], count: usize) -> [&[T]; 9] {
    let n = count;
    [
        &a[..n],
        &a[1..][..n],
        &a[2..][..n],
        &b[..n],
        &b[1..][..n],
        &b[2..][..n],
        &c[..n],
        &c[1..][..n],
        &c[2..][..n],
    ]
}
