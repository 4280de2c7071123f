//! The `weather` layer: clouds, and rain and snow as particles.

mod births;
mod dice;
mod draw;
mod fields;
mod figures;
mod params;
mod sky;
mod step;

use bytemuck::Zeroable;
use params::Params;
use serde::{Deserialize, Serialize};
use sky::Sky;

use super::action::Action;
use super::{Env, FieldInfo, Kind, Needs, Purpose, Saved};
use crate::base::{Error, Georeference, Limits, Object, Result, limits};
use crate::compute::kernels::particles::{Particle, SNOW_CELL, state};
use crate::compute::{Field, FieldRef, Landings, Swarm, Workspace};
use crate::render::{Drawable, FIGURES};

pub struct Weather {
    params: Params,
    scene_size: [u32; 2],
    swarm: Swarm,
    sky: Sky,
    ledger: Ledger,
    /// The least and greatest y at which snow may lie or land; `None` until there has been any.
    /// Only that part of the field is melted and drawn.
    snow_span: Option<[f64; 2]>,
    landings: Landings,
    /// The share that melting has left of the snow, since any was added.
    unmelted: f32,
    workspace: Workspace,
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
    /// How many `emit` has made since the last tick.
    #[serde(default)]
    bursts: u64,
}

impl Kind for Weather {
    const NAME: &'static str = "weather";
    const FIELDS: &'static [FieldInfo] = fields::ALL;
    type Params = Params;
    type Prepared = ();

    fn actions() -> Vec<Action<Self>> {
        vec![
            Action::new("emit", Self::emit),
            Action::new("vaporize", Self::vaporize)
                .described("Makes every settled flake bounce, rise and vanish, while the snow melts away."),
        ]
    }

    fn check(params: &Params, env: &Env) -> Result<(Needs, ())> {
        Limits::check("`max_particles`", params.max_particles, limits().particles, "--max-particles")
            .map_err(|error| error.at("max_particles"))?;
        for (key, band) in [("ground", params.ground), ("sky", params.sky)] {
            if let Some([top, bottom]) = band.filter(|[top, bottom]| top > bottom) {
                return Err(Error::invalid(format!(
                    "`{key}` is [{top}, {bottom}], but it is [top, bottom] with y down; use [{bottom}, {top}]"
                )));
            }
        }
        let needs = Needs::bytes(Swarm::bytes(params.max_particles, snow_size(env.size)));
        Ok((needs.picture("sprite", &params.sprite, &FIGURES).link("onto", &params.onto, Purpose::Lands), ()))
    }

    fn new(params: Params, (): (), env: &Env) -> Self {
        let mut weather = Self {
            scene_size: env.size,
            swarm: Swarm::new(
                &env.workspace,
                params.max_particles,
                Field::filled(&env.workspace, snow_size(env.size), 0.0),
            ),
            sky: Sky::new(&params, env),
            ledger: Ledger::default(),
            snow_span: None,
            landings: Landings::default(),
            unmelted: 1.0,
            workspace: env.workspace.clone(),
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

    fn configure(&mut self, params: Params, (): (), _: &Env) {
        let resized = params.max_particles != self.params.max_particles;
        self.params = params;
        self.follow_ground();
        if resized {
            self.refill(&self.swarm.particles(), 0);
        }
    }

    fn step(&mut self, ticks: u32, env: &Env) -> bool {
        self.run(ticks, env)
    }

    fn take_landings(&mut self) -> Landings {
        std::mem::take(&mut self.landings)
    }

    fn layout(&self, field: &str, _: &Env) -> Option<super::Layout<'_>> {
        (field == "snow").then_some(super::Layout::Tiled([SNOW_CELL.into(); 2]))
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

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        Some(match name {
            "snow" => FieldRef::Stored(&self.swarm.snow),
            _ => FieldRef::Made(Field::of(&self.workspace, self.table()).into()),
        })
    }

    fn field_size(&self, name: &str) -> [u32; 2] {
        if name == "snow" { self.swarm.snow.size() } else { [fields::COLUMNS, self.census().iter().sum()] }
    }

    fn field_mut(&mut self, _: &str) -> Option<&mut Field> {
        Some(&mut self.swarm.snow)
    }

    fn written(&mut self, _: &str, _: Option<Georeference>, _: &Env) {
        self.span_lying_snow();
    }

    fn save(&self) -> Saved {
        self.to_saved()
    }

    fn load(&mut self, saved: Saved, _: &Env) -> Result<()> {
        self.restore(saved)
    }
}

impl Weather {
    /// How many particles are airborne, settled and rising.
    fn census(&self) -> [u32; 3] {
        let census = self.swarm.census();
        [census.of(&[state::RAIN, state::SNOW]), census.of(&[state::SETTLED]), census.of(&[state::RISING])]
    }

    /// Starts a ring of `max_particles` slots with the newest of `particles`, from `oldest_slot` on.
    fn refill(&mut self, particles: &[Particle], oldest_slot: usize) {
        self.swarm = Swarm::new(&self.workspace, self.params.max_particles, self.swarm.snow.copy());
        self.swarm.add(&vec![Particle::zeroed(); oldest_slot]);
        self.swarm.add(&particles[particles.len().saturating_sub(self.params.max_particles as usize)..]);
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

    fn span_lying_snow(&mut self) {
        let snow = self.swarm.snow.lasting_grid();
        self.unmelted = 1.0;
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
