//! Parameters are declared once, on a struct; validation and every description derive from its schema.
//!
//! ```ignore
//! #[derive(Clone, PartialEq, SmartDefault, Serialize, Deserialize, JsonSchema)]
//! #[serde(default)]
//! struct Params {
//!     /// Pixels per second.
//!     #[default = 120.0]
//!     #[schemars(range(min = 0, max = 1e6))]
//!     speed: f64,
//! }
//! ```
//!
//! Unknown keys are refused unless the struct flattens a map. A flattened enum with a `tag` makes a
//! set of modes, of which the first is the default. A default that depends on other values is an
//! `Option`. Numbers are `f64`, so that they read back as they were written.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::BTreeMap;

use parking_lot::Mutex;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use super::schema::{Modes, conform, from_pairs};
use super::{Error, Object, Result, limits};

/// A type that is read from users' JSON.
pub trait Declared: DeserializeOwned + JsonSchema + 'static {}
impl<T: DeserializeOwned + JsonSchema + 'static> Declared for T {}

/// The self-contained JSON Schema of `T`.
pub fn schema<T: JsonSchema + 'static>() -> &'static Value {
    static SCHEMAS: Mutex<BTreeMap<TypeId, &'static Value>> = Mutex::new(BTreeMap::new());
    SCHEMAS.lock().entry(TypeId::of::<T>()).or_insert_with(|| {
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
        super::schema::tidy(&mut schema);
        whole_numbers(&mut schema);
        Box::leak(Box::new(schema))
    })
}

/// Validates `value` against the schema of `T` and reads it. Null stands for a default.
pub fn parse<T: Declared>(mut value: Value) -> Result<T> {
    conform(&mut value, schema::<T>())?;
    serde_json::from_value(value).map_err(|error| Error::invalid(error.to_string()))
}

/// Reads `key=value` pairs, as in a query string or on the command line. Each text becomes what
/// the schema expects there; a list is written with commas.
pub fn parse_pairs<T: Declared>(pairs: impl IntoIterator<Item = (String, String)>) -> Result<T> {
    parse(from_pairs(pairs, schema::<T>())).map_err(Error::outside_body)
}

/// The JSON form of one of our own values, with whole numbers written without a fraction.
pub fn to_json(value: &impl Serialize) -> Value {
    let mut json = serde_json::to_value(value).expect("our own types have string keys");
    whole_numbers(&mut json);
    json
}

/// One of our own values as JSON text.
pub fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our own types have string keys")
}

/// Like [`to_json`], for a struct.
pub fn to_object(value: &impl Serialize) -> Object {
    match to_json(value) {
        Value::Object(object) => object,
        _ => Object::new(),
    }
}

/// The memory to set aside for a user's JSON text: its tree, and a copy while that is checked.
pub fn parsing_bytes(json: &[u8]) -> u64 {
    2 * super::footprint::of_text(json)
}

/// Parses a user's JSON text. An empty one means `{}`.
pub fn read_json(bytes: &[u8]) -> Result<Value> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Ok(Object::new().into());
    }
    let too_deep = || {
        let limit = limits().nesting;
        Error::too_large(format!("the JSON nesting is deeper than the limit of {limit}"))
            .hint("--max-nesting")
    };
    let value = serde_json::from_slice(bytes).map_err(|error| match error.to_string() {
        message if message.starts_with("recursion limit") => too_deep(),
        message => {
            let mut refusal = Error::unreadable(format!("not valid JSON: {message}"));
            refusal.location.line = Some(error.line() as u32);
            refusal.at_column(error.column().max(1) as u32)
        }
    })?;
    if depth(&value) > limits().nesting { Err(too_deep()) } else { Ok(value) }
}

/// Refuses anything but a JSON object.
pub fn object(what: &str, value: Value) -> Result<Object> {
    match value {
        Value::Object(object) => Ok(object),
        other => {
            Err(Error::invalid(format!("{what} must be an object, not {}", super::schema::shown(&other))))
        }
    }
}

/// Applies a JSON merge patch (RFC 7396). Nulls are kept, since validation reads them as absent
/// but must still see a mistyped key.
pub fn merge(target: &mut Object, patch: Object) {
    for (key, value) in patch {
        match (target.get_mut(&key), value) {
            (Some(Value::Object(inner)), Value::Object(patch)) => merge(inner, patch),
            (_, value) => drop(target.insert(key, value)),
        }
    }
}

fn depth(value: &Value) -> u32 {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A JSON number, as an integer if it is one; null if it is not finite.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() <= 2f64.powi(53) { (value as i64).into() } else { value.into() }
}

fn whole_numbers(value: &mut Value) {
    match value {
        Value::Number(given) if given.is_f64() => *value = given.as_f64().map_or(Value::Null, number),
        Value::Array(items) => items.iter_mut().for_each(whole_numbers),
        Value::Object(entries) => entries.values_mut().for_each(whole_numbers),
        _ => {}
    }
}

/// The arguments of something that takes none.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Nothing {}

/// A CSS colour, kept as it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Color(String);

impl Color {
    pub fn new(css: &str) -> Self {
        Self(css.to_owned())
    }

    /// Red, green, blue and alpha from 0 to 1, in sRGB, with the colour multiplied by alpha.
    pub fn premultiplied(&self) -> [f32; 4] {
        let parsed = csscolorparser::parse(&self.0).map_or([0.0; 4], |color| color.to_array());
        let [red, green, blue, alpha] =
            parsed.map(|part| if part.is_nan() { 0.0 } else { part.clamp(0.0, 1.0) });
        [red * alpha, green * alpha, blue * alpha, alpha]
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "color" })
    }
}
