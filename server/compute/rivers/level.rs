//! The passes of river erosion at one resolution. Lengths are in map widths, so every level, and
//! every unit of height, sees the same landscape.

use std::f32::consts::SQRT_2;
use std::sync::Arc;

use rayon::prelude::*;

use super::drainage::{end_at_edges, route, rows_around};
use super::vicinity::Vicinity;
use crate::base::Grid;
use crate::base::hash::{hash2, unit};
use crate::compute::network::STAY;

// The constants were chosen by eye, on hillshades of noise, a smooth hill and the Alps.

/// `K·t` at strength 1, which takes about 6% of the relief off plain noise.
const ERODIBILITY: f32 = 1.4;
/// `m`. Above the textbook 0.5, large valleys stand out from their gullies.
const AREA_EXPONENT: f32 = 2.0 / 3.0;
/// `c`, by which hillsides retreat as a whole. It makes them straight, and the ridges between sharp.
const HILLSLOPE: f32 = 0.015;
/// The share of its curvature that creep takes from a cell in a pass.
const CREEP: f32 = 0.05;
/// How far the land moves towards each new solution. Averaging hides the chance in the routing.
const BLEND: f32 = 0.4;
/// The slope of silt in reliefs per map width, under a trickle and under a great river.
const SILT_SLOPES: [f32; 2] = [0.03, 0.006];
/// The square root of the catchment beyond which silt lies flatter.
const TRICKLE: f32 = 0.003;
/// A river that leaves the map falls to the height of the lowest land near by within this distance.
const RUN_OUT: f32 = 0.2;
/// The most that a cell is cut and raised, in reliefs of its vicinity. It matters only on level
/// ground, which a gorge far away would otherwise tilt from end to end.
const LEEWAY: [f32; 2] = [1.0, 8.0];
/// On each doubling the valleys are bent by up to this many coarse cells, over this many fine ones.
/// Without it they grow straight.
const BEND_CELLS: [f64; 2] = [1.8, 6.0];

pub struct Level {
    /// The heights before this erosion.
    rock: Arc<Grid>,
    /// The latest estimate of those after it.
    pub land: Grid,
    dose: f32,
    creep: f32,
    sea: f32,
    relief: f32,
    vicinity: Vicinity,
}

/// What the water does on its way from a cell to the next.
#[derive(Clone, Copy)]
struct Reach {
    /// How far upstream a step in the bed would travel, in cells.
    retreat: f32,
    /// The least fall per cell.
    silt_fall: f32,
}

impl Level {
    pub fn new(rock: Arc<Grid>, dose: f32, creep: f32, sea: f32) -> Self {
        let relief = rock.range().map_or(0.0, |[low, high]| high - low);
        // A slight erosion, such as one tick's, must not get the creep of a whole one.
        let creep = CREEP * creep * (4.0 * dose).min(1.0);
        Self { land: Grid::clone(&rock), vicinity: Vicinity::of(&rock), rock, dose, creep, sea, relief }
    }

    /// Solves for the land that the present rivers would cut from the rock, and moves towards it.
    pub fn carve(&mut self, pass: u32, seed: u32) {
        let network = route(&self.land, self.sea, seed);
        let (flow, order) = network.accumulate();
        let (reach, mut cut) = (self.reaches(), self.rock.values.clone());
        network.sweep_upstream(&order, &mut cut, |cell, rock, below| {
            let Reach { retreat, silt_fall } = reach(flow[cell]);
            let run = match network.directions[cell] {
                STAY => return self.outlet(cell, retreat),
                0..4 => 1.0,
                _ => SQRT_2,
            };
            let floor = below.max(self.sea) + silt_fall * run;
            if rock < below { floor } else { rock - (rock - floor).max(0.0) * retreat / (retreat + run) }
        });
        let blend = BLEND.max(1.0 / (pass + 1) as f32);
        cut.par_chunks_mut(network.columns).enumerate().for_each(|(row, cut)| {
            let first = row * network.columns;
            let before = self.rock.values[first..].iter().zip(&self.land.values[first..]);
            for ((cut, (rock, land)), relief) in cut.iter_mut().zip(before).zip(self.vicinity.reliefs(row)) {
                let allowed = cut.max(rock - LEEWAY[0] * relief).min(rock + LEEWAY[1] * relief);
                *cut = land + blend * (allowed - land);
            }
        });
        self.creep_from(&Grid::new(self.rock.size, cut));
    }

