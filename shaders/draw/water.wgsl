// The modes of the water layer that are a formula for each pixel. `docs/water.md` states them.
// include shared/screen
// include draw/water_common

@group(0) @binding(5) var normals: texture_2d<f32>;
@group(0) @binding(6) var repeating: sampler;

// The normal that shines most: tilted to the upper left by about twice the generated map's usual slope.
const SHINIEST = vec2f(-0.07, -0.11);
// How far from that the shine reaches. It ends short of a flat normal, so a flat map does not shine.
const SHINE_REACH = 0.12;

@fragment
fn swirl(pixel: Pixel) -> @location(0) vec4f {
    let turns = params.turns + params.frequency / TAU * pixel.uv;
    return shifted(pixel.uv, params.amplitude * vec2f(sin_turns(turns.x), cos_turns(turns.y)));
}

@fragment
fn radial(pixel: Pixel) -> @location(0) vec4f {
    return shifted(pixel.uv, ring_shift(from_center(pixel.uv)));
}

@fragment
fn lit_radial(pixel: Pixel) -> @location(0) vec4f {
    let p = from_center(pixel.uv);
    let across = vec2f(2.0 / 480.0, 0.0);
    let down = vec2f(0.0, 2.0 / 320.0);
    let rise = vec2f(ring(p + across) - ring(p - across), ring(p + down) - ring(p - down));
    let normal = normalize(vec3f(-240.0 * rise, 1.0));
    return seen(pixel.uv, ring_shift(p), params.light_color * max(0.0, dot(params.light, normal)), 0.0);
}

@fragment
fn normal_map(pixel: Pixel) -> @location(0) vec4f {
    let stored = textureSampleLevel(normals, repeating, pixel.uv + params.turns, 0.0).xyz;
    let normal = stored * inverseSqrt(max(dot(stored, stored), 1e-12));
    let incident = normalize(vec3f(2.0 * pixel.uv - 1.0, -100.0));
    let shift = params.amplitude * refract(incident, normal, params.eta).xy;
    let miss = (normal.xy - SHINIEST) / SHINE_REACH;
    let near = saturate(1.0 - dot(miss, miss));
    let tight = near * near * near * near;
    return seen(pixel.uv, shift, vec3f(1.0), params.shine * (0.25 * near * near + 0.75 * tight * tight * tight * tight));
}

// The formula's `p`.
fn from_center(uv: vec2f) -> vec2f {
    return (uv * params.scene_size - params.center) * (2.0 / params.ring_span);
}

// The formula's `h`.
fn ring(p: vec2f) -> f32 {
    return params.amplitude.x * cos_turns(params.turns.x + params.frequency.x / TAU * length(p));
}

fn ring_shift(p: vec2f) -> vec2f {
    // The centre has no direction. Rounding can leave it this far off, and it must still stay put.
    let outward = select(p / length(p), vec2f(0.0), length(p) < 1e-5);
    return ring(p) * outward * (params.ring_span / params.scene_size);
}
