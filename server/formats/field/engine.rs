//! What game engines accept as a height map, and what to type into their import dialogs.

use schemars::JsonSchema;
use serde::Deserialize;

use super::options::{Endian, export_option};
use super::{ExportEncoding, ExportOptions, Exported, Format};
use crate::base::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    Unreal,
    Unity,
    Godot,
}

impl Engine {
    /// Whether the engine reads heights from `format`.
    pub fn reads(self, format: Format) -> bool {
        self.formats().contains(&format)
    }

    fn formats(self) -> &'static [Format] {
        match self {
            Self::Unreal => &[Format::Png, Format::R16],
            Self::Unity => &[Format::R16],
            Self::Godot => &[Format::Exr],
        }
    }

    /// The accepted size whose side is nearest to the longer side of `size`; on a tie, the larger.
    pub(super) fn size(self, size: [u32; 2]) -> [u32; 2] {
        let sides: &[u32] = match self {
            Self::Unreal => &[127, 253, 505, 1009, 2017, 4033, 8129],
            Self::Unity => &[33, 65, 129, 257, 513, 1025, 2049, 4097],
            Self::Godot => &[],
        };
        sides
            .iter()
            .rev()
            .min_by_key(|side| side.abs_diff(size[0].max(size[1])))
            .map_or(size, |&side| [side; 2])
    }

    /// Refuses a file that the engine would not read.
    pub(super) fn check(self, format: Format, options: &ExportOptions) -> Result<()> {
        let problem = match options.encoding {
            // These are textures, which every engine reads.
            Some(ExportEncoding::Normal | ExportEncoding::Hillshade) => return Ok(()),
            Some(_) => "does not read heights packed into colours; leave out `encoding`".to_owned(),
            None if !self.reads(format) => {
                let formats: Vec<_> = self.formats().iter().map(Format::to_string).collect();
                format!("reads heights from {}, not {format}", formats.join(" or "))
            }
            None if options.endian == Some(Endian::Big) => {
                "reads little-endian files; leave out `endian`".to_owned()
            }
            None => return Ok(()),
        };
        Err(Error::invalid(format!("{}: {self:?} {problem}", export_option("for"))))
    }

    /// What to enter in the engine to get the true shape back, taking heights to be metres.
    pub fn settings(self, exported: &Exported) -> String {
        let [min, max] = exported.range.map(f64::from);
        let side = exported.size[0];
        // Six digits are more than a dialog keeps, and hide the noise of `f32`.
        let short = |value: f64| format!("{value:.5e}").parse().unwrap_or(value);
        let (mut settings, spacing) = match self {
            // At Z scale 100, the 16 bits span 512 m, centred on the landscape's location in centimetres.
            Self::Unreal => (
                format!(
                    "Z scale {}, Z location {}",
                    short((max - min) * 100.0 / 512.0),
                    short((min + max) * 50.0)
                ),
                exported
                    .cell_size
                    .map(|[x, y]| format!("X scale {}, Y scale {}", short(x * 100.0), short(y * 100.0))),
            ),
            Self::Unity => (
                format!(
                    "resolution {side}, 16 bit, byte order Windows, height {}, Y position {}",
                    short(max - min),
                    short(min)
                ),
                exported
                    .cell_size
                    .map(|cell| cell.map(|cell| short(cell * f64::from(side - 1))))
                    .map(|[x, z]| format!("width {x}, length {z}")),
            ),
            Self::Godot => (
                "import scale 1, height offset 0".to_owned(),
                exported.cell_size.map(|[x, _]| format!("vertex spacing {}", short(x))),
            ),
        };
        settings.extend(spacing.map(|spacing| format!(", {spacing}")));
        format!("{self:?}: {settings}")
    }
}
