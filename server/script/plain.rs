//! `scene.state` outside a VM, for reloads and snapshots.
//!
//! JSON alone would lose number keys, infinities and shared or cyclic tables, so the tables are
//! listed flat and refer to each other by index.

use std::collections::HashMap;

use mlua::{Lua, Table, Value};
use serde::{Deserialize, Serialize};

use crate::base::limits;

/// The key and value pairs of each table, `scene.state` first. It is part of the snapshot format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PlainTables(Vec<Vec<(Plain, Plain)>>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Plain {
    Boolean(bool),
    Number(f64),
    Text(String),
    Table {
        table: usize,
    },
    /// An infinity or NaN, by its bits.
    NotFinite {
        bits: u64,
    },
    /// A string that is not UTF-8.
    Bytes {
        bytes: Vec<u8>,
    },
}

impl PlainTables {
    /// Copies the plain data, and says whether that was all. Functions and the like are left out,
    /// and so is whatever would make the copy larger than a script may be.
    pub fn of(root: &Table) -> (Self, bool) {
        let mut found = vec![root.clone()];
        let mut indices = HashMap::from([(root.to_pointer(), 0)]);
        let (mut tables, mut room, mut whole) = (Vec::new(), limits().script_memory, true);
        while let Some(table) =
            found.get_mut(tables.len()).map(|table| std::mem::replace(table, root.clone()))
        {
            let mut plain = |value: Value| {
                let bytes = size_of::<Plain>() + value.as_string().map_or(0, |text| text.as_bytes().len());
                room = room.checked_sub(bytes as u64)?;
                Some(match value {
                    Value::Boolean(value) => Plain::Boolean(value),
                    Value::Integer(value) => Plain::Number(value as f64),
                    Value::Number(value) if value.is_finite() => Plain::Number(value),
                    Value::Number(value) => Plain::NotFinite { bits: value.to_bits() },
                    Value::String(text) => match String::from_utf8(text.as_bytes().to_vec()) {
                        Ok(text) => Plain::Text(text),
                        Err(error) => Plain::Bytes { bytes: error.into_bytes() },
                    },
                    Value::Table(inner) if found.len() < Self::MOST_TABLES => {
                        let table = *indices.entry(inner.to_pointer()).or_insert(found.len());
                        found.extend((table == found.len()).then_some(inner));
                        Plain::Table { table }
                    }
                    _ => return None,
                })
            };
            let entries = table.pairs::<Value, Value>().flatten().filter_map(|(key, value)| {
                let entry = plain(key).and_then(|key| Some((key, plain(value)?)));
                whole &= entry.is_some();
                entry
            });
            tables.push(entries.collect());
        }
        (Self(tables), whole)
    }

    /// Each table that Rust holds takes a slot of a Lua stack, which has a million.
    const MOST_TABLES: usize = 500_000;

    pub fn to_table(&self, lua: &Lua) -> mlua::Result<Table> {
        let count = self.0.len().clamp(1, Self::MOST_TABLES);
        let tables = (0..count).map(|_| lua.create_table()).collect::<mlua::Result<Vec<_>>>()?;
        let value = |plain: &Plain| match plain {
            Plain::Boolean(value) => Ok(Value::Boolean(*value)),
            Plain::Number(value) => Ok(Value::Number(*value)),
            Plain::NotFinite { bits } => Ok(Value::Number(f64::from_bits(*bits))),
            Plain::Text(text) => lua.create_string(text).map(Value::String),
            Plain::Bytes { bytes } => lua.create_string(bytes).map(Value::String),
            Plain::Table { table } => Ok(tables.get(*table).cloned().map_or(Value::Nil, Value::Table)),
        };
        for (table, entries) in tables.iter().zip(&self.0) {
            entries.iter().try_for_each(|(key, entry)| table.raw_set(value(key)?, value(entry)?))?;
        }
        Ok(tables[0].clone())
    }
}
