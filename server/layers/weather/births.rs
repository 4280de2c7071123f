//! Makes particles: from the clouds, from `emit`, and those already in the air of a prewarmed sky.
//!
//! A particle depends only on the layer's seed, its birth number and the weather at its birth.

use std::f64::consts::TAU;

use super::dice::Dice;
use super::params::{EmitArgs, Fall, Params};
use super::sky::{Cloud, Sky};
use crate::compute::kernels::particles::{Particle, RAIN_DRAG, RAIN_GRAVITY, state};
use crate::layers::Env;

/// Masses are spread evenly on a log scale between these, so there are more small ones than large.
pub const LIGHTEST: f64 = 0.3;
const HEAVIEST: f64 = 3.0;
/// How far above the scene a particle starts when it has no cloud: more than the largest flake's radius.
const HEADROOM: f64 = 6.0;
/// A particle leaves its cloud at its terminal speed, or at that of a free fall of this many pixels if less.
const RUN_UP: f64 = 60.0;
/// An age at which a particle has fully faded in.
const VISIBLE_AGE: f32 = 1.0;
/// The most seconds that prewarming looks back.
const LONGEST_PREWARM: f64 = 512.0;

/// The weather at one moment, as far as births depend on it.
pub struct Nursery<'a> {
    params: &'a Params,
    seed: u32,
    width: f64,
    dt: f64,
    ground: [f64; 2],
    /// Each cloud, with the sum of its share of the births and of the shares before it.
    clouds: Vec<(f64, Cloud)>,
    /// That sum with the overcast's share, whose particles come from above the scene.
    shares: f64,
}

impl<'a> Nursery<'a> {
    pub fn new(params: &'a Params, sky: &Sky, env: &Env) -> Self {
        let width = f64::from(env.size[0]);
        let mut shares = 0.0;
        // Clouds drift and never come round again, so what is to repeat falls from above the scene.
        let clouds =
            if params.clouds > 0.0 && env.period_ticks.is_none() { sky.clouds(env) } else { Vec::new() };
        let clouds = clouds.into_iter().map(|cloud| {
            shares += f64::from(cloud.half_width * cloud.height.sqrt() * cloud.growth.powi(4));
            (shares, cloud)
        });
        Self {
            params,
            seed: env.own_seed(),
            width,
            dt: 1.0 / env.tick_rate,
            ground: params.ground(env.size),
            clouds: clouds.collect(),
            shares: shares * (1.0 + sky.overcast()),
        }
    }

    /// A particle that the weather itself lets fall.
    pub fn natural(&self, kind: Fall, number: u64) -> Particle {
        let mut dice = Dice::new(self.seed, number);
        let (mass, mark) = (LIGHTEST * (HEAVIEST / LIGHTEST).powf(dice.roll()), dice.roll());
        let (floor, speed) = (self.floor(mark), self.flight(kind, mass).speed);
        // Spreading a tick's births over its length keeps them from falling in rows.
        let above = floor.min(0.0) - HEADROOM - speed * self.dt * dice.roll();
        let pick = dice.roll() * self.shares;
        let (x, y) = match self.clouds.get(self.clouds.partition_point(|(sum, _)| *sum <= pick)) {
            Some((_, cloud)) => {
                let across = 0.72 * dice.between(-1.0, 1.0);
                let up = 0.1 + (1.0 - across.abs()) * dice.between(0.0, 0.3);
                let y = f64::from(cloud.y) - up * f64::from(cloud.height);
                // Seen from above, ground that lies beyond the cloud is rained on as well.
                (f64::from(cloud.x) + across * f64::from(cloud.half_width), if y < floor { y } else { above })
            }
            None => (dice.roll() * self.width, above),
        };
        Particle { vy: speed as f32, ..self.at_rest(kind, [x, y], mass, mark) }
    }

