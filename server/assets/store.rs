//! The server's assets, in memory or in a folder that several servers may share.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use bytes::Bytes;
use bytesize::ByteSize;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use super::asset::{Asset, AssetKind};
use super::holds::{Hold, Holds, User};
use crate::base::budget::{self, Lease};
use crate::base::files::{self, FileVersion};
use crate::base::{Error, Result, limits, names};
use crate::formats::{font, picture};

/// Enough of a file to tell what it is.
const SIGNATURE_BYTES: u64 = 256;

pub struct Assets {
    /// With a folder, it is the truth, and `entries` only remembers what was decoded from it.
    folder: Option<PathBuf>,
    entries: Mutex<BTreeMap<String, Entry>>,
    /// Held over a whole change, so that the total stays within its limit.
    writing: Mutex<()>,
    holds: Holds,
}

/// An asset's file as it was when it was opened, to be read a piece at a time.
pub trait AssetFile: Read + Seek + Send {}
impl<T: Read + Seek + Send> AssetFile for T {}

struct Entry {
    file: Stored,
    /// Decoded for as long as a scene uses it.
    decoded: Weak<Asset>,
}

enum Stored {
    Memory { file: Bytes, _lease: Lease },
    Disk(Option<FileVersion>),
}

#[derive(Serialize, JsonSchema)]
pub struct AssetInfo {
    pub name: String,
    /// The size of its file.
    pub bytes: u64,
}

impl Assets {
    pub fn open(folder: Option<PathBuf>) -> Result<Arc<Self>> {
        folder.as_deref().map(files::create_folder).transpose()?;
        Ok(Arc::new(Self {
            folder,
            entries: Mutex::default(),
            writing: Mutex::default(),
            holds: Holds::default(),
        }))
    }

    pub fn hold(&self, scene: &str, names: BTreeSet<String>) -> Hold {
        self.holds.take(User { scene: scene.into(), is_save: false }, names)
    }

    /// The scenes that hold an asset, and their saves that do.
    pub fn users(&self, name: &str) -> BTreeSet<User> {
        self.holds.with_users(name, |users| users)
    }

    /// Tells one version of an asset in the folder from the next.
    pub fn version(&self, name: &str) -> Option<FileVersion> {
        files::version(&self.path(name)?)
    }

    pub fn check_name(name: &str) -> Result<()> {
        if !name.starts_with('.') && names::is_valid(&name.replace('.', "_")) {
            return Ok(());
        }
        let rule = "must be 1 to 64 letters, digits, `_`, `-` or `.`, and not start with a dot";
        Err(Error::invalid(format!("the asset name {} {rule}", names::quoted(name))))
    }

    pub fn list(&self) -> Vec<AssetInfo> {
        if let Some(folder) = &self.folder {
            let info =
                |name: String| Some(AssetInfo { bytes: files::version(&self.path(&name)?)?.bytes, name });
            return files::names_in(folder).into_iter().filter_map(info).collect();
        }
        let info = |(name, entry): (&String, &Entry)| match &entry.file {
            Stored::Memory { file, .. } => Some(AssetInfo { name: name.clone(), bytes: file.len() as u64 }),
            Stored::Disk(_) => None,
        };
        self.entries.lock().iter().filter_map(info).collect()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.list().iter().any(|asset| asset.name == name)
    }

    /// The error for a name that is neither an asset nor one of the `others` that would do.
    pub fn unknown(&self, name: &str, others: &[&str]) -> Error {
        let assets = self.list();
        names::unknown("asset", name, others.iter().copied().chain(assets.iter().map(|asset| &*asset.name)))
            .hint("upload one with PUT /v1/assets/{name}")
    }

    pub fn open_file(&self, name: &str) -> Result<Option<Box<dyn AssetFile>>> {
        let Some(path) = self.path(name) else {
            return Ok(self.file(name)?.map(|file| Box::new(Cursor::new(file)) as _));
        };
        let open = || File::open(&path).map_err(|error| files::failure(&path, "read", &error));
        path.is_file().then(|| Ok(Box::new(open()?) as _)).transpose()
    }

    /// What an asset is, going by its first bytes.
    pub fn kind(&self, name: &str) -> Option<AssetKind> {
        let mut start = Vec::new();
        self.open_file(name).ok()??.take(SIGNATURE_BYTES).read_to_end(&mut start).ok()?;
        let font = font::media_type(&start).map(|_| AssetKind::Font);
        font.or(picture::is_picture(&start).then_some(AssetKind::Picture))
    }

    /// The file as it was uploaded.
    fn file(&self, name: &str) -> Result<Option<Bytes>> {
        if let Some(path) = self.path(name) {
            let read = |version: FileVersion| {
                let _lease = budget::reserve(version.bytes, "the asset")?;
                files::read(&path).map(Bytes::from)
            };
            return files::version(&path).map(read).transpose();
        }
        Ok(match self.entries.lock().get(name) {
            Some(Entry { file: Stored::Memory { file, .. }, .. }) => Some(file.clone()),
            _ => None,
        })
    }

