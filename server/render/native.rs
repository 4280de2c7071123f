//! Passes over a whole frame in native code. Mesa takes several times as long over one, most of it to sample
//! textures, so a large frame is worth fetching the inputs and sending the result back.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use parking_lot::Mutex;
use rayon::prelude::*;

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

/// Stretches a texture over a frame, a row at a time, as bilinear sampling would.
pub struct Stretcher<T> {
    /// For each pixel of a row, the texel to its left, and its share of the way to the next.
    pub columns: Vec<(u32, f32)>,
    texels_per_row: f32,
    last_row: usize,
    /// Two rows of the texture, with their numbers, as wide as the frame.
    widened: [(usize, Vec<T>); 2],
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

    /// Replaces the `target`'s rows from the first to before the last, as far as they matter. `paint` gets
    /// a band of them, and the number of its first.
    pub fn paint_rows(&mut self, target: &Texture, rows: [u32; 2], paint: impl Fn(usize, &mut [u32]) + Sync) {
        let Some(kept) = self.texels("painted", self.size, 4 * Grid::cells(self.size)) else { return };
        let [top, bottom] =
            self.clip.map_or(rows, |[_, first, _, end]| rows.map(|row| row.clamp(first, end)));
        let (width, words) = (self.size[0] as usize, &mut kept.lock().words);
        let words = &mut words[..(bottom - top) as usize * width];
        let bands = words.par_chunks_mut(BAND_ROWS * width).enumerate();
        bands.for_each(|(band, pixels)| paint(top as usize + band * BAND_ROWS, pixels));
        self.recorder.write_texture_from(target, top, bytemuck::cast_slice(words));
    }

    /// Hides all that is below with an opaque picture, stretched over the frame.
    pub fn cover_natively(&mut self, picture: &Texture) -> Texture {
        let (target, size) = (self.cover(), self.size);
        if let Some(texels) = self.fetch("enlarged", picture) {
            let texels = &*texels.lock();
            self.paint_rows(&target, [0, size[1]], |first, pixels| {
                dispatch!(Level::new(), _simd => enlarge(texels, size, first, pixels));
            });
        }
        target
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

impl<T> Stretcher<T> {
    /// The frame shows a `share` of the texture's width and height.
    pub fn new(texels: [usize; 2], frame: [u32; 2], share: [f32; 2]) -> Self {
        let [across, down] = [0, 1].map(|axis| texels[axis] as f32 * share[axis] / frame[axis] as f32);
        let column = |pixel: u32| {
            let at = ((pixel as f32 + 0.5) * across - 0.5).clamp(0.0, (texels[0] - 1) as f32);
            (at as u32, at - (at as u32) as f32)
        };
        let widened = [(); 2].map(|()| (usize::MAX, Vec::new()));
        Self {
            columns: (0..frame[0]).map(column).collect(),
            texels_per_row: down,
            last_row: texels[1] - 1,
            widened,
        }
    }

    /// The widened rows above and below one of the frame, and its share of the way between them. `widen` makes
    /// the one of a number, given [`Stretcher::columns`].
    #[inline(always)]
    pub fn around(
        &mut self,
        row: usize,
        mut widen: impl FnMut(usize, &[(u32, f32)], &mut Vec<T>),
    ) -> ([&[T]; 2], f32) {
        let at = ((row as f32 + 0.5) * self.texels_per_row - 0.5).clamp(0.0, self.last_row as f32);
        let numbers = [at as usize, self.last_row.min(at as usize + 1)];
        for number in numbers {
            let (held, values) = &mut self.widened[number % 2];
            if std::mem::replace(held, number) != number {
                widen(number, &self.columns, values);
            }
        }
        (numbers.map(|number| &*self.widened[number % 2].1), at - numbers[0] as f32)
    }
}

/// A pixel that is so many 256ths of the way from one to another.
#[inline(always)]
pub fn blend(from: u32, to: u32, share: u32) -> u32 {
    const EVEN: u32 = 0x00ff_00ff;
    let two = |from: u32, to: u32| {
        let parts =
            [(from & EVEN).wrapping_mul(256_u32.wrapping_sub(share)), (to & EVEN).wrapping_mul(share)];
        parts[0].wrapping_add(parts[1]).wrapping_add(0x0080_0080) & !EVEN
    };
    two(from, to) >> 8 | two(from >> 8, to >> 8)
}

#[inline(always)]
fn enlarge(picture: &Texels, frame: [u32; 2], first: usize, pixels: &mut [u32]) {
    let mut stretcher = Stretcher::new(picture.size, frame, [1.0; 2]);
    let shares: Vec<_> = stretcher.columns.iter().map(|(_, share)| (share * 256.0 + 0.5) as u32).collect();
    let mut rights = vec![0; shares.len()];
    for (row, out) in (first..).zip(pixels.chunks_mut(frame[0] as usize)) {
        let ([above, below], share) = stretcher.around(
            row,
            #[inline(always)]
            |number, columns, widened| {
                let texels = &picture.words[number * picture.size[0]..];
                // Fetching cannot be vectorised, so blending has a loop of its own.
                widened.resize(columns.len(), 0);
                for column in 0..columns.len() {
                    let left = columns[column].0 as usize;
                    (widened[column], rights[column]) = (texels[left], texels[left + 1]);
                }
                let (lefts, rights, shares) =
                    (&mut widened[..], &rights[..columns.len()], &shares[..columns.len()]);
                for column in 0..columns.len().min(lefts.len()) {
                    lefts[column] = blend(lefts[column], rights[column], shares[column]);
                }
            },
        );
        let (share, above, below) = ((share * 256.0 + 0.5) as u32, &above[..out.len()], &below[..out.len()]);
        for column in 0..out.len() {
            out[column] = blend(above[column], below[column], share);
        }
    }
}
