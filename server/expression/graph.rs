//! Formulas as one graph, in which equal parts are one node and every node follows its operands.

use std::collections::HashMap;

use super::{Binary, Unary};

/// A node of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub(super) usize);

/// A grid that a formula reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A field of the layer itself.
    Own(String),
    /// A field of another layer.
    Linked { layer: String, field: String },
    /// The brightness of an asset.
    Picture(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// The bits of an `f64`.
    Number(u64),
    /// One of the numbers that are given with each run.
    Variable(usize),
    Time,
    Column,
    Row,
    /// One of the graph's sources.
    Input(usize),
    /// Each use of `random` has its own number.
    Random(u32),
    Noise(Id, Id),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// A condition, the value where it holds, and the value elsewhere.
    Select(Id, Id, Id),
    At(Id, [i32; 2]),
    /// The four neighbours, less four times the cell.
    Laplace(Id),
}

/// What is known of a node without running it.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// Whether it is the same for every cell.
    pub is_uniform: bool,
    pub uses_time: bool,
    /// How many cells away it looks.
    pub reach: u32,
}

#[derive(Clone, Default)]
pub struct Graph {
    nodes: Vec<(Node, Facts)>,
    ids: HashMap<Node, Id>,
    pub(super) sources: Vec<Source>,
    randoms: u32,
    /// Of all its nodes together.
    pub(super) cost: u32,
}

impl Node {
    pub(super) fn operands(self) -> impl DoubleEndedIterator<Item = Id> {
        let operands = match self {
            Self::Unary(_, a) | Self::At(a, _) | Self::Laplace(a) => [Some(a), None, None],
            Self::Binary(_, a, b) | Self::Noise(a, b) => [Some(a), Some(b), None],
            Self::Select(condition, a, b) => [Some(a), Some(b), Some(condition)],
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }

    /// The same work on other operands.
    pub(super) fn with_operands(self, other: impl Fn(Id) -> Id) -> Self {
        match self {
            Self::Noise(a, b) => Self::Noise(other(a), other(b)),
            Self::Unary(operator, a) => Self::Unary(operator, other(a)),
            Self::Binary(operator, a, b) => Self::Binary(operator, other(a), other(b)),
            Self::Select(condition, a, b) => Self::Select(other(condition), other(a), other(b)),
            Self::At(a, offset) => Self::At(other(a), offset),
            Self::Laplace(a) => Self::Laplace(other(a)),
            leaf => leaf,
        }
    }

    /// About how many additions it is worth.
    pub(super) fn cost(self) -> u32 {
        match self {
            Self::Number(_) | Self::Variable(_) | Self::Time | Self::Column | Self::Row => 0,
            Self::Input(_) | Self::At(..) | Self::Select(..) => 1,
            Self::Laplace(_) => 5,
            Self::Random(_) => 10,
            Self::Noise(..) => 40,
            Self::Unary(operator, _) => operator.cost(),
            Self::Binary(operator, ..) => operator.cost(),
        }
    }
}

impl Graph {
    pub fn number(&mut self, value: f64) -> Id {
        self.insert(Node::Number(value.to_bits()))
    }

    /// The number with this index among those that are given with each run.
    pub fn variable(&mut self, index: usize) -> Id {
        self.insert(Node::Variable(index))
    }

    pub fn time(&mut self) -> Id {
        self.insert(Node::Time)
    }

    /// A cell's column and row.
    pub fn cell(&mut self) -> [Id; 2] {
        [Node::Column, Node::Row].map(|node| self.insert(node))
    }

    pub fn input(&mut self, source: Source) -> Id {
        let index = self.sources.iter().position(|known| *known == source).unwrap_or_else(|| {
            self.sources.push(source);
            self.sources.len() - 1
        });
        self.insert(Node::Input(index))
    }

    pub fn add(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Add, a, b)
    }

