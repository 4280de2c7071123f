//! A scene's document as JSON text, in pieces that all its readers share.

use std::sync::Arc;

use bytes::Bytes;
use serde_json::{Value, json};

use super::Status;
use crate::base::{Object, Result, budget, declare, names};
use crate::scene::Settings;

/// All but the scene's status. As a tree it could take a hundred times as much.
pub struct DocumentText {
    pub settings: Settings,
    /// From the opening brace to where the layers begin.
    head: Bytes,
    layers: Vec<(String, Bytes)>,
    pub script: ScriptText,
}

#[derive(Clone, Default)]
pub struct ScriptText {
    pub source: Option<Arc<str>>,
    json: Option<Bytes>,
}

impl DocumentText {
    pub fn new(
        id: &str,
        settings: &Settings,
        layers: impl Iterator<Item = Object>,
        script: ScriptText,
    ) -> Self {
        let settings_text = declare::to_json(settings).to_string();
        let head =
            format!(r#"{{"id":{},{},"layers":["#, json!(id), &settings_text[1..settings_text.len() - 1]);
        let layer = |layer: Object| {
            let name = layer.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
            (name, budget::counted(declare::to_text(&layer)))
        };
        Self { settings: settings.clone(), head: head.into(), layers: layers.map(layer).collect(), script }
    }

    /// Of a scene that has not been built: as much as its saved document tells, with every key there.
    pub fn unbuilt(id: &str, mut saved: Object) -> Self {
        let layers = saved
            .shift_remove("layers")
            .and_then(|layers| serde_json::from_value::<Vec<Object>>(layers).ok());
        let layers = layers.into_iter().flatten().map(|mut layer| {
            layer.insert("status".into(), json!({ "fields": {} }));
            layer
        });
        let script =
            ScriptText::default().replaced_by(saved.get("script").and_then(Value::as_str).map(Into::into));
        Self::new(id, &serde_json::from_value(saved.into()).unwrap_or_default(), layers, script)
    }

    /// The whole document, when they are put end to end. A script may hold what its author would not show to all.
    pub fn pieces(&self, status: &Status, shows_script: bool) -> Vec<Bytes> {
        let layers = self.layers.iter().flat_map(|(_, layer)| [Bytes::from(","), layer.clone()]).skip(1);
        let script = self.script.json.clone().filter(|_| shows_script).unwrap_or("null".into());
        let end =
            [r#"],"script":"#.into(), script, format!(r#","status":{}}}"#, declare::to_json(status)).into()];
        [self.head.clone()].into_iter().chain(layers).chain(end).collect()
    }

    pub fn layer(&self, name: &str) -> Result<Bytes> {
        let unknown = || names::unknown("layer", name, self.layers.iter().map(|(name, _)| name));
        self.layers
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, layer)| layer.clone())
            .ok_or_else(unknown)
    }
}

impl ScriptText {
    /// It is not written out again if it is the same.
    pub fn replaced_by(&self, source: Option<Arc<str>>) -> Self {
        if source.as_ref().map(Arc::as_ptr) == self.source.as_ref().map(Arc::as_ptr) {
            return self.clone();
        }
        Self { json: source.as_ref().map(|source| budget::counted(declare::to_text(source))), source }
    }
}
