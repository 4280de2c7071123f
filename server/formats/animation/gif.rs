//! Animated GIF. A palette lasts for as long as it fits, and a frame holds only the pixels that
//! changed, which keeps still parts from shimmering and the file small.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use color_quant::NeuQuant;
use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::{Clip, Sink, write_failure};
use crate::base::{Error, Grid, Result, files};
use crate::formats::frame::Frame;

type Pixel = [u8; 4];

/// The index of a pixel that is clear, or left as it was.
const SEE_THROUGH: u8 = 255;
/// Browsers show a shorter delay than two hundredths of a second as ten.
const MOST_FPS: f64 = 50.0;
/// A change of up to this much in each channel is smaller than the palette's own error.
const UNNOTICED: u8 = 4;
/// An error of more than this, summed over the channels, makes it another colour.
const WRONG: u32 = 60;
/// An ordered dither, which unlike error diffusion does not move from frame to frame.
const DITHER: [[i8; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-2, 2, -3, 1], [4, 0, 3, -1]];

pub struct Gif {
    path: PathBuf,
    file: NamedTempFile,
    encoder: gif::Encoder<BufWriter<File>>,
    clip: Clip,
    added: u32,
    /// With how well it fitted the frame that it was made for.
    palette: Option<(NeuQuant, Fit)>,
    /// The colour that each pixel was last written for; alpha 0 if it is clear.
    shown: Vec<Pixel>,
    /// The last frame, held back until we know whether the next needs it cleared away.
    held: Option<gif::Frame<'static>>,
}

impl Gif {
    pub fn open(path: &Path, clip: Clip) -> Result<Self> {
        if clip.fps > MOST_FPS {
            return Err(Error::invalid(format!(
                "--fps is {}, but a GIF plays at most {MOST_FPS}; use .apng or a video",
                clip.fps
            )));
        }
        let file = files::unfinished(path)?;
        let out = BufWriter::new(file.reopen().map_err(|error| write_failure(path, error))?);
        let encoder = gif::Encoder::new(out, clip.size[0] as u16, clip.size[1] as u16, &[]);
        let encoder =
            encoder.and_then(|mut encoder| encoder.set_repeat(gif::Repeat::Infinite).map(|()| encoder));
        let (encoder, shown) =
            (encoder.map_err(|error| write_failure(path, error))?, vec![[0; 4]; Grid::cells(clip.size)]);
        Ok(Self { path: path.into(), file, encoder, clip, added: 0, palette: None, shown, held: None })
    }

    fn release(&mut self, clear_after: bool) -> Result<()> {
        let Some(mut frame) = self.held.take() else { return Ok(()) };
        if clear_after {
            frame.dispose = gif::DisposalMethod::Background;
            self.shown.fill([0; 4]);
        }
        self.encoder.write_frame(&frame).map_err(|error| write_failure(&self.path, error))
    }
}

impl Sink for Gif {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        let opaque_or_clear =
            |&[red, green, blue, alpha]: &Pixel| if alpha >= 128 { [red, green, blue, 255] } else { [0; 4] };
        let pixels: Vec<Pixel> = frame.straight().as_chunks().0.iter().map(opaque_or_clear).collect();
        self.release(pixels.iter().zip(&self.shown).any(|(pixel, shown)| pixel[3] < shown[3]))?;

        let kept =
            self.palette.take().filter(|(palette, first)| Fit::of(palette, &pixels).is_as_good_as(first));
        let (palette, _) = self.palette.insert(kept.unwrap_or_else(|| choose_palette(&pixels)));
        let columns = self.clip.size[0] as usize;
        let indices = pixels.par_iter().zip(&mut self.shown).enumerate().map(|(index, (pixel, shown))| {
            if pixel.iter().zip(*shown).all(|(now, before)| now.abs_diff(before) <= UNNOTICED) {
                return SEE_THROUGH;
            }
            *shown = *pixel;
            let [red, green, blue, _] = pixel
                .map(|part| part.saturating_add_signed(DITHER[index / columns % 4][index % columns % 4]));
            palette.index_of(&[red, green, blue, 255]) as u8
        });
        let indices: Vec<u8> = indices.collect();
        let [width, height] = self.clip.size.map(|side| side as u16);
        let frame = gif::Frame::from_palette_pixels(
            width,
            height,
            indices,
            palette.color_map_rgb(),
            Some(SEE_THROUGH),
        );
        self.held = Some(gif::Frame {
            delay: self.clip.delay(self.added, 100.0),
            dispose: gif::DisposalMethod::Keep,
            ..frame
        });
        self.added += 1;
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.release(self.shown.iter().any(|pixel| pixel[3] == 0))?;
        let out = self.encoder.into_inner().map_err(|error| write_failure(&self.path, error))?;
        out.into_inner().map_err(|error| write_failure(&self.path, error))?;
        files::finish(self.file, &self.path)
    }
}

/// How well a palette suits a frame.
struct Fit {
    mean_error: f32,
    /// The pixels for which it has nothing near, which a small mark may be all of.
    strays: Vec<Pixel>,
}

impl Fit {
    fn of(palette: &NeuQuant, pixels: &[Pixel]) -> Self {
        let error = |pixel: &Pixel| {
            let mut mapped = *pixel;
            palette.map_pixel(&mut mapped);
            mapped
                .iter()
                .zip(pixel)
                .take(3)
                .map(|(mapped, wanted)| u32::from(mapped.abs_diff(*wanted)))
                .sum::<u32>()
        };
        let errors: Vec<_> =
            pixels.par_iter().filter(|pixel| pixel[3] > 0).map(|pixel| (*pixel, error(pixel))).collect();
        Self {
            mean_error: errors.iter().map(|(_, error)| u64::from(*error)).sum::<u64>() as f32
                / errors.len().max(1) as f32,
            strays: errors.iter().filter(|(_, error)| *error > WRONG).map(|(pixel, _)| *pixel).collect(),
        }
    }

    fn is_as_good_as(&self, first: &Self) -> bool {
        self.mean_error < 1.5 * first.mean_error + 1.0 && self.strays.len() <= 2 * first.strays.len() + 3
    }
}

/// Rare colours would get no entry, so a second round gives them a sixteenth of the say.
fn choose_palette(pixels: &[Pixel]) -> (NeuQuant, Fit) {
    /// The quantiser learns from a fixed number of samples, however large or small the frame is.
    const SAMPLES: usize = 60_000;
    let opaque: Vec<_> = pixels.iter().filter(|pixel| pixel[3] > 0).copied().collect();
    let learn = |strays: &[Pixel]| {
        let sample = |index: usize| {
            let from = if index.is_multiple_of(16) && !strays.is_empty() { strays } else { &opaque };
            from.get(index * from.len() / SAMPLES).copied().unwrap_or([0, 0, 0, 255])
        };
        let palette =
            NeuQuant::new(1, SEE_THROUGH.into(), &(0..SAMPLES).flat_map(sample).collect::<Vec<_>>());
        let fit = Fit::of(&palette, pixels);
        (palette, fit)
    };
    let first = learn(&[]);
    if first.1.strays.is_empty() { first } else { learn(&first.1.strays) }
}
