//! The parameters of a ripples layer, and the arguments of its actions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::compute::kernels::wave::Edges;

/// A simulated water surface that refracts and lights everything below it.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// Scene pixels per cell. Changing it restarts the layer.
    #[default = 2.0]
    #[schemars(range(min = 0.1, max = 8193), extend("x-slider" = [1, 8]))]
    pub cell_size: f64,
    /// `wave` solves the wave equation. In `deep` water long waves outrun short ones, so a drop makes a train
    /// of rings, and `speed` is that of a wave 16 cells long. `classic` is the averaging rule of old demos: one step a
    /// tick with fixed edges, ignoring `speed` and `medium`.
    pub rule: Rule,
    /// How fast waves travel, in pixels per second.
    #[default = 120.0]
    #[schemars(range(min = 0), extend("x-slider" = [10, 400]))]
    pub speed: f64,
    /// How fast motion dies away, per second.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 5]))]
    pub damping: f64,
    /// What a wave does at the border: `fixed` and `free` reflect it, `wrap` brings it in at the
    /// other side, and `absorb` lets it leave.
    #[default(Edges::Absorb)]
    pub edges: Edges,
    /// An asset that is white where the water is, fitted like `cover`. It fills the `mask` field.
    #[schemars(extend("format" = "picture"))]
    pub mask: Option<String>,
    /// A cell's height over its width: below 1, a lake seen from its shore. Changing it restarts the layer.
    #[default = 1.0]
    #[schemars(range(min = 0.01, max = 100), extend("x-slider" = [0.2, 1]))]
    pub squash: f64,
    /// How far slopes shift what is below.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 10), extend("x-slider" = [0, 3]))]
    pub refraction: f64,
    /// How much sky the slopes reflect.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 10), extend("x-slider" = [0, 3]))]
    pub reflection: f64,
    /// How brightly the sun glints.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 10), extend("x-slider" = [0, 3]))]
    pub glint: f64,
    /// How strongly the surface focuses light on the floor.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 10), extend("x-slider" = [0, 3]))]
    pub caustics: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    #[default]
    Wave,
    Classic,
    Deep,
}

/// Pushes the surface down at a point, with a rim that holds what was displaced.
#[derive(Deserialize, JsonSchema)]
pub struct DropArgs {
    /// In scene pixels.
    #[schemars(range(min = -1e9, max = 1e9))]
    pub x: f64,
    /// In scene pixels.
    #[schemars(range(min = -1e9, max = 1e9))]
    pub y: f64,
    #[serde(flatten)]
    pub dent: Dent,
}

/// Draws a furrow along a line. A line drawn in pieces leaves the same wake as one drawn whole.
#[derive(Deserialize, JsonSchema)]
pub struct StrokeArgs {
    /// `[x, y]` in scene pixels.
    #[schemars(inner(range(min = -1e9, max = 1e9)))]
    pub from: [f64; 2],
    /// `[x, y]` in scene pixels.
    #[schemars(inner(range(min = -1e9, max = 1e9)))]
    pub to: [f64; 2],
    #[serde(flatten)]
    pub dent: Dent,
}

#[derive(Clone, Copy, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Dent {
    /// In scene pixels; it is never less than two cells.
    #[default = 8.0]
    #[schemars(range(min = 0, max = 8193), extend("x-slider" = [2, 40]))]
    pub radius: f64,
    /// How deep it goes; a negative one raises the water.
    #[default = 1.0]
    #[schemars(range(min = -1e6, max = 1e6), extend("x-slider" = [0, 4]))]
    pub strength: f64,
}
