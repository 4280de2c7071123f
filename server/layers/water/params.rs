//! The parameters of a water layer: those of every mode, and each mode's own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::base::declare::Color;

/// Distorts everything below it by a formula.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Params {
    #[serde(flatten)]
    pub mode: Mode,
    /// What shows where the formula reaches past the border: the border's own colour (`clamp`), a
    /// mirror image, or the other side (`wrap`).
    #[serde(default)]
    pub edges: Edges,
    /// An asset that is white where the water is, fitted like `cover`. Grey weakens the effect.
    #[serde(default)]
    #[schemars(extend("format" = "picture"))]
    pub mask: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "mode", rename_all = "snake_case")]
pub enum Mode {
    /// Stretches and squeezes the picture along each axis.
    Swirl(Swirl),
    /// Rings about a centre, which can be lit.
    Radial(Radial),
    /// Refraction through a sliding normal map.
    NormalMap(NormalMap),
    /// A grid whose vertices sway in the plane of the picture.
    Waves(Waves),
    /// A grid whose vertices move toward and away from the eye, like a flag.
    Waves3d(Waves3d),
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edges {
    #[default]
    Clamp,
    Mirror,
    Wrap,
}

#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Swirl {
    /// Radians per second, as one number or `[u, v]`.
    #[default(PerAxis::Both(1.0))]
    #[schemars(extend("x-slider" = [-10, 10]))]
    pub speed: PerAxis<1000>,
    /// Radians across the scene, as one number or `[u, v]`.
    #[default(PerAxis::Both(10.0))]
    #[schemars(extend("x-slider" = [0, 60]))]
    pub frequency: PerAxis<10_000>,
    /// The greatest shift as a share of the scene, as one number or `[u, v]`.
    #[default(PerAxis::Both(0.01))]
    #[schemars(extend("x-slider" = [0, 0.1]))]
    pub amplitude: PerAxis<10>,
}

#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Radial {
    /// Radians per second. The rings travel inward; a negative speed sends them out.
    #[default = 4.0]
    #[schemars(range(min = -1000, max = 1000), extend("x-slider" = [-10, 10]))]
    pub speed: f64,
    /// Radians in half of the scene's shorter side.
    #[default = 12.0]
    #[schemars(range(min = -10_000, max = 10_000), extend("x-slider" = [0, 60]))]
    pub frequency: f64,
    /// The greatest shift, as a share of the scene's shorter side.
    #[default = 0.01]
    #[schemars(range(min = -10, max = 10), extend("x-slider" = [0, 0.1]))]
    pub amplitude: f64,
    /// `[x, y]` in scene pixels; by default the middle.
    #[schemars(inner(range(min = -1e6, max = 1e6)))]
    pub center: Option<[f64; 2]>,
    /// When false, the rings stretch with the scene: each axis is measured in its own side, not the shorter one.
    #[default = true]
    pub round: bool,
    /// `[x, y, z]` toward a light, with z out of the picture. Its length is its brightness.
    #[schemars(inner(range(min = -1000, max = 1000)))]
    pub light: Option<[f64; 3]>,
    /// The colour of the light, if there is one.
    #[default(Color::new("white"))]
    pub light_color: Color,
}

#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NormalMap {
    /// An asset that holds normals as colours, stretched over the scene; by default a generated one that tiles.
    #[schemars(extend("format" = "picture"))]
    pub map: Option<String>,
    /// How fast the map slides to the left, in scene widths per second.
    #[default = 0.2]
    #[schemars(range(min = -1000, max = 1000), extend("x-slider" = [-0.5, 0.5]))]
    pub speed: f64,
    /// How far the refracted ray goes, as a share of the scene.
    #[default = 0.5]
    #[schemars(range(min = -10, max = 10), extend("x-slider" = [0, 2]))]
    pub offset: f64,
    /// The index of refraction above the surface over that below; 1 bends nothing.
    #[default = 0.7]
    #[schemars(range(min = 0, max = 10), extend("x-slider" = [0.3, 1.3]))]
    pub eta: f64,
    /// How brightly slopes that face the upper left shine.
    #[schemars(range(min = 0, max = 10), extend("x-slider" = [0, 2]))]
    pub highlight: f64,
}

#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Waves {
    /// Radians per second.
    #[default = 8.0]
    #[schemars(range(min = -1000, max = 1000), extend("x-slider" = [-20, 20]))]
    pub speed: f64,
    /// How far a vertex moves, in scene pixels.
    #[default = 20.0]
    #[schemars(range(min = -1000, max = 1000), extend("x-slider" = [0, 80]))]
    pub amplitude: f64,
    /// Cells across and down.
    #[default([16, 12])]
    #[schemars(inner(range(min = 1, max = 512)))]
    pub grid: [u32; 2],
    /// Whether a wave runs along x, moving vertices up and down.
    #[default = true]
    pub horizontal: bool,
    /// Whether a wave runs along y, moving vertices left and right.
    #[default = true]
    pub vertical: bool,
}

#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Waves3d {
    /// Radians per second.
    #[default = 8.0]
    #[schemars(range(min = -1000, max = 1000), extend("x-slider" = [-20, 20]))]
    pub speed: f64,
    /// How far a vertex moves toward the eye, in scene pixels.
    #[default = 40.0]
    #[schemars(range(min = -1000, max = 1000), extend("x-slider" = [0, 120]))]
    pub amplitude: f64,
    /// Cells across and down.
    #[default([15, 10])]
    #[schemars(inner(range(min = 1, max = 512)))]
    pub grid: [u32; 2],
    /// How much the folds are lit from the upper left.
    #[schemars(range(min = 0, max = 10), extend("x-slider" = [0, 2]))]
    pub shading: f64,
}

// A number from `-MOST` to `MOST`, or one for each axis.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum PerAxis<const MOST: i32> {
    Both(#[schemars(range(min = -MOST, max = MOST))] f64),
    Each(#[schemars(inner(range(min = -MOST, max = MOST)))] [f64; 2]),
}

impl<const MOST: i32> PerAxis<MOST> {
    pub fn pair(self) -> [f64; 2] {
        match self {
            Self::Both(value) => [value; 2],
            Self::Each(pair) => pair,
        }
    }
}
