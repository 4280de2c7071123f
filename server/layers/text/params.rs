//! The parameters of a text layer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::base::declare::Color;

/// Lines of text, which are sharp at any frame size.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// What it says. A line break starts a new line, and nothing is markup.
    #[schemars(extend("format" = "text"))]
    pub text: String,
    /// Where each line's left end, middle or right end lies, by `align`; by default the middle of the scene.
    #[schemars(range(min = -1e6, max = 1e6), extend("x-slider" = [0, 960]))]
    pub x: Option<f64>,
    /// The middle of all the lines, from top to bottom; by default that of the scene.
    #[schemars(range(min = -1e6, max = 1e6), extend("x-slider" = [0, 540]))]
    pub y: Option<f64>,
    /// The font's size in scene pixels, as in CSS.
    #[default = 48.0]
    #[schemars(range(min = 0.1, max = 100_000), extend("x-slider" = [8, 240]))]
    pub size: f64,
    /// Of the letters.
    #[default(Color::new("white"))]
    pub color: Color,
    /// Which part of each line lies at `x`.
    pub align: Align,
    /// Lines that are longer than this many scene pixels wrap.
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [40, 960]))]
    pub width: Option<f64>,
    /// A TTF or OTF asset. Characters that it lacks come from the built-in font, which is the default.
    #[schemars(extend("format" = "font"))]
    pub font: Option<String>,
    /// Of the built-in font, or of a variable one.
    pub weight: Weight,
    /// From one line to the next, as a multiple of `size`.
    #[default = 1.2]
    #[schemars(range(min = 0, max = 100), extend("x-slider" = [0.8, 2]))]
    pub line_height: f64,
    /// How much of the text and its shadow shows.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1))]
    pub opacity: f64,
    /// Degrees clockwise, about `x` and `y`.
    #[schemars(range(min = -1e9, max = 1e9), extend("x-slider" = [-180, 180]))]
    pub angle: f64,
    /// The blur radius of a soft shadow behind the letters, in scene pixels; 0 for none.
    #[schemars(range(min = 0, max = 1000), extend("x-slider" = [0, 40]))]
    pub shadow: f64,
    /// A bright one makes the shadow a glow.
    #[default(Color::new("black"))]
    pub shadow_color: Color,
}

#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    Left,
    #[default]
    Center,
    Right,
}

#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Weight {
    Light,
    #[default]
    Regular,
    Bold,
}
