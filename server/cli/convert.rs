//! `tarn convert`: a map from one file format to another.

use std::path::PathBuf;

use super::maps::{Batch, InputFlags, OutputFlags};
use super::progress::Progress;
use crate::base::{Limits, Result};
use crate::compute::BackendChoice;
use crate::formats::field::Source;

#[derive(clap::Args)]
pub struct Convert {
    /// The map to read, in the format that its extension names.
    #[arg(value_name = "IN")]
    input: PathBuf,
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
        let (progress, output) = (Progress::new()?, self.output_flags.output()?);
        progress.begin("converting");
        let map = self.input_flags.read(&self.input)?;
        progress.set(0.5)?;
        let source = Source { grid: &map.grid, georeference: map.georeference.as_ref(), cell_size: None };
        let exported = output.encode(source, map.range)?;
        let report = [Some(output.describe(&exported)), output.engine_settings(&exported)];
        let mut batch = Batch::default();
        batch.add(&output.path, &exported.bytes, report.into_iter().flatten())?;
        batch.finish(progress)
    }
}
