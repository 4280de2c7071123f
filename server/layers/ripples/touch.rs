//! What is done at scene pixels: drops and strokes, as stamps on the surface, and finding cells.

use glam::DVec2;
use serde_json::{Value, json};

use super::Ripples;
use super::params::{Dent, DropArgs, StrokeArgs};
use crate::base::Result;
use crate::compute::kernels::stamp::{LINE_DEPTH, StampParams};
use crate::layers::Env;
use crate::layers::pointing::{LocateArgs, PickArgs};

/// Stamps along a stroke per reach. With fewer, the furrow's floor is visibly uneven.
const STAMPS_PER_REACH: f64 = 6.0;

impl Ripples {
    pub(super) fn add_drop(&mut self, args: DropArgs, _: &Env) -> Result<()> {
        let stamp = self.stamp(self.to_cells([args.x, args.y]), args.dent);
        self.surface.stamp(stamp.as_slice());
        Ok(())
    }

    /// A stroke is the integral of drops along it, so its pieces add up to the whole.
    pub(super) fn add_stroke(&mut self, args: StrokeArgs, _: &Env) -> Result<()> {
        let reach = self.reach(args.dent);
        let (from, to) = (self.to_cells(args.from), self.to_cells(args.to));
        let corner = DVec2::from(self.grid.map(f64::from));
        let Some((from, to)) = clip(from, to, DVec2::splat(-reach), corner + reach) else { return Ok(()) };
        let reaches = from.distance(to) / reach;
        let count = (reaches * STAMPS_PER_REACH).ceil();
        let dent = Dent { strength: args.dent.strength * reaches / count / LINE_DEPTH, ..args.dent };
        let stamps = (0..count as u32)
            .filter_map(|index| self.stamp(from.lerp(to, (f64::from(index) + 0.5) / count), dent));
        self.surface.stamp(&stamps.collect::<Vec<_>>());
        Ok(())
    }

    pub(super) fn pick(&mut self, args: PickArgs, _: &Env) -> Result<Value> {
        let cell = self.to_cells([args.x, args.y]);
        let nearest = |axis: usize| ((cell[axis] + 0.5) as u32).min(self.grid[axis] - 1);
        Ok(json!({ "cell": self.covers(cell).then(|| [0, 1].map(nearest)) }))
    }

    pub(super) fn locate(&mut self, args: LocateArgs, _: &Env) -> Result<Value> {
        let point = |cell: DVec2| ((cell + 0.5) * DVec2::from(self.params.cell())).to_array();
        let points =
            args.cells.into_iter().map(DVec2::from).map(|cell| self.covers(cell).then(|| point(cell)));
        Ok(json!({ "points": points.collect::<Vec<_>>() }))
    }

    /// The grid reaches half a cell past its outer centres.
    fn covers(&self, cell: DVec2) -> bool {
        (0..2).all(|axis| (0.0..=f64::from(self.grid[axis])).contains(&(cell[axis] + 0.5)))
    }

    fn to_cells(&self, point: [f64; 2]) -> DVec2 {
        DVec2::from(point) / DVec2::from(self.params.cell()) - 0.5
    }

    /// How far the rim of a dent goes, in cells.
    fn reach(&self, dent: Dent) -> f64 {
        2.0 * (dent.radius / self.params.cell_size).max(2.0)
    }

    fn stamp(&self, centre: DVec2, dent: Dent) -> Option<StampParams> {
        StampParams::balanced(
            self.grid,
            self.surface.waves.pond_numbers(),
            centre.into(),
            self.reach(dent),
            dent.strength,
        )
    }
}

/// The part of a line that lies within a box.
fn clip(from: DVec2, to: DVec2, least: DVec2, most: DVec2) -> Option<(DVec2, DVec2)> {
    // Along an axis that the line does not move on, these are infinite, with the right signs.
    let (at_least, at_most) = ((least - from) / (to - from), (most - from) / (to - from));
    let enters = at_least.min(at_most).max_element().max(0.0);
    let leaves = at_least.max(at_most).min_element().min(1.0);
    (enters < leaves).then(|| (from.lerp(to, enters), from.lerp(to, leaves)))
}
