// Fractal gradient noise. `server/compute/cpu/noise.rs` is the native twin.
// include shared/gradient_noise

struct Octave {
    across: vec2f,
    down: vec2f,
    shift: vec2f,
    period: vec2f,
    weight: f32,
    seed: u32,
    padding: vec2u,
}

struct NoiseParams {
    cell: vec2f,
    count: u32,
    ridged: u32,
    stretch: vec2f,
    per_half: vec2f,
    island: f32,
    bend_count: u32,
    padding: vec2u,
    bends: array<Octave, 6>,
    octaves: array<Octave, 24>,
}

@group(0) @binding(0) var<uniform> params: NoiseParams;
@group(0) @binding(1) var heights: texture_storage_2d<r32float, write>;

fn octave_at(octave: Octave, at: vec2f) -> f32 {
    return repeating_noise(at.x * octave.across + at.y * octave.down + octave.shift, octave.period, octave.seed);
}

@compute @workgroup_size(8, 8)
fn noise(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(heights)) {
        return;
    }
    let at = (vec2f(id.xy) + 0.5) * params.cell;
    var bent = at;
    for (var index = 0u; index < params.bend_count; index++) {
        let bend = params.bends[index];
        bent += bend.weight * octave_at(bend, at) * vec2f(vec2(index % 2u) == vec2(0u, 1u));
    }
    var height = 0.0;
    for (var index = 0u; index < params.count; index++) {
        let octave = params.octaves[index];
        let value = octave_at(octave, bent);
        let crest = 1.0 - abs(value);
        height += octave.weight * select(value, crest * crest * crest, params.ridged == 1u);
    }
    let plain = height * params.stretch.x + params.stretch.y;
    let offshore = smoothstep(0.35, 1.0, length(at * params.per_half - 1.0));
    textureStore(heights, id.xy, vec4f(plain - params.island * offshore * (0.9 * plain + 1.15)));
}
