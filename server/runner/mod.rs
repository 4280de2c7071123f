//! A scene with its script: creating it, changing it, the order of a tick, and snapshots.
//! It has no threads, so the server and the command line drive it alike.

mod locate;
mod snapshot;
mod source;

use std::cell::{Ref, RefCell, RefMut};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;
pub use snapshot::Snapshot;
pub use source::{Source, SourceFormat};

use crate::assets::{Assets, Pictures};
use crate::base::{Cancel, Error, Object, Result, declare, files, text};
use crate::compute::Backend;
use crate::scene::{Document, LayerSpec, Scene, Watcher};
use crate::script::{Catalog, Code, Level, Library, Outbox, Script, ScriptContext, Stated};

/// What all scenes of a process share.
pub struct Setup {
    pub backend: Backend,
    pub assets: Arc<Assets>,
    pub library: Arc<Library>,
}

pub struct Runner {
    pub id: String,
    setup: Arc<Setup>,
    context: ScriptContext,
    script: Option<Script>,
    /// The checksum of the file or preset that the scene was last loaded from, to tell on resuming
    /// whether that has changed.
    digest: Option<u32>,
}

/// Why a document is being applied.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Creation,
    /// The script is loaded even if its text is the same.
    Reload,
    Patch,
}

impl Runner {
    /// Setting `cancel` abandons running Lua code; `watcher` sees and cancels long actions.
    pub fn new(
        setup: &Arc<Setup>,
        id: &str,
        mut source: Source,
        watcher: Watcher,
        cancel: Cancel,
    ) -> Result<Self> {
        let outbox = Rc::<Outbox>::default();
        let effects = Rc::new(Catalog::new(setup.library.clone(), outbox.clone(), cancel.clone()));
        let scene = Rc::new(RefCell::new(Scene::new(
            setup.backend,
            Pictures::new(setup.assets.clone()),
            effects.clone(),
            watcher,
            cancel.clone(),
        )));
        let context = ScriptContext { scene, outbox, effects, cancel };
        let mut runner =
            Self { id: id.into(), setup: setup.clone(), context, script: None, digest: source.digest };
        runner.read_mesh_file(&mut source)?;
        source.document.shift_remove("id");
        match source.snapshot.take() {
            Some(snapshot) => {
                runner.restore(*snapshot, source.file)?;
                runner.patch(source.document)?;
            }
            None => runner.apply(source.document, source.file, Occasion::Creation)?,
        }
        runner.scene().workspace().flush()?;
        Ok(runner)
    }

    pub fn scene(&self) -> Ref<'_, Scene> {
        self.context.scene.borrow()
    }

    /// For changes to layers. Settings go through [`Runner::patch`], since they may restart the script.
    pub fn scene_mut(&mut self) -> RefMut<'_, Scene> {
        self.context.scene.borrow_mut()
    }

    pub fn outbox(&self) -> &Outbox {
        &self.context.outbox
    }

    pub fn script(&self) -> Option<Arc<str>> {
        self.script.as_ref().map(|script| script.code.source.clone())
    }

    /// Runs from 1 to `most` ticks, and says how many: as many as can pass with no Lua between them.
    pub fn advance(&mut self, most: u32) -> u32 {
        let tick = self.scene().tick();
        self.context.effects.follow_files(tick, || {
            let mut scene = self.context.scene.borrow_mut();
            let unchanged = scene.blueprint();
            scene.apply(unchanged)
        });
        let ticks = self.script.as_ref().map_or(u64::MAX, Script::begin_ticks).min(most.into()) as u32;
        self.scene_mut().advance(ticks);
        self.script.as_ref().inspect(|script| script.end_ticks());
        ticks
    }

    pub fn event(&mut self, name: &str, data: &Value) -> Result<()> {
        self.script.as_ref().map_or(Ok(()), |script| script.event(name, data))
    }

    /// Applies a merge patch to the scene document.
    pub fn patch(&mut self, patch: Object) -> Result<()> {
        self.apply(patch, None, Occasion::Patch)
    }

    /// Replaces the script, live.
    pub fn load_script(&mut self, source: String) -> Result<()> {
        self.apply(Object::from_iter([("script".into(), source.into())]), None, Occasion::Reload)
    }

    /// Follows the file or preset that the scene came from, unless that is the one last loaded and all is well.
    pub fn follow(&mut self, mut source: Source) -> Result<()> {
        if let Some(file) = &source.file {
            self.scene_mut().reread_pictures(files::folder_of(file))?;
        }
        if (source.digest != self.digest || self.outbox().error().is_some()) && source.snapshot.is_none() {
            self.read_mesh_file(&mut source)?;
            source.document.shift_remove("id");
            self.apply(source.document, source.file, Occasion::Reload)?;
            if self.script.is_none() {
                self.outbox().clear_error();
            }
            self.digest = source.digest;
        }
        Ok(())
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

    fn apply(&mut self, patch: Object, file: Option<PathBuf>, occasion: Occasion) -> Result<()> {
        let document: Document = declare::parse(patch.clone().into())?;
        if document.id.is_some_and(|id| id != self.id) {
            return Err(Error::invalid(
                "a scene's `id` cannot change; post its snapshot under another id instead",
            )
            .at("id"));
        }
        let keys = declare::to_object(&document.settings);
        let mut stated = Stated { settings: patch.clone(), layers: LayerSpec::parse_all(document.layers)? };
        stated.settings.retain(|key, value| {
            keys.contains_key(key) && !(value.is_null() && occasion == Occasion::Creation)
        });
        let mut base = self.scene().blueprint();
        base.settings = base.settings.patched(stated.settings.clone())?;
        if patch.contains_key("layers") {
            base.layers = stated.layers.clone();
        }

        let old_code = self.script.as_ref().map(|script| script.code.clone());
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
            (None, None) if patch.contains_key("script") => None,
            (None, None) => old_code.clone(),
        };
        let same_text = code.as_ref().map(|code| &code.source) == old_code.as_ref().map(|code| &code.source);
        let restarts = self.scene().settings().restarts(&base.settings);
        let loads = !same_text || (code.is_some() && (restarts || occasion != Occasion::Patch));

        let stated_layers: Vec<_> = stated.layers.iter().map(|spec| spec.name.clone()).collect();
        self.scene_mut().pictures.folder = file.as_deref().map(|file| files::folder_of(file).into());
        let outcome = if loads {
            // With no script left, an empty one takes away the layers that the old one added.
            let carried = self.script.as_ref().map(Script::carried).unwrap_or_default();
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
            script.announce_load(occasion == Occasion::Creation);
            if !same_text {
                script.remove_unclaimed_layers();
            }
            self.script = code.and(Some(script));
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
