//! The `weather` layer: clouds, and rain and snow as particles.

mod births;
mod dice;
mod draw;
mod fields;
mod params;
mod sky;
mod step;

use bytemuck::Zeroable;
use fields::{PARTICLES, SNOW};
use params::Params;
use serde::{Deserialize, Serialize};
use sky::Sky;

use super::action::Action;
use super::kind::{Downfall, Env, Field, Kind, Needs, Saved};
use crate::base::{Error, Georeference, Grid, Limits, Object, Result, limits};
use crate::compute::particles::{self, Particle, SNOW_CELL, Swarm, state};
use crate::render::Drawable;

/// The ring, a tick's births or landings, and copies to draw and to save.
const BYTES_PER_PARTICLE: u64 = 4 * size_of::<Particle>() as u64;
/// The depth, what has just landed, and copies to draw and to save.
const BYTES_PER_CELL: u64 = 20;

pub struct Weather {
    params: Params,
    scene_size: [u32; 2],
    swarm: Box<dyn Swarm>,
    sky: Sky,
    ledger: Ledger,
    /// The least and greatest y at which snow may lie or land; `None` until there has been any.
    /// Only that part of the field is melted and drawn.
    snow_span: Option<[f64; 2]>,
    downfall: Downfall,
}

/// The running totals that a snapshot keeps.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Ledger {
    /// Also the birth number of the next particle.
    emitted: u64,
    /// The fractions of a drop and of a flake that are still to be born.
    owed: [f64; 2],
    /// Ticks until `vaporize` has cleared the snow field.
    vaporizing: u32,
}

impl Kind for Weather {
    const NAME: &'static str = "weather";
    const FIELDS: &'static [Field] = &[SNOW, PARTICLES];
    type Params = Params;

    fn actions() -> Vec<Action<Self>> {
        vec![
            Action::new("emit", Self::emit),
            Action::new("vaporize", Self::vaporize)
                .described("Makes every settled flake bounce, rise and vanish, while the snow melts away."),
        ]
    }

    fn check(params: &Params, env: &Env) -> Result<Needs> {
        Limits::check("`max_particles`", params.max_particles, limits().particles, "--max-particles")?;
        for (key, band) in [("ground", params.ground), ("sky", params.sky)] {
            if let Some([top, bottom]) = band.filter(|[top, bottom]| top > bottom) {
                return Err(Error::invalid(format!(
                    "`{key}` is [{top}, {bottom}], but it is [top, bottom] with y down; use [{bottom}, {top}]"
                )));
            }
        }
        let bytes = u64::from(params.max_particles) * BYTES_PER_PARTICLE
            + Grid::cells(snow_size(env.size)) as u64 * BYTES_PER_CELL;
        Ok(Needs { onto: params.onto.clone(), ..Needs::bytes(bytes) })
    }

