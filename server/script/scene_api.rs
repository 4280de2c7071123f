//! The global `scene` table, `require` and `print`.

use std::cell::Cell;
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLua, IntoLuaMulti, UserData, UserDataMethods, Value};

use super::controls::Control;
use super::effects::Definition;
use super::failure::{GUARD, caller};
use super::json;
use super::layer_api::LayerHandle;
use super::schedule::Trigger;
use super::world::World;
use crate::base::{ClientId, Error, Limits, Result, names};

/// Rust holds each one's schema, outside the script's memory limit.
const MOST_DEFINITIONS: usize = 256;
const PROPERTIES: [&str; 7] = ["time", "tick", "width", "height", "state", "client", "controls"];

pub fn install(world: &Rc<World>) -> Result<()> {
    let lua = &world.vm.lua;
    let functions = [
        (
            "set",
            expose(world, |world, values: Value| {
                world.set(json::object_from_lua("scene.set's argument", &values)?)
            })?,
        ),
        ("add", expose(world, add)?),
        ("layer", expose(world, |world, name: String| Ok(LayerHandle::new(world, &world.layer(&name)?)))?),
        ("remove", expose(world, |world, name: String| world.remove(&name))?),
        ("effect", expose(world, effect)?),
        ("control", expose(world, control)?),
        ("send", expose(world, send)?),
        ("reply", expose(world, reply)?),
        ("sorted", lua.load(include_str!("sorted.luau")).set_name(format!("={GUARD}")).eval()?),
        ("on", expose(world, |world, (name, function)| on(world, Trigger::Event(name), function))?),
        ("on_start", expose(world, |world, function| on(world, Trigger::Start, function))?),
        ("on_load", expose(world, |world, function| on(world, Trigger::Load, function))?),
        ("on_resize", expose(world, |world, function| on(world, Trigger::Resize, function))?),
        ("on_tick", expose(world, |world, function| on(world, Trigger::Tick, function))?),
        ("on_clock", expose(world, |world, function| on(world, Trigger::Clock, function))?),
        ("after", expose(world, after)?),
        ("every", expose(world, every)?),
    ];
    let known: Vec<_> = functions.iter().map(|(name, _)| *name).chain(PROPERTIES).collect();
    let scene = lua.create_table_from(functions)?;
    let metatable = lua.create_table()?;
    metatable.set(
        "__index",
        expose(world, move |world, (_, key): (Value, String)| property(world, &key, &known))?,
    )?;
    metatable.set(
        "__newindex",
        expose(world, |world, (_, key, value): (Value, String, Value)| assign(world, &key, value))?,
    )?;
    metatable.set("__metatable", false)?;
    scene.set_metatable(Some(metatable))?;
    scene.set_readonly(true);
    lua.globals().set("scene", scene)?;
    lua.globals()
        .set("require", expose(world, |world, name: String| world.modules.require(&world.vm, &name))?)?;
    let weak = Rc::downgrade(world);
    world.vm.print_to(move |text| {
        if let Some(world) = weak.upgrade() {
            world.outbox.print(world.clock().map_or(0, |(tick, _)| tick), text);
        }
    })
}

/// Makes a Lua function of one that needs the world.
pub fn expose<A: FromLuaMulti, R: IntoLuaMulti>(
    world: &Rc<World>,
    function: impl Fn(&Rc<World>, A) -> Result<R> + 'static,
) -> Result<Function> {
    let weak = Rc::downgrade(world);
    let call = move |_: &mlua::Lua, args| Ok(function(&weak.upgrade().ok_or_else(World::gone)?, args)?);
    Ok(world.vm.lua.create_function(call)?)
}

impl World {
    pub fn gone() -> Error {
        Error::invalid("the script has been replaced")
    }
}

fn add(world: &Rc<World>, (kind, params): (String, Value)) -> Result<LayerHandle> {
    Ok(LayerHandle::new(
        world,
        &world.add(&kind, json::object_from_lua("scene.add's second argument", &params)?)?,
    ))
}

fn effect(world: &Rc<World>, (name, table): (String, Value)) -> Result<()> {
    if !world.is_loading() {
        return Err(Error::invalid(
            "scene.effect belongs at the top level, so that a saved scene finds it again",
        ));
    }
    names::check("an effect's name", &name)?;
    let count = world.definitions.borrow().len() + 1;
    Limits::check("the number of effects defined", count, MOST_DEFINITIONS, "a fixed one")?;
    let definition =
        Definition::read(&world.vm, &name, &table).map_err(|error| match caller(&world.vm.lua) {
            Some((file, line)) => world.vm.sources.at_key(error, &file, line),
            None => error,
        })?;
    world.definitions.borrow_mut().insert(name, definition.into());
    Ok(())
}

