//! `--preview`: a picture of the eroded land.

use std::path::PathBuf;

use super::{HEIGHT, TERRAIN};
use crate::base::{Error, Result, limits};
use crate::cli::batch::{self, Batch};
use crate::device;
use crate::formats::field::{self, ExportEncoding, ExportOptions, Format, Scenery, Source};
use crate::formats::frame::FrameFormat;
use crate::render::{Framing, Painter};
use crate::scene::Scene;

/// Above a frame's default, as this picture is kept and its fine ridges are the point.
const JPEG_QUALITY: u8 = 90;

pub struct Preview {
    path: PathBuf,
    format: FrameFormat,
}

impl Preview {
    pub fn new(path: PathBuf) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let Some(format) = FrameFormat::named(&extension, JPEG_QUALITY)
            .filter(|format| !matches!(format, FrameFormat::Rgba))
        else {
            return Err(Error::invalid(format!("--preview {} must end in .png or .jpg", path.display())));
        };
        batch::check_writable(&path)?;
        Ok(Self { path, format })
    }

    /// A pixel a cell, but large enough to look at and small enough to open.
    pub fn size(grid: [u32; 2]) -> [u32; 2] {
        let longer = grid[0].max(grid[1]);
        let scale = f64::from(longer.clamp(512, 2048).min(limits().side)) / f64::from(longer);
        grid.map(|side| (f64::from(side) * scale).round().max(1.0) as u32)
    }

    pub fn add_to(&self, batch: &mut Batch, scene: &Scene) -> Result<()> {
        let (bytes, remark) = match device::gpu() {
            Ok(_) => {
                (Painter::default().paint(&scene.draw_list()?, Framing::default())?.encode(self.format)?, "")
            }
            Err(_) => (self.hillshade(scene)?, " (a hillshade, as there is no graphics adapter)"),
        };
        let [width, height] = scene.settings().size;
        batch.say(format!("wrote {}: {width}×{height}{remark}", self.path.display()));
        batch.add(&self.path, &bytes)
    }

    fn hillshade(&self, scene: &Scene) -> Result<Vec<u8>> {
        let (grid, (_, cell_size)) = (scene.read_field(TERRAIN, HEIGHT)?, scene.georeference(TERRAIN)?);
        let (size, encoding) = (Some(scene.settings().size), Some(ExportEncoding::Hillshade));
        let options = ExportOptions { size, encoding, ..ExportOptions::default() };
        let source = Source { grid: &grid, georeference: None, cell_size, scenery: &Scenery::default() };
        Ok(field::export(source, Format::from_path(&self.path)?, &options)?.bytes)
    }
}
