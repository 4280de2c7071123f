//! Decides, on a scene's thread, what to save and when.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::save_files::{Amendment, SaveFiles};
use super::shared::Shared;
use crate::base::Result;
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
    /// The serial of the last snapshot, and what the scene had seen by then.
    staged: (Option<u64>, Changes),
    /// Its tick. A clock that alone has moved on is saved only when the scene ends.
    staged_tick: u64,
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
            staged_tick: 0,
            unsaved_since: None,
        }
    }

    /// `resumed` is the serial of the save that the scene came from, unless it is new.
    pub(super) fn begin(&mut self, runner: &Runner, resumed: Option<u64>) -> Result<()> {
        self.saves.assets.lock().extend(runner.scene().asset_names());
        (self.staged, self.staged_tick) = ((resumed, runner.scene().changes()), runner.scene().tick());
        if self.is_new { self.stage_snapshot(runner) } else { Ok(()) }
    }

    /// Stages a change of the document in the cheapest way that keeps it.
    pub(super) fn stage_change(&mut self, runner: &Runner) -> Result<()> {
        if self.stage_document(runner) { Ok(()) } else { self.stage_snapshot(runner) }
    }

    /// Stages all that is unsaved of a scene that is ending. Without its state, the document may still be.
    pub(super) fn stage_all(&mut self, runner: &Runner) {
        let is_unsaved =
            (self.staged.1, self.staged_tick) != (runner.scene().changes(), runner.scene().tick());
        if is_unsaved
            && !self.saves.is_deleted()
            && let Err(error) = self.stage_snapshot(runner)
        {
            self.stage_document(runner);
            tracing::error!(scene = runner.id, "its state stays as it was last saved: {error}");
        }
    }

    /// Stages the document alone, unless it no longer fits the last snapshot.
    fn stage_document(&mut self, runner: &Runner) -> bool {
        let ((snapshot, changes), scene) = (self.staged, runner.scene());
        let snapshot = snapshot.filter(|_| changes.structure == scene.changes().structure);
        let amendment = snapshot.map(|snapshot| Amendment { snapshot, patch: scene.blueprint().to_object() });
        amendment.map(|amendment| self.saves.stage_amendment(amendment)).is_some()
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
        // It fails only with the device, which ends the scene.
        self.stage_snapshot(runner).ok()?;
        let (saves, shared) = (self.saves.clone(), self.shared.clone());
        self.runtime.spawn_blocking(move || saves.flush(&shared).ok());
        Some(now + SAVE_RUNNING_AFTER)
    }

    pub(super) fn stage_snapshot(&mut self, runner: &Runner) -> Result<()> {
        self.saves.assets.lock().extend(runner.scene().asset_names());
        let snapshot = runner.snapshot(self.saves.copies_assets)?;
        (self.staged, self.unsaved_since) = ((Some(snapshot.serial()), runner.scene().changes()), None);
        self.staged_tick = runner.scene().tick();
        self.saves.stage_snapshot(snapshot);
        Ok(())
    }
}
