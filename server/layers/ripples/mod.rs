//! The `ripples` layer: a simulated water surface.

mod draw;
mod light;
mod params;
mod ponds;
mod touch;

use params::{Params, Rule};

use super::action::Action;
use super::formulas::FormulaContext;
use super::{Bounds, Env, FieldInfo, Kind, Needs, Saved};
use crate::base::declare::Nothing;
use crate::base::{Georeference, Grid, Object, Result, limits};
use crate::compute::kernels::deep::{self, Extent};
use crate::compute::kernels::landing::Rings;
use crate::compute::kernels::wave::{Edges, Equation, Feedback, LAND, WaveParams};
use crate::compute::{Field, FieldRef, Landings, Surface};
use crate::render::Drawable;

pub struct Ripples {
    params: Params,
    scene_size: [u32; 2],
    grid: [u32; 2],
    surface: Surface,
    mask: Field,
    medium: Field,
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

    /// The edges of the wave kernel, which has no margin while deep water takes its place.
    fn wave_edges(&self) -> Edges {
        if self.rule == Rule::Wave { self.edges } else { Edges::Fixed }
    }

    /// What sets the number of substeps, if the rule takes more than one.
    fn demand(&self) -> Option<Equation> {
        match self.rule {
            Rule::Wave => Some(self.equation()),
            Rule::Deep => Some(deep::as_demanding(self.equation())),
            Rule::Classic => None,
        }
    }

    fn equation(&self) -> Equation {
        Equation {
            stiffness: (self.speed / self.cell_size).powi(2),
            anchor: 0.0,
            damping: self.damping,
            edges: self.edges,
            feedback: Feedback::default(),
        }
    }
}

