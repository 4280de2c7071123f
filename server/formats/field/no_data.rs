//! No data: the number that stands for it in a GeoTIFF or an ESRI grid, and what engines get instead.

use super::options::import_option;
use crate::base::Grid;

/// Tools write the extreme float in many roundings: −3.4e38, −3.40282e38, −1.8e308, −inf.
const EXTREME: f64 = 3.39e38;
/// netCDF fills with 9.97e36, Surfer with 1.70e38, and most others with the extreme float.
pub const LEAST_FILL: f32 = 9e36;
/// With either sign.
const USUAL_MARKERS: [f32; 8] = [999.0, 9999.0, 32767.0, 32768.0, 65535.0, 99999.0, 999_999.0, 9_999_999.0];

/// `value`, or NaN if it is the file's `marker`.
pub fn unmarked(value: f64, marker: Option<f64>) -> f32 {
    let extreme = |number: f64| if number.abs() >= EXTREME { f64::INFINITY.copysign(number) } else { number };
    // The marker is text, and often has more or fewer digits than the cells that it stands for.
    let marked = marker.is_some_and(|marker| extreme(value) as f32 == extreme(marker) as f32);
    if marked { f32::NAN } else { value as f32 }
}

/// Makes no data of the cells that hold `marker`.
pub fn mark(grid: &mut Grid, marker: Option<f64>) {
    if marker.is_some() {
        grid.values.iter_mut().for_each(|value| *value = unmarked((*value).into(), marker));
    }
}

/// Deals with markers that a file does not declare, and says how. One that no height could be becomes
/// no data. One that is only suspicious stays, as it does in GDAL.
pub fn find_undeclared(grid: &mut Grid) -> Option<String> {
    let ends = grid.range()?;
    if let Some(marker) = ends.into_iter().find(|end| end.abs() >= LEAST_FILL) {
        grid.values.iter_mut().filter(|value| value.abs() >= LEAST_FILL).for_each(|value| *value = f32::NAN);
        return Some(format!("cells of {marker:e} are taken as no data, though the file does not say so"));
    }
    let is_suspect = |end: &f32| USUAL_MARKERS.contains(&end.abs()) || end.abs() >= 1e9;
    ends.into_iter().filter(is_suspect).find_map(|marker| {
        let others = grid.values.iter().copied().filter(|&value| value != marker);
        let [low, high] = [f32::min, f32::max].map(|pick| others.clone().fold(f32::NAN, pick));
        let (gap, option) = ((low - marker).max(marker - high), import_option("nodata"));
        (gap > (0.5 * (high - low)).max(500.0)).then(|| {
            format!(
                "{marker:?} lies far from all its other heights; if it means no data, give it as {option}"
            )
        })
    })
}

/// Whether `marker` can be written as a 32-bit float without turning a height of `grid` into a void.
pub fn is_free(marker: f64, grid: &Grid) -> bool {
    let collides = |&value: &f32| !value.is_nan() && unmarked(value.into(), Some(marker)).is_nan();
    (marker as f32).is_finite() && !grid.values.iter().any(collides)
}

/// Gives each void a height from the land around it: that of the same map at half the size, filled
/// in its turn. A map that is all void becomes 0.
pub fn fill(grid: &mut Grid) {
    if !grid.values.iter().any(|value| value.is_nan()) {
        return;
    }
    if grid.size == [1, 1] {
        return grid.values.fill(0.0);
    }
    let [columns, rows] = grid.size;
    let mut half = Grid::from_fn(grid.size.map(|side| side.div_ceil(2)), |column, row| {
        let quarter =
            |[x, y]: [u32; 2]| grid.at((2 * column + x).min(columns - 1), (2 * row + y).min(rows - 1));
        let known = [[0, 0], [1, 0], [0, 1], [1, 1]].map(quarter).into_iter().filter(|value| !value.is_nan());
        Grid::blend(known.map(|value| (value, 1.0)))
    });
    fill(&mut half);
    let in_half =
        |cell: usize, axis: usize| (cell as f64 / 2.0 - 0.25).clamp(0.0, f64::from(half.size[axis] - 1));
    for (index, value) in grid.values.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
        let at = [in_half(index % columns as usize, 0), in_half(index / columns as usize, 1)];
        *value = half.sample(at).unwrap_or_default();
    }
}
