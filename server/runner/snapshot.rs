//! A copy of a whole scene: taking one, and turning a new scene into it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Load, Origin, Runner, Source};
use crate::assets::Assets;
use crate::base::budget::Lease;
use crate::base::{Object, Result, declare};
use crate::layers::Saved;
use crate::scene::{Blueprint, Document, LayerSpec, LayerState, Scene};
use crate::script::{Carried, Code, Inheritance, Script};

pub(super) const FORMAT_VERSION: u64 = 2;

pub struct Snapshot {
    pub(super) manifest: Manifest,
    pub(super) layers: LayerState,
    /// By their entry in the zip.
    pub(super) pictures: BTreeMap<String, Bytes>,
    pub(super) lease: Lease,
    /// Whether it is this server's own save. Then an asset that has been replaced since wins over the
    /// copy in it, and the scene's own pictures stay its own.
    pub(super) is_own_save: bool,
}

/// `scene.json`: the scene document, and what else is not an array.
#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format_version: u64,
    #[serde(flatten)]
    pub document: Object,
    pub state: State,
}

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    pub tick: u64,
    /// Tells this save from every other.
    pub serial: u64,
    pub layers: BTreeMap<String, LayerEntry>,
    pub script: Option<Carried>,
    /// From each picture's name to its entry in the zip.
    pub pictures: BTreeMap<String, String>,
    /// Those that were not assets.
    pub own_pictures: Vec<String>,
    /// The names under which it shows an asset, or would if there were one.
    #[serde(default)]
    pub assets: BTreeSet<String>,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LayerEntry {
    pub grids: Vec<String>,
    pub values: Object,
}

impl Runner {
    /// Copies the scene, which is passed in since long work may have it borrowed. Without `assets`, the
    /// copy holds only the pictures that are the scene's own.
    pub fn snapshot(&self, scene: &Scene, assets: bool) -> Result<Snapshot> {
        let mut document = Object::from_iter([("id".into(), self.id.as_str().into())]);
        document.extend(scene.blueprint().to_object());
        document.insert("script".into(), self.script().as_deref().into());
        let (mut entries, mut pictures) = (BTreeMap::new(), BTreeMap::new());
        for (name, picture) in if assets { scene.pictures_in_use() } else { scene.pictures.own.clone() } {
            // A local picture's name is a path, which must not become one inside the zip.
            let entry = Assets::check_name(&name)
                .map_or(format!("pictures/{}", entries.len()), |()| format!("assets/{name}"));
            pictures.insert(entry.clone(), picture.file().clone());
            entries.insert(name, entry);
        }
        let layers = scene.save()?;
        let entry = |saved: &Saved| LayerEntry {
            grids: saved.grids.keys().cloned().collect(),
            values: saved.values.clone(),
        };
        let state = State {
            tick: scene.tick(),
            serial: fastrand::u64(..1 << 53),
            layers: layers.iter().map(|(name, saved)| (name.clone(), entry(saved))).collect(),
            script: self.running_script().map(|script| script.carried(scene.tick())).transpose()?,
            pictures: entries,
            own_pictures: scene.pictures.own.keys().cloned().collect(),
            assets: scene.pictures.hold.names(),
            origin: self.origin.borrow().clone(),
        };
        let (manifest, lease) = (
            Manifest { format_version: FORMAT_VERSION, document, state },
            scene.workspace().account.record(grid_bytes(&layers)),
        );
        Ok(Snapshot { manifest, layers, pictures, lease, is_own_save: false })
    }

    /// Turns a new, empty runner into the saved scene, with the changes that `source` states.
    pub(super) fn restore(&self, snapshot: Snapshot, source: Source) -> Result<()> {
        let Snapshot { manifest: Manifest { document, state, .. }, layers, pictures, lease, is_own_save } =
            snapshot;
        // The layers' own shares cover a copy of their state.
        drop(lease);
        let document: Document = declare::parse(document.into())?;
        let layer_specs = LayerSpec::parse_all(document.layers)?;
        let blueprint = Blueprint { settings: document.settings, layers: layer_specs, restarts: false };
        let stays_own = |name: &String| is_own_save && state.own_pictures.contains(name);
        let restore = || {
            let mut scene = self.scene_mut();
            for (name, entry) in &state.pictures {
                if !is_own_save || stays_own(name) || !self.setup.assets.contains(name) {
                    scene.pictures.keep(name, pictures.get(entry).cloned().unwrap_or_default())?;
                }
            }
            scene.restore(blueprint.clone(), state.tick, layers)
        };
        if is_own_save {
            self.origin.replace(state.origin);
        }
        if let Some(text) = document.script {
            let (code, mut carried) =
                (Code { source: text.into(), file: source.file }, state.script.unwrap_or_default());
            carried.inheritance = if is_own_save { Inheritance::Keep } else { Inheritance::Adopt };
            self.scene_mut().set_clock(blueprint.settings.clone(), state.tick)?;
            let script = Rc::new(Script::resume(&self.context, code, carried, blueprint.clone(), restore)?);
            self.script.replace(Some(script.clone()));
            self.unannounced.replace(Some(Load { script, is_new_scene: false, has_new_text: false }));
        } else {
            restore()?;
        }
        self.patch(source.document)?;
        self.scene_mut().pictures.share(|name| !stays_own(name));
        if is_own_save
            && self.running_script().is_some_and(|script| script.modules().are_outdated())
            && let Err(error) = self.follow_modules(None)
        {
            self.outbox().report(state.tick, &error);
        }
        Ok(())
    }
}

impl Snapshot {
    pub fn id(&self) -> Option<&str> {
        self.manifest.document.get("id")?.as_str()
    }

    pub fn script(&self) -> Option<&str> {
        self.manifest.document.get("script")?.as_str()
    }

    pub fn serial(&self) -> u64 {
        self.manifest.state.serial
    }

    pub fn assets(&self) -> &BTreeSet<String> {
        &self.manifest.state.assets
    }

    /// About how large its zip is.
    pub fn bytes(&self) -> u64 {
        let script_state = self.manifest.state.script.iter().map(|script| &script.state.0);
        grid_bytes(&self.layers)
            + self.pictures.values().chain(script_state).map(Bytes::len).sum::<usize>() as u64
    }
}

fn grid_bytes(layers: &LayerState) -> u64 {
    layers.values().flat_map(|saved| saved.grids.values()).map(|grid| 4 * grid.values.len() as u64).sum()
}
