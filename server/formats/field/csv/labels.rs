//! Numbers that label a table's rows and columns, such as coordinates, told apart from heights.

use crate::base::{Error, Georeference, Grid, Result};
use crate::formats::field::Imported;
use crate::formats::field::options::import_option;

/// Labels lie this many times further from the heights beside them than those lie from each other.
const APART: f64 = 10.0;

/// A table's first row and first column, with all their digits.
#[derive(Default)]
pub struct Margins {
    pub top: Vec<f64>,
    pub left: Vec<f64>,
}

impl Margins {
    /// Takes the labels off a table that has them, and says whether it had both sorts.
    pub fn strip(&self, imported: &mut Imported, has_corner: bool) -> Result<bool> {
        let grid = &imported.grid;
        let whole = [&self.top[..], &self.left[..]];
        let lines = whole.map(|line| &line[1..]);
        let (steps, apart) = (lines.map(even_step), [0, 1].map(|axis| stands_apart(grid, axis)));
        let is_long = |axis: usize| lines[axis].len() >= 2 + usize::from(has_corner);
        let is_axis = [0, 1].map(|axis| steps[axis].is_some() && is_long(axis));
        let counts = |line: &[f64]| line.len() >= 3 && line[0] == 0.0 && even_step(line) == Some(1.0);
        // Rough land is far from anything, but never counts up for long.
        let only_it_counts = |axis: usize| {
            let second =
                |along: u32| f64::from(if axis == 0 { grid.at(along, 1) } else { grid.at(1, along) });
            let is_rough =
                || even_step(&(0..grid.size[axis].min(8)).map(second).collect::<Vec<_>>()).is_none();
            grid.size[1 - axis] > 1 && counts(whole[axis]) && is_rough()
        };
        let labelled = match is_axis {
            [true, true] if apart == [true; 2] || (!has_corner && apart != [false; 2]) => [true; 2],
            _ if !has_corner => {
                let is_sorted = |axis: usize| {
                    is_long(axis)
                        && lines[axis]
                            .windows(2)
                            .all(|pair| (pair[1] - pair[0]) * (lines[axis][1] - lines[axis][0]) > 0.0)
                };
                let is_odd = |axis: usize| is_sorted(axis) && apart[axis];
                return if is_axis == [true; 2] || is_odd(0) || is_odd(1) { Err(doubt()) } else { Ok(false) };
            }
            _ => [0, 1].map(|axis| {
                let line = whole[axis];
                (line.len() >= 5 && only_it_counts(axis))
                    || (apart[axis] && (counts(line) || (line.len() > 3 && even_step(line).is_some())))
            }),
        };
        let Some(name) = name_of(labelled) else {
            // In a small table, a line that looks like labels may do so by chance.
            let is_even = |axis: usize| whole[axis].len() >= 3 && even_step(whole[axis]).is_some();
            let doubtful = [0, 1].map(|axis| only_it_counts(axis) || (apart[axis] && is_even(axis)));
            let warn = |name| {
                format!("its first {name} taken as heights; if those are labels, save it without them")
            };
            imported.warnings.extend(name_of(doubtful).map(warn));
            return Ok(false);
        };
        let [rows, columns] = labelled.map(u32::from);
        imported.grid = grid.window([columns, rows], [grid.size[0] - columns, grid.size[1] - rows]);
        let option = import_option("layout");
        imported.warnings.extend(has_corner.then(|| {
            format!("its first {name} taken as labels; if those are heights, set {option} to grid")
        }));
        // Row numbers are no place, and a table keeps its order.
        if let ([true, true], [Some(across @ 0.0..), Some(down @ ..0.0)]) = (labelled, steps) {
            let transform = [self.top[1] - across / 2.0, across, 0.0, self.left[1] - down / 2.0, 0.0, down];
            imported.georeference = Some(Georeference::guessed(transform, imported.grid.size));
        }
        Ok(labelled == [true; 2])
    }
}

/// The first row, the first column or both, as the subject of a sentence.
fn name_of(sides: [bool; 2]) -> Option<&'static str> {
    match sides {
        [false, false] => None,
        [true, false] => Some("row is"),
        [false, true] => Some("column is"),
        [true, true] => Some("row and column are"),
    }
}

fn doubt() -> Error {
    Error::invalid(format!(
        "its first row and column may be labels, or heights; save it without labels, or set {} to grid if it has none",
        import_option("layout")
    ))
}

/// The step between numbers that are evenly spaced, and not all the same.
fn even_step(line: &[f64]) -> Option<f64> {
    let step = (line.last()? - line.first()?) / (line.len() - 1) as f64;
    let is_even = line.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 0.02 * step.abs());
    (line.len() >= 2 && is_even).then_some(step)
}

/// Whether the first row (axis 0) or column (axis 1) is unlike the rest.
fn stands_apart(grid: &Grid, axis: usize) -> bool {
    let at = |along: u32, depth: u32| {
        f64::from(if axis == 0 { grid.at(along, depth) } else { grid.at(depth, along) })
    };
    let gap = |depth: u32| {
        let gaps = (1..grid.size[axis]).map(|along| (at(along, depth + 1) - at(along, depth)).abs());
        let known: Vec<_> = gaps.filter(|gap| gap.is_finite()).collect();
        known.iter().sum::<f64>() / known.len() as f64
    };
    let depth = grid.size[1 - axis];
    depth >= 3 && gap(0) > APART * (1..depth.min(8) - 1).map(gap).fold(f64::NAN, f64::max)
}
