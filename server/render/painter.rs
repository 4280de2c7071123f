//! Turns a scene's drawables into a frame of the size that was asked for.

use super::crop::crop;
use super::{COLOR, Canvas, Drawable, key_of};
use crate::base::budget::Lease;
use crate::base::{Grid, Result, limits};
use crate::device::{self, Readback};
use crate::formats::frame::Frame;

/// Three targets, a layer's working textures, the staging buffer, the frame and its encoded form.
const BYTES_PER_PIXEL: u64 = 32;

/// Everything that is drawn of a scene at one moment.
pub struct DrawList {
    pub size: [u32; 2],
    /// The visible layers from the bottom up, each with a number above 0 that is its own.
    pub drawables: Vec<(u64, Box<dyn Drawable>)>,
}

/// The size of frame that was asked for. One side scales the scene; both crop it to fill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Framing {
    pub width: Option<u32>,
    pub height: Option<u32>,
}

impl Framing {
    /// The size of the frame, if it is within the limit.
    pub fn size(self, scene: [u32; 2]) -> Result<[u32; 2]> {
        let scale = self.scale(scene);
        let side = |asked: Option<u32>, own: u32| {
            asked.map_or((f64::from(own) * scale).round().max(1.0) as u64, u64::from)
        };
        limits().check_size(
            "the frame (`width` by `height`)",
            [side(self.width, scene[0]), side(self.height, scene[1])],
        )
    }

    fn scale(self, scene: [u32; 2]) -> f64 {
        let scales = [self.width, self.height].into_iter().zip(scene);
        scales
            .filter_map(|(asked, own)| Some(f64::from(asked?) / f64::from(own)))
            .reduce(f64::max)
            .unwrap_or(1.0)
    }
}

/// Draws one stream's frames, keeping its targets between them.
#[derive(Default)]
pub struct Painter {
    canvas: Option<Canvas>,
    /// The key of the still layers that the canvas's backdrop holds.
    backdrop_key: Option<u64>,
    readback: Readback,
    frame: Frame,
    lease: Lease,
}

impl Painter {
    pub fn paint(&mut self, draw_list: &DrawList, framing: Framing) -> Result<&Frame> {
        let gpu = device::gpu()?;
        let size = framing.size(draw_list.size)?;
        // The whole scene is drawn, so that a crop shows what the full frame would. Where a thin
        // crop would make that enormous, it is drawn smaller and enlarged.
        let whole =
            draw_list.size.map(|side| (f64::from(side) * framing.scale(draw_list.size)).round().max(1.0));
        let most_pixels = (Grid::cells(size) as f64 * 4.0).max(8e6);
        let shrink = (f64::from(limits().side) / whole[0].max(whole[1]))
            .min((most_pixels / (whole[0] * whole[1])).sqrt())
            .min(1.0);
        let canvas_size = whole.map(|side| (side * shrink).round().max(1.0) as u32);

        let scene_size = draw_list.size.map(|side| side as f32);
        let kept =
            self.canvas.take().filter(|canvas| (canvas.size, canvas.scene_size) == (canvas_size, scene_size));
        let pixels = Grid::cells(canvas_size).max(Grid::cells(size)) as u64;
        self.lease.resize(pixels * BYTES_PER_PIXEL, "a frame of that size")?;
        let mut canvas = kept.unwrap_or_else(|| {
            self.backdrop_key = None;
            Canvas::new(gpu, canvas_size, scene_size)
        });
        self.draw_layers(&mut canvas, draw_list);

        let mut picture = canvas.below.clone().unwrap_or_else(|| canvas.over());
        let mut origin = [0, 1].map(|axis| canvas_size[axis].saturating_sub(size[axis]) / 2);
        if shrink < 1.0 {
            let share = [0, 1].map(|axis| (f64::from(size[axis]) / whole[axis]) as f32);
            let cropped = canvas.scratch("cropped", size, COLOR);
            crop(&mut canvas.commands, &picture, share, &cropped);
            (picture, origin) = (cropped, [0, 0]);
        }
        self.frame.size = size;
        self.frame.pixels.resize(4 * Grid::cells(size), 0);
        self.readback.texture(&mut canvas.commands, &picture, origin, size, &mut self.frame.pixels);
        self.canvas = Some(canvas);
        Ok(&self.frame)
    }

    fn draw_layers(&mut self, canvas: &mut Canvas, draw_list: &DrawList) {
        let draw = |canvas: &mut Canvas, drawables: &[(u64, Box<dyn Drawable>)]| {
            for (index, (layer, drawable)) in drawables.iter().enumerate() {
                if index > 0 {
                    canvas.commands.submit();
                }
                canvas.layer = *layer;
                drawable.draw(canvas);
            }
            canvas.layer = 0;
        };
        canvas.forget_all_but(|layer| draw_list.drawables.iter().any(|(present, _)| *present == layer));
        let keys: Vec<_> = draw_list.drawables.iter().map_while(|(_, drawable)| drawable.still()).collect();
        let (still, moving) = draw_list.drawables.split_at(keys.len());
        let key = Some(key_of(&keys));
        if self.backdrop_key != key {
            (canvas.below, canvas.backdrop, self.backdrop_key) = (None, None, key);
            draw(canvas, still);
            if let Some(drawn) = canvas.below.clone() {
                let backdrop = canvas.scratch("backdrop", canvas.size, COLOR);
                canvas.commands.copy(&drawn, &backdrop);
                canvas.backdrop = Some(backdrop);
            }
        }
        canvas.below = canvas.backdrop.clone();
        draw(canvas, moving);
    }
}
