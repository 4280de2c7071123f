//! What a scene's thread shows to other threads, so that they need not wait for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::watch;

use super::document::DocumentText;
use super::metrics;
use super::notices::Notices;
use super::protocol::Message;
use crate::base::{Cancel, Error, Object};
use crate::script::controls::Control;
use crate::script::{LOG_LINES, Level, LogLine, ModuleFiles, Outbox};

/// A tick or command that has taken this long counts as long work, though it reports no progress.
const LONG_WORK: Duration = Duration::from_millis(500);
/// A scene puts so many of its script's errors in the server's log in so long a time. A guest can cause them.
const LOGGED_ERRORS: (u32, Duration) = (10, Duration::from_secs(60));

pub struct Shared {
    pub id: String,
    pub report: Mutex<Report>,
    /// The scene's count of state changes; streams draw when it rises.
    pub version: watch::Sender<u64>,
    /// As of its last change.
    pub document: watch::Sender<Arc<DocumentText>>,
    pub notices: Notices,
    pub module_files: Mutex<ModuleFiles>,
    /// Why the scene takes no commands, while it does not.
    pub ended: watch::Sender<Option<Error>>,
    /// Whether it was deleted or the server is stopping, so that it will not start again.
    is_closed: AtomicBool,
    pub cancel: Cancel,
    pub viewers: AtomicUsize,
    pub frames_encoded: AtomicU64,
}

pub struct Report {
    pub status: Status,
    pub log: VecDeque<LogLine>,
    /// When a request or viewer last needed the scene.
    pub last_used: Instant,
    /// When the ticks or the command that its thread is at began.
    busy_since: Option<Instant>,
    /// How many errors it has logged since when.
    logged: (u32, Instant),
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Its `on_start` or `on_load` is running.
    #[default]
    Starting,
    Live,
    /// It has stopped after an internal or GPU error.
    Failed,
    /// It is saved, but cannot run here.
    Dormant,
}

/// The read-only part of a scene document.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Status {
    pub state: State,
    pub tick: u64,
    /// Scene time in seconds.
    pub time: f64,
    /// Where its solvers run: `cpu` or `gpu`.
    pub backend: &'static str,
    pub viewers: usize,
    /// Frames and fields encoded for all its streams together.
    pub frames_encoded: u64,
    /// The script's latest failure since it was loaded.
    pub script_error: Option<String>,
    /// 0 to 1 while it starts, and during a step, an erosion or other long work.
    pub progress: Option<f64>,
    /// While it runs, its speed over the one that `time_scale` asks for: below 1 if it cannot keep up.
    pub pace: Option<f64>,
    /// Whether it is saved, and so outlives the server's process.
    pub saved: bool,
    /// Why its last save failed, if it did.
    pub save_error: Option<String>,
    /// Why it has failed, or is dormant.
    pub error: Option<String>,
    /// The controls that its script declares, in order.
    pub controls: Arc<[Control]>,
    /// Which of a viewer's events, `pointer` and `key`, its script has a handler for.
    pub inputs: Vec<&'static str>,
}

impl Shared {
    pub fn new(id: &str, backend: &'static str, saved: bool) -> Self {
        let status = Status { backend, saved, progress: Some(0.0), ..Status::default() };
        let now = Instant::now();
        Self {
            id: id.into(),
            report: Report {
                status,
                log: VecDeque::new(),
                last_used: now,
                busy_since: None,
                logged: (0, now),
            }
            .into(),
            version: watch::Sender::new(0),
            document: watch::Sender::new(DocumentText::unbuilt(id, Object::new()).into()),
            notices: Notices::default(),
            module_files: Mutex::default(),
            ended: watch::Sender::new(None),
            is_closed: AtomicBool::new(false),
            cancel: Cancel::default(),
            viewers: AtomicUsize::new(0),
            frames_encoded: AtomicU64::new(0),
        }
    }

