//! The passes of river erosion at one resolution. Lengths are in map widths, so every level, and
//! every unit of height, sees the same landscape.

use std::f32::consts::SQRT_2;
use std::sync::Arc;

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::drainage::{end_at_edges, route};
use super::ground::{Ground, RowsAround, windows};
use super::rock::{Leeway, Rock};
use super::vicinity::{Vicinity, between, centre};
use super::{Settings, USUAL_ITERATIONS};
use crate::base::Grid;
use crate::base::bounds::at_least;
use crate::base::hash::{hash2, unit};
use crate::compute::network::{Network, Order, STAY, is_diagonal};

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
const MOST_CHANGE: [f32; 2] = [1.0, 8.0];
/// On each doubling the valleys are bent by up to this many coarse cells, over this many fine ones.
/// Without it they grow straight.
const BEND_CELLS: [f32; 2] = [1.8, 6.0];

pub struct Level {
    /// The heights before this erosion.
    rock: Arc<Grid>,
    /// The latest estimate of those after it.
    pub land: Grid,
    leeways: Option<Vec<Leeway>>,
    settings: Settings,
    dose: f32,
    creep: f32,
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
    pub fn new(rock: Rock, settings: Settings) -> Self {
        let (leeways, rock) = (rock.leeways(), rock.heights);
        let dose = settings.strength * settings.iterations as f32 / USUAL_ITERATIONS as f32;
        Self {
            land: Grid::clone(&rock),
            vicinity: Vicinity::of(&rock, settings.wraps),
            relief: rock.range().map_or(0.0, |[low, high]| high - low),
            // A slight erosion, such as one tick's, must not get the creep of a whole one.
            creep: CREEP * settings.creep * (4.0 * dose).min(1.0),
            rock,
            leeways,
            settings,
            dose,
        }
    }

    /// Solves for the land that the present rivers would cut from the rock, and moves towards it.
    pub fn carve(&mut self, pass: u32, seed: u32) {
        let network = route(self.ground(&self.land), seed);
        let (flow, order) = network.accumulate();
        let mut cut = Grid::clone(&self.rock);
        match &self.leeways {
            Some(leeways) => {
                self.cut(&network, &order, &flow, &mut cut.values, |cell| leeways[cell].looked_up())
            }
            None => self.cut(&network, &order, &flow, &mut cut.values, |_| [1.0; 2]),
        }
        let (blend, simd) = (BLEND.max(1.0 / (pass + 1) as f32), fearless_simd::Level::new());
        let rows = cut.values.par_chunks_mut(network.columns).enumerate();
        rows.for_each(|(row, cut)| dispatch!(simd, _ => self.blend_row(row, blend, cut)));

        let mut land = std::mem::take(&mut self.land);
        land.values.par_chunks_mut(network.columns).enumerate().for_each_init(
            RowsAround::default,
            |rows, (row, land)| {
                let rows = rows.of(&cut, row, self.settings.wraps);
                dispatch!(simd, _ => self.creep_row(row, rows, land));
            },
        );
        self.land = land;
    }

    /// Moves on to the finer level whose rock is given, and starts it with this level's valleys.
    pub fn refine(&mut self, rock: Rock, seed: u32) {
        let ([reach, wavelength], wraps, size) = (BEND_CELLS, self.settings.wraps, rock.heights.size);
        let knots = size.map(|side| (side as f32 / wavelength).ceil() as u32);
        let bends =
            [0, 1].map(|axis| Grid::from_fn(knots, |x, y| unit(hash2(x, hash2(y, seed ^ axis))) * 2.0 - 1.0));
        let change = Grid::from_fn(self.rock.size, |x, y| {
            Some(self.land.at(x, y) - self.rock.at(x, y)).filter(|change| !change.is_nan()).unwrap_or(0.0)
        });
        (self.leeways, self.rock) = (rock.leeways(), rock.heights);
        self.land = Grid::from_fn(size, |column, row| {
            let cell = [column as usize, row as usize];
            let among = |axis: usize, grid: &Grid, shift: f32| {
                between(centre(cell[axis], size[axis], grid.size[axis]) + shift, grid.size[axis], wraps)
            };
            let knot = [among(0, &bends[0], 0.0), among(1, &bends[0], 0.0)];
            let (across, down) = (reach * bilinear(&bends[0], knot), reach * bilinear(&bends[1], knot));
            let source = [among(0, &change, across), among(1, &change, down)];
            let (rock, freedom) =
                (self.rock.at(column, row), self.freedom(cell[1] * size[0] as usize + cell[0]));
            self.keep_coast(rock, rock + freedom * bilinear(&change, source))
        });
        self.vicinity = Vicinity::of(&self.rock, wraps);
    }

    /// Silts up the hollows that blending and creep left, and gives up the land and its flow.
    pub fn settle(&mut self, seed: u32) -> [Grid; 2] {
        let (reach, mut land) = (self.reaches(), std::mem::take(&mut self.land));
        let mut network = route(self.ground(&land), seed);
        if !self.settings.wraps {
            end_at_edges(&mut network);
        }
        let (flow, order) = network.accumulate();
        network.sweep_upstream(&order, &mut land.values, |cell, own, below| {
            // The silt is thin here, so that filling a dip does not drown the river above it.
            let silted = || (below + 0.1 * reach(flow[cell]).silt_fall).max(below.next_up());
            match (own < below).then(|| self.freedom(cell)) {
                Some(1.0) => silted(),
                Some(freedom) => own + freedom * (silted() - own),
                None => own,
            }
        });
        let flow = Grid::new(land.size, flow.into_iter().map(|cells| cells as f32).collect());
        [land, flow]
    }

