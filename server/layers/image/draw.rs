//! Draws an image layer.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine2, DMat2, DVec2};

use super::{Fit, Params};
use crate::base::limits;
use crate::device::{Bind, Texture, uniform};
use crate::layers::Env;
use crate::render::{BUILT_IN, Canvas, Draw, Drawable, Picture, Pipeline, built_in_picture, key_of};

static IMAGE: Pipeline = Pipeline::new("draw/image", "image").vertex("corner", &[]).over();

pub struct ImageDrawable {
    source: Source,
    params: ImageParams,
}

enum Source {
    None,
    /// An index into [`BUILT_IN`].
    BuiltIn(usize),
    Asset(Arc<Picture>),
}

/// Its twin is in `shaders/draw/image.wgsl`. Rectangles are in scene pixels.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ImageParams {
    rect: [f32; 4],
    /// Where one copy of the picture lies.
    placed: [f32; 4],
    color: [f32; 4],
    tint: [f32; 4],
    /// The left, top, right and bottom of the rectangle once it is turned.
    bounds: [f32; 4],
    /// Takes a point of the scene to where it lies on the upright rectangle: two columns, and an offset.
    upright: [f32; 6],
    scene_size: [f32; 2],
    /// Scene pixels per frame pixel.
    pixel: [f32; 2],
    /// How far apart the four samples of a shrunk picture are, in frame pixels.
    spread: [f32; 2],
    tiled: u32,
    opacity: f32,
    _padding: [u32; 2],
}

impl ImageDrawable {
    pub fn new(params: &Params, env: &Env) -> Option<Self> {
        let scene_size = env.size.map(|side| side as f32);
        let rect =
            params.rect.map_or([0.0, 0.0, scene_size[0], scene_size[1]], |rect| rect.map(|part| part as f32));
        let built_in = BUILT_IN.iter().position(|name| Some(*name) == params.source.as_deref());
        let (source, placed) = match env.picture(&params.source) {
            Some(picture) => (Source::Asset(picture.clone()), place(picture.size(), rect, params.fit)),
            None => (built_in.map_or(Source::None, Source::BuiltIn), rect),
        };
        let (bounds, upright) = turn(rect, params.angle);
        let params = ImageParams {
            bounds,
            upright,
            opacity: params.opacity as f32,
            rect,
            placed,
            color: params.color.premultiplied(),
            tint: params.tint.premultiplied(),
            scene_size,
            tiled: (params.fit == Fit::Tile).into(),
            ..Zeroable::zeroed()
        };
        (rect[2].min(rect[3]) > 1e-3 && params.opacity > 0.0).then_some(Self { source, params })
    }

    /// A built-in picture with a texel for each frame pixel of the rectangle.
    fn generate(&self, canvas: &mut Canvas, index: usize) -> Texture {
        let area = [self.params.rect[2], self.params.rect[3]];
        let size = [0, 1].map(|axis| {
            let pixels = (area[axis] * canvas.size[axis] as f32 / canvas.scene_size[axis]).round() as u32;
            pixels.clamp(1, limits().side.min(2 * canvas.size[axis]))
        });
        canvas.keep("generated", key_of((index, area.map(f32::to_bits))), |canvas| {
            built_in_picture(&canvas.recorder, index, area, size)
        })
    }
}

/// The `bounds` and `upright` of a rectangle that is turned about its middle.
fn turn(rect: [f32; 4], degrees: f64) -> ([f32; 4], [f32; 6]) {
    let [x, y, width, height] = rect.map(f64::from);
    let (half, rotation) =
        (DVec2::new(width, height) / 2.0, DMat2::from_angle(degrees.rem_euclid(360.0).to_radians()));
    let (middle, reach, back) = (DVec2::new(x, y) + half, rotation.abs() * half, rotation.transpose());
    let (least, most) = (middle - reach, middle + reach);
    let upright = DAffine2::from_mat2_translation(back, middle - back * middle);
    (
        [least.x, least.y, most.x, most.y].map(|edge| edge as f32),
        upright.to_cols_array().map(|part| part as f32),
    )
}

fn place(picture: [u32; 2], [x, y, width, height]: [f32; 4], fit: Fit) -> [f32; 4] {
    let [own_width, own_height] = picture.map(|side| side as f32);
    let scale = match fit {
        Fit::Cover => (width / own_width).max(height / own_height),
        Fit::Contain => (width / own_width).min(height / own_height),
        Fit::Stretch => return [x, y, width, height],
        Fit::Tile => return [x, y, own_width, own_height],
    };
    let [fitted_width, fitted_height] = [own_width * scale, own_height * scale];
    [x + (width - fitted_width) / 2.0, y + (height - fitted_height) / 2.0, fitted_width, fitted_height]
}

impl Drawable for ImageDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let pixel = [0, 1].map(|axis| canvas.scene_size[axis] / canvas.size[axis] as f32);
        let shrink = |size: [u32; 2]| {
            [0, 1].map(|axis| size[axis] as f32 * pixel[axis] / self.params.placed[2 + axis])
        };
        let picture = match &self.source {
            Source::None => canvas.blank(),
            Source::BuiltIn(index) => self.generate(canvas, *index),
            Source::Asset(picture) => picture.texture(&canvas.recorder, shrink(picture.size())),
        };
        // A bilinear sample covers one texel; four of them are spread over the rest of the pixel.
        let spread = shrink(picture.size()).map(|texels| (1.0 - 1.0 / texels).clamp(0.0, 0.5));
        let params = ImageParams { pixel, spread, ..self.params };
        let sampler = if params.tiled == 1 { Bind::Sampler(wgpu::AddressMode::Repeat) } else { Bind::CLAMP };
        let binds =
            [("params", uniform(&params)), ("picture", Bind::Texture(&picture)), ("bilinear", sampler)];
        let target = canvas.over();
        canvas.recorder.draw(&IMAGE, &target, &binds, Draw { vertices: 6, ..Draw::SCREEN });
    }

    fn still(&self) -> Option<u64> {
        let source = match &self.source {
            Source::None => (0, 0),
            Source::BuiltIn(index) => (1, *index as u64),
            Source::Asset(picture) => (2, picture.id),
        };
        Some(key_of((source, bytemuck::bytes_of(&self.params))))
    }
}
