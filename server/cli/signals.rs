//! The signals that stop a command.

use crate::base::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    /// Ctrl-C, from someone who is waiting.
    Interrupt,
    /// From a service manager, which has a time limit of its own.
    Terminate,
}

/// Make it inside a runtime.
pub struct StopSignals {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
}

#[cfg(unix)]
impl StopSignals {
    pub fn new() -> Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let catch = |kind| {
            signal(kind)
                .map_err(|error| crate::base::Error::unavailable(format!("cannot catch signals: {error}")))
        };
        // Once this is caught, a write past `ulimit -f` fails as on a full disk, instead of ending the process.
        drop(catch(SignalKind::from_raw(libc::SIGXFSZ))?);
        Ok(Self { signals: [catch(SignalKind::interrupt())?, catch(SignalKind::terminate())?] })
    }

    pub async fn next(&mut self) -> Stop {
        let [interrupt, terminate] = &mut self.signals;
        tokio::select! {
            _ = interrupt.recv() => Stop::Interrupt,
            _ = terminate.recv() => Stop::Terminate,
        }
    }
}

#[cfg(not(unix))]
impl StopSignals {
    pub fn new() -> Result<Self> {
        Ok(Self {})
    }

    pub async fn next(&mut self) -> Stop {
        tokio::signal::ctrl_c().await.ok();
        Stop::Interrupt
    }
}
