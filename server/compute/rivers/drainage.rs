//! Where water goes when it may not stop: downhill, and out of every hollow by its lowest pass.

use rayon::prelude::*;

use crate::base::Grid;
use crate::base::hash::{hash, hash2};
use crate::compute::network::{AROUND, BACK, Network, STAY};

/// How much chance may lessen a slope, and what a diagonal drop counts for. Chosen together so that
/// the slopes of eroded noise face all ways about equally often.
const CHANCE: f32 = 0.75;
const DIAGONAL_WEIGHT: f32 = 0.73;

/// The basin of all that already reaches the map's edge, no data or the sea.
const OUTSIDE: u32 = 0;
const UNLABELLED: u32 = u32::MAX;
/// The rows that one task searches for passes.
const SEARCH_ROWS: usize = 32;

/// A way out of a basin, over the higher of two neighbouring cells or off the map.
#[derive(Clone, Copy)]
struct Pass {
    height: f32,
    cell: u32,
    direction: u8,
    basins: [u32; 2],
}

/// Routes every cell to the map's edge, no data, or a cell at or below `sea`.
pub fn route(land: &Grid, sea: f32, seed: u32) -> Network {
    let mut network = downhill(land, sea, seed);
    let (basins, count) = label(land, sea, &network);
    if count > 1 {
        spill(&mut network, count, passes(land, &basins));
    }
    network
}

/// Lets water leave where it would run along the map's edge, in a line that no real river takes.
pub fn end_at_edges(network: &mut Network) {
    let (columns, rows) = (network.columns, network.directions.len() / network.columns);
    // A map that is all edge has nowhere else for its rivers.
    if columns.min(rows) < 3 {
        return;
    }
    let sides = (0..rows).flat_map(|row| [row * columns, (row + 1) * columns - 1]).map(|cell| (cell, 0));
    let ends = (0..columns).flat_map(|column| [column, (rows - 1) * columns + column]).map(|cell| (cell, 1));
    for (cell, across) in sides.chain(ends) {
        let direction = &mut network.directions[cell];
        if AROUND.get(usize::from(*direction)).is_some_and(|step| step[across] == 0) {
            *direction = STAY;
        }
    }
}

/// Row `row` with the one above and below, each with no data added at both ends.
pub fn rows_around(land: &Grid, row: usize) -> [Vec<f32>; 3] {
    let columns = land.columns();
    [row.wrapping_sub(1), row, row + 1].map(|row| {
        let mut padded = vec![f32::NAN; columns + 2];
        if row < land.rows() {
            padded[1..=columns].copy_from_slice(&land.values[row * columns..][..columns]);
        }
        padded
    })
}

/// Always taking the steepest of eight directions combs slopes into straight streaks. So each cell
/// draws a lower neighbour at random, the steeper the likelier, which on average follows the true slope.
fn downhill(land: &Grid, sea: f32, seed: u32) -> Network {
    let columns = land.columns();
    let mut directions = vec![STAY; land.values.len()];
    directions.par_chunks_mut(columns).enumerate().for_each(|(row, directions)| {
        let rows = rows_around(land, row);
        let here = &rows[1][1..=columns];
        let mut best = vec![0.0f32; columns];
        let mut chosen = vec![u32::from(STAY); columns];
        let salt = hash2(seed, row as u32);
        let dice: Vec<u32> = (0..columns as u32).map(|column| hash(salt.wrapping_add(column))).collect();
        for (way, [x, y]) in AROUND.into_iter().enumerate() {
            let there = &rows[(1 + y) as usize][(1 + x) as usize..][..columns];
            let weight = if way < 4 { 1.0 } else { DIAGONAL_WEIGHT };
            for column in 0..columns {
                let luck = 1.0 - CHANCE / 15.0 * (dice[column] >> (4 * way) & 15) as f32;
                let slope = (here[column] - there[column]) * luck * weight;
                let steeper = slope > best[column];
                best[column] = if steeper { slope } else { best[column] };
                chosen[column] = if steeper { way as u32 } else { chosen[column] };
            }
        }
        for column in 0..columns {
            directions[column] = match chosen[column] as u8 {
                _ if here[column] <= sea => STAY,
                STAY => across_flat(land, [column, row], seed),
                direction => direction,
            };
        }
    });
    Network { columns, directions }
}

/// On level ground a hash stands in for height. Otherwise each cell of a plain would be a hollow.
fn across_flat(land: &Grid, at: [usize; 2], seed: u32) -> u8 {
    let cell = at[1] * land.columns() + at[0];
    let mut lowest = (hash2(seed, cell as u32), STAY);
    for way in 0..8 {
        let Some(there) = neighbour(land, at, way) else { return STAY };
        if land.values[there] == land.values[cell] {
            lowest = lowest.min((hash2(seed, there as u32), way as u8));
        }
    }
    lowest.1
}

