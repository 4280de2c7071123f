//! One picture, or numbered ones.

use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Sink, write_failure};
use crate::base::{Result, files};
use crate::formats::frame::{Frame, FrameFormat};

/// A `%d` or `%04d` in a file's name.
pub struct Counter<'a> {
    before: &'a str,
    digits: usize,
    after: &'a str,
}

impl<'a> Counter<'a> {
    pub fn of(path: &'a Path) -> Option<Self> {
        let (before, rest) = path.file_name()?.to_str()?.rsplit_once('%')?;
        let (digits, after) = rest.split_once('d')?;
        let digits = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
        Some(Self { before, digits, after })
    }
}

/// The name of a frame, if `path` has a counter.
pub fn numbered(path: &Path, index: usize) -> Option<PathBuf> {
    let Counter { before, digits, after } = Counter::of(path)?;
    Some(path.with_file_name(format!("{before}{index:0digits$}{after}")))
}

pub struct Pictures {
    path: PathBuf,
    format: FrameFormat,
    written: Vec<TempPath>,
}

impl Pictures {
    pub fn open(path: &Path, format: FrameFormat) -> Result<Self> {
        // A folder that cannot be written to is found before the work, not after.
        files::unfinished(path)?;
        Ok(Self { path: path.into(), format, written: Vec::new() })
    }
}

impl Sink for Pictures {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        let file = files::unfinished(&self.path)?.into_temp_path();
        std::fs::write(&file, frame.encode(self.format)?)
            .map_err(|error| write_failure(&self.path, error))?;
        self.written.push(file);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let numbered = |index: usize| numbered(&self.path, index);
        let older = numbered(self.written.len()).filter(|next| next.exists());
        for (index, file) in self.written.into_iter().enumerate() {
            let path = numbered(index).unwrap_or_else(|| self.path.clone());
            file.persist(&path).map_err(|error| write_failure(&path, error.error))?;
        }
        older.inspect(|older| {
            tracing::warn!("older frames follow the new ones, from {} on; remove them", older.display())
        });
        Ok(())
    }
}
