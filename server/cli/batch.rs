//! Writes all of a command's files, or none.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{self, Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::progress::Progress;
use crate::base::{Error, Result, files};

/// Outputs that are on disk under other names. Unless it is finished, none of them appears.
#[derive(Default)]
pub struct Batch {
    /// They are closed, since there may be more than a process can hold open.
    files: Vec<(TempPath, PathBuf)>,
    report: Vec<String>,
    warnings: Vec<String>,
}

impl Batch {
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut file = files::unfinished(path)?;
        file.as_file_mut().write_all(bytes).map_err(|error| files::failure(path, "write", &error))?;
        self.files.push((file.into_temp_path(), path.into()));
        Ok(())
    }

    /// Adds a line to print once the files are in place, unless it is there already.
    pub fn say(&mut self, line: String) {
        self.report.extend((!self.report.contains(&line)).then_some(line));
    }

    /// Like [`Batch::say`], for standard error. A failure is then still the only line there.
    pub fn warn(&mut self, line: String) {
        self.warnings.extend((!self.warnings.contains(&line)).then_some(line));
    }

    /// Gives every file its name, unless the user has interrupted.
    pub fn finish(self, progress: Progress) -> Result<()> {
        progress.set(1.0)?;
        drop(progress);
        for (name, path) in self.files {
            let file = std::fs::File::options().write(true).open(&name);
            let file = file.map_err(|error| files::failure(&path, "write", &error))?;
            files::finish(NamedTempFile::from_parts(file, name), &path)?;
        }
        self.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        // The files are whole, so a closed pipe is no failure.
        writeln!(std::io::stdout(), "{}", self.report.join("\n")).ok();
        Ok(())
    }
}

pub fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(Error::invalid(format!("cannot write {}: it is a folder", path.display())));
    }
    files::unfinished(path).map(drop)
}

pub fn check_distinct<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let mut seen = BTreeSet::new();
    let twice =
        paths.into_iter().find(|&path| !seen.insert(path::absolute(path).unwrap_or_else(|_| path.clone())));
    twice.map_or(Ok(()), |path| Err(Error::invalid(format!("{} is named for two outputs", path.display()))))
}
