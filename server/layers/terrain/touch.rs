//! What changes the land from outside: the brush and the weather.

use std::collections::BTreeMap;

use super::params::BrushArgs;
use super::{Terrain, snow};
use crate::base::{Grid, Result};
use crate::compute::land::{Heap, Sheet};
use crate::layers::kind::{Env, Landing};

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
            self.change().heap(Sheet::Height, &cells.filter_map(heap).collect::<Vec<_>>());
        }

        let centre = [0, 1].map(|axis| (args.cell[axis].round() as u32).min(self.params.grid[axis] - 1));
        let ([low, high], height) = (self.start.range, self.land.at(Sheet::Height, &[centre])[0]);
        self.start.range = [low.min(height), high.max(height)];
        Ok(())
    }

    /// Leaves the share `kept` of the snow.
    pub(super) fn thin_snow(&mut self, kept: f32) {
        if let Some(snow) = self.snow.take() {
            self.planes.take();
            self.snow = snow::thinned(snow, kept);
        }
    }

    pub(super) fn add_weather(&mut self, landings: &[Landing], env: &Env) {
        let (placement, grid) = (self.placement(env), self.params.grid);
        let usual = self.scale() * (DROP_VOLUME * Grid::cells(grid) as f64).min(TALLEST_DROP);
        let depth = self.params.drop_depth.unwrap_or(usual) as f32;
        let mut rain = BTreeMap::new();
        for landing in landings {
            // The land at the start is near enough, and needs no readback from a GPU.
            let Some(cell) = placement.cell_at([landing.x, landing.y], &self.start.heights) else { continue };
            if landing.is_snow {
                let place = [0, 1].map(|axis| (cell[axis] as f32 + 0.5) / grid[axis] as f32);
                snow::add(
                    self.snow.get_or_insert_with(|| Grid::filled(snow::SIZE, 0.0)),
                    place,
                    landing.mass,
                );
                self.planes.take();
            } else {
                *rain.entry(cell).or_insert(0.0) += landing.mass * depth;
            }
        }
        if !rain.is_empty() {
            let heaps: Vec<_> = rain.into_iter().map(|(cell, amount)| Heap { cell, amount }).collect();
            self.change().heap(Sheet::Water, &heaps);
        }
    }
}
