//! Tables that list points. Those of a regular grid become a map, and any others are refused.

use crate::base::{Error, Georeference, Result};
use crate::formats::field::Imported;
use crate::formats::field::options::import_option;

/// The most columns of a table that may be such a list.
pub const WIDEST: usize = 16;

/// A narrow table, with all its digits.
pub struct List<'a> {
    pub values: Vec<f64>,
    pub width: usize,
    /// In lower case; none if it has no header.
    pub names: &'a [String],
    /// Whether columns of words were left out, which no map has.
    pub had_words: bool,
}

/// What a narrow table turned out to be.
pub enum Reading {
    List(Box<Imported>),
    Map { doubt: Option<String> },
}

/// Evenly spaced places along an axis.
struct Axis {
    /// Those that occur, in order, each with its cell.
    places: Vec<(f64, u64)>,
    step: f64,
}

impl List<'_> {
    /// If it `is_known` to be a list, it is never a map.
    pub fn read(&self, is_known: bool) -> Result<Reading> {
        let named = self.named_columns();
        let is_numbered =
            self.width > 3 && self.column(0).zip(self.column(0).skip(1)).all(|(a, b)| b == a + 1.0);
        let columns = named.unwrap_or(if is_numbered { [1, 2, 3] } else { [0, 1, 2] });
        let is_known = is_known || named.is_some();
        if (is_known || self.width == 3 + usize::from(is_numbered))
            && let Some(mut imported) = self.on_lattice(columns)?
        {
            let warning = "it is read as a list of points, with x, y and z in that order";
            imported.warnings.extend((!is_known).then(|| warning.into()));
            return Ok(Reading::List(imported.into()));
        }
        let fix = "that lie on no regular grid; interpolate them first, as with gdal_grid";
        match is_known {
            true => Err(Error::invalid(format!("this is a list of x, y, z points {fix}"))),
            false if self.seems_scattered(columns) => Err(Error::invalid(format!(
                "this looks like a list of x, y, z points {fix}, or set {} to grid if it is a narrow map",
                import_option("layout")
            ))),
            false => Ok(Reading::Map { doubt: self.doubt(columns) }),
        }
    }

    /// A few points in local coordinates look like any rough land, but few maps have the shape of a list.
    fn doubt(&self, [.., z]: [usize; 3]) -> Option<String> {
        let (width, rows) = (self.width, self.values.len() / self.width);
        let is_narrow = width == z + 1 && (rows > width || !self.names.is_empty());
        (is_narrow || rows >= 3 * width).then(|| {
            let option = import_option("layout");
            format!("its {width} columns are all taken as heights; if they hold x, y and z, set {option} to points")
        })
    }

    fn column(&self, index: usize) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().skip(index).step_by(self.width).copied()
    }

    fn named_columns(&self) -> Option<[usize; 3]> {
        let find = |letters: [&str; 2], starts: &[&str]| {
            self.names.iter().position(|name| {
                let mut words = name.split(|mark: char| !mark.is_alphanumeric());
                words
                    .any(|word| letters.contains(&word) || starts.iter().any(|start| word.starts_with(start)))
            })
        };
        let (x, y) = (find(["x", "e"], &["east", "lon", "lng"])?, find(["y", "n"], &["north", "lat"])?);
        let z =
            find(["z", "h"], &["elev", "height", "alt"]).or((0..self.width).rfind(|z| ![x, y].contains(z)))?;
        // A spreadsheet's columns are lettered too.
        let is_lettered = self.names.starts_with(&["a".into(), "b".into()]);
        (x != y && ![x, y].contains(&z) && !is_lettered).then_some([x, y, z])
    }

    fn on_lattice(&self, [x, y, z]: [usize; 3]) -> Result<Option<Imported>> {
        let (Some(across), Some(up)) = (Axis::of(self.column(x)), Axis::of(self.column(y))) else {
            return Ok(None);
        };
        let (size, points) = ([across.count(), up.count()], (self.values.len() / self.width) as u64);
        let cells = size[0].saturating_mul(size[1]);
        if cells < points || cells > if points < 9 { points } else { 3 * points } {
            return Ok(None);
        }
        let (mut imported, mut is_taken) = (Imported::blank(size)?, vec![false; cells as usize]);
        imported.grid.values.fill(f32::NAN);
        for point in self.values.chunks_exact(self.width) {
            let cell = ((size[1] - 1 - up.cell(point[y])) * size[0] + across.cell(point[x])) as usize;
            if std::mem::replace(&mut is_taken[cell], true) {
                return Ok(None);
            }
            imported.grid.values[cell] = point[z] as f32;
        }
        let (left, top) = (across.places[0].0, up.places[up.places.len() - 1].0);
        let transform = [left - across.step / 2.0, across.step, 0.0, top + up.step / 2.0, 0.0, -up.step];
        imported.georeference = Some(Georeference::guessed(transform, imported.grid.size));
        Ok(Some(imported))
    }

    /// On a map, each column is much like the next.
    fn seems_scattered(&self, columns: [usize; 3]) -> bool {
        let rows = self.values.len() / self.width;
        let [x, y, z] = columns.map(|index| {
            let [low, high] = [f64::min, f64::max].map(|pick| self.column(index).fold(f64::NAN, pick));
            (low.midpoint(high), high - low)
        });
        let are_apart =
            |a: (f64, f64), b: (f64, f64)| a.1 + b.1 > 0.0 && (a.0 - b.0).abs() > 5.0 * (a.1 + b.1);
        let is_ramp = !self.had_words && (x.0 - 2.0 * y.0 + z.0).abs() < 0.25 * (x.0 - z.0).abs();
        let is_unlike = |a: usize, b: usize| {
            let gaps = self.column(columns[a]).zip(self.column(columns[b])).map(|(a, b)| (a - b).abs());
            gaps.filter(|gap| gap.is_finite()).sum::<f64>() / rows as f64 > 0.15 * x.1.max(y.1).max(z.1)
        };
        let is_long = rows >= if self.names.is_empty() { 10 } else { 4 };
        let is_narrow = self.width == columns[2] + 1;
        let have_ranges_of_their_own = rows >= 3 && !is_ramp && (are_apart(x, y) || are_apart(y, z));
        (self.width <= 6 && have_ranges_of_their_own)
            || (is_narrow && is_long && x.1 + y.1 > 0.0 && (is_unlike(0, 1) || is_unlike(1, 2)))
    }
}

impl Axis {
    fn of(coordinates: impl Iterator<Item = f64>) -> Option<Self> {
        let mut sorted = coordinates.map(|at| at.is_finite().then_some(at)).collect::<Option<Vec<_>>>()?;
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.dedup();
        let least = sorted.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min)?;
        // Coordinates are rounded, so the cells are counted gap by gap.
        let mut places = vec![(sorted[0], 0u64)];
        for pair in sorted.windows(2) {
            let cells = Some(((pair[1] - pair[0]) / least).round()).filter(|cells| *cells < 1e6)?;
            places.push((pair[1], places.last()?.1 + cells as u64));
        }
        let step = (sorted.last()? - sorted[0]) / places.last()?.1 as f64;
        let is_even =
            places.iter().all(|&(at, cell)| (at - sorted[0] - cell as f64 * step).abs() < 0.1 * step);
        is_even.then_some(Self { places, step })
    }

    fn count(&self) -> u64 {
        self.places[self.places.len() - 1].1 + 1
    }

    fn cell(&self, at: f64) -> u64 {
        self.places[self.places.partition_point(|place| place.0 < at)].1
    }
}
