//! `--set LAYER.KEY=VALUE`: values of the command line that win over a scene's own.

use std::path::Path;
use std::str::FromStr;

use serde_json::Value;

use super::{Runner, Source};
use crate::base::{Error, Object, Result, declare, files, names};
use crate::scene::{LayerSpec, Settings};
use crate::script::controls;

#[derive(Clone)]
pub struct Override {
    /// A scene's key; or a layer's name, its key, and the keys within that.
    path: Vec<String>,
    text: String,
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(argument: &str) -> Result<Self, Self::Err> {
        let (path, text) =
            argument.split_once('=').ok_or("expected LAYER.KEY=VALUE, or KEY=VALUE for the scene")?;
        Ok(Self::new(path, text))
    }
}

impl Override {
    pub fn new(path: &str, text: &str) -> Self {
        Self { path: path.trim().split('.').map(Into::into).collect(), text: text.into() }
    }

    /// The first patch of `keys` that `accepts` takes: with the text as JSON, as a list, or as it is.
    fn patch(&self, keys: &[String], accepts: impl Fn(Object) -> Result<()>) -> Result<Object> {
        let json = |text: &str| serde_json::from_str::<Value>(text).ok();
        let item = |text: &str| json(text).unwrap_or_else(|| text.trim().into());
        let list = self.text.contains(',').then(|| self.text.split(',').map(item).collect());
        let patches =
            [json(&self.text), list, Some(self.text.as_str().into())].into_iter().flatten().map(|value| {
                declare::to_object(
                    &keys.iter().rfold(value, |inner, key| Object::from_iter([(key.clone(), inner)]).into()),
                )
            });
        let mut first_refusal = None;
        for patch in patches {
            match accepts(patch.clone()) {
                Ok(()) => return Ok(patch),
                Err(error) => first_refusal = first_refusal.or(Some(error)),
            }
        }
        Err(first_refusal.unwrap_or_else(|| Error::invalid("it has no value")))
    }

    fn blame(&self, error: Error) -> Error {
        error
            .in_body()
            .outside_body()
            .within(format_args!("--set {}", names::shortened(&self.path.join("."), 80)))
    }
}

impl Source {
    /// A scene's keys go into its document, so that its script sees them. The others wait for their layers.
    pub(super) fn override_with(&mut self, overrides: &[Override]) -> Result<()> {
        for setting in overrides {
            if setting.path.len() > 1 {
                self.overrides.push(setting.clone());
            } else {
                let patch =
                    setting.patch(&setting.path, |patch| Settings::default().patched(patch).map(drop));
                self.document.extend(patch.map_err(|error| setting.blame(error))?);
                self.overridden_keys.push(setting.path[0].clone());
            }
        }
        Ok(())
    }
}

impl Runner {
    pub(super) fn apply_overrides(&self, overrides: &[Override]) -> Result<()> {
        overrides
            .iter()
            .try_for_each(|setting| self.apply_override(setting).map_err(|error| setting.blame(error)))
    }

    fn apply_override(&self, setting: &Override) -> Result<()> {
        if setting.path[0] == controls::KEY && self.scene().kind_of(controls::KEY).is_err() {
            let accepts = |values| controls::complete(&self.controls(), values).map(drop);
            let values = setting.patch(&setting.path[1..], accepts)?;
            return self.patch(Object::from_iter([(controls::KEY.into(), values.into())]));
        }
        let (layer, keys, mut scene) = (&setting.path[0], &setting.path[1..], self.scene_mut());
        let spec = scene.shown_layer(layer)?;
        let patch = setting.patch(keys, |patch| spec.patched(patch).map(drop))?;
        if takes_asset(&spec, &keys[0]) && Path::new(&setting.text).is_file() {
            scene.pictures.keep_file(&setting.text, files::read(Path::new(&setting.text))?)?;
        }
        scene.patch_layer(layer, patch)
    }
}

fn takes_asset(spec: &LayerSpec, key: &str) -> bool {
    let modes = spec.kind.params["oneOf"].as_array().into_iter().flatten();
    modes
        .chain([spec.kind.params])
        .any(|schema| matches!(schema["properties"][key]["format"].as_str(), Some("picture" | "font")))
}
