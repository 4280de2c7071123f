//! Tells the separate ponds of a mask apart, so that a drop beside a thin bank stays on its side.

use crate::base::Grid;
use crate::compute::wave::LAND;

/// Numbers each connected piece of water from 0, and marks the rest as [`LAND`]. A cell is water
/// from one half up. `None` if there is no land.
pub fn label(mut mask: Grid) -> Option<Grid> {
    const UNSEEN: f32 = -2.0;
    /// `f32` counts exactly up to here; ponds that far apart in the count may share a number.
    const LABELS: u32 = 1 << 24;

    mask.values.iter_mut().for_each(|cell| *cell = if *cell >= 0.5 { UNSEEN } else { LAND });
    if !mask.values.contains(&LAND) {
        return None;
    }
    let (columns, cells) = (mask.columns(), &mut mask.values);
    let (mut ponds, mut pending) = (0, Vec::new());
    for start in 0..cells.len() {
        if cells[start] != UNSEEN {
            continue;
        }
        let pond = (ponds % LABELS) as f32;
        ponds += 1;
        cells[start] = pond;
        pending.push(start as u32);
        while let Some(cell) = pending.pop().map(|cell| cell as usize) {
            let column = cell % columns;
            let beside = [(column > 0).then(|| cell - 1), (column + 1 < columns).then_some(cell + 1)];
            for next in beside.into_iter().chain([cell.checked_sub(columns), Some(cell + columns)]).flatten()
            {
                if cells.get(next) == Some(&UNSEEN) {
                    cells[next] = pond;
                    pending.push(next as u32);
                }
            }
        }
    }
    Some(mask)
}
