//! A scene with its script: creating it, changing it, the order of a tick, and snapshots.
//! It has no threads, so the server and the command line drive it alike.

mod archive;
mod clock;
mod locate;
mod overrides;
mod snapshot;
mod source;

use std::cell::{Ref, RefCell, RefMut};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub use archive::{Reading, Summary};
pub use clock::Clock;
pub use overrides::Override;
use serde_json::Value;
pub use snapshot::Snapshot;
pub use source::{Origin, Source, SourceFormat};

use crate::assets::{Assets, Pictures};
use crate::base::{Cancel, ClientId, Error, Object, Result, declare, files, text};
use crate::compute::Backend;
use crate::scene::{Document, LayerSpec, Scene, Watcher};
use crate::script::controls::{self, Control};
use crate::script::{
    Catalog, Code, Inheritance, Level, Library, ModuleFiles, Outbox, Script, ScriptContext, Stated,
};

/// What all scenes of a process share.
pub struct Setup {
    pub backend: Backend,
    pub assets: Arc<Assets>,
    pub library: Arc<Library>,
    pub clock: Clock,
}

/// Its methods take `&self`, so that it can be saved from the middle of its own long work.
pub struct Runner {
    pub id: String,
    setup: Arc<Setup>,
    context: ScriptContext,
    script: RefCell<Option<Rc<Script>>>,
    /// A load whose handlers have not run yet.
    unannounced: RefCell<Option<Load>>,
    origin: RefCell<Origin>,
    told: clock::Told,
}

struct Load {
    script: Rc<Script>,
    is_new_scene: bool,
    has_new_text: bool,
}

/// Why a document is being applied.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Creation,
    /// The script is loaded even if its text is the same.
    Reload,
    Restart,
    Patch,
}

impl Runner {
    /// Builds a scene and runs its first handlers. `cancel` abandons running Lua code and long ticks;
    /// `watcher` sees and cancels long actions.
    pub fn new(
        setup: &Arc<Setup>,
        id: &str,
        source: Source,
        watcher: Watcher,
        cancel: Cancel,
    ) -> Result<Self> {
        let runner = Self::build(setup, id, source, watcher, cancel)?;
        runner.catch_up();
        runner.scene().workspace().flush()?;
        Ok(runner)
    }

    /// Like [`Runner::new`], but no handler runs until [`Runner::catch_up`]. Only this part can be refused.
    pub fn build(
        setup: &Arc<Setup>,
        id: &str,
        mut source: Source,
        watcher: Watcher,
        cancel: Cancel,
    ) -> Result<Self> {
        let outbox = Rc::<Outbox>::default();
        let effects = Rc::new(Catalog::new(setup.library.clone(), outbox.clone(), cancel.clone()));
        let pictures = Pictures::new(setup.assets.clone(), id);
        let scene = Scene::new(setup.backend, pictures, effects.clone(), watcher, cancel.clone());
        let (library, (module_files, script, unannounced, told)) =
            (setup.library.clone(), Default::default());
        let context =
            ScriptContext { scene: Rc::new(scene.into()), outbox, effects, library, module_files, cancel };
        let origin = source.origin.clone().into();
        let runner = Self { id: id.into(), setup: setup.clone(), context, script, unannounced, origin, told };
        runner.read_mesh_file(&mut source)?;
        source.document.shift_remove("id");
        let overrides = std::mem::take(&mut source.overrides);
        match source.snapshot.take() {
            Some(snapshot) => runner.restore(*snapshot, source)?,
            None => {
                runner.apply(source.document, source.file, Occasion::Creation)?;
                runner.scene_mut().forget_resize();
            }
        }
        runner.apply_overrides(&overrides)?;
        runner.scene().workspace().check()?;
        Ok(runner)
    }

    /// Runs the handlers that changes since the last call have made due. Call it after every command.
    pub fn catch_up(&self) {
        if let Some(Load { script, is_new_scene, has_new_text }) = self.unannounced.take() {
            script.announce_load(is_new_scene, self.time_of_day());
            if has_new_text {
                script.remove_unclaimed_layers();
            }
        }
        match self.running_script() {
            Some(script) => script.announce_news(),
            None => drop(self.scene_mut().take_news()),
        }
    }

    /// Takes the place of `old`, for those who follow its changes and for the file that it is served from.
    pub fn succeed(&self, old: &Self) {
        self.scene_mut().count_on_from(old.scene().changes());
        self.origin.replace(old.origin.take());
    }

