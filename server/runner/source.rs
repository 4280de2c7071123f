//! Reads what a scene can be made from: a document, a script, a mesh file, a shader or a snapshot.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Override, Reading, Snapshot};
use crate::base::budget::Lease;
use crate::base::{Error, Object, Result, declare, files, hash, limits, names, text};
use crate::formats::picture::{self, Meaning};
use crate::glsl;
use crate::scene::mesh_file;
use crate::script::Library;

/// The longer side of a photo's scene, for which the pond's ripples are the right size.
const PHOTO_SIDE: f64 = 960.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceFormat {
    Json,
    Lua,
    Mesh,
    Snapshot,
    Glsl,
}

#[derive(Default)]
pub struct Source {
    /// A scene document; with a snapshot, what to change after restoring it.
    pub document: Object,
    pub snapshot: Option<Box<Snapshot>>,
    /// The text of a mesh file, which gives the document its `layers`.
    pub mesh_file: Option<String>,
    /// The local file that it came from.
    pub file: Option<PathBuf>,
    pub origin: Origin,
    /// What the command line sets of its layers, and which keys of `document` it has set.
    pub overrides: Vec<Override>,
    pub overridden_keys: Vec<String>,
    /// For what was parsed, until the scene has taken it over.
    pub _lease: Lease,
}

/// The file or preset that a scene was last loaded from. It is part of the snapshot format.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Its name without the extension, which format 1 did not keep.
    pub file_stem: Option<String>,
    /// The checksum of its contents, to tell on resuming whether they have changed.
    pub digest: Option<u32>,
}

impl Source {
    /// With no `format`, the content decides, and no content is an empty scene.
    pub fn read(bytes: &[u8], format: Option<SourceFormat>) -> Result<Self> {
        if format.is_some() && bytes.is_empty() {
            return Err(Error::invalid("the file is empty"));
        }
        if format.map_or(Self::is_snapshot(bytes), |format| format == SourceFormat::Snapshot) {
            return Ok(Self {
                snapshot: Some(Snapshot::read(Cursor::new(bytes), Reading::Upload)?.into()),
                ..Self::default()
            });
        }
        if bytes.len() as u64 > limits().body {
            let limit = ByteSize(limits().body);
            return Err(
                Error::too_large(format!("a document or script can be at most {limit}")).hint("--max-body")
            );
        }
        let text =
            if format.is_some() { text::decode_source(bytes) } else { text::decode(bytes) }?.into_owned();
        let mut lease = Lease::default();
        let document = match format.unwrap_or_else(|| guess(&text)) {
            SourceFormat::Mesh => return Ok(Self { mesh_file: Some(text), ..Self::default() }),
            SourceFormat::Glsl => shader_document(text),
            SourceFormat::Lua => Object::from_iter([("script".into(), Self::check_script(text)?.into())]),
            _ => {
                lease.resize(declare::parsing_bytes(text.as_bytes()), "the parsed document")?;
                declare::object("a scene document", declare::read_json(text.as_bytes())?)?
            }
        };
        Ok(Self { _lease: lease, ..Self::of(document) })
    }

    pub fn of(document: Object) -> Self {
        Self { document, ..Self::default() }
    }

    pub fn is_snapshot(start: &[u8]) -> bool {
        start.starts_with(b"PK\x03\x04")
    }

    /// The file that a command line's `FILE|PRESET` names, unless it is built in. A file wins over a preset.
    pub fn file_of(argument: &Path, library: &Library) -> Option<PathBuf> {
        let preset = argument.to_str().filter(|name| names::is_valid(name) && !argument.is_file());
        preset.map_or(Some(argument.to_owned()), |name| library.path("scenes", name))
    }

