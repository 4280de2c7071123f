//! The options of an import and an export, and which formats each one suits.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Engine, Format, Sidecars};
use crate::base::{Error, Result, limits};

/// How to read a file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImportOptions {
    /// `min,max`: the values of black and white in a picture, of 0 and 65535 in `r16`, or of 0 and 1 in
    /// `exr`, `tif` or `f32`; by default 0,1.
    pub range: Option<[f64; 2]>,
    /// `columns,rows` of a headerless file that is not square.
    pub size: Option<[u32; 2]>,
    /// How a colour picture holds heights: `terrarium`, `terrain-rgb`, or `luma` for its brightness.
    pub encoding: Option<ImportEncoding>,
    /// The byte order of a headerless file: `little` (the default, except in `hgt`) or `big`.
    pub endian: Option<Endian>,
    /// The file has its bottom row first.
    pub flip: bool,
    /// Which band or channel of a `tif` or `exr` to read, from 1.
    #[schemars(range(min = 1))]
    pub band: Option<u16>,
    /// A height that stands for no data, beside any that the file declares.
    pub nodata: Option<f64>,
    /// The decimal mark of a table, `point` or `comma`, where its cells leave that open.
    pub decimal: Option<Decimal>,
    /// What a table is, where that is in doubt: `grid` if every number is a height, or `points` for x, y and z.
    pub layout: Option<TableLayout>,
    #[serde(skip)]
    pub sidecars: Sidecars,
    /// The file's name, if it has one. That of an SRTM tile is its position.
    #[serde(skip)]
    pub file_name: String,
}

