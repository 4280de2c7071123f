//! `tarn check`: loads scene files without serving them.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use super::engine::{self, Engine};
use super::progress::Progress;
use crate::base::Result;
use crate::runner::Setup;

#[derive(clap::Args)]
pub struct Check {
    /// Lua scripts, scene documents, mesh files or snapshots.
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    engine: Engine,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let (setup, progress) = (self.engine.start()?, Progress::new()?);
        let mut code = ExitCode::SUCCESS;
        for file in &self.files {
            match check(&setup, file, &progress) {
                Ok(()) => println!("{}: ok", file.display()),
                Err(error) => {
                    eprintln!("{error}");
                    code = ExitCode::FAILURE;
                }
            }
        }
        Ok(code)
    }
}

/// One tick also tries the tick handlers and the effects.
fn check(setup: &Arc<Setup>, file: &Path, progress: &Progress) -> Result<()> {
    let mut runner = engine::load(setup, file, None, progress)?;
    runner.advance(1);
    engine::check_script(&runner, file)
}
