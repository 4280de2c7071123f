//! A 2D array of `f32`: the form that every field has outside a solver.

use rayon::prelude::*;

/// Row-major values, row 0 at the top. NaN is no data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    /// Columns and rows.
    pub size: [u32; 2],
    pub values: Vec<f32>,
}

impl Grid {
    pub fn new(size: [u32; 2], values: Vec<f32>) -> Self {
        assert_eq!(values.len(), Self::cells(size), "a grid's values must fill its size");
        Self { size, values }
    }

    pub fn filled(size: [u32; 2], value: f32) -> Self {
        Self { size, values: vec![value; Self::cells(size)] }
    }

    /// Calls `value(column, row)` for every cell, on all cores.
    pub fn from_fn(size: [u32; 2], value: impl Fn(u32, u32) -> f32 + Sync) -> Self {
        let mut grid = Self::filled(size, 0.0);
        grid.values.par_chunks_mut(size[0].max(1) as usize).enumerate().for_each(|(row, cells)| {
            for (column, cell) in cells.iter_mut().enumerate() {
                *cell = value(column as u32, row as u32);
            }
        });
        grid
    }

    pub fn cells([columns, rows]: [u32; 2]) -> usize {
        columns as usize * rows as usize
    }

    pub fn columns(&self) -> usize {
        self.size[0] as usize
    }

    pub fn rows(&self) -> usize {
        self.size[1] as usize
    }

    pub fn at(&self, column: u32, row: u32) -> f32 {
        self.values[row as usize * self.columns() + column as usize]
    }

    /// Adds a grid of the same size, cell by cell.
    pub fn add(&mut self, other: &Self) {
        self.values.iter_mut().zip(&other.values).for_each(|(value, other)| *value += other);
    }

    /// Puts the bottom row first.
    pub fn flip(&mut self) {
        let columns = self.columns().max(1);
        let mut rows = self.values.chunks_exact_mut(columns);
        while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
            top.swap_with_slice(bottom);
        }
    }

    /// A copy of the part of `size` whose first cell is `corner`.
    pub fn window(&self, corner: [u32; 2], size: [u32; 2]) -> Self {
        Self::from_fn(size, |column, row| self.at(corner[0] + column, corner[1] + row))
    }

    /// Whether any of these values is no data.
    pub fn any_void(values: &[f32]) -> bool {
        // Without an early exit the search is vectorised.
        values.iter().fold(false, |found, value| found | value.is_nan())
    }

    /// The least and greatest value, leaving out no-data; `None` if there is no other.
    pub fn range(&self) -> Option<[f32; 2]> {
        let widen = |[min, max]: [f32; 2], &value: &f32| [min.min(value), max.max(value)];
        let [min, max] = self.values.iter().fold([f32::INFINITY, f32::NEG_INFINITY], widen);
        (min <= max).then_some([min, max])
    }

    /// The four cells around a point with their bilinear weights; `None` off the grid.
    /// The grid ends at the outer cell centres.
    pub fn taps([columns, rows]: [u32; 2], [column, row]: [f64; 2]) -> Option<[([u32; 2], f64); 4]> {
        let along = |at: f64, count: u32| {
            let last = f64::from(count) - 1.0;
            (0.0..=last).contains(&at).then(|| (at as u32, at.ceil() as u32, at.fract()))
        };
        let ((left, right, u), (top, bottom, v)) = (along(column, columns)?, along(row, rows)?);
        Some([
            ([left, top], (1.0 - u) * (1.0 - v)),
            ([right, top], u * (1.0 - v)),
            ([left, bottom], (1.0 - u) * v),
            ([right, bottom], u * v),
        ])
    }

    /// Blends weighted values. No-data is left out, and wins only if it holds most of the weight.
    pub fn blend(taps: impl IntoIterator<Item = (f32, f64)>) -> f32 {
        let (mut sum, mut known, mut total) = (0.0, 0.0, 0.0);
        for (value, weight) in taps {
            total += weight;
            if !value.is_nan() {
                sum += f64::from(value) * weight;
                known += weight;
            }
        }
        if known * 2.0 >= total { (sum / known) as f32 } else { f32::NAN }
    }

    /// The bilinear value at a point; `None` off the grid or on no-data.
    pub fn sample(&self, at: [f64; 2]) -> Option<f32> {
        let taps = Self::taps(self.size, at)?.map(|([column, row], weight)| (self.at(column, row), weight));
        Some(Self::blend(taps)).filter(|value| !value.is_nan())
    }

    /// The same area at another size: bilinear where it grows, averaged where it shrinks.
    pub fn resampled(&self, size: [u32; 2]) -> Self {
        self.blended(size, footprints)
    }

    /// [`Grid::resampled`] to half the size, rounded up.
    pub fn halved(&self) -> Self {
        let size = self.size.map(|side| side.div_ceil(2));
        if self.size.iter().any(|side| side % 2 == 1) || Self::any_void(&self.values) {
            return self.resampled(size);
        }
        let pair = |column: u32, row: u32| self.at(2 * column, row) + self.at(2 * column + 1, row);
        Self::from_fn(size, |column, row| 0.25 * (pair(column, 2 * row) + pair(column, 2 * row + 1)))
    }

    /// Like [`Grid::resampled`], for values that are a mesh's vertices. The corners stay, and each edge comes
    /// of that edge alone, so tiles that share one still do.
    pub fn resampled_corner_to_corner(&self, size: [u32; 2]) -> Self {
        self.blended(size, vertex_footprints)
    }

    fn blended(&self, size: [u32; 2], footprints: fn(u32, u32) -> Footprints) -> Self {
        if size == self.size {
            return self.clone();
        }
        let [across, down] = [0, 1].map(|axis| footprints(self.size[axis], size[axis]));
        Self::from_fn(size, |column, row| {
            Self::blend(down[row as usize].iter().flat_map(|&(y, v)| {
                across[column as usize].iter().map(move |&(x, u)| (self.at(x, y), u * v))
            }))
        })
    }
}

