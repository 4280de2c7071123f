//! What marks the effects in the picture: a wall for one that is solid, a hatched mat for damping, and beads
//! for the others. A force that has only ever pressed down is drawn as a weight, and the rest as sources.

use std::collections::HashSet;

use bytemuck::{Pod, Zeroable};

use super::effects::Placed;
use super::params::Params;
use super::placement::Block;
use crate::layers::effect::Gives;
use crate::render::View;

/// More marks of a sort than this would cost frames and show nothing.
const MOST: usize = 20_000;
/// Beads along an outline, per length of the grid's longer side.
const BEADS_PER_SIDE: u32 = 64;
/// An effect that fits in this share of the grid's longer side gets a single bead.
const SMALL_SHARE: f32 = 0.05;

#[derive(Default)]
pub struct Marks {
    pub walls: Vec<Wall>,
    pub dampers: Vec<Wall>,
    pub beads: Vec<Bead>,
}

/// The first and last cell of a rectangle.
pub type Wall = [f32; 4];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Bead {
    cell: [f32; 2],
    /// 1 for a bead on its own.
    size: f32,
    /// 1 for a weight, 0 for a source.
    weighs: f32,
}

impl Marks {
    pub fn of(params: &Params, placed: &[Placed]) -> Self {
        let mut marks = Self::default();
        for placed in placed.iter().filter(|placed| params.marks && !placed.is_switched_off()) {
            let (blocks, behavior) =
                (placed.acting.as_ref().unwrap_or(&placed.blocks), placed.prepared.behavior);
            // The map shows a medium as frost, from its first tick on.
            if behavior.gives == Gives::Medium && params.view == View::Map && placed.age > 0 {
                continue;
            }
            if behavior.is_wall() || behavior.gives == Gives::Damping {
                let walls = if behavior.is_wall() { &mut marks.walls } else { &mut marks.dampers };
                let wall = |block: &Block| {
                    bytemuck::cast::<_, [u32; 4]>([block.first, block.last()]).map(|at| at as f32)
                };
                walls.extend(blocks.iter().map(wall).take(MOST - walls.len()));
            } else if marks.beads.len() < MOST {
                marks.add_beads(
                    blocks,
                    params.grid[0].max(params.grid[1]),
                    f32::from(!behavior.holds() && !behavior.soft && !placed.has_lifted),
                );
            }
        }
        marks
    }

    fn add_beads(&mut self, blocks: &[Block], longer_side: u32, weighs: f32) {
        let Some(around) = Block::around(blocks) else { return };
        let (first, last) = (around.first, around.last());
        if (0..2).all(|axis| (last[axis] - first[axis]) as f32 <= SMALL_SHARE * longer_side as f32) {
            let cell = [0, 1].map(|axis| (first[axis] + last[axis]) as f32 / 2.0);
            return self.beads.push(Bead { cell, size: 1.0, weighs });
        }
        // One bead to a square of the grid, on the ends of each row and all along the first and last.
        let spacing = longer_side.div_ceil(BEADS_PER_SIDE);
        let mut taken = HashSet::new();
        for block in blocks {
            let [right, bottom] = block.last();
            for row in block.first[1]..=bottom {
                let stride = if row == first[1] || row == last[1] { 1 } else { block.size[0].max(2) - 1 };
                for column in (block.first[0]..=right).step_by(stride as usize) {
                    if taken.insert([column / spacing, row / spacing]) {
                        self.beads.push(Bead { cell: [column as f32, row as f32], size: 0.45, weighs });
                    }
                }
            }
        }
    }
}
