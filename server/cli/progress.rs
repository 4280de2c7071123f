//! Long work in a terminal: a progress bar, and Ctrl-C that leaves no partial output.

use std::rc::Rc;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::signals::StopSignals;
use crate::base::{Cancel, Error, Result};
use crate::runner::{Runner, Setup, Source};

const STEPS: u64 = 1000;

/// The bar shows only if standard error is a terminal, and is gone when the last clone is.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    interrupted: Cancel,
}

impl Progress {
    /// From now on, the first Ctrl-C makes [`Progress::set`] fail, so that the command can clean up
    /// on its way out. A second one ends the process at once.
    pub fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>4}")
            .expect("the template is valid");
        let bar = ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
        let (interrupted, runtime) =
            (Cancel::default(), tokio::runtime::Builder::new_current_thread().enable_io().build());
        let runtime = runtime.map_err(|error| Error::unavailable(format!("cannot start: {error}")))?;
        let (flag, mut signals) = (interrupted.clone(), runtime.block_on(async { StopSignals::new() })?);
        std::thread::spawn(move || {
            runtime.block_on(signals.next());
            flag.request();
            runtime.block_on(signals.next());
            std::process::exit(130);
        });
        Ok(Self { bar, interrupted })
    }

    /// Starts the bar again for the next piece of work.
    pub fn begin(&self, label: impl Into<String>) {
        self.bar.reset();
        self.bar.set_message(label.into());
    }

    /// Shows the share that is done, and fails after Ctrl-C.
    pub fn set(&self, share: f32) -> Result<()> {
        self.bar.set_position((share * STEPS as f32) as u64);
        self.check()
    }

    /// Fails after Ctrl-C.
    pub fn check(&self) -> Result<()> {
        if self.interrupted.is_requested() { Err(Error::conflict("interrupted")) } else { Ok(()) }
    }

    /// A scene on this thread whose long actions show on the bar.
    pub fn runner(&self, setup: &Arc<Setup>, source: Source) -> Result<Runner> {
        let progress = self.clone();
        Runner::new(
            setup,
            "local",
            source,
            Rc::new(move |_, share| progress.set(share.unwrap_or(0.0))),
            self.interrupted.clone(),
        )
    }
}
