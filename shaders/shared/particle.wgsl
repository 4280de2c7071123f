// A drop or a flake. `server/compute/kernels/particles.rs` is the twin, and explains each value.

struct Particle {
    x: f32,
    y: f32,
    vy: f32,
    mass: f32,
    lightness: f32,
    mark: f32,
    age: f32,
    state: f32,
}

const GONE = 0.0;
const RAIN = 1.0;
const SNOW = 2.0;
const SETTLED = 3.0;
const RISING = 4.0;
const SPLASH = 5.0;

// Particles in a row of a page.
const ROW = 256u;
const SNOW_CELL = 4.0;
const DEPTH_PER_MASS = 1.5;
const THINNEST_SNOW = 1e-9;
const RAIN_GRAVITY = 20.0;
const RAIN_DRAG = 2.0;
const SWAY_RATES = vec2f(0.22, 0.6);
const SWAY_SHUFFLE = 1024.0;
const OLDEST_SECONDS = 1024.0;
const RISE_SPEED = 14.0;
const BOUNCE_PIXELS = 5.0;
const BOUNCE_SECONDS = 0.4;
const SPLASH_SECONDS = 0.25;

// Two parabolas that stand in for a sine, from -1 to 1.
fn swing(turns: f32) -> f32 {
    let phase = fract(turns) - 0.5;
    return phase * (8.0 - 16.0 * abs(phase));
}