    pub fn status(&self) -> Status {
        let report = self.report.lock();
        Status {
            progress: report.progress(),
            viewers: self.viewers.load(Relaxed),
            frames_encoded: self.frames_encoded.load(Relaxed),
            ..report.status.clone()
        }
    }

    pub fn state(&self) -> State {
        self.report.lock().status.state
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    pub fn begin_work(&self) {
        self.report.lock().busy_since = Some(Instant::now());
    }

    /// A cancel is for the work that was running, and only one that closes the scene stays.
    pub fn end_work(&self) {
        let mut report = self.report.lock();
        report.busy_since = None;
        if report.status.progress.take().is_some() {
            report.last_used = Instant::now();
        }
        if !self.is_closed() {
            self.cancel.withdraw();
        }
    }

    /// Cancels long work, and says whether there was any.
    pub fn cancel_work(&self) -> bool {
        self.report.lock().progress().inspect(|_| self.cancel.request()).is_some()
    }

    /// Passes on what the script has said.
    pub fn relay(&self, outbox: &Outbox) {
        let (lines, events) = outbox.take();
        let mut report = self.report.lock();
        let error = outbox.error().map(|error| error.to_string());
        if error != report.status.script_error {
            error
                .iter()
                .filter(|_| report.may_log())
                .for_each(|error| tracing::warn!(scene = self.id, "{error}"));
            report.status.script_error = error;
        }
        for line in lines {
            self.notices.announce(&Message::Log(&line), None);
            metrics::get().script_errors.inc_by(u64::from(line.level == Level::Error));
            if report.log.len() == LOG_LINES {
                report.log.pop_front();
            }
            report.log.push_back(line);
        }
        for event in events {
            self.notices.announce(&Message::Event { name: &event.name, data: &event.data }, event.client);
        }
    }

    /// Says that a scene has been built, in the place of whatever was there.
    pub fn start(&self) {
        let status = &mut self.report.lock().status;
        (status.state, status.error, status.progress) = (State::Starting, None, Some(0.0));
        self.ended.send_if_modified(|ended| !self.is_closed() && ended.take().is_some());
    }

    /// Stops the scene for a fault of ours, and keeps the reason in its status.
    pub fn fail(&self, error: Error) {
        if self.state() != State::Failed {
            tracing::error!(scene = self.id, "the scene has stopped: {error}");
            metrics::get().scene_failures.inc();
            let advice =
                "the scene has stopped; delete it, or restart the server to go back to its last save";
            self.stop(State::Failed, error, advice);
        }
    }

    pub fn lie_dormant(&self, error: Error) {
        self.stop(State::Dormant, error, "the scene is dormant, as its save cannot run here");
    }

    /// Ends the scene for good. Its thread must then be woken.
    pub fn close(&self, reason: Error) {
        let _no_change_of_state = self.report.lock();
        if !self.is_closed.swap(true, Relaxed) {
            self.ended.send_replace(Some(reason));
        }
        self.cancel.request();
    }

    fn stop(&self, state: State, error: Error, context: &str) {
        let mut report = self.report.lock();
        let status = &mut report.status;
        (status.state, status.error, status.progress, status.pace) =
            (state, Some(error.to_string()), None, None);
        report.busy_since = None;
        if !self.is_closed() {
            self.ended.send_replace(Some(Error {
                hint: error.hint.clone(),
                ..Error::unavailable(error.without_hint()).within(context)
            }));
        }
    }
}

impl Report {
    pub fn progress(&self) -> Option<f64> {
        self.status.progress.or(self.busy_since.filter(|since| since.elapsed() > LONG_WORK).map(|_| 0.0))
    }

    fn may_log(&mut self) -> bool {
        let (most, period) = LOGGED_ERRORS;
        if self.logged.1.elapsed() > period {
            self.logged = (0, Instant::now());
        }
        self.logged.0 = self.logged.0.saturating_add(1);
        self.logged.0 <= most
    }
}
