//! A layer of any kind, handled by names and JSON. This is all that the rest of Tarn sees.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::action::{Action, Slice, Task};
use super::formulas::{FillArgs, FormulaContext};
use super::{Env, FieldInfo, Kind, Layout, Needs, PictureNeed, Saved};
use crate::base::declare::{self, Modes};
use crate::base::{Georeference, Grid, Object, Result, names};
use crate::compute::{Field, FieldRef, Landings};
use crate::formats::field::Scenery;
use crate::render::Drawable;

/// The action that every kind with a writable field has. The scene runs it.
pub const FILL: &str = "fill";
const RANDOM_FILLS: &str = "random_fills";

/// Everything that is declared about a kind of layer.
#[derive(Serialize, JsonSchema)]
pub struct KindInfo {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON Schema of its parameters.
    pub params: &'static Value,
    pub actions: Vec<ActionInfo>,
    pub fields: &'static [FieldInfo],
    /// Whether weather can land on it.
    pub catches: bool,
    /// Whether sprites can float on it.
    pub carries: bool,
    #[serde(skip)]
    pub uses_effects: bool,
    #[serde(skip)]
    complete: fn(Object) -> Result<Object>,
    #[serde(skip)]
    plan: fn(Object, Option<&dyn Layer>, &Env) -> Result<Plan>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ActionInfo {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON Schema of its arguments.
    pub args: &'static Value,
    #[serde(skip)]
    pub changes_state: bool,
    #[serde(skip)]
    pub changes_params: bool,
}

/// Checked parameters, ready to be applied.
pub struct Plan {
    pub needs: Needs,
    pub fields: Vec<FieldInfo>,
    /// Whether the layer starts afresh.
    pub restarts: bool,
    apply: Box<Apply>,
}

type Apply = dyn FnOnce(Option<Box<dyn Layer>>, &Env) -> Box<dyn Layer>;

impl ActionInfo {
    /// An action that changes the state, and is described by its arguments.
    pub(super) fn of<A: JsonSchema + 'static>(name: &'static str) -> Self {
        let args = declare::schema::<A>();
        let description = args["description"].as_str().unwrap_or_default();
        Self { name, description, args, changes_state: true, changes_params: false }
    }
}

impl Plan {
    /// `layer` is the one that the plan was made for, if any.
    pub fn apply(self, layer: Option<Box<dyn Layer>>, env: &Env) -> Box<dyn Layer> {
        (self.apply)(layer, env)
    }
}

impl KindInfo {
    pub fn of<K: Kind>() -> Self {
        let params = declare::schema::<K::Params>();
        let defaults = declare::parse(Object::new().into());
        let is_writable = defaults.is_ok_and(|params| K::fields(&params).iter().any(|field| field.writable));
        let fill = is_writable.then(|| ActionInfo::of::<FillArgs>(FILL));
        Self {
            name: K::NAME,
            description: params["description"].as_str().unwrap_or_default(),
            params,
            actions: K::actions().into_iter().map(|action| action.info).chain(fill).collect(),
            fields: K::FIELDS,
            catches: K::CATCHES,
            carries: K::CARRIES,
            uses_effects: K::USES_EFFECTS,
            complete: |params| Ok(declare::to_object(&declare::parse::<K::Params>(params.into())?)),
            plan: plan::<K>,
        }
    }

    /// Validates parameters on their own, and fills in every default.
    pub fn complete(&self, params: Object) -> Result<Object> {
        (self.complete)(params)
    }

    /// Checks parameters for a new layer, or for an `existing` one of this kind.
    pub fn plan(&self, params: Object, existing: Option<&dyn Layer>, env: &Env) -> Result<Plan> {
        (self.plan)(params, existing, env)
    }

    /// Applies a merge patch to parameters. Changing the mode resets that mode's parameters.
    pub fn patch(&self, params: &mut Object, patch: Object) {
        if let Some(modes) = Modes::of(self.params).filter(|modes| patch.contains_key(modes.tag))
            && let Some(old) = modes.pick(params).filter(|old| Some(*old) != modes.pick(&patch))
        {
            params.retain(|key, _| old["properties"].get(key).is_none());
        }
        declare::merge(params, patch);
    }

