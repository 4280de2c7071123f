//! Fields, pictures and frames, to and from bytes.

pub mod animation;
pub mod field;
pub mod font;
pub mod frame;
pub mod picture;
pub mod quantized;
pub mod video;
