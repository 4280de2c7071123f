//! Draws layers into frames, in WGSL, on a GPU or on Mesa.

mod atlas;
mod built_in;
mod camera;
mod canvas;
mod crop;
mod framing;
mod height_view;
mod mipmaps;
mod native;
mod painter;
mod picture;
mod sheet;
mod sheet_look;
mod stretch;
#[cfg(test)]
mod tests;

pub use atlas::{Atlas, FIGURES, Figure, Tile};
pub use built_in::{BUILT_IN, built_in_picture};
pub use camera::Camera;
pub use canvas::{Canvas, Drawable, key_of};
pub use framing::Framing;
pub use height_view::{HeightView, Relief};
pub use mipmaps::with_mipmaps;
pub use native::Texels;
pub use painter::{DrawError, DrawList, DrawnLayer, Painter};
pub use picture::Picture;
pub use sheet::Sheet;
pub use sheet_look::{DrawnSheet, SheetLook, Tones, View};
pub use stretch::{Channels, blend};

pub use crate::device::{DEPTH, Draw, Pipeline};

/// The format of frames: sRGB values, filtered and blended as they are, with premultiplied alpha.
pub const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
