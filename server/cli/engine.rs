//! The flags of every command that runs scenes, and starting what they share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::progress::Progress;
use crate::assets::Assets;
use crate::base::{Error, Limits, Result};
use crate::compute::{Backend, BackendChoice};
use crate::device;
use crate::runner::{Clock, Override, Runner, Setup, Source};
use crate::script::Library;

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct Engine {
    /// Where solvers run.
    #[arg(long, env = "TARN_BACKEND", value_enum, default_value_t)]
    backend: BackendChoice,
    /// A folder of assets, which several servers may share.
    #[arg(long, env = "TARN_ASSETS_DIR", value_name = "FOLDER")]
    pub assets_dir: Option<PathBuf>,
    /// A folder with more `scenes/`, `effects/` and `lib/`.
    #[arg(long, env = "TARN_SCRIPTS_DIR", value_name = "FOLDER")]
    scripts_dir: Option<PathBuf>,
    /// The time of day that `scene.on_clock` starts at, such as 2026-12-24T18:00. It then follows scene time.
    #[arg(long, value_name = "TIME", value_parser = Clock::starting_at)]
    pub clock: Option<Clock>,
    #[command(flatten)]
    limits: Limits,
}

impl Engine {
    /// Opens the device, if there is one, and puts the limits in force.
    pub fn start(mut self) -> Result<Arc<Setup>> {
        if let Some(folder) = self.scripts_dir.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::invalid(format!("--scripts-dir {} is not a folder", folder.display())));
        }
        if let Ok(gpu) = device::gpu() {
            self.limits.side = self.limits.side.min(gpu.abilities.side);
        }
        self.limits.install();
        let (backend, assets) = (Backend::choose(self.backend)?, Assets::open(self.assets_dir)?);
        Ok(Arc::new(Setup {
            backend,
            assets,
            library: Library::new(self.scripts_dir).into(),
            clock: self.clock.unwrap_or_default(),
        }))
    }
}

/// Loads a `FILE|PRESET` on this thread.
pub fn load(
    setup: &Arc<Setup>,
    argument: &Path,
    overrides: &[Override],
    progress: &Progress,
) -> Result<Runner> {
    let source = Source::open(argument, &setup.library, overrides)?;
    let runner = progress.runner(setup, source).map_err(|error| Source::locate(error, argument))?;
    if matches!(setup.clock, Clock::From(_)) && !runner.hears_clock() {
        tracing::warn!("--clock does nothing for {}, which has no `scene.on_clock`", argument.display());
    }
    check_script(&runner, argument).map(|()| runner)
}

/// Fails if a call in the scene's script has. With nobody watching the log, it would go unnoticed.
pub fn check_script(runner: &Runner, argument: &Path) -> Result<()> {
    runner.outbox().error().map_or(Ok(()), |error| Err(Source::locate(error, argument)))
}