    pub fn scene(&self) -> Ref<'_, Scene> {
        self.context.scene.borrow()
    }

    /// For changes to layers. Settings go through [`Runner::patch`], since they may restart the script.
    pub fn scene_mut(&self) -> RefMut<'_, Scene> {
        self.context.scene.borrow_mut()
    }

    pub fn outbox(&self) -> &Outbox {
        &self.context.outbox
    }

    pub fn script(&self) -> Option<Arc<str>> {
        self.running_script().map(|script| script.code.source.clone())
    }

    /// The file that its script was read from, if that script is `text`.
    pub fn file_of_script(&self, text: Option<&str>) -> Option<PathBuf> {
        self.running_script().filter(|script| Some(&*script.code.source) == text)?.code.file.clone()
    }

    pub fn controls(&self) -> Vec<Control> {
        self.running_script().map(|script| script.controls()).unwrap_or_default()
    }

    /// Those of a viewer's events that the script has a handler for.
    pub fn inputs(&self) -> Vec<&'static str> {
        let script = self.running_script();
        ["pointer", "key"].into_iter().filter(|name| script.iter().any(|script| script.hears(name))).collect()
    }

    pub fn module_files(&self) -> ModuleFiles {
        self.context.module_files.clone()
    }

    /// Runs from 1 to `most` ticks, and says how many: as many as can pass with no Lua between them.
    pub fn advance(&self, most: u32) -> u32 {
        let tick = self.scene().tick();
        self.context.effects.follow_files(tick, || {
            let mut scene = self.context.scene.borrow_mut();
            let unchanged = scene.blueprint();
            scene.apply(unchanged)
        });
        let script = self.running_script();
        let (quiet, to_next_second) =
            (script.as_deref().map(Script::begin_ticks), self.ticks_to_next_second());
        let ticks = quiet.into_iter().chain(to_next_second).fold(most.into(), u64::min) as u32;
        self.scene_mut().advance(ticks);
        script.inspect(|script| script.end_ticks());
        to_next_second.inspect(|_| self.tell_new_second());
        ticks
    }

    /// Gives the script's reply.
    pub fn event(&self, name: &str, data: &Value, client: ClientId) -> Result<Value> {
        self.running_script().map_or(Ok(Value::Null), |script| script.event(name, data, client))
    }

    /// Applies a merge patch to the scene document.
    pub fn patch(&self, patch: Object) -> Result<()> {
        self.apply(patch, None, Occasion::Patch)
    }

    /// Starts the scene afresh, as a new `seed` does.
    pub fn restart(&self) -> Result<()> {
        self.apply(Object::new(), None, Occasion::Restart)
    }

    /// Replaces the script, live.
    pub fn load_script(&self, source: String) -> Result<()> {
        self.apply(Object::from_iter([("script".into(), source.into())]), None, Occasion::Reload)
    }

    /// Follows the file or preset that the scene came from, unless that is the one last loaded and all is well.
    pub fn follow(&self, mut source: Source) -> Result<()> {
        if let Some(file) = &source.file {
            self.scene_mut().reread_pictures(files::folder_of(file))?;
        }
        let is_new = source.origin.digest != self.origin.borrow().digest;
        if (is_new || self.outbox().error().is_some()) && source.snapshot.is_none() {
            self.read_mesh_file(&mut source)?;
            source.document.shift_remove("id");
            self.apply(source.document, source.file, Occasion::Reload)?;
            if self.script().is_none() {
                self.outbox().clear_error();
            }
        } else if source.snapshot.is_none() {
            // The file is the same, but the command line's own keys may not be.
            source.document.retain(|key, _| source.overridden_keys.contains(key));
            self.patch(source.document)?;
        }
        self.apply_overrides(&source.overrides)?;
        if self.origin.replace(source.origin.clone()) != source.origin {
            self.scene_mut().count_new_script();
        }
        Ok(())
    }

    /// Loads the script again, after a module's file has changed. That may be all that its own file, if it is
    /// `served` from one, was refused for.
    pub fn follow_modules(&self, served: Option<Source>) -> Result<()> {
        match served.filter(|source| source.origin.digest != self.origin.borrow().digest) {
            Some(source) => self.follow(source),
            None => self.apply(Object::new(), None, Occasion::Reload),
        }
    }

    fn running_script(&self) -> Option<Rc<Script>> {
        self.script.borrow().clone()
    }

    /// Turns a source's mesh file, if it is one, into its layer. Only a scene knows the effects that it names.
    fn read_mesh_file(&self, source: &mut Source) -> Result<()> {
        if let Some(text) = source.mesh_file.take() {
            let name = source
                .file
                .as_ref()
                .and_then(|file| file.file_name())
                .map_or("mesh".into(), |name| name.to_string_lossy());
            let layer = self.scene().read_mesh_file(&name, &text)?;
            source.document.insert("layers".into(), vec![layer].into());
        }
        Ok(())
    }

    fn apply(&self, mut patch: Object, file: Option<PathBuf>, occasion: Occasion) -> Result<()> {
        // What can be large is moved and not copied.
        let [states_layers, states_script] = ["layers", "script"].map(|key| patch.contains_key(key));
        let large = ["layers", "script", "status"]
            .into_iter()
            .filter_map(|key| patch.shift_remove_entry(key))
            .collect::<Vec<_>>();
        let document: Document =
            declare::parse(Value::Object(patch.clone().into_iter().chain(large).collect()))?;
        if document.id.is_some_and(|id| id != self.id) {
            return Err(Error::invalid(
                "a scene's `id` cannot change; post its snapshot under another id instead",
            )
            .at("id"));
        }
        let keys = declare::to_object(&document.settings);
        let mut stated = Stated { settings: patch, layers: LayerSpec::parse_all(document.layers)? };
        stated.settings.retain(|key, value| {
            keys.contains_key(key) && !(value.is_null() && occasion == Occasion::Creation)
        });
        let mut base = self.scene().blueprint();
        base.settings = base.settings.patched(stated.settings.clone())?;
        base.restarts = occasion == Occasion::Restart;
        if states_layers {
            base.layers = stated.layers.clone();
        }

        let old_script = self.running_script();
        let old_code = old_script.as_ref().map(|script| script.code.clone());
        let code = match (document.preset, document.script) {
            (Some(_), Some(_)) => return Err(Error::invalid("give either `preset` or `script`, not both")),
            (Some(name), None) => Some(Code {
                source: self
                    .setup
                    .library
                    .preset(&name)
                    .map_err(|error| error.in_body().at("preset"))?
                    .script
                    .into(),
                file: None,
            }),
            (None, Some(source)) => Some(Code { source: source.into(), file: file.clone() }),
            (None, None) if states_script => None,
            (None, None) => old_code.clone(),
        };
        let same_text = code.as_ref().map(|code| &code.source) == old_code.as_ref().map(|code| &code.source);
        let restarts = self.scene().settings().restarts(&base);
        let loads = !same_text || (code.is_some() && (restarts || occasion != Occasion::Patch));

        let tick = self.scene().tick();
        let replaced = old_script.filter(|_| loads).inspect(|script| script.modules().watch_only_its_own());
        let mut carried = replaced.map(|script| script.carried(tick)).transpose()?.unwrap_or_default();
        if !same_text || occasion == Occasion::Reload {
            carried.inheritance = Inheritance::Reread;
        }
        if !loads {
            base.settings.controls = controls::complete(&self.controls(), base.settings.controls)?;
        }
        let stated_layers: Vec<_> = stated.layers.iter().map(|spec| spec.name.clone()).collect();
        self.scene_mut().pictures.folder = file.as_deref().map(|file| files::folder_of(file).into());
        let outcome = if loads {
            // With no script left, an empty one takes away the layers that the old one added.
            Script::load(&self.context, code.clone().unwrap_or_default(), &carried, base, stated).map(Some)
        } else {
            self.scene_mut().apply(base).map(|()| None)
        };
        self.scene_mut().pictures.folder = None;
        if let Some(script) = outcome.map_err(|error| point_into_document(error, &stated_layers))? {
            self.scene_mut().count_new_script();
            self.context.outbox.clear_error();
            if let Some(warning) = text::stray_byte_warning(&script.code.source) {
                self.outbox().log(self.scene().tick(), Level::Warning, &warning);
            }
            script.modules().watch_only_its_own();
            let script = Rc::new(script);
            self.script.replace(code.and(Some(script.clone())));
            let is_new_scene = occasion == Occasion::Creation;
            self.unannounced.replace(Some(Load { script, is_new_scene, has_new_text: !same_text }));
        }
        Ok(())
    }
}

/// Turns a pointer into a layer into one into the document that stated `layers`.
fn point_into_document(mut error: Error, layers: &[String]) -> Error {
    let Some(layer) = error.location.layer.take() else { return error };
    match layers.iter().rposition(|name| *name == layer) {
        Some(index) => error.at(index).at("layers"),
        None => error.outside_body(),
    }
}
