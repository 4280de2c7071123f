// What every kernel of a wave surface is given. The twin is in `server/compute/kernels/wave.rs`.

struct WaveParams {
    keep: f32,
    pull: f32,
    anchor: f32,
    edges: u32,
    crossing: f32,
}

const FIXED = 0u;
const WRAP = 2u;
const ABSORB = 3u;
const FLUSH_BELOW = 1e-20;
const HIGHEST = 1e24;
