//! The thread that owns a scene.
//!
//! Jobs reach it through one bounded queue and run between ticks. Glances, which only look at the
//! scene, have a queue of their own that is also served in the middle of long work. A sender wakes
//! the thread by unparking it.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};

use super::metrics;
use super::pace::Pace;
use super::probe::Probe;
use super::saver::Saver;
use super::shared::Shared;
use crate::base::{Error, Object, Result};
use crate::runner::{Runner, Setup, Source};
use crate::scene::{Changes, Scene};

pub type Job = Box<dyn FnOnce(&mut SceneThread) + Send>;
pub type Glance = Box<dyn FnOnce(&Scene) + Send>;

/// A script may change parameters in every tick; its viewers hear of that this often.
const DOCUMENT_INTERVAL: Duration = Duration::from_millis(100);
/// How long a queue of jobs may hold up the clock.
const JOBS_TURN: Duration = Duration::from_millis(20);

/// What a scene's thread starts from.
pub struct Start {
    pub setup: Arc<Setup>,
    pub id: String,
    pub source: Source,
    pub shared: Arc<Shared>,
    pub saver: Option<Saver>,
    pub jobs: mpsc::Receiver<Job>,
    pub glances: mpsc::Receiver<Glance>,
    pub started: oneshot::Sender<Result<()>>,
}

pub struct SceneThread {
    pub runner: Runner,
    pub saver: Option<Saver>,
    pub probes: Vec<Weak<Probe>>,
    window: Rc<Window>,
    pace: Pace,
    /// The changes that the shared document shows, and when it was made.
    shown: (Changes, Instant),
}

/// The part of the thread that long work can reach while it holds the scene.
struct Window {
    shared: Arc<Shared>,
    glances: RefCell<mpsc::Receiver<Glance>>,
    /// Whether there has been long work since the clock last ran.
    was_busy: Cell<bool>,
}

impl Window {
    fn show(&self, scene: &Scene) {
        let mut report = self.shared.report.lock();
        (report.status.tick, report.status.time) = (scene.tick(), scene.time());
        drop(report);
        let state = scene.changes().state;
        self.shared.version.send_if_modified(|version| std::mem::replace(version, state) != state);
    }

    fn serve_glances(&self, scene: &Scene) {
        let mut glances = self.glances.borrow_mut();
        for _ in 0..glances.len() {
            glances.try_recv().map(|glance| glance(scene)).ok();
        }
    }

    fn report_progress(&self, scene: &Scene, progress: f32) -> Result<()> {
        self.was_busy.set(true);
        self.shared.report.lock().status.progress =
            Some((f64::from(progress.clamp(0.0, 1.0)) * 1e4).floor() / 1e4);
        self.show(scene);
        self.serve_glances(scene);
        scene.workspace().check()?;
        if self.shared.cancel.is_requested() {
            return Err(Error::conflict(format!("the work was cancelled at {:.0}%", progress * 100.0)));
        }
        Ok(())
    }
}

impl Start {
    /// The thread's whole life. A panic ends this scene alone.
    pub fn run(self) {
        let Self { setup, id, source, shared, saver, mut jobs, glances, started } = self;
        let window = Rc::new(Window {
            shared: shared.clone(),
            glances: RefCell::new(glances),
            was_busy: Cell::new(false),
        });
        let resumed = source.snapshot.as_ref().map(|snapshot| snapshot.serial());
        let create = AssertUnwindSafe(|| {
            let watching = window.clone();
            let watcher = Rc::new(move |scene: &Scene, progress| watching.report_progress(scene, progress));
            let runner = Runner::new(&setup, &id, source, watcher, shared.cancel.clone())?;
            let shown = (Changes::default(), Instant::now());
            let mut thread = SceneThread {
                runner,
                saver,
                probes: Vec::new(),
                window: window.clone(),
                pace: Pace::new(),
                shown,
            };
            thread.post_document();
            thread.settle();
            thread.saver.iter_mut().try_for_each(|saver| saver.begin(&thread.runner, resumed))?;
            Ok(thread)
        });
        let mut thread = match catch_unwind(create).unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
            Ok(thread) => thread,
            Err(error) => return drop(started.send(Err(error))),
        };
        started.send(Ok(())).ok();
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| thread.live(&mut jobs))) {
            shared.fail(&id, Error::from_panic(&*panic));
        }
        // The queue closes last, which tells whoever waits that the scene's memory is free.
        drop(thread);
        drop(jobs);
    }
}

impl SceneThread {
    /// Runs exactly `ticks` at full speed.
    pub fn step(&mut self, ticks: u64) -> Result<()> {
        let mut done = 0;
        while done < ticks {
            self.window.report_progress(&self.runner.scene(), done as f32 / ticks as f32)?;
            done += u64::from(self.advance(ticks - done));
            // Whoever steps a scene may be waiting for its streams to show the new tick.
            self.runner.scene_mut().count_change_of_all();
        }
        Ok(())
    }

