//! The parameters of a terrain layer, and the arguments of its actions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::compute::kernels::noise::Noise;
pub use crate::formats::field::Palette;
use crate::render::Camera;

/// A height map, from noise or a file, that water and gravity wear down.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// Columns and rows. Changing it restarts the layer; writing `height` sets it.
    #[default([512, 512])]
    #[schemars(inner(range(min = 1)))]
    pub grid: [u32; 2],
    /// The fractal noise that the land starts as. Changing it restarts the layer.
    pub noise: Noise,
    /// The noise and every erosion wrap round, so that the map repeats without a seam. Changing it restarts
    /// land that was made of noise, and keeps one that was written.
    pub tileable: bool,
    /// A cell's width in height units. By default the file's, or else such that the relief is a
    /// sixth of the map's width.
    #[schemars(range(min = 1e-12, max = 1e12))]
    pub cell_size: Option<f64>,
    /// Land at or below this height is under the sea, where rivers end; by default there is none.
    #[schemars(range(min = -1e12, max = 1e12))]
    pub sea_level: Option<f64>,
    /// Erosions that run in every tick, each with the arguments of `erode`; `iterations` is 1 by default.
    #[schemars(length(max = 16), extend("examples" = [[{ "method": "rivers", "strength": 0.02, "creep": 0.02 }]]))]
    pub live: Vec<Erosion>,
    /// The water that a raindrop of mass 1 adds to its cell, in height units. By default it scales
    /// with the map, so that some thousands of drops a second make a downpour.
    #[schemars(range(min = 0, max = 1e9))]
    pub drop_depth: Option<f64>,
    /// How fast the snow that has landed fades, per second.
    #[default = 0.02]
    #[schemars(range(min = 0, max = 1e3), extend("x-slider" = [0, 0.5]))]
    pub thaw: f64,
    /// `map` looks straight down; `surface` is a sunlit 3D view.
    pub view: View,
    /// `natural` and `desert` colour by height and slope, with water. `hillshade`, `height`,
    /// `erosion` and `flow` show only that.
    pub palette: Palette,
    /// Tints the land amber by `protect`, and violet by `hardness`.
    pub show_masks: bool,
    /// Where the `surface` view is seen from.
    pub camera: Camera,
    /// In the `surface` view, the sea reaches to the horizon, instead of ending with the map. It needs `sea_level`.
    pub ocean: bool,
    /// How much steeper the land is drawn than it is.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1000), extend("x-slider" = [0.25, 4]))]
    pub exaggeration: f64,
    /// The most quads across the mesh of the `surface` view. Its colour and light keep all the detail.
    #[default = 256]
    #[schemars(range(min = 1, max = 1024), extend("x-slider" = [32, 512]))]
    pub detail: u32,
    /// The area that it is fitted into, as `[x, y, width, height]` in scene pixels; by default the whole scene.
    #[schemars(inner(range(min = -1e6, max = 1e6)))]
    pub rect: Option<[f64; 4]>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    #[default]
    Map,
    Surface,
}

impl Params {
    /// These parameters, with those that describe the land itself taken from `other`.
    pub fn with_land_of(&self, other: &Self) -> Self {
        let Self { grid, noise, tileable, cell_size, sea_level, .. } = *other;
        Self { grid, noise, tileable, cell_size, sea_level, ..self.clone() }
    }
}

/// Wears the land down by one method.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Erosion {
    #[serde(flatten)]
    pub method: Method,
    /// How long it runs. By default 100 for `rivers` and `thermal`, 1 for `paths`, and for
    /// `hydraulic` the grid's longer side, from 16 to 1,024.
    #[schemars(range(min = 1))]
    pub iterations: Option<u32>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum Method {
    /// Rivers cut branching valleys, hillsides creep, and hollows silt up until all water can leave.
    Rivers(Rivers),
    /// From every cell, walks downhill and lowers each cell on the way.
    Paths(Paths),
    /// Rain runs over the land as shallow water, picking up sediment and dropping it.
    Hydraulic(Hydraulic),
    /// Slopes that are too steep slide.
    Thermal(Thermal),
}

#[derive(Clone, Copy, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Rivers {
    /// How deep each iteration cuts.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1000), extend("x-slider" = [0, 3]))]
    pub strength: f64,
    /// How much hillslope creep rounds off the finest ridges and gullies.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 3))]
    pub creep: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Paths {
    /// How far each walk lowers a cell, in height units; by default 0.00025 of the height range.
    #[schemars(range(min = 0, max = 1e12))]
    pub delta: Option<f64>,
    /// The most that one pass lowers a cell; by default there is no limit.
    #[schemars(range(min = 0, max = 1e12))]
    pub max_depth: Option<f64>,
}

#[derive(Clone, Copy, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Hydraulic {
    /// The depth of water that falls on every cell in an iteration, in height units. By default the
    /// usual number of iterations brings 0.007 of the height range.
    #[schemars(range(min = 0, max = 1e9))]
    pub rain: Option<f64>,
    /// The share of the water that dries up in an iteration; by default 1 over the usual number of iterations.
    #[schemars(range(min = 0, max = 1))]
    pub evaporation: Option<f64>,
    /// How much sediment the water can carry. At 0 it only runs and pools.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1000), extend("x-slider" = [0, 3]))]
    pub strength: f64,
    /// `open` lets water and sediment leave over the map's edge and into no data; `closed` keeps them.
    pub edges: Edges,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edges {
    #[default]
    Open,
    Closed,
}

#[derive(Clone, Copy, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Thermal {
    /// The steepest slope that holds, in degrees.
    #[default = 35.0]
    #[schemars(range(min = 0, max = 90))]
    pub talus: f64,
}

/// Raises a smooth mound or digs a hollow, or paints a mask.
#[derive(Deserialize, JsonSchema)]
pub struct BrushArgs {
    /// The `[column, row]` of its centre.
    #[schemars(inner(range(min = -1e6, max = 1e6)))]
    pub cell: [f64; 2],
    /// In cells; by default a twentieth of the grid's longer side.
    #[schemars(range(min = 0, max = 1e6), extend("x-slider" = [1, 100]))]
    pub radius: Option<f64>,
    /// How far the centre rises, in height units; by default a twentieth of the height range. A mask stays
    /// from 0 to 1, and its default of 4 fills most of the radius.
    #[schemars(range(min = -1e12, max = 1e12), extend("x-slider" = [-0.5, 0.5]))]
    pub amount: Option<f64>,
    /// What it changes.
    #[serde(default)]
    pub field: Painted,
    /// It is undone together with the `brush` before it, as part of one stroke.
    #[serde(default)]
    pub continues: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Painted {
    #[default]
    Height,
    Protect,
    Hardness,
}
