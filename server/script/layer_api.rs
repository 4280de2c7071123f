//! A layer in Lua: its parameters are properties and its actions are methods, whatever its kind.

use std::rc::{Rc, Weak};

use mlua::{AnyUserData, Function, MetaMethod, UserData, UserDataMethods, Value};

use super::json;
use super::scene_api::{self, expose};
use super::schedule::Trigger;
use super::world::World;
use crate::base::budget;
use crate::base::{Error, Grid, Object, Result, declare, names};
use crate::layers::formulas::{FillArgs, WriteMode};
use crate::layers::{FILL, KindInfo};
use crate::scene::LayerSpec;

/// It finds its layer by name each time, so it outlives the layer's restarts.
#[derive(Clone)]
pub struct LayerHandle {
    world: Weak<World>,
    name: String,
    kind: &'static KindInfo,
}

impl UserData for LayerHandle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |_, layer, key: String| Ok(layer.get(&key)?));
        methods.add_meta_method(MetaMethod::NewIndex, |_, layer, (key, value): (String, Value)| {
            Ok(layer.set(key, &value)?)
        });
        methods.add_meta_method(MetaMethod::ToString, |_, layer, ()| {
            Ok(format!("{} layer {}", layer.kind.name, layer.name))
        });
        methods.add_meta_method(MetaMethod::Eq, |_, layer, other: AnyUserData| {
            Ok(other.borrow::<Self>().is_ok_and(|other| other.name == layer.name))
        });
    }
}

impl LayerHandle {
    pub fn new(world: &Rc<World>, spec: &LayerSpec) -> Self {
        Self { world: Rc::downgrade(world), name: spec.name.clone(), kind: spec.kind }
    }

    fn get(&self, key: &str) -> Result<Value> {
        let world = self.world.upgrade().ok_or_else(World::gone)?;
        if let Some(method) = self.method(&world, key)? {
            return Ok(Value::Function(method));
        }
        let spec = world.shown_layer(&self.name)?;
        if let Some(value) = spec.params.get(key) {
            return Ok(json::to_lua(&world.vm.lua, value)?);
        }
        let layer = spec.to_object();
        let members =
            layer.keys().map(String::as_str).chain(self.kind.actions.iter().map(|action| action.name));
        let unknown = || {
            names::unknown(
                &format!("{} parameter or action", self.kind.name),
                key,
                members.chain(["sample", "on_start"]),
            )
        };
        Ok(json::to_lua(&world.vm.lua, layer.get(key).ok_or_else(unknown)?)?)
    }

    fn set(&self, key: String, value: &Value) -> Result<()> {
        let value = json::from_lua(&names::quoted(&key), value)?;
        self.world.upgrade().ok_or_else(World::gone)?.patch(&self.name, Object::from_iter([(key, value)]))
    }

    fn method(&self, world: &Rc<World>, key: &str) -> Result<Option<Function>> {
        let method = match (key, self.kind.actions.iter().find(|action| action.name == key)) {
            ("sample", _) => {
                expose(world, |world, (layer, field, column, row): (Value, Value, Value, Value)| {
                    let layer = Self::receiver(&layer, "sample")?;
                    let (field, column, row) =
                        mlua::FromLuaMulti::from_lua_multi(vec![field, column, row].into(), &world.vm.lua)?;
                    layer.sample(world, field, [column, row])
                })
            }
            (FILL, _) => expose(world, |world, (layer, field, value, mode): (Value, Value, Value, Value)| {
                Self::receiver(&layer, FILL)?.fill(world, field, value, mode)
            }),
            ("on_start", _) => expose(world, |world, (layer, handler): (Value, Value)| {
                let trigger = Trigger::LayerStart(Self::receiver(&layer, "on_start")?.name);
                scene_api::on(world, trigger, world.vm.lua.unpack(handler)?)
            }),
            (_, Some(action)) => expose(world, |world, (layer, args): (Value, Value)| {
                Self::receiver(&layer, action.name)?.act(world, action.name, &args)
            }),
            _ => return Ok(None),
        };
        method.map(Some)
    }

