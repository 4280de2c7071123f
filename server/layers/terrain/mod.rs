//! The `terrain` layer: a height map that erodes.

mod draw;
mod erode;
mod fields;
mod params;
mod touch;
mod view;

use std::rc::Weak;

use params::Params;

use super::action::Action;
use super::{Env, FieldInfo, Kind, Needs, Saved};
use crate::base::declare::{self, Nothing};
use crate::base::{Error, Georeference, Grid, Object, Result, limits};
use crate::compute::{Catchment, Field, FieldRef, Land, Landings};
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
    /// The unfinished land of a `rivers` erosion, for as long as that runs.
    preview: Weak<Field>,
}

/// The map as it was made or written. Defaults scale with it, so they do not drift as it erodes.
struct Start {
    heights: Field,
    /// The lowest and highest cell, widened by `brush`.
    range: [f32; 2],
    has_voids: bool,
    georeference: Option<Georeference>,
}

impl Start {
    fn new(heights: Field, georeference: Option<Georeference>) -> Self {
        let range = heights.grid().range().unwrap_or_default();
        Self { range, has_voids: Grid::any_void(&heights.grid().values), heights, georeference }
    }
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
        // Beside the land: the start and three copies to draw. A device also stages what it moves.
        let fields = Land::FIELDS + 4 + if env.workspace.is_on_device() { 5 } else { 0 };
        Ok((Needs::bytes(fields * Field::bytes(grid)), ()))
    }

    fn new(params: Params, (): (), env: &Env) -> Self {
        let mut land = Land::new(&env.workspace, params.grid);
        land.noise(&params.noise, env.seed);
        let (start, catchment) = (Start::new(land.height.copy(), None), Catchment::new(&env.workspace));
        Self { params, land, start, has_channels: false, catchment, preview: Weak::new() }
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn must_restart(&self, params: &Params, _: &Env) -> bool {
        (params.grid, params.noise) != (self.params.grid, self.params.noise)
    }

    fn configure(&mut self, params: Params, (): (), _: &Env) {
        self.params = params;
    }

    fn step(&mut self, ticks: u32, env: &Env) -> bool {
        let before = self.versions();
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
        Object::from_iter([("cell_size".into(), declare::number(self.cell_size()))])
    }

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        Some(self.lend(name))
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut Field> {
        Some(match name {
            "water" => &mut self.land.water,
            "sediment" => &mut self.land.sediment,
            _ => &mut self.land.height,
        })
    }

    fn written(&mut self, name: &str, georeference: Option<Georeference>, env: &Env) {
        match name {
            "water" => self.start.clear_voids(&mut self.land.water),
            "sediment" => self.start.clear_voids(&mut self.land.sediment),
            _ => {
                self.params.grid = self.land.height.size();
                self.start = Start::new(self.land.height.copy(), georeference);
                self.restart(env);
            }
        }
    }

    fn added(&mut self, name: &str, amounts: &Grid, env: &Env) {
        if name == "height" { self.raise_start(amounts) } else { self.written(name, None, env) }
    }

    fn georeference(&self) -> (Option<Georeference>, Option<f64>) {
        (self.start.georeference.clone(), Some(self.cell_size()))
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
        self.start.range = self.start.heights.grid().range().unwrap_or_default();
        self.restart(env);
        Ok(())
    }

    fn restart(&mut self, env: &Env) {
        (self.land, self.catchment) =
            (Land::new(&env.workspace, self.params.grid), Catchment::new(&env.workspace));
        (self.land.height, self.has_channels) = (self.start.heights.copy(), false);
    }

    /// They change whenever the land, its water or its snow does.
    fn versions(&self) -> [u64; 3] {
        [&self.land.height, &self.land.water, &self.catchment.snow].map(Field::version)
    }

    /// The height range at the start.
    fn relief(&self) -> f64 {
        f64::from(self.start.range[1]) - f64::from(self.start.range[0])
    }

    /// The height that defaults are a share of: the relief, or 1 on a map that has next to none.
    fn scale(&self) -> f64 {
        if self.relief() > 1e-15 { self.relief() } else { 1.0 }
    }

    fn cell_size(&self) -> f64 {
        let [columns, rows] = self.params.grid;
        let from_file =
            || self.start.georeference.as_ref()?.cell_size(rows).map(|size| size.clamp(1e-12, 1e12));
        self.params
            .cell_size
            .or_else(from_file)
            .unwrap_or(WIDTH_OVER_RELIEF * self.scale() / f64::from(columns))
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