impl Kind for Ripples {
    const NAME: &'static str = "ripples";
    const FIELDS: &'static [FieldInfo] = &[
        FieldInfo::writable(
            "height",
            "The surface's height. Writing it leaves the water at rest.",
            Bounds::ANY,
        ),
        FieldInfo::writable(
            "mask",
            "1 for water; 0 for land, which stays at 0 and reflects waves.",
            Bounds::SHARE,
        ),
        FieldInfo::writable("medium", "The local factor on the speed of waves, 0 to 1.", Bounds::SHARE),
        FieldInfo::PREVIOUS,
        FieldInfo::writable(
            "pressure",
            "Presses the surface down by this much, until it is written again.",
            Bounds::ANY,
        ),
    ];
    const CATCHES: bool = true;
    const CARRIES: bool = true;
    type Params = Params;
    type Prepared = ();

    fn actions() -> Vec<Action<Self>> {
        vec![
            Action::new("drop", Self::add_drop),
            Action::new("stroke", Self::add_stroke),
            Action::new("pick", Self::pick).only_reads(),
            Action::new("locate", Self::locate).only_reads(),
            Action::new("calm", Self::calm).described("Flattens the surface."),
        ]
    }

    fn check(params: &Params, env: &Env) -> Result<(Needs, ())> {
        let grid = limits()
            .check_size("the grid that `size`, `cell_size` and `squash` give", params.grid(env.size))?;
        if let Some(demand) = params.demand() {
            demand.check(env.tick_rate, "lower `speed`, or raise `cell_size` or `tick_rate`")?;
        }
        // Beside the surface: the mask, the medium, and copies of two fields to draw or to save. Pressure is
        // rare, and a scene that once fitted must still fit, so it counts only once it is written.
        let mut bytes =
            (Surface::FIELDS + 4) * Field::bytes(grid) + Surface::margin_bytes(grid, params.wave_edges());
        if params.rule == Rule::Deep {
            // The pressure, the levels, the hidden taps, and two sponges with their copies.
            bytes += 7 * Field::bytes(Extent::new(grid, params.edges).size());
        }
        Ok((Needs::bytes(bytes).picture("mask", &params.mask, &[]), ()))
    }

    fn new(params: Params, (): (), env: &Env) -> Self {
        let grid = params.grid(env.size).map(|side| side as u32);
        let mut ripples = Self {
            params: params.clone(),
            scene_size: env.size,
            grid,
            surface: Surface::new(&env.workspace, grid),
            mask: Field::filled(&env.workspace, grid, 1.0),
            medium: Field::filled(&env.workspace, grid, 1.0),
            mask_picture: None,
            last_substeps: 0,
        };
        ripples.configure(params, (), env);
        ripples
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn must_restart(&self, params: &Params, env: &Env) -> bool {
        params.cell() != self.params.cell() || env.size != self.scene_size
    }

    fn configure(&mut self, params: Params, (): (), env: &Env) {
        let new_rule = params.rule != self.params.rule;
        self.params = params;
        self.surface.set_edges(self.params.wave_edges());
        self.surface.set_deep((self.params.rule == Rule::Deep).then_some(self.params.edges));
        let picture = env.picture(&self.params.mask);
        let id = picture.as_ref().map(|picture| picture.id);
        if std::mem::replace(&mut self.mask_picture, id) != id {
            let (cell, scene) =
                (self.params.cell().map(|side| side as f32), env.size.map(|side| side as f32));
            match picture {
                Some(picture) => self.mask.write(picture.brightness(self.grid, cell, scene)),
                None => self.mask.fill(1.0),
            }
            self.follow_mask();
        } else if new_rule {
            self.update_ground();
        }
    }

    fn step(&mut self, ticks: u32, env: &Env) -> bool {
        let substeps = self.substeps(env);
        self.surface.change_substeps(self.last_substeps, substeps);
        self.last_substeps = substeps;
        let params = match self.params.rule {
            Rule::Wave | Rule::Deep => {
                self.params.equation().params(1.0 / (env.tick_rate * f64::from(substeps)))
            }
            Rule::Classic => WaveParams::classic((-self.params.damping / env.tick_rate).exp() as f32),
        };
        self.surface.step(&params, u64::from(ticks) * u64::from(substeps))
    }

    fn catch(&mut self, landings: &Landings, _: &Env) -> bool {
        self.surface.catch(landings, Rings { cell: self.params.cell() })
    }

    fn layout(&self, _: &str, _: &Env) -> Option<super::Layout<'_>> {
        Some(super::Layout::Tiled(self.params.cell()))
    }

    fn drawable(&self, _: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::RipplesDrawable::new(&self.params, &self.surface.waves)))
    }

    fn status(&self, env: &Env) -> Object {
        Object::from_iter([("substeps".into(), self.substeps(env).into())])
    }

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        Some(FieldRef::Stored(match name {
            "height" => &self.surface.waves.height,
            "previous" => &self.surface.waves.previous,
            "pressure" => &self.surface.waves.pressure,
            "mask" => &self.mask,
            _ => &self.medium,
        }))
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut Field> {
        Some(match name {
            "height" => &mut self.surface.waves.height,
            "previous" => &mut self.surface.waves.previous,
            "pressure" => &mut self.surface.waves.pressure,
            "mask" => &mut self.mask,
            _ => &mut self.medium,
        })
    }

    fn written(&mut self, name: &str, _: Option<Georeference>, _: &Env) {
        let waves = &mut self.surface.waves;
        match name {
            "height" => {
                fill_land(&mut waves.height, &waves.ponds, 0.0);
                self.surface.come_to_rest();
            }
            "previous" => fill_land(&mut waves.previous, &waves.ponds, 0.0),
            "pressure" if waves.pressure.grid().values.iter().all(|&value| value == 0.0) => {
                waves.pressure.fill(0.0)
            }
            "pressure" => {}
            "mask" => self.follow_mask(),
            _ => self.update_ground(),
        }
    }

    fn added(&mut self, name: &str, amounts: &Grid, env: &Env) {
        if name != "height" {
            return self.written(name, None, env);
        }
        self.surface.follow_addition(amounts);
        let waves = &mut self.surface.waves;
        for heights in [&mut waves.height, &mut waves.previous] {
            fill_land(heights, &waves.ponds, 0.0);
        }
    }

    fn formula_context(&self, env: &Env) -> FormulaContext {
        FormulaContext::plain(self.params.edges.beyond(), env)
    }

    fn save(&self) -> Saved {
        Saved::default()
            .with_surface(&self.surface)
            .with_optional_field("mask", &self.mask)
            .with_optional_field("medium", &self.medium)
            .with_optional_field("pressure", &self.surface.waves.pressure)
            .with_value("last_substeps", self.last_substeps)
    }

    fn load(&mut self, mut saved: Saved, _: &Env) -> Result<()> {
        self.last_substeps = saved.value("last_substeps")?;
        self.mask.fill(1.0);
        saved.restore_optional("medium", &mut self.medium, Bounds::SHARE)?;
        saved.restore_optional("mask", &mut self.mask, Bounds::SHARE)?;
        saved.restore_optional("pressure", &mut self.surface.waves.pressure, Bounds::ANY)?;
        saved.restore_surface(&mut self.surface)?;
        self.follow_mask();
        Ok(())
    }
}

impl Ripples {
    fn calm(&mut self, _: Nothing, _: &Env) -> Result<()> {
        self.surface.flatten();
        Ok(())
    }

    fn substeps(&self, env: &Env) -> u32 {
        self.params.demand().map_or(1, |demand| demand.substeps(env.tick_rate, self.last_substeps))
    }

    /// Rounds the mask to land and water, tells its ponds apart, and dries the land.
    fn follow_mask(&mut self) {
        let waves = &mut self.surface.waves;
        match self.mask.even().is_none().then(|| self.mask.read()).and_then(ponds::label) {
            Some(ponds) => waves.ponds.write(ponds),
            None => waves.ponds.fill(0.0),
        }
        self.mask.fill(1.0);
        for field in [&mut self.mask, &mut waves.height, &mut waves.previous] {
            fill_land(field, &waves.ponds, 0.0);
        }
        self.update_ground();
    }

    fn update_ground(&mut self) {
        let waves = &mut self.surface.waves;
        waves.set_speeds(Some(&self.medium).filter(|_| self.params.rule != Rule::Classic));
        fill_land(&mut waves.ground, &waves.ponds, LAND);
    }
}

fn fill_land(field: &mut Field, ponds: &Field, value: f32) {
    if ponds.even().is_none() && field.even() != Some(value) {
        let cells = field.grid_mut().values.iter_mut().zip(&ponds.grid().values);
        cells.filter(|(_, pond)| **pond == LAND).for_each(|(cell, _)| *cell = value);
    }
}
