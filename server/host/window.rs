//! How a scene's thread keeps others served: its status, its document, glances and saves.
//! Long work reaches all of this between its slices, while it has the scene borrowed.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use tokio::sync::mpsc;

use super::document::DocumentText;
use super::saver::Saver;
use super::shared::Shared;
use crate::base::{Error, Result};
use crate::runner::Runner;
use crate::scene::Scene;

pub type Glance = Box<dyn FnOnce(&Scene, &Window) + Send>;

/// A script may change parameters in every tick; its viewers hear of that this often.
const DOCUMENT_INTERVAL: Duration = Duration::from_millis(100);
/// A document that takes longer than this to write out is not written after every command, and gets
/// at most a tenth of the thread's time.
const CHEAP_DOCUMENT: Duration = Duration::from_millis(2);

pub struct Window {
    pub shared: Arc<Shared>,
    glances: RefCell<mpsc::Receiver<Glance>>,
    saver: RefCell<Option<Saver>>,
    runner: RefCell<Weak<Runner>>,
    posted: Cell<Posted>,
    /// Whether there has been long work since the clock last ran.
    pub was_busy: Cell<bool>,
}

/// The scene's count of changes to the document that others have, and when that was made.
#[derive(Clone, Copy)]
struct Posted {
    changes: u64,
    at: Instant,
    took: Duration,
}

impl Window {
    pub fn new(shared: Arc<Shared>, glances: mpsc::Receiver<Glance>, saver: Option<Saver>) -> Self {
        let posted = Posted { changes: 0, at: Instant::now(), took: Duration::ZERO }.into();
        Self {
            shared,
            glances: glances.into(),
            saver: saver.into(),
            runner: RefCell::default(),
            posted,
            was_busy: Cell::new(false),
        }
    }

    /// From now on it shows this scene, of which nothing is saved yet.
    pub fn open_on(&self, runner: &Rc<Runner>) {
        self.runner.replace(Rc::downgrade(runner));
        *self.shared.module_files.lock() = runner.module_files();
        self.saver.borrow_mut().as_mut().map(Saver::forget_scene);
        self.post_document(&runner.scene());
        self.show(&runner.scene());
    }

    /// `None` if the scene is not one that is saved.
    pub fn with_saver<R>(&self, work: impl FnOnce(&mut Saver, &Runner) -> R) -> Option<R> {
        let runner = self.runner.borrow().upgrade()?;
        self.saver.borrow_mut().as_mut().map(|saver| work(saver, &runner))
    }

    pub fn show(&self, scene: &Scene) {
        let mut report = self.shared.report.lock();
        (report.status.tick, report.status.time) = (scene.tick(), scene.time());
        drop(report);
        let state = scene.changes().state;
        self.shared.version.send_if_modified(|version| std::mem::replace(version, state) != state);
    }

    /// Does all that is due, and says when more will be.
    pub fn serve(&self, scene: &Scene) -> Option<Instant> {
        let mut glances = self.glances.borrow_mut();
        for _ in 0..glances.len() {
            glances.try_recv().map(|glance| glance(scene, self)).ok();
        }
        let Posted { at, took, .. } = self.posted.get();
        let post_at = at + DOCUMENT_INTERVAL.max(10 * took);
        if post_at <= Instant::now() {
            self.update_document(scene);
        }
        let save_at = self.with_saver(|saver, runner| saver.save_when_due(runner, scene)).flatten();
        save_at.into_iter().chain(self.is_document_stale(scene).then_some(post_at)).min()
    }

    /// Turns away those who want a look when there is no scene.
    pub fn refuse_glances(&self) {
        while self.glances.borrow_mut().try_recv().is_ok() {}
    }

    /// The scene's watcher.
    pub fn report_progress(&self, scene: &Scene, share: Option<f32>) -> Result<()> {
        self.was_busy.set(true);
        let mut report = self.shared.report.lock();
        let share = share.map(|share| (f64::from(share.clamp(0.0, 1.0)) * 1e4).floor() / 1e4);
        let share = share.or(report.status.progress).unwrap_or(0.0);
        report.status.progress = Some(share);
        drop(report);
        self.show(scene);
        self.serve(scene);
        scene.workspace().check()?;
        if self.shared.cancel.is_requested() {
            return Err(Error::conflict(format!("the work was cancelled at {:.0}%", share * 100.0)));
        }
        Ok(())
    }

    pub fn update_document(&self, scene: &Scene) {
        if self.is_document_stale(scene) {
            self.post_document(scene);
        }
    }

    /// Otherwise it follows in a moment, so that a run of small changes to a large scene is not quadratic.
    pub fn update_document_if_cheap(&self, scene: &Scene) {
        if self.posted.get().took <= CHEAP_DOCUMENT {
            self.update_document(scene);
        }
    }

    /// With the layers' figures as they are now.
    pub fn document(&self, scene: &Scene) -> DocumentText {
        let source = self.runner.borrow().upgrade().and_then(|runner| runner.script());
        let script = self.shared.document.borrow().script.replaced_by(source);
        DocumentText::new(&self.shared.id, scene.settings(), scene.shown_layers(), script)
    }

    fn is_document_stale(&self, scene: &Scene) -> bool {
        scene.changes().document != self.posted.get().changes
    }

    fn post_document(&self, scene: &Scene) {
        let began = ThreadTime::now();
        let declared = self.runner.borrow().upgrade().map(|runner| (runner.controls(), runner.inputs()));
        let ((controls, inputs), mut report) = (declared.unwrap_or_default(), self.shared.report.lock());
        (report.status.controls, report.status.inputs) = (controls.into(), inputs);
        drop(report);
        self.shared.document.send_replace(self.document(scene).into());
        self.posted.set(Posted {
            changes: scene.changes().document,
            at: Instant::now(),
            took: began.elapsed(),
        });
    }
}
