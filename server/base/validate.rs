//! Checks JSON against the schemas of [`super::declare`].
//!
//! A general validator says that a value failed; this one knows our subset of JSON Schema and so
//! can name the key, the refused value, the allowed values and the nearest valid name.

use serde_json::Value;

use super::{Error, Object, Result, declare, names};

/// Validates `value`, and puts it in the form that serde reads: without null keys, with each
/// mode's tag stated, and with Lua's whole numbers and empty tables given their expected type.
pub fn conform(value: &mut Value, schema: &Value) -> Result<()> {
    check(value, schema, "")
}

/// The alternatives of an object whose keys depend on one of them, its tag.
pub struct Modes<'a> {
    pub tag: &'a str,
    /// The first is the default.
    pub variants: &'a [Value],
}

impl<'a> Modes<'a> {
    pub fn of(schema: &'a Value) -> Option<Self> {
        let variants = schema["oneOf"].as_array()?;
        let (tag, _) = properties(variants.first()?).find(|(_, property)| property.get("const").is_some())?;
        Some(Self { tag, variants })
    }

    pub fn name(&self, variant: &'a Value) -> &'a str {
        variant["properties"][self.tag]["const"].as_str().unwrap_or_default()
    }

    /// The variant that an object's tag picks.
    pub fn pick(&self, object: &Object) -> Option<&'a Value> {
        match object.get(self.tag).filter(|name| !name.is_null()) {
            Some(name) => self.variants.iter().find(|variant| name == self.name(variant)),
            None => self.variants.first(),
        }
    }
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
                check(item, item_schema, &format!("{path}[{index}]"))?;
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
            ));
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
                )));
            }
            _ if value.is_null() => {}
            Some((_, property)) => check(value, property, &child(key))?,
            None if schema["additionalProperties"].is_object() => {
                check(value, &schema["additionalProperties"], &child(key))?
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
            Err(Error::invalid(format!("`{}` is missing; give {}", child(name), expectation(property))))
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

fn allows(schema: &Value, name: &str) -> bool {
    list(&schema["type"]).any(|allowed| allowed == name)
        || list(&schema["anyOf"]).any(|option| allows(option, name))
}

fn shares_keys(value: &Value, schema: &Value) -> bool {
    properties(schema).any(|(name, _)| value.get(name).is_some())
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// The items of a list, a lone value as one item, or nothing for null.
fn list(value: &Value) -> std::slice::Iter<'_, Value> {
    match value {
        Value::Array(items) => items.iter(),
        Value::Null => [].iter(),
        one => std::slice::from_ref(one).iter(),
    }
}

fn refusal(value: &Value, schema: &Value, path: &str) -> Error {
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
fn expectation(schema: &Value) -> String {
    if let Some(options) = schema["anyOf"].as_array() {
        let options = options.iter().filter(|option| option["type"] != "null");
        return options.map(expectation).collect::<Vec<_>>().join(", or ");
    }
    if let Some(names) = schema["enum"].as_array() {
        return format!("one of {}", names.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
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

/// Turns `key=value` texts into the JSON that `schema` expects. What does not parse stays text, for
/// [`conform`] to refuse.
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

/// Brings a generated schema into our subset: objects are closed, enums are plain lists of names,
/// integers state their bounds, and descriptions are one line.
pub fn tidy(schema: &mut Value) {
    tidy_within(schema, false);
}

fn tidy_within(schema: &mut Value, is_variant: bool) {
    let tag = Modes::of(schema).map(|modes| modes.tag.to_owned());
    let has_modes = tag.is_some();
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.shift_remove("title");
    if let Some(Value::String(text)) = keywords.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    if !has_modes && let Some(Value::Array(variants)) = keywords.shift_remove("oneOf") {
        if variants.iter().all(|variant| variant["type"] == "string") {
            let names =
                variants.iter().flat_map(|variant| list(&variant["const"]).chain(list(&variant["enum"])));
            keywords.insert("type".into(), "string".into());
            keywords.insert("enum".into(), names.cloned().collect());
        } else {
            keywords.insert("anyOf".into(), variants.into());
        }
    }
    match keywords.get("format").and_then(Value::as_str) {
        Some("uint32") => drop(keywords.entry("maximum").or_insert(u32::MAX.into())),
        Some("double" | "float") => drop(keywords.shift_remove("format")),
        _ => {}
    }
    let is_object = keywords.get("type").is_some_and(|types| list(types).any(|name| name == "object"));
    if has_modes {
        keywords.insert("type".into(), "object".into());
        keywords.insert("unevaluatedProperties".into(), false.into());
        // The first mode is the default, so it need not be named.
        if let Some(Value::Array(required)) = keywords["oneOf"][0].get_mut("required") {
            required.retain(|key| key.as_str() != tag.as_deref());
        }
    } else if is_object && !is_variant {
        keywords.entry("additionalProperties").or_insert(false.into());
    }
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(inner)) => inner.values_mut().for_each(tidy),
            ("anyOf" | "prefixItems", Value::Array(inner)) => inner.iter_mut().for_each(tidy),
            ("oneOf", Value::Array(inner)) => inner.iter_mut().for_each(|variant| tidy_within(variant, true)),
            ("items" | "additionalProperties", inner) => tidy(inner),
            _ => {}
        }
    }
}
