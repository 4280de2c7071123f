//! The sliders, switches and choices that a script declares, and the values that they may have.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::{Error, Object, Result, declare};

/// The document's key for their values.
pub const KEY: &str = "controls";

/// A switch if its default is a boolean, a choice if it has `choices`, and otherwise a slider.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Control {
    /// Its key in the document's `controls`.
    #[schemars(length(min = 1, max = 64))]
    pub name: String,
    pub default: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 256))]
    choices: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1000))]
    description: Option<String>,
    /// Whether the view token may change it.
    pub public: bool,
}

impl Control {
    pub fn declare(name: &str, mut options: Object) -> Result<Self> {
        options.insert("name".into(), name.into());
        let mut control: Self = declare::parse(options.into())?;
        if control.default.is_null() {
            let first_choice = control.choices.iter().flatten().next().cloned();
            control.default = first_choice.or(control.min.map(declare::number)).unwrap_or_default();
        }
        let is_slider = control.choices.is_none() && control.default.is_number();
        let is_choice = |choice: &Value| choice.as_str().map_or(choice.is_number(), |text| text.len() <= 256);
        let problem = match &control {
            Self { choices: Some(choices), .. } if !choices.iter().all(is_choice) => {
                "each of its `choices` must be a number, or a string of up to 256 bytes"
            }
            Self { choices: None, default, .. } if !is_slider && !default.is_boolean() => {
                "give it a `default` that is a number or a boolean, or give it `choices`"
            }
            Self { min, max, .. } if !is_slider && min.or(*max).is_some() => {
                "only a slider has a `min` and a `max`"
            }
            Self { min: Some(min), max: Some(max), .. } if min >= max => "its `min` must be below its `max`",
            _ => {
                let schema = json!({ "properties": { "default": control.schema() } });
                return declare::conform(&mut json!({ "default": control.default }), &schema)
                    .map(|()| control);
            }
        };
        Err(Error::invalid(problem))
    }

    pub fn accepts(&self, value: &Value) -> bool {
        declare::conform(&mut value.clone(), &self.schema()).is_ok()
    }

    fn schema(&self) -> Value {
        match &self.choices {
            Some(choices) => json!({ "enum": choices }),
            None if self.default.is_boolean() => json!({ "type": "boolean" }),
            None => {
                let mut schema = json!({ "type": "number" });
                for (key, bound) in [("minimum", self.min), ("maximum", self.max)] {
                    bound.into_iter().for_each(|bound| schema[key] = declare::number(bound));
                }
                schema
            }
        }
    }
}

/// Checks `values`, and gives one for each control. One that is missing or null is the default.
pub fn complete(controls: &[Control], values: Object) -> Result<Object> {
    let each: Object = controls.iter().map(|control| (control.name.clone(), control.schema())).collect();
    let schema = json!({ "properties": { KEY: { "properties": each, "additionalProperties": false } } });
    let mut checked = json!({ KEY: values });
    declare::conform(&mut checked, &schema)?;
    let value = |control: &Control| checked[KEY].get(&control.name).unwrap_or(&control.default).clone();
    Ok(controls.iter().map(|control| (control.name.clone(), value(control))).collect())
}
