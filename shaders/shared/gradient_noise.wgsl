// One octave of noise. Its twin is in `server/compute/cpu/noise.rs`.
// include shared/hash

// The height at `within` a lattice square, of the random slope through one of its corners.
fn corner(square: vec2f, which: vec2f, period: vec2f, seed: u32, within: vec2f) -> f32 {
    let laps = floor((square + which + 0.5) / max(period, vec2f(1.0)));
    let knot = bitcast<vec2u>(vec2i(square) + vec2i(which - period * laps));
    let bits = bitcast<i32>(hash(seed ^ (knot.x * 0x9e3779b1u + knot.y * 0x85ebca6bu)));
    return dot(vec2f(vec2i(bits >> 16u, (bits << 16u) >> 16u)), within - which) / 32768.0;
}

// Its lattice repeats after `period` squares, or with 0 never.
fn repeating_noise(at: vec2f, period: vec2f, seed: u32) -> f32 {
    let square = floor(at);
    let t = at - square;
    let fade = t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    let upper = mix(corner(square, vec2f(0.0, 0.0), period, seed, t), corner(square, vec2f(1.0, 0.0), period, seed, t), fade.x);
    let lower = mix(corner(square, vec2f(0.0, 1.0), period, seed, t), corner(square, vec2f(1.0, 1.0), period, seed, t), fade.x);
    return mix(upper, lower, fade.y);
}

fn gradient_noise(at: vec2f, seed: u32) -> f32 {
    return repeating_noise(at, vec2f(0.0), seed);
}
