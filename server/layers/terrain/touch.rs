//! What changes the land from outside: the brush and the weather.

use super::Terrain;
use super::params::BrushArgs;
use crate::base::{Grid, Result};
use crate::compute::Landings;
use crate::compute::kernels::land::Heap;
use crate::layers::Env;

/// A large brush is applied this many rows at a time, to keep its list of cells short.
const BRUSH_ROWS: usize = 64;
/// The share of the relief that a drop of mass 1 would cover the whole map with. About 4,000 drops
/// a second then bring the default `rain` of `hydraulic` on a 512² map.
const DROP_VOLUME: f64 = 1.5e-7;
/// On a large map, a drop is no taller than this share of the relief.
const TALLEST_DROP: f64 = 0.05;

impl Terrain {
    /// Adds `amount·(1 − (distance/radius)²)²`.
    pub(super) fn brush(&mut self, args: BrushArgs, _: &Env) -> Result<()> {
        let radius = args.radius.unwrap_or(f64::from(self.side()) / 20.0).max(1.0);
        let amount = args.amount.unwrap_or(self.scale() / 20.0);
        let [columns, rows] = [0, 1].map(|axis| {
            let within = |at: f64| (at as u32).min(self.params.grid[axis]);
            within((args.cell[axis] - radius).ceil())..within((args.cell[axis] + radius).floor() + 1.0)
        });
        let heap = |cell: [u32; 2]| {
            let distance = (f64::from(cell[0]) - args.cell[0]).hypot(f64::from(cell[1]) - args.cell[1]);
            (distance < radius)
                .then(|| Heap { cell, amount: (amount * (1.0 - (distance / radius).powi(2)).powi(2)) as f32 })
        };
        for band in rows.collect::<Vec<_>>().chunks(BRUSH_ROWS) {
            let cells = band.iter().flat_map(|&row| columns.clone().map(move |column| [column, row]));
            self.land.heap(&cells.filter_map(heap).collect::<Vec<_>>());
        }

        let centre = [0, 1].map(|axis| (args.cell[axis].round() as u32).min(self.params.grid[axis] - 1));
        let ([low, high], height) = (self.start.range, self.land.height.at(&[centre])[0]);
        self.start.range = [low.min(height), high.max(height)];
        Ok(())
    }

    pub(super) fn add_weather(&mut self, landings: &Landings, env: &Env) {
        if landings.melted > 0.0 {
            self.catchment.thaw(1.0 - landings.melted);
        }
        let usual = self.scale() * (DROP_VOLUME * Grid::cells(self.params.grid) as f64).min(TALLEST_DROP);
        let (view, depth) = (self.view(env), self.params.drop_depth.unwrap_or(usual) as f32);
        // The land at the start is near enough to aim at.
        self.catchment.catch(landings, &view, &self.start.heights, &mut self.land.water, depth);
    }
}
