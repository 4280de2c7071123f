//! `tarn check`: loads scene files without serving them.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use super::engine::{self, Engine};
use super::progress::Progress;
use crate::base::{Result, files, text};
use crate::runner::{Setup, Source};
use crate::script::Library;

#[derive(clap::Args)]
pub struct Check {
    /// Lua scripts, scene documents, mesh files, shaders, snapshots, or effects in a folder called `effects`.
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
    if is_effect(file) {
        let (name, source) = (file.file_stem().unwrap_or_default().to_string_lossy(), files::read(file)?);
        let checked = text::decode_source(&source).and_then(|source| Library::check_effect(&name, &source));
        return checked.map(drop).map_err(|error| Source::locate(error, file));
    }
    let runner = engine::load(setup, file, &[], progress)?;
    runner.advance(1);
    engine::check_script(&runner, file)
}

fn is_effect(file: &Path) -> bool {
    let in_effects = |path: PathBuf| path.parent().is_some_and(|folder| folder.ends_with("effects"));
    file.extension().is_some_and(|extension| extension == "lua")
        && std::path::absolute(file).is_ok_and(in_effects)
}
