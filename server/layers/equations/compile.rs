//! Checks a layer's formulas, and compiles them.
//!
//! Every program has the same variables: the constants, then `dt`, then the two ends of `range`.

use std::cell::RefCell;

use super::methods;
use super::params::Params;
use crate::base::{Error, Limits, Result, limits};
use crate::compute::{Evaluator, Field, Stepper};
use crate::expression::{self, Formula, Graph, Id, Program, Source};
use crate::layers::formulas::FormulaContext;
use crate::layers::{Env, Needs, Origin};

#[derive(Default)]
pub struct Programs {
    /// The fields: first those with a `rate`, then those with a `next`, then the rest.
    pub names: Vec<String>,
    /// Each with the index of its field, and after those of the fields that it reads.
    pub starts: Vec<(usize, Evaluator)>,
    /// It advances the fields that have a `rate` or a `next`.
    pub step: Option<Stepper>,
    /// With a `range`, it gives −1 to 1 across that.
    pub show: Option<RefCell<Evaluator>>,
}

impl Params {
    pub fn context(&self, time: f64) -> FormulaContext {
        let constants = self.constants.clone().into_iter().collect();
        FormulaContext { beyond: self.edges, spacing: self.cell_size, constants, time }
    }

    pub fn variables(&self) -> Vec<f64> {
        self.constants.values().copied().chain([self.dt]).chain(self.range.unwrap_or_default()).collect()
    }
}

/// All of a layer's formulas in one graph, with its fields in the order of [`Programs::names`].
struct Formulas {
    graph: Graph,
    needs: Needs,
    names: Vec<String>,
    starts: Vec<Id>,
    rates: Vec<Id>,
    nexts: Vec<Id>,
    show: Option<Id>,
}

pub fn compile(params: &Params, env: &Env) -> Result<(Needs, Programs)> {
    check(params)?;
    let mut formulas = Formulas::read(params, env)?;
    let compiled = |program: Program, times| {
        Evaluator::check_work(&program, params.grid, times).map_err(|error| error.at("grid"))?;
        Evaluator::new(&env.workspace, program)
    };
    let step = formulas.step(params).map(|step| compiled(step, params.steps)).transpose()?;
    let show = formulas.show(params).map(|show| compiled(show, 1)).transpose()?;
    let starts = formulas.starts(params).into_iter().map(|(index, start)| Ok((index, compiled(start, 1)?)));
    let starts = starts.collect::<Result<Vec<_>>>()?;

    let (Formulas { mut needs, names, .. }, bytes) =
        (formulas, |evaluator: &Evaluator| evaluator.bytes(params.grid));
    // Each field and a copy to save or compare, what is read from elsewhere, and two more to draw.
    let fields = 2 * names.len() + needs.links.len() + needs.pictures.len() + 2;
    needs.bytes = fields as u64 * Field::bytes(params.grid)
        + step.iter().chain(&show).map(bytes).sum::<u64>()
        + starts.iter().map(|(_, start)| bytes(start)).max().unwrap_or(0);
    Ok((needs, Programs { names, starts, step: step.map(Stepper::new), show: show.map(RefCell::new) }))
}

