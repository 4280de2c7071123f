//! Writes one scene's save.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::shared::Shared;
use crate::base::{Object, Result, files};
use crate::runner::Snapshot;

/// `scenes/ID.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Amendment {
    /// The serial of the snapshot that it amends.
    pub snapshot: u64,
    pub patch: Object,
}

/// One scene's files. Its thread stages what is to be saved, and any other thread writes it.
pub(super) struct SaveFiles {
    paths: [PathBuf; 2],
    pub(super) copies_assets: bool,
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

impl SaveFiles {
    pub(super) fn new(paths: [PathBuf; 2], copies_assets: bool) -> Self {
        let (assets, staged, deleted) = Default::default();
        Self { paths, copies_assets, assets, staged, deleted }
    }

    pub(super) fn stage_snapshot(&self, snapshot: Snapshot) {
        *self.staged.lock() = Staged { snapshot: Some(snapshot), amendment: None };
    }

    pub(super) fn stage_amendment(&self, amendment: Amendment) {
        self.staged.lock().amendment = Some(amendment);
    }

    pub(super) fn is_being_written(&self) -> bool {
        self.deleted.is_locked()
    }

    pub(super) fn is_deleted(&self) -> bool {
        self.deleted.try_lock().is_some_and(|deleted| *deleted)
    }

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
        let problem = outcome.as_ref().err().map(|error| error.to_string());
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