    pub fn subtract(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Subtract, a, b)
    }

    pub fn multiply(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Multiply, a, b)
    }

    pub fn scale(&mut self, a: Id, factor: f64) -> Id {
        self.with_number(Binary::Multiply, a, factor)
    }

    /// Where `a` lies between two ends, from −1 at the first or before it to 1 at the second or past it.
    pub fn across(&mut self, a: Id, low: Id, high: Id) -> Id {
        let [part, span] = [a, high].map(|end| self.subtract(end, low));
        let half = self.scale(span, 0.5);
        let share = self.binary(Binary::Divide, part, half);
        let steps = [(Binary::Subtract, 1.0), (Binary::Max, -1.0), (Binary::Min, 1.0)];
        steps.into_iter().fold(share, |value, (operator, number)| self.with_number(operator, value, number))
    }

    /// Copies `roots` with some of their leaves replaced: each pair is a leaf and what stands for it.
    pub fn substitute(&mut self, roots: &[Id], pairs: &[(Id, Id)]) -> Vec<Id> {
        let mut copies: HashMap<Id, Id> = pairs.iter().copied().collect();
        for id in self.needed_by(roots) {
            if !copies.contains_key(&id) {
                let copy = self.insert(self.node(id).with_operands(|operand| copies[&operand]));
                copies.insert(id, copy);
            }
        }
        roots.iter().map(|root| copies[root]).collect()
    }

    pub(super) fn unary(&mut self, operator: Unary, a: Id) -> Id {
        match self.literal(a) {
            Some(a) => self.number(operator.apply(a)),
            None => self.insert(Node::Unary(operator, a)),
        }
    }

    /// Simplifies only what changes no result.
    pub(super) fn binary(&mut self, operator: Binary, a: Id, b: Id) -> Id {
        match (operator, self.literal(a), self.literal(b)) {
            (_, Some(a), Some(b)) => self.number(operator.apply(a, b)),
            (Binary::Multiply | Binary::Divide, _, Some(1.0)) => a,
            (Binary::Multiply, Some(1.0), _) => b,
            _ => self.insert(Node::Binary(operator, a, b)),
        }
    }

    pub(super) fn with_number(&mut self, operator: Binary, a: Id, b: f64) -> Id {
        let b = self.number(b);
        self.binary(operator, a, b)
    }

    pub(super) fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        match self.literal(condition) {
            Some(0.0) => b,
            Some(_) => a,
            None => self.insert(Node::Select(condition, a, b)),
        }
    }

    pub(super) fn not(&mut self, condition: Id) -> Id {
        let one = self.number(1.0);
        self.subtract(one, condition)
    }

    pub(super) fn random(&mut self) -> Id {
        self.randoms += 1;
        self.insert(Node::Random(self.randoms))
    }

    pub(super) fn insert(&mut self, node: Node) -> Id {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let (is_uniform, own_reach) = match node {
            Node::At(_, [across, down]) => (false, across.unsigned_abs().max(down.unsigned_abs())),
            Node::Laplace(_) => (false, 1),
            Node::Column | Node::Row | Node::Input(_) | Node::Random(_) | Node::Noise(..) => (false, 0),
            _ => (true, 0),
        };
        let operands = || node.operands().map(|operand| self.facts(operand));
        let facts = Facts {
            is_uniform: is_uniform && operands().all(|operand| operand.is_uniform),
            uses_time: node == Node::Time || operands().any(|operand| operand.uses_time),
            reach: own_reach + operands().map(|operand| operand.reach).max().unwrap_or(0),
        };
        let id = Id(self.nodes.len());
        self.nodes.push((node, facts));
        self.ids.insert(node, id);
        self.cost += if facts.is_uniform { node.cost().min(1) } else { node.cost() };
        id
    }

    pub(super) fn node(&self, id: Id) -> Node {
        self.nodes[id.0].0
    }

    pub(super) fn facts(&self, id: Id) -> Facts {
        self.nodes[id.0].1
    }

    /// Its value, if that follows from the text alone.
    pub(super) fn literal(&self, id: Id) -> Option<f64> {
        if let Node::Number(bits) = self.node(id) { Some(f64::from_bits(bits)) } else { None }
    }

    /// The roots and all that they need, each once, and as soon before its first use as can be.
    pub(super) fn needed_by(&self, roots: &[Id]) -> Vec<Id> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.nodes.len()]);
        // A long sum is as deep as it is long, so this does not recurse.
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((id, is_ready)) = stack.pop() {
            if is_ready {
                order.push(id);
            } else if !std::mem::replace(&mut is_seen[id.0], true) {
                stack.push((id, true));
                stack.extend(self.node(id).operands().rev().map(|operand| (operand, false)));
            }
        }
        order
    }
}
