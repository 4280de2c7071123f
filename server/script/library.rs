//! The Lua files that ship with Tarn, and those of `--scripts-dir`, which win over them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::effects::EffectFiles;
use crate::base::embedded::{self, Scripts};
use crate::base::{Result, files, names, text};

pub struct Library {
    pub folder: Option<PathBuf>,
    pub(super) effects: EffectFiles,
}

/// A scene script to start from.
#[derive(Serialize, JsonSchema)]
pub struct Preset {
    pub name: String,
    /// The first paragraph of the script's leading comment.
    pub description: String,
    pub script: String,
}

impl Library {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, effects: EffectFiles::default() }
    }

    /// The scripts in a subfolder, `scenes`, `effects` or `lib`.
    pub fn names(&self, subfolder: &str) -> BTreeSet<String> {
        let shipped = Scripts::iter()
            .filter_map(|path| Some(path.strip_prefix(subfolder)?.strip_prefix('/')?.to_owned()));
        let added = self.folder.iter().flat_map(|folder| files::names_in(&folder.join(subfolder)));
        let stems = shipped.chain(added).filter_map(|file| Some(file.strip_suffix(".lua")?.to_owned()));
        stems.filter(|name| names::is_valid(name)).collect()
    }

    /// The file in `--scripts-dir` that a script comes from, if it does.
    pub fn path(&self, subfolder: &str, name: &str) -> Option<PathBuf> {
        let folder = self.folder.as_ref().filter(|_| names::is_valid(name))?;
        Some(folder.join(subfolder).join(format!("{name}.lua"))).filter(|path| path.is_file())
    }

    pub fn source(&self, subfolder: &str, name: &str) -> Result<Option<String>> {
        match self.path(subfolder, name) {
            Some(path) => text::decode_source(&files::read(&path)?)
                .map(|text| Some(text.into()))
                .map_err(|error| error.within(path.display())),
            None => Ok(names::is_valid(name)
                .then(|| embedded::text::<Scripts>(&format!("{subfolder}/{name}.lua")))
                .flatten()),
        }
    }

    pub fn preset(&self, name: &str) -> Result<Preset> {
        let script = self
            .source("scenes", name)?
            .ok_or_else(|| names::unknown("preset", name, self.names("scenes")))?;
        let comment = script
            .lines()
            .filter(|line| !line.starts_with("--!") && !line.starts_with("#!"))
            .map_while(|line| line.strip_prefix("--"));
        let lines: Vec<_> = comment.map(str::trim).take_while(|line| !line.is_empty()).collect();
        Ok(Preset { name: name.into(), description: lines.join(" "), script })
    }

    pub fn presets(&self) -> Vec<Preset> {
        self.names("scenes").iter().filter_map(|name| self.preset(name).ok()).collect()
    }
}
