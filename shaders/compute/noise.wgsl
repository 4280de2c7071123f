// Fractal gradient noise. `server/compute/cpu/noise.rs` is the native twin.
// include shared/gradient_noise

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
