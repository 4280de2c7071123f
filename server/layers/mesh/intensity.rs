//! The field `intensity`: a running mean of the squared heights, taken after each tick.

use crate::base::Result;
use crate::compute::kernels::formula::{Given, Window};
use crate::compute::{Evaluator, Field, Fitted, Workspace};
use crate::expression::{self, Beyond, Graph, Program, Scope, Source};

/// It stays short of overflow, and of slow denormal numbers.
const FORMULA: &str = "(if mean < 1e-30 then 0 else mean * (1 - share)) + min(height * height, 1e30) * share";
const HEIGHT: &str = "height";
/// After so many of its spans, the mean of a mesh at rest has come to rest too.
const SPANS_TO_SETTLE: f64 = 18.0;

pub struct Averager {
    evaluator: Evaluator,
    /// Seconds since the heights last moved.
    still_for: f64,
}

impl Averager {
    /// The mean, the next one, and a copy to draw or to save.
    pub const FIELDS: u64 = 3;

    pub fn new(workspace: &Workspace) -> Result<Self> {
        let mut graph = Graph::default();
        let mut scope = Scope::of_luau(&mut graph);
        for name in [HEIGHT, "mean"] {
            scope.define(name, graph.input(Source::Own(name.into())));
        }
        scope.define("share", graph.variable(0));
        let root = expression::parse(FORMULA, &scope, &mut graph)?.root;
        Ok(Self {
            evaluator: Evaluator::new(workspace, Program::new(&graph, root, Beyond::Free))?,
            still_for: 0.0,
        })
    }

    /// Takes in the heights after a tick, for a mean over `span` seconds.
    pub fn add(&mut self, mean: &mut Field, height: &Field, span: f64, tick_rate: f64) {
        let program = &self.evaluator.program;
        let is_height = |source: &Source| matches!(source, Source::Own(name) if name == HEIGHT);
        let inputs = program
            .sources
            .iter()
            .map(|source| Fitted::Lent(if is_height(source) { height } else { &*mean }));
        let uniforms = program.uniforms(&[-(-1.0 / (span * tick_rate)).exp_m1()], 0.0);
        let (inputs, given) = (inputs.collect::<Vec<_>>(), Given { uniforms, ..Given::default() });
        if let Ok(next) = self.evaluator.evaluate(Window::whole(height.size()), &inputs, &given, None) {
            *mean = next;
        }
    }

    /// Whether the mean may still have changed over these seconds.
    pub fn has_moved(&mut self, heights_moved: bool, seconds: f64, span: f64) -> bool {
        let was_moving = heights_moved || self.still_for < SPANS_TO_SETTLE * span;
        self.still_for = if heights_moved { 0.0 } else { self.still_for + seconds };
        was_moving
    }
}
