//! Turns the part of a graph that some outputs need into stages.
//!
//! Whatever has its neighbours read must be finished, in a plane, a stage earlier. Everything is worked
//! out as late as that allows, so few values are carried from stage to stage.

use std::collections::{HashMap, HashSet};

use super::graph::Node;
use super::uniforms::Uniforms;
use super::{Beyond, Graph, Id, Operand, Plan, Source, Stage, Step, Work};

pub struct Program {
    pub plan: Plan,
    /// What each input is.
    pub sources: Vec<Source>,
    pub uses_time: bool,
    pub uses_random: bool,
    /// How many cells away it looks.
    reach: u32,
    uniforms: Uniforms,
}

impl Program {
    /// A program that works out one output from whatever that reads.
    pub fn new(graph: &Graph, output: Id, beyond: Beyond) -> Self {
        Self::repeating(graph, &[], &[output], beyond)
    }

    /// A guarded program whose first inputs are `state`, so that it can be run again on its own `outputs`.
    pub fn repeating(graph: &Graph, state: &[Id], outputs: &[Id], beyond: Beyond) -> Self {
        let needed = graph.needed_by(&[state, outputs].concat());
        let mut stager = Stager::new(graph, &needed, outputs);
        let (inputs, last) = (stager.sources.len(), stager.stages.len() - 1);
        for &id in &needed {
            stager.place(id);
            for output in (0..outputs.len()).filter(|&output| outputs[output] == id) {
                let work = Work::Copy(stager.operand(id, last));
                stager.push(last, Step { work, plane: Some(inputs + output) }, 1);
            }
        }
        let Stager { stages, plane_count: planes, uniforms, sources, .. } = stager;
        let (outputs, repeats) = (outputs.len(), !state.is_empty());
        Self {
            plan: Plan {
                inputs,
                outputs,
                planes,
                uniforms: uniforms.len(),
                stages,
                beyond,
                is_guarded: repeats,
                repeats,
            },
            sources,
            uses_time: needed.iter().any(|&id| graph.node(id) == Node::Time),
            uses_random: needed.iter().any(|&id| matches!(graph.node(id), Node::Random(_))),
            reach: needed.iter().map(|&id| graph.facts(id).reach).max().unwrap_or(0),
            uniforms: Uniforms::new(graph, &uniforms),
        }
    }

    /// The same program, with outputs that are kept finite.
    pub fn guarded(mut self) -> Self {
        self.plan.is_guarded = true;
        self
    }

    /// About how many additions one run on a grid is worth. Cells are worked on in runs, and those within
    /// reach beyond the grid may be too, so a thin grid costs more than its cells.
    pub fn work(&self, [columns, rows]: [u32; 2]) -> u64 {
        u64::from(columns.max(64)) * (u64::from(rows) + u64::from(self.reach)) * self.plan.cost()
    }

    /// The values of the plan's uniform operands.
    pub fn uniforms(&self, variables: &[f64], time: f64) -> Vec<f32> {
        self.uniforms.evaluate(variables, time)
    }
}

struct Stager<'a> {
    graph: &'a Graph,
    stages: Vec<Stage>,
    /// How many stages before the last each node is first needed.
    leads: HashMap<Id, usize>,
    /// Those whose neighbours are read.
    spread: HashSet<Id>,
    planes: HashMap<Id, usize>,
    plane_count: usize,
    /// The stage and the step in which a node is worked out.
    steps: HashMap<Id, (usize, usize)>,
    uniforms: Vec<Id>,
    sources: Vec<Source>,
}

impl<'a> Stager<'a> {
    fn new(graph: &'a Graph, needed: &[Id], outputs: &[Id]) -> Self {
        let (mut planes, mut sources) = (HashMap::new(), Vec::new());
        for &id in needed {
            if let Node::Input(source) = graph.node(id) {
                planes.insert(id, sources.len());
                sources.push(graph.sources[source].clone());
            }
        }
        let (mut leads, mut spread) = (HashMap::<Id, usize>::new(), HashSet::new());
        for &id in needed.iter().rev() {
            let (lead, node) = (*leads.entry(id).or_default(), graph.node(id));
            for operand in node.operands().filter(|operand| !planes.contains_key(operand)) {
                let is_spread = matches!(node, Node::At(..) | Node::Laplace(_));
                spread.extend(is_spread.then_some(operand));
                let known = leads.entry(operand).or_default();
                *known = (*known).max(lead + usize::from(is_spread));
            }
        }
        let stages = vec![Stage::default(); 1 + leads.values().max().unwrap_or(&0)];
        let (plane_count, (steps, uniforms)) = (sources.len() + outputs.len(), Default::default());
        Self { graph, stages, leads, spread, planes, plane_count, steps, uniforms, sources }
    }

    /// Adds the step that works a node out, unless it can be read as it is.
    fn place(&mut self, id: Id) {
        let (stage, node) = (self.stages.len() - 1 - self.leads[&id], self.graph.node(id));
        let is_operand = self.graph.facts(id).is_uniform
            || matches!(node, Node::Column | Node::Row | Node::Input(_) | Node::At(..));
        if is_operand && !self.spread.contains(&id) {
            return;
        }
        let mut operand = |id| self.operand(id, stage);
        let work = match node {
            Node::Random(number) => Work::Random(number),
            Node::Noise(x, y) => Work::Noise(operand(x), operand(y)),
            Node::Unary(operator, a) if !is_operand => Work::Unary(operator, operand(a)),
            Node::Binary(operator, a, b) if !is_operand => Work::Binary(operator, operand(a), operand(b)),
            Node::Select(holds, a, b) if !is_operand => Work::Select(operand(holds), operand(a), operand(b)),
            Node::Laplace(of) => Work::Laplace(self.plane(of)),
            _ => Work::Copy(operand(id)),
        };
        self.steps.insert(id, (stage, self.stages[stage].steps.len()));
        self.push(stage, Step { work, plane: None }, node.cost().max(1));
    }

    fn push(&mut self, stage: usize, step: Step, cost: u32) {
        let is_near = |operand: &Operand| matches!(operand, Operand::Plane(_, offset) if *offset != [0, 0]);
        let neighbours = if cost > 1 { 0 } else { step.work.operands().into_iter().filter(is_near).count() };
        self.stages[stage].steps.push(step);
        self.stages[stage].cost += cost + neighbours as u32;
    }

    /// How a step of this stage reads a node.
    fn operand(&mut self, id: Id, stage: usize) -> Operand {
        match (self.graph.node(id), self.steps.get(&id)) {
            _ if self.graph.facts(id).is_uniform => {
                Operand::Uniform(self.uniforms.iter().position(|known| *known == id).unwrap_or_else(|| {
                    self.uniforms.push(id);
                    self.uniforms.len() - 1
                }))
            }
            (Node::Column, _) => Operand::Column,
            (Node::Row, _) => Operand::Row,
            (Node::At(of, offset), _) => Operand::Plane(self.plane(of), offset),
            (_, Some(&(own, step))) if own == stage => Operand::Step(step),
            _ => Operand::Plane(self.plane(id), [0, 0]),
        }
    }

    /// The plane of an input, or of a node from an earlier stage, which is then written to one.
    fn plane(&mut self, id: Id) -> usize {
        *self.planes.entry(id).or_insert_with(|| {
            let (stage, step) = self.steps[&id];
            self.stages[stage].steps[step].plane = Some(self.plane_count);
            self.plane_count += 1;
            self.plane_count - 1
        })
    }
}
