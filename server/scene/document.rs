//! The scene document, and the checked description of a scene that is made from it.

use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use smart_default::SmartDefault;

use crate::base::{Error, Limits, Object, Result, declare, limits, names};
use crate::layers::{self, KINDS, KindInfo};

/// One running simulation: a size, a clock, a stack of layers and an optional script.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Document {
    /// Its name in URLs; generated if not given.
    #[schemars(regex(pattern = names::PATTERN))]
    pub id: Option<String>,
    #[serde(flatten)]
    pub settings: Settings,
    /// Drawn first to last.
    pub layers: Vec<Object>,
    /// Lua source.
    pub script: Option<String>,
    /// A preset to use as the script.
    pub preset: Option<String>,
    /// Ignored on input.
    pub status: Value,
}

/// The scene's own parameters.
#[derive(Clone, PartialEq, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// Width and height in scene pixels. Changing it restarts the layers that it affects.
    #[default([960, 540])]
    #[schemars(inner(range(min = 1)))]
    pub size: [u32; 2],
    /// Ticks per second of scene time. Changing it restarts the scene.
    #[default = 60.0]
    #[schemars(range(min = 0.01))]
    pub tick_rate: f64,
    /// Decides everything random. Changing it restarts the scene.
    pub seed: u64,
    /// Whether the clock runs by itself, in real time.
    #[default = true]
    pub running: bool,
    /// Seconds with no viewer and no request after which the scene is deleted.
    #[schemars(range(max = 1e9), extend("exclusiveMinimum" = 0))]
    pub ttl: Option<f64>,
    /// Scene seconds per real second. It changes no tick.
    #[default = 1.0]
    #[schemars(range(min = 0.01, max = 100), extend("x-slider" = [0.05, 4]))]
    pub time_scale: f64,
    /// Whether the view token may send pointer events, or only watch.
    #[default = true]
    pub touch: bool,
    /// Scene seconds after which a handler, timer or effect that was switched off is tried again.
    #[schemars(range(min = 0, max = 1e9))]
    pub retry: Option<f64>,
    /// Seconds after which all chance repeats, so that a scene which forgets its past becomes a loop.
    #[schemars(range(max = 1e9), extend("exclusiveMinimum" = 0))]
    pub period: Option<f64>,
    /// Whether TUIO cursors are its pointers, on a server that listens for OSC.
    pub tuio: bool,
    /// The values of the script's controls, by name. `status.controls` describes them.
    pub controls: Object,
}

impl Settings {
    /// These settings after a merge patch.
    pub fn patched(&self, patch: Object) -> Result<Self> {
        let mut values = declare::to_object(self);
        declare::merge(&mut values, patch);
        let settings: Self = declare::parse(values.into())?;
        settings.check().map(|()| settings)
    }

    pub fn check(&self) -> Result<()> {
        limits().check_size("`size`", self.size.map(u64::from)).map_err(|error| error.at("size"))?;
        Limits::check("`tick_rate`", self.tick_rate, limits().tick_rate.into(), "--max-tick-rate")
            .map_err(|error| error.at("tick_rate"))
    }

    /// Whether going from these settings to `next` restarts the scene.
    pub fn restarts(&self, next: &Blueprint) -> bool {
        next.restarts || (self.tick_rate, self.seed) != (next.settings.tick_rate, next.settings.seed)
    }

    pub fn retry_ticks(&self) -> Option<u64> {
        self.retry.map(|seconds| self.whole_ticks(seconds))
    }

    pub fn period_ticks(&self) -> Option<u64> {
        self.period.map(|seconds| self.whole_ticks(seconds))
    }

    fn whole_ticks(&self, seconds: f64) -> u64 {
        (seconds * self.tick_rate).round().max(1.0) as u64
    }
}

/// What a scene should be. Every change to a scene is a new one of these, applied whole.
#[derive(Clone, Default)]
pub struct Blueprint {
    pub settings: Settings,
    pub layers: Vec<LayerSpec>,
    /// Whether the scene starts afresh even with the same settings.
    pub restarts: bool,
}

impl Blueprint {
    /// Its part of a scene document.
    pub fn to_object(&self) -> Object {
        let mut document = declare::to_object(&self.settings);
        document.insert("layers".into(), self.layers.iter().map(LayerSpec::to_object).collect());
        document
    }