    pub fn action(&self, name: &str) -> Result<&ActionInfo> {
        let unknown = || {
            names::unknown(
                &format!("{} action", self.name),
                name,
                self.actions.iter().map(|action| action.name),
            )
        };
        self.actions.iter().find(|action| action.name == name).ok_or_else(unknown)
    }
}

fn plan<K: Kind>(params: Object, existing: Option<&dyn Layer>, env: &Env) -> Result<Plan> {
    let params: K::Params = declare::parse(params.into())?;
    let ((mut needs, prepared), fields) = (K::check(&params, env)?, K::fields(&params));
    let existing = existing.and_then(|layer| (layer as &dyn std::any::Any).downcast_ref::<Typed<K>>());
    let restarts = existing.is_none_or(|layer| layer.kind.must_restart(&params, env));
    let kept = existing.filter(|_| !restarts);
    needs.pictures.extend(kept.and_then(|layer| layer.kind.pictures_in_state()).into_iter().flatten());
    let apply = move |layer: Option<Box<dyn Layer>>, env: &Env| -> Box<dyn Layer> {
        let kept = layer
            .filter(|_| !restarts)
            .and_then(|layer| (layer as Box<dyn std::any::Any>).downcast::<Typed<K>>().ok());
        match kept {
            Some(mut layer) => {
                layer.kind.configure(params, prepared, env);
                layer
            }
            None => Box::new(Typed {
                kind: K::new(params, prepared, env),
                actions: K::actions(),
                task: None,
                random_fills: 0,
            }),
        }
    };
    Ok(Plan { needs, fields, restarts, apply: Box::new(apply) })
}

/// The methods of [`Kind`] that do not need its types; see there.
pub trait Layer: std::any::Any {
    fn params(&self) -> Object;
    fn shown_params(&self) -> Option<Object>;
    fn restyle(&mut self, patch: &Object) -> Option<Result<Object>>;
    fn connect(&mut self, env: &Env);
    fn pictures_in_state(&self) -> Option<Vec<PictureNeed>>;
    fn pictures_for_action(&self, args: &Value) -> Vec<PictureNeed>;
    fn step(&mut self, ticks: u32, env: &Env) -> bool;
    fn take_landings(&mut self) -> Landings;
    fn catch(&mut self, landings: &Landings, env: &Env) -> bool;
    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>>;
    fn status(&self, env: &Env) -> Object;

    /// Starts one of its actions. Call [`Layer::resume`] until it is done, or [`Layer::abandon`] it.
    fn start(&mut self, action: &str, args: Value, env: &Env) -> Result<()>;
    fn resume(&mut self, env: &Env) -> Result<Slice>;
    fn abandon(&mut self);

    fn field(&self, name: &str) -> Option<FieldRef<'_>>;
    fn field_size(&self, name: &str) -> [u32; 2];
    fn layout(&self, field: &str, env: &Env) -> Option<Layout<'_>>;
    fn field_mut(&mut self, name: &str) -> Option<&mut Field>;
    fn written(&mut self, name: &str, georeference: Option<Georeference>, env: &Env);
    fn added(&mut self, name: &str, amounts: &Grid, env: &Env);
    fn formula_context(&self, env: &Env) -> FormulaContext;
    /// How many of its fills have used `random`, so that each draws other numbers.
    fn random_fills(&self) -> u32;
    fn count_random_fill(&mut self);
    /// If writing the field takes over the size of the map: what the layer would need then.
    fn needs_after_write(&self, name: &str, size: [u32; 2], env: &Env) -> Option<Result<Needs>>;
    fn needs_after_action(&self, action: &str, env: &Env) -> Option<Result<Needs>>;
    fn georeference(&self) -> (Option<Georeference>, Option<f64>);
    fn scenery(&self, field: &str) -> Option<Scenery>;
    fn bequeath(&mut self) -> Option<Box<dyn std::any::Any>>;
    fn inherit(&mut self, legacy: Box<dyn std::any::Any>);

    fn save(&self) -> Saved;
    fn load(&mut self, saved: Saved, env: &Env) -> Result<()>;
}

