//! What a scene's thread shows to other threads, so that they need not wait for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{broadcast, watch};

use super::protocol::Message;
use crate::base::budget::Lease;
use crate::base::{Cancel, Error, Object, declare};
use crate::script::{LOG_LINES, Level, LogLine, Outbox};

/// A viewer that falls further behind than this many log lines and events loses the oldest.
const NOTICES: usize = 2048;

pub struct Shared {
    pub report: Mutex<Report>,
    /// The scene's count of state changes; streams draw when it rises.
    pub version: watch::Sender<u64>,
    /// The document without the scene's status, as of its last change.
    pub document: watch::Sender<Arc<Object>>,
    pub notices: broadcast::Sender<Arc<Notice>>,
    /// Why the scene has ended, once it has.
    pub ended: watch::Sender<Option<Error>>,
    /// Asks the running work to stop.
    pub cancel: Cancel,
    pub viewers: AtomicUsize,
    pub frames_encoded: AtomicU64,
}

pub struct Report {
    pub status: Status,
    pub log: VecDeque<LogLine>,
    /// The assets that the layers name.
    pub assets: Vec<String>,
    /// When a request or viewer last needed the scene.
    pub last_used: Instant,
}

/// The read-only part of a scene document.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Status {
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
    /// 0 to 1 during a step or an erosion.
    pub progress: Option<f64>,
    /// Scene time over real time, while it runs: below 1 if it cannot keep up.
    pub pace: Option<f64>,
    /// Why its last save failed, if it did.
    pub save_error: Option<String>,
    /// Why it has stopped for good, if it has.
    pub error: Option<String>,
}

/// A text message for every WebSocket client.
pub struct Notice {
    pub json: String,
    /// Whether clients with only the view token get it too.
    pub is_public: bool,
    _lease: Lease,
}

impl Shared {
    pub fn new(backend: &'static str) -> Self {
        let status = Status { backend, ..Status::default() };
        Self {
            report: Mutex::new(Report {
                status,
                log: VecDeque::new(),
                assets: Vec::new(),
                last_used: Instant::now(),
            }),
            version: watch::Sender::new(0),
            document: watch::Sender::default(),
            notices: broadcast::Sender::new(NOTICES),
            ended: watch::Sender::new(None),
            cancel: Cancel::default(),
            viewers: AtomicUsize::new(0),
            frames_encoded: AtomicU64::new(0),
        }
    }

    pub fn status(&self) -> Status {
        let status = self.report.lock().status.clone();
        Status {
            viewers: self.viewers.load(Relaxed),
            frames_encoded: self.frames_encoded.load(Relaxed),
            ..status
        }
    }

    /// Completes a document with the scene's status.
    pub fn with_status(&self, mut document: Object) -> Value {
        document.insert("status".into(), declare::to_json(&self.status()));
        document.into()
    }

    /// Passes on what the script has said.
    pub fn relay(&self, id: &str, outbox: &Outbox) {
        let (lines, events) = outbox.take();
        let mut report = self.report.lock();
        let error = outbox.error().map(|error| error.to_string());
        if error != report.status.script_error {
            error.as_ref().inspect(|error| tracing::warn!(scene = id, "{error}"));
            report.status.script_error = error;
        }
        for line in lines {
            self.announce(Message::Log(&line), false, Lease::default());
            super::metrics::get().script_errors.inc_by(u64::from(line.level == Level::Error));
            if report.log.len() == LOG_LINES {
                report.log.pop_front();
            }
            report.log.push_back(line);
        }
        for event in events {
            self.announce(Message::Event { name: &event.name, data: &event.data }, true, event.lease);
        }
    }

    /// Ends the scene, unless it has ended already. Its thread must then be woken.
    pub fn end(&self, reason: Error) {
        self.ended.send_if_modified(|ended| ended.is_none() && ended.replace(reason).is_none());
        self.cancel.request();
    }

    /// Ends the scene for a fault of ours, and keeps the reason in its status.
    pub fn fail(&self, id: &str, error: Error) {
        if self.report.lock().status.error.is_some() {
            return;
        }
        tracing::error!(scene = id, "the scene has stopped: {error}");
        super::metrics::get().scene_failures.inc();
        self.report.lock().status.error = Some(error.to_string());
        self.end(
            error.within(
                "the scene has stopped; delete it, or restart the server to go back to its last save",
            ),
        );
    }

    fn announce(&self, message: Message, is_public: bool, lease: Lease) {
        if self.notices.receiver_count() > 0 {
            self.notices.send(Arc::new(Notice { json: message.to_json(), is_public, _lease: lease })).ok();
        }
    }
}