    pub fn index(&self, layer: &str) -> Result<usize> {
        let unknown = || names::unknown("layer", layer, self.layers.iter().map(|spec| &spec.name));
        self.layers.iter().position(|spec| spec.name == layer).ok_or_else(unknown)
    }

    pub fn layer(&self, name: &str) -> Option<&LayerSpec> {
        self.layers.iter().find(|spec| spec.name == name)
    }
}

#[derive(Clone)]
pub struct LayerSpec {
    pub kind: &'static KindInfo,
    pub name: String,
    pub visible: bool,
    /// Shared with the scene for as long as it is unchanged, which is how the scene can tell.
    pub params: Arc<Object>,
}

/// The keys that layers of every kind have, besides `kind`.
#[derive(SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Common {
    /// Its name in URLs and scripts; by default its kind.
    #[schemars(regex(pattern = names::PATTERN))]
    name: Option<String>,
    /// Whether it is drawn. A hidden layer still moves.
    #[default = true]
    visible: bool,
    /// Ignored on input.
    status: Value,
}

/// The JSON Schema of a whole layer of one kind.
pub fn layer_schema(kind: &KindInfo) -> &'static Value {
    static SCHEMAS: LazyLock<Object> = LazyLock::new(|| {
        let whole = |kind: &KindInfo| {
            let mut schema = kind.params.clone();
            let mut properties =
                Object::from_iter([("kind".into(), json!({ "type": "string", "enum": [kind.name] }))]);
            for part in [declare::schema::<Common>(), kind.params] {
                properties.extend(part["properties"].as_object().cloned().unwrap_or_default());
            }
            (schema["properties"], schema["required"]) = (properties.into(), json!(["kind"]));
            (kind.name.to_owned(), schema)
        };
        KINDS.iter().map(whole).collect()
    });
    &SCHEMAS[kind.name]
}

impl LayerSpec {
    /// Reads one layer of a document.
    pub fn parse(layer: Object) -> Result<Self> {
        let Some(kind) = layer.get("kind").and_then(Value::as_str) else {
            return Err(Error::invalid(format!(
                "a layer needs a `kind`{}",
                names::choices("", KINDS.iter().map(|kind| kind.name))
            ))
            .at("kind"));
        };
        let kind = layers::kind(kind).map_err(|error| error.at("kind"))?;
        let mut layer = Value::Object(layer);
        declare::conform(&mut layer, layer_schema(kind))?;
        let mut params = declare::object("a layer", layer)?;
        params.shift_remove("kind");
        let common =
            ["name", "visible", "status"].into_iter().filter_map(|key| params.shift_remove_entry(key));
        let Common { name, visible, .. } = declare::parse(Value::Object(common.collect()))?;
        Ok(Self { kind, name: name.unwrap_or_else(|| kind.name.into()), visible, params: params.into() })
    }

    /// Reads a document's list of layers.
    pub fn parse_all(layers: Vec<Object>) -> Result<Vec<Self>> {
        Limits::check("the number of `layers`", layers.len(), limits().layers, "--max-layers")
            .map_err(|error| error.at("layers"))?;
        let parse = |(index, layer)| {
            Self::parse(layer)
                .map_err(|error| error.within(format_args!("layers[{index}]")).at(index).at("layers"))
        };
        layers.into_iter().enumerate().map(parse).collect()
    }

    pub fn to_object(&self) -> Object {
        let common =
            [("kind", json!(self.kind.name)), ("name", json!(self.name)), ("visible", json!(self.visible))];
        common.into_iter().map(|(key, value)| (key.into(), value)).chain((*self.params).clone()).collect()
    }

    /// This layer after a merge patch.
    pub fn patched(&self, mut patch: Object) -> Result<Self> {
        let mut layer = self.to_object();
        for key in ["kind", "name"] {
            if let Some(other) =
                patch.shift_remove(key).filter(|value| !value.is_null() && *value != layer[key])
            {
                let detail = format!(
                    "a layer's `{key}` cannot change from {} to {other}; remove it and add another",
                    layer[key]
                );
                return Err(Error::invalid(names::shortened(&detail, 240)).at(key));
            }
        }
        if patch.is_empty() {
            return Ok(self.clone());
        }
        self.kind.patch(&mut layer, patch);
        Self::parse(layer)
    }
}