/// For each cell along an axis, the cells of the source that it covers, and by how much.
type Footprints = Vec<Vec<(u32, f64)>>;

fn vertex_footprints(from: u32, to: u32) -> Footprints {
    if to == 1 {
        return footprints(from, to);
    }
    let (last, ratio) = (f64::from(from - 1), f64::from(from - 1) / f64::from(to - 1));
    let footprint = |vertex: u32| {
        let at = f64::from(vertex) * last / f64::from(to - 1);
        let half = (ratio / 2.0).min(at.min(last - at) + 0.5).max(0.5);
        let (start, end) = (at + 0.5 - half, (at + 0.5 + half).min(from.into()));
        let overlap = |source: u32| end.min(f64::from(source) + 1.0) - start.max(source.into());
        (start as u32..end.ceil() as u32).map(|source| (source, overlap(source))).collect()
    };
    (0..to).map(footprint).collect()
}

fn footprints(from: u32, to: u32) -> Footprints {
    let ratio = f64::from(from) / f64::from(to);
    let half = ratio.max(1.0) / 2.0;
    let footprint = |cell: u32| {
        let centre = (f64::from(cell) + 0.5) * ratio;
        let (start, end) = ((centre - half).max(0.0), (centre + half).min(from.into()));
        let overlap = |source: u32| end.min(f64::from(source) + 1.0) - start.max(source.into());
        (start as u32..end.ceil() as u32).map(|source| (source, overlap(source))).collect()
    };
    (0..to).map(footprint).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampling_is_bilinear_and_ends_at_the_outer_centres() {
        let grid = Grid::from_fn([4, 3], |column, row| (column + 100 * row) as f32);
        assert_eq!(grid.sample([2.5, 1.25]), Some(127.5));
        assert_eq!(grid.sample([3.0, 2.0]), Some(203.0));
        assert_eq!(grid.sample([3.01, 0.0]), None);
        assert_eq!(grid.sample([f64::NAN, 0.0]), None);
    }

    #[test]
    fn voids_are_not_blended_in() {
        let grid =
            Grid::from_fn([6, 6], |column, row| if (column + row) % 3 == 0 { f32::NAN } else { 459.0 });
        for size in [[4, 4], [17, 9]] {
            assert!(grid.resampled(size).values.iter().all(|value| value.is_nan() || *value == 459.0));
        }
    }

    #[test]
    fn shrinking_averages() {
        assert_eq!(Grid::new([4, 1], vec![0.0, 2.0, 4.0, 8.0]).resampled([2, 1]).values, [1.0, 6.0]);
    }
}
