//! How much memory JSON takes as a tree of values, which is up to a hundred times its text.

use serde_json::Value;

const VALUE: u64 = size_of::<Value>() as u64;
/// A key with its hash and its place in the index, besides its value.
const KEY: u64 = 72;
/// The least that a list or a map allocates is room for four.
const LIST: u64 = 4 * VALUE;
const MAP: u64 = 4 * (VALUE + KEY);

/// Of the tree that this text would be parsed into, without parsing it.
pub fn of_text(json: &[u8]) -> u64 {
    let (mut bytes, mut in_string, mut escaped) = (json.len() as u64, false, false);
    for &byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'"' => in_string = !in_string,
            _ if in_string => escaped = byte == b'\\',
            b',' => bytes += VALUE,
            b':' => bytes += KEY,
            b'[' => bytes += LIST,
            b'{' => bytes += MAP,
            _ => {}
        }
    }
    bytes
}

pub fn of_tree(value: &Value) -> u64 {
    of_node(value)
        + match value {
            Value::Array(items) => items.iter().map(of_tree).sum(),
            Value::Object(entries) => entries.values().map(of_tree).sum(),
            _ => 0,
        }
}

/// Of one value, without those inside it.
pub fn of_node(value: &Value) -> u64 {
    VALUE
        + match value {
            Value::String(text) => text.len() as u64,
            Value::Array(_) => LIST,
            Value::Object(entries) => MAP + entries.keys().map(|key| KEY + key.len() as u64).sum::<u64>(),
            _ => 0,
        }
}
