//! Sorts nodes into groups that have the same effects on them, so that a substep's work on effects
//! grows with their number and not with the area that they cover.
//!
//! The groups form a tree. Group 0 has no effect, and each other group is its parent with one more.

use super::placement::Block;
use crate::base::{Error, Grid, Result};
use crate::compute::kernels::drive::{Drive, Span};
use crate::layers::effect::Behavior;

/// Grouping visits every node of every effect; this many take about a second.
const MOST_COVERED: u64 = 1 << 28;
/// A link, its value, its sum and its drive, and a node with its cell for a `per_node` effect.
const BYTES_PER_GROUP: u64 = 96;

#[derive(Default)]
pub struct NodeGroups {
    /// How each group after the first comes from its parent.
    links: Vec<Link>,
    sums: Vec<Sum>,
    /// Whether each group has a second drive, for the margin.
    has_margin_drives: bool,
}

/// Each node's group. Only rows with an effect on them have cells.
pub struct GroupMap(Vec<Vec<u32>>);

struct Link {
    parent: u32,
    /// The indices of the effect, and of its value.
    effect: u32,
    value: u32,
    holds: bool,
    solid: bool,
    feeds_back: bool,
}

/// What the effects on a node come to.
#[derive(Clone, Copy, Default)]
struct Sum {
    height: Option<f64>,
    force: f64,
    solid: bool,
}

/// Bounds on what grouping the effects so far will make.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    covered: u64,
    /// These two leave out the one that is there with no effects.
    groups: u64,
    pieces: u64,
    shapes: u64,
    blocks: u64,
}

impl Tally {
    /// Refuses an effect that makes them too much to group.
    pub fn plus(mut self, blocks: &[Block], behavior: Behavior) -> Result<Self> {
        let nodes: u64 = blocks.iter().map(Block::count).sum();
        // An effect splits each group that it touches, and n blocks cut a plane into at most (2n + 1)² pieces.
        self.groups += if behavior.per_node {
            nodes
        } else {
            nodes.min(self.groups + 1).min(self.pieces + 1 + (2 * self.shapes + 1).pow(2))
        };
        self.covered += nodes;
        self.blocks += blocks.len() as u64;
        if behavior.per_node || nodes == 1 {
            self.pieces += nodes
        } else {
            self.shapes += blocks.len() as u64
        }
        let (count, limit, what) = match () {
            () if self.covered > MOST_COVERED => {
                (self.covered, MOST_COVERED, "nodes, counting each once per effect")
            }
            () if self.groups >= Drive::MOST => (self.groups + 1, Drive::MOST, "separate values a substep"),
            () => return Ok(self),
        };
        Err(Error::too_large(format!(
            "the effects take {count} {what}, and the limit is {limit}; use fewer or smaller ones"
        )))
    }

    pub fn bytes(self, grid: [u32; 2]) -> u64 {
        let spans = self.covered.min(Grid::cells(grid) as u64);
        (self.groups + 1) * BYTES_PER_GROUP + (spans + self.blocks) * size_of::<Span>() as u64
    }
}

impl NodeGroups {
    /// The effects' values are numbered in their order, one each or, with `per_node`, one a node.
    pub fn new<'a>(
        grid: [u32; 2],
        effects: impl Iterator<Item = (&'a [Block], Behavior)>,
    ) -> (Self, GroupMap) {
        let mut rows: Vec<Vec<u32>> = vec![Vec::new(); grid[1] as usize];
        let (mut links, mut value) = (Vec::new(), 0);
        // The group that each last branched into; one below `first_new` is an earlier effect's.
        let mut branches = vec![0];
        for (effect, (blocks, behavior @ Behavior { solid, per_node, .. })) in (0..).zip(effects) {
            let (holds, feeds_back) = (behavior.holds(), behavior.feeds_back() && per_node);
            let first_new = branches.len() as u32;
            for [column, row] in blocks.iter().flat_map(|block| block.cells()) {
                let row = &mut rows[row as usize];
                row.resize(grid[0] as usize, 0);
                let parent = row[column as usize];
                if per_node || branches[parent as usize] < first_new {
                    branches[parent as usize] = branches.len() as u32;
                    branches.push(0);
                    links.push(Link { parent, effect, value, holds, solid, feeds_back });
                    value += u32::from(per_node);
                }
                row[column as usize] = branches[parent as usize];
            }
            value += u32::from(!per_node);
        }
        (Self { links, ..Self::default() }, GroupMap(rows))
    }

