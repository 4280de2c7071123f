//! The noise kernel: fractal gradient noise as a function of the place on the map, not of the cell.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::base::hash::{hash2, unit};

const MOST_OCTAVES: usize = 24;
/// The octaves of each of the two noises that bend it.
const BEND_OCTAVES: usize = 3;
/// Beyond this many features across the map, `f32` cannot place a point within one.
const HIGHEST_FREQUENCY: f64 = 262_144.0;
/// The range is measured on a grid of this size, whatever the map's, so that all sizes agree.
pub(in crate::compute) const PROBE: [u32; 2] = [96, 96];
/// The probe misses the very highest and lowest cell by about this much of the way.
const PROBE_REACH: f32 = 0.985;

/// The fractal noise that the land starts as.
#[derive(Clone, Copy, Debug, PartialEq, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Noise {
    /// How many ever finer layers are added up.
    #[default = 12]
    #[schemars(range(min = 1, max = 24))]
    pub octaves: u32,
    /// Features across the map's longer side, in the first octave.
    #[default = 1.0]
    #[schemars(range(min = 0.01, max = 4096), extend("x-slider" = [0.5, 8]))]
    pub frequency: f64,
    /// Each octave's height over that of the one before.
    #[default = 0.5]
    #[schemars(range(min = 0, max = 2), extend("x-slider" = [0.2, 0.8]))]
    pub persistence: f64,
    /// Each octave's frequency over that of the one before.
    #[default = 2.0]
    #[schemars(range(min = 1, max = 16), extend("x-slider" = [1.5, 3]))]
    pub lacunarity: f64,
    /// Folds each octave into sharp crests.
    pub ridged: bool,
    /// Bends the noise, by up to about this many of its largest features.
    #[schemars(range(min = 0, max = 10), extend("x-slider" = [0, 1]))]
    pub warp: f64,
    /// Lowers it towards the edges, at 1 to about −1.
    #[schemars(range(min = 0, max = 1))]
    pub island: f64,
}

/// Its twin is in `shaders/compute/noise.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct NoiseParams {
    /// A cell's width and height, where the map's longer side is 1.
    pub cell: [f32; 2],
    pub count: u32,
    pub ridged: u32,
    /// The sum of the octaves is multiplied by the first, and the second is added.
    pub stretch: [f32; 2],
    /// 2 over the map's width and height.
    pub per_half: [f32; 2],
    pub island: f32,
    /// How many of `bends` there are.
    pub bend_count: u32,
    pub padding: [u32; 2],
    /// In turn they move a place across and down.
    pub bends: [Octave; 2 * BEND_OCTAVES],
    pub octaves: [Octave; MOST_OCTAVES],
}

/// Each octave is turned and shifted at random, so that no direction or point stands out. One that
/// repeats is only shifted, and has a whole number of features along each side.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Octave {
    /// Where in its lattice a step across the map leads, and a step down.
    pub across: [f32; 2],
    pub down: [f32; 2],
    pub shift: [f32; 2],
    /// After how many squares its lattice repeats; 0 for never.
    pub period: [f32; 2],
    pub weight: f32,
    pub seed: u32,
    padding: [u32; 2],
}

impl Noise {
    /// The parameters that give the plain sum of the octaves on a grid of `size`.
    pub fn params(&self, seed: u32, size: [u32; 2], wraps: bool) -> NoiseParams {
        let side = f64::from(size[0].max(size[1]));
        let extent = size.map(|along| f64::from(along) / side);
        let octave = |index: usize, frequency: f64, weight: f64| {
            let seed = hash2(seed, index as u32);
            let (sin, cos) = (TAU * f64::from(unit(hash2(seed, 0)))).sin_cos();
            // A lattice of one square would have the same slope at every corner.
            let period =
                extent.map(|extent| (frequency.max(2.0) * extent).round().max(1.0) * f64::from(wraps));
            let [across, down, period] = match wraps {
                true => [[period[0] / extent[0], 0.0], [0.0, period[1] / extent[1]], period],
                false => [[cos * frequency, sin * frequency], [-sin * frequency, cos * frequency], period],
            }
            .map(|pair| pair.map(|part| part as f32));
            let shift = [1, 2].map(|axis| unit(hash2(seed, axis)));
            Octave { across, down, shift, period, weight: weight as f32, seed, padding: [0; 2] }
        };
        let frequency = |index: usize| self.frequency * self.lacunarity.powi(index as i32);
        let bend = |index: usize| {
            let finer = 2f64.powi(index as i32 / 2);
            octave(MOST_OCTAVES + index, self.frequency * finer, self.warp / self.frequency.max(1.0) / finer)
        };
        NoiseParams {
            cell: [1.0 / side as f32; 2],
            count: (0..self.octaves as usize)
                .take_while(|&index| frequency(index) <= HIGHEST_FREQUENCY)
                .count() as u32,
            ridged: self.ridged.into(),
            stretch: [1.0, 0.0],
            per_half: extent.map(|extent| (2.0 / extent) as f32),
            island: 0.0,
            bend_count: if self.warp > 0.0 { 2 * BEND_OCTAVES as u32 } else { 0 },
            padding: [0; 2],
            bends: std::array::from_fn(bend),
            octaves: std::array::from_fn(|index| {
                octave(index, frequency(index), self.persistence.powi(index as i32))
            }),
        }
    }
}

impl NoiseParams {
    /// The same noise as on a grid of `size`, on one of the size [`PROBE`].
    pub(in crate::compute) fn probing(self, size: [u32; 2]) -> Self {
        let side = size[0].max(size[1]) as f32;
        Self { cell: [0, 1].map(|axis| size[axis] as f32 / side / PROBE[axis] as f32), ..self }
    }

    /// The same noise from about −1 to 1, given the range that probing found.
    pub(in crate::compute) fn stretched_from(self, [low, high]: [f32; 2]) -> Self {
        let gain = 2.0 * PROBE_REACH / (high - low).max(1e-6);
        Self { stretch: [gain, -gain * (low + high) / 2.0], ..self }
    }
}
