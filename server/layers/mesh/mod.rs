//! The `mesh` layer: masses on springs, held and pushed by effects.

mod actions;
mod compiled;
mod draw;
mod driving;
mod effects;
mod groups;
mod marks;
mod motion;
mod params;
mod placement;
mod survey;

use effects::{Cost, EffectList, Placed};
use params::Params;

use super::action::Action;
use super::formulas::FormulaContext;
use super::{Bounds, Env, FieldInfo, Kind, Needs, Saved};
use crate::base::budget::Lease;
use crate::base::{Error, Georeference, Grid, Object, Result, declare, limits};
use crate::compute::kernels::wave::{Equation, Feedback};
use crate::compute::{Field, FieldRef, Surface};
use crate::render::Drawable;

pub struct Mesh {
    /// Each effect has its id, but only the values that were stated: the rest follow its definition.
    params: Params,
    surface: Surface,
    medium: Field,
    effect_list: EffectList,
    /// That of the definitions which the list was prepared from.
    edition: u64,
    /// For its effects.
    lease: Lease,
    cost: Cost,
    /// Substeps in the last tick, which set how long ago the previous heights were; 0 before the first.
    last_substeps: u32,
    /// Whether the next substep starts from rest.
    is_at_rest: bool,
    /// That of the effects in the last tick, per unit of mass.
    feedback: Feedback,
    /// Whether the held nodes are where the last tick left them, and the effects what they were.
    holds_in_place: bool,
}

