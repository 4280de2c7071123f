//! Says in words what a schema allows, and why a value was refused.

use serde_json::Value;

use super::{list, properties};
use crate::base::{Error, names};

pub fn refusal(value: &Value, schema: &Value, path: &str) -> Error {
    let subject = if path.is_empty() { "the value".to_owned() } else { names::quoted(path) };
    // The type's own bound is far past any limit, so it would mislead whoever is nowhere near it.
    let mut schema = schema.clone();
    if schema["maximum"] == u32::MAX && value.as_f64().is_none_or(|number| number < u32::MAX.into()) {
        schema.as_object_mut().map(|keywords| keywords.shift_remove("maximum"));
    }
    Error::invalid(match (value.as_str(), schema["enum"].as_array()) {
        (Some(name), Some(known)) => {
            format!(
                "{subject} cannot be {}{}",
                shown(value),
                names::choices(name, known.iter().filter_map(Value::as_str))
            )
        }
        _ => format!("{subject} cannot be {}; it must be {}", shown(value), expectation(&schema)),
    })
}

pub fn shown(value: &Value) -> String {
    names::shortened(&value.to_string(), 80)
}

/// What a schema allows, in words.
pub fn expectation(schema: &Value) -> String {
    if let Some(options) = schema["anyOf"].as_array() {
        let options = options.iter().filter(|option| option["type"] != "null");
        return options.map(expectation).collect::<Vec<_>>().join(", or ");
    }
    if let Some(names) = schema["enum"].as_array() {
        let names = names.iter().filter(|name| !name.is_null());
        let names = names.map(|name| name.as_str().map_or_else(|| name.to_string(), Into::into));
        return format!("one of {}", names.collect::<Vec<_>>().join(", "));
    }
    let range = match ["exclusiveMinimum", "minimum", "maximum"].map(|key| schema.get(key)) {
        [Some(least), _, Some(most)] => format!(" above {least} and up to {most}"),
        [Some(least), _, None] => format!(" above {least}"),
        [None, Some(least), Some(most)] => format!(" from {least} to {most}"),
        [None, Some(least), None] => format!(" of at least {least}"),
        [None, None, Some(most)] => format!(" of at most {most}"),
        [None, None, None] => String::new(),
    };
    match list(&schema["type"]).next().and_then(Value::as_str).unwrap_or_default() {
        "number" => format!("a number{range}"),
        "integer" => format!("a whole number{range}"),
        "boolean" => "true or false".into(),
        "string" if schema["format"] == "color" => "a CSS colour such as \"teal\" or \"#20608080\"".into(),
        "string" if schema["pattern"] == names::PATTERN => "1 to 64 letters, digits, `_` or `-`".into(),
        "string" => schema
            .get("maxLength")
            .map_or("a string".into(), |most| format!("a string of at most {most} characters")),
        "array" => {
            let count = match (schema.get("minItems"), schema.get("maxItems")) {
                (Some(least), Some(most)) if least == most => format!(" of {most}"),
                (least, Some(most)) => format!(" of {} to {most}", least.unwrap_or(&0.into())),
                _ => String::new(),
            };
            format!("a list{count}, each {}", expectation(&schema["items"]))
        }
        "object" if schema.get("properties").is_some() => {
            format!(
                "an object with {}",
                properties(schema).map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
            )
        }
        "object" => "an object".into(),
        _ => "a value".into(),
    }
}
