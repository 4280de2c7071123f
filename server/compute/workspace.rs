//! What one scene's solvers and fields share.

use std::rc::Rc;
use std::time::Instant;

use super::Backend;
use crate::base::budget::Account;
use crate::base::{Cancel, Result};
use crate::device::{Owner, Recorder};

/// A scene's memory account and, on the GPU backend, its one recorder. Clones share them.
#[derive(Clone)]
pub struct Workspace {
    pub account: Account,
    cancel: Cancel,
    pub(super) recorder: Option<Rc<Recorder>>,
}

impl Workspace {
    pub fn new(backend: Backend, cancel: Cancel) -> Self {
        let account = Account::default();
        let recorder = match backend {
            Backend::Cpu => None,
            Backend::Gpu(gpu) => Some(Rc::new(Recorder::new(gpu, Owner::Scene, account.clone()))),
        };
        Self { account, cancel, recorder }
    }

    /// Whether a tick that is taking long must be cut short. Any loop that can run for a second asks.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_overdue()
    }

    pub fn is_on_device(&self) -> bool {
        self.recorder.is_some()
    }

    /// Fails once the device has failed this scene. Nothing that was read since then means anything.
    pub fn check(&self) -> Result<()> {
        self.recorder.as_deref().map_or(Ok(()), Recorder::check)
    }

    /// Sends the work that has been recorded to the device.
    pub fn flush(&self) -> Result<()> {
        self.recorder.as_deref().map_or(Ok(()), Recorder::flush)
    }

    /// See [`Recorder::flush_when_due`].
    pub fn flush_when_due(&self) -> Result<Option<Instant>> {
        self.recorder.as_deref().map_or(Ok(None), Recorder::flush_when_due)
    }

    /// Frees at once what is only kept for reuse.
    pub fn release_spares(&self) {
        self.recorder.as_deref().map(Recorder::release_spares);
    }
}
