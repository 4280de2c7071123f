//! Where a height map lies on the Earth, kept so that it survives a round trip.

use serde::{Deserialize, Serialize};

/// The georeference of a grid. It is stored in snapshots, so its keys are part of their format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Georeference {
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

impl GeoKeys {
    /// Longitude and latitude on WGS 84 (EPSG:4326).
    pub fn wgs84() -> Self {
        let directory = vec![1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1, 2048, 0, 1, 4326];
        Self { directory, ..Self::default() }
    }

    /// The value of a key that is a single number.
    pub fn get(&self, key: u16) -> Option<u16> {
        let mut entries = self.directory.as_chunks().0.iter().skip(1);
        entries.find_map(|&[id, location, _, value]| (id == key && location == 0).then_some(value))
    }
}

impl Georeference {
    /// Along a meridian, on a sphere of the Earth's mean radius.
    pub const METRES_PER_DEGREE: f64 = 111_195.0;

    /// A map of `rows` rows that is nowhere in particular, with its bottom left corner at 0, 0.
    pub fn at_origin(cell_size: f64, rows: u32) -> Self {
        Self {
            transform: [0.0, cell_size, 0.0, cell_size * f64::from(rows), 0.0, -cell_size],
            ..Self::default()
        }
    }

    /// Guesses the unit of a file that does not state it: degrees, if the cells are under 0.1 wide
    /// and the map fits on the globe. A map with a corner at 0, 0 is most likely a model, unless
    /// its cells are those of a global survey. A map of the whole globe may have cells of any width.
    pub fn looks_like_degrees([left, across, _, top, _, down]: [f64; 6], [columns, rows]: [u32; 2]) -> bool {
        let (right, bottom) = (left + across * f64::from(columns), top + down * f64::from(rows));
        let fits = left >= -181.0 && right <= 361.0 && top.abs().max(bottom.abs()) <= 91.0;
        let at_origin = left.abs().max(top.abs().min(bottom.abs())) <= across;
        let surveyed =
            [1.0, 3.0, 15.0, 30.0].iter().any(|seconds| (across * 3600.0 / seconds - 1.0).abs() < 1e-3);
        let is_globe = (right - left - 360.0).abs() <= 1.5 * across && top.min(bottom) < 0.0;
        fits && (is_globe || (across < 0.1 && (surveyed || !at_origin)))
    }

    /// A cell's width and height in height units, on a map of `rows` rows. Degrees become metres at
    /// the map's middle latitude.
    pub fn cell(&self, rows: u32) -> Option<[f64; 2]> {
        let [_, a, b, top, c, d] = self.transform;
        let latitude = top + d * f64::from(rows) / 2.0;
        let [east, north] = if self.degrees {
            [latitude.to_radians().cos(), 1.0].map(|share| share * Self::METRES_PER_DEGREE)
        } else {
            [1.0; 2]
        };
        let sides = [(a * east).hypot(c * north), (b * east).hypot(d * north)];
        sides.iter().all(|side| side.is_finite() && *side > 0.0).then_some(sides)
    }

    /// The one size that solvers work with: a cell's width, or for degrees that of a square of its area.
    pub fn cell_size(&self, rows: u32) -> Option<f64> {
        self.cell(rows).map(|[width, height]| if self.degrees { (width * height).sqrt() } else { width })
    }
}
