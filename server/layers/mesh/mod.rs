//! The `mesh` layer: masses on springs, held and pushed by effects.

mod actions;
mod draw;
mod effects;
mod groups;
mod marks;
mod motion;
mod params;
mod placement;
mod stage;

use std::sync::Arc;

use effects::EffectList;
use params::Params;

use super::action::Action;
use super::kind::{Env, Field, Kind, Needs, Saved};
use crate::base::budget::Lease;
use crate::base::{Error, Georeference, Grid, Object, Result, declare, limits};
use crate::compute::wave::{self, Surface};
use crate::render::Drawable;

const HEIGHT: Field =
    Field::writable("height", "Each node's height. Writing it leaves the mesh at rest.", Field::ANY);
const MEDIUM: Field = Field::writable(
    "medium",
    "The local factor on the speed of waves, 0 to 1; stiffness is scaled by its square.",
    [0.0, 1.0],
);

/// Two heights, the medium, the ground, a group number while grouping, and copies to draw and to save.
const BYTES_PER_NODE: u64 = 36;

pub struct Mesh {
    /// Each effect has its id, but only the values that were stated: the rest follow its definition.
    params: Params,
    surface: Box<dyn Surface>,
    /// `None` if it is 1 everywhere.
    medium: Option<Arc<Grid>>,
    effect_list: EffectList,
    /// That of the definitions which the list was prepared from.
    edition: u64,
    /// For what actions have added since the scene last counted the layer's memory.
    growth: Lease,
    /// Substeps in the last tick, which set how long ago the previous heights were; 0 while at rest.
    last_substeps: u32,
    /// Whether the held nodes are where the last tick left them, and the effects what they were.
    holds_in_place: bool,
}

impl Kind for Mesh {
    const NAME: &'static str = "mesh";
    const FIELDS: &'static [Field] = &[HEIGHT, MEDIUM];
    const USES_EFFECTS: bool = true;
    type Params = Params;

    fn actions() -> Vec<Action<Self>> {
        actions::all()
    }

    fn check(params: &Params, env: &Env) -> Result<Needs> {
        let grid = limits().check_size("`grid`", params.grid.map(u64::from))?;
        let remedy = "lower `stiffness` or `anchor`, or raise `mass` or `tick_rate`";
        params.equation().check(env.tick_rate, remedy)?;
        let effects = effects::cost(grid, &effects::check(params, env)?)?;
        Ok(Needs::bytes(Grid::cells(grid) as u64 * BYTES_PER_NODE + effects))
    }

