//! The sandbox: a Luau VM that reaches nothing outside itself, and calls that cannot hang or crash.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, StdLib, Table, Value, Variadic, VmState};

use super::failure::{self, GUARD, Sources, at_caller};
use super::heap::Heap;
use super::meter::{Allowance, Meter};
use super::{compiler, stepping};
use crate::base::{Cancel, Error, Fault, Result, limits, names};

const REMOVED: [&str; 7] =
    ["require", "loadstring", "getfenv", "setfenv", "debug", "collectgarbage", "gcinfo"];
const LONGEST_MESSAGE: usize = 1000;

/// Lua callbacks must hold it weakly, since it owns them.
pub struct Vm {
    pub lua: Lua,
    pub meter: Rc<Meter>,
    /// Behind `math.random`.
    pub random: Rc<RefCell<fastrand::Rng>>,
    pub sources: Sources,
    guard: Function,
    pub heap: Rc<Heap>,
}

impl Vm {
    /// Globals that are set afterwards can be seen by scripts, but the libraries cannot be changed.
    pub fn new(seed: u64, cancel: Cancel) -> Result<Self> {
        let heap = Rc::new(Heap::new()?);
        let libraries =
            StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH;
        let lua =
            Lua::new_with(libraries | StdLib::BUFFER | StdLib::VECTOR | StdLib::DEBUG, LuaOptions::new())?;
        let worded =
            lua.create_function(|_, problem: Value| Ok(failure::raised(&problem, None).to_string()))?;
        let guard = lua.load(include_str!("guard.luau")).set_name(format!("={GUARD}")).call(worded)?;
        REMOVED.into_iter().try_for_each(|name| lua.globals().raw_remove(name))?;
        lua.globals().set("print", lua.create_function(|_, ()| Ok(()))?)?;
        let random = Rc::new(RefCell::new(fastrand::Rng::with_seed(seed)));
        install_random(&lua, &random)?;
        lua.sandbox(true)?;

        let meter = Rc::new(Meter::new(cancel));
        let (watched, tended) = (meter.clone(), heap.clone());
        lua.set_interrupt(move |lua| {
            tended.tend(lua, &watched)?;
            let mut abort = watched.abort.borrow_mut();
            if abort.is_none() {
                *abort = watched.overrun().map(|reason| at_caller(lua, reason));
            }
            abort.clone().map_or(Ok(VmState::Continue), |reason| Err(reason.into()))
        });
        Ok(Self { lua, meter, random, sources: Sources::default(), guard, heap })
    }

    /// Compiles source text. Errors in it read `name:LINE: …`.
    pub fn compile(&self, name: &str, source: &str) -> Result<Function> {
        let source = source.strip_prefix("#!").map_or(source.into(), |rest| Cow::from(format!("-- {rest}")));
        self.sources.insert(name, &source);
        let bytecode = compiler::compile(name, &source, &self.meter.cancel)
            .map_err(|error| self.sources.explain(error, true))?;
        stepping::enable_if_needed(&self.lua, &source)?;
        Ok(self
            .lua
            .load(bytecode)
            .set_name(format!("={name}"))
            .set_mode(ChunkMode::Binary)
            .into_function()?)
    }

    /// Calls Lua code within `allowance` and the memory limit, and gives its first result.
    /// An error is one line that starts with the file and line at fault.
    pub fn call(
        &self,
        function: &Function,
        args: impl IntoLuaMulti,
        allowance: &mut Allowance,
    ) -> Result<Value> {
        let mut args = args.into_lua_multi(&self.lua)?;
        args.push_front(Value::Function(function.clone()));
        let guarded = || self.guard.call::<(bool, Value, Option<String>, Option<u32>)>(args);
        let outcome =
            self.heap.limited(&self.lua, limits().script_memory, || self.meter.timed(allowance, guarded));
        let abort = self.meter.abort.take();

        let (error, file, line) = match outcome {
            Ok((true, result, ..)) if abort.is_none() => return Ok(result),
            Ok((_, problem, file, line)) => (failure::raised(&problem, file.as_deref()), file, line),
            Err(error) => (error.into(), None, None),
        };
        let mut error =
            Error { fault: Fault::Invalid, ..self.heap.explain(abort.unwrap_or(error)).outside_body() };
        error.location.file.take_if(|inner| inner == GUARD);
        if error.location.file.is_none() || (file.is_some() && file != error.location.file) {
            let info = function.info();
            let line = line.or(info.line_defined.map(|line| line as u32)).unwrap_or(1);
            error = error.in_file(&file.or(info.short_src).unwrap_or_default(), line.max(1));
        }
        self.heap.tidy(&self.lua)?;
        error.message = names::shortened(&error.message, LONGEST_MESSAGE).replace(['\n', '\r'], " ");
        Err(self.sources.explain(error, false))
    }

    /// Sends what `print` is given to `sink`, a line at a time.
    pub fn print_to(&self, sink: impl Fn(&str) + 'static) -> Result<()> {
        const LONGEST_VALUE: usize = 8192;
        let print = move |lua: &Lua, values: Variadic<Value>| {
            let text = |value: &Value| match value {
                Value::String(text) => {
                    Ok(String::from_utf8_lossy(&text.as_bytes()[..LONGEST_VALUE.min(text.as_bytes().len())])
                        .into_owned())
                }
                Value::Error(error) => Ok(Error::from((**error).clone()).to_string()),
                // Luau's own `tostring` writes numbers as scripts expect.
                other => lua.globals().get::<Function>("tostring")?.call::<String>(other),
            };
            sink(&values.iter().take(256).map(text).collect::<mlua::Result<Vec<_>>>()?.join("\t"));
            Ok(())
        };
        Ok(self.lua.globals().set("print", self.lua.create_function(print)?)?)
    }

    /// Ends the running call, in a way that `pcall` cannot catch for long.
    pub fn abort(&self, reason: Error) -> Error {
        let reason = at_caller(&self.lua, reason);
        self.meter.abort.borrow_mut().get_or_insert(reason).clone()
    }
}

fn install_random(lua: &Lua, random: &Rc<RefCell<fastrand::Rng>>) -> mlua::Result<()> {
    let (math, drawn, seeded) = (lua.globals().get::<Table>("math")?, random.clone(), random.clone());
    let draw = move |_: &Lua, bounds: (Option<f64>, Option<f64>)| {
        let (least, most) = match bounds {
            (Some(least), Some(most)) => (least as i64, most as i64),
            (Some(most), None) => (1, most as i64),
            (None, _) => return Ok(drawn.borrow_mut().f64()),
        };
        if least > most {
            return Err(mlua::Error::runtime(format!(
                "math.random: the interval from {least} to {most} is empty"
            )));
        }
        Ok(drawn.borrow_mut().i64(least..=most) as f64)
    };
    math.set("random", lua.create_function(draw)?)?;
    let seed = move |_: &Lua, seed: f64| {
        seeded.borrow_mut().seed(seed as i64 as u64);
        Ok(())
    };
    math.set("randomseed", lua.create_function(seed)?)
}