struct Typed<K> {
    kind: K,
    actions: Vec<Action<K>>,
    task: Option<Task<K>>,
    random_fills: u32,
}

impl<K: Kind> Layer for Typed<K> {
    fn params(&self) -> Object {
        declare::to_object(self.kind.params())
    }

    fn shown_params(&self) -> Option<Object> {
        self.kind.shown_params().as_ref().map(declare::to_object)
    }

    fn restyle(&mut self, patch: &Object) -> Option<Result<Object>> {
        self.kind.restyle(patch)
    }

    fn connect(&mut self, env: &Env) {
        self.kind.connect(env);
    }

    fn pictures_in_state(&self) -> Option<Vec<PictureNeed>> {
        self.kind.pictures_in_state()
    }

    fn pictures_for_action(&self, args: &Value) -> Vec<PictureNeed> {
        K::pictures_for_action(args)
    }

    fn step(&mut self, ticks: u32, env: &Env) -> bool {
        self.kind.step(ticks, env)
    }

    fn take_landings(&mut self) -> Landings {
        self.kind.take_landings()
    }

    fn catch(&mut self, landings: &Landings, env: &Env) -> bool {
        self.kind.catch(landings, env)
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        self.kind.drawable(env)
    }

    fn status(&self, env: &Env) -> Object {
        self.kind.status(env)
    }

    fn start(&mut self, action: &str, args: Value, env: &Env) -> Result<()> {
        let action = self.actions.iter().find(|known| known.info.name == action);
        self.task = action.map(|action| (action.start)(&mut self.kind, args, env)).transpose()?;
        Ok(())
    }

    fn resume(&mut self, env: &Env) -> Result<Slice> {
        let Some(mut task) = self.task.take() else { return Ok(Slice::Done(Value::Null)) };
        let slice = task(&mut self.kind, env)?;
        self.task = matches!(slice, Slice::More(_)).then_some(task);
        Ok(slice)
    }

    fn abandon(&mut self) {
        self.task = None;
    }

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        self.kind.field(name)
    }

    fn field_size(&self, name: &str) -> [u32; 2] {
        self.kind.field_size(name)
    }

    fn layout(&self, field: &str, env: &Env) -> Option<Layout<'_>> {
        self.kind.layout(field, env)
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut Field> {
        self.kind.field_mut(name)
    }

    fn written(&mut self, name: &str, georeference: Option<Georeference>, env: &Env) {
        self.kind.written(name, georeference, env);
    }

    fn added(&mut self, name: &str, amounts: &Grid, env: &Env) {
        self.kind.added(name, amounts, env);
    }

    fn formula_context(&self, env: &Env) -> FormulaContext {
        self.kind.formula_context(env)
    }

    fn random_fills(&self) -> u32 {
        self.random_fills
    }

    fn count_random_fill(&mut self) {
        self.random_fills = self.random_fills.wrapping_add(1);
    }

    fn needs_after_write(&self, name: &str, size: [u32; 2], env: &Env) -> Option<Result<Needs>> {
        self.kind.params_after_write(name, size).map(|params| Ok(K::check(&params, env)?.0))
    }

    fn needs_after_action(&self, action: &str, env: &Env) -> Option<Result<Needs>> {
        self.kind.params_after_action(action).map(|params| Ok(K::check(&params, env)?.0))
    }

    fn georeference(&self) -> (Option<Georeference>, Option<f64>) {
        self.kind.georeference()
    }

    fn scenery(&self, field: &str) -> Option<Scenery> {
        self.kind.scenery(field)
    }

    fn bequeath(&mut self) -> Option<Box<dyn std::any::Any>> {
        self.kind.bequeath()
    }

    fn inherit(&mut self, legacy: Box<dyn std::any::Any>) {
        self.kind.inherit(legacy);
    }

    fn save(&self) -> Saved {
        let saved = self.kind.save();
        if self.random_fills == 0 { saved } else { saved.with_value(RANDOM_FILLS, self.random_fills) }
    }

    fn load(&mut self, mut saved: Saved, env: &Env) -> Result<()> {
        self.random_fills = saved.value::<Option<u32>>(RANDOM_FILLS)?.unwrap_or(0);
        self.kind.load(saved, env)
    }
}