    fn new(params: Params, env: &Env) -> Self {
        let mut mesh = Self {
            surface: wave::surface(env.backend, params.grid),
            params: Params::default(),
            medium: None,
            effect_list: EffectList::default(),
            edition: env.effects.edition(),
            growth: Lease::default(),
            last_substeps: 0,
            holds_in_place: false,
        };
        mesh.configure(params, env);
        mesh
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn shown_params(&self) -> Option<Params> {
        let mut params = self.params.clone();
        for (effect, placed) in params.effects.iter_mut().zip(&self.effect_list.placed) {
            effect.values = placed.prepared.values.clone();
        }
        Some(params)
    }

    fn must_restart(&self, params: &Params, _: &Env) -> bool {
        params.grid != self.params.grid
    }

    fn configure(&mut self, mut params: Params, env: &Env) {
        params.effects.iter_mut().for_each(|effect| effect.values.retain(|_, value| !value.is_null()));
        let redefined = std::mem::replace(&mut self.edition, env.effects.edition()) != self.edition;
        if redefined {
            self.effect_list.pardon();
        }
        if redefined || params.effects != self.params.effects || params.gravity != self.params.gravity {
            match effects::check(&params, env) {
                Ok(placed) => self.effect_list.replace(placed, &mut params.effects),
                // They passed a moment ago, so only the script's memory can have run out.
                Err(fault) => {
                    env.effects.report(env.tick, fault);
                    params.effects = std::mem::take(&mut self.params.effects);
                }
            }
        }
        self.holds_in_place &= params.effects == self.params.effects;
        (self.params, self.growth) = (params, Lease::default());
    }

    fn step(&mut self, ticks: u32, env: &Env) {
        if ticks > 0 {
            self.advance(ticks, env);
        }
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        let marks = marks::Marks::of(&self.params, &self.effect_list.placed);
        Some(Box::new(draw::MeshDrawable::new(
            &self.params,
            env.size,
            self.surface.plane(),
            self.medium.clone(),
            marks,
        )))
    }

    fn status(&self, env: &Env) -> Object {
        let off = self.effect_list.placed.iter().filter(|placed| placed.is_switched_off());
        let off: Vec<_> = off.map(|placed| &placed.id).collect();
        Object::from_iter([
            ("substeps".into(), self.substeps(env).into()),
            ("switched_off".into(), declare::to_json(&off)),
        ])
    }

    fn field_size(&self, _: &str) -> [u32; 2] {
        self.params.grid
    }

    fn read(&self, field: &str) -> Grid {
        match field {
            "height" => self.surface.height(),
            _ => self.medium.as_deref().cloned().unwrap_or_else(|| Grid::filled(self.params.grid, 1.0)),
        }
    }

    fn read_cells(&self, field: &str, cells: &[[u32; 2]]) -> Vec<f32> {
        let medium =
            |&[column, row]: &[u32; 2]| self.medium.as_ref().map_or(1.0, |grid| grid.at(column, row));
        if field == "height" { self.surface.heights_at(cells) } else { cells.iter().map(medium).collect() }
    }

    fn write(&mut self, field: &str, grid: Grid, _: Option<Georeference>, _: &Env) {
        if field == "height" { self.rest_at(&grid) } else { self.set_medium(Some(grid)) }
    }

    fn save(&self) -> Saved {
        let (ages, lifted): (Vec<_>, Vec<_>) =
            self.effect_list.placed.iter().map(|placed| (placed.age, placed.has_lifted)).unzip();
        Saved::default()
            .with_grid("height", self.surface.height())
            .with_grid("previous", self.surface.previous())
            .with_grid("medium", self.medium.as_deref().cloned())
            .with_value("last_substeps", self.last_substeps)
            .with_value("holds_in_place", self.holds_in_place)
            .with_value("last_effect_id", self.effect_list.last_id)
            .with_value("effect_ticks", ages)
            .with_value("effects_lifted", lifted)
    }

    fn load(&mut self, mut saved: Saved, _: &Env) -> Result<()> {
        let grid = self.params.grid;
        let ages: Vec<u64> = saved.value("effect_ticks")?;
        let last_id: u64 = saved.value("last_effect_id")?;
        if ages.len() != self.effect_list.placed.len()
            || ages.iter().chain([&last_id]).any(|&count| count > 1 << 53)
        {
            return Err(Error::invalid(
                "the saved `effect_ticks` and `last_effect_id` do not fit the layer's effects",
            ));
        }
        self.effect_list.placed.iter_mut().zip(ages).for_each(|(placed, age)| placed.age = age);
        let lifted: Vec<bool> = saved.value("effects_lifted")?;
        self.effect_list
            .placed
            .iter_mut()
            .zip(lifted)
            .for_each(|(placed, lifted)| placed.has_lifted = lifted);
        self.effect_list.last_id = self.effect_list.last_id.max(last_id);
        self.last_substeps = saved.value("last_substeps")?;
        self.holds_in_place = saved.value("holds_in_place")?;
        self.set_medium(saved.optional_grid("medium", grid, &MEDIUM)?);
        self.surface.set(&saved.grid("height", grid, &HEIGHT)?, &saved.grid("previous", grid, &HEIGHT)?);
        Ok(())
    }
}

impl Mesh {
    fn substeps(&self, env: &Env) -> u32 {
        self.params.equation().substeps(env.tick_rate, self.last_substeps)
    }

    fn rest_at(&mut self, heights: &Grid) {
        self.surface.set(heights, heights);
        (self.last_substeps, self.holds_in_place) = (0, false);
    }

    fn set_medium(&mut self, medium: Option<Grid>) {
        let squared =
            |medium: &Grid| Grid::new(medium.size, medium.values.iter().map(|of| of * of).collect());
        self.surface.set_ground(medium.as_ref().map(squared).as_ref());
        self.medium = medium.map(Arc::new);
    }
}
