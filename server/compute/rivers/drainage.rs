//! Where water goes when it may not stop: downhill, and out of every hollow by its lowest pass.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::basins::{self, OUTSIDE, Pass};
use super::ground::{Ground, RowsAround, windows};
use crate::base::hash::{hash, hash2};
use crate::compute::network::{AROUND, Network, STAY, back};

/// How much chance may lessen a slope, and what a diagonal drop counts for. Chosen together so that
/// the slopes of eroded noise face all ways about equally often.
const CHANCE: f32 = 0.75;
const DIAGONAL_WEIGHT: f32 = 0.73;

/// Routes every cell to the map's edge, no data, or a cell at or below the sea. With none of these, the
/// lowest cell is the end.
pub fn route(ground: Ground, seed: u32) -> Network {
    let mut network = downhill(ground, seed);
    let (basins, count) = basins::label(ground, &network);
    if count > 1 {
        spill(&mut network, count, basins::passes(ground, &basins));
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

/// Always taking the steepest of eight directions combs slopes into straight streaks. So each cell
/// draws a lower neighbour at random, the steeper the likelier, which on average follows the true slope.
fn downhill(ground: Ground, seed: u32) -> Network {
    let (columns, level) = (ground.land.columns(), Level::new());
    let mut directions = vec![STAY; ground.land.values.len()];
    directions.par_chunks_mut(columns).enumerate().for_each_init(
        RowsAround::default,
        |rows, (row, directions)| {
            let (rows, salt) = (rows.of(ground.land, row, ground.wraps), hash2(seed, row as u32));
            dispatch!(level, _ => draw_directions(rows, salt, ground.sea, directions));
            for (column, direction) in
                directions.iter_mut().enumerate().filter(|(_, direction)| **direction == STAY)
            {
                if rows[1][column + 1] > ground.sea {
                    *direction = across_flat(ground, [column, row], seed);
                }
            }
        },
    );
    Network::new(columns, directions, ground.wraps)
}

/// It has no branches, so the compiler vectorises it.
#[inline(always)]
fn draw_directions(rows: [&[f32]; 3], salt: u32, sea: f32, directions: &mut [u8]) {
    let columns = directions.len();
    let around = windows(rows, columns);
    let heights = around[4];
    for column in 0..columns {
        let (here, dice) = (heights[column], hash(salt.wrapping_add(column as u32)));
        let (mut best, mut chosen) = (0.0, u32::from(STAY));
        for (way, [x, y]) in AROUND.into_iter().enumerate() {
            let there = around[(4 + 3 * y + x) as usize];
            let luck = 1.0 - CHANCE / 15.0 * (dice >> (4 * way) & 15) as i32 as f32;
            let slope = (here - there[column]) * luck * if way < 4 { 1.0 } else { DIAGONAL_WEIGHT };
            chosen = if slope > best { way as u32 } else { chosen };
            best = if slope > best { slope } else { best };
        }
        directions[column] = if here > sea { chosen } else { STAY.into() } as u8;
    }
}

/// On level ground a hash stands in for height. Otherwise each cell of a plain would be a hollow.
fn across_flat(ground: Ground, at: [usize; 2], seed: u32) -> u8 {
    let (cell, heights) = (at[1] * ground.land.columns() + at[0], &ground.land.values);
    let mut lowest = (hash2(seed, cell as u32), STAY);
    for way in 0..8 {
        let Some((there, _)) = ground.neighbour(at, way) else { return STAY };
        if heights[there] == heights[cell] && there != cell {
            lowest = lowest.min((hash2(seed, there as u32), way));
        }
    }
    lowest.1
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
            cell = steps.from(cell, direction);
            (direction, small, large) = (back(direction), there, here);
        }
        parents[small] = large as u32;
        sizes[large] += sizes[small];
        loop {
            let old = std::mem::replace(&mut network.directions[cell], direction);
            if old == STAY {
                break;
            }
            (cell, direction) = (steps.from(cell, old), back(old));
        }
    }
}
