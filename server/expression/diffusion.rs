//! Brings a step of reaction and diffusion into one form, which the native kernel runs as a single instruction.

use super::graph::Node;
use super::{Binary, Graph, Id};

/// How deep in a sum terms are looked for.
const DEEPEST: u32 = 8;

/// A part of a rate, and the uniform that it is multiplied by.
#[derive(Clone, Copy)]
struct Term {
    factor: Id,
    of: Id,
}

impl Graph {
    /// `field + dt · rate` as `field + (a · laplace(field) + (b · reaction + (c · field + d)))`, with uniform
    /// factors. `None` unless the rate has both the Laplacian and a reaction.
    pub fn diffusion_step(&mut self, field: Id, rate: Id, dt: Id) -> Option<Id> {
        let laplace = self.insert(Node::Laplace(field));
        let [zero, one] = [0.0, 1.0].map(|value| self.number(value));
        let terms = self.terms(Term { factor: one, of: rate }, [field, laplace], DEEPEST);
        let ([mut spread, mut own, mut constant], mut others) = ([zero; 3], Vec::new());
        for &term in &terms {
            match term.of {
                of if of == laplace => spread = self.add(spread, term.factor),
                of if of == field => own = self.add(own, term.factor),
                of if self.facts(of).is_uniform => constant = self.add_term(constant, term),
                _ => others.push(term),
            }
        }
        let (first, rest) = others.split_first().filter(|_| terms.iter().any(|term| term.of == laplace))?;
        let mut reaction = *first;
        for &term in rest {
            let sum = self.multiply(reaction.factor, reaction.of);
            reaction = Term { factor: one, of: self.add_term(sum, term) };
        }
        let mut change = self.multiply(dt, constant);
        for (factor, of) in [(own, field), (reaction.factor, reaction.of), (spread, laplace)] {
            let factor = self.multiply(dt, factor);
            let part = self.multiply(factor, of);
            change = self.add(part, change);
        }
        Some(self.add(field, change))
    }

    /// Takes a term apart, but only as far as that brings out one of those that are `wanted`.
    fn terms(&mut self, whole: Term, wanted: [Id; 2], depth: u32) -> Vec<Term> {
        let Term { factor, of } = whole;
        let parts = match self.node(of) {
            _ if depth == 0 || self.facts(of).is_uniform => Vec::new(),
            Node::Binary(Binary::Add, a, b) => vec![(factor, a), (factor, b)],
            Node::Binary(Binary::Subtract, a, b) => vec![(factor, a), (self.scale(factor, -1.0), b)],
            Node::Binary(Binary::Multiply, by, a) | Node::Binary(Binary::Multiply, a, by)
                if self.facts(by).is_uniform =>
            {
                vec![(self.multiply(factor, by), a)]
            }
            Node::Binary(Binary::Divide, a, by) if self.facts(by).is_uniform => {
                vec![(self.binary(Binary::Divide, factor, by), a)]
            }
            _ => Vec::new(),
        };
        let terms: Vec<_> = parts
            .into_iter()
            .flat_map(|(factor, of)| self.terms(Term { factor, of }, wanted, depth - 1))
            .collect();
        if terms.iter().any(|term| wanted.contains(&term.of)) { terms } else { vec![whole] }
    }

    fn add_term(&mut self, sum: Id, Term { factor, of }: Term) -> Id {
        let part = self.multiply(factor, of);
        self.add(sum, part)
    }
}