fn control(world: &Rc<World>, (name, options, handler): (String, Value, Option<Function>)) -> Result<()> {
    let options = json::object_from_lua("scene.control's second argument", &options)?;
    Control::declare(&name, options)
        .and_then(|control| world.add_control(control))
        .map_err(|error| error.within(format_args!("the control {}", names::quoted(&name))))?;
    handler.map_or(Ok(()), |handler| on(world, Trigger::Control(name), handler).map(drop))
}

fn send(world: &Rc<World>, (name, data, client): (String, Value, Value)) -> Result<()> {
    world.check_in_handler("scene.send")?;
    let client = match client {
        Value::Nil => None,
        client => Some(ClientId(world.vm.lua.unpack(client).map_err(|_| {
            Error::invalid("scene.send's third argument must be a client's number, such as scene.client")
        })?)),
    };
    world.outbox.send(name, json::from_lua("scene.send's data", &data)?, client)
}

fn reply(world: &Rc<World>, data: Value) -> Result<()> {
    let data = json::from_lua("scene.reply's data", &data)?;
    let nobody = || Error::invalid("only an event's handler has anyone to reply to; use scene.send");
    world.exchange.borrow_mut().as_mut().ok_or_else(nobody)?.reply = data;
    Ok(())
}

pub fn on(world: &Rc<World>, trigger: Trigger, function: Function) -> Result<Handle> {
    let loading = world.is_loading();
    if !loading {
        world.check_in_handler("adding a handler")?;
    }
    if matches!(&trigger, Trigger::Event(name) if name.len() > 256) {
        return Err(Error::invalid("an event's name can be at most 256 bytes long"));
    }
    let handler = world.schedule.borrow_mut().add(trigger, function)?;
    if !loading {
        let (tick, tick_rate) = world.clock()?;
        handler.arm(tick, tick_rate);
        handler.due.set(handler.due.get().max(tick + 1));
    }
    Ok(Handle(handler.active.clone()))
}

fn after(world: &Rc<World>, (seconds, function): (f64, Function)) -> Result<Handle> {
    if !(seconds >= 0.0 && seconds.is_finite()) {
        return Err(Error::invalid(format!("scene.after cannot wait {seconds} seconds; give 0 or more")));
    }
    let (tick, tick_rate) = if world.is_loading() { (0, 1.0) } else { world.clock()? };
    on(world, Trigger::At(tick as f64 / tick_rate + seconds), function)
}

fn every(world: &Rc<World>, (seconds, function): (f64, Function)) -> Result<Handle> {
    if !(seconds > 0.0 && seconds.is_finite()) {
        return Err(Error::invalid(format!(
            "scene.every cannot have a period of {seconds} seconds; give more than 0"
        )));
    }
    on(world, Trigger::Every(seconds), function)
}

/// The handle of a timer or handler.
pub struct Handle(Rc<Cell<bool>>);

impl UserData for Handle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("cancel", |_, handle, ()| {
            handle.0.set(false);
            Ok(())
        });
    }
}

fn property(world: &World, key: &str, known: &[&str]) -> Result<Value> {
    let number = match key {
        "client" => {
            let client = world.exchange.borrow().as_ref().map(|exchange| exchange.client.0);
            return Ok(client.into_lua(&world.vm.lua)?);
        }
        "controls" if world.is_loading() => {
            return Err(Error::invalid("the controls have no values until the top level has run"));
        }
        "controls" => return Ok(json::to_lua(&world.vm.lua, &world.view()?.1.settings.controls.into())?),
        "state" => return Ok(Value::Table(world.state.borrow().clone())),
        "time" => world.clock().map(|(tick, tick_rate)| tick as f64 / tick_rate)?,
        "tick" => world.clock()?.0 as f64,
        "width" => world.view()?.1.settings.size[0].into(),
        "height" => world.view()?.1.settings.size[1].into(),
        _ => return Err(names::unknown("member of `scene` called", key, known)),
    };
    Ok(number.into_lua(&world.vm.lua)?)
}

fn assign(world: &World, key: &str, value: Value) -> Result<()> {
    match (key, value) {
        ("state", Value::Table(table)) => drop(world.state.replace(table)),
        ("state", other) => {
            return Err(Error::invalid(format!("scene.state must be a table, not {}", other.type_name())));
        }
        _ => {
            let key = names::quoted(key);
            return Err(Error::invalid(format!(
                "{key} of `scene` cannot be assigned; use scene.set, or scene.state for your own data"
            )));
        }
    }
    Ok(())
}
