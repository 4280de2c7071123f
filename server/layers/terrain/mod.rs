//! The `terrain` layer: a height map that erodes.

mod draw;
mod erode;
mod fields;
mod params;
mod snow;
mod touch;
mod view;

use std::cell::OnceCell;
use std::sync::{Arc, Weak};

use params::Params;

use super::action::Action;
use super::kind::{Downfall, Env, Field, Kind, Needs, Saved};
use crate::base::declare::{self, Nothing};
use crate::base::{Error, Georeference, Grid, Object, Result, limits};
use crate::compute::Backend;
use crate::compute::land::{self, Land, Sheet};
use crate::render::Drawable;

/// `hydraulic` takes the most: the start, eight sheets and three working grids, and copies to draw.
/// The GPU backend also stages what it moves.
const BYTES_PER_CELL: u64 = 60;
const BYTES_PER_CELL_ON_GPU: u64 = 80;
/// With no better knowledge, a map is this many times as wide as its relief.
const WIDTH_OVER_RELIEF: f64 = 6.0;

pub struct Terrain {
    params: Params,
    land: Box<dyn Land>,
    start: Start,
    /// Whether `flow` traces the channels of `rivers` or `paths`, which are then drawn.
    has_channels: bool,
    snow: Option<Grid>,
    /// What is drawn of the present state.
    planes: OnceCell<Arc<draw::Planes>>,
    reader: fields::Reader,
    /// The unfinished land of a `rivers` erosion, for as long as that runs.
    preview: Weak<Grid>,
}

/// The map as it was made or written. Defaults scale with it, so they do not drift as it erodes.
struct Start {
    heights: Arc<Grid>,
    /// The lowest and highest cell, widened by `brush`.
    range: [f32; 2],
    has_voids: bool,
    georeference: Option<Georeference>,
}

impl Start {
    fn new(heights: Arc<Grid>, georeference: Option<Georeference>) -> Self {
        let range = heights.range().unwrap_or_default();
        Self { range, has_voids: land::has_voids(&heights), heights, georeference }
    }
}

impl Kind for Terrain {
    const NAME: &'static str = "terrain";
    const FIELDS: &'static [Field] = fields::ALL;
    const CATCHES: bool = true;
    type Params = Params;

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

    fn check(params: &Params, env: &Env) -> Result<Needs> {
        let grid = limits().check_size("`grid`", params.grid.map(u64::from))?;
        if let Some(rect) = params.rect.filter(|rect| rect[2] < 1.0 || rect[3] < 1.0) {
            return Err(Error::invalid(format!(
                "`rect` cannot be {rect:?}; its width and height must be at least 1"
            )));
        }
        erode::check_live(&params.live)?;
        let per_cell =
            if matches!(env.backend, Backend::Cpu) { BYTES_PER_CELL } else { BYTES_PER_CELL_ON_GPU };
        Ok(Needs::bytes(Grid::cells(grid) as u64 * per_cell + draw::mesh_bytes(params)))
    }

    fn new(params: Params, env: &Env) -> Self {
        let mut land = land::land(env.backend, params.grid);
        land.noise(&params.noise.params(env.seed, params.grid));
        let start = Start::new(land.get(Sheet::Height).expect("noise writes the heights"), None);
        Self {
            params,
            land,
            start,
            has_channels: false,
            snow: None,
            planes: OnceCell::new(),
            reader: fields::Reader::default(),
            preview: Weak::new(),
        }
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn must_restart(&self, params: &Params, _: &Env) -> bool {
        (params.grid, params.noise) != (self.params.grid, self.params.noise)
    }

    fn configure(&mut self, params: Params, _: &Env) {
        if params.palette != self.params.palette {
            self.planes.take();
        }
        self.params = params;
    }

    fn step(&mut self, ticks: u32, env: &Env) {
        for tick in env.tick..env.tick + u64::from(ticks) {
            self.erode_live(tick, env);
            self.thin_snow((-self.params.thaw / env.tick_rate).exp() as f32);
        }
    }

    fn catch(&mut self, downfall: &Downfall, env: &Env) {
        if downfall.melted > 0.0 {
            self.thin_snow(1.0 - downfall.melted);
        }
        self.add_weather(&downfall.landings, env);
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::TerrainDrawable::new(self, env)))
    }

    fn status(&self, _: &Env) -> Object {
        Object::from_iter([("cell_size".into(), declare::number(self.cell_size()))])
    }

    fn field_size(&self, _: &str) -> [u32; 2] {
        self.params.grid
    }

    fn read(&self, field: &str) -> Grid {
        self.read_field(field)
    }

    fn read_cells(&self, field: &str, cells: &[[u32; 2]]) -> Vec<f32> {
        self.read_field_at(field, cells)
    }

    fn georeference(&self) -> (Option<Georeference>, Option<f64>) {
        (self.start.georeference.clone(), Some(self.cell_size()))
    }

    fn params_after_write(&self, field: &str, grid: [u32; 2]) -> Option<Params> {
        (field == "height").then(|| Params { grid, ..self.params.clone() })
    }

    fn write(&mut self, field: &str, grid: Grid, georeference: Option<Georeference>, env: &Env) {
        if field == "height" {
            self.params.grid = grid.size;
            self.start = Start::new(grid.into(), georeference);
            self.restart(env);
        } else {
            self.write_sheet(fields::sheet(field), grid);
        }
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
        self.start.range = self.start.heights.range().unwrap_or_default();
        self.restart(env);
        Ok(())
    }

    fn restart(&mut self, env: &Env) {
        (self.land, self.has_channels, self.snow) = (land::land(env.backend, self.params.grid), false, None);
        let heights = self.start.heights.clone();

        self.change().set(Sheet::Height, Some(heights));
    }

    /// The land, for anything that alters it.
    fn change(&mut self) -> &mut dyn Land {
        self.planes.take();
        self.reader = fields::Reader::default();
        &mut *self.land
    }

    fn heights(&self) -> Arc<Grid> {
        self.land.get(Sheet::Height).expect("the heights are always set")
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
