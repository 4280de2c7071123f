//! Tries an effect on a few of its nodes, to learn what a tick must know beforehand.
//!
//! A force that answers a node's motion is one more spring or damper, and needs substeps like one.

use super::placement::Block;
use crate::compute::kernels::wave::Feedback;
use crate::layers::effect::{Node, Prepared};

/// So many nodes are tried in each tick, and so many once, to find the steepest.
const FEW_NODES: u64 = 24;
const MANY_NODES: u64 = 4096;
/// The swing and the speed of the default `sine`. A force that is stiff only for much smaller motions
/// is also weak, and cannot blow up.
const HEIGHT: f32 = 1.0;
const VELOCITY: f32 = 25.0;
/// For the nodes that are not tried, and the motions in between.
const MARGIN: f64 = 1.25;

#[derive(Default)]
pub struct Survey {
    /// The nodes that are tried; none before the first time.
    cells: Vec<[u32; 2]>,
    /// The most that its force pulls back, per unit of height and of velocity.
    pub feedback: Feedback,
    /// Whether it has ever given a positive value, and whether it failed the last time.
    pub lifts: bool,
    pub fails: bool,
}

impl Survey {
    pub fn is_taken(&self) -> bool {
        !self.cells.is_empty()
    }

    pub fn take(&mut self, effect: &Prepared, blocks: &[Block], t: f64) {
        if !self.is_taken() {
            self.cells = spread_over(blocks, FEW_NODES);
            if effect.behavior.feeds_back() && blocks.iter().map(Block::count).sum::<u64>() > FEW_NODES {
                // At a fixed time, so that a restored scene finds the same, and one by which most forces are on.
                let mut wide = Self { cells: spread_over(blocks, MANY_NODES), ..Self::default() };
                let steepest = wide.slopes(effect, 1.0).map(|slopes| steepest(&slopes).0);
                self.cells.extend(steepest.map(|index| wide.cells[index]));
            }
        }
        let [stiffness, damping] = self.slopes(effect, t).map(|slopes| MARGIN * steepest(&slopes).1);
        self.feedback = Feedback { stiffness, damping };
    }

    /// How hard each node is pulled back, per unit of height and per unit of velocity.
    fn slopes(&mut self, effect: &Prepared, t: f64) -> [Vec<f64>; 2] {
        self.fails = false;
        let at_rest = self.values(effect, t, [0.0; 2]);
        [[HEIGHT, 0.0], [0.0, VELOCITY]].map(|motion| {
            let mut slopes = vec![0.0; self.cells.len()];
            for sign in [1.0, -1.0].into_iter().filter(|_| effect.behavior.feeds_back()) {
                let (moved, by) =
                    (self.values(effect, t, motion.map(|part| sign * part)), sign * (motion[0] + motion[1]));
                for (slope, (still, moved)) in slopes.iter_mut().zip(at_rest.iter().zip(moved)) {
                    *slope = f64::max(*slope, (still - moved) / f64::from(by));
                }
            }
            slopes
        })
    }

    /// None if the effect fails.
    fn values(&mut self, effect: &Prepared, t: f64, [height, velocity]: [f32; 2]) -> Vec<f64> {
        let nodes: Vec<_> = self.cells.iter().map(|&cell| Node { cell, height, velocity }).collect();
        let mut values = vec![None; nodes.len()];
        // With one seed, random numbers are the same in each try.
        if effect.formula.evaluate(t, 0, &nodes, &mut values).is_err() {
            self.fails = true;
            return Vec::new();
        }
        self.lifts |= values.iter().any(|value| *value > Some(0.0));
        values.into_iter().map(Option::unwrap_or_default).collect()
    }
}

/// The greatest, and its index.
fn steepest(slopes: &[f64]) -> (usize, f64) {
    slopes.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// The first and the last node, and others in between that line up with no row or column.
fn spread_over(blocks: &[Block], most: u64) -> Vec<[u32; 2]> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let count: u64 = blocks.iter().map(Block::count).sum();
    if count <= most {
        return blocks.iter().flat_map(|block| block.cells()).collect();
    }
    let indices = (0..most - 1).map(|turn| ((turn as f64 * GOLDEN).fract() * count as f64) as u64);
    let cell = |mut index: u64| {
        blocks.iter().find_map(|block| {
            let Some(later) = index.checked_sub(block.count()) else {
                let columns = u64::from(block.size[0]);
                return Some([
                    block.first[0] + (index % columns) as u32,
                    block.first[1] + (index / columns) as u32,
                ]);
            };
            index = later;
            None
        })
    };
    indices.chain([count - 1]).filter_map(cell).collect()
}
