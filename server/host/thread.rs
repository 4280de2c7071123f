//! The thread that owns a scene, through all its states.
//!
//! Requests reach it through one bounded queue and run between ticks. Glances, which only look at the
//! scene, have a queue of their own that is also served in the middle of long work. A sender wakes
//! the thread by unparking it. While it has no scene, it drops both, and their senders ask why.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::running::Running;
use super::shared::State;
use super::window::Window;
use super::writer::Revision;
use crate::base::{Error, Result};
use crate::runner::{Runner, Setup, Source};
use crate::scene::Scene;

pub enum Request {
    Job(Box<dyn FnOnce(&mut Running) + Send>),
    Load(Box<Load>),
}

/// Builds a scene in the place of whatever the thread has, unless that is refused.
pub struct Load {
    pub source: Source,
    pub arrival: Arrival,
    pub built: oneshot::Sender<Result<()>>,
    /// Gets the revision that holds the scene, once it is live.
    pub started: oneshot::Sender<Result<Revision>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Creation,
    /// From its own save.
    Resumption,
    /// From a snapshot, in place.
    Restoration,
}

pub struct SceneThread {
    setup: Arc<Setup>,
    window: Rc<Window>,
    running: Option<Running>,
    /// Last, since its closing tells whoever waits that the scene's memory is free.
    requests: mpsc::Receiver<Request>,
}

impl SceneThread {
    pub fn new(setup: Arc<Setup>, window: Window, requests: mpsc::Receiver<Request>) -> Self {
        Self { setup, window: window.into(), running: None, requests }
    }

    /// The thread's whole life. A panic ends this scene alone.
    pub fn run(mut self) {
        while !self.window.shared.is_closed() || self.running.is_some() {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.take_turn())) {
                self.window.shared.fail(Error::from_panic(&*panic));
                self.running = None;
            }
        }
    }

    fn take_turn(&mut self) {
        let load = match &mut self.running {
            Some(running) => running.run(&mut self.requests),
            None => self.wait_for_load(),
        };
        match load {
            Some(load) => self.load(*load),
            None => {
                self.window.with_saver(|saver, runner| saver.save_all(runner, &runner.scene()));
                self.running = None;
            }
        }
    }

    fn wait_for_load(&mut self) -> Option<Box<Load>> {
        while !self.window.shared.is_closed() {
            match self.requests.try_recv() {
                Ok(Request::Load(load)) => return Some(load),
                Ok(Request::Job(_)) => {}
                Err(_) => {
                    self.window.refuse_glances();
                    std::thread::park();
                }
            }
        }
        None
    }

    fn load(&mut self, Load { mut source, arrival, built, started }: Load) {
        let (window, shared) = (self.window.clone(), &self.window.shared);
        window.with_saver(|saver, runner| saver.save_early(runner, &runner.scene()));
        let serial = source.snapshot.as_ref().map(|snapshot| snapshot.serial());
        if let Some((old, snapshot)) = self.running.as_ref().zip(source.snapshot.as_ref()) {
            // A served scene that is rolled back still has its modules and pictures beside its file.
            source.file = old.runner.file_of_script(snapshot.script());
        }
        let watching = window.clone();
        let watcher = Rc::new(move |scene: &Scene, share| {
            if share == Some(0.0) {
                watching.with_saver(|saver, runner| saver.save_early(runner, scene));
            }
            watching.report_progress(scene, share)
        });
        let build = AssertUnwindSafe(|| {
            Runner::build(&self.setup, &shared.id, source, watcher, shared.cancel.clone())
        });
        let runner = match catch_unwind(build).unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
            Ok(runner) => Rc::new(runner),
            Err(error) => return drop(built.send(Err(error))),
        };
        let old = self.running.take();
        old.iter().for_each(|old| runner.succeed(&old.runner));
        let mut running =
            Running::new(runner.clone(), window.clone(), old.map(|old| old.clients).unwrap_or_default());
        shared.start();
        window.open_on(&runner);
        built.send(Ok(())).ok();

        runner.catch_up();
        // Half an `on_start` would never be finished, and a save that is there is better left as it is.
        if shared.is_closed() && arrival != Arrival::Restoration {
            return;
        }
        let saved = running.flush().and_then(|()| {
            let saved =
                window.with_saver(|saver, runner| match serial.filter(|_| arrival == Arrival::Resumption) {
                    Some(serial) => Ok(saver.resume(&runner.scene(), serial)),
                    None => saver.save_snapshot(runner, &runner.scene()),
                });
            saved.unwrap_or(Ok(0))
        });
        if saved.is_ok() {
            shared.report.lock().status.state = State::Live;
        }
        running.apply_held();
        running.settle();
        window.update_document(&runner.scene());
        self.running = Some(running);
        started.send(saved).ok();
    }
}
