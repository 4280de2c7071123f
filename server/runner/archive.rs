//! A snapshot as one zip, in this format and in every earlier one. `docs/saving.md` describes them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, Read, Seek, Write};

use serde::Deserialize;
use serde_json::value::RawValue;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::snapshot::{FORMAT_VERSION, Manifest};
use super::{Origin, Snapshot};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Object, Result, footprint, limits, names};
use crate::formats::field::npy;
use crate::layers::Saved;
use crate::scene::LayerState;
use crate::script::PlainTables;

const MANIFEST: &str = "scene.json";
const SCRIPT_STATE: &str = "script/state";

/// Whose snapshot is being read.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Upload,
    /// It must open under the limits that it was saved under, so the budget is not asked for the room
    /// that reading takes on the way. Saves are read one at a time.
    OwnSave,
}

/// What can be told of a save without its state.
#[derive(Default)]
pub struct Summary {
    pub document: Object,
    pub tick: u64,
    pub serial: u64,
    pub assets: BTreeSet<String>,
    pub origin: Origin,
}

impl Summary {
    /// It does its best with a newer format, too.
    pub fn read(input: impl Read + Seek) -> Result<Self> {
        let json = Reader::new(input, Reading::OwnSave)?.bytes(MANIFEST)?;
        let Manifest { document, state, .. } = parse_manifest(&json)?;
        Ok(Self {
            document,
            tick: state.tick,
            serial: state.serial,
            assets: state.assets,
            origin: state.origin,
        })
    }
}

impl Snapshot {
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
        if let Some(state) = self.manifest.state.script.as_ref().map(|script| &script.state.0) {
            zip.start_file(SCRIPT_STATE, stored.large_file(state.len() >= 1 << 31))?;
            zip.write_all(state)?;
        }
        zip.finish().map(drop).map_err(Into::into)
    }

    pub fn read(input: impl Read + Seek, reading: Reading) -> Result<Self> {
        let mut reader = Reader::new(input, reading)?;
        let json = reader.bytes(MANIFEST)?;
        let old_state = if check_version(&json)? == 1 { state_in_format_1(&json)? } else { None };
        // That is converted as it is read, and never becomes a tree.
        let converted = old_state.map_or(&[][..], |state| state.get().as_bytes());
        reader.reserve(
            footprint::of_text(&json).saturating_sub(footprint::of_text(converted))
                + 2 * converted.len() as u64,
        )?;
        let mut manifest = parse_manifest(&json)?;
        if let Some(script) = &mut manifest.state.script {
            script.state = match old_state {
                Some(state) => PlainTables::from_format_1(state)?,
                None if manifest.format_version == 1 => PlainTables::default(),
                None => PlainTables(reader.bytes(SCRIPT_STATE)?.into()),
            };
        }
        let (mut layers, mut pictures) = (LayerState::new(), BTreeMap::new());
        for (layer, entry) in &manifest.state.layers {
            let grids = entry.grids.iter().map(|name| {
                let grid =
                    reader.entry(&grid_entry(layer, name), |input, bytes| npy::read_exact(input, bytes))?;
                Ok((name.clone(), grid))
            });
            layers.insert(
                layer.clone(),
                Saved { grids: grids.collect::<Result<_>>()?, values: entry.values.clone() },
            );
        }
        for entry in manifest.state.pictures.values() {
            pictures.insert(entry.clone(), reader.bytes(entry)?.into());
        }
        Ok(Self { manifest, layers, pictures, lease: reader.lease, is_own_save: reading == Reading::OwnSave })
    }
}

fn check_version(json: &[u8]) -> Result<u64> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u64,
    }
    match parse::<Versioned>(json)?.format_version {
        0 => Err(damaged("scene.json has no valid format_version")),
        version @ ..=FORMAT_VERSION => Ok(version),
        version => Err(Error::invalid(format!(
            "the snapshot has format_version {version}, but this Tarn reads up to {FORMAT_VERSION}; use a newer Tarn"
        ))),
    }
}

fn parse_manifest(json: &[u8]) -> Result<Manifest> {
    let mut manifest: Manifest = parse(json)?;
    if manifest.state.tick > 1 << 53 {
        return Err(damaged("its tick is impossibly large"));
    }
    if manifest.format_version == 1 {
        // It did not list its assets, but only these parameters could name one.
        let layers =
            manifest.document.get("layers").and_then(|layers| layers.as_array()).into_iter().flatten();
        let named = layers
            .flat_map(|layer| ["source", "mask", "map"].map(|key| layer[key].as_str()))
            .flatten()
            .map(str::to_owned);
        manifest.state.assets = named.filter(|name| !manifest.state.own_pictures.contains(name)).collect();
    }
    Ok(manifest)
}

/// Format 1 kept `scene.state` in the manifest, at `state.script.state`.
fn state_in_format_1(json: &[u8]) -> Result<Option<&RawValue>> {
    let mut value: Option<&RawValue> = parse(json)?;
    for key in ["state", "script", "state"] {
        let Some(outer) = value else { break };
        value = parse::<BTreeMap<String, Option<&RawValue>>>(outer.get().as_bytes())?.remove(key).flatten();
    }
    Ok(value)
}

fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| damaged(error).within(MANIFEST))
}

/// Reads a zip's entries, taking each one's unpacked size from the budget first.
struct Reader<R> {
    zip: ZipArchive<R>,
    /// What the entries' names start with. A snapshot that was unpacked is often zipped again with its folder.
    folder: String,
    reading: Reading,
    unpacked: u64,
    lease: Lease,
}

impl<R: Read + Seek> Reader<R> {
    fn new(input: R, reading: Reading) -> Result<Self> {
        let mut zip = ZipArchive::new(input).map_err(damaged)?;
        let folders = (0..zip.len()).filter_map(|index| {
            let entry = zip.by_index_raw(index).ok()?;
            let folder = str::from_utf8(entry.name_raw()).ok()?.strip_suffix(MANIFEST)?;
            (folder.is_empty() || folder.ends_with('/')).then(|| folder.to_owned())
        });
        let folder = folders.min_by_key(String::len).unwrap_or_default();
        Ok(Self { zip, folder, reading, unpacked: 0, lease: Lease::default() })
    }

    fn reserve(&mut self, bytes: u64) -> Result<()> {
        const WHAT: &str = "the unpacked snapshot";
        self.unpacked = self.unpacked.saturating_add(bytes);
        match self.reading {
            Reading::Upload => self.lease.resize(self.unpacked, WHAT),
            Reading::OwnSave if bytes > limits().memory => budget::reserve(bytes, WHAT).map(drop),
            Reading::OwnSave => Ok(()),
        }
    }

    fn entry<T>(&mut self, name: &str, read: impl FnOnce(&mut dyn Read, u64) -> Result<T>) -> Result<T> {
        let within = |error: Error| error.within(format_args!("{} in the snapshot", names::quoted(name)));
        let path = format!("{}{name}", self.folder);
        let bytes = self.zip.by_name(&path).map_err(|error| within(damaged(error)))?.size();
        self.reserve(bytes)?;
        let mut input = BufReader::new(self.zip.by_name(&path).map_err(damaged)?);
        let value = read(&mut (&mut input).take(bytes), bytes).map_err(within)?;
        // The checksum is compared on reaching the end.
        match input.read(&mut [0]) {
            Ok(0) => Ok(value),
            Ok(_) => Err(within(damaged("it is longer than it says"))),
            Err(error) => Err(within(damaged(error))),
        }
    }

    fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        self.entry(name, |input, bytes| {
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
