//! The parameters of an equations layer, and the arguments of its brush.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use smart_default::SmartDefault;

use super::palette::Palette;
use crate::base::declare::Color;
use crate::expression::{Beyond, Formula};
use crate::render::{Camera, View};

/// Solves your own equations: fields that change in time by formulas.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// Up to 16, by name; null removes one. A field keeps its values for as long as it keeps its name.
    #[default(example())]
    #[serde(deserialize_with = "without_nulls")]
    pub fields: BTreeMap<String, FieldRule>,
    /// Numbers that the formulas use by name; null removes one.
    #[serde(deserialize_with = "without_nulls")]
    pub constants: BTreeMap<String, f64>,
    /// The length of a step.
    #[default = 0.1]
    #[schemars(range(max = 1e12), extend("exclusiveMinimum" = 0))]
    pub dt: f64,
    /// Steps per tick.
    #[default = 1]
    #[schemars(range(min = 1), extend("x-slider" = [1, 32]))]
    pub steps: u32,
    /// `rk4` is exact to the fourth order and suits waves; `euler` takes a quarter of the work.
    pub method: Method,
    /// Columns and rows of cells. Changing it restarts the layer.
    #[default([256, 256])]
    #[schemars(inner(range(min = 1)))]
    pub grid: [u32; 2],
    /// The spacing: `x` and `y` are the column and row times it, and derivatives divide by it.
    #[default = 1.0]
    #[schemars(range(min = 1e-12, max = 1e12))]
    pub cell_size: f64,
    /// What neighbours read beyond the grid: the other side with `wrap`, 0 with `fixed`, and the
    /// nearest cell with `free`.
    pub edges: Beyond,
    /// The formula that is drawn; by default the first field by name.
    pub show: Option<Formula>,
    /// The values that the colours span; by default the least and greatest that are drawn.
    #[schemars(inner(range(min = -1e12, max = 1e12)))]
    pub range: Option<[f64; 2]>,
    /// The colours, from the low end of `range` to the high one.
    pub palette: Palette,
    /// Two to seven colours of your own instead of the palette. They may be transparent.
    #[schemars(length(min = 2, max = 7))]
    pub colors: Option<Vec<Color>>,
    /// `map` looks from above, `surface` is lit and raised by the value, and `wire` shows the grid.
    #[default(View::Map)]
    pub view: View,
    /// Where `surface` and `wire` are seen from.
    pub camera: Camera,
    /// How tall the values are drawn, and how deeply the map is embossed.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [0, 3]))]
    pub relief: f64,
    /// Whether the map blends from cell to cell. If not, each is a flat square.
    #[default = true]
    pub smooth: bool,
}

/// How a field starts and changes. With neither `rate` nor `next`, it stays as it is written.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FieldRule {
    /// Its first value.
    #[default(Formula::Number(0.0))]
    pub start: Formula,
    /// Its derivative in time.
    pub rate: Option<Formula>,
    /// Its value after a step, from the state before it.
    pub next: Option<Formula>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    #[default]
    Rk4,
    Euler,
}

/// Adds a smooth bump to a field: `amount·(1 − (distance / radius)²)²`.
#[derive(Deserialize, JsonSchema)]
pub struct BrushArgs {
    /// By default the first by name.
    #[schemars(extend("format" = "field"))]
    pub field: Option<String>,
    /// `[column, row]`.
    #[schemars(inner(range(min = -1e9, max = 1e9)))]
    pub cell: [f64; 2],
    /// In cells; by default a twentieth of the grid's longer side.
    #[schemars(range(min = 0, max = 1e9), extend("x-slider" = [1, 50]))]
    pub radius: Option<f64>,
    /// What is added in the middle; by default 1.
    #[schemars(range(min = -1e12, max = 1e12), extend("x-slider" = [-2, 2]))]
    pub amount: Option<f64>,
}

/// An oscillating medium, in which noise winds itself into spirals.
fn example() -> BTreeMap<String, FieldRule> {
    let rule =
        |start: &str, rate: &str| FieldRule { start: start.into(), rate: Some(rate.into()), next: None };
    BTreeMap::from([
        ("u".into(), rule("noise(x / 40, y / 40)", "laplace(u) + u - (u^2 + v^2) * (u - v)")),
        ("v".into(), rule("noise(y / 40, x / 40)", "laplace(v) + v - (u^2 + v^2) * (u + v)")),
    ])
}

fn without_nulls<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<BTreeMap<String, T>, D::Error> {
    let entries = BTreeMap::<String, Option<T>>::deserialize(from)?;
    Ok(entries.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}
