//! Fields as files: a module per format, between one [`import`] and one [`export`].

mod asc;
mod bands;
mod binary;
mod csv;
mod engine;
mod export;
mod exr;
mod format;
mod hgt;
mod import;
mod json;
mod levels;
mod no_data;
pub mod npy;
mod options;
mod picture;
mod raw;
mod shading;
#[cfg(test)]
mod tests;
mod text;
mod tif;

pub use engine::Engine;
pub use export::{Exported, Source, export};
pub use format::Format;
pub use import::{Imported, import};
pub use options::{ExportEncoding, ExportOptions, ImportOptions};
pub use tif::TiffPicture;