impl Kind for Mesh {
    const NAME: &'static str = "mesh";
    const FIELDS: &'static [FieldInfo] = &[
        FieldInfo::writable("height", "Each node's height. Writing it leaves the mesh at rest.", Bounds::ANY),
        FieldInfo::writable(
            "medium",
            "The local factor on the speed of waves, 0 to 1; stiffness is scaled by its square.",
            Bounds::SHARE,
        ),
        FieldInfo::PREVIOUS,
    ];
    const USES_EFFECTS: bool = true;
    type Params = Params;
    /// Its effects, and the memory that they take.
    type Prepared = (Vec<Placed>, Cost);

    fn actions() -> Vec<Action<Self>> {
        actions::all()
    }

    fn check(params: &Params, env: &Env) -> Result<(Needs, Self::Prepared)> {
        let grid =
            limits().check_size("`grid`", params.grid.map(u64::from)).map_err(|error| error.at("grid"))?;
        let remedy = "lower `stiffness` or `anchor`, or raise `mass` or `tick_rate`";
        params.equation().check(env.tick_rate, remedy)?;
        let placed = effects::check(params, env)?;
        let cost = Cost::of(&placed)?;
        // Beside the surface: the medium, and copies of two fields to draw or to save.
        Ok((Needs::bytes((Surface::FIELDS + 3) * Field::bytes(grid) + cost.bytes(grid)), (placed, cost)))
    }

    fn new(params: Params, prepared: Self::Prepared, env: &Env) -> Self {
        let mut mesh = Self {
            surface: Surface::new(&env.workspace, params.grid),
            params: Params::default(),
            medium: Field::filled(&env.workspace, params.grid, 1.0),
            effect_list: EffectList::default(),
            edition: env.effects.edition(),
            lease: env.workspace.account.record(0),
            cost: Cost::default(),
            last_substeps: 0,
            is_at_rest: true,
            feedback: Feedback::default(),
            holds_in_place: false,
        };
        mesh.configure(params, prepared, env);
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

    fn configure(&mut self, mut params: Params, (placed, cost): Self::Prepared, env: &Env) {
        params.effects.iter_mut().for_each(|effect| effect.values.retain(|_, value| !value.is_null()));
        let redefined = std::mem::replace(&mut self.edition, env.effects.edition()) != self.edition;
        if redefined {
            self.effect_list.pardon();
        }
        if redefined || params.effects != self.params.effects || params.gravity != self.params.gravity {
            self.effect_list.replace(placed, &mut params.effects);
        }
        self.holds_in_place &= params.effects == self.params.effects;
        self.lease.record(cost.bytes(params.grid));
        (self.params, self.cost) = (params, cost);
    }

    fn restyle(&mut self, patch: &Object) -> Option<Result<Object>> {
        const LOOKS: [&str; 6] = ["view", "camera", "relief", "contrast", "colors", "marks"];
        patch.keys().all(|key| LOOKS.contains(&key.as_str())).then(|| {
            let effects = std::mem::take(&mut self.params.effects);
            let mut values = declare::to_object(&self.params);
            declare::merge(&mut values, patch.clone());
            let outcome = declare::parse(values.into()).map(|params| self.params = params);
            let mut looks = declare::to_object(&self.params);
            looks.retain(|key, _| patch.contains_key(key));
            self.params.effects = effects;
            outcome.map(|()| looks)
        })
    }

    fn step(&mut self, ticks: u32, env: &Env) -> bool {
        ticks > 0 && self.advance(ticks, env)
    }

    fn layout(&self, _: &str, env: &Env) -> Option<super::Layout<'_>> {
        let heights = FieldRef::Stored(&self.surface.waves.height);
        Some(super::Layout::Viewed(self.params.height_view(env.size), Some(heights)))
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::MeshDrawable::new(self, env)))
    }

    fn status(&self, env: &Env) -> Object {
        let off = self.effect_list.placed.iter().filter(|placed| placed.is_switched_off());
        let off: Vec<_> = off.map(|placed| &placed.id).collect();
        Object::from_iter([
            ("substeps".into(), self.substeps(env).into()),
            ("switched_off".into(), declare::to_json(&off)),
        ])
    }

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        Some(FieldRef::Stored(match name {
            "height" => &self.surface.waves.height,
            "previous" => &self.surface.waves.previous,
            _ => &self.medium,
        }))
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut Field> {
        Some(match name {
            "height" => &mut self.surface.waves.height,
            "previous" => &mut self.surface.waves.previous,
            _ => &mut self.medium,
        })
    }

    fn written(&mut self, name: &str, _: Option<Georeference>, _: &Env) {
        match name {
            "height" => self.come_to_rest(),
            "previous" => self.is_at_rest = false,
            _ => self.surface.waves.set_speeds(Some(&self.medium)),
        }
    }

    fn added(&mut self, name: &str, amounts: &Grid, env: &Env) {
        if name != "height" {
            return self.written(name, None, env);
        }
        self.surface.waves.previous.grid_mut().add(amounts);
        self.holds_in_place = false;
    }

    fn formula_context(&self, env: &Env) -> FormulaContext {
        FormulaContext::plain(self.params.edges.beyond(), env)
    }

    fn save(&self) -> Saved {
        let (ages, lifted): (Vec<_>, Vec<_>) =
            self.effect_list.placed.iter().map(|placed| (placed.age, placed.has_lifted)).unzip();
        Saved::default()
            .with_field("height", &self.surface.waves.height)
            .with_field("previous", &self.surface.waves.previous)
            .with_optional_field("medium", &self.medium)
            .with_value("last_substeps", self.last_substeps)
            .with_value("at_rest", self.is_at_rest)
            .with_value("holds_in_place", self.holds_in_place)
            .with_value("last_effect_id", self.effect_list.last_id)
            .with_value("effect_ticks", ages)
            .with_value("effects_lifted", lifted)
    }

    fn load(&mut self, mut saved: Saved, _: &Env) -> Result<()> {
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
        self.is_at_rest = saved.value::<Option<bool>>("at_rest")?.unwrap_or(self.last_substeps == 0);
        self.holds_in_place = saved.value("holds_in_place")?;
        saved.restore_optional("medium", &mut self.medium, Bounds::SHARE)?;
        self.surface.waves.set_speeds(Some(&self.medium));
        saved.restore("height", &mut self.surface.waves.height, Bounds::ANY)?;
        saved.restore("previous", &mut self.surface.waves.previous, Bounds::ANY)
    }
}

impl Mesh {
    fn substeps(&self, env: &Env) -> u32 {
        Equation { feedback: self.feedback, ..self.params.equation() }
            .substeps(env.tick_rate, self.last_substeps)
    }

    /// Stops every node where it is.
    fn come_to_rest(&mut self) {
        self.surface.waves.previous = self.surface.waves.height.copy();
        (self.is_at_rest, self.holds_in_place) = (true, false);
    }
}
