//! Turns a scene's layers into a frame of the size that was asked for.

use std::sync::Arc;

use parking_lot::Mutex;

use super::crop::crop;
use super::{COLOR, Canvas, Drawable, key_of};
use crate::base::budget::{Account, Lease};
use crate::base::{Grid, Result, limits};
use crate::device::{self, Owner, Recorder, Texture};
use crate::formats::frame::Frame;

/// Everything that is drawn of a scene at one moment.
pub struct DrawList {
    pub size: [u32; 2],
    /// The scene's, on which drawing it counts too.
    pub account: Account,
    /// The visible layers from the bottom up.
    pub layers: Vec<DrawnLayer>,
}

pub struct DrawnLayer {
    /// A number above 0 that is the layer's own.
    pub serial: u64,
    pub drawable: Box<dyn Drawable>,
    pub error: DrawError,
}

/// Why a layer could not be drawn, until it next is. Painters write it, and the layer's status shows it.
pub type DrawError = Arc<Mutex<Option<String>>>;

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
    frame: Frame,
    /// For the frame, and for encoding it.
    lease: Lease,
    /// That of the scene whose layers it has kept things for.
    account: Account,
}

impl Painter {
    /// Whether it holds no memory.
    pub fn is_empty(&self) -> bool {
        self.canvas.is_none()
    }

    /// After a failure it holds no memory, and can be used again.
    pub fn paint(&mut self, draw_list: &DrawList, framing: Framing) -> Result<&Frame> {
        self.try_paint(draw_list, framing).inspect_err(|_| *self = Self::default())?;
        Ok(&self.frame)
    }

    fn try_paint(&mut self, draw_list: &DrawList, framing: Framing) -> Result<()> {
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
        let mut canvas =
            match kept.filter(|_| self.frame.size == size && self.account.is_same(&draw_list.account)) {
                Some(canvas) => canvas,
                None => self.start(&draw_list.account, canvas_size, scene_size, size)?,
            };
        self.draw_layers(&mut canvas, &draw_list.layers)?;

        let mut picture = canvas.below.clone().unwrap_or_else(|| canvas.over());
        let (recorder, mut origin) =
            (&canvas.recorder, [0, 1].map(|axis| canvas_size[axis].saturating_sub(size[axis]) / 2));
        if shrink < 1.0 {
            let share = [0, 1].map(|axis| (f64::from(size[axis]) / whole[axis]) as f32);
            let cropped = recorder.texture("cropped", size, COLOR);
            crop(recorder, &picture, share, &cropped);
            (picture, origin) = (cropped, [0, 0]);
        }
        self.frame.pixels.resize(4 * Grid::cells(size), 0);
        recorder.collect(recorder.ask_texture(&picture, origin, size), &mut self.frame.pixels);
        recorder.flush()?;
        self.canvas = Some(canvas);
        Ok(())
    }

    /// Asks first for the least that such a frame takes, so that one which can never fit is refused as such.
    fn start(
        &mut self,
        account: &Account,
        canvas_size: [u32; 2],
        scene_size: [f32; 2],
        size: [u32; 2],
    ) -> Result<Canvas> {
        *self = Self { account: account.clone(), ..Self::default() };
        let (what, frame_bytes) = (Owner::Painter.need(), Texture::bytes(size, COLOR));
        // The frame, its pixels with straight alpha and its encoded form; then its staging, and a target.
        let in_main_memory = 3 * frame_bytes;
        account.lease(in_main_memory + frame_bytes + Texture::bytes(canvas_size, COLOR), what)?;
        (self.lease, self.frame.size) = (account.lease(in_main_memory, what)?, size);
        Ok(Canvas::new(
            Recorder::new(device::gpu()?, Owner::Painter, account.clone()),
            canvas_size,
            scene_size,
        ))
    }

    fn draw_layers(&mut self, canvas: &mut Canvas, layers: &[DrawnLayer]) -> Result<()> {
        canvas.forget_all_but(|serial| layers.iter().any(|layer| layer.serial == serial));
        let keys: Vec<_> = layers.iter().map_while(|layer| layer.drawable.still()).collect();
        let ((still, moving), key) = (layers.split_at(keys.len()), Some(key_of(&keys)));
        if self.backdrop_key != key {
            (canvas.below, canvas.backdrop, self.backdrop_key) = (None, None, key);
            still.iter().try_for_each(|layer| layer.draw(canvas))?;
            canvas.backdrop = canvas.below.clone();
        }
        canvas.below = canvas.backdrop.clone();
        moving.iter().try_for_each(|layer| layer.draw(canvas))
    }
}

impl DrawnLayer {
    fn draw(&self, canvas: &mut Canvas) -> Result<()> {
        canvas.layer = self.serial;
        self.drawable.draw(canvas);
        canvas.layer = 0;
        let outcome = canvas.recorder.check();
        *self.error.lock() = outcome.as_ref().err().map(|error| format!("it could not be drawn: {error}"));
        outcome
    }
}
