//! Stream-power erosion, `∂h/∂t = −K·(Aᵐ + c)·slope`, solved coarse to fine. Routing water through
//! hollows is serial work, so this runs on the CPU under both backends.
//!
//! One implicit step along a fixed river network is stable at any length, but the network must be
//! that of the land it leaves. So the whole step is taken again and again from the same rock, each
//! time along the rivers of the last result. Doing so first on a small copy of the map settles the
//! great valleys, and each doubling of the grid adds their tributaries.

mod basins;
mod drainage;
mod ground;
mod level;
mod rock;
mod vicinity;

use self::level::Level;
pub use self::rock::Rock;
use crate::base::Grid;
use crate::base::hash::hash2;

/// The iterations that `strength` 1 is calibrated for.
pub const USUAL_ITERATIONS: u32 = 100;
/// The water of each level is routed once for this many iterations.
const ITERATIONS_PER_PASS: u32 = 8;
/// With fewer passes than this, the fine levels could not erase the traces of the coarse ones.
const FEWEST_PASSES_FOR_LEVELS: u32 = 3;
/// The map is halved until its longer side is at most this.
const COARSEST_SIDE: u32 = 64;
/// A level with a longer side than this starts from valleys that are nearly final, and gets fewer passes.
const SETTLED_SIDE: f32 = 512.0;

#[derive(Clone, Copy)]
pub struct Settings {
    pub iterations: u32,
    pub strength: f32,
    pub creep: f32,
    /// Cells at or below this height are left alone, and rivers end there.
    pub sea: f32,
    pub seed: u32,
    pub wraps: bool,
    /// The first cell and the size of the part of the map that has data.
    pub bounds: [[u32; 2]; 2],
    /// The width of the land, as a share of that of `bounds`.
    pub spread: f32,
    /// How far hillsides retreat, where 1 suits land that is a few times as wide as it is high.
    pub hillsides: f32,
}

/// An erosion in progress.
pub struct Rivers {
    /// The rock of the levels that are yet to come, finest first.
    finer: Vec<Rock>,
    level: Level,
    /// The passes made on `level`, and how many it gets.
    pass: u32,
    passes: u32,
    settings: Settings,
    /// The size of the whole map.
    size: [u32; 2],
}

impl Rivers {
    pub fn new(mut rock: Rock, settings: Settings) -> Self {
        let (size, [corner, inner]) = (rock.heights.size, settings.bounds);
        if inner != size {
            rock = rock.changed(|grid| grid.window(corner, inner));
        }
        let (passes, mut finer) = (settings.iterations.div_ceil(ITERATIONS_PER_PASS), Vec::new());
        while passes >= FEWEST_PASSES_FOR_LEVELS && rock.heights.size.iter().any(|&side| side > COARSEST_SIDE)
        {
            let half = rock.changed(Grid::halved);
            finer.push(std::mem::replace(&mut rock, half));
        }
        Self { finer, level: Level::new(rock, settings), pass: 0, passes, settings, size }
    }

    /// Makes one pass. After the last it returns the heights, and how many cells drain through each.
    pub fn advance(&mut self) -> Option<[Grid; 2]> {
        let seed = hash2(hash2(self.settings.seed, self.finer.len() as u32), self.pass);
        if self.pass < self.passes {
            self.level.carve(self.pass, seed);
            self.pass += 1;
        } else if let Some(rock) = self.finer.pop() {
            let share =
                (SETTLED_SIDE / rock.heights.size[0].max(rock.heights.size[1]) as f32).sqrt().min(1.0);
            let usual = self.settings.iterations.div_ceil(ITERATIONS_PER_PASS);
            (self.pass, self.passes) = (0, ((usual as f32 * share) as u32).max(FEWEST_PASSES_FOR_LEVELS));
            self.level.refine(rock, seed);
        } else {
            let [land, flow] = self.level.settle(seed);
            return Some([self.within_margin(land, f32::NAN), self.within_margin(flow, 0.0)]);
        }
        None
    }

    /// From 0 to 1. Each level costs four times the one before.
    pub fn progress(&self) -> f32 {
        (0.25 + 0.75 * self.pass as f32 / (self.passes + 1) as f32) / 4f32.powi(self.finer.len() as i32)
    }

    /// The land so far, on the grid of the present level.
    pub fn land(&self) -> Grid {
        self.within_margin(self.level.land.clone(), f32::NAN)
    }

    /// Puts back, at a level's scale, the part of the map that has no data.
    fn within_margin(&self, grid: Grid, margin: f32) -> Grid {
        let [corner, inner] = self.settings.bounds;
        if inner == self.size {
            return grid;
        }
        let scaled = |lengths: [u32; 2]| [0, 1].map(|axis| lengths[axis] * grid.size[axis] / inner[axis]);
        let [left, top] = scaled(corner);
        Grid::from_fn(scaled(self.size), |column, row| {
            match [column.wrapping_sub(left), row.wrapping_sub(top)] {
                [column, row] if column < grid.size[0] && row < grid.size[1] => grid.at(column, row),
                _ => margin,
            }
        })
    }
}
