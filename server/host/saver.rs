//! Decides, on a scene's thread, what to hand to its writer and when.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::data_folder::Amendment;
use super::writer::{Revision, Save, Writer};
use crate::base::{Result, budget, declare};
use crate::runner::Runner;
use crate::scene::{Changes, Scene};

/// For what the clock changes.
const LATER: Duration = Duration::from_secs(30);
/// For what commands change. This leaves more than a second of the promised two for the writing.
const SOON: Duration = Duration::from_millis(500);

/// Its methods take the scene beside its runner, since long work may have it borrowed.
pub struct Saver {
    writer: Arc<Writer>,
    /// The last snapshot that the writer has had.
    snapshot: Option<Taken>,
    /// The scene's count of changes to the document as the writer has last had it, and that revision.
    document: (u64, Revision),
    snapshot_due: Option<Instant>,
    document_due: Option<Instant>,
    /// Whether the last ticks moved anything.
    is_moving: bool,
}

#[derive(Clone, Copy)]
struct Taken {
    serial: u64,
    changes: Changes,
    /// A clock that alone has moved on is saved only when the scene ends.
    tick: u64,
}

impl Saver {
    pub fn new(writer: Arc<Writer>) -> Self {
        Self {
            writer,
            snapshot: None,
            document: (0, 0),
            snapshot_due: None,
            document_due: None,
            is_moving: false,
        }
    }

    /// Starts over with a scene that has come from the save with this serial.
    pub fn resume(&mut self, scene: &Scene, serial: u64) -> Revision {
        self.note_snapshot(scene, serial, 0);
        0
    }

    /// Hears of a command, which found the scene as `before`.
    pub fn note_command(&mut self, scene: &Scene, before: Changes) {
        let now = scene.changes();
        if now.edits != before.edits && now.document != self.document.0 {
            bring_forward(&mut self.document_due, SOON);
        }
        self.note_state(scene, !self.is_moving && now.moves != before.moves);
    }

    /// Hears of ticks that ran by themselves.
    pub fn note_ticks(&mut self, scene: &Scene, before: Changes) {
        self.is_moving = scene.changes().moves != before.moves;
        self.note_state(scene, false);
    }

    /// Hears of handlers that ran by themselves, between ticks.
    pub fn note_handlers(&mut self, scene: &Scene) {
        self.note_state(scene, false);
    }

    /// Hands over what is due, and says when to ask again.
    pub fn save_when_due(&mut self, runner: &Runner, scene: &Scene) -> Option<Instant> {
        let now = Instant::now();
        if self.snapshot_due.is_some_and(|due| due <= now) && self.writer.is_busy() {
            self.snapshot_due = Some(now + SOON / 5);
        }
        self.save_what_is_due_by(now, runner, scene);
        self.snapshot_due.into_iter().chain(self.document_due).min()
    }

    /// Hands over what would soon be due, before work that cannot stop for it.
    pub fn save_early(&mut self, runner: &Runner, scene: &Scene) {
        self.save_what_is_due_by(Instant::now() + SOON, runner, scene);
    }

    /// The revision that holds the document as it is now. It is handed over in the cheapest way, if need be.
    pub fn save_document(&mut self, runner: &Runner, scene: &Scene) -> Result<Revision> {
        self.amend(scene).map_or_else(|| self.save_snapshot(runner, scene), Ok)
    }

    pub fn save_snapshot(&mut self, runner: &Runner, scene: &Scene) -> Result<Revision> {
        let snapshot = runner.snapshot(scene, self.writer.copies_assets)?;
        let serial = snapshot.serial();
        let revision = self.writer.hand_over(Save::Snapshot(snapshot.into(), scene.pictures.hold.for_save()));
        self.note_snapshot(scene, serial, revision);
        Ok(revision)
    }

    /// Hands over all that is unsaved of a scene that is ending. Without its state, the document may still be.
    pub fn save_all(&mut self, runner: &Runner, scene: &Scene) {
        if self.writer.is_deleted() {
            return;
        }
        self.amend(scene);
        let is_unsaved =
            self.has_unsaved_state(scene) || self.snapshot.is_none_or(|taken| taken.tick != scene.tick());
        if is_unsaved && let Err(error) = self.save_snapshot(runner, scene) {
            tracing::error!(scene = runner.id, "its state stays as it was last saved: {error}");
        }
    }

    /// Forgets what was due of a scene that is being replaced.
    pub fn forget_scene(&mut self) {
        *self = Self::new(self.writer.clone());
    }

    fn save_what_is_due_by(&mut self, time: Instant, runner: &Runner, scene: &Scene) {
        // These fail only with the device, which ends the scene.
        if self.document_due.take_if(|due| *due <= time).is_some() {
            self.save_document(runner, scene).ok();
        }
        if self.snapshot_due.take_if(|due| *due <= time).is_some() {
            self.save_snapshot(runner, scene).ok();
        }
    }

    /// `None` if the document no longer fits the last snapshot.
    fn amend(&mut self, scene: &Scene) -> Option<Revision> {
        let taken = self.snapshot.filter(|taken| taken.changes.structure == scene.changes().structure)?;
        if self.document.0 != scene.changes().document {
            let text =
                declare::to_text(&Amendment { snapshot: taken.serial, patch: scene.blueprint().to_object() });
            let revision = self.writer.hand_over(Save::Amendment(budget::counted(text), taken.serial));
            self.document = (scene.changes().document, revision);
        }
        self.document_due = None;
        Some(self.document.1)
    }

    fn note_state(&mut self, scene: &Scene, is_urgent: bool) {
        let wait = if scene.settings().running && !is_urgent { LATER } else { SOON };
        if self.has_unsaved_state(scene) {
            bring_forward(&mut self.snapshot_due, wait);
        }
        if self.document.0 != scene.changes().document {
            bring_forward(&mut self.document_due, wait);
        }
    }

    fn note_snapshot(&mut self, scene: &Scene, serial: u64, revision: Revision) {
        self.snapshot = Some(Taken { serial, changes: scene.changes(), tick: scene.tick() });
        self.document = (scene.changes().document, revision);
        (self.snapshot_due, self.document_due) = (None, None);
    }

    fn has_unsaved_state(&self, scene: &Scene) -> bool {
        let state = |changes: Changes| [changes.moves, changes.handlers, changes.structure];
        self.snapshot.is_none_or(|taken| state(taken.changes) != state(scene.changes()))
    }
}

fn bring_forward(due: &mut Option<Instant>, wait: Duration) {
    *due = due.iter().copied().chain([Instant::now() + wait]).min();
}
