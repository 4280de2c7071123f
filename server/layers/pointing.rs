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
    /// Whether to take every height as 0.
    #[serde(default)]
    pub flat: bool,
}

impl PickArgs {
    pub fn answer(self, view: &HeightView, heights: &Field) -> Value {
        json!({ "cell": view.pick([self.x as f32, self.y as f32], |cells| heights.at(cells)) })
    }
}

impl LocateArgs {
    pub fn answer(self, view: &HeightView, heights: &Field) -> Value {
        let read = |cells: &[[u32; 2]]| if self.flat { vec![0.0; cells.len()] } else { heights.at(cells) };
        json!({ "points": view.locate(&self.cells, read) })
    }
}
