//! `scene.state` outside a VM, for reloads and snapshots. `docs/saving.md` describes the format.
//!
//! JSON would lose number keys, infinities and shared or cyclic tables, and can be far larger than
//! the state. So the tables are listed flat and refer to each other by index, and nothing is there twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::c_void;

use bytes::Bytes;
use mlua::{Lua, Table, Value, Vector};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::base::{Error, Result, budget};

/// A string up to this long is written out each time, which takes no more than its slot in a table.
const SHORT: usize = 14;

/// For each table, `scene.state` first: a key and a value by turns, then [`Item::End`].
#[derive(Clone, Default)]
pub struct PlainTables(pub Bytes);

/// The order of these is part of the snapshot format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Item<'a> {
    End,
    /// As a key: 1, and then one more than the last such key of the table.
    Next,
    Boolean(bool),
    Number(f64),
    Text(&'a [u8]),
    Buffer(&'a [u8]),
    /// A buffer or long string that has come before, by its place among those.
    Same(u32),
    Table(u32),
    Vector([f32; 3]),
}

/// Lua values are kept in Lua tables here, since Rust can hold only so many at once.
struct Encoder {
    bytes: Vec<u8>,
    tables: Table,
    table_numbers: HashMap<*const c_void, u32>,
    shared_numbers: HashMap<*const c_void, u32>,
}

impl PlainTables {
    /// Copies the plain data, and says whether that was all: functions and the like are left out.
    pub fn of(lua: &Lua, root: &Table) -> Result<(Self, bool)> {
        let tables = lua.create_sequence_from([root])?;
        let table_numbers = HashMap::from([(root.to_pointer(), 0)]);
        let mut encoder =
            Encoder { bytes: Vec::new(), tables, table_numbers, shared_numbers: HashMap::new() };
        let (mut done, mut is_whole) = (0, true);
        while done < encoder.table_numbers.len() {
            done += 1;
            let mut next = 1.0;
            encoder.tables.raw_get::<Table>(done)?.for_each(|key: Value, value: Value| {
                if !(is_plain(&key) && is_plain(&value)) {
                    is_whole = false;
                    return Ok(());
                }
                if number(&key) == Some(next) {
                    next += 1.0;
                    push(&mut encoder.bytes, Item::Next);
                } else {
                    encoder.add(key)?;
                }
                encoder.add(value)
            })?;
            push(&mut encoder.bytes, Item::End);
        }
        Ok((Self(budget::counted(encoder.bytes)), is_whole))
    }

    /// `make_room` is asked before anything is added to the VM, with about how many bytes that is.
    pub fn to_table(&self, lua: &Lua, make_room: impl Fn(usize) -> Result<()>) -> Result<Table> {
        // Each is made with just the room that it needs, so it is no larger than the one that was saved.
        let (tables, shared) = (lua.create_table()?, lua.create_table()?);
        let (mut rest, mut count) = (&*self.0, 0);
        while !rest.is_empty() {
            let (listed, keyed) = shape(&mut rest)?;
            make_room(16 * listed + 32 * keyed)?;
            count += 1;
            tables.raw_set(count, lua.create_table_with_capacity(listed, keyed)?)?;
        }
        let value = |item: Item| -> Result<Value> {
            if let Item::Text(bytes) | Item::Buffer(bytes) = item {
                make_room(bytes.len())?;
            }
            let value = match item {
                Item::Boolean(value) => Value::Boolean(value),
                Item::Number(value) => Value::Number(value),
                Item::Vector([x, y, z]) => Value::Vector(Vector::new(x, y, z)),
                Item::Text(text) => Value::String(lua.create_string(text)?),
                Item::Buffer(bytes) => Value::Buffer(lua.create_buffer(bytes)?),
                Item::Same(index) => shared.raw_get(u64::from(index) + 1)?,
                Item::Table(index) => tables.raw_get(u64::from(index) + 1)?,
                Item::End | Item::Next => return Err(damaged("a key has no value")),
            };
            if matches!(item, Item::Buffer(_)) || matches!(item, Item::Text(text) if text.len() > SHORT) {
                shared.raw_push(&value)?;
            }
            Ok(value)
        };
        rest = &self.0;
        for index in 1..=count {
            let (table, mut listed) = (tables.raw_get::<Table>(index)?, 0);
            while let Some((key, entry)) = take_entry(&mut rest)? {
                listed += u32::from(key == Item::Next);
                let key = if key == Item::Next { Value::Number(listed.into()) } else { value(key)? };
                table.raw_set(key, value(entry)?)?;
            }
        }
        Ok(if count == 0 { lua.create_table()? } else { tables.raw_get(1)? })
    }

    /// Reads the JSON of format 1: for each table, a list of `[key, value]`.
    pub fn from_format_1(json: &RawValue) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Plain {
            Boolean(bool),
            Number(f64),
            Text(String),
            Table { table: u32 },
            NotFinite { bits: u64 },
            Bytes { bytes: Vec<u8> },
        }
        let mut bytes = Vec::new();
        for table in serde_json::from_str::<Vec<&RawValue>>(json.get()).map_err(damaged)? {
            for entry in serde_json::from_str::<Vec<&RawValue>>(table.get()).map_err(damaged)? {
                for plain in &serde_json::from_str::<[Plain; 2]>(entry.get()).map_err(damaged)? {
                    let item = match plain {
                        Plain::Boolean(value) => Item::Boolean(*value),
                        Plain::Number(value) => Item::Number(*value),
                        Plain::NotFinite { bits } => Item::Number(f64::from_bits(*bits)),
                        Plain::Text(text) => Item::Text(text.as_bytes()),
                        Plain::Bytes { bytes } => Item::Text(bytes),
                        Plain::Table { table } => Item::Table(*table),
                    };
                    push(&mut bytes, item);
                }
            }
            push(&mut bytes, Item::End);
        }
        Ok(Self(bytes.into()))
    }
}

