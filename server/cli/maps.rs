//! What `convert` and `erode` share: the file options, and reading a map.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::Args;

use super::batch::Batch;
use super::output::{self, Output};
use crate::base::declare::{self, Declared};
use crate::base::{Error, Result, budget, files, limits, text};
use crate::formats::field::{self, Format, ImportOptions, Imported, Sidecars};

/// A larger file beside a map is none of its sidecars.
const LARGEST_SIDECAR_BYTES: u64 = 16 << 20;

#[derive(Args)]
#[command(next_help_heading = "Input file")]
pub struct InputFlags {
    /// The heights of black and white in a grey picture, of 0 and 65535 in r16/raw, or of 0 and 1 in exr, tif or f32 [default: 0,1]
    #[arg(long, value_name = "MIN,MAX", allow_hyphen_values = true)]
    in_range: Option<String>,
    /// The size of a headerless file that is not square
    #[arg(long, value_name = "COLUMNS,ROWS")]
    in_size: Option<String>,
    /// How a colour picture holds heights: terrarium, terrain-rgb or luma
    #[arg(long, value_name = "ENCODING")]
    in_encoding: Option<String>,
    /// The byte order of a headerless file: little or big
    #[arg(long, value_name = "ORDER")]
    in_endian: Option<String>,
    /// The file has its bottom row first
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    in_flip: Option<String>,
    /// Which band of a tif or exr to read, from 1
    #[arg(long, value_name = "NUMBER")]
    in_band: Option<String>,
    /// A height that stands for no data, beside any that the file declares
    #[arg(long, value_name = "HEIGHT", allow_hyphen_values = true)]
    in_nodata: Option<String>,
    /// The decimal mark of a table: point or comma
    #[arg(long, value_name = "MARK")]
    in_decimal: Option<String>,
    /// What a table is: grid if every number is a height, or points for x, y and z
    #[arg(long, value_name = "LAYOUT")]
    in_layout: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Output file")]
pub struct OutputFlags {
    /// The file to write, in the format that its extension names
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The heights to write as black and white, or as 0 and 65535 [default: the input's, else the data's]
    #[arg(long, value_name = "MIN,MAX", allow_hyphen_values = true)]
    range: Option<String>,
    /// Resample to this size
    #[arg(long, value_name = "COLUMNS,ROWS")]
    size: Option<String>,
    /// Heights as colours (terrarium, terrain-rgb), or a texture (normal, hillshade, color, splat)
    #[arg(long, value_name = "ENCODING")]
    encoding: Option<String>,
    /// The byte order of a headerless file: little or big
    #[arg(long, value_name = "ORDER")]
    endian: Option<String>,
    /// Write the bottom row first
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    flip: Option<String>,
    /// linear, or log for ln(1 + value)
    #[arg(long, value_name = "SCALE")]
    scale: Option<String>,
    /// Pick the nearest size, row order and layout for unreal, unity or godot, and print what to enter there
    #[arg(long = "for", value_name = "ENGINE")]
    engine: Option<String>,
    /// How far a glb or obj may lie above or below the heights [default: a thousandth of their range]
    #[arg(long, value_name = "HEIGHT", allow_hyphen_values = true)]
    tolerance: Option<String>,
    /// What a normal map multiplies the rise from one cell to the next by [default: 1 over the cell size]
    #[arg(long, value_name = "GAIN", allow_hyphen_values = true)]
    strength: Option<String>,
    /// Write tiles that share their edges and one range, with %x and %y in the name
    #[arg(long, value_name = "ACROSS,DOWN", value_parser = output::tiles)]
    tiles: Option<[u32; 2]>,
}

impl InputFlags {
    /// Its doubts become warnings of the `batch`.
    pub fn read(&self, path: &Path, batch: &mut Batch) -> Result<Imported> {
        let named = |error: Error| error.within(path.display());
        let format = Format::from_path(path).map_err(named)?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let sidecars = Sidecars::beside(path, format, read_sidecar)?;
        let options = ImportOptions { file_name, sidecars, ..parse_flags("--in-", &self.values())? };
        options.check(format).map_err(named)?;
        let (length, limit) = (files::version(path).map_or(0, |version| version.bytes), limits().upload);
        if length > limit {
            let [length, limit] = [length, limit].map(ByteSize);
            return Err(named(Error::too_large(format!(
                "it has {length}; the limit is {limit} (--max-upload)"
            ))));
        }
        let _file = budget::reserve(length, "the file").map_err(named)?;
        let map = field::import(&files::read(path)?, format, &options).map_err(named)?;
        map.warnings.iter().for_each(|warning| batch.warn(format!("{}: {warning}", path.display())));
        Ok(map)
    }

    /// The first of these flags that was given.
    pub fn first_given(&self) -> Option<String> {
        self.values().into_iter().find_map(|(name, value)| value.as_ref().map(|_| format!("--in-{name}")))
    }

    fn values(&self) -> [(&str, &Option<String>); 9] {
        [
            ("range", &self.in_range),
            ("size", &self.in_size),
            ("encoding", &self.in_encoding),
            ("endian", &self.in_endian),
            ("flip", &self.in_flip),
            ("band", &self.in_band),
            ("nodata", &self.in_nodata),
            ("decimal", &self.in_decimal),
            ("layout", &self.in_layout),
        ]
    }
}

impl OutputFlags {
    pub fn output(&self) -> Result<Output> {
        let values = [
            ("range", &self.range),
            ("size", &self.size),
            ("encoding", &self.encoding),
            ("endian", &self.endian),
            ("flip", &self.flip),
            ("scale", &self.scale),
            ("for", &self.engine),
            ("tolerance", &self.tolerance),
            ("strength", &self.strength),
        ];
        Output::new(self.output.clone(), parse_flags("--", &values)?, self.tiles)
    }
}

/// Reads flags as the options of the same names, so that they mean what they do in a query string.
pub fn parse_flags<T: Declared>(prefix: &str, flags: &[(&str, &Option<String>)]) -> Result<T> {
    let given = || flags.iter().filter_map(|&(name, value)| Some((name.to_owned(), value.clone()?)));
    for pair in given() {
        let flag = format!("{prefix}{}", pair.0);
        declare::parse_pairs::<T>([pair]).map_err(|error| error.within(flag))?;
    }
    declare::parse_pairs(given())
}

fn read_sidecar(path: &Path) -> Result<Option<String>> {
    let is_there =
        files::version(path).is_some_and(|version| (1..=LARGEST_SIDECAR_BYTES).contains(&version.bytes));
    let read =
        || Ok(text::decode(&files::read(path)?).map_err(|error| error.within(path.display()))?.into_owned());
    is_there.then(read).transpose()
}
