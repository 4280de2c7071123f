//! Effects written in Lua: which of them a scene can use, and the time that they share.

mod definition;
mod equation;
mod files;
mod formula;
mod reload;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use definition::{Definition, EffectInfo};
use files::EffectFile;
pub use files::EffectFiles;
use formula::Timeshare;
pub use reload::reloaded;

use super::library::Library;
use super::outbox::Outbox;
use super::vm::Vm;
use crate::base::{Cancel, Error, Object, Result, declare, names};
use crate::layers::effect::{Effects, Prepared};

/// How often a moving scene looks whether the files of its effects were saved.
const LOOK_EVERY: Duration = Duration::from_millis(100);

pub type Definitions = BTreeMap<String, Rc<Definition>>;

/// The effects of one scene: its script's, then the library's files, then `equation`.
pub struct Catalog {
    library: Arc<Library>,
    outbox: Rc<Outbox>,
    cancel: Cancel,
    known: RefCell<Known>,
    /// Files and equations run here, apart from the script and out of reach of `scene`.
    vm: OnceCell<Rc<Vm>>,
    time: Rc<Timeshare>,
    looked_at: Cell<Instant>,
    /// What was last found of each file that could not be followed, so that it is reported once.
    refused: RefCell<BTreeMap<String, Arc<EffectFile>>>,
}

#[derive(Clone, Default)]
struct Known {
    scripted: Definitions,
    /// The files that the scene has used, as they were when it read them.
    filed: BTreeMap<String, (Arc<EffectFile>, Rc<Definition>)>,
    edition: u64,
}

impl Catalog {
    pub fn new(library: Arc<Library>, outbox: Rc<Outbox>, cancel: Cancel) -> Self {
        let (known, vm, time, refused) = Default::default();
        Self { library, outbox, cancel, known, vm, time, looked_at: Cell::new(Instant::now()), refused }
    }

    /// The tick that the effects are running in.
    pub fn tick(&self) -> u64 {
        self.time.tick()
    }

    /// Puts a script's effects in the place of the last script's, unless `apply` then refuses them.
    pub fn with_scripted(&self, scripted: Definitions, apply: impl FnOnce() -> Result<()>) -> Result<()> {
        self.revise(|known| known.scripted = scripted, apply)
    }

    /// Takes up the effect files that were saved since they were read, each unless it is broken or
    /// `apply` refuses it.
    pub fn follow_files(&self, tick: u64, mut apply: impl FnMut() -> Result<()>) {
        if self.library.folder.is_none() || self.looked_at.get().elapsed() < LOOK_EVERY {
            return;
        }
        self.looked_at.set(Instant::now());
        let filed = self.known.borrow().filed.clone();
        for (name, (old, _)) in filed {
            // A file that was deleted lives on for as long as the scene does.
            let Some(file) = self.library.effect_file(&name).filter(|file| !Arc::ptr_eq(file, &old)) else {
                continue;
            };
            if self.refused.borrow().get(&name).is_some_and(|refused| Arc::ptr_eq(refused, &file)) {
                continue;
            }
            let followed = file.fault.clone().map_or_else(|| self.load(&file), Err).and_then(|definition| {
                let entry = (file.clone(), definition);
                self.revise(|known| drop(known.filed.insert(name.clone(), entry)), &mut apply)
                    .map_err(|error| error.in_file(&format!("{name}.lua"), 1))
            });
            match followed {
                Ok(()) => self.outbox.clear_error_about(&format!("{name}.lua")),
                Err(mut error) => {
                    error.message += "; the last good version stays in use";
                    self.outbox.report(tick, &error);
                    self.refused.borrow_mut().insert(name, file);
                }
            }
        }
    }

    fn revise(&self, edit: impl FnOnce(&mut Known), apply: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut next = self.known.borrow().clone();
        edit(&mut next);
        next.edition += 1;
        let before = self.known.replace(next);
        apply().inspect_err(|_| drop(self.known.replace(before)))
    }

    /// `None` for `equation`, whose every use is a definition of its own.
    fn find(&self, kind: &str) -> Result<Option<Rc<Definition>>> {
        let known = self.known.borrow();
        if let Some(definition) =
            known.scripted.get(kind).or(known.filed.get(kind).map(|(_, definition)| definition))
        {
            return Ok(Some(definition.clone()));
        }
        drop(known);
        match self.library.effect_file(kind) {
            Some(file) => {
                let definition = self.load(&file)?;
                self.known.borrow_mut().filed.insert(kind.into(), (file, definition.clone()));
                Ok(Some(definition))
            }
            None if kind == equation::NAME => Ok(None),
            None => Err(names::unknown("effect", kind, self.names()).in_body().at("type")),
        }
    }

    fn load(&self, file: &EffectFile) -> Result<Rc<Definition>> {
        let (info, source) = file.good()?;
        Definition::from_file(&self.vm()?, &info.name, source).map(Rc::new)
    }

    fn vm(&self) -> Result<Rc<Vm>> {
        if let Some(vm) = self.vm.get() {
            return Ok(vm.clone());
        }
        let vm = Rc::new(Vm::new(0, self.cancel.clone())?);
        let (outbox, time) = (self.outbox.clone(), self.time.clone());
        vm.print_to(move |text| outbox.print(time.tick(), text))?;
        Ok(self.vm.get_or_init(|| vm).clone())
    }
}

impl Effects for Catalog {
    fn names(&self) -> Vec<String> {
        let mut names = self.library.names(files::FOLDER);
        names.extend(self.known.borrow().scripted.keys().cloned().chain([equation::NAME.into()]));
        names.into_iter().collect()
    }

    fn parameters(&self, kind: &str) -> Result<serde_json::Value> {
        Ok(self
            .find(kind)?
            .map_or_else(|| equation::info().params, |definition| definition.info.params.clone()))
    }

    fn scripted(&self) -> Vec<serde_json::Value> {
        self.known.borrow().scripted.values().map(|definition| declare::to_json(&definition.info)).collect()
    }

    fn prepare(&self, kind: &str, values: &Object, gravity: f64) -> Result<Prepared> {
        let (values, definition) = match self.find(kind)? {
            Some(definition) => (definition.info.complete(values)?, definition),
            None => {
                let values = equation::info().complete(values)?;
                let definition = Rc::new(equation::define(&self.vm()?, &values)?);
                (values, definition)
            }
        };
        let formula =
            Box::new(formula::LuaFormula::new(definition.clone(), &values, gravity, self.time.clone())?);
        Ok(Prepared {
            values,
            behavior: definition.behavior,
            formula,
            expression: definition.expression.clone(),
        })
    }

    fn edition(&self) -> u64 {
        self.known.borrow().edition
    }

    fn begin_tick(&self, tick: u64) {
        self.time.begin(tick);
    }

    fn report(&self, tick: u64, fault: Error) {
        self.outbox.report(tick, &fault);
    }

    fn retract(&self, fault: &Error) {
        if self.outbox.error().is_some_and(|error| error.message == fault.message) {
            self.outbox.clear_error();
        }
    }
}
