//! Fields as files: a module per format, between one [`import`] and one [`export`].

mod asc;
mod bands;
mod binary;
mod crs;
mod csv;
mod engine;
mod export;
mod exr;
mod format;
mod gdal_xml;
mod ground;
mod guess;
mod hgt;
mod import;
mod json;
mod levels;
mod mesh;
mod no_data;
pub mod npy;
mod options;
mod pgm;
mod picture;
mod raw;
mod scenery;
mod shading;
mod sidecars;
#[cfg(test)]
mod tests;
mod text;
mod tif;
mod tile;

pub use engine::Engine;
pub use export::{Export, Source, export};
pub use format::Format;
pub use ground::Ground;
pub use import::{Imported, import};
pub use options::{ExportEncoding, ExportOptions, ImportOptions};
pub use scenery::{Palette, Scenery};
pub use sidecars::Sidecars;
pub use tif::TiffPicture;
