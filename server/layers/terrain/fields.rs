//! The terrain's fields, and the state that a snapshot holds.

use super::Terrain;
use super::shape::Measure;
use super::start::Start;
use crate::base::{Error, Grid, Result};
use crate::compute::{Combination, Field, FieldRef};
use crate::layers::{Bounds, Env, FieldInfo, Saved};

pub const HEIGHTS: Bounds = Bounds::ANY.or_no_data();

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
    FieldInfo::writable(
        "protect",
        "From 0 to 1: how much of any erosion a cell is spared. At 1 it stays exactly as it is.",
        Bounds::SHARE.or_no_data(),
    ),
    FieldInfo::writable(
        "hardness",
        "From 0 to 1: it slows cutting, to a tenth at 1.",
        Bounds::SHARE.or_no_data(),
    ),
    FieldInfo::read_only("slope", "How steep the land is, in degrees."),
    FieldInfo::read_only(
        "curvature",
        "How fast the slope falls off, per height unit: positive on ridges, negative in hollows.",
    ),
];

/// A field of the land's own state.
#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    Height,
    Flow,
    Water,
    Sediment,
    Outflow(usize),
    Protect,
    Hardness,
}

impl Stored {
    /// Those that `hydraulic` changes come first.
    pub const ALL: [Self; 10] = {
        use Stored::*;
        [Height, Flow, Water, Sediment, Outflow(0), Outflow(1), Outflow(2), Outflow(3), Protect, Hardness]
    };
    pub const WET: &[Self] = Self::ALL.split_at(8).0;
    const BESIDE_HEIGHT: &[Self] = Self::ALL.split_at(1).1;

    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|field| field.name() == name).unwrap_or(Self::Height)
    }

    /// It is also its name in a snapshot.
    fn name(self) -> &'static str {
        match self {
            Self::Height => "height",
            Self::Flow => "flow",
            Self::Water => "water",
            Self::Sediment => "sediment",
            Self::Outflow(way) => ["outflow_left", "outflow_right", "outflow_up", "outflow_down"][way],
            Self::Protect => "protect",
            Self::Hardness => "hardness",
        }
    }
}

/// Picks a [`Stored`] from a `Land`, with `&` or `&mut`.
macro_rules! stored {
    ($name:expr, $($land:tt)+) => {
        match $name {
            Stored::Height => $($land)+.height,
            Stored::Flow => $($land)+.flow,
            Stored::Water => $($land)+.water,
            Stored::Sediment => $($land)+.sediment,
            Stored::Outflow(way) => $($land)+.outflows[way],
            Stored::Protect => $($land)+.protect,
            Stored::Hardness => $($land)+.hardness,
        }
    };
}

impl Terrain {
    pub(super) fn stored(&self, name: Stored) -> &Field {
        stored!(name, &self.land)
    }

    pub(super) fn stored_mut(&mut self, name: Stored) -> &mut Field {
        stored!(name, &mut self.land)
    }

    /// Each has no data where the land has none.
    pub(super) fn lend(&self, name: &str) -> FieldRef<'_> {
        let (how, field) = match name {
            "height" => return FieldRef::Stored(&self.land.height),
            "slope" => return FieldRef::Made(self.measure(Measure::Slope).into()),
            "curvature" => return FieldRef::Made(self.measure(Measure::Curvature).into()),
            "erosion" => (Combination::Difference, &self.land.height),
            "wear" => (Combination::Shortfall, &self.land.height),
            "deposit" => (Combination::Excess, &self.land.height),
            _ => (Combination::First, self.stored(Stored::named(name))),
        };
        FieldRef::Combined(how, [field, &self.start.heights])
    }

    /// Makes a field 0 where it or the land has no data.
    pub(super) fn clear_voids(&mut self, name: Stored) {
        let field = stored!(name, &mut self.land);
        if field.even().is_none() {
            self.start.clear_voids(field);
        }
    }

    /// Follows heights that these amounts were added to, so that what erosion has done stays the same.
    pub(super) fn raise_start(&mut self, amounts: &Grid) {
        let was_brushed = self.start.own_range != self.start.range;
        self.start = self.start.raised(amounts);
        if let Some(range) = was_brushed.then(|| self.land.height.grid().range()).flatten() {
            self.start.widen(range);
        }
        if Grid::any_void(&amounts.values) {
            Stored::BESIDE_HEIGHT.iter().for_each(|&name| self.clear_voids(name));
        }
    }

    pub(super) fn save_state(&self) -> Saved {
        let saved = Saved::default()
            .with_field("start", &self.start.heights)
            .with_field("height", &self.land.height)
            .with_grid("snow", self.catchment.lying_snow().map(Field::read))
            .with_value("range", self.start.range)
            .with_value("place", &self.start.georeference)
            .with_value("has_channels", self.has_channels)
            .with_value("is_noise", self.start.is_noise);
        Stored::BESIDE_HEIGHT
            .iter()
            .fold(saved, |saved, &name| saved.with_optional_field(name.name(), self.stored(name)))
    }

    pub(super) fn load_state(&mut self, mut saved: Saved, env: &Env) -> Result<()> {
        let mut start = Field::filled(&env.workspace, self.params.grid, 0.0);
        saved.restore("start", &mut start, HEIGHTS)?;
        HEIGHTS.check("start", start.grid())?;
        let is_noise = saved.value::<Option<bool>>("is_noise")?.unwrap_or(false);
        self.start = Start { is_noise, ..Start::new(start, saved.value("place")?) };
        self.restart(env);
        saved.restore("height", &mut self.land.height, HEIGHTS)?;
        let mut cells = self.start.heights.grid().values.iter().zip(&self.land.height.grid().values);
        if cells.any(|(start, height)| start.is_nan() != height.is_nan() || height.abs() > 1e30) {
            return Err(Error::invalid("the saved `height` cannot have come from the saved `start`"));
        }
        let [low, high] = saved.value::<[f32; 2]>("range")?.map(|height| height.clamp(-1e30, 1e30));
        self.start.range = [low, high.max(low)];
        self.has_channels = saved.value("has_channels")?;
        saved.restore_optional("snow", &mut self.catchment.snow, Bounds::AMOUNT)?;
        for &name in Stored::BESIDE_HEIGHT {
            let bounds = if Stored::WET.contains(&name) { Bounds::AMOUNT } else { Bounds::SHARE };
            saved.restore_optional(name.name(), self.stored_mut(name), bounds)?;
            self.clear_voids(name);
        }
        Ok(())
    }
}
