// Refracts and lights what lies below a rippled surface. Flat water changes nothing.
// include shared/screen

struct RipplesParams {
    cell: vec2f,
    scene_size: vec2f,
    refraction: f32,
    reflection: f32,
    glint: f32,
    caustics: f32,
}

@group(0) @binding(0) var<uniform> params: RipplesParams;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var shape: texture_2d<f32>;
@group(0) @binding(3) var below: texture_2d<f32>;
@group(0) @binding(4) var bilinear: sampler;

fn height(cell: vec2i) -> f32 {
    return textureLoad(heights, clamp(cell, vec2i(0), vec2i(textureDimensions(heights)) - 1), 0).x;
}

// The slope and curvature of each cell.
@fragment
fn slopes(pixel: Pixel) -> @location(0) vec4f {
    let cell = vec2i(pixel.position.xy);
    let before = vec2f(height(cell - vec2i(1, 0)), height(cell - vec2i(0, 1)));
    let after = vec2f(height(cell + vec2i(1, 0)), height(cell + vec2i(0, 1)));
    let bend = (dot(before + after, vec2f(1.0)) - 4.0 * height(cell)) / (params.cell.x * params.cell.x);
    return clamp(vec4f(8.0 * (after - before) / (2.0 * params.cell.x), 30.0 * bend, 0.0), vec4f(-2.0), vec4f(2.0));
}

@fragment
fn surface(pixel: Pixel) -> @location(0) vec4f {
    let covered = params.cell * vec2f(textureDimensions(shape));
    let here = textureSampleLevel(shape, bilinear, pixel.uv * params.scene_size / covered, 0.0);
    let floor = textureSampleLevel(below, bilinear, pixel.uv + 30.0 * params.refraction * here.xy / params.scene_size, 0.0);
    let sky = saturate(0.5 * params.reflection * dot(here.xy, here.xy));
    let glint = params.glint * smoothstep(0.15, 0.0, distance(here.xy, vec2f(0.2, 0.25)));
    let lit = floor.rgb * max(1.0 - params.caustics * here.z, 0.3);
    return vec4f(min(mix(lit, vec3f(0.7, 0.8, 0.9) * floor.a, sky) + glint, vec3f(floor.a)), floor.a);
}
