//! Tells the separate ponds of a mask apart, so that a drop beside a thin bank stays on its side.

use crate::base::Grid;
use crate::compute::kernels::wave::LAND;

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

/// How deep each cell is drawn: 0 on land and in the cells that touch it, rising to 255 over
/// `shallows` more cells.
pub fn depths(ponds: &Grid, shallows: f32) -> Vec<u8> {
    /// Steps of 5 along an axis and 7 along a diagonal measure distance to within 8%.
    const STRAIGHT: u16 = 5;
    const DIAGONAL: u16 = 7;

    let columns = ponds.columns();
    let mut distances: Vec<_> =
        ponds.values.iter().map(|&pond| if pond == LAND { 0 } else { u16::MAX }).collect();
    // A sweep finds the land behind it. Reversing the cells turns the grid half round for the rest.
    for _ in 0..2 {
        for cell in 0..distances.len() {
            let (has_left, has_right) = (cell % columns > 0, cell % columns + 1 < columns);
            let behind = [
                (has_left, 1, STRAIGHT),
                (true, columns, STRAIGHT),
                (has_left, columns + 1, DIAGONAL),
                (has_right, columns - 1, DIAGONAL),
            ];
            for (exists, back, step) in behind {
                if exists && back <= cell {
                    distances[cell] = distances[cell].min(distances[cell - back].saturating_add(step));
                }
            }
        }
        distances.reverse();
    }
    let per_step = 255.0 / (shallows * f32::from(STRAIGHT));
    distances.iter().map(|distance| (f32::from(distance.saturating_sub(DIAGONAL)) * per_step) as u8).collect()
}
