//! The actions `pick` and `locate`, which every kind that draws a grid in a view has.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::compute::Field;
use crate::render::HeightView;

/// Finds the cell that is drawn at a point: `{cell}`, which is null where there is none.
#[derive(Deserialize, JsonSchema)]
pub struct PickArgs {
    /// In scene pixels.
    #[schemars(range(min = -1e9, max = 1e9))]
    pub x: f64,
    /// In scene pixels.
    #[schemars(range(min = -1e9, max = 1e9))]
    pub y: f64,
}

/// Finds where cells are drawn: `{points}` in scene pixels, with null for a cell that is not.
#[derive(Deserialize, JsonSchema)]
pub struct LocateArgs {
    /// Each is `[column, row]`.
    #[schemars(length(max = 10_000))]
    pub cells: Vec<[f64; 2]>,
}

impl PickArgs {
    pub fn answer(self, view: &HeightView, heights: &Field) -> Value {
        json!({ "cell": view.pick([self.x as f32, self.y as f32], |cells| heights.at(cells)) })
    }
}

impl LocateArgs {
    pub fn answer(self, view: &HeightView, heights: &Field) -> Value {
        json!({ "points": view.locate(&self.cells, |cells| heights.at(cells)) })
    }
}
