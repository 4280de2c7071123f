//! Where an effect is: the forms of `at`, and the nodes that each covers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Error, Grid, Result, declare};

/// `[column, row]`, the index `row·columns + column`, or a list, rectangle or circle of nodes.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum At {
    Node([f64; 2]),
    Index(u64),
    Cells {
        /// Each is `[column, row]`.
        cells: Vec<[f64; 2]>,
    },
    Rect {
        /// `[column, row, columns, rows]`. What lies off the grid is left out.
        #[schemars(inner(range(min = -1e9, max = 1e9)))]
        rect: [f64; 4],
    },
    Circle {
        /// `[column, row, radius]`. What lies off the grid is left out.
        #[schemars(inner(range(min = -1e9, max = 1e9)))]
        circle: [f64; 3],
    },
}

/// A rectangle of nodes that is not empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub first: [u32; 2],
    pub size: [u32; 2],
}

impl Block {
    pub fn count(&self) -> u64 {
        Grid::cells(self.size) as u64
    }

    pub fn last(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.first[axis] + self.size[axis] - 1)
    }

    pub fn cells(self) -> impl Iterator<Item = [u32; 2]> {
        let [right, bottom] = self.last();
        (self.first[1]..=bottom).flat_map(move |row| (self.first[0]..=right).map(move |column| [column, row]))
    }

    /// The least one that holds all of these.
    pub fn around(blocks: &[Self]) -> Option<Self> {
        blocks.iter().copied().reduce(|one, other| {
            let first = [0, 1].map(|axis| one.first[axis].min(other.first[axis]));
            Self {
                first,
                size: [0, 1].map(|axis| one.last()[axis].max(other.last()[axis]) + 1 - first[axis]),
            }
        })
    }

    /// The part on the grid of the nodes from `start` up to, but without, `end`.
    fn clipped(grid: [u32; 2], start: [f64; 2], end: [f64; 2]) -> Option<Self> {
        let [first, end] =
            [start, end].map(|corner| [0, 1].map(|axis| (corner[axis] as u32).min(grid[axis])));
        let size = [0, 1].map(|axis| end[axis].saturating_sub(first[axis]));
        (Grid::cells(size) > 0).then_some(Self { first, size })
    }
}

impl At {
    /// Its nodes, each once, in reading order.
    pub fn blocks(&self, grid: [u32; 2]) -> Result<Vec<Block>> {
        let [columns, rows] = grid;
        let blocks = match *self {
            Self::Node(cell) => joined([node("`at`", cell, grid)?]),
            Self::Index(index) if index < Grid::cells(grid) as u64 => {
                joined([[(index % u64::from(columns)) as u32, (index / u64::from(columns)) as u32]])
            }
            Self::Index(index) => {
                let last = Grid::cells(grid) - 1;
                return Err(Error::invalid(format!(
                    "node {index} is off the {columns}×{rows} grid, whose indices run from 0 to {last}"
                )));
            }
            Self::Cells { ref cells } => {
                let cells = cells.iter().map(|&cell| node("a cell of `at`", cell, grid));
                let mut cells = cells.collect::<Result<Vec<_>>>()?;
                cells.sort_unstable_by_key(|&[column, row]| (row, column));
                cells.dedup();
                return Ok(joined(cells));
            }
            Self::Rect { rect } => {
                let [column, row, across, down] = rect.map(f64::round);
                Block::clipped(grid, [column, row], [column + across, row + down]).into_iter().collect()
            }
            Self::Circle { circle: [column, row, radius] } => {
                let chord = |y: u32| {
                    let y = f64::from(y);
                    let half =
                        Some(radius * radius - (y - row).powi(2)).filter(|square| *square >= 0.0)?.sqrt();
                    Block::clipped(
                        grid,
                        [(column - half).ceil(), y],
                        [(column + half).floor() + 1.0, y + 1.0],
                    )
                };
                let top = (row - radius).ceil() as u32;
                (top..(((row + radius).floor() + 1.0) as u32).min(rows)).filter_map(chord).collect()
            }
        };
        if blocks.is_empty() {
            let at = declare::to_json(self);
            return Err(Error::invalid(format!(
                "`at` is {at}, which covers no node of the {columns}×{rows} grid"
            )));
        }
        Ok(blocks)
    }
}

/// The node nearest to a cell, or an error about `what` if that is off the grid.
pub fn node(what: &str, cell: [f64; 2], grid: [u32; 2]) -> Result<[u32; 2]> {
    let nearest = cell.map(|along| (along + 0.5).floor());
    if (0..2).all(|axis| (0.0..f64::from(grid[axis])).contains(&nearest[axis])) {
        return Ok(nearest.map(|along| along as u32));
    }
    let ([column, row], [columns, rows]) = (cell.map(declare::number), grid);
    Err(Error::invalid(format!(
        "{what} is [{column}, {row}], off the {columns}×{rows} grid; columns run from 0 to {} and rows from 0 to {}",
        columns - 1,
        rows - 1
    )))
}

/// Cells in reading order, with neighbours joined along a row and then down a column.
pub fn joined(cells: impl IntoIterator<Item = [u32; 2]>) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for cell @ [column, row] in cells {
        match blocks.last_mut() {
            Some(block) if block.size[1] == 1 && [block.last()[0] + 1, block.first[1]] == cell => {
                block.size[0] += 1
            }
            Some(block) if block.size[0] == 1 && [block.first[0], block.last()[1] + 1] == cell => {
                block.size[1] += 1
            }
            _ => blocks.push(Block { first: [column, row], size: [1, 1] }),
        }
    }
    blocks
}
