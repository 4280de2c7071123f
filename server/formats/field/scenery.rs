//! What covers the land, as unlit colours and as weights of materials. Files need no graphics adapter, so
//! this follows `shaders/draw/terrain_paint.wgsl`.

use std::sync::Arc;

use glam::{Vec3, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::ground::{Ground, Ramp, ramp};
use super::shading;
use crate::base::bounds::smoothstep;
use crate::base::{Grid, Region, Slopes};

/// The numbers are those of `shaders/draw/terrain_paint.wgsl`.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Palette {
    #[default]
    Natural = 0,
    Desert = 1,
    Hillshade = 2,
    Height = 3,
    Erosion = 4,
    Flow = 5,
}

/// What a layer knows of its land beside the heights. The default is dry land with nothing on it.
#[derive(Clone, SmartDefault)]
pub struct Scenery {
    /// Whether each edge goes on at the opposite one.
    pub wraps: bool,
    pub palette: Palette,
    /// The heights that the palette spans; by default the map's own.
    pub range: Option<[f32; 2]>,
    pub sea: Option<f32>,
    #[default = 1.0]
    pub exaggeration: f64,
    /// Each of these has the map's size.
    pub water: Option<Arc<Grid>>,
    pub snow: Option<Arc<Grid>>,
    pub erosion: Option<Arc<Grid>>,
    /// The share of the map that drains through each cell, where that shows.
    pub drained: Option<Arc<Grid>>,
}

/// Scenery on a map.
pub struct Landscape<'a> {
    scenery: &'a Scenery,
    slopes: Slopes<'a>,
    low: f32,
    relief: f32,
}

impl Scenery {
    /// That of a part of the map.
    pub fn within(mut self, region: Region) -> Self {
        for grid in self.grids() {
            let mut values = Vec::with_capacity(region.cells());
            region.cut(|row| &grid.values[row * grid.columns()..], &mut values);
            *grid = Grid::new(region.size(), values).into();
        }
        Self { wraps: false, ..self }
    }

    /// Every grid that it has, to cut, turn or resample along with the heights.
    pub fn grids(&mut self) -> impl Iterator<Item = &mut Arc<Grid>> {
        [&mut self.water, &mut self.snow, &mut self.erosion, &mut self.drained].into_iter().flatten()
    }
}

impl<'a> Landscape<'a> {
    pub fn new(scenery: &'a Scenery, slopes: Slopes<'a>) -> Self {
        let [low, high] = scenery.range.or_else(|| slopes.grid.range()).unwrap_or_default();
        let slopes = Slopes { gain: slopes.gain.map(|gain| gain * scenery.exaggeration), ..slopes };
        Self { scenery, slopes, low, relief: if high > low { high - low } else { 1.0 } }
    }

    /// sRGB. No data is black.
    pub fn color(&self, cell: [u32; 2]) -> [u8; 3] {
        let Some(ground) = self.ground(cell) else { return [0; 3] };
        let color = match self.scenery.palette {
            Palette::Natural | Palette::Desert => ground.watered(ground.land(), 0.0),
            Palette::Hillshade => return [shading::hillshade(&self.slopes, cell); 3],
            Palette::Height => Vec3::splat((self.slopes.grid.at(cell[0], cell[1]) - self.low) / self.relief),
            Palette::Erosion => erosion_color(amount(&self.scenery.erosion, cell) / self.relief),
            Palette::Flow => {
                flow_color(amount(&self.scenery.drained, cell), self.slopes.grid.values.len() as f32)
            }
        };
        color.to_array().map(|part| (part * 255.0 + 0.5) as u8)
    }

    /// The weights of rock, grass, sediment and snow, which add up to 255. No data is sediment.
    pub fn splat(&self, cell: [u32; 2]) -> [u8; 4] {
        let Some(ground) = self.ground(cell) else { return [0, 0, 255, 0] };
        let is_dry = 1.0 - ground.wetness().max(ground.river());
        let snow = ground.snow_cover() * is_dry;
        let silt = smoothstep(0.0005, 0.006, amount(&self.scenery.erosion, cell) / self.relief);
        let firm = (1.0 - snow) * is_dry * (1.0 - ground.beach().max(silt));
        let rock = firm * ground.bareness();
        let grass = if ground.is_desert { 0.0 } else { firm - rock };
        // Rounding the running sum keeps the total.
        let [a, b, c] = [rock, rock + grass, 1.0 - snow].map(|sum| (sum * 255.0 + 0.5) as u8);
        let (b, c) = (b.max(a), c.max(b).max(a));
        [a, b - a, c - b, 255 - c]
    }

    fn ground(&self, cell: [u32; 2]) -> Option<Ground> {
        let (grid, scenery) = (self.slopes.grid, self.scenery);
        let reach = (grid.size[0].max(grid.size[1]) as f32 / 100.0).round().max(2.0) as u32;
        let bends = [self.slopes.bend(cell, 1)?, self.slopes.bend(cell, reach)?];
        let (height, sea) = (grid.at(cell[0], cell[1]), scenery.sea.unwrap_or(-1e36));
        let shore = ((sea - self.low) / self.relief).clamp(0.0, 1.0);
        Some(Ground {
            is_desert: scenery.palette == Palette::Desert,
            // With no sun, every side gets as much of it as level ground does in a frame.
            facing_sun: 0.625,
            altitude: (((height - self.low) / self.relief - shore) / (1.0 - shore).max(0.01)).clamp(0.0, 1.0),
            steep: 1.0 - shading::normal(&self.slopes, cell)?.z as f32,
            hollow: (bends.as_flattened().iter().sum::<f64>() / 8.0).clamp(-0.3, 0.3) as f32,
            running: amount(&scenery.water, cell) / self.relief,
            under_sea: ((sea - height) / self.relief).max(-1.0),
            drained: amount(&scenery.drained, cell),
            fallen: amount(&scenery.snow, cell).min(1.0),
        })
    }
}

const WEAR: Ramp =
    [[0.03, 0.03, 0.07], [0.27, 0.09, 0.33], [0.72, 0.22, 0.28], [0.97, 0.58, 0.18], [1.0, 0.98, 0.80]];
const FLOW: Ramp = [[0.02, 0.03, 0.08], [0.05, 0.16, 0.36], [0.13, 0.48, 0.72], [0.52, 0.86, 0.93], [1.0; 3]];

fn erosion_color(change: f32) -> Vec3 {
    let amount = change.abs() / (change.abs() + 0.04);
    if change > 0.0 {
        Vec3::from(WEAR[0]).lerp(vec3(0.45, 0.90, 1.0), amount.sqrt())
    } else {
        ramp(WEAR, amount)
    }
}

fn flow_color(drained: f32, cells: f32) -> Vec3 {
    ramp(FLOW, 1.25 * (drained * cells).max(1.0).log2() / cells.log2().max(1.0))
}

fn amount(grid: &Option<Arc<Grid>>, [column, row]: [u32; 2]) -> f32 {
    grid.as_ref().map(|grid| grid.at(column, row)).filter(|amount| !amount.is_nan()).unwrap_or(0.0)
}
