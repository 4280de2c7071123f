//! The weather that lands on the terrain.

use super::Terrain;
use crate::base::Grid;
use crate::compute::Landings;
use crate::layers::Env;

/// The share of the relief that a drop of mass 1 would cover the whole map with. About 4,000 drops
/// a second then bring the default `rain` of `hydraulic` on a 512² map.
const DROP_VOLUME: f64 = 1.5e-7;
/// On a large map, a drop is no taller than this share of the relief.
const TALLEST_DROP: f64 = 0.05;

impl Terrain {
    pub(super) fn add_weather(&mut self, landings: &Landings, env: &Env) {
        if landings.melted > 0.0 {
            self.catchment.thaw(1.0 - landings.melted);
        }
        self.is_rained_on |= landings.may_be_wet();
        let usual = self.scale() * (DROP_VOLUME * Grid::cells(self.params.grid) as f64).min(TALLEST_DROP);
        let (view, depth) = (self.view(env), self.params.drop_depth.unwrap_or(usual) as f32);
        // The land at the start is near enough to aim at.
        self.catchment.catch(landings, &view, &self.start.heights, &mut self.land.water, depth);
    }
}
