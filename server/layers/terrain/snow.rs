//! The snow that lies on the land. It only whitens the picture, so a coarse grid is enough: the
//! shader finds the detail from the land's own slopes.

use crate::base::Grid;

/// The grid spans the whole map. A depth of 1 is white.
pub const SIZE: [u32; 2] = [48, 48];
/// The mass of flakes that whitens the whole map.
const WHITE_MASS: f32 = 4000.0;
/// Deeper snow would look the same, and only take longer to go.
const DEEPEST: f32 = 2.0;
const INVISIBLE: f32 = 0.002;

/// Spreads a flake around a place, given from 0 to 1 across the map.
pub fn add(snow: &mut Grid, place: [f32; 2], mass: f32) {
    let [column, row] = [0, 1].map(|axis| (place[axis] * SIZE[axis] as f32) as i32);
    let depth = mass * Grid::cells(SIZE) as f32 / WHITE_MASS;
    let taps = [(-1, 0.25), (0, 0.5), (1, 0.25)];
    for (y, down) in taps {
        for (x, across) in taps {
            let [x, y] = [(column + x).clamp(0, SIZE[0] as i32 - 1), (row + y).clamp(0, SIZE[1] as i32 - 1)];
            let cell = &mut snow.values[(y * SIZE[0] as i32 + x) as usize];
            *cell = (*cell + depth * across * down).min(DEEPEST);
        }
    }
}

/// The share `kept` of the snow; `None` once none of it shows.
pub fn thinned(mut snow: Grid, kept: f32) -> Option<Grid> {
    snow.values.iter_mut().for_each(|depth| *depth = if *depth < INVISIBLE { 0.0 } else { *depth * kept });
    snow.values.iter().any(|&depth| depth > 0.0).then_some(snow)
}
