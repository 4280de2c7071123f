//! The terrain's fields, and the state that a snapshot holds.

use super::{Start, Terrain};
use crate::base::{Error, Grid, Result};
use crate::compute::{Combination, Field, FieldRef, Land};
use crate::layers::{Bounds, Env, FieldInfo, Saved};

const HEIGHTS: Bounds = Bounds::ANY.or_no_data();

pub const ALL: &[FieldInfo] = &[
    FieldInfo::writable(
        "height",
        "The land. Writing it replaces the map, takes over its size as `grid`, and starts `erosion` afresh.",
        HEIGHTS,
    ),
    FieldInfo::read_only("erosion", "The height now minus the height at the start: negative where cut."),
    FieldInfo::read_only("wear", "How far each cell has been cut below its start."),
    FieldInfo::read_only("deposit", "How far each cell has been raised above its start."),
    FieldInfo::read_only(
        "flow",
        "How many cells' rain passed through each, itself included, in the last pass of water.",
    ),
    FieldInfo::writable("water", "The depth of the water on each cell.", Bounds::AMOUNT.or_no_data()),
    FieldInfo::writable(
        "sediment",
        "The rock that the water on each cell carries, as a depth.",
        Bounds::AMOUNT.or_no_data(),
    ),
];

/// The names in a snapshot of the land's flow, water, sediment and outflows.
const SAVED: [&str; 7] =
    ["flow", "water", "sediment", "outflow_left", "outflow_right", "outflow_up", "outflow_down"];

impl Terrain {
    /// Each has no data where the land has none.
    pub(super) fn lend(&self, name: &str) -> FieldRef<'_> {
        let (how, field) = match name {
            "erosion" => (Combination::Difference, &self.land.height),
            "wear" => (Combination::Shortfall, &self.land.height),
            "deposit" => (Combination::Excess, &self.land.height),
            "flow" => (Combination::First, &self.land.flow),
            "water" => (Combination::First, &self.land.water),
            "sediment" => (Combination::First, &self.land.sediment),
            _ => return FieldRef::Stored(&self.land.height),
        };
        FieldRef::Combined(how, [field, &self.start.heights])
    }

    /// Follows heights that these amounts were added to, so that what erosion has done stays the same.
    pub(super) fn raise_start(&mut self, amounts: &Grid) {
        let was_brushed = self.start.heights.grid().range() != Some(self.start.range);
        let (mut heights, [least, most]) = (self.start.heights.copy(), HEIGHTS.range);
        heights.grid_mut().add(amounts);
        heights.grid_mut().values.iter_mut().for_each(|height| *height = height.clamp(least, most));
        self.start = Start::new(heights, self.start.georeference.take());
        if let Some([low, high]) = was_brushed.then(|| self.land.height.grid().range()).flatten() {
            self.start.range = [self.start.range[0].min(low), self.start.range[1].max(high)];
        }
        if Grid::any_void(&amounts.values) {
            let Land { flow, water, sediment, outflows, .. } = &mut self.land;
            let amounts = [flow, water, sediment].into_iter().chain(outflows);
            amounts.filter(|field| field.even() != Some(0.0)).for_each(|field| self.start.clear_voids(field));
        }
    }

    pub(super) fn save_state(&self) -> Saved {
        let Land { height, flow, water, sediment, outflows, .. } = &self.land;
        let saved = Saved::default()
            .with_field("start", &self.start.heights)
            .with_field("height", height)
            .with_grid("snow", self.catchment.lying_snow().map(Field::read))
            .with_value("range", self.start.range)
            .with_value("place", &self.start.georeference)
            .with_value("has_channels", self.has_channels);
        let fields = [flow, water, sediment].into_iter().chain(outflows);
        SAVED.iter().zip(fields).fold(saved, |saved, (name, field)| saved.with_optional_field(name, field))
    }

    pub(super) fn load_state(&mut self, mut saved: Saved, env: &Env) -> Result<()> {
        let mut start = Field::filled(&env.workspace, self.params.grid, 0.0);
        saved.restore("start", &mut start, HEIGHTS)?;
        HEIGHTS.check("start", start.grid())?;
        self.start = Start::new(start, saved.value("place")?);
        self.restart(env);
        let Land { height, flow, water, sediment, outflows, .. } = &mut self.land;
        saved.restore("height", height, HEIGHTS)?;
        let mut cells = self.start.heights.grid().values.iter().zip(&height.grid().values);
        if cells.any(|(start, height)| start.is_nan() != height.is_nan() || height.abs() > 1e30) {
            return Err(Error::invalid("the saved `height` cannot have come from the saved `start`"));
        }
        let [low, high] = saved.value::<[f32; 2]>("range")?.map(|height| height.clamp(-1e30, 1e30));
        self.start.range = [low, high.max(low)];
        self.has_channels = saved.value("has_channels")?;
        saved.restore_optional("snow", &mut self.catchment.snow, Bounds::AMOUNT)?;
        for (name, field) in SAVED.iter().zip([flow, water, sediment].into_iter().chain(outflows)) {
            if saved.restore_optional(name, field, Bounds::AMOUNT)? {
                self.start.clear_voids(field);
            }
        }
        Ok(())
    }
}

impl Start {
    /// Makes an amount 0 where it or the land has no data.
    pub(super) fn clear_voids(&self, amounts: &mut Field) {
        for (amount, start) in amounts.grid_mut().values.iter_mut().zip(&self.heights.grid().values) {
            if amount.is_nan() || start.is_nan() {
                *amount = 0.0;
            }
        }
    }
}
