//! The parameters of a mesh layer, and the arguments of its actions.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::placement::At;
use crate::base::declare::Color;
use crate::base::{Object, names};
use crate::compute::kernels::wave::{Edges, Equation, Feedback};
use crate::render::{Camera, HeightView, View};

/// World units per unit of height at a `relief` of 1: the default sine then makes slopes of about 40°.
const RISE: f32 = 0.15;
/// On a grid with more nodes a side than this, heights shrink with the cells, which keeps those slopes.
const RISE_GRID: f32 = 100.0;

/// A grid of masses on springs, held and pushed by effects: a ripple tank.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// Columns and rows of nodes. Changing it restarts the layer.
    #[default([100, 100])]
    #[schemars(inner(range(min = 1)))]
    pub grid: [u32; 2],
    /// Of the springs between neighbours. Waves cross √(stiffness / mass) cells a second.
    #[default = 1600.0]
    #[schemars(range(min = 0), extend("x-slider" = [100, 6400]))]
    pub stiffness: f64,
    /// Of each node.
    #[default = 1.0]
    #[schemars(range(min = 1e-9, max = 1e12), extend("x-slider" = [0.25, 8]))]
    pub mass: f64,
    /// How fast motion dies away, per second.
    #[default = 0.5]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 5]))]
    pub damping: f64,
    /// The stiffness of the hidden spring that ties each node to the rest plane.
    #[default = 0.1]
    #[schemars(range(min = 0), extend("x-slider" = [0, 100]))]
    pub anchor: f64,
    /// What effects see as `p.gravity`. The mesh itself is weightless.
    #[default = 9.81]
    #[schemars(range(min = -1e9, max = 1e9), extend("x-slider" = [0, 30]))]
    pub gravity: f64,
    /// What a wave does at the border: `fixed` and `free` reflect it, `wrap` brings it in at the
    /// other side, and `absorb` lets it leave.
    #[default(Edges::Fixed)]
    pub edges: Edges,
    /// What holds and pushes the nodes. One that keeps its `id`, or is unchanged, keeps its time.
    pub effects: Vec<Effect>,
    /// Seconds over which the field `intensity` is averaged. With 0 it is off, unless it is shown.
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 10]))]
    pub averaging: f64,
    /// The field that is drawn.
    pub show: Show,
    /// `surface` is lit and coloured by height, `wire` shows the springs, and `map` looks from above.
    pub view: View,
    /// Where `surface` and `wire` are seen from.
    pub camera: Camera,
    /// How tall heights are drawn.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 3]))]
    pub relief: f64,
    /// How strongly heights are coloured.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 5]))]
    pub contrast: f64,
    /// The colours of troughs, of the rest plane and of crests. By default each view has its own.
    pub colors: Option<[Color; 3]>,
    /// Whether sources, weights and walls are marked.
    #[default = true]
    pub marks: bool,
    /// The distance between nodes, for the ruler and the scale bar. It changes no physics.
    #[default = 1.0]
    #[schemars(range(max = 1e15), extend("exclusiveMinimum" = 0))]
    pub cell_size: f64,
    /// What `cell_size` is measured in, such as `cm`.
    #[schemars(length(max = 16))]
    pub unit: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Show {
    #[default]
    Height,
    Intensity,
}

impl Params {
    /// The seconds that `intensity` is averaged over, unless it is off.
    pub fn averaging(&self) -> Option<f64> {
        Some(self.averaging)
            .filter(|seconds| *seconds > 0.0)
            .or((self.show == Show::Intensity).then_some(1.0))
    }

    /// World units per unit of small height.
    pub fn rise(&self) -> f32 {
        RISE * self.relief as f32 * (RISE_GRID / self.grid[0].max(self.grid[1]) as f32).min(1.0)
    }

    pub fn height_view(&self, scene: [u32; 2]) -> HeightView {
        self.view.of_sheet(self.grid, scene, self.camera, self.rise())
    }

    pub fn equation(&self) -> Equation {
        Equation {
            stiffness: self.stiffness / self.mass,
            anchor: self.anchor / self.mass,
            damping: self.damping,
            edges: self.edges,
            feedback: Feedback::default(),
        }
    }
}

/// An effect that holds or pushes nodes. Its further keys are the parameters of its type.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Effect {
    /// A number is given if it has none.
    pub id: Option<Id>,
    /// The name of an effect: one in `/v1/effects`, or one that the scene's script defines.
    #[serde(rename = "type")]
    #[schemars(extend("format" = "effect"))]
    pub kind: String,
    pub at: At,
    #[serde(flatten)]
    pub values: Object,
}

/// What tells an effect from the others on its mesh.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Id {
    Number(#[schemars(range(max = 1e15))] u64),
    Name(#[schemars(pattern(names::PATTERN))] String),
}

impl Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Name(name) => name.fmt(formatter),
        }
    }
}

/// Changes an effect, which keeps its time. Further keys are its parameters; null restores a default.
#[derive(Deserialize, JsonSchema)]
pub struct SetEffectArgs {
    pub id: Id,
    /// Another type starts from its own defaults.
    #[serde(rename = "type")]
    #[schemars(extend("format" = "effect"))]
    pub kind: Option<String>,
    pub at: Option<At>,
    #[serde(flatten)]
    pub values: Object,
}

/// Takes an effect off the mesh, and frees its nodes.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveEffectArgs {
    pub id: Id,
}

/// Sets an effect's own `t` back to 0, as if it had just been added.
#[derive(Deserialize, JsonSchema)]
pub struct RestartEffectArgs {
    pub id: Id,
}

/// Lifts a node and lets it go.
#[derive(Deserialize, JsonSchema)]
pub struct PokeArgs {
    /// `[column, row]`.
    pub cell: [f64; 2],
    /// How far it is lifted; a negative amount presses it down.
    #[serde(default = "one")]
    #[schemars(range(min = -1e9, max = 1e9), extend("x-slider" = [-4, 4]))]
    pub amount: f64,
    /// Nodes nearer than this many cells follow it, in a smooth bump.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1e5), extend("x-slider" = [0, 20]))]
    pub radius: f64,
}

fn one() -> f64 {
    1.0
}
