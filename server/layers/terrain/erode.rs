//! Runs an erosion in short slices, and scales each method's defaults to the map.

use std::rc::Rc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::fields::Stored;
use super::params::{self, Edges, Erosion, Hydraulic, Method, Paths, Thermal};
use super::{Terrain, WIDTH_OVER_RELIEF};
use crate::base::hash::hash2;
use crate::base::{Grid, Limits, Result, limits};
use crate::compute::Field;
use crate::compute::kernels::flow::FlowParams;
use crate::compute::kernels::shallow_water::WaterParams;
use crate::compute::kernels::talus::TalusParams;
use crate::compute::rivers::{self, Rivers, Rock, Settings};
use crate::layers::Env;
use crate::layers::action::{Slice, Task};

/// How long the scene is left waiting. No result depends on where a slice ends.
const SLICE: Duration = Duration::from_millis(40);
/// Shallow water is stepped in batches of about this many cells.
const CELLS_PER_BATCH: usize = 1 << 20;
/// More iterations of `rivers` are run as several erosions, so that rivers can capture each other.
const ITERATIONS_PER_ROUND: u32 = 2 * rivers::USUAL_ITERATIONS;
/// The `delta` of `paths`, over the relief.
const DELTA: f64 = 0.00025;
/// In this many iterations, a slope a tenth of the map long comes to rest.
const THERMAL_ITERATIONS: u32 = 100;
/// The longest stride of `thermal` still leaves this many across the map.
const FEWEST_STRIDES: u32 = 48;

/// On a map that is wider than this many reliefs, hillsides retreat no further than on one that is not.
const WIDEST_IN_RELIEFS: f64 = 12.0;
/// Where a cell is wider than this share of the relief, it is a whole ridge, which creep must not round off.
const WIDEST_CREEPING_CELL: f64 = 0.15;

/// An erosion in progress.
struct Job {
    method: Method,
    iterations: u32,
    done: u32,
    seed: u32,
    /// The round of `rivers` that is under way, and its iterations.
    round: Option<(Rivers, u32)>,
}

/// Nothing else is served during a tick, so its iterations count as substeps.
pub fn check_live(live: &[Erosion]) -> Result<()> {
    let total: u64 = live.iter().map(|erosion| u64::from(erosion.iterations.unwrap_or(1))).sum();
    Limits::check("the sum of `iterations` in `live`", total, limits().substeps.into(), "--max-substeps")
}

impl Terrain {
    pub(super) fn erode(&mut self, erosion: Erosion, env: &Env) -> Result<Task<Self>> {
        let usual = match erosion.method {
            Method::Rivers(_) => rivers::USUAL_ITERATIONS,
            Method::Paths(_) => 1,
            Method::Hydraulic(_) => self.water_steps(),
            Method::Thermal(_) => THERMAL_ITERATIONS,
        };
        let iterations = erosion.iterations.unwrap_or(usual.min(limits().iterations.max(1)));
        Limits::check("`iterations`", iterations, limits().iterations, "--max-iterations")
            .map_err(|error| error.at("iterations"))?;
        self.remember(match erosion.method {
            Method::Rivers(_) | Method::Paths(_) => &[Stored::Height, Stored::Flow],
            Method::Hydraulic(_) => Stored::WET,
            Method::Thermal(_) => &[Stored::Height],
        });
        let mut job = Job { method: erosion.method, iterations, done: 0, seed: env.seed, round: None };
        // The task owns the preview, so that cancelling it takes the preview away too.
        let mut preview: Option<Rc<Field>> = None;
        // Work that may be very long says so first, so that what came before can be saved as it is.
        let mut is_unannounced = iterations > usual;
        Ok(Box::new(move |terrain, env| {
            if std::mem::take(&mut is_unannounced) {
                return Ok(Slice::More(0.0));
            }
            let began = Instant::now();
            preview.take();
            while job.done < job.iterations {
                if began.elapsed() > SLICE {
                    preview =
                        job.round.as_ref().map(|(round, _)| Field::of(&env.workspace, round.land()).into());
                    terrain.preview = preview.as_ref().map(Rc::downgrade).unwrap_or_default();
                    return Ok(Slice::More(job.progress()));
                }
                job.advance(terrain);
            }
            Ok(Slice::Done(Value::Null))
        }))
    }

    pub(super) fn erode_live(&mut self, tick: u64, env: &Env) {
        for Erosion { method, iterations } in self.params.live.clone() {
            let seed = hash2(env.seed, env.phase(tick) as u32);
            let mut job = Job { method, iterations: iterations.unwrap_or(1), done: 0, seed, round: None };
            while job.done < job.iterations && !env.workspace.is_cancelled() {
                job.advance(self);
            }
        }
    }

