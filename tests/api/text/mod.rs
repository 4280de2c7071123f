//! The text layer, fonts, and the lobby that shows them off.

mod fonts;
mod letters;
mod lobby;
mod square_font;

use crate::support::{Picture, Scene, Server, Value, json};

/// A scene of 400×200 with one text layer, named `text`.
fn writing(server: &Server, mut layer: Value) -> Scene<'_> {
    layer["kind"] = json!("text");
    server.scene(json!({ "size": [400, 200], "layers": [layer] }))
}

/// The left, top, right and bottom of the pixels that are more than half covered.
fn edges(frame: &Picture) -> [u32; 4] {
    let inked = frame.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 127);
    inked.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    })
}

/// The area that is covered, in pixels.
fn ink(frame: &Picture) -> f64 {
    frame.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}

/// The largest difference in coverage, from 0 to 255.
fn difference(one: &Picture, other: &Picture) -> u8 {
    assert_eq!(one.dimensions(), other.dimensions());
    one.pixels().zip(other.pixels()).map(|(one, other)| one[3].abs_diff(other[3])).max().unwrap()
}
