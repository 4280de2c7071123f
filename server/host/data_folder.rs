//! The data folder, and keeping each scene's save in it up to date.
//!
//! `scenes/ID.zip` is a snapshot. `scenes/ID.json` holds changes of parameters made since, so that
//! moving a slider does not rewrite a large map; it names its snapshot, and counts only beside it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::shared::Shared;
use crate::base::{Error, Object, Result, files, names};
use crate::runner::{Runner, Snapshot, Source};
use crate::scene::Changes;

const SAVE_RUNNING_AFTER: Duration = Duration::from_secs(30);
/// This leaves more than a second of the promised two for the writing.
const SAVE_PAUSED_AFTER: Duration = Duration::from_millis(500);

pub struct DataFolder {
    root: PathBuf,
    /// Whether the assets are kept elsewhere, so that a save must hold a copy of those it uses.
    copies_assets: bool,
    /// Held for as long as the server runs.
    _lock: File,
}

/// `scenes/ID.json`.
#[derive(Serialize, Deserialize)]
struct Amendment {
    /// The serial of the snapshot that it amends.
    snapshot: u64,
    patch: Object,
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

    pub(super) fn saves(&self, id: &str) -> Arc<Saves> {
        Arc::new(Saves {
            paths: self.paths(id),
            copies_assets: self.copies_assets,
            assets: Mutex::default(),
            staged: Mutex::default(),
            deleted: Mutex::new(false),
        })
    }
}

/// One scene's files. Its thread stages what is to be saved, and any other thread writes it.
pub(super) struct Saves {
    paths: [PathBuf; 2],
    copies_assets: bool,
    /// The assets that a save on disk may name. They cannot be deleted until it is replaced.
    pub(super) assets: Mutex<BTreeSet<String>>,
    /// Only the newest of each, so a slow disk costs no more memory than a fast one.
    staged: Mutex<Staged>,
    /// Held while writing. So when a flush returns, whatever was staged before it is on disk, even
    /// if another flush took it.
    deleted: Mutex<bool>,
}

#[derive(Default)]
struct Staged {
    snapshot: Option<Snapshot>,
    amendment: Option<Amendment>,
}

impl Saves {
    pub(super) fn flush(&self, shared: &Shared) -> Result<()> {
        let deleted = self.deleted.lock();
        let mut taken = std::mem::take(&mut *self.staged.lock());
        if *deleted || (taken.snapshot.is_none() && taken.amendment.is_none()) {
            return Ok(());
        }
        let outcome = self.write(&mut taken);
        let mut staged = self.staged.lock();
        if staged.snapshot.is_none() {
            // What failed is tried again, unless something newer has replaced it.
            *staged =
                Staged { snapshot: taken.snapshot, amendment: staged.amendment.take().or(taken.amendment) };
        }
        super::metrics::get().save_failures.inc_by(outcome.is_err().into());
        let problem = outcome.as_ref().err().map(|error| error.detail.clone());
        if std::mem::replace(&mut shared.report.lock().status.save_error, problem.clone()) != problem {
            problem.inspect(|problem| tracing::error!("{problem}; the earlier save is unharmed"));
        }
        outcome
    }

    /// Refuses if the disk is full or read-only.
    pub(super) fn check_writable(&self) -> Result<()> {
        let [zip, _] = &self.paths;
        files::unfinished(zip)?.write_all(&[0; 4096]).map_err(|error| files::failure(zip, "write", &error))
    }

    pub(super) fn delete(&self) -> Result<()> {
        let mut deleted = self.deleted.lock();
        if !*deleted {
            self.paths.iter().try_for_each(|path| files::remove(path))?;
            *deleted = true;
        }
        Ok(())
    }

    fn write(&self, staged: &mut Staged) -> Result<()> {
        let [zip, json] = &self.paths;
        if let Some(snapshot) = &staged.snapshot {
            files::write_with(zip, |file| snapshot.write(file))?;
            staged.snapshot = None;
            // It no longer names the snapshot, so this is only tidiness.
            std::fs::remove_file(json).ok();
        }
        if let Some(amendment) = &staged.amendment {
            files::write_with(json, |file| Ok(serde_json::to_writer(file, amendment)?))?;
            staged.amendment = None;
        }
        Ok(())
    }
}

/// Decides, on the scene's thread, what to save and when.
pub(super) struct Saver {
    saves: Arc<Saves>,
    shared: Arc<Shared>,
    runtime: tokio::runtime::Handle,
    is_new: bool,
    /// The serial of the last snapshot that this process staged, and what the scene had seen by then.
    staged: (Option<u64>, Changes),
    unsaved_since: Option<Instant>,
}

impl Saver {
    pub(super) fn new(saves: Arc<Saves>, shared: Arc<Shared>, is_new: bool) -> Self {
        Self {
            saves,
            shared,
            runtime: tokio::runtime::Handle::current(),
            is_new,
            staged: Default::default(),
            unsaved_since: None,
        }
    }

    pub(super) fn begin(&mut self, runner: &Runner) {
        self.saves.assets.lock().extend(runner.scene().asset_names());
        if self.is_new { self.stage_snapshot(runner) } else { self.staged.1 = runner.scene().changes() }
    }

    /// Stages a change of the document in the cheapest way that keeps it.
    pub(super) fn stage_change(&mut self, runner: &Runner) {
        let scene = runner.scene();
        match self.staged {
            (Some(snapshot), changes) if changes.structure == scene.changes().structure => {
                self.saves.staged.lock().amendment =
                    Some(Amendment { snapshot, patch: scene.blueprint().to_object() });
            }
            _ => self.stage_snapshot(runner),
        }
    }

    /// Stages the whole scene if anything about it is unsaved.
    pub(super) fn stage_all(&mut self, runner: &Runner) {
        if self.staged.1 != runner.scene().changes()
            && self.saves.deleted.try_lock().is_none_or(|deleted| !*deleted)
        {
            self.stage_snapshot(runner);
        }
    }

    /// Starts a save if one is due, and says when to ask again.
    pub(super) fn save_when_due(&mut self, runner: &Runner) -> Option<Instant> {
        let failing = self.shared.report.lock().status.save_error.is_some();
        if self.staged.1 == runner.scene().changes() && !failing {
            return None;
        }
        let wait =
            if runner.scene().settings().running || failing { SAVE_RUNNING_AFTER } else { SAVE_PAUSED_AFTER };
        let (now, due) = (Instant::now(), *self.unsaved_since.get_or_insert_with(Instant::now) + wait);
        if now < due {
            return Some(due);
        }
        if self.saves.deleted.is_locked() {
            return Some(now + SAVE_PAUSED_AFTER / 5);
        }
        self.stage_snapshot(runner);
        let (saves, shared) = (self.saves.clone(), self.shared.clone());
        self.runtime.spawn_blocking(move || saves.flush(&shared).ok());
        Some(now + SAVE_RUNNING_AFTER)
    }

    pub(super) fn stage_snapshot(&mut self, runner: &Runner) {
        self.saves.assets.lock().extend(runner.scene().asset_names());
        let snapshot = runner.snapshot(self.saves.copies_assets);
        (self.staged, self.unsaved_since) = ((Some(snapshot.serial()), runner.scene().changes()), None);
        *self.saves.staged.lock() = Staged { snapshot: Some(snapshot), amendment: None };
    }
}
