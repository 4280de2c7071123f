//! The number that stands for no data in a GeoTIFF or an ESRI grid.

use crate::base::Grid;

/// Tools write the extreme float in many roundings: −3.4e38, −3.40282e38, −1.8e308, −inf.
const EXTREME: f64 = 3.39e38;

/// `value`, or NaN if it is the file's `marker`.
pub fn unmarked(value: f64, marker: Option<f64>) -> f32 {
    let extreme = |number: f64| if number.abs() >= EXTREME { f64::INFINITY.copysign(number) } else { number };
    // The marker is text, and often has more or fewer digits than the cells that it stands for.
    let marked = marker.is_some_and(|marker| extreme(value) as f32 == extreme(marker) as f32);
    if marked { f32::NAN } else { value as f32 }
}

/// Whether `marker` can be written as a 32-bit float without turning a height of `grid` into a void.
pub fn is_free(marker: f64, grid: &Grid) -> bool {
    let collides = |&value: &f32| !value.is_nan() && unmarked(value.into(), Some(marker)).is_nan();
    (marker as f32).is_finite() && !grid.values.iter().any(collides)
}