    /// Sends the scene's work to the device in time, and says when to ask again. A failure ends the scene.
    pub fn flush_when_due(&self) -> Result<Option<Instant>> {
        self.runner
            .scene()
            .workspace()
            .flush_when_due()
            .inspect_err(|error| self.window.shared.fail(&self.runner.id, error.clone()))
    }

    /// The scene document, without the scene's status.
    pub fn document(&self) -> Object {
        let mut document = Object::from_iter([("id".into(), self.runner.id.as_str().into())]);
        document.extend(self.runner.scene().document());
        document.insert("script".into(), self.runner.script().as_deref().into());
        document
    }

    /// Shows others what a job has done. It comes before the job's answer.
    pub fn settle(&mut self) {
        let shared = &self.window.shared;
        let mut report = shared.report.lock();
        if report.status.progress.take().is_some() {
            report.last_used = Instant::now();
        }
        let running = self.runner.scene().settings().running;
        report.status.pace = running.then(|| (self.pace.ratio * 100.0).round() / 100.0);
        drop(report);
        // A cancel is for the work that was running, and one that ends the scene stays.
        shared.cancel.withdraw();
        if shared.ended.borrow().is_some() {
            shared.cancel.request();
        }
        shared.relay(&self.runner.id, self.runner.outbox());
        self.window.show(&self.runner.scene());
    }

    /// Shares the document if it has changed.
    pub fn update_document(&mut self) {
        if self.is_document_stale() {
            self.post_document();
        }
    }

    fn is_document_stale(&self) -> bool {
        self.runner.scene().changes().document != self.shown.0.document
    }

    fn post_document(&mut self) {
        let (scene, shared) = (self.runner.scene(), &self.window.shared);
        shared.report.lock().assets = scene.asset_names();
        shared.document.send_replace(self.document().into());
        self.shown = (scene.changes(), Instant::now());
    }

    fn live(&mut self, jobs: &mut mpsc::Receiver<Job>) {
        let shared = self.window.shared.clone();
        let mut clock = None;
        while shared.ended.borrow().is_none() {
            let settings = self.runner.scene().settings().clone();
            let wanted = settings.running.then_some(settings.tick_rate);
            if self.window.was_busy.take() | (std::mem::replace(&mut clock, wanted) != wanted) {
                self.pace.restart(settings.tick_rate);
            }
            let is_behind = settings.running && self.keep_time(settings.tick_rate);
            self.window.serve_glances(&self.runner.scene());
            let worked = self.serve_jobs(jobs);
            if self.shown.1.elapsed() >= DOCUMENT_INTERVAL {
                self.update_document();
            }
            let save_at = self.saver.as_mut().and_then(|saver| saver.save_when_due(&self.runner));
            if let Ok(flush_at) = self.flush_when_due()
                && !(is_behind || worked)
            {
                let tick_at = settings.running.then(|| self.pace.wake_at(shared.viewers.load(Relaxed) > 0));
                let post_at = self.is_document_stale().then(|| self.shown.1 + DOCUMENT_INTERVAL);
                match [tick_at, post_at, save_at, flush_at].into_iter().flatten().min() {
                    Some(wake_at) => {
                        std::thread::park_timeout(wake_at.saturating_duration_since(Instant::now()))
                    }
                    None => std::thread::park(),
                }
            }
        }
        if let Some(saver) = &mut self.saver {
            saver.stage_all(&self.runner);
        }
    }

    /// Runs the ticks that are due, for one turn at most. Says whether more are due.
    fn keep_time(&mut self, tick_rate: f64) -> bool {
        let (started, mut due) = (Instant::now(), self.pace.due(tick_rate));
        while due > 0 && started.elapsed() < JOBS_TURN {
            let ticks = self.advance(due);
            self.pace.ran(ticks, tick_rate);
            due = if self.runner.scene().settings().running { due - u64::from(ticks) } else { 0 };
            self.settle();
        }
        due > 0
    }

    fn serve_jobs(&mut self, jobs: &mut mpsc::Receiver<Job>) -> bool {
        let (started, mut worked) = (Instant::now(), false);
        while started.elapsed() < JOBS_TURN
            && self.window.shared.ended.borrow().is_none()
            && let Ok(job) = jobs.try_recv()
        {
            let before = self.runner.scene().changes().document;
            job(self);
            worked = true;
            if self.runner.scene().changes().document != before {
                self.pace.forget_cost();
            }
        }
        worked
    }

    /// Runs one batch of at most `most` ticks, and says how many.
    fn advance(&mut self, most: u64) -> u32 {
        self.probes.retain(|probe| probe.strong_count() > 0);
        let batch = if self.probes.is_empty() { most.min(self.pace.batch().into()) as u32 } else { 1 };
        let started = Instant::now();
        let ticks = self.runner.advance(batch);
        self.pace.timed(ticks, started.elapsed());
        metrics::get().tick_seconds.observe(started.elapsed().as_secs_f64() / f64::from(ticks));
        self.probes.iter().filter_map(Weak::upgrade).for_each(|probe| probe.record(&self.runner.scene()));
        self.window.shared.relay(&self.runner.id, self.runner.outbox());
        ticks
    }
}
