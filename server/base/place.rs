//! Where a height map lies on the Earth, kept so that it survives a round trip.

use serde::{Deserialize, Serialize};

/// The georeference of a grid. It is stored in snapshots, so its keys are part of their format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// From the outer corner of cell `[column, row]` to map coordinates, in GDAL's order:
    /// `x = t[0] + column·t[1] + row·t[2]`, `y = t[3] + column·t[4] + row·t[5]`.
    pub transform: [f64; 6],
    /// Whether map coordinates are longitude and latitude.
    pub degrees: bool,
    /// The file's no-data value, if it was a number.
    pub no_data: Option<f64>,
    /// A GeoTIFF's coordinate system, as it was read.
    pub geo_keys: Option<GeoKeys>,
}

/// The contents of GeoTIFF tags 34735, 34736 and 34737.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GeoKeys {
    pub directory: Vec<u16>,
    pub doubles: Vec<f64>,
    pub ascii: String,
}

impl Place {
    /// A cell's width in height units, on a map of `rows` rows. Degrees become metres at the map's
    /// middle latitude, where an oblong cell counts as the square of the same area.
    pub fn cell_size(&self, rows: u32) -> Option<f64> {
        const METRES_PER_DEGREE: f64 = 111_195.0;
        let [_, a, b, top, c, d] = self.transform;
        let size = if self.degrees {
            let latitude = top + d * f64::from(rows) / 2.0;
            ((a * d - b * c) * latitude.to_radians().cos()).abs().sqrt() * METRES_PER_DEGREE
        } else {
            a.hypot(c)
        };
        (size.is_finite() && size > 0.0).then_some(size)
    }
}
