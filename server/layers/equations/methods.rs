//! Builds one step in time as more formulas, so that a backend need know no method.

use super::params::Method;
use crate::expression::{Graph, Id};

/// Each field's value after a step of `dt`. `rates` are those of `fields`, in the same order.
pub fn step(graph: &mut Graph, method: Method, fields: &[Id], rates: &[Id], dt: Id) -> Vec<Id> {
    match method {
        Method::Euler => {
            fields.iter().zip(rates).map(|(&field, &rate)| euler(graph, field, rate, dt)).collect()
        }
        Method::Rk4 => runge_kutta(graph, fields, rates, dt),
    }
}

fn euler(graph: &mut Graph, field: Id, rate: Id, dt: Id) -> Id {
    graph.diffusion_step(field, rate, dt).unwrap_or_else(|| moved(graph, &[field], &[rate], dt)[0])
}

fn runge_kutta(graph: &mut Graph, fields: &[Id], rates: &[Id], dt: Id) -> Vec<Id> {
    let (mut slopes, mut sums) = (rates.to_vec(), rates.to_vec());
    for (share, weight) in [(0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
        let (ahead, now, weight) = (graph.scale(dt, share), graph.time(), graph.number(weight));
        let trial = fields.iter().copied().zip(moved(graph, fields, &slopes, ahead));
        let trial: Vec<_> = trial.chain([(now, graph.add(now, ahead))]).collect();
        slopes = graph.substitute(rates, &trial);
        sums = moved(graph, &sums, &slopes, weight);
    }
    let sixth = graph.scale(dt, 1.0 / 6.0);
    moved(graph, fields, &sums, sixth)
}

/// `values + by · slopes`.
fn moved(graph: &mut Graph, values: &[Id], slopes: &[Id], by: Id) -> Vec<Id> {
    let each = |(&value, &slope)| {
        let change = graph.multiply(by, slope);
        graph.add(value, change)
    };
    values.iter().zip(slopes).map(each).collect()
}
