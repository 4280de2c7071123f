//! The `terrain` layer: a height map that erodes.

mod brush;
mod draw;
mod erode;
mod fields;
mod history;
mod paint;
mod params;
mod shape;
mod start;
mod view;
mod weather;

use std::any::Any;
use std::rc::Weak;

use fields::Stored;
use history::History;
use params::Params;
use serde_json::json;
use shape::Measured;
use start::Start;

use super::action::Action;
use super::formulas::FormulaContext;
use super::{Env, FieldInfo, Kind, Needs, Saved};
use crate::base::declare::{self, Nothing};
use crate::base::{Error, Georeference, Grid, Object, Result, limits};
use crate::compute::{Catchment, Field, FieldRef, Land, Landings};
use crate::expression::Beyond;
use crate::formats::field::Scenery;
use crate::render::Drawable;

/// With no better knowledge, a map is this many times as wide as its relief.
const WIDTH_OVER_RELIEF: f64 = 6.0;

pub struct Terrain {
    params: Params,
    land: Land,
    start: Start,
    /// Whether `flow` traces the channels of `rivers` or `paths`, which are then drawn.
    has_channels: bool,
    catchment: Catchment,
    /// Whether rain could land on it in the last tick.
    is_rained_on: bool,
    /// The unfinished land of a `rivers` erosion, for as long as that runs.
    preview: Weak<Field>,
    history: History,
    measured: Measured,
}

impl Kind for Terrain {
    const NAME: &'static str = "terrain";
    const FIELDS: &'static [FieldInfo] = fields::ALL;
    const CATCHES: bool = true;
    type Params = Params;
    type Prepared = ();

    fn actions() -> Vec<Action<Self>> {
        vec![
            Action::long("erode", Self::erode),
            Action::new("brush", Self::brush),
            Action::new("reset", Self::reset)
                .described("Goes back to the dry land that the layer started with."),
            Action::new("undo", Self::undo)
                .described("Takes back the last erosion, brush stroke, fill, import, reset or restart.")
                .changes_params(),
            Action::new("pick", Self::pick).only_reads(),
            Action::new("locate", Self::locate).only_reads(),
        ]
    }

    fn check(params: &Params, env: &Env) -> Result<(Needs, ())> {
        let grid =
            limits().check_size("`grid`", params.grid.map(u64::from)).map_err(|error| error.at("grid"))?;
        if let Some(rect) = params.rect.filter(|rect| rect[2] < 1.0 || rect[3] < 1.0) {
            return Err(Error::invalid(format!(
                "`rect` cannot be {rect:?}; its width and height must be at least 1"
            ))
            .at("rect"));
        }
        erode::check_live(&params.live).map_err(|error| error.at("live"))?;
        // Beside the land: the start and three copies to draw, or the masks. A device also stages what it moves.
        let fields = Land::FIELDS + 4 + if env.workspace.is_on_device() { 5 } else { 0 };
        Ok((Needs::bytes(fields * Field::bytes(grid)), ()))
    }

