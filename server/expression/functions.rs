//! The language's operators and functions, each in terms of the few that a backend has.

use super::Binary::{self, Atan2, Divide, Less, LessOrEqual, Max, Min};
use super::Unary::{self, Abs, Cos, Exp, ExpMinusOne, Floor, Log, Sin, Sqrt};
use super::graph::Node;
use super::{Graph, Id, Scope, phase};
use crate::base::{Error, Result};

/// The furthest that one `at` looks along an axis.
pub const FURTHEST_OFFSET: u32 = 8;
const MOST_OCTAVES: u32 = 12;
/// Whole powers up to this are products, which are exact where `exp` and `log` are not.
const HIGHEST_PRODUCT: f64 = 32.0;

type Build = fn(&mut Call, &[Id]) -> Result<Id>;

pub struct Function {
    pub name: &'static str,
    /// An optional one ends in `?`, and `…` stands for any number more.
    parameters: &'static [&'static str],
    /// `None` for one that takes a name in quotes.
    pub build: Option<Build>,
}

/// A call that is being built.
pub struct Call<'a> {
    pub graph: &'a mut Graph,
    pub scope: &'a Scope,
    /// Where each argument starts.
    pub columns: Vec<u32>,
}

const fn function(name: &'static str, parameters: &'static [&'static str], build: Build) -> Function {
    Function { name, parameters, build: Some(build) }
}

/// Those that Luau has in `math`.
static MATH: [Function; 22] = [
    function("abs", &["v"], |call, v| Ok(call.graph.unary(Abs, v[0]))),
    function("sqrt", &["v"], |call, v| Ok(call.graph.unary(Sqrt, v[0]))),
    function("exp", &["v"], |call, v| Ok(call.graph.unary(Exp, v[0]))),
    function("log", &["v", "base?"], |call, v| {
        let logs: Vec<_> = v.iter().map(|&of| call.graph.unary(Log, of)).collect();
        Ok(fold(call.graph, Divide, &logs))
    }),
    function("sin", &["angle"], |call, v| Ok(periodic(call.graph, Sin, v[0]))),
    function("cos", &["angle"], |call, v| Ok(periodic(call.graph, Cos, v[0]))),
    function("tan", &["angle"], |call, v| {
        let [sine, cosine] = [Sin, Cos].map(|operator| periodic(call.graph, operator, v[0]));
        Ok(call.graph.binary(Divide, sine, cosine))
    }),
    function("asin", &["v"], |call, v| {
        let cosine = other_side(call.graph, v[0]);
        Ok(call.graph.binary(Atan2, v[0], cosine))
    }),
    function("acos", &["v"], |call, v| {
        let sine = other_side(call.graph, v[0]);
        Ok(call.graph.binary(Atan2, sine, v[0]))
    }),
    function("atan", &["v"], |call, v| Ok(call.graph.with_number(Atan2, v[0], 1.0))),
    function("atan2", &["y", "x"], |call, v| Ok(call.graph.binary(Atan2, v[0], v[1]))),
    function("sinh", &["v"], |call, v| Ok(hyperbolic(call.graph, ExpMinusOne, Binary::Subtract, v[0]))),
    function("cosh", &["v"], |call, v| Ok(hyperbolic(call.graph, Exp, Binary::Add, v[0]))),
    function("tanh", &["v"], |call, v| Ok(tanh(call.graph, v[0]))),
    function("floor", &["v"], |call, v| Ok(call.graph.unary(Floor, v[0]))),
    function("ceil", &["v"], |call, v| {
        let negative = call.graph.scale(v[0], -1.0);
        let floor = call.graph.unary(Floor, negative);
        Ok(call.graph.scale(floor, -1.0))
    }),
    function("round", &["v"], |call, v| Ok(round(call.graph, v[0]))),
    function("sign", &["v"], |call, v| Ok(sign(call.graph, v[0]))),
    function("min", &["a", "…"], |call, v| Ok(fold(call.graph, Min, v))),
    function("max", &["a", "…"], |call, v| Ok(fold(call.graph, Max, v))),
    function("clamp", &["v", "low", "high"], clamp),
    function("lerp", &["a", "b", "share"], |call, v| Ok(lerp(call.graph, v[0], v[1], v[2]))),
];

static OWN: [Function; 10] = [
    function("smoothstep", &["low", "high", "v"], |call, v| Ok(smoothstep(call.graph, v[0], v[1], v[2]))),
    function("random", &[], |call, _| Ok(call.graph.random())),
    function("noise", &["x", "y"], |call, v| Ok(octave(call.graph, v[0], v[1], 0))),
    function("fbm", &["x", "y", "octaves"], fbm),
    function("at", &["e", "dx", "dy"], at),
    function("ddx", &["e"], |call, v| Ok(slope(call, v[0], [1, 0]))),
    function("ddy", &["e"], |call, v| Ok(slope(call, v[0], [0, 1]))),
    function("laplace", &["e"], |call, v| {
        let sum = call.graph.insert(Node::Laplace(v[0]));
        Ok(call.graph.scale(sum, call.scope.spacing.powi(-2)))
    }),
    Function { name: "field", parameters: &["\"my-tank.height\""], build: None },
    Function { name: "picture", parameters: &["\"photo.jpg\""], build: None },
];

pub fn in_scope(scope: &Scope) -> impl Iterator<Item = &'static Function> + use<> {
    MATH.iter().chain(if scope.layer.is_some() { &OWN[..] } else { &[] })
}

