//! The data folder: its lock, and finding and loading the saves in it.
//!
//! `scenes/ID.zip` is a snapshot. `scenes/ID.json` holds changes of parameters made since, so that
//! moving a slider does not rewrite a large map; it names its snapshot, and counts only beside it.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::base::{Error, Fault, Object, Result, files, names};
use crate::runner::{Reading, Snapshot, Source, Summary};

/// `scenes/ID.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Amendment {
    /// The serial of the snapshot that it amends.
    pub snapshot: u64,
    pub patch: Object,
}

pub struct DataFolder {
    root: PathBuf,
    /// Whether the assets are kept elsewhere, so that a save must hold a copy of those it uses.
    pub(super) copies_assets: bool,
    /// As on Windows and macOS.
    ignores_case: bool,
    /// Held for as long as the server runs.
    _lock: File,
}

impl DataFolder {
    pub fn open(root: &Path, assets_are_elsewhere: bool) -> Result<Self> {
        let (scenes, lock_path) = (root.join("scenes"), root.join("lock"));
        files::create_folder(&scenes)?;
        let lock = File::options()
            .create(true)
            // Windows cannot lock a file that is open only to append.
            .write(true)
            .truncate(false)
            .open(&lock_path)
            .map_err(|error| files::failure(&lock_path, "write", &error))?;
        lock.try_lock().map_err(|error| match error {
            std::fs::TryLockError::WouldBlock => Error::conflict(format!(
                "another server is using the data folder {}; give this one its own --data-dir, or --in-memory",
                root.display()
            )),
            std::fs::TryLockError::Error(error) => files::failure(&lock_path, "lock", &error),
        })?;
        files::remove_leftovers(&scenes);
        let ignores_case = root.join("LOCK").exists();
        Ok(Self { root: root.into(), copies_assets: assets_are_elsewhere, ignores_case, _lock: lock })
    }

    /// Where assets go unless `--assets-dir` says otherwise.
    pub fn assets(&self) -> PathBuf {
        self.root.join("assets")
    }

    /// Refuses a new scene whose save would be the file of one of the `others`, or one that is there.
    pub(super) fn check_free<'a>(
        &self,
        id: &str,
        mut others: impl Iterator<Item = &'a String>,
    ) -> Result<()> {
        let [zip, _] = self.paths(id);
        let problem = match others.find(|other| self.ignores_case && other.eq_ignore_ascii_case(id)) {
            Some(twin) => {
                format!("this disk cannot tell `{id}` from the scene `{twin}`; choose another `id`")
            }
            None if zip.exists() => {
                format!("the id `{id}` belongs to {}; choose another, or move that file away", zip.display())
            }
            None => return Ok(()),
        };
        Err(Error::conflict(problem))
    }

    pub(super) fn check_writable(&self) -> Result<()> {
        files::check_writable(&self.root.join("scenes").join("probe"))
    }

    pub(super) fn saved_ids(&self) -> Vec<String> {
        let ids = files::names_in(&self.root.join("scenes"))
            .into_iter()
            .filter_map(|name| Some(name.strip_suffix(".zip")?.to_owned()));
        ids.filter(|id| names::is_valid(id)).collect()
    }

    pub(super) fn load(&self, id: &str) -> Result<Source> {
        let snapshot = Snapshot::read(self.open_snapshot(id)?, Reading::OwnSave)?;
        let document = self.amendment(id, snapshot.serial())?;
        Ok(Source { snapshot: Some(snapshot.into()), ..Source::of(document) })
    }

    pub(super) fn summary(&self, id: &str) -> Result<Summary> {
        let mut summary = Summary::read(self.open_snapshot(id)?)?;
        summary.document.extend(self.amendment(id, summary.serial)?);
        Ok(summary)
    }

    fn open_snapshot(&self, id: &str) -> Result<BufReader<File>> {
        let [zip, _] = self.paths(id);
        File::open(&zip).map(BufReader::new).map_err(|error| files::failure(&zip, "read", &error))
    }

    /// What has changed since the snapshot with this serial.
    fn amendment(&self, id: &str, serial: u64) -> Result<Object> {
        let [_, json] = self.paths(id);
        let bytes = match files::read(&json) {
            Err(error) if error.fault == Fault::NotFound => return Ok(Object::new()),
            read => read?,
        };
        let parsed = serde_json::from_slice::<Amendment>(&bytes);
        let amendment = parsed.inspect_err(|error| self.set_aside(id, &[json], error)).ok();
        Ok(amendment
            .filter(|amendment| amendment.snapshot == serial)
            .map(|amendment| amendment.patch)
            .unwrap_or_default())
    }

    /// Moves a save that cannot be loaded to `set-aside/`, where nothing overwrites it.
    pub(super) fn set_aside(&self, id: &str, paths: &[PathBuf], cause: &dyn std::fmt::Display) {
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let folder = self.root.join("set-aside");
        for path in paths.iter().filter(|path| path.exists()) {
            let to =
                folder.join(format!("{id}.{seconds}.{}", path.extension().unwrap_or_default().display()));
            match std::fs::create_dir_all(&folder).and_then(|()| std::fs::rename(path, &to)) {
                Ok(()) => tracing::error!(
                    scene = id,
                    "its save cannot be loaded, and is set aside as {}: {cause}",
                    to.display()
                ),
                Err(error) => {
                    tracing::error!(scene = id, "its save cannot be loaded ({cause}), nor set aside: {error}")
                }
            }
        }
    }

    pub(super) fn paths(&self, id: &str) -> [PathBuf; 2] {
        ["zip", "json"].map(|extension| self.root.join("scenes").join(format!("{id}.{extension}")))
    }
}
