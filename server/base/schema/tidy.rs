//! Simplifies the schemas that `schemars` generates.

use serde_json::Value;

use super::{Modes, list};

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
