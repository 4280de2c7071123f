//! `require`: finding a module, running it once, and keeping its text with the scene.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mlua::Value;
use serde::{Deserialize, Serialize};

use super::failure::caller;
use super::module_files::ModuleFiles;
use super::vm::Vm;
use super::{Library, ScriptContext};
use crate::base::embedded::{self, Scripts};
use crate::base::{Error, Limits, Result, files, limits, names, text};

/// How the file names of the two sorts of module begin.
const SHARED: &str = "lib/";
const BESIDE: &str = "./";

/// By file name, such as `lib/touch.lua` or `./house.lua`. They are part of the snapshot format.
pub type ModuleTexts = BTreeMap<String, ModuleText>;

#[derive(Clone, Serialize, Deserialize)]
pub struct ModuleText {
    source: Arc<str>,
    /// Whether it came in a snapshot, and is not what this server has under its name.
    is_foreign: bool,
}

/// What a load makes of the texts that the last one left.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Inheritance {
    /// They are used, whatever the files say.
    #[default]
    Keep,
    /// The same, and they are from an uploaded snapshot.
    Adopt,
    /// The files are read. Only a foreign text stands in for one that is missing.
    Reread,
}

/// The modules of one load of a script.
pub struct Modules {
    library: Arc<Library>,
    /// That of the script's file, if it has one.
    folder: Option<PathBuf>,
    files: ModuleFiles,
    rereads: bool,
    texts: RefCell<ModuleTexts>,
    results: RefCell<HashMap<String, Value>>,
    /// Every file that has been asked for, found or not.
    wanted: RefCell<Vec<String>>,
    /// Those that are running, outermost first.
    running: RefCell<Vec<String>>,
}

impl Modules {
    pub fn new(
        context: &ScriptContext,
        file: Option<&Path>,
        mut texts: ModuleTexts,
        how: Inheritance,
    ) -> Self {
        let (results, wanted, running) = Default::default();
        let modules = Self {
            library: context.library.clone(),
            folder: file.map(|file| files::folder_of(file).into()),
            files: context.module_files.clone(),
            rereads: how == Inheritance::Reread,
            texts: RefCell::default(),
            results,
            wanted,
            running,
        };
        texts.retain(|file, text| is_file_name(file) && (text.is_foreign || !modules.rereads));
        for (file, text) in texts.iter_mut().filter(|_| how == Inheritance::Adopt) {
            text.is_foreign = modules.read(file).ok().flatten().as_deref() != Some(&*text.source);
        }
        modules.texts.replace(texts);
        modules
    }

    pub fn texts(&self) -> ModuleTexts {
        self.texts.borrow().clone()
    }

    /// Stops watching the files that only other loads have asked for.
    pub fn watch_only_its_own(&self) {
        self.files
            .keep_only(&self.wanted.borrow().iter().filter_map(|file| self.path(file)).collect::<Vec<_>>());
    }

    /// Whether a file has been changed since its text was taken from it.
    pub fn are_outdated(&self) -> bool {
        self.texts.borrow().iter().any(|(file, text)| {
            !text.is_foreign
                && self.path(file).is_some_and(|path| path.is_file())
                && self.read(file).ok().flatten().as_deref() != Some(&*text.source)
        })
    }

    pub fn require(&self, vm: &Vm, name: &str) -> Result<Value> {
        let file = file_name(name, &caller(&vm.lua).map(|(file, _)| file).unwrap_or_default())?;
        if let Some(result) = self.results.borrow().get(&file) {
            return Ok(result.clone());
        }
        if let Some(first) = self.running.borrow().iter().position(|running| *running == file) {
            let circle = self.running.borrow()[first..].join(" → ");
            return Err(Error::invalid(format!(
                "modules cannot require each other in a circle: {circle} → {file}"
            )));
        }
        let chunk = vm.compile(&file, &self.source(name, &file)?)?;
        self.running.borrow_mut().push(file.clone());
        let result = chunk.call::<Value>(());
        self.running.borrow_mut().pop();
        Ok(self.results.borrow_mut().entry(file).or_insert(result?).clone())
    }

    fn source(&self, name: &str, file: &str) -> Result<Arc<str>> {
        let mut wanted = self.wanted.borrow_mut();
        if !wanted.iter().any(|known| known == file) {
            Limits::check("the number of modules", wanted.len() + 1, limits().modules, "--max-modules")?;
            wanted.push(file.into());
            self.path(file).into_iter().for_each(|path| self.files.watch(path));
        }
        let mut texts = self.texts.borrow_mut();
        if (self.rereads || !texts.contains_key(file))
            && let Some(source) = self.read(file)?
        {
            let others: usize =
                texts.iter().filter(|(known, _)| *known != file).map(|(_, text)| text.source.len()).sum();
            Limits::check(
                "the length of all modules",
                (others + source.len()) as u64,
                limits().body,
                "--max-body",
            )?;
            texts.insert(file.into(), ModuleText { source: source.into(), is_foreign: false });
        }
        texts.get(file).map(|text| text.source.clone()).ok_or_else(|| self.missing(name, file))
    }

    fn missing(&self, name: &str, file: &str) -> Error {
        let name_in_quotes = names::quoted(name);
        match (file.starts_with(SHARED), &self.folder) {
            (true, _) => names::unknown("module", name, self.library.names("lib")).hint("--scripts-dir"),
            (false, Some(_)) => {
                Error::invalid(format!("there is no module {name_in_quotes}, which would be {file}"))
            }
            (false, None) => Error::invalid(format!(
                "only a script that is run from a file can require {name_in_quotes} from beside it"
            )),
        }
    }

    /// Where a module's file is, or would be.
    fn path(&self, file: &str) -> Option<PathBuf> {
        match file.strip_prefix(BESIDE) {
            Some(within) => Some(self.folder.as_ref()?.join(within)),
            None => Some(self.library.folder.as_ref()?.join(file)),
        }
    }

    fn read(&self, file: &str) -> Result<Option<String>> {
        let Some((version, path)) = self.path(file).and_then(|path| Some((files::version(&path)?, path)))
        else {
            return Ok(file.starts_with(SHARED).then(|| embedded::text::<Scripts>(file)).flatten());
        };
        Limits::check(&format!("the length of {file}"), version.bytes, limits().body, "--max-body")?;
        let bytes = files::read(&path)?;
        text::decode_source(&bytes).map(|text| Some(text.into())).map_err(|error| error.within(file))
    }
}

/// The file that `name` means in the file `within`.
fn file_name(name: &str, within: &str) -> Result<String> {
    let file = match (name.strip_prefix(BESIDE), within.rsplit_once('/')) {
        (Some(rest), Some((folder, _))) => format!("{folder}/{rest}.lua"),
        (Some(rest), None) => format!("{BESIDE}{rest}.lua"),
        (None, _) => format!("{SHARED}{name}.lua"),
    };
    if is_file_name(&file) {
        return Ok(file);
    }
    Err(Error::invalid(format!(
        "{} is not a module's name; write it like `house`, `rooms/hall` or `./house`, within the module folders",
        names::quoted(name)
    )))
}

/// Whether it stays inside its folder, on any system.
fn is_file_name(file: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with(['.', ' '])
            && part.chars().all(|letter| letter.is_alphanumeric() || "_-. ".contains(letter))
    };
    let within =
        file.strip_prefix(SHARED).or(file.strip_prefix(BESIDE)).and_then(|rest| rest.strip_suffix(".lua"));
    file.len() <= 200 && within.is_some_and(|within| within.split('/').all(is_plain))
}