impl Formulas {
    fn read(params: &Params, env: &Env) -> Result<Self> {
        let mut rules: Vec<_> = params.fields.iter().collect();
        rules.sort_by_key(|(_, rule)| (rule.rate.is_none(), rule.next.is_none()));
        let (mut graph, mut needs, fields) =
            (Graph::default(), Needs::default(), params.fields.keys().map(String::as_str));
        let scope = params.context(0.0).scope(&mut graph, env.name, params.grid, fields);
        let mut read = |path: &[&str], formula: &Formula| {
            let origin = Origin::new(path);
            let parsed = origin.parse(formula, &scope, &mut graph)?;
            for mention in parsed.mentions {
                needs.read(origin.at_column(Some(mention.column)), mention.source);
            }
            Ok::<_, Error>(parsed.root)
        };
        let (mut starts, mut rates, mut nexts) = (Vec::new(), Vec::new(), Vec::new());
        for (name, rule) in &rules {
            let mut read = |key, formula| read(&["fields", name, key], formula);
            starts.push(read("start", &rule.start)?);
            rates.extend(rule.rate.as_ref().map(|rate| read("rate", rate)).transpose()?);
            nexts.extend(rule.next.as_ref().map(|next| read("next", next)).transpose()?);
        }
        let first_field = params.fields.keys().next().map(|name| Formula::from(name.as_str()));
        let show = params.show.clone().or(first_field).map(|show| read(&["show"], &show)).transpose()?;
        let names = rules.into_iter().map(|(name, _)| name.clone()).collect();
        Ok(Self { graph, needs, names, starts, rates, nexts, show })
    }

    fn step(&mut self, params: &Params) -> Option<Program> {
        let Self { graph, names, rates, nexts, .. } = self;
        let moving = names[..rates.len() + nexts.len()].iter();
        let state: Vec<_> = moving.map(|name| graph.input(Source::Own(name.clone()))).collect();
        let dt = graph.variable(params.constants.len());
        let mut outputs = methods::step(graph, params.method, &state[..rates.len()], rates, dt);
        outputs.extend(&*nexts);
        (!state.is_empty()).then(|| Program::repeating(graph, &state, &outputs, params.edges))
    }

    fn show(&mut self, params: &Params) -> Option<Program> {
        let [low, high] = [1, 2].map(|index| self.graph.variable(params.constants.len() + index));
        let shown =
            if params.range.is_some() { self.graph.across(self.show?, low, high) } else { self.show? };
        Some(Program::new(&self.graph, shown, params.edges).guarded())
    }

    /// Each after those of the fields that it reads. In a circle, the first reads the others as 0.
    fn starts(&self, params: &Params) -> Vec<(usize, Program)> {
        let program = |&start| Program::new(&self.graph, start, params.edges).guarded();
        let (mut waiting, mut ordered): (Vec<_>, _) =
            (self.starts.iter().map(program).enumerate().collect(), Vec::new());
        while !waiting.is_empty() {
            let is_ready = |(index, start): &(usize, Program)| {
                let mut others = waiting.iter().filter(|(other, _)| other != index);
                others.all(|(other, _)| !start.sources.contains(&Source::Own(self.names[*other].clone())))
            };
            ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
        }
        ordered
    }
}

/// All that can be refused without reading a formula.
fn check(params: &Params) -> Result<()> {
    let limits = limits();
    limits.check_size("`grid`", params.grid.map(u64::from)).map_err(|error| error.at("grid"))?;
    Limits::check("`steps`", params.steps, limits.substeps, "--max-substeps")
        .map_err(|error| error.at("steps"))?;
    Limits::check("the number of `fields`", params.fields.len(), limits.fields as usize, "--max-fields")
        .map_err(|error| error.at("fields"))?;
    Limits::check("the number of `constants`", params.constants.len(), limits.constants, "--max-constants")
        .map_err(|error| error.at("constants"))?;
    if params.range.is_some_and(|[low, high]| low == high) {
        return Err(Error::invalid("the two ends of `range` must differ").at("range"));
    }
    for name in params.constants.keys() {
        let refused = |error: Error| error.within("`constants`").at(name).at("constants");
        expression::check_name(name).map_err(refused)?;
        if params.fields.contains_key(name) {
            return Err(refused(Error::invalid(format!("`{name}` is the name of a field too"))));
        }
    }
    for (name, rule) in &params.fields {
        let refused = |error: Error| error.within("`fields`").at(name).at("fields");
        expression::check_name(name).map_err(refused)?;
        if rule.rate.is_some() && rule.next.is_some() {
            return Err(refused(Error::invalid(format!(
                "`{name}` has both a `rate` and a `next`; set one to null"
            ))));
        }
    }
    Ok(())
}
