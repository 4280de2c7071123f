//! The pictures that need no asset, which are drawn at the size that is wanted.

use super::{COLOR, Draw, Pipeline};
use crate::device::{Recorder, Texture, uniform};

pub const BUILT_IN: [&str; 11] = [
    "pebbles",
    "tiles",
    "sky",
    "checker",
    "lakeside",
    "meadow",
    "woods",
    "highlands",
    "stars",
    "glow",
    "emblem",
];

static GENERATORS: [Pipeline; BUILT_IN.len()] = [
    Pipeline::new("draw/pictures/pebbles", "pebbles"),
    Pipeline::new("draw/pictures/tiles", "tiles"),
    Pipeline::new("draw/pictures/sky", "sky"),
    Pipeline::new("draw/pictures/checker", "checker"),
    Pipeline::new("draw/pictures/lakeside", "lakeside"),
    Pipeline::new("draw/pictures/meadow", "meadow"),
    Pipeline::new("draw/pictures/woods", "woods"),
    Pipeline::new("draw/pictures/highlands", "highlands"),
    Pipeline::new("draw/pictures/stars", "stars"),
    Pipeline::new("draw/pictures/glow", "glow"),
    Pipeline::new("draw/pictures/emblem", "emblem"),
];

/// A picture is generated this much at a time, about 50 ms on Mesa, so that other scenes get their turn.
const BAND_PIXELS: u32 = 1 << 18;

/// The one at `index` of [`BUILT_IN`], for an `area` in scene pixels, with `size` texels.
pub fn built_in_picture(recorder: &Recorder, index: usize, area: [f32; 2], size: [u32; 2]) -> Texture {
    let texture = recorder.texture("built-in picture", size, COLOR);
    let band_rows = BAND_PIXELS / size[0];
    for top in (0..size[1]).step_by(band_rows as usize) {
        let band = Draw { rows: Some([top, size[1].min(top + band_rows)]), ..Draw::SCREEN };
        recorder.draw(&GENERATORS[index], &texture, &[("area", uniform(&area))], band);
        recorder.submit();
    }
    texture
}