/// The cell next to `[column, row]`, unless it is off the map or has no data.
fn neighbour(land: &Grid, [column, row]: [usize; 2], way: usize) -> Option<usize> {
    let (column, row) = (column.wrapping_add_signed(AROUND[way][0]), row.wrapping_add_signed(AROUND[way][1]));
    (column < land.columns() && row < land.rows())
        .then(|| row * land.columns() + column)
        .filter(|&cell| !land.values[cell].is_nan())
}

/// Numbers the hollows from 1, and gives each cell the number of the one that it drains to.
fn label(land: &Grid, sea: f32, network: &Network) -> (Vec<u32>, u32) {
    let (mut basins, mut count, steps) = (vec![UNLABELLED; land.values.len()], 1, network.steps());
    let mut path = Vec::new();
    for mut cell in 0..basins.len() {
        while basins[cell] == UNLABELLED && network.directions[cell] != STAY {
            path.push(cell);
            cell = cell.wrapping_add_signed(steps[usize::from(network.directions[cell] & 15)]);
        }
        if basins[cell] == UNLABELLED {
            let at = [cell % land.columns(), cell / land.columns()];
            let hollow = land.values[cell] > sea && (0..8).all(|way| neighbour(land, at, way).is_some());
            basins[cell] = if hollow { count } else { OUTSIDE };
            count += u32::from(hollow);
        }
        let basin = basins[cell];
        path.drain(..).for_each(|cell| basins[cell] = basin);
    }
    (basins, count)
}

/// The lowest passes between neighbouring basins, lowest first.
fn passes(land: &Grid, basins: &[u32]) -> Vec<Pass> {
    let columns = land.columns();
    let bands = basins.par_chunks(columns * SEARCH_ROWS).enumerate().flat_map_iter(|(band, part)| {
        let mut found: Vec<Pass> = Vec::new();
        // Where in `found` a pair of basins was last seen. A miss only lists a needless, higher pass.
        let mut recent = vec![usize::MAX; 4096];
        for (row, line) in part.chunks(columns).enumerate() {
            let row = band * SEARCH_ROWS + row;
            for (column, &basin) in line.iter().enumerate().filter(|(_, basin)| **basin != OUTSIDE) {
                let cell = row * columns + column;
                for way in 0..8 {
                    let (other, height, direction) = match neighbour(land, [column, row], way) {
                        Some(there) if basins[there] >= basin => continue,
                        Some(there) => (basins[there], land.values[cell].max(land.values[there]), way as u8),
                        None => (OUTSIDE, land.values[cell], STAY),
                    };
                    let pass = Pass { height, cell: cell as u32, direction, basins: [basin, other] };
                    let slot = &mut recent[(basin.wrapping_mul(31).wrapping_add(other) % 4096) as usize];
                    match found.get_mut(*slot).filter(|known| known.basins == pass.basins) {
                        Some(known) => *known = if height < known.height { pass } else { *known },
                        None => {
                            *slot = found.len();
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

/// Joins the basins over their passes, lowest first (Kruskal's algorithm). At each, the path from
/// the pass down to the bottom of one of the two is turned round, so that it drains into the other.
fn spill(network: &mut Network, count: u32, passes: Vec<Pass>) {
    let steps = network.steps();
    let mut parents: Vec<u32> = (0..count).collect();
    let mut sizes = vec![1u32; count as usize];
    sizes[OUTSIDE as usize] = count;
    for pass in passes {
        let [here, there] = pass.basins.map(|mut basin| {
            while parents[basin as usize] != basin {
                parents[basin as usize] = parents[parents[basin as usize] as usize];
                basin = parents[basin as usize];
            }
            basin as usize
        });
        if here == there {
            continue;
        }
        let (mut cell, mut direction, mut small, mut large) =
            (pass.cell as usize, pass.direction, here, there);
        if sizes[here] > sizes[there] {
            cell = cell.wrapping_add_signed(steps[usize::from(direction)]);
            (direction, small, large) = (BACK[usize::from(direction)], there, here);
        }
        parents[small] = large as u32;
        sizes[large] += sizes[small];
        loop {
            let old = std::mem::replace(&mut network.directions[cell], direction);
            if old == STAY {
                break;
            }
            cell = cell.wrapping_add_signed(steps[usize::from(old)]);
            direction = BACK[usize::from(old)];
        }
    }
}
