//! The land before an erosion, and how readily each cell of it changes.

use std::sync::Arc;

use rayon::prelude::*;

use crate::base::Grid;
use crate::compute::kernels::land::softness;

#[derive(Clone)]
pub struct Rock {
    pub heights: Arc<Grid>,
    /// `protect` and `hardness`, where they are not 0 everywhere.
    pub masks: [Option<Arc<Grid>>; 2],
}

/// Both masks of one cell, small enough to stay in the cache beside its height.
#[derive(Clone, Copy)]
pub struct Leeway([u8; 2]);

impl Rock {
    pub fn changed(&self, change: impl Fn(&Grid) -> Grid) -> Self {
        let masks = self.masks.each_ref().map(|mask| mask.as_deref().map(|mask| change(mask).into()));
        Self { heights: change(&self.heights).into(), masks }
    }

    /// That of each cell, unless there are no masks.
    pub fn leeways(&self) -> Option<Vec<Leeway>> {
        let level = |mask: &Option<Arc<Grid>>, cell: usize| {
            mask.as_ref().map_or(0, |mask| (mask.values[cell] * 255.0 + 0.5) as u8)
        };
        let cells = (0..self.heights.values.len()).into_par_iter();
        let each = || cells.map(|cell| Leeway(self.masks.each_ref().map(|mask| level(mask, cell)))).collect();
        self.masks.iter().any(Option::is_some).then(each)
    }
}

impl Leeway {
    /// The share of any change that is made: exactly 0 where `protect` is 1.
    #[inline(always)]
    pub const fn freedom(self) -> f32 {
        (255 - self.0[0]) as f32 * (1.0 / 255.0)
    }

    /// How fast it is cut.
    #[inline(always)]
    pub const fn softness(self) -> f32 {
        softness(self.0[1] as f32 * (1.0 / 255.0))
    }

    /// Both, from a table. That is faster where cells are taken one at a time.
    #[inline(always)]
    pub fn looked_up(self) -> [f32; 2] {
        static BY_LEVEL: [[f32; 2]; 256] = {
            let (mut table, mut level) = ([[0.0; 2]; 256], 0);
            while level < table.len() {
                let leeway = Leeway([level as u8; 2]);
                table[level] = [leeway.freedom(), leeway.softness()];
                level += 1;
            }
            table
        };
        [BY_LEVEL[usize::from(self.0[0])][0], BY_LEVEL[usize::from(self.0[1])][1]]
    }
}
