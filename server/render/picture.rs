//! A decoded picture, ready to be drawn or used as a mask.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use parking_lot::Mutex;

use super::COLOR;
use super::crop::crop;
use crate::base::{Grid, Result};
use crate::device::{Recorder, Texture};
use crate::formats::picture::{self, Decoded, Meaning};

pub struct Picture {
    /// Unique in this process.
    pub id: u64,
    /// The file as it was given.
    pub file: Bytes,
    decoded: Decoded,
    /// The picture at full size, and halved so many times across and down, as far as anyone has needed.
    textures: Mutex<BTreeMap<[u32; 2], Texture>>,
    /// See [`Picture::as_numbers`].
    unconverted: Mutex<Option<Arc<Picture>>>,
}

impl Picture {
    pub fn decode(file: Bytes) -> Result<Arc<Self>> {
        Self::decode_as(file, Meaning::Colors)
    }

    /// The picture with its file's own numbers, if its colours were converted.
    pub fn as_numbers(self: &Arc<Self>) -> Result<Arc<Self>> {
        match &mut *self.unconverted.lock() {
            _ if !self.decoded.is_converted => Ok(self.clone()),
            Some(kept) => Ok(kept.clone()),
            none => Ok(none.insert(Self::decode_as(self.file.clone(), Meaning::Numbers)?).clone()),
        }
    }

    fn decode_as(file: Bytes, meaning: Meaning) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let mut decoded = picture::decode(&file, meaning)?;
        decoded.lease.record(decoded.lease.bytes() + file.len() as u64);
        let (textures, unconverted) = Default::default();
        Ok(Arc::new(Self { id: NEXT_ID.fetch_add(1, Relaxed), file, decoded, textures, unconverted }))
    }

    pub fn size(&self) -> [u32; 2] {
        self.decoded.pixels.dimensions().into()
    }

    /// The picture with premultiplied alpha, halved along each axis for as long as that leaves more than
    /// one texel per frame pixel. `texels_per_pixel` is how far the full picture is being shrunk.
    pub fn texture(&self, recorder: &Recorder, texels_per_pixel: [f32; 2]) -> Texture {
        let wanted = texels_per_pixel.map(|texels| (texels / 1.5).log2().clamp(0.0, 15.0) as u32);
        let mut textures = self.textures.lock().clone();
        if let Some(texture) = textures.get(&wanted) {
            return texture.clone();
        }
        let full = textures.entry([0, 0]).or_insert_with(|| {
            let full = recorder.lasting_texture("the picture", self.size(), COLOR);
            recorder.write_texture(&full, &self.decoded.pixels);
            full
        });
        let mut texture = full.clone();
        for step in 1..=wanted[0].max(wanted[1]) {
            let halvings = wanted.map(|most| step.min(most));
            let halved = textures.entry(halvings).or_insert_with(|| {
                let size = [0, 1].map(|axis| self.size()[axis].div_ceil(1 << halvings[axis]));
                let half = recorder.lasting_texture("the picture", size, COLOR);
                crop(recorder, &texture, [0.0, 0.0, 1.0, 1.0], &half);
                half
            });
            texture = halved.clone();
        }
        // Other painters may use them only once the work that fills them is on its way.
        recorder.submit();
        if recorder.check().is_ok() {
            self.textures.lock().extend(textures);
        }
        texture
    }

    /// How much of the picture's width and height, about its middle, shows when it covers `area`.
    pub fn cover_share(&self, area: [f32; 2]) -> [f32; 2] {
        let size = self.size().map(|side| side as f32);
        let scale = (area[0] / size[0]).max(area[1] / size[1]);
        [area[0] / (size[0] * scale), area[1] / (size[1] * scale)]
    }

    /// Brightness over black, 0 to 1, at the centres of a grid of `cell`-sized cells, with the
    /// picture covering a `scene`.
    pub fn brightness(&self, grid: [u32; 2], cell: [f32; 2], scene: [f32; 2]) -> Grid {
        let (share, size) = (self.cover_share(scene), self.size());
        let pixel = |axis: usize, index: u32| {
            let uv = 0.5 + ((index as f32 + 0.5) * cell[axis] / scene[axis] - 0.5) * share[axis];
            (uv * size[axis] as f32 - 0.5).clamp(0.0, (size[axis] - 1) as f32)
        };
        Grid::from_fn(grid, |column, row| {
            let taps =
                Grid::taps(size, [pixel(0, column).into(), pixel(1, row).into()]).into_iter().flatten();
            Grid::blend(taps.map(|([x, y], weight)| {
                let [red, green, blue, _] = self.decoded.pixels[(x, y)].0.map(f32::from);
                ((0.2126 * red + 0.7152 * green + 0.0722 * blue) / 255.0, weight)
            }))
        })
    }
}
