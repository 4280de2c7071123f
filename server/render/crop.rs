//! Scales the middle of one texture to fill another.

use super::Pipeline;
use crate::device::{Bind, Commands, Texture, uniform};

static CROP: Pipeline = Pipeline::new("draw/crop", "crop");

/// `share` is how much of the width and height of `whole` is shown.
pub fn crop(commands: &mut Commands, whole: &Texture, share: [f32; 2], target: &Texture) {
    let binds = [("share", uniform(&share)), ("whole", Bind::Texture(whole)), ("bilinear", Bind::CLAMP)];
    CROP.fill(commands, target, &binds);
}
