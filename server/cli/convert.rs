//! `tarn convert`: a map from one file format to another.

use std::path::PathBuf;

use super::batch::Batch;
use super::maps::{InputFlags, OutputFlags};
use super::progress::Progress;
use crate::base::{Limits, Result};
use crate::compute::BackendChoice;
use crate::formats::field::{Scenery, Source};

#[derive(clap::Args)]
pub struct Convert {
    /// The map to read, in the format that its extension names.
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A cell's width in height units [default: the file's, else such that the relief is a sixth of the width]
    #[arg(long, value_name = "WIDTH", value_parser = cell_size, allow_negative_numbers = true)]
    cell_size: Option<f64>,
    /// Accepted as by every command; converting simulates nothing.
    #[arg(long = "backend", env = "TARN_BACKEND", value_name = "BACKEND", value_enum, default_value_t)]
    _backend: BackendChoice,
    #[command(flatten)]
    output_flags: OutputFlags,
    #[command(flatten)]
    input_flags: InputFlags,
    #[command(flatten)]
    limits: Limits,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        self.limits.install();
        let (progress, mut output, mut batch) =
            (Progress::new()?, self.output_flags.output()?, Batch::default());
        progress.begin("converting");
        let map = self.input_flags.read(&self.input, &mut batch)?;
        progress.set(0.5)?;
        map.range.inspect(|&range| output.keep_range(range, map.grid.range()));
        let (georeference, scenery) = (map.georeference.as_ref(), &Scenery::default());
        output.write(
            Source { grid: &map.grid, georeference, cell_size: self.cell_size, scenery },
            None,
            &mut batch,
            &progress,
        )?;
        batch.finish(progress)
    }
}

fn cell_size(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|width| (1e-12..=1e12).contains(width))
        .ok_or("expected a width from 1e-12 to 1e12")
}