    fn new(params: Params, env: &Env) -> Self {
        let mut weather = Self {
            scene_size: env.size,
            swarm: particles::swarm(env.backend, params.max_particles, snow_size(env.size)),
            sky: Sky::new(&params, env),
            ledger: Ledger::default(),
            snow_span: None,
            downfall: Downfall::default(),
            params,
        };
        weather.follow_ground();
        if weather.params.prewarm {
            weather.prewarm(env);
        }
        weather
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn must_restart(&self, _: &Params, env: &Env) -> bool {
        env.size != self.scene_size
    }

    fn configure(&mut self, params: Params, env: &Env) {
        let resized = params.max_particles != self.params.max_particles;
        self.params = params;
        self.follow_ground();
        if resized {
            self.refill(&self.swarm.particles(), 0, self.swarm.snow(), env);
        }
    }

    fn step(&mut self, ticks: u32, env: &Env) {
        self.run(ticks, env);
    }

    fn take_downfall(&mut self) -> Downfall {
        std::mem::take(&mut self.downfall)
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::WeatherDrawable::new(self, env)))
    }

    fn status(&self, _: &Env) -> Object {
        let ([airborne, settled, rising], emitted) = (self.census().map(u64::from), self.ledger.emitted);
        let gone = emitted - airborne - settled - rising;
        [
            ("emitted", emitted),
            ("airborne", airborne),
            ("settled", settled),
            ("rising", rising),
            ("gone", gone),
        ]
        .into_iter()
        .map(|(name, count)| (name.to_owned(), count.into()))
        .collect()
    }

    fn field_size(&self, field: &str) -> [u32; 2] {
        if field == SNOW.name {
            snow_size(self.scene_size)
        } else {
            [fields::COLUMNS, self.census().iter().sum()]
        }
    }

    fn read(&self, field: &str) -> Grid {
        if field == SNOW.name { self.swarm.snow() } else { self.table() }
    }

    fn read_cells(&self, field: &str, cells: &[[u32; 2]]) -> Vec<f32> {
        if field == SNOW.name { self.swarm.snow_at(cells) } else { self.table_cells(cells) }
    }

    fn write(&mut self, _: &str, grid: Grid, _: Option<Georeference>, _: &Env) {
        self.span_snow_of(&grid);
        self.swarm.set_snow(grid);
    }

    fn save(&self) -> Saved {
        self.to_saved()
    }

    fn load(&mut self, saved: Saved, env: &Env) -> Result<()> {
        self.restore(saved, env)
    }
}

impl Weather {
    /// How many particles are airborne, settled and rising.
    fn census(&self) -> [u32; 3] {
        let counts = self.swarm.counts();
        let count = |state: f32| counts[state as usize];
        [count(state::RAIN) + count(state::SNOW), count(state::SETTLED), count(state::RISING)]
    }

    /// Starts a ring of `max_particles` slots with the newest of `particles`, from `oldest_slot` on.
    fn refill(&mut self, particles: &[Particle], oldest_slot: usize, snow: Grid, env: &Env) {
        self.swarm = particles::swarm(env.backend, self.params.max_particles, snow.size);
        self.swarm.add(&vec![Particle::zeroed(); oldest_slot]);
        self.swarm.add(&particles[particles.len().saturating_sub(self.params.max_particles as usize)..]);
        self.swarm.set_snow(snow);
    }

    fn follow_ground(&mut self) {
        if self.params.snow > 0.0 || self.snow_span.is_some() {
            self.span_snow(self.params.ground(self.scene_size));
        }
    }

    /// Widens the span of the snow to take in the ground band and `[top, bottom]`.
    fn span_snow(&mut self, [top, bottom]: [f64; 2]) {
        let bands = [self.params.ground(self.scene_size)].into_iter().chain(self.snow_span);
        self.snow_span =
            Some(bands.fold([top, bottom], |span, band| [span[0].min(band[0]), span[1].max(band[1])]));
    }

    /// Takes in a flake at `y`: one that is below the ground band lands where it is.
    fn span_flake(&mut self, y: f64) {
        self.span_snow([self.params.ground(self.scene_size)[0], y]);
    }

    fn span_snow_of(&mut self, snow: &Grid) {
        for (row, depths) in snow.values.chunks(snow.columns()).enumerate() {
            if depths.iter().any(|&depth| depth > 0.0) {
                self.span_snow([(row as f64 + 0.5) * f64::from(SNOW_CELL); 2]);
            }
        }
    }

    /// The rows of the field that the span of the snow can touch.
    fn snow_rows(&self) -> [u32; 2] {
        let Some([top, bottom]) = self.snow_span else { return [0, 0] };
        let cell = f64::from(SNOW_CELL);
        [top / cell - 1.0, bottom / cell + 2.0].map(|row| (row as u32).min(snow_size(self.scene_size)[1]))
    }
}

fn snow_size(scene: [u32; 2]) -> [u32; 2] {
    scene.map(|side| side.div_ceil(SNOW_CELL))
}
