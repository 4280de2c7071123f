//! Where a height map lies on the Earth, kept so that it survives a round trip.

use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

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
    /// The text of a `.prj`, as it was read.
    pub projection: Option<String>,
    pub units: Units,
}

#[derive(Clone, Copy, Debug, PartialEq, SmartDefault, Serialize, Deserialize)]
#[serde(default)]
pub struct Units {
    /// The metres in a map coordinate of 1, unless those are degrees.
    #[default = 1.0]
    pub map: f64,
    /// The metres in a height of 1.
    #[default = 1.0]
    pub height: f64,
    /// On a Mercator map, whose scale grows towards the poles: the `y` of the equator, and the scale there.
    pub mercator: Option<[f64; 2]>,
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
    /// The tags in which a key says that its value lies.
    const IN_DOUBLES: u16 = 34736;
    pub const IN_ASCII: u16 = 34737;

    /// Longitude and latitude on WGS 84 (EPSG:4326).
    pub fn wgs84() -> Self {
        let directory = vec![1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1, 2048, 0, 1, 4326];
        Self { directory, ..Self::default() }
    }

    /// The value of a key that is a single number.
    pub fn get(&self, key: u16) -> Option<u16> {
        self.find(key, 0)
    }

    pub fn double(&self, key: u16) -> Option<f64> {
        self.doubles.get(usize::from(self.find(key, Self::IN_DOUBLES)?)).copied()
    }

    fn find(&self, key: u16, tag: u16) -> Option<u16> {
        let mut entries = self.directory.as_chunks().0.iter().skip(1);
        entries.find_map(|&[id, location, _, value]| (id == key && location == tag).then_some(value))
    }
}

impl Georeference {
    /// Along a meridian, on a sphere of the Earth's mean radius.
    pub const METRES_PER_DEGREE: f64 = 111_195.0;
    const EQUATORIAL_RADIUS: f64 = 6_378_137.0;

    /// A map of `rows` rows that is nowhere in particular, with its bottom left corner at 0, 0.
    pub fn at_origin(cell_size: f64, rows: u32) -> Self {
        Self {
            transform: [0.0, cell_size, 0.0, cell_size * f64::from(rows), 0.0, -cell_size],
            ..Self::default()
        }
    }

    /// The place of a file that does not state its unit.
    pub fn guessed(transform: [f64; 6], size: [u32; 2]) -> Self {
        Self { transform, degrees: Self::looks_like_degrees(transform, size), ..Self::default() }
    }

    /// Whether a transform is finite, and gives its cells an area.
    pub fn is_usable(transform: &[f64; 6]) -> bool {
        let [_, a, b, _, c, d] = transform;
        a * d != b * c && transform.iter().all(|number| number.is_finite())
    }

    /// The place of another grid, whose corner lies at `corner` of this one and whose cells each cover `growth` of its.
    pub fn regridded(&self, [column, row]: [f64; 2], [across, down]: [f64; 2]) -> Self {
        let [x, a, b, y, c, d] = self.transform;
        let (x, y) = (x + column * a + row * b, y + column * c + row * d);
        Self { transform: [x, a * across, b * down, y, c * across, d * down], ..self.clone() }
    }

    /// The place of the same `rows` in the opposite order.
    pub fn flipped(&self, rows: u32) -> Self {
        self.regridded([0.0, rows.into()], [1.0, -1.0])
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

    /// A cell's width and height in height units, on a map of `rows` rows. They are those on the ground
    /// at the map's middle latitude.
    pub fn cell(&self, rows: u32) -> Option<[f64; 2]> {
        let [_, a, b, top, c, d] = self.transform;
        let (middle, units) = (top + d * f64::from(rows) / 2.0, self.units);
        let metres = match units.mercator {
            _ if self.degrees => {
                [middle.to_radians().cos(), 1.0].map(|share| share * Self::METRES_PER_DEGREE)
            }
            Some([equator, scale]) => {
                let north = (middle - equator) * units.map / (scale * Self::EQUATORIAL_RADIUS);
                [units.map / (scale * north.cosh()); 2]
            }
            None => [units.map; 2],
        };
        let [east, north] = metres.map(|metres| metres / units.height);
        let sides = [(a * east).hypot(c * north), (b * east).hypot(d * north)];
        sides.iter().all(|side| side.is_finite() && *side > 0.0).then_some(sides)
    }

    /// Like [`Georeference::cell`], but such that [`Georeference::cell_size`] is `size`, if that is given.
    pub fn cell_scaled_to(&self, size: Option<f64>, rows: u32) -> Option<[f64; 2]> {
        let own = self.cell_size(rows)?;
        Some(self.cell(rows)?.map(|side| side * size.unwrap_or(own) / own))
    }

    /// The one size that solvers work with: a cell's width, or for degrees that of a square of its area.
    pub fn cell_size(&self, rows: u32) -> Option<f64> {
        self.cell(rows).map(|[width, height]| if self.degrees { (width * height).sqrt() } else { width })
    }
}
