//! A part of a map that becomes one file.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::base::Grid;

#[derive(Clone, Copy)]
pub struct Tile {
    /// Its first cell.
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

impl Tile {
    /// The one at `index` among `counts` across and down. Neighbours share their edge, and differ in size by
    /// at most a cell.
    pub fn of(whole: [u32; 2], counts: [u32; 2], index: [u32; 2]) -> Self {
        if counts == [1, 1] {
            return Self { corner: [0, 0], size: whole };
        }
        let edge = |axis: usize, index: u32| (index * (whole[axis] - 1)).div_ceil(counts[axis]);
        let corner = [0, 1].map(|axis| edge(axis, index[axis]));
        Self { corner, size: [0, 1].map(|axis| edge(axis, index[axis] + 1) - corner[axis] + 1) }
    }

    /// The same cells, once the `rows` of the whole are in the opposite order.
    pub fn flipped(self, rows: u32) -> Self {
        Self { corner: [self.corner[0], rows - self.corner[1] - self.size[1]], ..self }
    }

    pub fn cut(self, grid: &Grid) -> Cow<'_, Grid> {
        if self.size == grid.size {
            Cow::Borrowed(grid)
        } else {
            Cow::Owned(grid.window(self.corner, self.size))
        }
    }

    /// The bytes of each cell's `pixel`, row by row. It is given cells of the whole map.
    pub fn paint<const N: usize>(self, pixel: impl Fn([u32; 2]) -> [u8; N] + Sync) -> Vec<u8> {
        let Self { corner: [left, top], size: [columns, rows] } = self;
        let cells =
            (0..columns * rows).into_par_iter().map(|index| [left + index % columns, top + index / columns]);
        cells.map(&pixel).collect::<Vec<_>>().into_flattened()
    }
}
