//! What `convert` and `erode` share: the file options, reading a map, and writing all outputs or none.

use std::io::Write;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::Args;
use tempfile::NamedTempFile;

use super::progress::Progress;
use crate::base::declare::{self, Declared};
use crate::base::{Error, Result, budget, files, limits};
use crate::formats::field::{self, ExportOptions, Exported, Format, ImportOptions, Imported, Source};

#[derive(Args)]
#[command(next_help_heading = "Input file")]
pub struct InputFlags {
    /// The heights of black and white in a grey picture, or of 0 and 65535 in r16/raw [default: 0,1]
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
    /// Heights as colours (terrarium, terrain-rgb), or a picture of the slopes (normal, hillshade)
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
}

impl InputFlags {
    pub fn read(&self, path: &Path) -> Result<Imported> {
        let named = |error: Error| error.within(path.display());
        let format = Format::from_path(path).map_err(named)?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let options = ImportOptions { file_name, ..parse_flags("--in-", &self.values())? };
        options.check(format).map_err(named)?;
        let (length, limit) = (files::version(path).map_or(0, |version| version.bytes), limits().upload);
        if length > limit {
            let [length, limit] = [length, limit].map(ByteSize);
            return Err(named(Error::too_large(format!(
                "it has {length}; the limit is {limit} (--max-upload)"
            ))));
        }
        let _file = budget::reserve(length, "the file").map_err(named)?;
        field::import(&files::read(path)?, format, &options).map_err(named)
    }

    /// The first of these flags that was given.
    pub fn first_given(&self) -> Option<String> {
        self.values().into_iter().find_map(|(name, value)| value.as_ref().map(|_| format!("--in-{name}")))
    }

    fn values(&self) -> [(&str, &Option<String>); 6] {
        [
            ("range", &self.in_range),
            ("size", &self.in_size),
            ("encoding", &self.in_encoding),
            ("endian", &self.in_endian),
            ("flip", &self.in_flip),
            ("band", &self.in_band),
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
        ];
        Output::new(self.output.clone(), parse_flags("--", &values)?)
    }
}

/// Reads flags as the options of the same names, so that they mean what they do in a query string.
fn parse_flags<T: Declared>(prefix: &str, flags: &[(&str, &Option<String>)]) -> Result<T> {
    let given = || flags.iter().filter_map(|&(name, value)| Some((name.to_owned(), value.clone()?)));
    for pair in given() {
        let flag = format!("{prefix}{}", pair.0);
        declare::parse_pairs::<T>([pair]).map_err(|error| error.within(flag))?;
    }
    declare::parse_pairs(given())
}

/// A field file that is yet to be written.
pub struct Output {
    pub path: PathBuf,
    pub format: Format,
    pub options: ExportOptions,
}

impl Output {
    /// Finds every fault that can be found before the work is done.
    pub fn new(path: PathBuf, options: ExportOptions) -> Result<Self> {
        let format = Format::from_path(&path).and_then(|format| options.check(format).map(|()| format));
        let format = format.map_err(|error| error.within(path.display()))?;
        check_writable(&path)?;
        Ok(Self { path, format, options })
    }

    /// Encodes `source`. If it was read over an `input_range`, a stretched output keeps that range,
    /// widened only if the data leaves it.
    pub fn encode(&self, source: Source, input_range: Option<[f32; 2]>) -> Result<Exported> {
        let mut options = self.options.clone();
        if let (Some([low, high]), None) = (input_range, options.range) {
            let [min, max] = source.grid.range().unwrap_or([low, high]);
            let kept = [low.min(min), high.max(max)].map(f64::from);
            options.range = (options.stretches(self.format) && kept[0] < kept[1]).then_some(kept);
        }
        field::export(source, self.format, &options).map_err(|error| error.within(self.path.display()))
    }

    /// What to tell the user about the finished file: above all the range, which reading it back needs.
    pub fn describe(&self, exported: &Exported) -> String {
        let ([columns, rows], [min, max]) = (exported.size, exported.range);
        format!("wrote {}: {columns}×{rows}, range {min},{max}", self.path.display())
    }

    /// What to enter in the engine that a height map is for.
    pub fn engine_settings(&self, exported: &Exported) -> Option<String> {
        let engine = self.options.engine.filter(|_| self.options.encoding.is_none());
        engine.map(|engine| engine.settings(exported))
    }
}

/// Outputs that are on disk under other names. Unless it is finished, none of them appears.
#[derive(Default)]
pub struct Batch {
    files: Vec<(NamedTempFile, PathBuf)>,
    report: Vec<String>,
}

impl Batch {
    /// Adds a file, and the lines to print once it is in place.
    pub fn add(&mut self, path: &Path, bytes: &[u8], report: impl IntoIterator<Item = String>) -> Result<()> {
        let mut file = files::unfinished(path)?;
        file.as_file_mut().write_all(bytes).map_err(|error| files::failure(path, "write", &error))?;
        self.files.push((file, path.into()));
        self.report.extend(report);
        Ok(())
    }

    /// Gives every file its name, unless the user has interrupted.
    pub fn finish(self, progress: Progress) -> Result<()> {
        progress.set(1.0)?;
        drop(progress);
        self.files.into_iter().try_for_each(|(file, path)| files::finish(file, &path))?;
        // The files are whole, so a closed pipe is no failure.
        writeln!(std::io::stdout(), "{}", self.report.join("\n")).ok();
        Ok(())
    }
}

pub fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(Error::invalid(format!("cannot write {}: it is a folder", path.display())));
    }
    files::unfinished(path).map(drop)
}
