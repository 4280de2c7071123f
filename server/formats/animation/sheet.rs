//! A flipbook: all frames in one picture, left to right and then down, as game engines take them.

use std::path::Path;

use super::pictures::Pictures;
use super::{Clip, Sink};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Grid, Result, limits};
use crate::formats::frame::{Frame, FrameFormat};

pub struct Sheet {
    picture: Pictures,
    sheet: Frame,
    columns: u32,
    added: u32,
    _lease: Lease,
}

impl Sheet {
    pub fn open(path: &Path, format: FrameFormat, clip: Clip, columns: u32) -> Result<Self> {
        let [width, height] = [(clip.size[0], columns), (clip.size[1], clip.frames.div_ceil(columns))]
            .map(|(side, count)| u64::from(side) * u64::from(count));
        if width.max(height) > limits().picture_side.into() {
            let most = limits().picture_side;
            let message = format!(
                "the sheet would be {width}×{height}, and the limit is {most} a side; use a smaller --width, or fewer frames"
            );
            return Err(Error::too_large(message).hint("--max-picture-side"));
        }
        let size = [width as u32, height as u32];
        // Its pixels, those with straight alpha, and its file.
        let lease = budget::reserve(12 * Grid::cells(size) as u64, "the sheet")?;
        let sheet = Frame { size, pixels: vec![0; 4 * Grid::cells(size)] };
        Ok(Self { picture: Pictures::open(path, format)?, sheet, columns, added: 0, _lease: lease })
    }
}

impl Sink for Sheet {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        let [row_bytes, sheet_row_bytes] =
            [frame.size[0], self.sheet.size[0]].map(|width| 4 * width as usize);
        let (left, top) =
            ((self.added % self.columns) as usize * row_bytes, self.added / self.columns * frame.size[1]);
        for (to, from) in self
            .sheet
            .pixels
            .chunks_mut(sheet_row_bytes)
            .skip(top as usize)
            .zip(frame.pixels.chunks(row_bytes))
        {
            to[left..][..row_bytes].copy_from_slice(from);
        }
        self.added += 1;
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.picture.add(&self.sheet)?;
        Box::new(self.picture).finish()
    }
}
