//! The press kernel, which follows each substep of the wave kernel while there is pressure:
//! `h += pull·ground·(Σ neighbours − 4·pressure)`. Deep water takes its pressure itself.

use super::wave::{Edges, Waves};
use crate::base::Grid;

/// The factor on `pull` for each cell. Pressure on land counts for nothing, and it carries on beyond an open edge.
pub fn pushes(waves: &Waves, edges: Edges) -> Grid {
    let (pressure, size) = (waves.pressure.grid(), waves.pressure.size());
    let ground = (waves.ground.even() != Some(1.0)).then(|| waves.ground.grid());
    let factor = |column, row| ground.map_or(1.0, |ground| ground.at(column, row));
    let along = |at: i64, count: u32| match edges {
        _ if (0..count.into()).contains(&at) => Some(at as u32),
        Edges::Fixed => None,
        Edges::Wrap => Some(at.rem_euclid(count.into()) as u32),
        Edges::Free | Edges::Absorb => Some(at.clamp(0, i64::from(count) - 1) as u32),
    };
    Grid::from_fn(size, |column, row| {
        let near = |right: i64, down: i64| {
            let cell = along(i64::from(column) + right, size[0]).zip(along(i64::from(row) + down, size[1]));
            cell.filter(|&(column, row)| factor(column, row) >= 0.0).map_or(0.0, |(x, y)| pressure.at(x, y))
        };
        factor(column, row).max(0.0)
            * ((near(-1, 0) + near(1, 0)) + (near(0, -1) + near(0, 1)) - 4.0 * near(0, 0))
    })
}
