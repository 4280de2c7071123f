//! The `ripples` layer: a simulated water surface.

mod draw;
mod params;
mod ponds;
mod touch;

use std::sync::Arc;

use params::{Params, Rule};

use super::action::Action;
use super::kind::{Downfall, Env, Field, Kind, Needs, Saved};
use crate::base::declare::Nothing;
use crate::base::{Georeference, Grid, Object, Result, limits};
use crate::compute::wave::{self, Equation, LAND, Surface, WaveParams};
use crate::render::Drawable;

const HEIGHT: Field =
    Field::writable("height", "The surface's height. Writing it leaves the water at rest.", Field::ANY);
const MASK: Field =
    Field::writable("mask", "1 for water; 0 for land, which stays at 0 and reflects waves.", [0.0, 1.0]);
const MEDIUM: Field =
    Field::writable("medium", "The local factor on the speed of waves, 0 to 1.", [0.0, 1.0]);

/// Two heights, the mask, the medium, the ground, the ponds twice, and copies to draw and to save.
const BYTES_PER_CELL: u64 = 40;

pub struct Ripples {
    params: Params,
    scene_size: [u32; 2],
    grid: [u32; 2],
    surface: Box<dyn Surface>,
    /// Each cell's pond, or [`LAND`]; `None` if all is one pond.
    ponds: Option<Arc<Grid>>,
    /// `None` if it is 1 everywhere.
    medium: Option<Grid>,
    /// The id of the picture that last filled the mask.
    mask_picture: Option<u64>,
    /// Substeps in the last tick, which set how long ago the previous heights were; 0 before the first.
    last_substeps: u32,
}

impl Params {
    /// A cell's width and height in scene pixels.
    fn cell(&self) -> [f64; 2] {
        [self.cell_size, self.cell_size * self.squash]
    }

    fn grid(&self, scene: [u32; 2]) -> [u64; 2] {
        // The allowance keeps 90 / (2 × 0.3) from rounding up to 151.
        [0, 1].map(|axis| ((f64::from(scene[axis]) / self.cell()[axis] - 1e-9).ceil() as u64).max(1))
    }

    fn equation(&self) -> Equation {
        Equation {
            stiffness: (self.speed / self.cell_size).powi(2),
            anchor: 0.0,
            damping: self.damping,
            edges: self.edges,
        }
    }
}

impl Kind for Ripples {
    const NAME: &'static str = "ripples";
    const FIELDS: &'static [Field] = &[HEIGHT, MASK, MEDIUM];
    const CATCHES: bool = true;
    type Params = Params;

    fn actions() -> Vec<Action<Self>> {
        vec![
            Action::new("drop", Self::add_drop),
            Action::new("stroke", Self::add_stroke),
            Action::new("calm", Self::calm).described("Flattens the surface."),
        ]
    }

    fn check(params: &Params, env: &Env) -> Result<Needs> {
        let grid = limits()
            .check_size("the grid that `size`, `cell_size` and `squash` give", params.grid(env.size))?;
        if params.rule == Rule::Wave {
            params.equation().check(env.tick_rate, "lower `speed`, or raise `cell_size` or `tick_rate`")?;
        }
        Ok(Needs::bytes(Grid::cells(grid) as u64 * BYTES_PER_CELL).picture("mask", &params.mask, &[]))
    }