    /// Of drives in a substep.
    pub fn count(&self) -> usize {
        (self.links.len() + 1) * (1 + usize::from(self.has_margin_drives))
    }

    /// Turns the groups of nodes on the border into drives for the margin beyond them. Those leave out
    /// the forces that answer a node's motion, which would feed the waves of cells that move otherwise.
    pub fn drive_margin(&mut self, border: &mut [Span]) {
        self.has_margin_drives = !border.is_empty() && self.links.iter().any(|link| link.feeds_back);
        let first = if self.has_margin_drives { self.links.len() as u32 + 1 } else { 0 };
        border.iter_mut().for_each(|node| node.drive += first);
    }

    /// For each group, the sum of what `weight` gives for the indices of its effects.
    pub fn totals(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0];
        for link in &self.links {
            totals.push(totals[link.parent as usize] + weight(link.effect as usize));
        }
        totals
    }

    /// How far a unit of one more height or force would have moved a group's nodes, in the last
    /// [`NodeGroups::combine`].
    pub fn gain(&self, group: u32, holds: bool, push: f64) -> f32 {
        match self.sums[group as usize] {
            Sum { solid: true, .. } => 0.0,
            Sum { height: Some(_), .. } => f32::from(holds),
            Sum { height: None, .. } => push as f32,
        }
    }

    /// Appends a drive for each group. A unit of force moves a node by `push` in this substep.
    pub fn combine(&mut self, values: &[Option<f64>], push: f64, drives: &mut Vec<Drive>) {
        let first = drives.len();
        if self.has_margin_drives {
            self.append(values, push, true, drives);
        }
        // These come last, for their sums to be the ones that are kept.
        self.append(values, push, false, drives);
        drives[first..].rotate_right(self.links.len() + 1);
    }

    fn append(&mut self, values: &[Option<f64>], push: f64, is_for_margin: bool, drives: &mut Vec<Drive>) {
        self.sums.clear();
        self.sums.push(Sum::default());
        for link in &self.links {
            let before = self.sums[link.parent as usize];
            self.sums.push(
                match values[link.value as usize].filter(|_| !(is_for_margin && link.feeds_back)) {
                    Some(value) if link.solid => {
                        Sum { solid: true, ..Sum::default() }.plus(link.holds, value)
                    }
                    Some(value) if !before.solid => before.plus(link.holds, value),
                    _ => before,
                },
            );
        }
        drives.extend(
            self.sums.iter().map(|sum| sum.height.map_or(Drive::push(sum.force * push), Drive::hold)),
        );
    }
}

impl Sum {
    fn plus(self, holds: bool, value: f64) -> Self {
        if holds {
            Self { height: Some(self.height.unwrap_or(0.0) + value), ..self }
        } else {
            Self { force: self.force + value, ..self }
        }
    }
}

impl GroupMap {
    /// Of all the nodes that have an effect. The `drive` of each is its group.
    pub fn spans(&self) -> Vec<Span> {
        let rows = (0..).zip(&self.0);
        rows.flat_map(|(row, groups)| spans_along([0, row], groups)).filter(|span| span.drive != 0).collect()
    }

    /// Likewise, of the nodes of one effect.
    pub fn spans_of(&self, blocks: &[Block]) -> Vec<Span> {
        let rows =
            blocks.iter().flat_map(|block| (block.first[1]..=block.last()[1]).map(move |row| (block, row)));
        rows.flat_map(|(&Block { first: [column, _], size }, row)| {
            spans_along([column, row], &self.0[row as usize][column as usize..][..size[0] as usize])
        })
        .collect()
    }
}

/// Cuts the groups of a run of nodes into spans.
fn spans_along([mut column, row]: [u32; 2], groups: &[u32]) -> impl Iterator<Item = Span> {
    groups.chunk_by(u32::eq).flat_map(|run| run.chunks(Span::LONGEST as usize)).map(move |run| {
        column += run.len() as u32;
        Span { first: [column - run.len() as u32, row], length: run.len() as u32, drive: run[0] }
    })
}
