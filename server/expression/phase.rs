//! Keeps a travelling wave, such as `sin(25 * t - x)`, exact however long it has run.
//!
//! After a day its angle is too great for `f32` to tell neighbouring cells apart. So the part that all
//! cells share is taken out and brought within one turn, in `f64`.

use std::f64::consts::TAU;

use super::Binary::{Add, Divide, Multiply, Subtract};
use super::graph::Node;
use super::{Graph, Id, functions};

/// How far into an angle the time is looked for.
const DEEPEST: u32 = 6;

/// An angle that differs from this one by whole turns.
pub fn reduced(graph: &mut Graph, angle: Id) -> Id {
    let [Some(own), Some(shared)] = split(graph, angle, DEEPEST) else { return angle };
    let turn = graph.number(TAU);
    let shared = functions::arithmetic(graph, "%", shared, turn);
    graph.add(own, shared)
}

/// Two parts that add up to a node. The second follows the time, and is the same for every cell.
fn split(graph: &mut Graph, id: Id, depth: u32) -> [Option<Id>; 2] {
    let is_uniform = |id| graph.facts(id).is_uniform;
    match graph.node(id) {
        _ if !graph.facts(id).uses_time || depth == 0 => [Some(id), None],
        _ if is_uniform(id) => [None, Some(id)],
        Node::Binary(operator @ (Add | Subtract), a, b) => {
            let [left, right] = [a, b].map(|term| split(graph, term, depth - 1));
            [0, 1].map(|part| match (left[part], right[part]) {
                (Some(a), Some(b)) => Some(graph.binary(operator, a, b)),
                (None, Some(b)) if operator == Subtract => Some(graph.scale(b, -1.0)),
                (a, b) => a.or(b),
            })
        }
        Node::Binary(Multiply, factor, of) if is_uniform(factor) => {
            split(graph, of, depth - 1).map(|part| Some(graph.multiply(factor, part?)))
        }
        Node::Binary(operator @ (Multiply | Divide), of, factor) if is_uniform(factor) => {
            split(graph, of, depth - 1).map(|part| Some(graph.binary(operator, part?, factor)))
        }
        _ => [Some(id), None],
    }
}