    /// Turns `heights` from the rock into what is left of it. `leeway` gives a cell's freedom and softness.
    fn cut(
        &self,
        network: &Network,
        order: &Order,
        flow: &[u32],
        heights: &mut [f32],
        leeway: impl Fn(usize) -> [f32; 2] + Sync,
    ) {
        let (reach, sea) = (self.reaches(), self.settings.sea);
        network.sweep_upstream(order, heights, |cell, rock, below| {
            let (Reach { retreat, silt_fall }, direction) = (reach(flow[cell]), network.directions[cell]);
            let [freedom, softness] = leeway(cell);
            let towards =
                |height: f32| if freedom == 1.0 { height } else { rock + freedom * (height - rock) };
            if direction == STAY {
                return towards(self.outlet(cell, retreat, softness));
            }
            // Each cell waits for the one below, so all else is worked out apart from it.
            let (run, retreat) = ([1.0, SQRT_2][usize::from(is_diagonal(direction))], retreat * softness);
            let (share, floor) =
                (freedom * retreat / (retreat + run), at_least(below, sea) + silt_fall * run);
            if rock < below { towards(floor) } else { rock - at_least(rock - floor, 0.0) * share }
        });
    }

    /// The reach below a cell, by the number of cells that drain through it.
    fn reaches(&self) -> impl Fn(u32) -> Reach + Sync + use<> {
        let (side, dose, relief, hillslope) = (self.side(), self.dose, self.relief, self.hillslope());
        let reach = move |cells: u32| {
            let area = cells as f32 / (side * side);
            let [steepest, flattest] = SILT_SLOPES;
            Reach {
                retreat: ERODIBILITY * dose * (area.powf(AREA_EXPONENT) + hillslope) * side,
                silt_fall: (steepest * TRICKLE / area.sqrt()).clamp(flattest, steepest) * relief / side,
            }
        };
        let common: Vec<Reach> = (0..self.rock.values.len().min(4096) as u32).map(reach).collect();
        move |cells| common.get(cells as usize).copied().unwrap_or_else(|| reach(cells))
    }

    /// The height at which a river leaves the map, or meets no data or the sea.
    fn outlet(&self, cell: usize, retreat: f32, softness: f32) -> f32 {
        let rock = self.rock.values[cell];
        let lowland = self.vicinity.lowest(cell);
        // Hillsides do not retreat from an outlet, or every small void would become a well.
        let retreat =
            softness * (retreat / self.side() - ERODIBILITY * self.dose * self.hillslope()).max(0.0);
        rock - (rock - lowland.max(self.settings.sea)).max(0.0) * retreat / (retreat + RUN_OUT)
    }

    /// Sets a row of the new solution to the land that has moved a share of the way towards it.
    #[inline(always)]
    fn blend_row(&self, row: usize, share: f32, cut: &mut [f32]) {
        let first = row * cut.len();
        let before = self.rock.values[first..].iter().zip(&self.land.values[first..]);
        for ((cut, (rock, land)), relief) in cut.iter_mut().zip(before).zip(self.vicinity.reliefs(row)) {
            let allowed = cut.max(rock - MOST_CHANGE[0] * relief).min(rock + MOST_CHANGE[1] * relief);
            *cut = land + share * (allowed - land);
        }
    }

    /// Sets a row of the land to the middle one of `rows` after hillslope creep. Only opposite pairs of
    /// neighbours count, so a plane stays a plane up to the edge.
    #[inline(always)]
    fn creep_row(&self, row: usize, rows: [&[f32]; 3], land: &mut [f32]) {
        let (columns, first) = (land.len(), row * land.len());
        let around = windows(rows, columns);
        for (column, change) in land.iter_mut().enumerate() {
            let bend = |index: usize| {
                let sum = (around[index][column] - around[4][column])
                    + (around[8 - index][column] - around[4][column]);
                if sum.is_nan() { 0.0 } else { sum }
            };
            *change = self.creep * ((bend(3) + bend(1)) + 0.5 * (bend(0) + bend(2)));
        }
        for (change, leeway) in
            land.iter_mut().zip(self.leeways.as_ref().map_or(&[][..], |all| &all[first..]))
        {
            *change *= leeway.freedom() * leeway.softness();
        }
        for ((land, height), &rock) in land.iter_mut().zip(around[4]).zip(&self.rock.values[first..]) {
            *land = self.keep_coast(rock, height + *land);
        }
    }

    /// The sea bed and no data stay as they are, and land stays dry.
    #[inline(always)]
    fn keep_coast(&self, rock: f32, height: f32) -> f32 {
        if rock > self.settings.sea { at_least(height, self.settings.sea.next_up()) } else { rock }
    }

    fn ground<'a>(&self, land: &'a Grid) -> Ground<'a> {
        Ground { land, sea: self.settings.sea, wraps: self.settings.wraps }
    }

    fn freedom(&self, cell: usize) -> f32 {
        self.leeways.as_ref().map_or(1.0, |leeways| leeways[cell].freedom())
    }

    fn hillslope(&self) -> f32 {
        HILLSLOPE * self.settings.hillsides
    }

    /// The land's width in cells.
    fn side(&self) -> f32 {
        (self.rock.size[0].max(self.rock.size[1]) as f32 * self.settings.spread).max(1.0)
    }
}

/// The value between two columns and two rows, each pair as [`between`] gives it.
#[inline(always)]
fn bilinear(grid: &Grid, [([left, right], across), ([top, bottom], down)]: [([u32; 2], f32); 2]) -> f32 {
    let along = |row: u32| grid.at(left, row) + across * (grid.at(right, row) - grid.at(left, row));
    let (upper, lower) = (along(top), along(bottom));
    upper + down * (lower - upper)
}