    pub fn get(&self, name: &str) -> Result<Option<Arc<Asset>>> {
        let version = self.version(name);
        let current = |entry: &&Entry| !matches!(entry.file, Stored::Disk(known) if known != version);
        if let Some(asset) =
            self.entries.lock().get(name).filter(current).and_then(|entry| entry.decoded.upgrade())
        {
            return Ok(Some(asset));
        }
        let Some(file) = self.file(name)? else { return Ok(None) };
        let asset = Asset::decode(file).map_err(|error| error.within(format_args!("asset `{name}`")))?;
        let mut entries = self.entries.lock();
        match entries.get_mut(name) {
            // It may have been replaced while we decoded.
            Some(Entry { file: Stored::Memory { file, .. }, decoded: kept }) if *file == *asset.file() => {
                *kept = Arc::downgrade(&asset);
            }
            _ if self.folder.is_some() => {
                entries.insert(
                    name.to_owned(),
                    Entry { file: Stored::Disk(version), decoded: Arc::downgrade(&asset) },
                );
            }
            _ => {}
        }
        Ok(Some(asset))
    }

    /// Stores an asset, and says whether the name is new. No other change comes between `check` and that.
    pub fn put(&self, name: &str, asset: &Arc<Asset>, check: impl FnOnce() -> Result<()>) -> Result<bool> {
        let _writing = self.writing.lock();
        check()?;
        if let Some(old) = self.kind(name).filter(|old| *old != asset.kind())
            && let Some(user) = self.users(name).first()
        {
            return Err(Error::conflict(format!(
                "the scene {} uses `{name}` as a {old}, so a {} cannot replace it; choose another name",
                user.scene,
                asset.kind()
            )));
        }
        self.store(name, asset)
    }

    /// Stores an asset unless its name is taken. Says whether the asset is now that same file.
    pub fn offer(&self, name: &str, asset: &Arc<Asset>) -> bool {
        let _writing = self.writing.lock();
        match self.file(name) {
            Ok(None) => self.store(name, asset).is_ok(),
            Ok(Some(file)) => file == *asset.file(),
            Err(_) => false,
        }
    }

    /// Refuses while anyone holds the asset. No other change comes between `check` and its removal.
    pub fn remove(&self, name: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let _writing = self.writing.lock();
        if !self.contains(name) {
            return Err(self.unknown(name, &[]));
        }
        check()?;
        self.holds.with_users(name, |users| {
            let scenes: BTreeSet<_> = users.into_iter().map(|user| user.scene).collect();
            if !scenes.is_empty() {
                let ids = Vec::from_iter(scenes).join(", ");
                return Err(Error::conflict(format!(
                    "the asset `{name}` is in use; first take it out of the scenes {ids}"
                )));
            }
            self.path(name).as_deref().map(files::remove).transpose()?;
            self.entries.lock().remove(name);
            Ok(())
        })
    }

    /// Whether something else has replaced, in the folder, an asset that is in use. Says so once.
    pub fn changed_outside(&self) -> bool {
        let mut entries = self.entries.lock();
        let before = entries.len();
        entries.retain(|name, entry| match entry.file {
            Stored::Disk(known) if entry.decoded.strong_count() > 0 => {
                self.version(name).is_none_or(|version| Some(version) == known)
            }
            _ => true,
        });
        entries.len() < before
    }

    fn store(&self, name: &str, asset: &Arc<Asset>) -> Result<bool> {
        Self::check_name(name)?;
        let (assets, bytes) = (self.list(), asset.file().len() as u64);
        let is_new = assets.iter().all(|asset| asset.name != name);
        if is_new
            && let Some(twin) = assets.iter().find(|asset| asset.name.eq_ignore_ascii_case(name))
            && self.version(name).is_some()
        {
            return Err(Error::conflict(format!(
                "this disk cannot tell `{name}` from the asset `{}`; choose another name",
                twin.name
            )));
        }
        let total =
            bytes + assets.iter().filter(|asset| asset.name != name).map(|asset| asset.bytes).sum::<u64>();
        if total > limits().assets {
            let (total, limit) = (ByteSize(total), ByteSize(limits().assets));
            return Err(Error::too_large(format!("the assets would total {total}; the limit is {limit}"))
                .hint("--max-assets"));
        }
        let file = match self.path(name) {
            Some(path) => files::write(&path, asset.file()).map(|()| Stored::Disk(files::version(&path)))?,
            None => {
                Stored::Memory { file: asset.file().clone(), _lease: budget::reserve(bytes, "the asset")? }
            }
        };
        self.entries.lock().insert(name.to_owned(), Entry { file, decoded: Arc::downgrade(asset) });
        Ok(is_new)
    }

    /// The one place where a name becomes a path.
    fn path(&self, name: &str) -> Option<PathBuf> {
        Self::check_name(name).ok().and(self.folder.as_ref()).map(|folder| folder.join(name))
    }
}
