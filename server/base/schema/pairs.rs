//! Reads query strings and command-line settings by a schema.

use serde_json::Value;

use super::{Modes, allows, properties};
use crate::base::{Object, declare};

/// Turns `key=value` texts into the JSON that `schema` expects. What does not parse stays text, for
/// [`super::conform`] to refuse.
pub fn from_pairs(pairs: impl IntoIterator<Item = (String, String)>, schema: &Value) -> Value {
    fn typed(text: &str, schema: &Value) -> Value {
        let number = text.trim().parse::<u64>().map(Value::from).or(text.trim().parse().map(declare::number));
        match (text, number) {
            ("true" | "1" | "", _) if allows(schema, "boolean") => true.into(),
            ("false" | "0", _) if allows(schema, "boolean") => false.into(),
            (_, Ok(number))
                if !number.is_null() && (allows(schema, "number") || allows(schema, "integer")) =>
            {
                number
            }
            _ if allows(schema, "array") => {
                text.split(',').map(|item| typed(item, &serde_json::json!({ "type": "number" }))).collect()
            }
            _ => text.into(),
        }
    }
    let mut object: Object = pairs.into_iter().map(|(key, text)| (key, text.into())).collect();
    let variant = Modes::of(schema).and_then(|modes| modes.pick(&object));
    for (name, property) in properties(schema).chain(variant.into_iter().flat_map(properties)) {
        if let Some(value) = object.get_mut(name) {
            *value = typed(value.as_str().unwrap_or_default(), property);
        }
    }
    object.into()
}
