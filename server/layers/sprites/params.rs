//! The parameters of a sprites layer, and the arguments of its actions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::base::declare::Color;
use crate::render::FIGURES;

/// Pictures that move, turn and float.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// The name of the ripples layer that they float on.
    #[schemars(extend("format" = "layer"))]
    pub on: Option<String>,
    /// How darkly they shade what is below: by default 0.4 with `on`, and else 0.
    #[schemars(range(min = 0, max = 1))]
    pub shadow: Option<f64>,
    /// How far their shadows fall, in scene pixels.
    #[default = 12.0]
    #[schemars(range(min = 0, max = 8193), extend("x-slider" = [0, 60]))]
    pub shadow_distance: f64,
}

/// Adds a sprite over the others, and returns its `id`.
#[derive(Deserialize, JsonSchema)]
pub struct AddArgs {
    /// An asset, or one of the built-in pictures.
    #[schemars(extend("format" = "picture", "examples" = FIGURES))]
    pub source: String,
    #[serde(flatten)]
    pub stated: Stated,
}

/// Changes what is given of a sprite, and leaves the rest.
#[derive(Deserialize, JsonSchema)]
pub struct SetArgs {
    /// As `add_sprite` returned it.
    pub id: u32,
    /// An asset, or one of the built-in pictures.
    #[schemars(extend("format" = "picture", "examples" = FIGURES))]
    pub source: Option<String>,
    #[serde(flatten)]
    pub stated: Stated,
}

#[derive(Deserialize, JsonSchema)]
pub struct IdArgs {
    /// As `add_sprite` returned it.
    pub id: u32,
}

#[derive(Deserialize, JsonSchema)]
pub struct Stated {
    /// Its centre, in scene pixels; at first the middle of the scene.
    #[schemars(range(min = -1e9, max = 1e9))]
    pub x: Option<f64>,
    /// In scene pixels.
    #[schemars(range(min = -1e9, max = 1e9))]
    pub y: Option<f64>,
    /// Its longer side in scene pixels; at first 64.
    #[schemars(range(min = 0, max = 32768), extend("x-slider" = [8, 300]))]
    pub size: Option<f64>,
    /// In degrees clockwise. At 0 the built-in pictures face right.
    #[schemars(range(min = -1e7, max = 1e7), extend("x-slider" = [-180, 180]))]
    pub angle: Option<f64>,
    /// At first 1.
    #[schemars(range(min = 0, max = 1))]
    pub opacity: Option<f64>,
    /// Multiplies the picture; at first white.
    pub tint: Option<Color>,
    /// Which of a built-in picture's four looks it has.
    #[schemars(range(min = 0, max = 3))]
    pub variant: Option<u32>,
    /// Pixels per second to the right.
    #[schemars(range(min = -1e6, max = 1e6), extend("x-slider" = [-200, 200]))]
    pub vx: Option<f64>,
    /// Pixels per second down.
    #[schemars(range(min = -1e6, max = 1e6), extend("x-slider" = [-200, 200]))]
    pub vy: Option<f64>,
    /// Degrees per second.
    #[schemars(range(min = -1e6, max = 1e6), extend("x-slider" = [-180, 180]))]
    pub spin: Option<f64>,
    /// How fast `vx`, `vy` and `spin` die away, per second.
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 5]))]
    pub drag: Option<f64>,
    /// How readily it slides down the water's slope; at first 1.
    #[schemars(range(min = 0, max = 1000), extend("x-slider" = [0, 3]))]
    pub buoyancy: Option<f64>,
    /// How hard it presses the water as it moves. That also makes it heavy, so that it slides less.
    #[schemars(range(min = 0, max = 1000), extend("x-slider" = [0, 3]))]
    pub wake: Option<f64>,
}
