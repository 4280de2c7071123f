//! Finds the nodes within outlines, a row at a time.

use glam::DVec2;

use super::placement::Block;

/// A node this near to an outline is on it, whatever the rounding.
const SLACK: f64 = 1e-6;

/// The nodes on and within an ellipse.
pub fn ellipse(grid: [u32; 2], [column, row, across, down]: [f64; 4]) -> Vec<Block> {
    let chord = |y: u32| {
        let square = Some(down * down - (f64::from(y) - row).powi(2)).filter(|square| *square >= 0.0)?;
        let half = if down > 0.0 { square.sqrt() * (across / down) } else { across };
        Block::along(grid, y, [column - half, column + half])
    };
    rows(grid, [row - down, row + down]).filter_map(chord).collect()
}

/// The nodes of a bar that reaches half a cell past both ends. It has one or more in each row or in each
/// column that it crosses, so no spring leads through it.
pub fn line(grid: [u32; 2], [from, to]: [DVec2; 2], width: f64) -> Vec<Block> {
    let along = (to - from).normalize_or(DVec2::X);
    let (lengthwise, sideways) = (0.5 * along, 0.5 * width.max(1.0) * along.perp());
    let [start, end] = [from - lengthwise, to + lengthwise];
    // Of two rows of nodes that lie just on its sides, the nudge leaves one out.
    let nudge = DVec2::new(16.0, 7.0) * SLACK;
    polygon(
        grid,
        &[start - sideways, end - sideways, end + sideways, start + sideways].map(|corner| corner - nudge),
    )
}

/// The nodes on a polygon's sides, and those that it surrounds an odd number of times.
pub fn polygon(grid: [u32; 2], corners: &[DVec2]) -> Vec<Block> {
    let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
    let [top, bottom] = [f64::min, f64::max].map(|most| corners.iter().map(|corner| corner.y).reduce(most));
    let mut blocks: Vec<Block> = Vec::new();
    for row in rows(grid, [top.unwrap_or(0.0), bottom.unwrap_or(0.0)]) {
        let (y, mut runs) = (f64::from(row), Vec::new());
        // Between them, a cut just above the row and one just below it find its corners and level sides.
        for is_above in [|corner: f64, y: f64| corner < y, |corner: f64, y: f64| corner <= y] {
            let crossed = sides().filter(|(from, to)| is_above(from.y, y) != is_above(to.y, y));
            let mut crossings: Vec<_> =
                crossed.map(|(from, to)| from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x)).collect();
            crossings.sort_by(f64::total_cmp);
            runs.extend(
                crossings
                    .chunks_exact(2)
                    .filter_map(|ends| Block::along(grid, row, [ends[0] - SLACK, ends[1] + SLACK])),
            );
        }
        runs.sort_by_key(|run| run.first[0]);
        for run in runs {
            match blocks.last_mut().filter(|last| last.first[1] == row && run.first[0] <= last.last()[0] + 1)
            {
                Some(last) => last.size[0] = last.size[0].max(run.last()[0] + 1 - last.first[0]),
                None => blocks.push(run),
            }
        }
    }
    stacked(blocks)
}

/// All the other nodes of the grid.
pub fn outside(grid: [u32; 2], blocks: &[Block]) -> Vec<Block> {
    let mut covered = vec![Vec::new(); grid[1] as usize];
    for block in blocks {
        (block.first[1]..=block.last()[1])
            .for_each(|row| covered[row as usize].push([block.first[0], block.last()[0] + 1]));
    }
    let mut gaps = Vec::new();
    for (row, mut runs) in (0..).zip(covered) {
        runs.sort_unstable();
        let mut column = 0;
        for [first, end] in runs.into_iter().chain([[grid[0]; 2]]) {
            gaps.extend((first > column).then(|| Block { first: [column, row], size: [first - column, 1] }));
            column = end;
        }
    }
    stacked(gaps)
}

/// Those of the grid from one `y` to another.
fn rows(grid: [u32; 2], [top, bottom]: [f64; 2]) -> std::ops::Range<u32> {
    top.ceil() as u32..((bottom.floor() + 1.0) as u32).min(grid[1])
}

/// Joins each block to the one before, if it carries that on downwards.
fn stacked(mut blocks: Vec<Block>) -> Vec<Block> {
    blocks.dedup_by(|block, above| {
        let continues =
            block.first == [above.first[0], above.last()[1] + 1] && block.size[0] == above.size[0];
        above.size[1] += if continues { block.size[1] } else { 0 };
        continues
    });
    blocks
}