    fn new(params: Params, (): (), env: &Env) -> Self {
        let mut land = Land::new(&env.workspace, params.grid, params.tileable);
        land.noise(&params.noise, env.seed);
        let start = Start { is_noise: true, ..Start::new(land.height.copy(), None) };
        let (has_channels, preview, history, measured) = Default::default();
        Self {
            params,
            land,
            start,
            has_channels,
            catchment: Catchment::new(&env.workspace),
            is_rained_on: false,
            preview,
            history,
            measured,
        }
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn must_restart(&self, params: &Params, _: &Env) -> bool {
        (params.grid, params.noise) != (self.params.grid, self.params.noise)
            || (params.tileable != self.params.tileable && self.start.is_noise)
    }

    fn bequeath(&mut self) -> Option<Box<dyn Any>> {
        self.remember_all();
        Some(Box::new(std::mem::take(&mut self.history)))
    }

    fn inherit(&mut self, legacy: Box<dyn Any>) {
        self.history = legacy.downcast().map(|history| *history).unwrap_or_default();
    }

    fn configure(&mut self, params: Params, (): (), _: &Env) {
        self.land.set_wraps(params.tileable);
        self.params = params;
    }

    fn step(&mut self, ticks: u32, env: &Env) -> bool {
        let before = self.versions();
        self.is_rained_on = false;
        for tick in env.tick..env.tick + u64::from(ticks) {
            self.erode_live(tick, env);
            self.catchment.thaw((-self.params.thaw / env.tick_rate).exp() as f32);
        }
        self.versions() != before
    }

    fn catch(&mut self, landings: &Landings, env: &Env) -> bool {
        let before = self.versions();
        self.add_weather(landings, env);
        self.versions() != before
    }

    fn layout(&self, _: &str, env: &Env) -> Option<super::Layout<'_>> {
        Some(super::Layout::Viewed(self.view(env), Some(FieldRef::Stored(&self.land.height))))
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::TerrainDrawable::new(self, env)))
    }

    fn status(&self, _: &Env) -> Object {
        let origin = if self.start.is_noise { "noise" } else { "written" };
        declare::to_object(
            &json!({ "cell_size": self.cell_size(), "range": self.start.own_range, "origin": origin }),
        )
    }

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        Some(self.lend(name))
    }

    fn field_size(&self, _: &str) -> [u32; 2] {
        self.params.grid
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut Field> {
        match Stored::named(name) {
            Stored::Height => self.remember_all(),
            name => self.remember(&[name]),
        }
        Some(self.stored_mut(Stored::named(name)))
    }

    fn written(&mut self, name: &str, georeference: Option<Georeference>, env: &Env) {
        if name != "height" {
            return self.clear_voids(Stored::named(name));
        }
        self.params.grid = self.land.height.size();
        self.start = Start::new(self.land.height.copy(), georeference);
        self.restart(env);
    }

    fn added(&mut self, name: &str, amounts: &Grid, env: &Env) {
        if name == "height" { self.raise_start(amounts) } else { self.written(name, None, env) }
    }

    fn georeference(&self) -> (Option<Georeference>, Option<f64>) {
        (self.start.georeference.clone(), Some(self.cell_size()))
    }

    fn scenery(&self, field: &str) -> Option<Scenery> {
        (field == "height").then(|| self.describe_scenery())
    }

    fn formula_context(&self, env: &Env) -> FormulaContext {
        FormulaContext::plain(if self.params.tileable { Beyond::Wrap } else { Beyond::Free }, env)
    }

    fn params_after_action(&self, action: &str) -> Option<Params> {
        (action == "undo").then(|| self.params_after_undo()).flatten()
    }

    fn params_after_write(&self, field: &str, grid: [u32; 2]) -> Option<Params> {
        (field == "height").then(|| Params { grid, ..self.params.clone() })
    }

    fn save(&self) -> Saved {
        self.save_state()
    }

    fn load(&mut self, saved: Saved, env: &Env) -> Result<()> {
        self.load_state(saved, env)
    }
}

impl Terrain {
    fn reset(&mut self, _: Nothing, env: &Env) -> Result<()> {
        self.remember(Stored::WET);
        self.start.range = self.start.own_range;
        self.restart(env);
        Ok(())
    }

    /// Goes back to the start. The masks stay, at its size.
    fn restart(&mut self, env: &Env) {
        let grid = self.params.grid;
        let old = std::mem::replace(&mut self.land, Land::new(&env.workspace, grid, self.params.tileable));
        for (name, mut mask) in [(Stored::Protect, old.protect), (Stored::Hardness, old.hardness)] {
            if mask.even().is_none() {
                mask.write(mask.grid().resampled(grid));
                *self.stored_mut(name) = mask;
                self.clear_voids(name);
            }
        }
        (self.land.height, self.has_channels) = (self.start.heights.copy(), false);
        (self.catchment, self.measured) = (Catchment::new(&env.workspace), Measured::default());
    }

    /// They change whenever the land, its water or its snow does.
    fn versions(&self) -> [u64; 3] {
        [&self.land.height, &self.land.water, &self.catchment.snow].map(Field::version)
    }

    /// The height range at the start.
    fn relief(&self) -> f64 {
        f64::from(self.start.range[1]) - f64::from(self.start.range[0])
    }

    /// The height that defaults are a share of.
    fn scale(&self) -> f64 {
        scale_of(self.relief())
    }

    /// A cell's width in height units, if the user or the file has said.
    fn known_cell_size(&self) -> Option<f64> {
        let from_file = || self.start.georeference.as_ref()?.cell_size(self.params.grid[1]);
        self.params.cell_size.or_else(|| from_file().map(|size| size.clamp(1e-12, 1e12)))
    }

    fn cell_size(&self) -> f64 {
        self.known_cell_size().unwrap_or(WIDTH_OVER_RELIEF * self.scale() / self.start.land_size()[0])
    }

    /// A cell's width and height, which a file may make oblong.
    fn cell(&self) -> [f64; 2] {
        let place = self.start.georeference.as_ref();
        let oblong =
            place.and_then(|place| place.cell_scaled_to(Some(self.cell_size()), self.params.grid[1]));
        oblong.unwrap_or([self.cell_size(); 2])
    }

    /// The longer side of the land, in cells. A margin of no data is no part of it.
    fn land_side(&self) -> f64 {
        self.start.land_size().into_iter().fold(1.0, f64::max)
    }

    /// The grid's longer side.
    fn side(&self) -> u32 {
        self.params.grid[0].max(self.params.grid[1])
    }

    /// The sea level; far below any land if there is no sea.
    fn sea(&self) -> f32 {
        self.params.sea_level.map_or(-1e36, |level| level as f32)
    }
}

/// The relief, or 1 on a map that has next to none.
fn scale_of(relief: f64) -> f64 {
    if relief > 1e-15 { relief } else { 1.0 }
}
