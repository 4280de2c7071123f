//! The hollows of a map, all that drains into each, and the passes between them.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::ground::{Ground, windows};
use crate::base::hash::hash;
use crate::compute::network::{Network, STAY};

/// The basin of all that already reaches the map's edge, no data or the sea.
pub const OUTSIDE: u32 = 0;
/// The rows that one task takes.
const BAND_ROWS: usize = 32;
/// It marks a basin's number, among cells that still only point downstream.
const FOUND: u32 = 1 << 31;

/// A way out of a basin, over the higher of two neighbouring cells or off the map.
#[derive(Clone, Copy)]
pub struct Pass {
    height: f32,
    pub cell: u32,
    pub direction: u8,
    pub basins: [u32; 2],
}

/// Numbers the hollows from 1, and gives each cell the number of the one that it drains to.
pub fn label(ground: Ground, network: &Network) -> (Vec<u32>, u32) {
    let (band, steps) = (network.columns * BAND_ROWS, network.steps());
    // First each cell learns where its path ends within its band.
    let (mut ends, mut basins) = (vec![0u32; network.directions.len()], vec![0u32; network.directions.len()]);
    let bands = ends.par_chunks_mut(band).zip(basins.par_chunks_mut(band)).enumerate();
    let found: Vec<_> = bands
        .map(|(index, (ends, basins))| trace_band(ground, network, index * band, ends, basins))
        .collect();

    let (mut hollows, mut exits) = (Vec::new(), Vec::new());
    for band in &found {
        hollows.extend_from_slice(&band.hollows);
        exits.extend_from_slice(&band.exits);
    }
    if ground.wraps && found.iter().all(|band| !band.has_outlet) {
        let height = |index: &usize| ground.land.values[hollows[*index] as usize];
        let lowest = (0..hollows.len()).min_by(|a, b| height(a).total_cmp(&height(b)));
        lowest.inspect(|&lowest| basins[hollows.remove(lowest) as usize] = FOUND | OUTSIDE);
    }
    for (number, &cell) in (1..).zip(&hollows) {
        basins[cell as usize] = FOUND | number;
    }
    let mut path = Vec::new();
    for mut cell in exits.into_iter().map(|cell| cell as usize) {
        while basins[cell] < FOUND {
            path.push(cell);
            let next = steps.from(cell, network.directions[cell]);
            cell = next / band * band + ends[next] as usize;
        }
        let basin = basins[cell];
        path.drain(..).for_each(|cell| basins[cell] = basin);
    }
    ends.par_chunks_mut(band).zip(basins.par_chunks(band)).for_each(|(ends, basins)| {
        ends.iter_mut().for_each(|end| *end = basins[*end as usize] & !FOUND);
    });
    (ends, hollows.len() as u32 + 1)
}

/// The cells of a band at which paths end.
#[derive(Default)]
struct Ends {
    hollows: Vec<u32>,
    /// Those that drain into another band.
    exits: Vec<u32>,
    has_outlet: bool,
}

/// Sets `ends` to the last cell of each path within the band, counted from its `start`, and marks its outlets.
fn trace_band(ground: Ground, network: &Network, start: usize, ends: &mut [u32], basins: &mut [u32]) -> Ends {
    let (steps, cells, mut found) = (network.steps(), ends.len(), Ends::default());
    for (cell, (end, &direction)) in ends.iter_mut().zip(&network.directions[start..]).enumerate() {
        let next = steps.from(cell, direction);
        *end = if next < cells { next } else { cell } as u32;
        if next >= cells {
            found.exits.push((start + cell) as u32);
        } else if direction == STAY && ground.is_inland(start + cell) {
            found.hollows.push((start + cell) as u32);
        } else if direction == STAY {
            (basins[cell], found.has_outlet) = (FOUND | OUTSIDE, true);
        }
    }
    // Each cell takes over the end of its end, forwards and then backwards, which has no branch to guess
    // wrongly. Few paths are left unfinished by that.
    let mut leap = |cell: usize| ends[cell] = ends[ends[ends[cell] as usize] as usize];
    (0..cells).for_each(&mut leap);
    (0..cells).rev().for_each(&mut leap);
    for cell in 0..cells {
        let mut end = ends[ends[cell] as usize];
        while ends[end as usize] != end {
            end = ends[end as usize];
        }
        ends[cell] = end;
    }
    found
}

/// The lowest passes between neighbouring basins, lowest first.
pub fn passes(ground: Ground, basins: &[u32]) -> Vec<Pass> {
    let (columns, rows, heights, level) =
        (ground.land.columns(), ground.land.rows(), &ground.land.values, Level::new());
    let bands = (0..rows).into_par_iter().step_by(BAND_ROWS).flat_map_iter(|top| {
        let (mut found, mut is_on_rim) = (Vec::<Pass>::new(), vec![true; columns]);
        // Where in `found` a pair of basins was last seen. A miss only lists a needless, higher pass.
        let mut recent = vec![u32::MAX; 4096];
        for row in top..rows.min(top + BAND_ROWS) {
            is_on_rim.fill(true);
            if row > 0 && row + 1 < rows && columns > 2 {
                let lines = [row - 1, row, row + 1].map(|row| &basins[row * columns..][..columns]);
                dispatch!(level, _ => find_rim(lines, &mut is_on_rim[1..columns - 1]));
            }
            for column in (0..columns).filter(|&column| is_on_rim[column]) {
                let (cell, basin) = (row * columns + column, basins[row * columns + column]);
                for way in (0..8).take_while(|_| basin != OUTSIDE) {
                    let (other, height, direction) = match ground.neighbour([column, row], way) {
                        Some((there, _)) if basins[there] >= basin => continue,
                        Some((there, direction)) => {
                            (basins[there], heights[cell].max(heights[there]), direction)
                        }
                        None => (OUTSIDE, heights[cell], STAY),
                    };
                    let pass = Pass { height, cell: cell as u32, direction, basins: [basin, other] };
                    let slot = &mut recent[(basin.wrapping_mul(31).wrapping_add(other) % 4096) as usize];
                    match found.get_mut(*slot as usize).filter(|known| known.basins == pass.basins) {
                        Some(known) => *known = if height < known.height { pass } else { *known },
                        None => {
                            *slot = found.len() as u32;
                            found.push(pass);
                        }
                    }
                }
            }
        }
        found
    });
    let mut passes: Vec<Pass> = bands.collect();
    let tie = |pass: &Pass| (hash(pass.cell), pass.direction);
    passes.par_sort_unstable_by(|a, b| a.height.total_cmp(&b.height).then_with(|| tie(a).cmp(&tie(b))));
    passes
}

/// Finds the inner cells of the middle line that lie beside a basin with a lower number, as that of no data is.
#[inline(always)]
fn find_rim(lines: [&[u32]; 3], is_on_rim: &mut [bool]) {
    let around = windows(lines, is_on_rim.len());
    for column in 0..is_on_rim.len() {
        is_on_rim[column] =
            around.iter().fold(u32::MAX, |least, line| least.min(line[column])) < around[4][column];
    }
}
