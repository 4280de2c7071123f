//! The parameters of a weather layer, and the arguments of its actions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::base::declare::Color;
use crate::render::FIGURES;

/// Clouds, and rain and snow that fall from them as particles.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// How much of the sky is covered. At 0, rain and snow fall from above the scene.
    #[default = 0.5]
    #[schemars(range(min = 0, max = 1))]
    pub clouds: f64,
    /// Drops per second.
    #[schemars(range(min = 0, max = 1e8), extend("x-slider" = [0, 2000]))]
    pub rain: f64,
    /// Flakes per second.
    #[schemars(range(min = 0, max = 1e8), extend("x-slider" = [0, 1000]))]
    pub snow: f64,
    /// Pixels per second, positive to the right.
    #[default = 20.0]
    #[schemars(range(min = -1e6, max = 1e6), extend("x-slider" = [-300, 300]))]
    pub wind: f64,
    /// The top speed of a flake's own side-to-side drift, in pixels per second.
    #[default = 10.0]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 80]))]
    pub sway: f64,
    /// Pixels per second².
    #[default = 120.0]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 500]))]
    pub gravity: f64,
    /// How strongly the air slows a flake of mass 1, per second.
    #[default = 2.0]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 10]))]
    pub drag: f64,
    /// While it is off, nothing is born and all that is in the air hangs still.
    #[default = true]
    pub falling: bool,
    /// `[top, bottom]` of the band in which particles land, in pixels. By default the lowest tenth
    /// of the scene; with `onto`, its whole height.
    #[schemars(inner(range(min = -1e9, max = 1e9)))]
    pub ground: Option<[f64; 2]>,
    /// `[top, bottom]` of the band that the clouds fill, in pixels. By default the upper half of the scene.
    #[schemars(inner(range(min = -1e5, max = 1e5)))]
    pub sky: Option<[f64; 2]>,
    /// How fast settled snow thins, per second.
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 1]))]
    pub melt: f64,
    /// The name of the ripples or terrain layer that it lands on.
    #[schemars(extend("format" = "layer"))]
    pub onto: Option<String>,
    /// How far a vaporized flake rises before it is gone, in pixels.
    #[default = 40.0]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [5, 200]))]
    pub vaporize_distance: f64,
    /// Whether the first frame already has a full sky.
    #[default = true]
    pub prewarm: bool,
    /// A particle is gone once this many newer ones were born. Settled snow stays in the `snow` field.
    #[default = 20_000]
    #[schemars(range(min = 1), extend("x-slider" = [1000, 100_000]))]
    pub max_particles: u32,
    /// The colour of the light on the clouds and the settled snow.
    #[default(Color::new("white"))]
    pub tint: Color,
    /// Whether settled snow is drawn. By default it is, except with `onto`: terrain shows snow itself.
    pub show_settled: Option<bool>,
    /// A picture for each flake: an asset, or a built-in one such as `leaf`. Settled ones then lie as pictures too.
    #[schemars(extend("format" = "picture", "examples" = FIGURES))]
    pub sprite: Option<String>,
    /// A factor on how large drops and flakes are drawn. At 1, the picture of a flake of mass 1 is 16 pixels.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 64), extend("x-slider" = [0.5, 5]))]
    pub size: f64,
    /// Multiplies the colour of drops and flakes.
    #[default(Color::new("white"))]
    pub color: Color,
}

impl Params {
    pub fn ground(&self, scene: [u32; 2]) -> [f64; 2] {
        let height = f64::from(scene[1]);
        self.ground.unwrap_or([if self.onto.is_some() { 0.0 } else { 0.9 * height }, height])
    }

    pub fn sky(&self, scene: [u32; 2]) -> [f64; 2] {
        self.sky.unwrap_or([0.0, f64::from(scene[1]) / 2.0])
    }
}

/// The masses that a particle can be given.
pub const MASSES: [f64; 2] = [1e-9, 1e5];

/// Lets go of drops or flakes, at rest.
#[derive(Deserialize, JsonSchema)]
pub struct EmitArgs {
    /// What to let go of.
    pub kind: Fall,
    /// In scene pixels.
    #[schemars(range(min = -1e9, max = 1e9))]
    pub x: f64,
    /// In scene pixels.
    #[schemars(range(min = -1e9, max = 1e9))]
    pub y: f64,
    #[serde(flatten)]
    pub burst: Burst,
}

#[derive(SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Burst {
    /// Heavier ones are larger and fall faster.
    #[default = 1.0]
    #[schemars(range(min = MASSES[0], max = MASSES[1]), extend("x-slider" = [0.3, 3]))]
    pub mass: f64,
    /// How many.
    #[default = 1]
    #[schemars(extend("x-slider" = [1, 500]))]
    pub count: u32,
    /// The radius of the disc that they are scattered over, in pixels.
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 200]))]
    pub spread: f64,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fall {
    Rain,
    Snow,
}
