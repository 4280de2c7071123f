//! The data folder: its lock, and finding and loading the saves in it.
//!
//! `scenes/ID.zip` is a snapshot. `scenes/ID.json` holds changes of parameters made since, so that
//! moving a slider does not rewrite a large map; it names its snapshot, and counts only beside it.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::save_files::{Amendment, SaveFiles};
use crate::base::{Error, Result, files, names};
use crate::runner::{Snapshot, Source};

pub struct DataFolder {
    root: PathBuf,
    /// Whether the assets are kept elsewhere, so that a save must hold a copy of those it uses.
    copies_assets: bool,
    /// Held for as long as the server runs.
    _lock: File,
}

impl DataFolder {
    pub fn open(root: &Path, assets_are_elsewhere: bool) -> Result<Self> {
        let (scenes, lock_path) = (root.join("scenes"), root.join("lock"));
        files::create_folder(&scenes)?;
        let lock = File::options()
            .create(true)
            .append(true)
            .open(&lock_path)
            .map_err(|error| files::failure(&lock_path, "write", &error))?;
        lock.try_lock().map_err(|error| match error {
            std::fs::TryLockError::WouldBlock => Error::conflict(format!(
                "another server is using the data folder {}; give this one its own --data-dir, or --in-memory",
                root.display()
            )),
            std::fs::TryLockError::Error(error) => files::failure(&lock_path, "lock", &error),
        })?;
        for folder in [scenes, root.join("assets")] {
            let leftovers =
                files::names_in(&folder).into_iter().filter(|name| name.starts_with(files::UNFINISHED));
            leftovers.into_iter().try_for_each(|name| files::remove(&folder.join(name)))?;
        }
        Ok(Self { root: root.into(), copies_assets: assets_are_elsewhere, _lock: lock })
    }

    /// Where assets go unless `--assets-dir` says otherwise.
    pub fn assets(&self) -> PathBuf {
        self.root.join("assets")
    }

    /// Refuses a new scene that would overwrite a save that was not resumed.
    pub(super) fn check_free(&self, id: &str) -> Result<()> {
        let [zip, _] = self.paths(id);
        if !zip.exists() {
            return Ok(());
        }
        Err(Error::conflict(format!(
            "the id `{id}` belongs to {}, which could not be resumed; choose another, or move that file away",
            zip.display()
        )))
    }

    pub(super) fn saved_ids(&self) -> Vec<String> {
        let ids = files::names_in(&self.root.join("scenes"))
            .into_iter()
            .filter_map(|name| Some(name.strip_suffix(".zip")?.to_owned()));
        ids.filter(|id| names::is_valid(id)).collect()
    }

    pub(super) fn load(&self, id: &str) -> Result<Source> {
        let [zip, json] = self.paths(id);
        let mut snapshot = Snapshot::read(BufReader::new(
            File::open(&zip).map_err(|error| files::failure(&zip, "read", &error))?,
        ))?;
        snapshot.is_own_save = true;
        let amendment = files::read(&json).ok().and_then(|bytes| {
            let parsed = serde_json::from_slice::<Amendment>(&bytes);
            parsed.inspect_err(|error| self.set_aside(id, std::slice::from_ref(&json), error)).ok()
        });
        let mut document = amendment
            .filter(|amendment| amendment.snapshot == snapshot.serial())
            .map(|amendment| amendment.patch)
            .unwrap_or_default();
        document.insert("id".into(), id.into());
        Ok(Source { snapshot: Some(snapshot.into()), ..Source::of(document) })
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

    pub(super) fn saves(&self, id: &str) -> Arc<SaveFiles> {
        Arc::new(SaveFiles::new(self.paths(id), self.copies_assets))
    }
}
