//! The press kernel, which follows each substep of the wave kernel while there is pressure:
//! `h += pull·ground·(Σ neighbours − 4·pressure)`. Deep water takes its pressure itself.

use super::wave::{Edges, Waves};
use crate::base::Grid;

/// The factor on `pull` for each cell. Pressure on land counts for nothing, and it carries on beyond an open edge.
pub fn pushes(waves: &Waves, edges: Edges) -> Grid {
    let (pressure, size) = (waves.pressure.grid(), waves.pressure.size());
    let ground = (waves.ground.even() != Some(1.0)).then(|| waves.ground.grid());
    let factor = |column, row| ground.map_or(1.0, |ground| ground.at(column, row));
    let along = |at: u32, step: isize, count: u32| {
        edges.folded(at as isize + step, count as usize).map(|cell| cell as u32)
    };
    Grid::from_fn(size, |column, row| {
        let near = |right: isize, down: isize| {
            let cell = along(column, right, size[0]).zip(along(row, down, size[1]));
            cell.filter(|&(column, row)| factor(column, row) >= 0.0).map_or(0.0, |(x, y)| pressure.at(x, y))
        };
        factor(column, row).max(0.0)
            * ((near(-1, 0) + near(1, 0)) + (near(0, -1) + near(0, 1)) - 4.0 * near(0, 0))
    })
}
