//! The sandbox: a Luau VM that reaches nothing outside itself, and calls that cannot hang or crash.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use bytesize::ByteSize;
use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, StdLib, Table, Value, Variadic, VmState};

use super::failure::{self, GUARD, Sources, at_caller};
use super::meter::{Allowance, Meter};
use crate::base::budget::{self, Lease};
use crate::base::{Cancel, Error, Fault, Result, limits, names};

const REMOVED: [&str; 7] =
    ["require", "loadstring", "getfenv", "setfenv", "debug", "collectgarbage", "gcinfo"];
/// What an empty VM takes.
const STARTING_BYTES: u64 = 1 << 20;
const LONGEST_MESSAGE: usize = 1000;

/// Lua callbacks must hold it weakly, since it owns them.
pub struct Vm {
    pub lua: Lua,
    pub meter: Rc<Meter>,
    /// Behind `math.random`.
    pub random: Rc<RefCell<fastrand::Rng>>,
    pub sources: Sources,
    guard: Function,
    lease: RefCell<Lease>,
}

impl Vm {
    /// Globals that are set afterwards can be seen by scripts, but the libraries cannot be changed.
    pub fn new(seed: u64, cancel: Cancel) -> Result<Self> {
        let lease = RefCell::new(budget::reserve(STARTING_BYTES, "a script")?);
        let libraries =
            StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH;
        let lua =
            Lua::new_with(libraries | StdLib::BUFFER | StdLib::VECTOR | StdLib::DEBUG, LuaOptions::new())?;
        // Otherwise `scene.time` would be read once, when the script loads.
        lua.set_compiler(Compiler::new().add_mutable_global("scene"));
        let worded =
            lua.create_function(|_, problem: Value| Ok(failure::raised(&problem, None).to_string()))?;
        let guard = lua.load(include_str!("guard.luau")).set_name(format!("={GUARD}")).call(worded)?;
        REMOVED.into_iter().try_for_each(|name| lua.globals().raw_remove(name))?;
        lua.globals().set("print", lua.create_function(|_, ()| Ok(()))?)?;
        let random = Rc::new(RefCell::new(fastrand::Rng::with_seed(seed)));
        install_random(&lua, &random)?;
        lua.sandbox(true)?;

        let meter = Rc::new(Meter::new(cancel));
        let watched = meter.clone();
        lua.set_interrupt(move |lua| {
            let mut abort = watched.abort.borrow_mut();
            if abort.is_none() {
                *abort = watched.overrun().map(|reason| at_caller(lua, reason));
            }
            abort.clone().map_or(Ok(VmState::Continue), |reason| Err(reason.into()))
        });
        Ok(Self { lua, meter, random, sources: Sources::default(), guard, lease })
    }

    /// Compiles source text. Errors in it read `name:LINE: …`.
    pub fn compile(&self, name: &str, source: &str) -> Result<Function> {
        let source = source.strip_prefix("#!").map_or(source.into(), |rest| Cow::from(format!("-- {rest}")));
        self.sources.insert(name, &source);
        let chunk = self.lua.load(&*source).set_name(format!("={name}")).set_mode(ChunkMode::Text);
        chunk.into_function().map_err(|error| self.sources.explain(error.into(), true))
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
        let most_bytes = limits().script_memory.min(self.lease.borrow().bytes() + budget::available());
        let outer_limit = self.lua.set_memory_limit(most_bytes as usize)?;
        let outcome = self
            .meter
            .timed(allowance, || self.guard.call::<(bool, Value, Option<String>, Option<u32>)>(args));
        self.lua.set_memory_limit(outer_limit)?;
        let abort = self.meter.abort.take();

        let (error, file, line) = match outcome {
            Ok((true, result, ..)) if abort.is_none() => {
                self.record_memory();
                return Ok(result);
            }
            Ok((_, problem, file, line)) => (failure::raised(&problem, file.as_deref()), file, line),
            Err(error) => (error.into(), None, None),
        };
        let mut error = Error { fault: Fault::Invalid, ..abort.unwrap_or(error).outside_body() };
        if error.message.ends_with("not enough memory") {
            error = Error::invalid(format!("it ran past its memory limit of {}", ByteSize(most_bytes)))
                .hint("--max-script-memory");
        }
        error.location.file.take_if(|inner| inner == GUARD);
        if error.location.file.is_none() || (file.is_some() && file != error.location.file) {
            let info = function.info();
            let line = line.or(info.line_defined.map(|line| line as u32)).unwrap_or(1);
            error = error.in_file(&file.or(info.short_src).unwrap_or_default(), line.max(1));
        }
        if self.lua.used_memory() as u64 > most_bytes / 4 {
            self.lua.gc_collect()?;
        }
        self.record_memory();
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

    fn record_memory(&self) {
        self.lease.borrow_mut().record(STARTING_BYTES.max(self.lua.used_memory() as u64));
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