    fn receiver(value: &Value, method: &str) -> Result<Self> {
        let layer =
            value.as_userdata().and_then(|data| data.borrow::<Self>().ok()).map(|layer| layer.clone());
        layer.ok_or_else(|| Error::invalid(format!("call it with a colon, as in layer:{method}(…)")))
    }

    fn act(&self, world: &World, action: &str, args: &Value) -> Result<Value> {
        let what = format!("{}:{action}", self.name);
        world.check_in_handler(&what)?;
        let args = json::object_from_lua(&format!("the argument of {what}"), args)?;
        let result = world.as_action(|| world.scene_mut(&what)?.act(&self.name, action, args.into()))?;
        Ok(json::to_lua(&world.vm.lua, &result)?)
    }

    fn sample(&self, world: &World, field: String, point: [f64; 2]) -> Result<Option<f32>> {
        if world.is_loading() {
            world.check_in_handler(&format!("{}:sample", self.name))?;
        }
        let moving = |_| Error::invalid("an effect cannot sample a field, since the layers are moving");
        Ok(world.scene.try_borrow().map_err(moving)?.sample(&self.name, &field, &[point])?[0])
    }

    /// It takes a field, a value and a mode, or one table as other actions do.
    fn fill(&self, world: &World, field: Value, value: Value, mode: Value) -> Result<()> {
        let what = format!("{}:{FILL}", self.name);
        let args = if field.is_table() {
            json::object_from_lua(&format!("the argument of {what}"), &field)?
        } else {
            // A function is checked with the rest, as if it were a formula.
            let formula = if value.is_function() { &Value::Integer(0) } else { &value };
            let args = [("field", &field), ("value", formula), ("mode", &mode)].into_iter();
            args.map(|(key, value)| Ok((key.into(), json::from_lua(&names::quoted(key), value)?)))
                .collect::<Result<_>>()?
        };
        let args: FillArgs = declare::parse(args.into()).map_err(|error| error.within(&what))?;
        match value {
            Value::Function(callback) => self.fill_by_calls(world, &args.field, &callback, args.mode),
            _ => self.fill_by_formula(world, &args),
        }
    }

    fn fill_by_formula(&self, world: &World, args: &FillArgs) -> Result<()> {
        let (what, mut time) = (format!("{}:{FILL}", self.name), world.fill_time.get());
        world.check_in_handler(&what)?;
        if time.left <= 0.0 {
            return Err(world
                .vm
                .abort(Error::invalid("it spent too long filling fields").hint("--max-load-seconds")));
        }
        let fill = || world.scene_mut(&what)?.fill(&self.name, args).map_err(|error| error.within(&what));
        let filled = world.as_action(|| world.vm.meter.timed(&mut time, fill));
        world.fill_time.set(time);
        filled
    }

    fn fill_by_calls(&self, world: &World, field: &str, callback: &Function, mode: WriteMode) -> Result<()> {
        let what = format!("{}:{FILL}", self.name);
        world.scene_mut(&what)?.writable_field(&self.name, field)?;
        let size = world.scene_mut(&what)?.field_size(&self.name, field)?;
        let _lease = budget::reserve(4 * Grid::cells(size) as u64, &what)?;
        let mut time = world.fill_time.get();
        let filled = world.vm.meter.timed(&mut time, || {
            world.may_change.set(false);
            let value = |(column, row)| match callback.call::<Value>((column, row))? {
                Value::Number(value) => Ok(value as f32),
                Value::Integer(value) => Ok(value as f32),
                other => Err(Error::invalid(format!(
                    "{what} got {} for cell [{column}, {row}]; return a number",
                    other.type_name()
                ))),
            };
            let mut values = Vec::with_capacity(Grid::cells(size));
            let outcome = (0..size[1]).try_for_each(|row| {
                world.report_progress()?;
                (0..size[0]).try_for_each(|column| value((column, row)).map(|value| values.push(value)))
            });
            world.may_change.set(true);
            outcome?;
            world.scene_mut(&what)?.fill_with(&self.name, field, Grid::new(size, values), mode)
        });
        world.fill_time.set(time);
        filled
    }
}
