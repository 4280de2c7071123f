//! Stream-power erosion, `∂h/∂t = −K·(Aᵐ + c)·slope`, solved coarse to fine. Routing water through
//! hollows is serial work, so this runs on the CPU under both backends.
//!
//! One implicit step along a fixed river network is stable at any length, but the network must be
//! that of the land it leaves. So the whole step is taken again and again from the same rock, each
//! time along the rivers of the last result. Doing so first on a small copy of the map settles the
//! great valleys, and each doubling of the grid adds their tributaries.

mod drainage;
mod level;
mod vicinity;

use std::sync::Arc;

use self::level::Level;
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

#[derive(Clone, Copy)]
pub struct Settings {
    pub iterations: u32,
    pub strength: f32,
    pub creep: f32,
    /// Cells at or below this height are left alone, and rivers end there.
    pub sea: f32,
    pub seed: u32,
}

/// An erosion in progress.
pub struct Rivers {
    /// The rock of the levels that are yet to come, finest first.
    finer: Vec<Arc<Grid>>,
    level: Level,
    /// The passes made on `level`, and how many each level gets.
    pass: u32,
    passes: u32,
    seed: u32,
}

impl Rivers {
    pub fn new(heights: Arc<Grid>, settings: Settings) -> Self {
        let passes = settings.iterations.div_ceil(ITERATIONS_PER_PASS);
        let (mut finer, mut rock) = (Vec::new(), heights);
        while passes >= FEWEST_PASSES_FOR_LEVELS && rock.size[0].max(rock.size[1]) > COARSEST_SIDE {
            let half = rock.resampled(rock.size.map(|side| side.div_ceil(2)));
            finer.push(std::mem::replace(&mut rock, half.into()));
        }
        let dose = settings.strength * settings.iterations as f32 / USUAL_ITERATIONS as f32;
        Self {
            finer,
            level: Level::new(rock, dose, settings.creep, settings.sea),
            pass: 0,
            passes,
            seed: settings.seed,
        }
    }

    /// Makes one pass. After the last it returns the heights, and how many cells drain through each.
    pub fn advance(&mut self) -> Option<[Grid; 2]> {
        let seed = hash2(hash2(self.seed, self.finer.len() as u32), self.pass);
        if self.pass < self.passes {
            self.level.carve(self.pass, seed);
            self.pass += 1;
        } else if let Some(rock) = self.finer.pop() {
            self.level.refine(rock, seed);
            self.pass = 0;
        } else {
            return Some(self.level.settle(seed));
        }
        None
    }

    /// From 0 to 1. Each level costs four times the one before.
    pub fn progress(&self) -> f32 {
        (0.25 + 0.75 * self.pass as f32 / (self.passes + 1) as f32) / 4f32.powi(self.finer.len() as i32)
    }

    /// The land so far, on the grid of the present level.
    pub fn land(&self) -> &Grid {
        &self.level.land
    }
}
