//! The `mesh` layer: masses on springs, held and pushed by effects.

mod actions;
mod compiled;
mod distances;
mod draw;
mod driving;
mod effects;
mod fade;
mod groups;
mod intensity;
mod marks;
mod materials;
mod motion;
mod outlines;
mod params;
mod placement;
mod succession;
mod survey;

use effects::{Cost, EffectList, Placed};
use fade::Fade;
use intensity::Averager;
use materials::Materials;
use params::{Params, Show};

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
    materials: Materials,
    intensity: Field,
    /// `None` while that is off.
    averager: Option<Averager>,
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
        FieldInfo::read_only("intensity", "The mean of `height²`, weighted by `exp(−age / averaging)`."),
    ];
    const USES_EFFECTS: bool = true;
    type Params = Params;
    /// Its effects, the memory that they take, and what averages its intensity.
    type Prepared = (Vec<Placed>, Cost, Option<Averager>);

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
        let fields = Surface::FIELDS + 3 + params.averaging().map_or(0, |_| Averager::FIELDS);
        let bytes =
            fields * Field::bytes(grid) + Surface::margin_bytes(grid, params.edges) + cost.bytes(grid);
        let averager = params.averaging().map(|_| Averager::new(&env.workspace)).transpose()?;
        Ok((Needs::bytes(bytes), (placed, cost, averager)))
    }

    fn new(params: Params, prepared: Self::Prepared, env: &Env) -> Self {
        let mut mesh = Self {
            surface: Surface::new(&env.workspace, params.grid),
            params: Params::default(),
            medium: Field::filled(&env.workspace, params.grid, 1.0),
            materials: Materials::new(&env.workspace, params.grid),
            intensity: Field::filled(&env.workspace, params.grid, 0.0),
            averager: None,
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

    fn configure(&mut self, mut params: Params, (placed, cost, averager): Self::Prepared, env: &Env) {
        params.effects.iter_mut().for_each(|effect| effect.values.retain(|_, value| !value.is_null()));
        let redefined = std::mem::replace(&mut self.edition, env.effects.edition()) != self.edition;
        if redefined {
            self.effect_list.pardon();
        }
        if redefined || params.effects != self.params.effects || params.gravity != self.params.gravity {
            self.effect_list.replace(placed, &mut params.effects, env);
        }
        if params.edges != self.params.edges {
            self.surface.set_edges(params.edges);
            self.effect_list.forget_groups();
        }
        if averager.is_none() {
            self.intensity.fill(0.0);
        }
        (self.averager, self.materials.is_stale) = (averager, true);
        self.holds_in_place &= params.effects == self.params.effects;
        self.lease.record(cost.bytes(params.grid));
        (self.params, self.cost) = (params, cost);
        self.smooth_around_moved_walls();
    }

    fn restyle(&mut self, patch: &Object) -> Option<Result<Object>> {
        const LOOKS: [&str; 8] =
            ["view", "camera", "relief", "contrast", "colors", "marks", "cell_size", "unit"];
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
        let failing = self.effect_list.placed.iter().filter(|placed| placed.strikes > 0);
        let faults = failing.filter_map(|placed| {
            Some((placed.id.to_string(), placed.last_fault.as_ref()?.message.clone().into()))
        });
        Object::from_iter([
            ("substeps".into(), self.substeps(env).into()),
            ("switched_off".into(), declare::to_json(&off)),
            ("faults".into(), faults.collect::<Object>().into()),
            ("script_effects".into(), env.effects.scripted().into()),
        ])
    }

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        Some(FieldRef::Stored(match name {
            "height" => &self.surface.waves.height,
            "previous" => &self.surface.waves.previous,
            "intensity" => &self.intensity,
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
            "height" => {
                self.surface.come_to_rest();
                self.start_from_rest();
            }
            "previous" => self.is_at_rest = false,
            _ => {}
        }
    }

    fn added(&mut self, name: &str, amounts: &Grid, env: &Env) {
        if name != "height" {
            return self.written(name, None, env);
        }
        self.surface.follow_addition(amounts);
        self.holds_in_place = false;
    }

    fn formula_context(&self, env: &Env) -> FormulaContext {
        FormulaContext::plain(self.params.edges.beyond(), env)
    }

    fn save(&self) -> Saved {
        let (ages, lifted): (Vec<_>, Vec<_>) =
            self.effect_list.placed.iter().map(|placed| (placed.age, placed.has_lifted)).unzip();
        let soft = self.effect_list.placed.iter().filter(|placed| placed.prepared.behavior.soft);
        Saved::default()
            .with_surface(&self.surface)
            .with_optional_field("intensity", &self.intensity)
            .with_optional_field("effect_speeds", &self.materials.speeds)
            .with_optional_field("medium", &self.medium)
            .with_value("last_substeps", self.last_substeps)
            .with_value("at_rest", self.is_at_rest)
            .with_value("holds_in_place", self.holds_in_place)
            .with_value("last_effect_id", self.effect_list.last_id)
            .with_value("effect_ticks", ages)
            .with_value("effects_lifted", lifted)
            .with_value("effect_fades", soft.map(|placed| placed.fade).collect::<Vec<_>>())
            .with_value("echoes", self.effect_list.saved_echoes())
    }

    fn load(&mut self, mut saved: Saved, env: &Env) -> Result<()> {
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
        saved.restore_optional("effect_speeds", &mut self.materials.speeds, Bounds::AMOUNT)?;
        if self.averager.is_some() {
            saved.restore_optional("intensity", &mut self.intensity, Bounds::AMOUNT)?;
        }
        let fades = saved.value::<Option<Vec<Fade>>>("effect_fades")?.unwrap_or_default();
        let soft = self.effect_list.placed.iter_mut().filter(|placed| placed.prepared.behavior.soft);
        soft.zip(fades).for_each(|(placed, fade)| placed.fade = fade);
        let echoes = saved.value::<Option<_>>("echoes")?.unwrap_or_default();
        self.effect_list.restore_echoes(echoes, &self.params, env);
        saved.restore_surface(&mut self.surface)
    }
}

impl Mesh {
    fn substeps(&self, env: &Env) -> u32 {
        let stiffness = self.feedback.stiffness + self.materials.feedback(&self.params).stiffness;
        Equation { feedback: Feedback { stiffness, ..self.feedback }, ..self.params.equation() }
            .substeps(env.tick_rate, self.last_substeps)
    }

    /// Follows the surface's coming to rest.
    fn start_from_rest(&mut self) {
        (self.is_at_rest, self.holds_in_place) = (true, false);
        self.effect_list.drop_echoes();
    }

    /// The field that is drawn.
    fn shown(&self) -> &Field {
        if self.params.show == Show::Intensity { &self.intensity } else { &self.surface.waves.height }
    }
}
