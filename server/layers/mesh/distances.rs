//! How far the nodes of a rectangle are from some of them.

use super::placement::Block;

pub struct Distances {
    pub area: Block,
    /// In cells, in reading order.
    pub values: Vec<f32>,
}

impl Distances {
    /// From the nodes that are not in `blocks` to those that are, up to `most`.
    pub fn into(blocks: &[Block], grid: [u32; 2], most: f32) -> Option<Self> {
        let mut distances = Self::even(Block::around(blocks)?.grown(1, grid), 0.0);
        distances.set(blocks, most);
        Some(distances.spread())
    }

    /// From the nodes of `blocks` to those around them, up to `most`.
    pub fn around(blocks: &[Block], grid: [u32; 2], most: u32) -> Option<Self> {
        let mut distances = Self::even(Block::around(blocks)?.grown(most, grid), most as f32);
        distances.set(blocks, 0.0);
        Some(distances.spread())
    }

    pub fn at(&self, cell: [u32; 2]) -> f32 {
        self.values[self.area.index(cell)]
    }

    fn even(area: Block, value: f32) -> Self {
        Self { area, values: vec![value; area.count() as usize] }
    }

    fn set(&mut self, blocks: &[Block], value: f32) {
        blocks
            .iter()
            .flat_map(|block| block.cells())
            .for_each(|cell| self.values[self.area.index(cell)] = value);
    }

    /// A sweep finds what lies behind it. Reversing the cells turns them half round for the rest.
    fn spread(mut self) -> Self {
        use std::f32::consts::SQRT_2;
        let (columns, values) = (self.area.size[0] as usize, &mut self.values);
        for _ in 0..2 {
            for cell in 0..values.len() {
                let (has_left, has_right) = (cell % columns > 0, cell % columns + 1 < columns);
                let behind = [
                    (has_left, 1, 1.0),
                    (true, columns, 1.0),
                    (has_left, columns + 1, SQRT_2),
                    (has_right, columns - 1, SQRT_2),
                ];
                for (_, back, step) in behind.into_iter().filter(|&(exists, back, _)| exists && back <= cell)
                {
                    values[cell] = values[cell].min(values[cell - back] + step);
                }
            }
            values.reverse();
        }
        self
    }
}
