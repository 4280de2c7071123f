//! Draws a text layer: its shadow and then its letters, each a colour through a mask that is kept between frames.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine2, DVec2, UVec2};

use super::mask::Mask;
use super::params::Params;
use super::typeset::Typeset;
use crate::device::{Bind, Texture, uniform};
use crate::layers::Env;
use crate::render::{Canvas, Draw, Drawable, Pipeline, key_of};

const BANDS: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: 16,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
};

static TEXT: Pipeline = Pipeline::new("draw/text", "text").vertex("corner", &[Some(BANDS)]).over();

pub struct TextDrawable {
    typeset: Arc<Typeset>,
    /// From ems to scene pixels.
    transform: DAffine2,
    coats: Vec<Coat>,
}

/// One colour that is laid on.
struct Coat {
    name: &'static str,
    color: [f32; 4],
    /// A standard deviation, in scene pixels.
    blur: f64,
}

/// Its twin is in `shaders/draw/text.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct TextParams {
    color: [f32; 4],
    placed: [f32; 4],
    target_size: [f32; 2],
    _padding: [f32; 2],
}

impl TextDrawable {
    pub fn new(typeset: Arc<Typeset>, params: &Params, env: &Env) -> Self {
        let middle = UVec2::from(env.size).as_dvec2() / 2.0;
        let at = DVec2::new(params.x.unwrap_or(middle.x), params.y.unwrap_or(middle.y));
        let angle = params.angle.rem_euclid(360.0).to_radians();
        let transform = DAffine2::from_scale_angle_translation(DVec2::splat(params.size), angle, at);
        // As in CSS, a blur radius is two standard deviations.
        let shadow = (params.shadow > 0.0).then_some(("shadow", &params.shadow_color, params.shadow / 2.0));
        let coats = shadow.into_iter().chain([("letters", &params.color, 0.0)]).map(|(name, color, blur)| {
            Coat { name, color: color.premultiplied().map(|part| part * params.opacity as f32), blur }
        });
        Self { typeset, transform, coats: coats.filter(|coat| coat.color[3] > 0.0).collect() }
    }

    fn mask(&self, coat: &Coat, canvas: &mut Canvas, target: &Texture) -> Option<Mask> {
        let [left, top, width, height] = canvas.shown();
        let scale = UVec2::from(target.size()).as_dvec2() / DVec2::new(width, height);
        let to_target = DAffine2::from_scale(scale) * DAffine2::from_translation(-DVec2::new(left, top));
        let (transform, blur) = (to_target * self.transform, coat.blur * scale.x);
        let key = key_of((self.typeset.key, transform.to_cols_array().map(f64::to_bits), blur.to_bits()));
        canvas.keep(coat.name, key, |Canvas { recorder, .. }| {
            recorder.or_fail(Mask::new(recorder, &self.typeset, transform, blur, target.size())).flatten()
        })
    }
}

impl Drawable for TextDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        for coat in &self.coats {
            let target = canvas.over();
            let Some(mask) = self.mask(coat, canvas, &target) else { continue };
            let target_size = target.size().map(|side| side as f32);
            let params =
                TextParams { color: coat.color, placed: mask.placed, target_size, _padding: [0.0; 2] };
            let binds = [
                ("params", uniform(&params)),
                ("mask", Bind::Texture(&mask.texture)),
                ("bilinear", Bind::CLAMP),
            ];
            let draw = Draw {
                vertices: 6,
                instances: mask.band_count,
                buffers: &[&mask.bands],
                pixels: Some(mask.pixels),
                ..Draw::SCREEN
            };
            canvas.recorder.draw(&TEXT, &target, &binds, draw);
        }
    }

    fn still(&self) -> Option<u64> {
        let coats = self.coats.iter().map(|coat| (coat.color.map(f32::to_bits), coat.blur.to_bits()));
        let transform = self.transform.to_cols_array().map(f64::to_bits);
        Some(key_of((self.typeset.key, transform, coats.collect::<Vec<_>>())))
    }

    fn can_draw_close_up(&self) -> bool {
        true
    }
}
