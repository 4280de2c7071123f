//! Scales the middle of one texture to fill another.

use super::Pipeline;
use crate::device::{Bind, Recorder, Texture, uniform};

static CROP: Pipeline = Pipeline::new("draw/crop", "crop");

/// `share` is how much of the width and height of `whole` is shown.
pub fn crop(recorder: &Recorder, whole: &Texture, share: [f32; 2], target: &Texture) {
    let binds = [("share", uniform(&share)), ("whole", Bind::Texture(whole)), ("bilinear", Bind::CLAMP)];
    recorder.fill(&CROP, target, &binds);
}
