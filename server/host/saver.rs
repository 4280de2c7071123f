//! Decides, on a scene's thread, what to save and when.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::save_files::{Amendment, SaveFiles};
use super::shared::Shared;
use crate::runner::Runner;
use crate::scene::Changes;

const SAVE_RUNNING_AFTER: Duration = Duration::from_secs(30);
/// This leaves more than a second of the promised two for the writing.
const SAVE_PAUSED_AFTER: Duration = Duration::from_millis(500);

pub(super) struct Saver {
    saves: Arc<SaveFiles>,
    shared: Arc<Shared>,
    runtime: tokio::runtime::Handle,
    is_new: bool,
    /// The serial of the last snapshot that this process staged, and what the scene had seen by then.
    staged: (Option<u64>, Changes),
    unsaved_since: Option<Instant>,
}

impl Saver {
    pub(super) fn new(saves: Arc<SaveFiles>, shared: Arc<Shared>, is_new: bool) -> Self {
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
                self.saves.stage_amendment(Amendment { snapshot, patch: scene.blueprint().to_object() });
            }
            _ => self.stage_snapshot(runner),
        }
    }

    /// Stages the whole scene if anything about it is unsaved.
    pub(super) fn stage_all(&mut self, runner: &Runner) {
        if self.staged.1 != runner.scene().changes() && !self.saves.is_deleted() {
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
        if self.saves.is_being_written() {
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
        self.saves.stage_snapshot(snapshot);
    }
}
