//! What any layer's formulas have in common: what they see, what they read, and the action `fill`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Env;
use crate::base::hash::hash2;
use crate::compute::kernels::formula::Given;
use crate::compute::{Field, FieldRef, Fitted, Workspace};
use crate::expression::{Beyond, Formula, Graph, Program, Scope, Source};
use crate::render::Picture;

/// Writes a formula's values to a field.
#[derive(Deserialize, JsonSchema)]
pub struct FillArgs {
    /// One that is writable.
    #[schemars(extend("format" = "field"))]
    pub field: String,
    /// A formula in `x`, `y`, `t`, the layer's fields and those of others.
    pub value: Formula,
    /// `set` replaces the field, as an import does. `add` adds to it, and leaves all other state as it is.
    #[serde(default)]
    pub mode: WriteMode,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WriteMode {
    #[default]
    Set,
    Add,
}

/// What a layer's formulas see of it, beside its fields.
pub struct FormulaContext {
    pub beyond: Beyond,
    /// The distance from one cell to the next.
    pub spacing: f64,
    /// They are the first variables, in this order.
    pub constants: Vec<(String, f64)>,
    pub time: f64,
}

impl FormulaContext {
    /// That of a layer with no constants, and with the scene's time.
    pub fn plain(beyond: Beyond, env: &Env) -> Self {
        Self { beyond, spacing: 1.0, constants: Vec::new(), time: env.time() }
    }

    pub fn scope<'a>(
        &self,
        graph: &mut Graph,
        layer: &str,
        size: [u32; 2],
        fields: impl IntoIterator<Item = &'a str>,
    ) -> Scope {
        let mut scope = Scope::of_layer(graph, layer, size, self.spacing, fields);
        for (index, (name, _)) in self.constants.iter().enumerate() {
            scope.define(name, graph.variable(index));
        }
        scope
    }

    pub fn variables(&self) -> Vec<f64> {
        self.constants.iter().map(|(_, value)| *value).collect()
    }
}

/// What one run is given at this `time`. Its `random` differs with the layer, the `tick` and the `step` of that.
pub fn given(program: &Program, variables: &[f64], time: f64, (tick, step): (u64, u32), env: &Env) -> Given {
    let tick = env.phase(tick);
    let chance = [tick as u32, (tick >> 32) as u32, step].into_iter().fold(env.own_seed(), hash2);
    Given { uniforms: program.uniforms(variables, time), seed: env.seed, chance, first_bit: 0 }
}

/// A program's inputs, each at this size. One that `find` lacks is 0, but links and pictures were checked.
pub fn inputs<'a>(
    workspace: &Workspace,
    sources: &[Source],
    size: [u32; 2],
    find: impl Fn(&Source) -> Option<FieldRef<'a>>,
) -> Vec<Fitted<'a>> {
    let zeros = || Fitted::Made(Field::filled(workspace, size, 0.0).into());
    sources.iter().map(|source| find(source).map_or_else(zeros, |field| field.fitted(size))).collect()
}

/// A picture's brightness, stretched over a grid.
pub fn brightness(workspace: &Workspace, picture: &Picture, size: [u32; 2]) -> Field {
    let whole = picture.size().map(|side| side as f32);
    Field::of(workspace, picture.brightness(size, [0, 1].map(|axis| whole[axis] / size[axis] as f32), whole))
}
