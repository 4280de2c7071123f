//! No data: the number that stands for it in a GeoTIFF or an ESRI grid, and what engines get instead.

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
