//! The lowest land and the relief near each place, which keep erosion a local matter.

use crate::base::Grid;

/// "Near" is in the same or the next of this many blocks across the map.
const BLOCKS: u32 = 8;

pub struct Vicinity {
    map_size: [u32; 2],
    /// A value for each block.
    lowest: Grid,
    /// Its cube root, so that when blended it dies away gently towards level ground.
    relief: Grid,
}

impl Vicinity {
    pub fn of(map: &Grid) -> Self {
        let size = map.size.map(|side| side.min(BLOCKS));
        let cells_near = |axis: usize, block: u32| {
            let edge = |block: u32| (block.min(size[axis]) * map.size[axis]).div_ceil(size[axis]) as usize;
            edge(block.saturating_sub(1))..edge(block + 2)
        };
        let extreme = |pick: fn(f32, f32) -> f32| {
            let by_row = Grid::from_fn([size[0], map.size[1]], |x, row| {
                map.values[row as usize * map.columns()..][cells_near(0, x)]
                    .iter()
                    .copied()
                    .fold(f32::NAN, pick)
            });
            Grid::from_fn(size, |x, y| {
                cells_near(1, y).map(|row| by_row.at(x, row as u32)).fold(f32::NAN, pick)
            })
        };
        let (lowest, highest) = (extreme(f32::min), extreme(f32::max));
        let relief = Grid::from_fn(size, |x, y| (highest.at(x, y) - lowest.at(x, y)).max(0.0).cbrt());
        Self { map_size: map.size, lowest, relief }
    }

    pub fn lowest(&self, cell: usize) -> f32 {
        let at = [cell as u32 % self.map_size[0], cell as u32 / self.map_size[0]];
        let [x, y] = [0, 1].map(|axis| at[axis] * self.lowest.size[axis] / self.map_size[axis]);
        self.lowest.at(x, y)
    }

    /// The relief near each cell of a row, blended between the blocks.
    pub fn reliefs(&self, row: usize) -> impl Iterator<Item = f32> + use<> {
        let (blocks, map_size) = (self.relief.size, self.map_size);
        let place = move |axis: usize, cell: usize| {
            let per_cell = blocks[axis] as f32 / map_size[axis] as f32;
            ((cell as f32 + 0.5) * per_cell - 0.5).clamp(0.0, (blocks[axis] - 1) as f32)
        };
        let knots: [f32; BLOCKS as usize + 1] =
            std::array::from_fn(|x| self.relief.sample([x as f64, place(1, row).into()]).unwrap_or(0.0));
        (0..map_size[0] as usize).map(move |column| {
            let x = place(0, column);
            let (left, right) = (knots[x as usize], knots[x as usize + 1]);
            (left + (right - left) * (x - x as usize as f32)).powi(3)
        })
    }
}