impl Function {
    pub fn is_called(&self, name: &str) -> bool {
        let in_math = || MATH.iter().any(|function| function.name == self.name);
        name == self.name || (name.strip_prefix("math.") == Some(self.name) && in_math())
    }

    pub fn usage(&self) -> String {
        format!("{}({})", self.name, self.parameters.join(", "))
    }

    pub fn check_count(&self, count: usize) -> Result<()> {
        let least = self.parameters.iter().filter(|name| !name.ends_with(['?', '…'])).count();
        if count >= least && (count <= self.parameters.len() || self.parameters.ends_with(&["…"])) {
            return Ok(());
        }
        let given = if count == 1 { "1 argument".into() } else { format!("{count} arguments") };
        Err(Error::invalid(format!("`{}` cannot take {given}; write `{}`", self.name, self.usage())))
    }
}

pub fn arithmetic(graph: &mut Graph, symbol: &str, a: Id, b: Id) -> Id {
    match symbol {
        "+" => graph.add(a, b),
        "-" => graph.subtract(a, b),
        "*" => graph.multiply(a, b),
        "/" => graph.binary(Divide, a, b),
        "//" => graph.binary(Binary::FloorDivide, a, b),
        "%" => {
            let times = graph.binary(Binary::FloorDivide, a, b);
            let whole = graph.multiply(times, b);
            graph.subtract(a, whole)
        }
        _ => power(graph, a, b),
    }
}

pub fn compare(graph: &mut Graph, symbol: &str, a: Id, b: Id) -> Id {
    match symbol {
        "<" => graph.binary(Less, a, b),
        "<=" => graph.binary(LessOrEqual, a, b),
        ">" => graph.binary(Less, b, a),
        ">=" => graph.binary(LessOrEqual, b, a),
        "==" => graph.binary(Binary::Equal, a, b),
        _ => {
            let equal = graph.binary(Binary::Equal, a, b);
            graph.not(equal)
        }
    }
}

fn power(graph: &mut Graph, base: Id, exponent: Id) -> Id {
    match graph.literal(exponent).filter(|_| !graph.facts(base).is_uniform) {
        Some(0.5) => graph.unary(Sqrt, base),
        Some(whole) if whole.fract() == 0.0 && whole.abs() <= HIGHEST_PRODUCT => {
            let (one, count) = (graph.number(1.0), whole.abs() as u32);
            let product = (0..u32::BITS - count.leading_zeros()).rev().fold(one, |product, bit| {
                let square = graph.multiply(product, product);
                if count >> bit & 1 == 1 { graph.multiply(square, base) } else { square }
            });
            if whole < 0.0 { graph.binary(Divide, one, product) } else { product }
        }
        _ => graph.binary(Binary::Power, base, exponent),
    }
}

fn fold(graph: &mut Graph, operator: Binary, values: &[Id]) -> Id {
    values[1..].iter().fold(values[0], |a, &b| graph.binary(operator, a, b))
}

fn periodic(graph: &mut Graph, operator: Unary, angle: Id) -> Id {
    let angle = phase::reduced(graph, angle);
    graph.unary(operator, angle)
}

/// `√(1 − v²)`.
fn other_side(graph: &mut Graph, v: Id) -> Id {
    let (less, more) = (graph.not(v), graph.with_number(Binary::Add, v, 1.0));
    let square = graph.multiply(less, more);
    graph.unary(Sqrt, square)
}

fn hyperbolic(graph: &mut Graph, growth: Unary, join: Binary, v: Id) -> Id {
    let [rising, falling] = [v, graph.scale(v, -1.0)].map(|of| graph.unary(growth, of));
    let twice = graph.binary(join, rising, falling);
    graph.scale(twice, 0.5)
}

fn tanh(graph: &mut Graph, v: Id) -> Id {
    // From here on it is 1 to the last bit, and `exp` would soon overflow.
    let capped = graph.with_number(Min, v, 20.0);
    let twice = graph.scale(capped, 2.0);
    let less = graph.unary(ExpMinusOne, twice);
    let more = graph.with_number(Binary::Add, less, 2.0);
    graph.binary(Divide, less, more)
}

fn sign(graph: &mut Graph, v: Id) -> Id {
    let zero = graph.number(0.0);
    let [above, below] = [(zero, v), (v, zero)].map(|(a, b)| graph.binary(Less, a, b));
    graph.subtract(above, below)
}