    /// Reads a command line's `FILE|PRESET`.
    pub fn open(argument: &Path, library: &Library, overrides: &[Override]) -> Result<Self> {
        let file = Self::file_of(argument, library);
        let bytes = match &file {
            Some(file) => files::read(file)?,
            None => library
                .preset(&argument.to_string_lossy())
                .map_err(|error| error.within("there is no such file"))?
                .script
                .into_bytes(),
        };
        let extension =
            file.as_ref().map_or(Some("lua".into()), |file| Some(file.extension()?.to_str()?.to_lowercase()));
        let format = match extension.as_deref() {
            Some("lua" | "luau") => Some(SourceFormat::Lua),
            Some("frag") => Some(SourceFormat::Glsl),
            other => other.and_then(|name| serde_json::from_value(name.into()).ok()),
        };
        // Whatever a file is called, an empty one is no scene.
        let stated = format.or(bytes.trim_ascii().is_empty().then_some(SourceFormat::Json));
        let is_photo = format.is_none() && picture::is_picture(&bytes);
        let source = if is_photo { Self::of_photo(argument, &bytes) } else { Self::read(&bytes, stated) };
        let mut source = source.map_err(|error| Self::locate(error, argument))?;
        if source.snapshot.is_none() && format != Some(SourceFormat::Lua) {
            // What the file leaves out is not there, also when it is loaded again.
            let has_script = ["script", "preset"]
                .iter()
                .any(|key| source.document.get(*key).is_some_and(Value::is_string));
            let settings =
                ["size", "tick_rate", "seed", "ttl", "time_scale", "touch", "retry", "period", "tuio"]
                    .into_iter()
                    .filter(|_| !has_script);
            for key in settings.chain(["layers", "script"]) {
                source.document.entry(key).or_insert(Value::Null);
            }
        }
        source.override_with(overrides)?;
        let file_stem = argument.file_stem().map(|stem| stem.to_string_lossy().into_owned());
        Ok(Self { file, origin: Origin { file_stem, digest: Some(hash::checksum(&bytes)) }, ..source })
    }

    /// A pond over a photo, in the photo's shape.
    fn of_photo(path: &Path, file: &[u8]) -> Result<Self> {
        let (width, height) = picture::decode(file, Meaning::Numbers)?.pixels.dimensions();
        let scale = PHOTO_SIDE / f64::from(width.max(height));
        let size = [width, height].map(|side| (f64::from(side) * scale).round().max(1.0));
        let overrides = vec![
            Override::new("image.source", &path.to_string_lossy()),
            Override::new("image.tint", "white"),
        ];
        Ok(Self { overrides, ..Self::of(declare::to_object(&json!({ "preset": "pond", "size": size }))) })
    }

    /// The id that the document or snapshot gives itself.
    pub fn id(&self) -> Result<Option<String>> {
        let id = match self.document.get("id").unwrap_or(&Value::Null) {
            Value::String(id) => names::check("`id`", id).map(|()| Some(id.clone())),
            Value::Null => Ok(None),
            other => Err(Error::invalid(format!(
                "`id` cannot be {}; it must be a string",
                names::quoted(&other.to_string())
            ))),
        };
        id.map_err(|error| error.at("id"))
    }

    /// Refuses what is left of a script after `curl -d` has stripped its line ends.
    pub fn check_script(source: String) -> Result<String> {
        let is_one_line = !source.trim().contains('\n');
        let after_block = source.trim().strip_prefix("--[[").and_then(|block| block.split_once("]]"));
        if is_one_line && after_block.map_or(&*source, |(_, rest)| rest).trim().starts_with("--") {
            let hint = "if its line ends were lost, send it with `curl --data-binary`, not `-d`";
            return Err(Error::invalid("the script is one comment line").hint(hint));
        }
        Ok(source)
    }
}

/// One layer, and a script only if there is an `iMouse` for the pointer to move.
fn shader_document(code: String) -> Object {
    let script = code.contains("iMouse").then_some("require(\"mouse\").follow(\"shader\")\n");
    declare::to_object(&json!({ "layers": [{ "kind": "shader", "code": code }], "script": script }))
}

fn guess(text: &str) -> SourceFormat {
    // No Lua statement starts like a JSON value.
    match text.trim_start().chars().next() {
        None | Some('{' | '[' | '"') => SourceFormat::Json,
        _ if glsl::recognises(text) => SourceFormat::Glsl,
        _ if mesh_file::recognises(text) => SourceFormat::Mesh,
        _ => SourceFormat::Lua,
    }
}