    fn begin_rivers(&self, rivers: params::Rivers, iterations: u32, seed: u32) -> Rivers {
        let Self { land, start, params, .. } = self;
        let at_most = |reliefs: f64| {
            self.known_cell_size().map_or(1.0, |cell| (reliefs * self.scale() / cell).min(1.0))
        };
        let settings = Settings {
            iterations,
            strength: rivers.strength as f32,
            creep: (rivers.creep * at_most(WIDEST_CREEPING_CELL)) as f32,
            sea: self.sea(),
            seed,
            wraps: params.tileable,
            bounds: if params.tileable { [[0, 0], params.grid] } else { start.bounds },
            spread: if params.tileable { self.land_side() / f64::from(self.side()) } else { start.spread }
                as f32,
            hillsides: at_most(WIDEST_IN_RELIEFS / self.land_side()) as f32,
        };
        let masks =
            [&land.protect, &land.hardness].map(|mask| mask.even().is_none().then(|| mask.lasting_grid()));
        Rivers::new(Rock { heights: land.height.lasting_grid(), masks }, settings)
    }

    fn walk_paths(&mut self, paths: Paths) {
        let delta = paths.delta.unwrap_or(DELTA * self.relief()) as f32;
        self.land.flow(&FlowParams { delta, max_depth: paths.max_depth.unwrap_or(1e30) as f32 });
        self.has_channels = true;
    }

    /// One iteration slides at every stride, from the longest down.
    fn slide(&mut self, thermal: Thermal) {
        // The kernel divides by the drop, so it is never quite 0.
        let drop = (self.cell_size() * thermal.talus.to_radians().tan()).max(1e-9 * self.scale()) as f32;
        // A stride could carry rock across a strip of no data.
        let longest = if self.start.has_voids { 1 } else { (self.side() / FEWEST_STRIDES).max(1) };
        for power in (0..=longest.ilog2()).rev() {
            self.land.talus(&TalusParams { drop, stride: 1 << power });
        }
    }

    /// The usual iterations of `hydraulic`: enough for water to cross a good part of the map, but on
    /// a large one no more per cell.
    fn water_steps(&self) -> u32 {
        (self.land_side().round() as u32).clamp(16, 1024)
    }

    /// The numbers here were chosen by eye on hillshades of noise: gullies that wind, and fans below them.
    fn run_water(&mut self, hydraulic: Hydraulic, steps: u32) {
        let (scale, usual_steps) = (self.scale(), f64::from(self.water_steps()));
        let usual_rain = 0.007 * scale / usual_steps;
        let (rain, trace) = (hydraulic.rain.unwrap_or(usual_rain), 1e-12 * scale);
        let params = WaterParams {
            rain: rain as f32,
            remain: (1.0 - hydraulic.evaporation.unwrap_or(1.0 / usual_steps)) as f32,
            per_drop: (self.land_side() / (WIDTH_OVER_RELIEF * scale)) as f32,
            capacity: (70.0 * hydraulic.strength) as f32,
            pickup: (2.5 / usual_steps) as f32,
            settle: (10.0 / usual_steps) as f32,
            slump: (0.004 * hydraulic.strength.min(10.0)) as f32,
            film: (0.002 * scale) as f32,
            trace: trace as f32,
            sea: self.sea(),
            per_rain: (1.0 / if rain > trace { rain } else { usual_rain }) as f32,
            open: f32::from(hydraulic.edges == Edges::Open),
        };
        self.land.shallow_water(&params, steps);
        self.has_channels = false;
    }
}

impl Job {
    /// Does the least work that is worth doing at once.
    fn advance(&mut self, terrain: &mut Terrain) {
        self.done += match self.method {
            Method::Rivers(rivers) => self.advance_rivers(rivers, terrain),
            Method::Paths(paths) => {
                terrain.walk_paths(paths);
                1
            }
            Method::Hydraulic(hydraulic) => {
                let batch = (CELLS_PER_BATCH / Grid::cells(terrain.params.grid)).clamp(1, 256) as u32;
                let steps = batch.min(self.iterations - self.done);
                terrain.run_water(hydraulic, steps);
                steps
            }
            Method::Thermal(thermal) => {
                terrain.slide(thermal);
                1
            }
        };
    }

    /// Returns the iterations that this pass completed.
    fn advance_rivers(&mut self, rivers: params::Rivers, terrain: &mut Terrain) -> u32 {
        let (mut round, iterations) = self.round.take().unwrap_or_else(|| {
            let left = self.iterations - self.done;
            let iterations = left / left.div_ceil(ITERATIONS_PER_ROUND);
            (terrain.begin_rivers(rivers, iterations, hash2(self.seed, self.done)), iterations)
        });
        let Some(result) = round.advance() else {
            self.round = Some((round, iterations));
            return 0;
        };
        terrain.land.replace(result);
        terrain.has_channels = true;
        iterations
    }

    fn progress(&self) -> f32 {
        let begun =
            self.round.as_ref().map_or(0.0, |(round, iterations)| round.progress() * *iterations as f32);
        (self.done as f32 + begun) / self.iterations as f32
    }
}
