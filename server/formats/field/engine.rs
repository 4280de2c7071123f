//! What game engines accept as a height map, and what to type into their import dialogs.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;

use super::options::{Endian, export_option};
use super::{ExportOptions, Format};
use crate::base::{Error, Result, limits};

/// The most that Unity's terrain may be wide or long, and high.
const UNITY_METRES: [f64; 2] = [100_000.0, 10_000.0];
const TERRAIN3D_SPACING: RangeInclusive<f64> = 0.25..=100.0;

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

    /// Whether neighbouring terrains each have a copy of the vertices between them.
    pub(super) fn shares_edges(self) -> bool {
        self != Self::Godot
    }

    /// The size at which to write a map of its `own` size, for all `tiles` together. A tile's side is the
    /// accepted one that is nearest to its longer side; on a tie, the larger.
    pub(super) fn size(
        self,
        own: [u32; 2],
        asked: Option<[u32; 2]>,
        cell: Option<[f64; 2]>,
        tiles: [u32; 2],
    ) -> [u32; 2] {
        let size = asked.unwrap_or(own);
        let sides: &[u32] = match self {
            Self::Unreal => &[127, 253, 505, 1009, 2017, 4033, 8129],
            Self::Unity => &[33, 65, 129, 257, 513, 1025, 2049, 4097],
            Self::Godot => return cell.map_or(size, |cell| with_square_cells(own, asked, cell)),
        };
        let [across, down] = [0, 1].map(|axis| (size[axis] - 1).div_ceil(tiles[axis]) + 1);
        let side = sides.iter().rev().min_by_key(|side| side.abs_diff(across.max(down)));
        side.map_or(size, |side| tiles.map(|count| count * (side - 1) + 1))
    }

    /// Refuses a file that the engine would not read.
    pub(super) fn check(self, format: Format, options: &ExportOptions) -> Result<()> {
        let problem = match options.encoding {
            Some(encoding) if encoding.is_texture() => return Ok(()),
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

    /// What to enter in the engine to get the true shape back, where a height of 1 is so many `metres`.
    /// It adds to `warnings` what the engine would not take.
    pub(super) fn settings(
        self,
        size: [u32; 2],
        range: [f32; 2],
        cell: Option<[f64; 2]>,
        metres: f64,
        warnings: &mut Vec<String>,
    ) -> String {
        let ([min, max], cell) =
            (range.map(|end| f64::from(end) * metres), cell.map(|cell| cell.map(|side| side * metres)));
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
                cell.map(|[x, y]| format!("X scale {}, Y scale {}", short(x * 100.0), short(y * 100.0))),
            ),
            Self::Unity => {
                let (side, height, [widest, highest]) = (size[0], short(max - min), UNITY_METRES);
                let sides = cell.map(|cell| cell.map(|cell| short(cell * f64::from(side - 1))));
                if sides.is_some_and(|[x, z]| x.max(z) > widest) || height > highest {
                    warnings.push(format!(
                        "Unity's terrain ends at a width and length of {widest} and a height of {highest}; \
                         write tiles, or scale all three down alike"
                    ));
                }
                (
                    format!(
                        "resolution {side}, 16 bit, byte order Windows, height {height}, Y position {}",
                        short(min)
                    ),
                    sides.map(|[x, z]| format!("width {x}, length {z}")),
                )
            }
            Self::Godot => {
                let spacing = cell.map(|[x, _]| short(x));
                warnings.extend(spacing.filter(|spacing| !TERRAIN3D_SPACING.contains(spacing)).map(
                    |spacing| {
                        let (least, most) = TERRAIN3D_SPACING.into_inner();
                        format!(
                            "Terrain3D takes a vertex spacing from {least} to {most}, not {spacing}; \
                         write another size, or scale the spacing and the import scale alike"
                        )
                    },
                ));
                (
                    format!("import scale {}, height offset 0", short(metres)),
                    spacing.map(|spacing| format!("vertex spacing {spacing}")),
                )
            }
        };
        settings.extend(spacing.map(|spacing| format!(", {spacing}")));
        format!("{self:?}: {settings}")
    }
}

/// The size with one spacing both ways: the largest within that which is `asked`, else that of the cell's shorter side.
fn with_square_cells(own: [u32; 2], asked: Option<[u32; 2]>, cell: [f64; 2]) -> [u32; 2] {
    if own.contains(&1) || asked.is_some_and(|size| size.contains(&1)) {
        return asked.unwrap_or(own);
    }
    let extent = [0, 1].map(|axis| f64::from(own[axis] - 1) * cell[axis]);
    let within =
        |size: [u32; 2]| (extent[0] / f64::from(size[0] - 1)).max(extent[1] / f64::from(size[1] - 1));
    let spacing = asked.map_or_else(|| cell[0].min(cell[1]).max(within([limits().side; 2])), within);
    extent.map(|extent| (extent / spacing).round().max(1.0) as u32 + 1)
}
