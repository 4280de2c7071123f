//! The lowest land and the relief near each place, which keep erosion a local matter.

use crate::base::Grid;

/// "Near" is in the same or the next of this many blocks across the map.
const BLOCKS: u32 = 8;

pub struct Vicinity {
    map_size: [u32; 2],
    wraps: bool,
    /// A value for each block.
    lowest: Grid,
    /// For each column of each row of blocks: the cube root of the relief, so that when blended it dies away
    /// gently towards level ground.
    relief: Grid,
}

impl Vicinity {
    pub fn of(map: &Grid, wraps: bool) -> Self {
        let size = map.size.map(|side| side.min(BLOCKS));
        let cells = |axis: usize, block: u32| {
            let edge = |block: u32| (block * map.size[axis]).div_ceil(size[axis]) as usize;
            edge(block)..edge(block + 1)
        };
        let near = |axis: usize, block: u32| {
            [-1, 0, 1].map(|offset| within(i64::from(block) + offset, size[axis], wraps))
        };
        let extreme = |sign: f32| {
            let own = Grid::from_fn(size, |x, y| {
                let lines = cells(1, y).map(|row| &map.values[row * map.columns()..][cells(0, x)]);
                lines
                    .flatten()
                    .fold(f32::MIN, |most, height| if sign * height > most { sign * height } else { most })
            });
            Grid::from_fn(size, |x, y| {
                sign * near(1, y)
                    .iter()
                    .flat_map(|&y| near(0, x).map(|x| own.at(x, y)))
                    .fold(f32::MIN, f32::max)
            })
        };
        let (lowest, highest) = (extreme(-1.0), extreme(1.0));
        let roots = Grid::from_fn(size, |x, y| (highest.at(x, y) - lowest.at(x, y)).max(0.0).cbrt());
        let relief = Grid::from_fn([map.size[0], size[1]], |column, y| {
            let ([left, right], share) =
                between(centre(column as usize, map.size[0], size[0]), size[0], wraps);
            roots.at(left, y) + share * (roots.at(right, y) - roots.at(left, y))
        });
        Self { map_size: map.size, wraps, lowest, relief }
    }

    pub fn lowest(&self, cell: usize) -> f32 {
        let at = [cell as u32 % self.map_size[0], cell as u32 / self.map_size[0]];
        let [x, y] = [0, 1].map(|axis| at[axis] * self.lowest.size[axis] / self.map_size[axis]);
        self.lowest.at(x, y)
    }

    /// The relief near each cell of a row, blended between the blocks.
    #[inline(always)]
    pub fn reliefs(&self, row: usize) -> impl Iterator<Item = f32> {
        let (blocks, columns) = (self.relief.size[1], self.relief.columns());
        let (lines, share) = between(centre(row, self.map_size[1], blocks), blocks, self.wraps);
        let [upper, lower] = lines.map(|line| &self.relief.values[line as usize * columns..][..columns]);
        upper.iter().zip(lower).map(move |(upper, lower)| (upper + share * (lower - upper)).powi(3))
    }
}

/// Where the centre of one of `count` cells lies among `others` that span the same length.
#[inline(always)]
pub fn centre(cell: usize, count: u32, others: u32) -> f32 {
    (cell as f32 + 0.5) * (others as f32 / count as f32) - 0.5
}

/// The two of `count` cells on either side of a place above −8, and how far it is from the first to the second.
#[inline(always)]
pub fn between(at: f32, count: u32, wraps: bool) -> ([u32; 2], f32) {
    let before = i64::from((at + 8.0) as i32) - 8;
    ([within(before, count, wraps), within(before + 1, count, wraps)], at - before as f32)
}

#[inline(always)]
fn within(cell: i64, count: u32, wraps: bool) -> u32 {
    match i64::from(count) {
        count if (0..count).contains(&cell) => cell as u32,
        count if wraps => cell.rem_euclid(count) as u32,
        count => cell.clamp(0, count - 1) as u32,
    }
}
