//! Draws an image layer.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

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
    scene_size: [f32; 2],
    /// Scene pixels per frame pixel.
    pixel: [f32; 2],
    /// How far apart the four samples of a shrunk picture are, in frame pixels.
    spread: [f32; 2],
    tiled: u32,
    _padding: u32,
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
        let params = ImageParams {
            rect,
            placed,
            color: params.color.premultiplied(),
            tint: params.tint.premultiplied(),
            scene_size,
            tiled: (params.fit == Fit::Tile).into(),
            ..Zeroable::zeroed()
        };
        (rect[2].min(rect[3]) > 1e-3).then_some(Self { source, params })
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
