//! The sandbox: a Luau VM that reaches nothing outside itself, and calls that cannot hang or crash.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytesize::ByteSize;
use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, StdLib, Table, Value, Variadic, VmState};

use super::meter::{Allowance, Meter};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Result, limits, names};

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
    guard: Function,
    lease: RefCell<Lease>,
}

impl Vm {
    /// Globals that are set afterwards can be seen by scripts, but the libraries cannot be changed.
    pub fn new(seed: u64, cancel: Arc<AtomicBool>) -> Result<Self> {
        let lease = RefCell::new(budget::reserve(STARTING_BYTES, "a script")?);
        let libraries =
            StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH;
        let lua =
            Lua::new_with(libraries | StdLib::BUFFER | StdLib::VECTOR | StdLib::DEBUG, LuaOptions::new())?;
        // Otherwise `scene.time` would be read once, when the script loads.
        lua.set_compiler(Compiler::new().add_mutable_global("scene"));
        let guard = lua.load(include_str!("guard.luau")).set_name("=guard").eval()?;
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
                *abort = watched.overrun().map(|reason| at_caller(lua, &reason));
            }
            abort.as_ref().map_or(Ok(VmState::Continue), |reason| Err(mlua::Error::runtime(reason)))
        });
        Ok(Self { lua, meter, random, guard, lease })
    }

    /// Compiles source text. Errors in it read `name:LINE: …`.
    pub fn compile(&self, name: &str, source: &str) -> Result<Function> {
        let chunk = self.lua.load(source).set_name(format!("={name}")).set_mode(ChunkMode::Text);
        chunk.into_function().map_err(|error| {
            let mut error = Error::from(error);
            let line = line_of(&error.detail).and_then(|line| source.lines().nth(line.checked_sub(1)?));
            error.detail += line.and_then(dialect_hint).unwrap_or_default();
            error
        })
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
            .timed(allowance, || self.guard.call::<(bool, Value, Option<String>, Option<usize>)>(args));
        self.lua.set_memory_limit(outer_limit)?;
        let abort = self.meter.abort.take();

        let (problem, source, line) = match outcome {
            Ok((true, result, ..)) if abort.is_none() => {
                self.record_memory();
                return Ok(result);
            }
            Ok((_, problem, source, line)) => (describe(&problem), source, line),
            Err(error) => (Error::from(error).detail, None, None),
        };
        // A script's own message may look like a place, as "12:30: late" does.
        let is_own_text =
            abort.is_none() && source.as_ref().is_some_and(|source| !problem.starts_with(source));
        let mut problem = abort.unwrap_or(problem);
        if problem.ends_with("not enough memory") {
            problem =
                format!("it ran past its memory limit of {} (--max-script-memory)", ByteSize(most_bytes));
        }
        if is_own_text || line_of(&problem).is_none() || problem.starts_with("guard:") {
            let info = function.info();
            let (source, line) = (source.or(info.short_src), line.or(info.line_defined));
            let problem_alone = problem
                .strip_prefix("guard:")
                .and_then(|rest| rest.split_once(": "))
                .map_or(&*problem, |(_, rest)| rest);
            problem = format!("{}:{}: {problem_alone}", source.unwrap_or_default(), line.unwrap_or(1));
        }
        if self.lua.used_memory() as u64 > most_bytes / 4 {
            self.lua.gc_collect()?;
        }
        self.record_memory();
        Err(Error::invalid(names::shortened(&problem, LONGEST_MESSAGE).replace(['\n', '\r'], " ")))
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
                Value::Error(error) => Ok(Error::from((**error).clone()).detail),
                // Luau's own `tostring` writes numbers as scripts expect.
                other => lua.globals().get::<Function>("tostring")?.call::<String>(other),
            };
            sink(&values.iter().take(256).map(text).collect::<mlua::Result<Vec<_>>>()?.join("\t"));
            Ok(())
        };
        Ok(self.lua.globals().set("print", self.lua.create_function(print)?)?)
    }

    /// Ends the running call, in a way that `pcall` cannot catch for long.
    pub fn abort(&self, reason: &str) -> Error {
        let reason = at_caller(&self.lua, reason);
        Error::invalid(self.meter.abort.borrow_mut().get_or_insert(reason).as_str())
    }

    fn record_memory(&self) {
        self.lease.borrow_mut().record(STARTING_BYTES.max(self.lua.used_memory() as u64));
    }
}

/// Puts the place of the running Lua code in front of a message.
pub fn at_caller(lua: &Lua, message: &str) -> String {
    let place = |level| {
        let found = lua.inspect_stack(level, |frame| {
            Some((frame.source().short_src?.into_owned(), frame.current_line()?))
        });
        found.flatten().filter(|(source, _)| source != "guard")
    };
    (0..8)
        .find_map(place)
        .map_or_else(|| message.into(), |(source, line)| format!("{source}:{line}: {message}"))
}

/// The line in a message that starts `name:LINE:`.
fn line_of(message: &str) -> Option<usize> {
    message.split_once(": ")?.0.rsplit_once(':')?.1.parse().ok()
}

fn describe(problem: &Value) -> String {
    match problem {
        Value::String(text) => text.to_string_lossy(),
        Value::Error(error) => Error::from((**error).clone()).detail,
        Value::Integer(number) => format!("error {number}"),
        Value::Number(number) => format!("error {number}"),
        other => format!("an error was raised with a {} instead of a message", other.type_name()),
    }
}

/// What to say about a line that would be right in Lua 5.4.
fn dialect_hint(line: &str) -> Option<&'static str> {
    if line.contains("<const>") || line.contains("<close>") {
        Some(" (the dialect is Luau, which has no <const> or <close>)")
    } else if line.contains("goto ") || line.trim_start().starts_with("::") {
        Some(" (the dialect is Luau, which has no goto; use `continue` or `break`)")
    } else if ["&", "|", "<<", ">>", "~"].iter().any(|operator| line.replace("~=", "").contains(operator)) {
        Some(" (the dialect is Luau, which has no bitwise operators; use bit32, or `and` and `or`)")
    } else {
        None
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

impl From<mlua::Error> for Error {
    fn from(error: mlua::Error) -> Self {
        match error {
            mlua::Error::CallbackError { cause, .. } => (*cause).clone().into(),
            mlua::Error::SyntaxError { message, .. }
            | mlua::Error::RuntimeError(message)
            | mlua::Error::MemoryError(message) => {
                Self::invalid(message.split("\nstack traceback:").next().unwrap_or_default())
            }
            other => Self::invalid(other.to_string().replace('\n', " ")),
        }
    }
}

impl From<Error> for mlua::Error {
    fn from(error: Error) -> Self {
        Self::RuntimeError(error.detail)
    }
}