impl Encoder {
    fn add(&mut self, value: Value) -> mlua::Result<()> {
        if value.is_buffer() || value.as_string().is_some_and(|text| text.as_bytes().len() > SHORT) {
            let next = self.shared_numbers.len() as u32;
            let index = *self.shared_numbers.entry(value.to_pointer()).or_insert(next);
            if index < next {
                push(&mut self.bytes, Item::Same(index));
                return Ok(());
            }
        }
        match value {
            Value::Boolean(value) => push(&mut self.bytes, Item::Boolean(value)),
            Value::Vector(vector) => {
                push(&mut self.bytes, Item::Vector([vector.x(), vector.y(), vector.z()]))
            }
            Value::String(text) => push(&mut self.bytes, Item::Text(&text.as_bytes())),
            Value::Buffer(buffer) => push(&mut self.bytes, Item::Buffer(&buffer.to_vec())),
            Value::Table(table) => {
                let next = self.table_numbers.len() as u32;
                let index = match self.table_numbers.entry(table.to_pointer()) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => self.tables.raw_push(table).map(|()| *new.insert(next))?,
                };
                push(&mut self.bytes, Item::Table(index));
            }
            other => push(&mut self.bytes, Item::Number(number(&other).unwrap_or_default())),
        }
        Ok(())
    }
}

fn is_plain(value: &Value) -> bool {
    number(value).is_some()
        || matches!(
            value,
            Value::Boolean(_) | Value::String(_) | Value::Table(_) | Value::Vector(_) | Value::Buffer(_)
        )
}

fn number(value: &Value) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|whole| whole as f64))
}

fn push(bytes: &mut Vec<u8>, item: Item) {
    *bytes = postcard::to_extend(&item, std::mem::take(bytes)).expect("a vector takes any number of bytes");
}

/// The next key and value of a table, unless it ends.
fn take_entry<'a>(rest: &mut &'a [u8]) -> Result<Option<(Item<'a>, Item<'a>)>> {
    let mut take = || {
        let (item, after) = postcard::take_from_bytes::<Item>(rest).map_err(damaged)?;
        *rest = after;
        Ok::<_, Error>(item)
    };
    let key = take()?;
    if key == Item::End { Ok(None) } else { Ok(Some((key, take()?))) }
}

/// Passes over a table, and says how many slots its list needs and how many other keys it has.
fn shape(rest: &mut &[u8]) -> Result<(usize, usize)> {
    let (mut entries, mut in_order, mut indices, mut highest) = (0, 0, 0, 0);
    while let Some((key, _)) = take_entry(rest)? {
        entries += 1;
        let index = match key {
            Item::Next => in_order + 1,
            Item::Number(key) if key >= 1.0 && key.fract() == 0.0 => key as usize,
            _ => continue,
        };
        in_order += usize::from(index == in_order + 1);
        (indices, highest) = (indices + 1, highest.max(index));
    }
    Ok(if highest / 2 < indices { (highest, entries - indices) } else { (in_order, entries - in_order) })
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::unreadable(format!("the saved scene.state is damaged: {cause}"))
}
