//! Joins steps that the machine can do at once. All but a step of diffusion round exactly as the formula does.

use super::tape::Number;
use crate::expression::{Binary, Operand, Plan, Stage, Work};

/// A step after fusing.
#[derive(Clone, Copy)]
pub enum Fused {
    Plain(Work),
    /// The sum of two operands, each times a number.
    Blend([(Operand, Number); 2]),
    /// Likewise, of an operand and the Laplacian of a plane.
    BlendLaplace((Operand, Number), (usize, Number)),
    /// A guarded output that is a step of diffusion in a plane, with its reaction and its factors.
    Diffuse(usize, Operand, [Number; 4]),
    /// It has become part of a later one.
    Gone,
}

/// Makes a product with a uniform, and a Laplacian, part of the sum or difference that is its only use.
pub fn fuse(plan: &Plan, stage: &Stage, uses: &[usize]) -> Vec<Fused> {
    let mut fused: Vec<_> = stage.steps.iter().map(|step| Fused::Plain(step.work)).collect();
    let only_here = |operand| match operand {
        Operand::Step(step) if uses[step] == 1 && stage.steps[step].plane.is_none() => {
            Some((step, stage.steps[step].work))
        }
        _ => None,
    };
    let scaled = |term| match only_here(term) {
        Some((
            _,
            Work::Binary(Binary::Multiply, Operand::Uniform(factor), of)
            | Work::Binary(Binary::Multiply, of, Operand::Uniform(factor)),
        )) => (of, Number::uniform(factor)),
        _ => (term, Number::ONE),
    };
    for (index, step) in stage.steps.iter().enumerate() {
        let is_settled = plan.is_guarded && step.plane.is_some_and(|plane| plan.output(plane).is_some());
        if is_settled && let Some((whole, parts)) = diffusion(step.work, only_here) {
            fused[index] = whole;
            parts.into_iter().for_each(|part| fused[part] = Fused::Gone);
        }
    }
    for index in 0..fused.len() {
        let Fused::Plain(Work::Binary(operator @ (Binary::Add | Binary::Subtract), a, b)) = fused[index]
        else {
            continue;
        };
        let [first, mut second] = [a, b].map(scaled);
        let is_shared = |(of, _)| matches!(of, Operand::Uniform(_) | Operand::Row);
        if is_shared(first) || is_shared(second) || [first.0, second.0] == [a, b] {
            continue;
        }
        for (term, (of, _)) in [(a, first), (b, second)] {
            if let Some((product, _)) = only_here(term).filter(|_| of != term) {
                fused[product] = Fused::Gone;
            }
        }
        if operator == Binary::Subtract {
            second.1 = second.1.negated();
        }
        fused[index] = Fused::Blend([first, second]);
        // A Laplacian that comes first would have to be kept while the second term is worked out.
        if let (Some((laplace, Work::Laplace(plane))), Operand::Step(_)) = (only_here(first.0), second.0) {
            (fused[laplace], fused[index]) = (Fused::Gone, Fused::BlendLaplace(second, (plane, first.1)));
        }
    }
    fused
}

/// The copy of a result in the form that `Graph::diffusion_step` gives, and the steps that it is made of.
fn diffusion(
    work: Work,
    only_here: impl Fn(Operand) -> Option<(usize, Work)>,
) -> Option<(Fused, Vec<usize>)> {
    let Work::Copy(result) = work else { return None };
    let mut parts = Vec::new();
    let mut open = |operand| only_here(operand).inspect(|(step, _)| parts.push(*step)).map(|(_, work)| work);
    let Work::Binary(Binary::Add, field @ Operand::Plane(plane, [0, 0]), mut rest) = open(result)? else {
        return None;
    };
    let mut next_term = || {
        let Work::Binary(Binary::Add, term, after) = open(rest)? else { return None };
        let Work::Binary(Binary::Multiply, Operand::Uniform(factor), of) = open(term)? else { return None };
        rest = after;
        Some((factor, of))
    };
    let [(spread, laplace), (strength, reaction), (own, cell)] = [next_term()?, next_term()?, next_term()?];
    let Operand::Uniform(constant) = rest else { return None };
    let whole = Fused::Diffuse(plane, reaction, [spread, strength, own, constant].map(Number::uniform));
    (cell == field && open(laplace)? == Work::Laplace(plane)).then_some((whole, parts))
}
