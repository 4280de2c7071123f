//! Lua values to and from JSON.

use mlua::{Lua, Table};
use serde_json::Value;

use crate::base::budget::Lease;
use crate::base::{Error, Object, Result, declare, footprint, limits, names};

/// The budget is asked each time that a value has grown by this much.
const UNCOUNTED_BYTES: u64 = 1 << 20;

/// Refuses what JSON cannot hold, naming its key. The depth and size are bounded, since a small
/// table may contain itself, or the same table many times over. `what` names the value itself.
pub fn from_lua(what: &str, value: &mlua::Value) -> Result<Value> {
    let mut room = Room { text_bytes: limits().body, tree_bytes: 0, lease: Lease::default() };
    convert(value, limits().nesting, &mut room).map_err(|(path, problem): Mistake| {
        let subject = if path.is_empty() { what.into() } else { names::quoted(path.trim_start_matches('.')) };
        Error { message: format!("{subject} {}", problem.message), ..problem }
    })
}

/// Like [`from_lua`], for a table of named values. Nil is an empty one.
pub fn object_from_lua(what: &str, value: &mlua::Value) -> Result<Object> {
    if value.is_nil() { Ok(Object::new()) } else { declare::object(what, from_lua(what, value)?) }
}

/// What a value may still take as text, and what it has taken as a tree.
struct Room {
    text_bytes: u64,
    tree_bytes: u64,
    lease: Lease,
}

/// A path, and the end of a sentence about what is there.
type Mistake = (String, Error);

fn convert(value: &mlua::Value, depth: u32, room: &mut Room) -> Result<Value, Mistake> {
    let problem = |text: String| (String::new(), Error::invalid(text));
    let past_limit = |text: &str, flag| (String::new(), Error::invalid(text).hint(flag));
    let bytes = value.as_string().map_or(0, |text| text.as_bytes().len()) as u64 + 4;
    room.text_bytes = room
        .text_bytes
        .checked_sub(bytes)
        .ok_or_else(|| past_limit("makes it larger than a JSON body may be", "--max-body"))?;
    let converted = match value {
        mlua::Value::Nil => Value::Null,
        mlua::Value::Boolean(value) => (*value).into(),
        mlua::Value::Integer(value) => (*value).into(),
        mlua::Value::Number(value) if value.is_finite() => declare::number(*value),
        mlua::Value::Number(value) => {
            return Err(problem(format!("cannot be {value}; it must be a finite number")));
        }
        mlua::Value::String(text) => text.to_string_lossy().into(),
        mlua::Value::Table(_) if depth == 0 => {
            return Err(past_limit("contains itself, or is nested too deeply", "--max-nesting"));
        }
        mlua::Value::Table(table) => convert_table(table, depth - 1, room)?,
        other => {
            return Err(problem(format!(
                "cannot be a {}; only numbers, strings, booleans and tables will do",
                other.type_name()
            )));
        }
    };
    room.tree_bytes += footprint::of_node(&converted);
    if room.tree_bytes > room.lease.bytes() + UNCOUNTED_BYTES {
        room.lease
            .resize(room.tree_bytes, "is too large: as JSON it")
            .map_err(|error| (String::new(), error))?;
    }
    Ok(converted)
}

fn convert_table(table: &Table, depth: u32, room: &mut Room) -> Result<Value, Mistake> {
    let length = table.raw_len();
    if length > 0 && table.pairs::<mlua::Value, mlua::Value>().count() == length {
        let item = |index: usize| {
            let item = table.raw_get(index).unwrap_or(mlua::Nil);
            convert(&item, depth, room).map_err(|(path, problem)| (format!("[{index}]{path}"), problem))
        };
        return (1..=length).map(item).collect();
    }
    let mut object = Object::new();
    for (key, value) in table.pairs::<mlua::Value, mlua::Value>().flatten() {
        let key = match convert(&key, 0, room) {
            Ok(Value::String(key)) => key,
            Ok(key) => key.to_string(),
            Err(_) => {
                return Err((
                    String::new(),
                    Error::invalid("has a key that is neither a string nor a number, or is too large"),
                ));
            }
        };
        let value =
            convert(&value, depth, room).map_err(|(path, problem)| (format!(".{key}{path}"), problem))?;
        object.insert(key, value);
    }
    // Lua's order of keys is arbitrary.
    object.sort_keys();
    Ok(object.into())
}

pub fn to_lua(lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
    Ok(match value {
        Value::Null => mlua::Nil,
        Value::Bool(value) => mlua::Value::Boolean(*value),
        Value::Number(number) => mlua::Value::Number(number.as_f64().unwrap_or_default()),
        Value::String(text) => mlua::Value::String(lua.create_string(text)?),
        Value::Array(items) => {
            let table = lua.create_table_with_capacity(items.len(), 0)?;
            (1..).zip(items).try_for_each(|(index, item)| table.raw_set(index, to_lua(lua, item)?))?;
            mlua::Value::Table(table)
        }
        Value::Object(entries) => {
            let table = lua.create_table_with_capacity(0, entries.len())?;
            entries.iter().try_for_each(|(key, value)| table.raw_set(key.as_str(), to_lua(lua, value)?))?;
            mlua::Value::Table(table)
        }
    })
}