/// How to write a file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExportOptions {
    /// `min,max`: the values to write as black and white, or as 0 and 65535 in `r16`; by default the data's own.
    pub range: Option<[f64; 2]>,
    /// `columns,rows` to resample to.
    pub size: Option<[u32; 2]>,
    /// Heights as colours (`terrarium`, `terrain-rgb`), or a texture (`normal`, `hillshade`, `color`, `splat`).
    pub encoding: Option<ExportEncoding>,
    /// The byte order of a headerless file: `little` (the default) or `big`.
    pub endian: Option<Endian>,
    /// Write the bottom row first.
    pub flip: bool,
    /// `linear` (the default), or `log` for ln(1 + value), which suits `flow`.
    pub scale: Option<Scale>,
    /// Pick the nearest size, the row order and the layout that an engine accepts: `unreal`, `unity` or `godot`.
    #[serde(rename = "for")]
    pub engine: Option<Engine>,
    /// For `glb` and `obj`: how far the mesh may lie above or below the heights; by default a thousandth of their range.
    #[schemars(range(min = 0))]
    pub tolerance: Option<f64>,
    /// For `normal`: what the rise from one cell to the next is multiplied by; by default 1 over the cell size.
    #[schemars(range(min = 0, max = 1e12))]
    pub strength: Option<f64>,
    /// The engine whose height map it must line up with, though it is in a format of its own.
    #[serde(skip)]
    pub companion_of: Option<Engine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ImportEncoding {
    Terrarium,
    TerrainRgb,
    Luma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ExportEncoding {
    Terrarium,
    TerrainRgb,
    Normal,
    Hillshade,
    Color,
    Splat,
}

impl ExportEncoding {
    /// Whether it is to be looked at, rather than read back.
    pub fn is_texture(self) -> bool {
        !matches!(self, Self::Terrarium | Self::TerrainRgb)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TableLayout {
    Grid,
    Points,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Endian {
    Little,
    Big,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    Linear,
    Log,
}

const STRETCHED: &str = "only grey pictures and r16/raw are stretched over a range";
const HEADERLESS: &str = "it is for the headerless r16/raw, f32 and hgt";

impl ImportOptions {
    /// Refuses an option that means nothing for `format`.
    pub fn check(&self, format: Format) -> Result<()> {
        if format.is_mesh() {
            return Err(Error::invalid(format!("{format} can be exported but not imported")));
        }
        let suits = |name, fits, why| suits(&import_option(name), format, fits, why);
        let has_bands = matches!(format, Format::Tif | Format::Exr);
        if let Some(range) = self.range {
            let why = if format.is_stretched() { "this `encoding` holds real heights" } else { STRETCHED };
            let may_be_picture = (has_bands || format == Format::F32) && self.reads_levels();
            suits("range", self.stretch(format).is_some() || may_be_picture, why)?;
            // Equal ends are what the export of a flat field reports.
            check_range(&import_option("range"), range, |min, max| min <= max)?;
        }
        suits("size", self.size.is_none() || format.is_headerless(), HEADERLESS)?;
        suits("endian", self.endian.is_none() || format.is_headerless(), HEADERLESS)?;
        let is_table = matches!(format, Format::Csv | Format::Txt | Format::Xyz);
        suits("decimal", self.decimal.is_none() || is_table, "it is for tables")?;
        suits("layout", self.layout.is_none() || is_table, "it is for tables")?;
        suits("band", self.band.is_none() || has_bands, "it is for tif and exr")?;
        suits("band", self.band.is_none() || self.encoding.is_none(), "`encoding` reads three bands")?;
        suits(
            "encoding",
            self.encoding.is_none() || format.is_picture() || has_bands,
            "it is for colour pictures",
        )
    }

    /// The range that the file is stretched over, if it is.
    pub(super) fn stretch(&self, format: Format) -> Option<[f32; 2]> {
        let stretched = format.is_stretched() && self.reads_levels();
        stretched.then(|| self.range.unwrap_or([0.0, 1.0]).map(|end| end as f32))
    }

    fn reads_levels(&self) -> bool {
        matches!(self.encoding, None | Some(ImportEncoding::Luma))
    }
}

impl ExportOptions {
    /// Refuses a format that cannot be written, and an option that means nothing for it.
    pub fn check(&self, format: Format) -> Result<()> {
        if matches!(format, Format::Hgt | Format::Txt | Format::Xyz) {
            return Err(Error::invalid(format!(
                "{format} can be imported but not exported; tif and asc keep heights and position"
            )));
        }
        let suits = |name, fits, why| suits(&export_option(name), format, fits, why);
        if let Some(range) = self.range {
            let why =
                if format.is_stretched() { "an `encoding` is not stretched over a range" } else { STRETCHED };
            suits("range", self.stretches(format), why)?;
            check_range(&export_option("range"), range, |min, max| min < max)?;
        }
        if let Some(size) = self.size {
            limits().check_size("`size`", size.map(u64::from))?;
        }
        suits("endian", self.endian.is_none() || format.is_headerless(), "it is for r16/raw and f32")?;
        suits("encoding", self.encoding.is_none() || format.is_picture(), "it is for pictures, such as png")?;
        let packs = matches!(self.encoding, Some(ExportEncoding::Terrarium | ExportEncoding::TerrainRgb));
        suits("encoding", !packs || format != Format::Jpg, "its losses would become false heights; use png")?;
        let is_splat = self.encoding == Some(ExportEncoding::Splat);
        suits("encoding", !is_splat || format == Format::Png, "four exact weights need a png")?;
        suits("tolerance", self.tolerance.is_none() || format.is_mesh(), "it is for glb and obj")?;
        let is_normal = self.encoding == Some(ExportEncoding::Normal);
        suits("strength", self.strength.is_none() || is_normal, "it is for the `encoding` normal")?;
        self.engine.map_or(Ok(()), |engine| engine.check(format, self))
    }

    /// Whether the file will hold 0 to 1, stretched over a range.
    pub fn stretches(&self, format: Format) -> bool {
        format.is_stretched() && self.encoding.is_none()
    }

    /// Whether the file shows the ground's colours or materials, and so needs all of a [`super::Scenery`].
    pub fn shows_ground(&self, format: Format) -> bool {
        format == Format::Glb || matches!(self.encoding, Some(ExportEncoding::Color | ExportEncoding::Splat))
    }

    /// Makes the file line up with a height map for `engine`, unless it names an engine of its own.
    pub fn accompany(&mut self, engine: Engine, format: Format) {
        if self.encoding.map_or(engine.reads(format), ExportEncoding::is_texture) {
            self.engine.get_or_insert(engine);
        } else if !format.is_mesh() {
            self.companion_of = Some(engine);
        }
    }

    pub fn is_logarithmic(&self) -> bool {
        self.scale == Some(Scale::Log)
    }
}

/// An import option's name in a query and on the command line, for messages that serve both.
pub(super) fn import_option(name: &str) -> String {
    format!("`{name}` (--in-{name})")
}

pub(super) fn export_option(name: &str) -> String {
    format!("`{name}` (--{name})")
}

fn suits(option: &str, format: Format, fits: bool, why: &str) -> Result<()> {
    if fits {
        Ok(())
    } else {
        Err(Error::invalid(format!("{option} does not apply to this {format}: {why}")))
    }
}

fn check_range(option: &str, [min, max]: [f64; 2], in_order: fn(f32, f32) -> bool) -> Result<()> {
    if (min as f32).is_finite() && (max as f32).is_finite() && in_order(min as f32, max as f32) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{option} cannot be {min:?},{max:?}; give min,max as 32-bit floats, min below max"
    )))
}
