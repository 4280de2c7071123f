//! Errors on their way into and out of Lua, and finding the line that they belong to.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use mlua::{Lua, Value};

use crate::base::Error;

/// The name of Tarn's own Lua code, to whose lines no error is put down.
pub const GUARD: &str = "guard";
/// What scripts written for other hosts expect, and how each is used.
const WITHHELD: [&str; 12] = [
    "os.",
    "io.",
    "debug.",
    "package.",
    "require",
    "load",
    "loadstring",
    "loadfile",
    "dofile",
    "getfenv",
    "setfenv",
    "collectgarbage",
];

/// The text of each chunk that a VM has compiled, by its name.
#[derive(Default)]
pub struct Sources(RefCell<HashMap<String, Rc<str>>>);

impl Sources {
    pub fn insert(&self, name: &str, source: &str) {
        self.0.borrow_mut().insert(name.into(), source.into());
    }

    /// Adds what the line at fault tells, if that would be right in another Lua.
    pub fn explain(&self, mut error: Error, is_syntax: bool) -> Error {
        let sources = self.0.borrow();
        let source = error.location.file.as_ref().and_then(|file| sources.get(file));
        let index = error.location.line.and_then(|line| line.checked_sub(1));
        let line = source.zip(index).and_then(|(source, index)| source.lines().nth(index as usize));
        let line = line.unwrap_or_default();
        let met_nil = ["attempt to index nil", "attempt to call a nil"]
            .iter()
            .any(|start| error.message.starts_with(start));
        if is_syntax {
            error.message += dialect_remark(line).unwrap_or_default();
        } else if let Some(name) = WITHHELD.iter().find(|name| met_nil && uses(line, name)) {
            error.message += &format!(
                "; the sandbox has no `{}`, as scripts cannot reach files, the clock or other code",
                name.trim_end_matches('.')
            );
        }
        error
    }

    /// Puts a mistake in a table down to the line of its key. The table starts about at `line` of `file`.
    pub fn at_key(&self, error: Error, file: &str, line: u32) -> Error {
        let sources = self.0.borrow();
        let key = error.location.pointer.as_deref().and_then(|pointer| pointer.rsplit('/').next());
        let found = sources.get(file).zip(key).and_then(|(source, key)| {
            let stating = (1..).zip(source.lines()).filter(|(_, text)| uses(text, key) && text.contains('='));
            stating
                .map(|(number, _)| number)
                .min_by_key(|number: &u32| (*number < line, number.abs_diff(line)))
        });
        error.outside_body().in_file(file, found.unwrap_or(line))
    }
}

/// The file and line of the running Lua code.
pub fn caller(lua: &Lua) -> Option<(String, u32)> {
    (0..8).find_map(|level| {
        let found = lua.inspect_stack(level, |frame| {
            Some((frame.source().short_src?.into_owned(), frame.current_line()? as u32))
        });
        found.flatten().filter(|(file, _)| file != GUARD)
    })
}

/// Puts an error down to the running Lua code.
pub fn at_caller(lua: &Lua, error: Error) -> Error {
    match caller(lua) {
        Some((file, line)) => error.in_file(&file, line),
        None => error,
    }
}

/// What a script raised. Luau puts `FILE:LINE: ` before a message, which is believed of `running` and the guard:
/// a script's own text may look like a place too, as "12:30: late" does.
pub fn raised(problem: &Value, running: Option<&str>) -> Error {
    match problem {
        Value::String(text) => {
            let text = text.to_string_lossy();
            let is_placed = running.is_none_or(|file| text.starts_with(file) || text.starts_with(GUARD));
            if is_placed { placed(&text) } else { Error::invalid(text) }
        }
        Value::Error(error) => (**error).clone().into(),
        Value::Integer(number) => Error::invalid(format!("error {number}")),
        Value::Number(number) => Error::invalid(format!("error {number}")),
        other => {
            Error::invalid(format!("an error was raised with a {} instead of a message", other.type_name()))
        }
    }
}

/// Reads one of Luau's messages, which may start `FILE:LINE: `.
pub fn placed(text: &str) -> Error {
    let parts = text.split_once(": ").and_then(|(place, message)| {
        let (file, line) = place.rsplit_once(':')?;
        Some(Error::invalid(message).in_file(file, line.parse().ok()?))
    });
    parts.unwrap_or_else(|| Error::invalid(text))
}

/// Whether a line has `name` as a word of its own, and not as a member of something.
fn uses(line: &str, name: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    line.match_indices(name).any(|(at, _)| {
        !line[..at].ends_with(|letter| is_word(letter) || letter == '.' || letter == ':')
            && (name.ends_with('.') || !line[at + name.len()..].starts_with(is_word))
    })
}

/// What to say about a line that would be right in Lua 5.4.
fn dialect_remark(line: &str) -> Option<&'static str> {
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

impl From<mlua::Error> for Error {
    fn from(error: mlua::Error) -> Self {
        match error {
            mlua::Error::CallbackError { cause, .. } => (*cause).clone().into(),
            mlua::Error::ExternalError(cause) => {
                cause.downcast_ref().cloned().unwrap_or_else(|| Self::invalid(cause.to_string()))
            }
            mlua::Error::SyntaxError { message, .. }
            | mlua::Error::RuntimeError(message)
            | mlua::Error::MemoryError(message) => {
                placed(message.split("\nstack traceback:").next().unwrap_or_default())
            }
            other => Self::invalid(other.to_string().replace('\n', " ")),
        }
    }
}

impl From<Error> for mlua::Error {
    fn from(error: Error) -> Self {
        Self::external(error)
    }
}
