//! The library's effect files, each tried once when it changes, and remembered in its last good version.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use parking_lot::Mutex;

use super::definition::{Definition, EffectInfo};
use super::equation;
use crate::base::files::{self, FileVersion};
use crate::base::{Cancel, Error, Result};
use crate::script::library::Library;
use crate::script::vm::Vm;

pub const FOLDER: &str = "effects";

#[derive(Default)]
pub struct EffectFiles(Mutex<BTreeMap<String, Arc<EffectFile>>>);

/// One version of an effect's file.
pub struct EffectFile {
    /// `None` for one that is built in.
    version: Option<FileVersion>,
    /// The description and source of this version or, if it is broken, of the last that was not.
    good: Option<(EffectInfo, String)>,
    pub fault: Option<Error>,
}

impl EffectFile {
    pub fn good(&self) -> Result<&(EffectInfo, String)> {
        self.good
            .as_ref()
            .ok_or_else(|| self.fault.clone().unwrap_or_else(|| Error::invalid("the effect is empty")))
    }
}

impl Library {
    /// The effects that every scene can use.
    pub fn effects(&self) -> Vec<EffectInfo> {
        let files = self.names(FOLDER).into_iter().filter_map(|name| self.effect_file(&name));
        let mut all: Vec<_> = files.filter_map(|file| Some(file.good.as_ref()?.0.clone())).collect();
        if all.iter().all(|info| info.name != equation::NAME) {
            all.push(equation::info());
        }
        all
    }

    /// Tries an effect file's source, as `tarn check` does.
    pub fn check_effect(name: &str, source: &str) -> Result<EffectInfo> {
        Ok(Definition::from_file(&Rc::new(Vm::new(0, Cancel::default())?), name, source)?.info)
    }

    /// The same value for as long as the file is unchanged.
    pub(super) fn effect_file(&self, name: &str) -> Option<Arc<EffectFile>> {
        let version = self.path(FOLDER, name).and_then(|path| files::version(&path));
        let last = self.effects.0.lock().get(name).cloned();
        if last.as_ref().is_some_and(|last| last.version == version) {
            return last;
        }
        let tried = self
            .source(FOLDER, name)
            .transpose()?
            .and_then(|source| Ok((Self::check_effect(name, &source)?, source)));
        let file = Arc::new(match tried {
            Ok(good) => EffectFile { version, good: Some(good), fault: None },
            Err(fault) => {
                tracing::warn!("the effect `{name}` does not load: {fault}");
                EffectFile {
                    version,
                    good: last.and_then(|last| last.good.clone()),
                    fault: Some(fault.in_body()),
                }
            }
        });
        // A full memory budget is no fault of the file's, so it is tried again next time.
        if file.fault.as_ref().is_none_or(|fault| fault.fault != crate::base::Fault::Unavailable) {
            self.effects.0.lock().insert(name.into(), file.clone());
        }
        Some(file)
    }
}
