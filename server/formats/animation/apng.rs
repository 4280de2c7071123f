//! Animated PNG: lossless, with full alpha.

use std::fs::File;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Clip, Sink, write_failure};
use crate::base::{Result, files};
use crate::formats::frame::Frame;

pub struct Apng {
    path: PathBuf,
    file: NamedTempFile,
    writer: png::Writer<File>,
    clip: Clip,
    added: u32,
}

impl Apng {
    pub fn open(path: &Path, clip: Clip) -> Result<Self> {
        let file = files::unfinished(path)?;
        let mut encoder = png::Encoder::new(
            file.reopen().map_err(|error| write_failure(path, error))?,
            clip.size[0],
            clip.size[1],
        );
        encoder.set_color(png::ColorType::Rgba);
        let writer = encoder.set_animated(clip.frames, 0).and_then(|()| encoder.write_header());
        Ok(Self {
            path: path.into(),
            file,
            writer: writer.map_err(|error| write_failure(path, error))?,
            clip,
            added: 0,
        })
    }
}

impl Sink for Apng {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        let delay = self.writer.set_frame_delay(self.clip.delay(self.added, 1000.0), 1000);
        self.added += 1;
        delay
            .and_then(|()| self.writer.write_image_data(&frame.straight()))
            .map_err(|error| write_failure(&self.path, error))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.writer.finish().map_err(|error| write_failure(&self.path, error))?;
        files::finish(self.file, &self.path)
    }
}
