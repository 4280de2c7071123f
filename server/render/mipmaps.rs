//! Makes the mip levels of a picture, for users' shaders.

use super::COLOR;
use super::crop::crop;
use crate::device::{Recorder, Texture};

/// A copy of `picture` with all its levels, to sample with [`crate::device::Bind::Trilinear`].
pub fn with_mipmaps(recorder: &Recorder, picture: &Texture) -> Texture {
    let (all, mut last) = (recorder.texture_with_levels("mipmaps", picture.size(), COLOR), picture.clone());
    recorder.copy(picture, &all);
    for level in 1..Texture::levels(picture.size()) {
        let half = recorder.texture("mip level", last.size().map(|side| (side / 2).max(1)), COLOR);
        crop(recorder, &last, [0.0, 0.0, 1.0, 1.0], &half);
        recorder.copy_to_level(&half, &all, level);
        last = half;
    }
    all
}