    /// Moves on to the finer level whose rock is given, and starts it with this level's valleys.
    pub fn refine(&mut self, rock: Arc<Grid>, seed: u32) {
        let [reach, wavelength] = BEND_CELLS;
        let knots = rock.size.map(|side| (f64::from(side) / wavelength) as u32 + 2);
        let bends =
            [0, 1].map(|axis| Grid::from_fn(knots, |x, y| unit(hash2(x, hash2(y, seed ^ axis))) * 2.0 - 1.0));
        let change = Grid::from_fn(self.rock.size, |x, y| self.land.at(x, y) - self.rock.at(x, y));
        self.land = Grid::from_fn(rock.size, |column, row| {
            let cell = [column, row].map(f64::from);
            let source = [0, 1].map(|axis| {
                let bend = bends[axis].sample(cell.map(|along| along / wavelength)).unwrap_or(0.0);
                let (coarse, fine) = (f64::from(change.size[axis]), f64::from(rock.size[axis]));
                ((cell[axis] + 0.5) * coarse / fine - 0.5 + reach * f64::from(bend)).clamp(0.0, coarse - 1.0)
            });
            let rock = rock.at(column, row);
            self.keep_coast(rock, rock + change.sample(source).unwrap_or(0.0))
        });
        (self.vicinity, self.rock) = (Vicinity::of(&rock), rock);
    }

    /// Silts up the hollows that blending and creep left, and gives up the land and its flow.
    pub fn settle(&mut self, seed: u32) -> [Grid; 2] {
        let (reach, mut land) = (self.reaches(), std::mem::take(&mut self.land));
        let mut network = route(&land, self.sea, seed);
        end_at_edges(&mut network);
        let (flow, order) = network.accumulate();
        network.sweep_upstream(&order, &mut land.values, |cell, own, below| {
            // The silt is thin here, so that filling a dip does not drown the river above it.
            if own < below { (below + 0.1 * reach(flow[cell]).silt_fall).max(below.next_up()) } else { own }
        });
        let flow = Grid::new(land.size, flow.into_iter().map(|cells| cells as f32).collect());
        [land, flow]
    }

    /// The reach below a cell, by the number of cells that drain through it.
    fn reaches(&self) -> impl Fn(u32) -> Reach + Sync + use<> {
        let (side, dose, relief) = (self.side(), self.dose, self.relief);
        let reach = move |cells: u32| {
            let area = cells as f32 / (side * side);
            let [steepest, flattest] = SILT_SLOPES;
            Reach {
                retreat: ERODIBILITY * dose * (area.powf(AREA_EXPONENT) + HILLSLOPE) * side,
                silt_fall: (steepest * TRICKLE / area.sqrt()).clamp(flattest, steepest) * relief / side,
            }
        };
        let common: Vec<Reach> = (0..1024).map(reach).collect();
        move |cells| common.get(cells as usize).copied().unwrap_or_else(|| reach(cells))
    }

    /// The height at which a river leaves the map, or meets no data or the sea.
    fn outlet(&self, cell: usize, retreat: f32) -> f32 {
        let rock = self.rock.values[cell];
        let lowland = self.vicinity.lowest(cell);
        // Hillsides do not retreat from an outlet, or every small void would become a well.
        let retreat = (retreat / self.side() - ERODIBILITY * self.dose * HILLSLOPE).max(0.0);
        rock - (rock - lowland.max(self.sea)).max(0.0) * retreat / (retreat + RUN_OUT)
    }

    /// Sets the land to `source` after hillslope creep. Only opposite pairs of neighbours count, so
    /// a plane stays a plane up to the edge.
    fn creep_from(&mut self, source: &Grid) {
        let (columns, mut land) = (source.columns(), std::mem::take(&mut self.land));
        let rows = land.values.par_chunks_mut(columns).zip(self.rock.values.par_chunks(columns));
        rows.enumerate().for_each(|(row, (land, rock))| {
            let [above, level, below] = rows_around(source, row);
            let around = above.windows(3).zip(level.windows(3)).zip(below.windows(3));
            for ((land, &rock), ((above, level), below)) in land.iter_mut().zip(rock).zip(around) {
                let bend = |a: f32, b: f32| {
                    Some((a - level[1]) + (b - level[1])).filter(|sum| !sum.is_nan()).unwrap_or(0.0)
                };
                let straight = bend(level[0], level[2]) + bend(above[1], below[1]);
                let diagonal = bend(above[0], below[2]) + bend(above[2], below[0]);
                *land = self.keep_coast(rock, level[1] + self.creep * (straight + 0.5 * diagonal));
            }
        });
        self.land = land;
    }

    /// The sea bed and no data stay as they are, and land stays dry.
    fn keep_coast(&self, rock: f32, height: f32) -> f32 {
        if rock > self.sea { height.max(self.sea.next_up()) } else { rock }
    }

    fn side(&self) -> f32 {
        self.rock.size[0].max(self.rock.size[1]) as f32
    }
}
