//! One small language for arithmetic on whole fields, written as Luau expressions.
//!
//! [`parse`] adds a formula to a [`Graph`], in which equal parts are one node. A [`Program`] is what is
//! left to run of that: the parts that are the same for every cell, and stages of work for each cell.
//! Running it is up to `compute`.

mod diffusion;
mod functions;
mod graph;
mod lexer;
mod operators;
mod parser;
mod phase;
mod plan;
mod program;
mod scope;
#[cfg(test)]
mod tests;
mod text;
mod uniforms;

pub use functions::FURTHEST_OFFSET;
pub use graph::{Graph, Id, Source};
pub use operators::{Binary, Unary};
pub use parser::{Mention, Parsed, parse};
pub use plan::{Beyond, Operand, Plan, Stage, Step, Work};
pub use program::Program;
pub use scope::{Scope, check_name};
pub use text::Formula;
