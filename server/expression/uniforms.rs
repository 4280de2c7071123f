//! The parts of a program that are the same for every cell. They are worked out once a step, in `f64`.

use std::collections::HashMap;

use super::graph::Node;
use super::{Graph, Id};

pub struct Uniforms {
    /// Their operands are indices into this list.
    nodes: Vec<Node>,
    /// Those that the work on cells reads.
    results: Vec<usize>,
}

impl Uniforms {
    pub fn new(graph: &Graph, results: &[Id]) -> Self {
        let needed = graph.needed_by(results);
        let index: HashMap<Id, usize> = needed.iter().copied().zip(0..).collect();
        let nodes = needed.iter().map(|&id| graph.node(id).with_operands(|operand| Id(index[&operand])));
        Self { nodes: nodes.collect(), results: results.iter().map(|id| index[id]).collect() }
    }

    pub fn evaluate(&self, variables: &[f64], time: f64) -> Vec<f32> {
        let mut values: Vec<f64> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            values.push(match *node {
                Node::Number(bits) => f64::from_bits(bits),
                Node::Variable(index) => variables[index],
                Node::Time => time,
                Node::Unary(operator, a) => operator.apply(values[a.0]),
                Node::Binary(operator, a, b) => operator.apply(values[a.0], values[b.0]),
                Node::Select(condition, a, b) => values[if values[condition.0] == 0.0 { b.0 } else { a.0 }],
                _ => unreachable!("{node:?} differs from cell to cell"),
            });
        }
        self.results.iter().map(|&index| values[index] as f32).collect()
    }
}
