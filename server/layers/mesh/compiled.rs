//! An `equation` effect that runs as a kernel, since that changes only its rounding.

use std::collections::BTreeSet;

use super::params::Params;
use super::placement::Block;
use crate::base::Grid;
use crate::compute::kernels::drive::Span;
use crate::compute::kernels::formula::{Given, Window};
use crate::compute::{Evaluator, Field, Fitted, Patch};
use crate::expression::{self, Beyond, Graph, Program, Scope, Source};
use crate::layers::Env;
use crate::layers::effect::Prepared;

/// Lua is as quick for fewer nodes than this, unless they have to be read back from a device.
const FEWEST_NODES: u64 = 16;
/// A kernel works on the rectangle around the nodes, which may have this many cells for each of them.
const MOST_CELLS_PER_NODE: u64 = 4096;
/// The variables of its program.
const GRAVITY: usize = 0;
const SUBSTEPS_PER_SECOND: usize = 1;
const HEIGHT: &str = "height";

pub struct Compiled {
    pub patch: Patch,
    /// Whether its values are looked at before they are applied. That waits for a device, which
    /// otherwise leaves out the nodes at fault and says so later.
    pub is_checked: bool,
    /// The group that each of the patch's gains is for.
    groups: Vec<u32>,
    gravity: f64,
}

/// The heights that effects see, and those one substep before.
#[derive(Clone, Copy)]
pub struct Motion<'a> {
    pub heights: [&'a Field; 2],
    /// The length of a substep.
    pub dt: f64,
}

impl Compiled {
    /// `None` for whatever is better left to Lua, or only Lua can do.
    pub fn new(prepared: &Prepared, blocks: &[Block], params: &Params, env: &Env) -> Option<Self> {
        let formula = prepared
            .expression
            .as_ref()
            .filter(|_| prepared.behavior.per_node && !prepared.behavior.is_material())?;
        let (nodes, Block { first: origin, size }) =
            (blocks.iter().map(Block::count).sum::<u64>(), Block::around(blocks)?);
        if (nodes < FEWEST_NODES && !prepared.behavior.senses)
            || Grid::cells(size) as u64 > MOST_CELLS_PER_NODE * nodes
        {
            return None;
        }
        let mut graph = Graph::default();
        let [height, previous] = [HEIGHT, "previous"].map(|name| graph.input(Source::Own(name.into())));
        let (rise, rate) = (graph.subtract(height, previous), graph.variable(SUBSTEPS_PER_SECOND));
        let ([x, y], mut scope) = (graph.cell(), Scope::of_luau(&mut graph));
        let (t, v, gravity) = (graph.time(), graph.multiply(rise, rate), graph.variable(GRAVITY));
        for (name, id) in [("t", t), ("x", x), ("y", y), ("h", height), ("v", v), ("p.gravity", gravity)] {
            scope.define(name, id);
        }
        let root = expression::parse(formula, &scope, &mut graph).ok()?.root;
        let program = Program::new(&graph, root, Beyond::Free);
        Evaluator::check_work(&program, size, params.equation().substeps(env.tick_rate, 0)).ok()?;
        let patch = Patch::new(&env.workspace, program, Window { origin, size }).ok()?;
        Some(Self { patch, is_checked: true, groups: Vec::new(), gravity: params.gravity })
    }

    /// Takes the spans of its nodes, in which each `drive` is a group. With a `grid`, it carries on beyond that.
    pub fn set_spans(&mut self, mut spans: Vec<Span>, grid: Option<[u32; 2]>) {
        self.groups = spans.iter().map(|span| span.drive).collect::<BTreeSet<_>>().into_iter().collect();
        for span in &mut spans {
            span.drive = self.groups.partition_point(|&group| group < span.drive) as u32;
        }
        let border = grid.map(|grid| Span::on_border(&spans, grid)).unwrap_or_default();
        self.patch.set_spans(spans, border);
    }

    pub fn set_gains(&mut self, gain_of_group: impl Fn(u32) -> f32) {
        self.patch.set_gains(self.groups.iter().copied().map(gain_of_group).collect());
    }

    /// Works out its nodes' values for `t` seconds after it was added. Gives a node that is found at
    /// fault, and its value.
    pub fn evaluate(&mut self, t: f64, motion: &Motion) -> Option<([u32; 2], f32)> {
        let program = self.patch.program();
        let is_previous = |source: &Source| !matches!(source, Source::Own(name) if name == HEIGHT);
        let inputs = program
            .sources
            .iter()
            .map(|source| Fitted::Lent(motion.heights[usize::from(is_previous(source))]));
        let (inputs, uniforms) =
            (inputs.collect::<Vec<_>>(), program.uniforms(&[self.gravity, 1.0 / motion.dt], t));
        self.patch.evaluate(&inputs, Given { uniforms, ..Given::default() });
        self.is_checked.then(|| self.patch.find_fault()).flatten()
    }
}
