//! Checks JSON against a schema.
//!
//! A general validator says that a value failed; this one knows our subset of JSON Schema and so
//! can name the key, the refused value, the allowed values and the nearest valid name.

use serde_json::Value;

use super::wording::{expectation, refusal};
use super::{Modes, allows, list, properties};
use crate::base::{Error, Object, Result, declare, names};

/// Validates `value`, and puts it in the form that serde reads: without null keys, with each
/// mode's tag stated, and with Lua's whole numbers and empty tables given their expected type.
pub fn conform(value: &mut Value, schema: &Value) -> Result<()> {
    check(value, schema, "")
}

fn check(value: &mut Value, schema: &Value, path: &str) -> Result<()> {
    if let Some(options) = schema["anyOf"].as_array() {
        return check_alternatives(value, schema, options, path);
    }
    coerce(value, schema);
    if !has_type(value, schema) || schema["enum"].as_array().is_some_and(|names| !names.contains(value)) {
        return Err(refusal(value, schema, path));
    }
    let bound = |key: &str| schema[key].as_f64();
    let within = |count: f64, least, most| {
        bound(least).is_none_or(|least| count >= least) && bound(most).is_none_or(|most| count <= most)
    };
    let fits = match value {
        Value::Number(number) => number.as_f64().is_some_and(|number| {
            within(number, "minimum", "maximum")
                && bound("exclusiveMinimum").is_none_or(|least| number > least)
        }),
        Value::String(text) if schema["format"] == "color" => {
            text.len() < 256 && csscolorparser::parse(text).is_ok()
        }
        Value::String(text) if schema["pattern"] == names::PATTERN => names::is_valid(text),
        Value::String(text) => within(text.chars().count() as f64, "minLength", "maxLength"),
        Value::Array(items) if within(items.len() as f64, "minItems", "maxItems") => {
            for (index, item) in items.iter_mut().enumerate() {
                let item_schema = schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
                check(item, item_schema, &format!("{path}[{index}]")).map_err(|error| error.at(index))?;
            }
            true
        }
        Value::Array(_) => false,
        Value::Object(object) => return check_object(object, schema, path),
        Value::Null | Value::Bool(_) => true,
    };
    if fits { Ok(()) } else { Err(refusal(value, schema, path)) }
}

fn check_alternatives(value: &mut Value, schema: &Value, options: &[Value], path: &str) -> Result<()> {
    let mut near_misses = Vec::new();
    for option in options {
        let mut tried = value.clone();
        match check(&mut tried, option, path) {
            Ok(()) => {
                *value = tried;
                return Ok(());
            }
            Err(error) if has_type(&tried, option) => near_misses.push((shares_keys(value, option), error)),
            Err(_) => {}
        }
    }
    // The alternative that the user evidently meant explains the mistake best.
    if near_misses.len() > 1 {
        near_misses.retain(|(shares_keys, _)| *shares_keys);
    }
    Err(near_misses.into_iter().next().map_or_else(|| refusal(value, schema, path), |(_, error)| error))
}

fn check_object(object: &mut Object, schema: &Value, path: &str) -> Result<()> {
    let child = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    let mut parts = vec![schema];
    let mut in_mode = String::new();
    if let Some(modes) = Modes::of(schema) {
        let Some(variant) = modes.pick(object) else {
            let names: Vec<_> = modes.variants.iter().map(|variant| modes.name(variant)).collect();
            return Err(refusal(
                &object[modes.tag],
                &serde_json::json!({ "enum": names }),
                &child(modes.tag),
            )
            .at(modes.tag));
        };
        object.insert(modes.tag.to_owned(), modes.name(variant).into());
        in_mode = format!(" for {} `{}`", modes.tag, modes.name(variant));
        parts.push(variant);
    }
    let known = || parts.iter().flat_map(|part| properties(part));
    let closed = schema["additionalProperties"] == false || schema["unevaluatedProperties"] == false;
    for (key, value) in object.iter_mut() {
        match known().find(|(name, _)| *name == key) {
            None if closed => {
                let choices = names::choices(key, known().map(|(name, _)| name));
                return Err(Error::invalid(format!(
                    "unknown key {}{in_mode}{choices}",
                    names::quoted(&child(key))
                ))
                .at(key));
            }
            _ if value.is_null() => {}
            Some((_, property)) => check(value, property, &child(key)).map_err(|error| error.at(key))?,
            None if schema["additionalProperties"].is_object() => {
                check(value, &schema["additionalProperties"], &child(key)).map_err(|error| error.at(key))?
            }
            None => {}
        }
    }
    if known().next().is_some() {
        // A null under a key of a flattened map is for whoever reads that map.
        object.retain(|key, value| !value.is_null() || known().all(|(name, _)| name != key));
    }
    let required = |name: &str| parts.iter().any(|part| list(&part["required"]).any(|key| key == name));
    match known().find(|(name, _)| required(name) && !object.contains_key(*name)) {
        Some((name, property)) => {
            Err(Error::invalid(format!("`{}` is missing; give {}", child(name), expectation(property)))
                .at(name))
        }
        None => Ok(()),
    }
}

fn coerce(value: &mut Value, schema: &Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            *value = number.as_f64().map_or(Value::Null, declare::number)
        }
        Value::Object(object) if object.is_empty() && allows(schema, "array") => {
            *value = Value::Array(Vec::new())
        }
        // A pointer's `from` is written so.
        Value::Object(point) if point.len() == 2 && allows(schema, "array") && schema["maxItems"] == 2 => {
            if let Some((x, y)) = point.get("x").zip(point.get("y")) {
                *value = vec![x.clone(), y.clone()].into();
            }
        }
        _ => {}
    }
}

fn has_type(value: &Value, schema: &Value) -> bool {
    schema.get("type").is_none()
        || match value {
            Value::Null => allows(schema, "null"),
            Value::Bool(_) => allows(schema, "boolean"),
            Value::Number(number) => {
                allows(schema, "number") || (allows(schema, "integer") && !number.is_f64())
            }
            Value::String(_) => allows(schema, "string"),
            Value::Array(_) => allows(schema, "array"),
            Value::Object(_) => allows(schema, "object"),
        }
}

fn shares_keys(value: &Value, schema: &Value) -> bool {
    properties(schema).any(|(name, _)| value.get(name).is_some())
}
