//! Turns a scene's layers into a frame of the size that was asked for.

use std::sync::Arc;

use parking_lot::Mutex;

use super::crop::crop;
use super::framing::Layout;
use super::{COLOR, Canvas, Drawable, Framing, Pipeline, key_of};
use crate::base::budget::{Account, Lease};
use crate::base::{Grid, Result};
use crate::device::{self, Bind, Owner, Recorder, Texture, uniform};
use crate::formats::frame::Frame;
use crate::formats::video::Planes;

static PLANES: Pipeline = Pipeline::new("draw/planes", "planes");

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

/// Draws one stream's frames, keeping its targets between them.
#[derive(Default)]
pub struct Painter {
    canvas: Option<Canvas>,
    size: [u32; 2],
    /// The second is used only while the first is still being encoded.
    frames: [Arc<Frame>; 2],
    /// For the frames, and for encoding one.
    lease: Lease,
    /// That of the scene whose layers it has kept things for.
    account: Account,
}

/// After a failure it holds no memory, and can be used again.
impl Painter {
    /// Whether it holds no memory.
    pub fn is_empty(&self) -> bool {
        self.canvas.is_none()
    }

    pub fn paint(&mut self, draw_list: &DrawList, framing: Framing) -> Result<Arc<Frame>> {
        self.paint_with(draw_list, framing, |painter, canvas, origin| {
            let spare = &mut painter.frames[usize::from(Arc::strong_count(&painter.frames[0]) > 1)];
            let frame = Arc::make_mut(spare);
            frame.size = painter.size;
            frame.pixels.resize(4 * Grid::cells(frame.size), 0);
            canvas.read(origin, frame.size, &mut frame.pixels);
            spare.clone()
        })
    }

    /// Converts the frame on the device, so that less than half as much comes back. The planes are half as
    /// tall again as the frame, and must fit in a texture.
    pub fn paint_planes(&mut self, draw_list: &DrawList, framing: Framing) -> Result<Planes> {
        self.paint_with(draw_list, framing, |painter, canvas, [left, top]| {
            let (mut planes, picture, recorder) =
                (Planes::new(painter.size), canvas.below(), &canvas.recorder);
            let (size, part) = (
                [planes.size[0], planes.size[1] * 3 / 2],
                [left, top, painter.size[0] - 1, painter.size[1] - 1],
            );
            let target = recorder.texture("planes", size, wgpu::TextureFormat::R8Unorm);
            recorder.fill(&PLANES, &target, &[("part", uniform(&part)), ("frame", Bind::Texture(&picture))]);
            recorder.collect(recorder.ask_texture(&target, [0, 0], size), &mut planes.bytes);
            planes
        })
    }

    /// `read` gets the canvas that holds the frame, and where in it that is.
    fn paint_with<R>(
        &mut self,
        draw_list: &DrawList,
        framing: Framing,
        read: impl FnOnce(&mut Self, &mut Canvas, [u32; 2]) -> R,
    ) -> Result<R> {
        let paint = || {
            let Layout { size, canvas_size, part } = framing.layout(draw_list.size)?;
            let scene_size = draw_list.size.map(|side| side as f32);
            let fits = |canvas: &Canvas| {
                (canvas.size, canvas.scene_size, self.size) == (canvas_size, scene_size, size)
            };
            let mut canvas =
                match self.canvas.take().filter(fits).filter(|_| self.account.is_same(&draw_list.account)) {
                    Some(canvas) => canvas,
                    None => self.start(&draw_list.account, canvas_size, scene_size, size)?,
                };
            let (layers, is_enlarged) = (&draw_list.layers, part[2..] != size.map(f64::from));
            canvas.forget_all_but(|serial| layers.iter().any(|layer| layer.serial == serial));
            let on_top =
                layers.iter().rev().take_while(|layer| is_enlarged && layer.drawable.can_draw_close_up());
            let (layers, close_up) = layers.split_at(layers.len() - on_top.count());
            Self::draw_layers(&mut canvas, layers, part)?;
            let mut origin = [part[0] as u32, part[1] as u32];
            if is_enlarged {
                let (picture, enlarged) = (canvas.below(), canvas.recorder.texture("cropped", size, COLOR));
                let shares = [0, 1, 2, 3].map(|index| part[index] / f64::from(canvas_size[index % 2]));
                crop(&canvas.recorder, &picture, shares.map(|share| share as f32), &enlarged);
                let shown = [0, 1, 2, 3].map(|index| shares[index] * f64::from(scene_size[index % 2]));
                (canvas.below, canvas.close_up) = (Some(enlarged), Some(shown));
                close_up.iter().try_for_each(|layer| layer.draw(&mut canvas))?;
                (canvas.close_up, origin) = (None, [0, 0]);
            }
            let result = read(self, &mut canvas, origin);
            canvas.painted = None;
            canvas.recorder.flush()?;
            self.canvas = Some(canvas);
            Ok(result)
        };
        paint().inspect_err(|_| *self = Self::default())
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
        // Two frames, and one encoded or with straight alpha; then its staging, and a target.
        let in_main_memory = 3 * frame_bytes;
        account.lease(in_main_memory + frame_bytes + Texture::bytes(canvas_size, COLOR), what)?;
        (self.lease, self.size) = (account.lease(in_main_memory, what)?, size);
        Ok(Canvas::new(
            Recorder::new(device::gpu()?, Owner::Painter, account.clone()),
            canvas_size,
            scene_size,
        ))
    }

    fn draw_layers(
        canvas: &mut Canvas,
        layers: &[DrawnLayer],
        [left, top, width, height]: [f64; 4],
    ) -> Result<()> {
        let keys: Vec<_> = layers.iter().map_while(|layer| layer.drawable.still()).collect();
        let ((still, moving), key) = (layers.split_at(keys.len()), Some(key_of(&keys)));
        if canvas.backdrop_key != key {
            (canvas.below, canvas.backdrop, canvas.backdrop_key) = (None, None, key);
            still.iter().try_for_each(|layer| layer.draw(canvas))?;
            canvas.upload();
            canvas.backdrop = canvas.below.clone();
        }
        canvas.below = canvas.backdrop.clone();
        // Outside the frame, only what a later layer may look at is drawn.
        let shown = [left - 1.0, top - 1.0, left + width + 2.0, top + height + 2.0].map(|edge| edge as u32);
        let last_to_look = moving.iter().rposition(|layer| layer.drawable.looks_below()).unwrap_or(0);
        let drawn = moving.iter().enumerate().try_for_each(|(index, layer)| {
            canvas.clip = (index >= last_to_look).then_some(shown);
            layer.draw(canvas)
        });
        canvas.clip = None;
        drawn
    }
}

impl DrawnLayer {
    fn draw(&self, canvas: &mut Canvas) -> Result<()> {
        canvas.layer = self.serial;
        self.drawable.draw(canvas);
        canvas.layer = 0;
        canvas.recorder.clip(None);
        let outcome = canvas.recorder.check();
        let failure = outcome.as_ref().err().map(|error| format!("it could not be drawn: {error}"));
        *self.error.lock() = failure.or(canvas.complaint.take().map(|error| error.to_string()));
        outcome
    }
}
