// Fractal gradient noise. `server/compute/cpu/noise.rs` is the native twin.
// include shared/hash

struct Octave {
    turn: vec2f,
    shift: vec2f,
    weight: f32,
    seed: u32,
    padding: vec2u,
}

struct NoiseParams {
    cell: vec2f,
    count: u32,
    ridged: u32,
    stretch: vec4f,
    octaves: array<Octave, 24>,
}

@group(0) @binding(0) var<uniform> params: NoiseParams;
@group(0) @binding(1) var heights: texture_storage_2d<r32float, write>;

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

@compute @workgroup_size(8, 8)
fn noise(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(heights)) {
        return;
    }
    let at = (vec2f(id.xy) + 0.5) * params.cell;
    var height = 0.0;
    for (var index = 0u; index < params.count; index++) {
        let octave = params.octaves[index];
        let turned = at.x * octave.turn + at.y * vec2f(-octave.turn.y, octave.turn.x);
        let value = gradient_noise(turned + octave.shift, octave.seed);
        let crest = 1.0 - abs(value);
        height += octave.weight * select(value, crest * crest * crest, params.ridged == 1u);
    }
    textureStore(heights, id.xy, vec4f(height * params.stretch.x + params.stretch.y));
}
