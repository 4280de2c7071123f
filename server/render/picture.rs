//! A decoded picture, ready to be drawn or used as a mask.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use parking_lot::Mutex;

use super::COLOR;
use super::crop::crop;
use crate::base::{Grid, Result};
use crate::device::{Recorder, Texture};
use crate::formats::picture::{self, Decoded};

pub struct Picture {
    /// Unique in this process.
    pub id: u64,
    /// The file as it was given.
    pub file: Bytes,
    decoded: Decoded,
    /// The picture at full size, then halved again and again, as far as anyone has needed.
    textures: Mutex<Vec<Texture>>,
}

impl Picture {
    pub fn decode(file: Bytes) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let mut decoded = picture::decode(&file)?;
        decoded.lease.record(decoded.lease.bytes() + file.len() as u64);
        Ok(Arc::new(Self { id: NEXT_ID.fetch_add(1, Relaxed), file, decoded, textures: Mutex::default() }))
    }

    pub fn size(&self) -> [u32; 2] {
        self.decoded.pixels.dimensions().into()
    }

    /// The picture with premultiplied alpha, halved for as long as that leaves more than one texel
    /// per frame pixel. `texels_per_pixel` is how far the full picture is being shrunk.
    pub fn texture(&self, recorder: &Recorder, texels_per_pixel: f32) -> Texture {
        let halvings = (texels_per_pixel / 1.5).log2().clamp(0.0, 15.0) as usize;
        let mut textures = self.textures.lock().clone();
        if let Some(texture) = textures.get(halvings) {
            return texture.clone();
        }
        if textures.is_empty() {
            textures.push(recorder.lasting_texture("the picture", self.size(), COLOR));
            recorder.write_texture(&textures[0], &self.decoded.pixels);
        }
        while textures.len() <= halvings {
            let larger = &textures[textures.len() - 1];
            let half =
                recorder.lasting_texture("the picture", larger.size().map(|side| side.div_ceil(2)), COLOR);
            crop(recorder, larger, [1.0; 2], &half);
            textures.push(half);
        }
        // Other painters may use them only once the work that fills them is on its way.
        recorder.submit();
        let wanted = textures[halvings].clone();
        if recorder.check().is_ok() {
            *self.textures.lock() = textures;
        }
        wanted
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
