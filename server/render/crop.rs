//! Scales part of one texture to fill another.

use super::Pipeline;
use crate::device::{Bind, Recorder, Texture, uniform};

static CROP: Pipeline = Pipeline::new("draw/crop", "crop");

/// `part` is its left, top, width and height, as shares of those of `whole`.
pub fn crop(recorder: &Recorder, whole: &Texture, part: [f32; 4], target: &Texture) {
    let binds = [("part", uniform(&part)), ("whole", Bind::Texture(whole)), ("bilinear", Bind::CLAMP)];
    recorder.fill(&CROP, target, &binds);
}
