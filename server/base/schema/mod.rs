//! The subset of JSON Schema that [`super::declare`] generates, and ways to read it.

mod pairs;
mod tidy;
mod validate;
mod wording;

pub use pairs::from_pairs;
use serde_json::Value;
pub use tidy::tidy;
pub use validate::conform;
pub use wording::shown;

use super::Object;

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

fn allows(schema: &Value, name: &str) -> bool {
    list(&schema["type"]).any(|allowed| allowed == name)
        || list(&schema["anyOf"]).any(|option| allows(option, name))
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
