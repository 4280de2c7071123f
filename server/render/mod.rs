//! Draws what layers look like into frames, in WGSL, on a GPU or on Mesa.

mod camera;
mod canvas;
mod crop;
mod painter;
mod picture;
mod pipeline;

pub use camera::Camera;
pub use canvas::{Canvas, Drawable, key_of};
pub use painter::{DrawList, Framing, Painter};
pub use picture::Picture;
pub use pipeline::{Draw, Pipeline};

/// The format of frames: sRGB values, filtered and blended as they are, with premultiplied alpha.
pub const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
