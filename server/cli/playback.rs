//! Runs a scene on this thread, for commands that take its frames or fields at certain times.

use std::path::PathBuf;

use super::engine;
use super::progress::Progress;
use crate::base::{Error, Limits, Result, limits};
use crate::runner::Runner;

pub const DEFAULT_SECONDS: f64 = 4.0;
pub const DEFAULT_FPS: f64 = 30.0;
const TICKS_PER_BATCH: u64 = 16;

pub struct Playback {
    pub runner: Runner,
    /// The `FILE|PRESET` that it came from.
    pub source: PathBuf,
    pub progress: Progress,
}

impl Playback {
    /// Runs until so many seconds after the tick `origin`.
    pub fn run_until(&self, origin: u64, seconds: f64, shows_progress: bool) -> Result<()> {
        // The allowance rounds a half tick the same way in every period.
        let ticks = (seconds * self.runner.scene().settings().tick_rate + 1e-6).round() as u64;
        loop {
            let done = self.runner.scene().tick() - origin;
            if done >= ticks {
                return Ok(());
            }
            if shows_progress {
                self.progress.set(done as f32 / ticks as f32)
            } else {
                self.progress.check()
            }?;
            self.runner.advance((ticks - done).min(TICKS_PER_BATCH) as u32);
            engine::check_script(&self.runner, &self.source)?;
            // Nobody listens here, and unread events would fill the outbox.
            self.runner.outbox().take();
        }
    }
}

pub fn frame_count(seconds: f64, fps: f64) -> Result<u32> {
    if fps.is_nan() || fps < 0.1 {
        return Err(Error::invalid(format!("--fps cannot be {fps}; it must be at least 0.1")));
    }
    Limits::check("--fps", fps, limits().fps.into(), "--max-fps")?;
    Ok(((seconds * fps).round() as u32).max(1))
}

/// Reads the value of a flag.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or("expected seconds from 0 to 1000000")
}
