// One octave of noise. Its twin is in `server/compute/cpu/noise.rs`.
// include shared/hash

// The height at `within` a lattice square, of the random slope through one of its corners.
fn corner(square: vec2i, which: vec2i, seed: u32, within: vec2f) -> f32 {
    let knot = bitcast<vec2u>(square + which);
    let bits = bitcast<i32>(hash(seed ^ (knot.x * 0x9e3779b1u + knot.y * 0x85ebca6bu)));
    return dot(vec2f(vec2i(bits >> 16u, (bits << 16u) >> 16u)), within - vec2f(which)) / 32768.0;
}

fn gradient_noise(at: vec2f, seed: u32) -> f32 {
    let square = vec2i(floor(at));
    let t = at - floor(at);
    let fade = t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    let upper = mix(corner(square, vec2i(0, 0), seed, t), corner(square, vec2i(1, 0), seed, t), fade.x);
    let lower = mix(corner(square, vec2i(0, 1), seed, t), corner(square, vec2i(1, 1), seed, t), fade.x);
    return mix(upper, lower, fade.y);
}
