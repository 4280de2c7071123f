//! What can be done to an equations layer between ticks.

use serde_json::{Value, json};

use super::Equations;
use super::params::BrushArgs;
use crate::base::declare::Nothing;
use crate::base::{Error, Result, names};
use crate::compute::Evaluator;
use crate::compute::kernels::formula::{Given, Overflow};
use crate::expression::{self, Graph, Program, Scope, Source};
use crate::layers::action::Action;
use crate::layers::pointing::{LocateArgs, PickArgs};
use crate::layers::{Env, formulas};

const BRUSH: &str = "old + amount * max(1 - ((x - column)^2 + (y - row)^2) / radius^2, 0)^2";
const BRUSH_VARIABLES: [&str; 4] = ["column", "row", "radius", "amount"];

pub fn all() -> Vec<Action<Equations>> {
    vec![
        Action::new("reset", Equations::reset).described(
            "Gives every field its `start` again, sets `t` to 0, and runs a layer that has stopped.",
        ),
        Action::new("brush", Equations::brush),
        Action::new("pick", Equations::pick).only_reads(),
        Action::new("locate", Equations::locate).only_reads(),
    ]
}

impl Equations {
    fn reset(&mut self, _: Nothing, env: &Env) -> Result<()> {
        self.store.fields.iter_mut().for_each(|field| field.fill(0.0));
        self.guard.write(Overflow::default());
        (self.time, self.unstarted) = (0.0, self.store.names.iter().cloned().collect());
        self.start_fields(env);
        Ok(())
    }

    fn brush(&mut self, args: BrushArgs, env: &Env) -> Result<()> {
        let name = args.field.or_else(|| self.params.fields.keys().next().cloned());
        let name = name.ok_or_else(|| Error::invalid("the layer has no field to brush"))?;
        let unknown = || names::unknown("field", &name, self.params.fields.keys()).at("field");
        let index = self.store.index(&name).ok_or_else(unknown)?;
        let brush = match &mut self.brush {
            Some(brush) => brush,
            none => none.insert(Evaluator::new(&env.workspace, brush_program(&self.params)?)?),
        };
        brush.program.sources = vec![Source::Own(name)];

        let side = f64::from(self.params.grid[0].max(self.params.grid[1]));
        let radius = args.radius.unwrap_or(side / 20.0).max(1.0);
        let variables = [args.cell[0], args.cell[1], radius, args.amount.unwrap_or(1.0)];
        let given = Given {
            first_bit: index as u32,
            ..formulas::given(&brush.program, &variables, 0.0, (0, 0), env)
        };
        self.store.fields[index] = self.store.evaluate(brush, &given, Some(&mut self.guard), env)?;
        Ok(())
    }

    fn pick(&mut self, args: PickArgs, env: &Env) -> Result<Value> {
        let view = self.params.height_view(env.size);
        Ok(self.shown(env).map_or(json!({ "cell": null }), |shown| args.answer(&view, &shown)))
    }

    fn locate(&mut self, args: LocateArgs, env: &Env) -> Result<Value> {
        let (view, nowhere) = (self.params.height_view(env.size), vec![Value::Null; args.cells.len()]);
        Ok(self.shown(env).map_or(json!({ "points": nowhere }), |shown| args.answer(&view, &shown)))
    }
}

/// Its one input is whichever field is brushed.
fn brush_program(params: &super::Params) -> Result<Program> {
    let mut graph = Graph::default();
    let mut scope = Scope::of_layer(&mut graph, "", params.grid, 1.0, ["old"]);
    for (index, name) in BRUSH_VARIABLES.into_iter().enumerate() {
        scope.define(name, graph.variable(index));
    }
    let root = expression::parse(BRUSH, &scope, &mut graph)?.root;
    Ok(Program::new(&graph, root, params.edges).guarded())
}
