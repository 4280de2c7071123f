//! A whole scene as one zip: `scene.json`, `layers/NAME/GRID.npy` and the pictures in use.
//! `docs/saving.md` describes the format.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::PathBuf;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Runner;
use crate::assets::Assets;
use crate::base::budget::Lease;
use crate::base::{Error, Object, Result, declare, limits, names};
use crate::formats::field::npy;
use crate::layers::Saved;
use crate::scene::{Blueprint, Document, LayerSpec, LayerState};
use crate::script::{Carried, Code, Script};

const FORMAT_VERSION: u64 = 1;
const MANIFEST: &str = "scene.json";

pub struct Snapshot {
    manifest: Manifest,
    layers: LayerState,
    /// By their entry in the zip.
    pictures: BTreeMap<String, Bytes>,
    lease: Lease,
    /// Whether it is this server's own save. Then an asset that has been replaced since wins over the
    /// copy in it, and the scene's own pictures stay its own.
    pub is_own_save: bool,
}

/// `scene.json`: the scene document, and what else is not an array.
#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u64,
    #[serde(flatten)]
    document: Object,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct State {
    tick: u64,
    /// Tells this save from every other.
    serial: u64,
    layers: BTreeMap<String, LayerEntry>,
    script: Option<Carried>,
    /// From each picture's name to its entry in the zip.
    pictures: BTreeMap<String, String>,
    /// Those that were not assets.
    own_pictures: Vec<String>,
    digest: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct LayerEntry {
    grids: Vec<String>,
    values: Object,
}

impl Runner {
    /// Copies the scene. Without `assets`, it holds only the pictures that are the scene's own.
    pub fn snapshot(&self, assets: bool) -> Result<Snapshot> {
        let scene = self.scene();
        let mut document = Object::from_iter([("id".into(), self.id.as_str().into())]);
        document.extend(scene.blueprint().to_object());
        document.insert("script".into(), self.script().as_deref().into());
        let (mut entries, mut pictures) = (BTreeMap::new(), BTreeMap::new());
        for (name, picture) in if assets { scene.pictures_in_use() } else { scene.pictures.own.clone() } {
            // A local picture's name is a path, which must not become one inside the zip.
            let entry = Assets::check_name(&name)
                .map_or(format!("pictures/{}", entries.len()), |()| format!("assets/{name}"));
            pictures.insert(entry.clone(), picture.file.clone());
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
            script: self.script.as_ref().map(Script::carried),
            pictures: entries,
            own_pictures: scene.pictures.own.keys().cloned().collect(),
            digest: self.digest,
        };
        let manifest = Manifest { format_version: FORMAT_VERSION, document, state };
        Ok(Snapshot { manifest, layers, pictures, lease: Lease::default(), is_own_save: false })
    }

    /// Turns a new, empty runner into the saved scene.
    pub(super) fn restore(&mut self, snapshot: Snapshot, file: Option<PathBuf>) -> Result<()> {
        let Snapshot { manifest: Manifest { document, state, .. }, layers, pictures, lease, is_own_save } =
            snapshot;
        // The layers' own shares cover a copy of their state.
        drop(lease);
        let document: Document = declare::parse(document.into())?;
        let blueprint =
            Blueprint { settings: document.settings, layers: LayerSpec::parse_all(document.layers)? };
        let stays_own = |name: &String| is_own_save && state.own_pictures.contains(name);
        let (scene, assets) = (self.context.scene.clone(), self.setup.assets.clone());
        let restore = || {
            let mut scene = scene.borrow_mut();
            for (name, entry) in &state.pictures {
                if !is_own_save || stays_own(name) || !assets.contains(name) {
                    scene.pictures.keep(name, pictures.get(entry).cloned().unwrap_or_default())?;
                }
            }
            scene.restore(blueprint.clone(), state.tick, layers)
        };
        self.digest = state.digest;
        if let Some(source) = document.script {
            let code = Code { source: source.into(), file };
            self.scene_mut().set_clock(blueprint.settings.clone(), state.tick)?;
            self.script = Some(Script::resume(
                &self.context,
                code,
                state.script.unwrap_or_default(),
                blueprint.clone(),
                restore,
            )?);
        } else {
            restore()?;
        }
        self.scene_mut().pictures.share(|name| !stays_own(name));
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

    /// About how large its zip is.
    pub fn bytes(&self) -> u64 {
        let grids =
            self.layers.values().flat_map(|saved| saved.grids.values()).map(|grid| 4 * grid.values.len());
        grids.chain(self.pictures.values().map(Bytes::len)).sum::<usize>() as u64
    }

    pub fn write(&self, out: impl Write + Seek) -> io::Result<()> {
        // Solver state is noise to a compressor: deflate saves a tenth, at twenty times the cost.
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let mut zip = ZipWriter::new(out);
        zip.start_file(MANIFEST, stored)?;
        zip.write_all(&serde_json::to_vec(&self.manifest)?)?;
        for (layer, saved) in &self.layers {
            for (name, grid) in &saved.grids {
                zip.start_file(grid_entry(layer, name), stored.large_file(grid.values.len() >= 1 << 29))?;
                npy::write(grid, &mut zip)?;
            }
        }
        for (entry, file) in &self.pictures {
            zip.start_file(entry, stored)?;
            zip.write_all(file)?;
        }
        zip.finish().map(drop).map_err(Into::into)
    }

    pub fn read(input: impl Read + Seek) -> Result<Self> {
        let mut reader = Reader { zip: ZipArchive::new(input).map_err(damaged)?, lease: Lease::default() };
        let json = reader.bytes(MANIFEST, 2 * limits().script_memory + 16 * limits().body)?;
        // A tree of values takes many times the room of its text.
        reader.reserve(16 * json.len() as u64)?;
        let manifest: Value =
            serde_json::from_slice(&json).map_err(|error| damaged(error).within(MANIFEST))?;
        match manifest["format_version"].as_u64() {
            Some(FORMAT_VERSION) => {}
            Some(version) if version > FORMAT_VERSION => {
                return Err(Error::invalid(format!(
                    "the snapshot has format_version {version}, but this Tarn reads up to {FORMAT_VERSION}; use a newer Tarn"
                )));
            }
            _ => return Err(damaged("scene.json has no valid format_version")),
        }
        let manifest: Manifest = serde_json::from_value(manifest).map_err(damaged)?;
        if manifest.state.tick > 1 << 53 {
            return Err(damaged("its tick is impossibly large"));
        }
        let (mut layers, mut pictures) = (LayerState::new(), BTreeMap::new());
        for (layer, entry) in &manifest.state.layers {
            let grids = entry.grids.iter().map(|name| {
                let grid = reader.entry(&grid_entry(layer, name), u64::MAX, |input, bytes| {
                    npy::read_exact(input, bytes)
                })?;
                Ok((name.clone(), grid))
            });
            layers.insert(
                layer.clone(),
                Saved { grids: grids.collect::<Result<_>>()?, values: entry.values.clone() },
            );
        }
        for entry in manifest.state.pictures.values() {
            pictures.insert(entry.clone(), reader.bytes(entry, limits().upload)?.into());
        }
        Ok(Self { manifest, layers, pictures, lease: reader.lease, is_own_save: false })
    }
}

/// Reads a zip's entries, taking each one's unpacked size from the budget first.
struct Reader<R> {
    zip: ZipArchive<R>,
    lease: Lease,
}

impl<R: Read + Seek> Reader<R> {
    fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.lease.resize(self.lease.bytes().saturating_add(bytes), "the unpacked snapshot")
    }

    fn entry<T>(
        &mut self,
        name: &str,
        most_bytes: u64,
        read: impl FnOnce(&mut dyn Read, u64) -> Result<T>,
    ) -> Result<T> {
        let within = |error: Error| error.within(format_args!("{} in the snapshot", names::quoted(name)));
        let bytes = self.zip.by_name(name).map_err(|error| within(damaged(error)))?.size();
        self.reserve(bytes)?;
        if bytes > most_bytes {
            return Err(within(Error::too_large(format!(
                "it unpacks to {bytes} bytes; the limit is {most_bytes}"
            ))));
        }
        let mut input = BufReader::new(self.zip.by_name(name).map_err(damaged)?);
        let value = read(&mut (&mut input).take(bytes), bytes).map_err(within)?;
        // The checksum is compared on reaching the end.
        match input.read(&mut [0]) {
            Ok(0) => Ok(value),
            Ok(_) => Err(within(damaged("it is longer than it says"))),
            Err(error) => Err(within(damaged(error))),
        }
    }

    fn bytes(&mut self, name: &str, most_bytes: u64) -> Result<Vec<u8>> {
        self.entry(name, most_bytes, |input, bytes| {
            let mut contents = Vec::with_capacity(bytes as usize);
            input.read_to_end(&mut contents).map(|_| contents).map_err(damaged)
        })
    }
}

fn grid_entry(layer: &str, grid: &str) -> String {
    format!("layers/{layer}/{grid}.npy")
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::unreadable(format!("not a whole snapshot: {cause}"))
}
