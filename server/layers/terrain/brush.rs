//! The brush, which shapes the land and paints its masks.

use std::ops::Range;

use super::Terrain;
use super::params::{BrushArgs, Painted};
use crate::base::Result;
use crate::compute::kernels::land::Heap;
use crate::compute::{Field, Land};
use crate::layers::Env;

/// A large brush is applied this many rows at a time, to keep its list of cells short.
const BAND_ROWS: usize = 64;
/// It makes a mask 1 within 0.7 of the radius.
const MASK_AMOUNT: f64 = 4.0;

/// One touch, which adds `amount·(1 − (distance/radius)²)²`.
#[derive(Clone, Copy)]
pub struct Dab {
    field: Painted,
    centre: [f64; 2],
    radius: f64,
    amount: f64,
    grid: [u32; 2],
    wraps: bool,
}

impl Terrain {
    pub(super) fn brush(&mut self, args: BrushArgs, _: &Env) -> Result<()> {
        // Not the range that brushing has widened, or each touch would be greater than the last.
        let [low, high] = self.start.own_range.map(f64::from);
        let usual =
            if args.field == Painted::Height { super::scale_of(high - low) / 20.0 } else { MASK_AMOUNT };
        let dab = Dab {
            field: args.field,
            centre: args.cell,
            radius: args.radius.unwrap_or(f64::from(self.side()) / 20.0).max(1.0),
            amount: args.amount.unwrap_or(usual),
            grid: self.params.grid,
            wraps: self.params.tileable,
        };
        self.remember_dab(dab, args.continues);
        if dab.field != Painted::Height {
            let mask = dab.field_of(&mut self.land).grid_mut();
            for Heap { cell, amount } in dab.bands().flatten() {
                let value = &mut mask.values[dab.index(cell)];
                *value = (*value + amount).clamp(0.0, 1.0);
            }
            return Ok(());
        }
        dab.bands().for_each(|heaps| self.land.heap(&heaps));
        let centre = [0, 1].map(|axis| (args.cell[axis].round() as u32).min(self.params.grid[axis] - 1));
        self.start.widen([self.land.height.at(&[centre])[0]; 2]);
        Ok(())
    }
}

impl Dab {
    /// No fewer than it touches.
    pub fn cells(&self) -> u64 {
        [0, 1].map(|axis| self.reach(axis).count() as u64).iter().product()
    }

    /// The values of the cells that it is about to touch.
    pub fn values_under(&self, land: &mut Land) -> Vec<f32> {
        let field = self.field_of(land);
        self.bands()
            .flat_map(|heaps| field.at(&heaps.iter().map(|heap| heap.cell).collect::<Vec<_>>()))
            .collect()
    }

    /// Takes it back, given those values. What a live erosion has done since stays.
    pub fn take_back(&self, before: &[f32], land: &mut Land) {
        let grid = self.field_of(land).grid_mut();
        for (Heap { cell, amount }, &before) in self.bands().flatten().zip(before) {
            let value = &mut grid.values[self.index(cell)];
            *value =
                if self.field == Painted::Height { before + (*value - (before + amount)) } else { before };
        }
    }

    fn field_of<'a>(&self, land: &'a mut Land) -> &'a mut Field {
        match self.field {
            Painted::Height => &mut land.height,
            Painted::Protect => &mut land.protect,
            Painted::Hardness => &mut land.hardness,
        }
    }

    fn index(&self, [column, row]: [u32; 2]) -> usize {
        row as usize * self.grid[0] as usize + column as usize
    }

    /// What it adds to each cell, none twice.
    fn bands(&self) -> impl Iterator<Item = Vec<Heap>> {
        let heap = |at: [i64; 2]| {
            let distance = (at[0] as f64 - self.centre[0]).hypot(at[1] as f64 - self.centre[1]);
            let amount = (self.amount * (1.0 - (distance / self.radius).powi(2)).powi(2)) as f32;
            let cell = [0, 1].map(|axis| at[axis].rem_euclid(self.grid[axis].into()) as u32);
            (distance < self.radius).then_some(Heap { cell, amount })
        };
        let end = self.reach(1).end;
        self.reach(1).step_by(BAND_ROWS).map(move |top| {
            let rows = top..end.min(top + BAND_ROWS as i64);
            rows.flat_map(|row| self.reach(0).map(move |column| [column, row])).filter_map(heap).collect()
        })
    }

    /// The columns or rows within its radius. On a map that repeats they run over the edge, for one lap at most.
    fn reach(&self, axis: usize) -> Range<i64> {
        let (centre, side) = (self.centre[axis], i64::from(self.grid[axis]));
        let first = if self.wraps { (centre - side as f64 / 2.0).ceil() as i64 } else { 0 };
        let within = |at: f64| (at as i64).clamp(first, first + side);
        within((centre - self.radius).ceil())..within((centre + self.radius).floor() + 1.0)
    }
}
