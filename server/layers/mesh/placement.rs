//! Where an effect is: the forms of `at`, and the nodes that each covers.

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::outlines;
use crate::base::{Error, Grid, Limits, Result, declare, limits, names};

/// `[column, row]`, the index `row·columns + column`, a list of nodes, or a shape.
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
    Line {
        /// The column and row of one end, and of the other. It has no gaps at any angle.
        #[schemars(inner(range(min = -1e9, max = 1e9)))]
        line: [f64; 4],
        /// In cells; 1 by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(range(max = 1e9), extend("exclusiveMinimum" = 0))]
        width: Option<f64>,
    },
    Polygon {
        /// Three or more corners, each `[column, row]`.
        polygon: Vec<Corner>,
    },
    Ellipse {
        /// `[column, row, across, down]`: its centre and its two radii.
        #[schemars(inner(range(min = -1e9, max = 1e9)))]
        ellipse: [f64; 4],
    },
    Outside {
        /// Any other place, whose nodes are the ones left out.
        outside: Value,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Corner(#[schemars(inner(range(min = -1e9, max = 1e9)))] [f64; 2]);

/// The place within an `outside`. A schema cannot hold itself, so it is checked apart.
#[derive(Deserialize, JsonSchema)]
struct Within {
    outside: At,
}

/// A rectangle of nodes that is not empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub first: [u32; 2],
    pub size: [u32; 2],
}

impl Block {
    pub fn whole(grid: [u32; 2]) -> Self {
        Self { first: [0; 2], size: grid }
    }

    /// The nodes of a row from one column to another, both included, if any is on the grid.
    pub fn along(grid: [u32; 2], row: u32, [left, right]: [f64; 2]) -> Option<Self> {
        Self::clipped(grid, [left.ceil(), row.into()], [right.floor() + 1.0, f64::from(row) + 1.0])
    }

    /// With so many more nodes on each side, as far as the grid goes.
    pub fn grown(self, by: u32, grid: [u32; 2]) -> Self {
        let first = self.first.map(|along| along.saturating_sub(by));
        Self { first, size: [0, 1].map(|axis| (self.last()[axis] + 1 + by).min(grid[axis]) - first[axis]) }
    }

    /// The place of one of its cells, in reading order.
    pub fn index(self, [column, row]: [u32; 2]) -> usize {
        (row - self.first[1]) as usize * self.size[0] as usize + (column - self.first[0]) as usize
    }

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
    /// Its nodes, each once.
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
                outlines::ellipse(grid, [column, row, radius, radius])
            }
            Self::Ellipse { ellipse: ellipse @ [.., across, down] } if across.min(down) > 0.0 => {
                outlines::ellipse(grid, ellipse)
            }
            Self::Ellipse { .. } => return Err(self.refusal("is empty; both radii must be above 0")),
            Self::Line { line: [c0, r0, c1, r1], width } => {
                outlines::line(grid, [DVec2::new(c0, r0), DVec2::new(c1, r1)], width.unwrap_or(1.0))
            }
            Self::Polygon { ref polygon } => {
                Limits::check(
                    "the number of a `polygon`'s corners",
                    polygon.len(),
                    limits().corners,
                    "--max-corners",
                )?;
                let corners: Vec<_> = polygon.iter().map(|corner| DVec2::from(corner.0)).collect();
                let mut spokes =
                    corners.iter().map(|corner| *corner - corners[0]).filter(|spoke| *spoke != DVec2::ZERO);
                if spokes.next().is_none_or(|first| spokes.all(|spoke| spoke.perp_dot(first) == 0.0)) {
                    return Err(self.refusal("is empty; a polygon needs 3 corners that are not in a line"));
                }
                outlines::polygon(grid, &corners)
            }
            Self::Outside { .. } => {
                let Within { outside } = declare::parse(declare::to_json(self))?;
                outlines::outside(grid, &outside.blocks(grid).map_err(|error| error.at("outside"))?)
            }
        };
        if blocks.is_empty() {
            return Err(self.refusal(&format!("covers no node of the {columns}×{rows} grid")));
        }
        Ok(blocks)
    }

    fn refusal(&self, problem: &str) -> Error {
        let at = names::shortened(&declare::to_json(self).to_string(), 120);
        Error::invalid(format!("`at` is {at}, which {problem}"))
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
