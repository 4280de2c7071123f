//! Passes over a whole frame in native code. Mesa takes several times as long over one, most of it to sample
//! textures, so a large frame is worth fetching the inputs. The result stays in main memory until a layer
//! needs it on the device.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::stretch::{enlarge, over};
use super::{Canvas, key_of};
use crate::base::Grid;
use crate::base::budget::Lease;
use crate::device::Texture;

/// Smaller frames gain too little. It is a little more than 960×540.
const LEAST_PIXELS: usize = 1 << 19;
const BAND_ROWS: usize = 64;

/// A texture's rows in main memory, followed by one more and a word, so that a blend can look past any texel.
pub struct Texels {
    pub size: [usize; 2],
    pub words: Vec<u32>,
    /// The key of the still layers that it holds.
    backdrop: Option<u64>,
    _lease: Lease,
}

/// All that has been drawn so far, while that is in main memory.
pub(super) struct Painted {
    frame: Arc<Mutex<Texels>>,
    /// The first row that matters, and the one after the last.
    rows: [usize; 2],
}

impl Texels {
    /// Calls `paint` on all cores with bands of some rows, each with the number of its first.
    fn paint(&mut self, [top, bottom]: [usize; 2], paint: impl Fn(usize, &mut [u32]) + Sync) {
        let width = self.size[0];
        let bands = self.words[top * width..bottom * width].par_chunks_mut(BAND_ROWS * width).enumerate();
        bands.for_each(|(band, pixels)| paint(top + band * BAND_ROWS, pixels));
    }
}

impl Canvas {
    pub fn is_faster_natively(&self) -> bool {
        self.is_software() && Grid::cells(self.size) >= LEAST_PIXELS
    }

    /// Waits for a texture's values. `None` if drawing has failed.
    pub fn fetch(&mut self, name: &'static str, texture: &Texture) -> Option<Arc<Mutex<Texels>>> {
        let bytes = Texture::bytes(texture.size(), texture.format()) as usize;
        let kept = self.texels(name, texture.size(), bytes)?;
        let backdrop = self.backdrop_key.filter(|_| self.backdrop.as_ref() == Some(texture));
        let mut texels = kept.lock();
        if backdrop.is_none() || texels.backdrop != backdrop {
            let asked = self.recorder.ask_texture(texture, [0, 0], texture.size());
            self.recorder.collect(asked, &mut bytemuck::cast_slice_mut(&mut texels.words)[..bytes]);
            texels.backdrop = backdrop;
        }
        drop(texels);
        self.recorder.check().ok().map(|()| kept)
    }

    /// Hides all that is below. `paint` gets a band of rows to fill, and the number of its first.
    pub fn paint_rows(&mut self, paint: impl Fn(usize, &mut [u32]) + Sync) {
        let Some(frame) = self.texels("painted", self.size, 4 * Grid::cells(self.size)) else { return };
        let [_, top, _, bottom] = self.clipped_edges().map(|edge| edge as usize);
        let rows = [top.min(bottom), bottom];
        frame.lock().paint(rows, paint);
        (self.below, self.painted) = (None, Some(Painted { frame, rows }));
    }

    /// Hides all that is below with an opaque picture, stretched over the frame.
    pub fn cover_natively(&mut self, picture: &Texture) {
        if let Some(picture) = self.fetch("enlarged", picture) {
            self.cover_with(&picture.lock());
        }
    }

    /// Like [`Canvas::cover_natively`], with a picture of some `size` that is made as in [`Canvas::paint_rows`].
    pub fn cover_with_painting(&mut self, size: [u32; 2], paint: impl Fn(usize, &mut [u32]) + Sync) {
        if let Some(picture) = self.texels("small painting", size, 4 * Grid::cells(size)) {
            let mut picture = picture.lock();
            picture.paint([0, size[1] as usize], paint);
            self.cover_with(&picture);
        }
    }

    /// Whether the layers below are in main memory, so that [`Canvas::lay_natively`] can draw on them.
    pub fn is_in_main_memory(&self) -> bool {
        self.painted.is_some()
    }

    /// Stretches a picture over some rows of the frame, multiplied by `tint`.
    pub fn lay_natively(&mut self, picture: &Texture, tint: [f32; 4], rows: [u32; 2]) {
        let (size, picture) = (self.size, self.fetch("laid", picture));
        let Some((picture, painted)) = picture.zip(self.painted.as_ref()) else { return };
        let (mut picture, tint) = (picture.lock(), tint.map(|part| (part * 256.0 + 0.5) as u32));
        for word in &mut picture.words {
            let parts = word.to_le_bytes().map(u32::from);
            let tinted = |part: usize| (parts[part] * tint[part] + 128) >> 8;
            // No channel may pass alpha, or laying it over another would overflow.
            let alpha = tinted(3).min(255);
            *word =
                tinted(0).min(alpha) | tinted(1).min(alpha) << 8 | tinted(2).min(alpha) << 16 | alpha << 24;
        }
        let rows = rows.map(|row| (row as usize).clamp(painted.rows[0], painted.rows[1]));
        let picture = &*picture;
        painted.frame.lock().paint(rows, |first, pixels| {
            dispatch!(Level::new(), _simd => enlarge(picture, size, first, pixels, over));
        });
    }

    /// Brings the layers below back to the device.
    pub(super) fn upload(&mut self) {
        if let Some(Painted { frame, rows: [top, bottom] }) = self.painted.take() {
            let (target, frame) = (self.cover(), frame.lock());
            let words = &frame.words[top * frame.size[0]..bottom * frame.size[0]];
            self.recorder.write_texture_from(&target, top as u32, bytemuck::cast_slice(words));
        }
    }

    /// Waits for a rectangle of what has been drawn, from wherever that is.
    pub(super) fn read(&mut self, origin: [u32; 2], size: [u32; 2], pixels: &mut [u8]) {
        let Some(painted) = &self.painted else {
            let picture = self.below();
            return self.recorder.collect(self.recorder.ask_texture(&picture, origin, size), pixels);
        };
        let (frame, [left, top], width) =
            (&*painted.frame.lock(), origin.map(|at| at as usize), size[0] as usize);
        pixels.par_chunks_mut(4 * width).enumerate().with_min_len(BAND_ROWS).for_each(|(row, out)| {
            out.copy_from_slice(bytemuck::cast_slice(
                &frame.words[(top + row) * frame.size[0] + left..][..width],
            ));
        });
    }

    fn cover_with(&mut self, picture: &Texels) {
        let size = self.size;
        self.paint_rows(|first, pixels| {
            dispatch!(Level::new(), _simd => enlarge(picture, size, first, pixels, |new, _| new));
        });
    }

    fn texels(&mut self, name: &'static str, size: [u32; 2], bytes: usize) -> Option<Arc<Mutex<Texels>>> {
        let words = (bytes + bytes / size[1] as usize) / 4 + 1;
        self.keep(name, key_of(size), |canvas| {
            let (size, _lease) =
                (size.map(|side| side as usize), canvas.recorder.main_memory(4 * words as u64)?);
            Some(Arc::new(Mutex::new(Texels { size, words: vec![0; words], backdrop: None, _lease })))
        })
    }
}