    /// A particle of an `emit`. It lands in the part of the ground band that is below it.
    pub fn emitted(&self, args: &EmitArgs, number: u64) -> Particle {
        let mut dice = Dice::new(self.seed, number);
        let (distance, (sine, cosine)) =
            (args.burst.spread * dice.roll().sqrt(), (TAU * dice.roll()).sin_cos());
        let (x, y) = (args.x + distance * cosine, args.y + distance * sine);
        let [top, bottom] = self.ground;
        let passed = if bottom > top { ((y - top) / (bottom - top)).clamp(0.0, 1.0) } else { 0.0 };
        let particle = self.at_rest(args.kind, [x, y], args.burst.mass, dice.between(passed, 1.0));
        Particle { age: VISIBLE_AGE, ..particle }
    }

    /// How many of the births before now can still be in the air.
    pub fn births_to_prewarm(&self) -> u64 {
        let slowest = self.flight(if self.params.snow > 0.0 { Fall::Snow } else { Fall::Rain }, LIGHTEST);
        let mut seconds = 0.25;
        while seconds < LONGEST_PREWARM && slowest.after(seconds).0 < self.ground[1] + HEADROOM {
            seconds *= 2.0;
        }
        let births =
            if self.params.gravity > 0.0 { (self.params.rain + self.params.snow) * seconds } else { 0.0 };
        (births as u64).min(self.params.max_particles.into())
    }

    /// The particle that was born `earlier` births ago in steady weather, unless it has landed.
    pub fn prewarmed(&self, earlier: u64) -> Option<Particle> {
        // Far from the numbers of real births, and of the clouds.
        let number = (1 << 62) + 2 * earlier;
        let rate = self.params.rain + self.params.snow;
        let is_rain = Dice::new(self.seed, number + 1).roll() * rate < self.params.rain;
        let kind = if is_rain { Fall::Rain } else { Fall::Snow };
        let (born, seconds) = (self.natural(kind, number), earlier as f64 / rate);
        let (fallen, vy) = self.flight(kind, born.mass.into()).after(seconds);
        let (x, y) = (f64::from(born.x) + self.params.wind * seconds, f64::from(born.y) + fallen);
        let now = Particle { x: self.wrap(x), y: y as f32, vy: vy as f32, age: seconds as f32, ..born };
        (y < self.floor(born.mark.into())).then_some(now)
    }

    fn at_rest(&self, kind: Fall, [x, y]: [f64; 2], mass: f64, mark: f64) -> Particle {
        Particle {
            x: self.wrap(x),
            y: y as f32,
            vy: 0.0,
            mass: mass as f32,
            lightness: mass.cbrt().recip() as f32,
            mark: mark as f32,
            age: 0.0,
            state: if kind == Fall::Rain { state::RAIN } else { state::SNOW },
        }
    }

    fn wrap(&self, x: f64) -> f32 {
        (x.rem_euclid(self.width) as f32).min((self.width as f32).next_down())
    }

    fn floor(&self, mark: f64) -> f64 {
        self.ground[0] + mark * (self.ground[1] - self.ground[0])
    }

    fn flight(&self, kind: Fall, mass: f64) -> Flight {
        let [heavier, draggier] = if kind == Fall::Rain { [RAIN_GRAVITY, RAIN_DRAG] } else { [1.0; 2] };
        let gravity = self.params.gravity * f64::from(heavier);
        // With a trace of friction, free fall needs no formula of its own.
        let friction = (self.params.drag * f64::from(draggier) / mass.cbrt()).min(1.0 / self.dt).max(1e-6);
        let terminal = gravity / friction;
        Flight { friction, terminal, speed: terminal.min((2.0 * gravity * RUN_UP).sqrt()) }
    }
}

/// A fall from a cloud, in closed form.
struct Flight {
    friction: f64,
    terminal: f64,
    /// At birth.
    speed: f64,
}

impl Flight {
    /// The distance fallen, and the speed.
    fn after(&self, seconds: f64) -> (f64, f64) {
        let (gap, closed) = (self.terminal - self.speed, -(-self.friction * seconds).exp_m1());
        (self.terminal * seconds - gap * closed / self.friction, self.speed + gap * closed)
    }
}