    fn new(params: Params, env: &Env) -> Self {
        let grid = params.grid(env.size).map(|side| side as u32);
        let mut ripples = Self {
            params: params.clone(),
            scene_size: env.size,
            grid,
            surface: wave::surface(env.backend, grid),
            ponds: None,
            medium: None,
            mask_picture: None,
            last_substeps: 0,
        };
        ripples.configure(params, env);
        ripples
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn must_restart(&self, params: &Params, env: &Env) -> bool {
        params.cell() != self.params.cell() || env.size != self.scene_size
    }

    fn configure(&mut self, params: Params, env: &Env) {
        let new_rule = params.rule != self.params.rule;
        self.params = params;
        let picture = env.picture(&self.params.mask);
        let id = picture.as_ref().map(|picture| picture.id);
        if std::mem::replace(&mut self.mask_picture, id) != id {
            let (cell, scene) =
                (self.params.cell().map(|side| side as f32), env.size.map(|side| side as f32));
            self.set_mask(picture.map(|picture| picture.brightness(self.grid, cell, scene)));
        } else if new_rule {
            self.update_ground();
        }
    }

    fn step(&mut self, ticks: u32, env: &Env) {
        let substeps = self.substeps(env);
        self.surface.change_substeps(self.last_substeps, substeps);
        self.last_substeps = substeps;
        let params = match self.params.rule {
            Rule::Wave => {
                self.params.equation().params(1.0 / (env.tick_rate * f64::from(substeps)), self.grid)
            }
            Rule::Classic => WaveParams::classic((-self.params.damping / env.tick_rate).exp() as f32),
        };
        self.surface.step(&params, u64::from(ticks) * u64::from(substeps));
    }

    fn catch(&mut self, downfall: &Downfall, _: &Env) {
        if !downfall.landings.is_empty() {
            self.add_rain(&downfall.landings);
        }
    }

    fn drawable(&self, _: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::RipplesDrawable::new(
            &self.params,
            self.grid,
            self.surface.plane(),
            self.ponds.clone(),
        )))
    }

    fn status(&self, env: &Env) -> Object {
        Object::from_iter([("substeps".into(), self.substeps(env).into())])
    }

    fn field_size(&self, _: &str) -> [u32; 2] {
        self.grid
    }

    fn read(&self, field: &str) -> Grid {
        let ones = || Grid::filled(self.grid, 1.0);
        match field {
            "height" => self.surface.height(),
            "mask" => self.mask().unwrap_or_else(ones),
            _ => self.medium.clone().unwrap_or_else(ones),
        }
    }

    fn read_cells(&self, field: &str, cells: &[[u32; 2]]) -> Vec<f32> {
        let value = |&[column, row]: &[u32; 2]| match field {
            "mask" => self.ponds.as_ref().map_or(1.0, |ponds| f32::from(ponds.at(column, row) != LAND)),
            _ => self.medium.as_ref().map_or(1.0, |medium| medium.at(column, row)),
        };
        if field == "height" { self.surface.heights_at(cells) } else { cells.iter().map(value).collect() }
    }

    fn write(&mut self, field: &str, grid: Grid, _: Option<Georeference>, _: &Env) {
        match field {
            "height" => self.set_heights(grid.clone(), grid),
            "mask" => self.set_mask(Some(grid)),
            _ => {
                self.medium = Some(grid);
                self.update_ground();
            }
        }
    }

    fn save(&self) -> Saved {
        Saved::default()
            .with_grid("height", self.surface.height())
            .with_grid("previous", self.surface.previous())
            .with_grid("mask", self.mask())
            .with_grid("medium", self.medium.clone())
            .with_value("last_substeps", self.last_substeps)
    }

    fn load(&mut self, mut saved: Saved, _: &Env) -> Result<()> {
        self.last_substeps = saved.value("last_substeps")?;
        self.medium = saved.optional_grid("medium", self.grid, &MEDIUM)?;
        self.set_mask(saved.optional_grid("mask", self.grid, &MASK)?);
        self.set_heights(
            saved.grid("height", self.grid, &HEIGHT)?,
            saved.grid("previous", self.grid, &HEIGHT)?,
        );
        Ok(())
    }
}

impl Ripples {
    fn calm(&mut self, _: Nothing, _: &Env) -> Result<()> {
        let flat = Grid::filled(self.grid, 0.0);
        self.surface.set(&flat, &flat);
        Ok(())
    }

    fn substeps(&self, env: &Env) -> u32 {
        match self.params.rule {
            Rule::Wave => self.params.equation().substeps(env.tick_rate, self.last_substeps),
            Rule::Classic => 1,
        }
    }

    fn mask(&self) -> Option<Grid> {
        let ponds = self.ponds.as_ref()?;
        Some(Grid::new(self.grid, ponds.values.iter().map(|&pond| f32::from(pond != LAND)).collect()))
    }

    fn set_mask(&mut self, mask: Option<Grid>) {
        self.ponds = mask.and_then(ponds::label).map(Arc::new);
        self.surface.set_ponds(self.ponds.as_deref());
        self.update_ground();
        self.set_heights(self.surface.height(), self.surface.previous());
    }

    fn set_heights(&mut self, mut height: Grid, mut previous: Grid) {
        for grid in [&mut height, &mut previous] {
            self.fill_land(grid, 0.0);
        }
        self.surface.set(&height, &previous);
    }

    fn update_ground(&mut self) {
        let medium = self.medium.as_ref().filter(|_| self.params.rule == Rule::Wave);
        let squared = medium
            .map(|medium| Grid::new(self.grid, medium.values.iter().map(|factor| factor * factor).collect()));
        let mut ground = squared.or_else(|| self.ponds.is_some().then(|| Grid::filled(self.grid, 1.0)));
        if let Some(ground) = &mut ground {
            self.fill_land(ground, LAND);
        }
        self.surface.set_ground(ground.as_ref());
    }

    fn fill_land(&self, grid: &mut Grid, value: f32) {
        let ponds = self.ponds.iter().flat_map(|ponds| &ponds.values);
        grid.values
            .iter_mut()
            .zip(ponds)
            .filter(|(_, pond)| **pond == LAND)
            .for_each(|(cell, _)| *cell = value);
    }
}