/// Halves go away from 0.
fn round(graph: &mut Graph, v: Id) -> Id {
    let (size, half) = (graph.unary(Abs, v), graph.number(0.5));
    let whole = graph.unary(Floor, size);
    let rest = graph.subtract(size, whole);
    let carry = graph.binary(LessOrEqual, half, rest);
    let (rounded, sign) = (graph.add(whole, carry), sign(graph, v));
    graph.multiply(rounded, sign)
}

fn clamp(call: &mut Call, v: &[Id]) -> Result<Id> {
    let bounds = call.graph.literal(v[1]).zip(call.graph.literal(v[2]));
    // Luau raises an error for crossed bounds, so only known ones are sure to mean the same there.
    if !bounds.map_or(call.scope.layer.is_some(), |(low, high)| low <= high) {
        return Err(Error::invalid("the `low` of `clamp` is above its `high`").at_column(call.columns[1]));
    }
    let raised = call.graph.binary(Max, v[0], v[1]);
    Ok(call.graph.binary(Min, raised, v[2]))
}

fn lerp(graph: &mut Graph, a: Id, b: Id, share: Id) -> Id {
    let span = graph.subtract(b, a);
    let part = graph.multiply(span, share);
    let (between, is_at_end) = (graph.add(a, part), graph.with_number(Binary::Equal, share, 1.0));
    graph.select(is_at_end, b, between)
}

fn saturate(graph: &mut Graph, v: Id) -> Id {
    let raised = graph.with_number(Max, v, 0.0);
    graph.with_number(Min, raised, 1.0)
}

fn smoothstep(graph: &mut Graph, low: Id, high: Id, v: Id) -> Id {
    let [part, span] = [v, high].map(|end| graph.subtract(end, low));
    let share = graph.binary(Divide, part, span);
    let share = saturate(graph, share);
    let (square, fall) = (graph.multiply(share, share), graph.scale(share, -2.0));
    let rest = graph.with_number(Binary::Add, fall, 3.0);
    graph.multiply(square, rest)
}

/// Noise that is twice as fine with each `index`. Each is moved off its lattice, on which it is 0.
fn octave(graph: &mut Graph, x: Id, y: Id, index: u32) -> Id {
    let [x, y] = [(x, 17.371), (y, 41.613)].map(|(along, shift)| {
        let finer = graph.scale(along, f64::from(1 << index));
        graph.with_number(Binary::Add, finer, shift * f64::from(index + 1))
    });
    graph.insert(Node::Noise(x, y))
}

/// Each octave is half as high as the last, and the sum varies as much as one alone.
fn fbm(call: &mut Call, v: &[Id]) -> Result<Id> {
    let graph = &mut *call.graph;
    let count = graph.literal(v[2]).unwrap_or(MOST_OCTAVES.into());
    if !(1.0..=MOST_OCTAVES.into()).contains(&count) {
        let error = Error::invalid(format!("`fbm` takes 1 to {MOST_OCTAVES} octaves, not {count}"));
        return Err(error.at_column(call.columns[2]));
    }
    let (mut sum, mut variance) = (octave(graph, v[0], v[1], 0), graph.number(1.0));
    for index in 1..count.ceil() as u32 {
        let left = graph.with_number(Binary::Subtract, v[2], index.into());
        let share = saturate(graph, left);
        let (weight, noise) =
            (graph.scale(share, 0.5_f64.powi(index as i32)), octave(graph, v[0], v[1], index));
        let (term, square) = (graph.multiply(noise, weight), graph.multiply(weight, weight));
        (sum, variance) = (graph.add(sum, term), graph.add(variance, square));
    }
    let spread = graph.unary(Sqrt, variance);
    Ok(graph.binary(Divide, sum, spread))
}

fn at(call: &mut Call, v: &[Id]) -> Result<Id> {
    let [across, down] = [1, 2].map(|index| {
        let is_allowed = |offset: &f64| offset.fract() == 0.0 && offset.abs() <= FURTHEST_OFFSET.into();
        call.graph.literal(v[index]).filter(is_allowed).map(|offset| offset as i32).ok_or_else(|| {
            Error::invalid(format!(
                "an offset of `at` must be written as a whole number from -{FURTHEST_OFFSET} to {FURTHEST_OFFSET}"
            ))
            .at_column(call.columns[index])
        })
    });
    let offset = [across?, down?];
    Ok(if offset == [0, 0] { v[0] } else { call.graph.insert(Node::At(v[0], offset)) })
}

/// The central difference in one direction.
fn slope(call: &mut Call, of: Id, [across, down]: [i32; 2]) -> Id {
    let [ahead, behind] = [1, -1].map(|way| call.graph.insert(Node::At(of, [way * across, way * down])));
    let rise = call.graph.subtract(ahead, behind);
    call.graph.scale(rise, 0.5 / call.scope.spacing)
}
