// The pass at frame size: refracts what lies below a rippled surface, and lights it.
// include draw/ripples_common

// What `illuminate` in `ripples_light.wgsl` gives.
@group(0) @binding(2) var optics: texture_2d<f32>;
@group(0) @binding(3) var below: texture_2d<f32>;

const SKY = vec3f(0.80, 0.90, 1.0);
const SUN = vec3f(1.0, 0.97, 0.88);
// The slope that mirrors the sun, and how far from it a glint reaches.
const SUN_SLOPE = vec2f(0.17, 0.27);
const SUN_SPREAD = 0.06;
// Water bends blue a little more than red.
const DISPERSION = vec3f(0.96, 1.0, 1.05);
// The sun has a width, so no beam is squeezed to less than this share of its area.
const NARROWEST = 0.2;

@fragment
fn surface(pixel: Pixel) -> @location(0) vec4f {
    let here = textureSampleLevel(optics, bilinear, pixel.uv * params.scene_in_grid, 0.0);
    let floor = textureSampleLevel(below, bilinear, pixel.uv + refracted(here.xy) / params.scene_in_grid, 0.0);

    let area = max(1.0 + here.z * DISPERSION, vec3f(0.0));
    let sunlight = sqrt(1.0 + NARROWEST * NARROWEST) * inverseSqrt(area * area + NARROWEST * NARROWEST) - 1.0;
    let lit = floor.rgb * (1.0 + min(0.4 * sunlight, 0.1 + 0.2 * sunlight)) + SUN * floor.a * 0.06 * max(sunlight - 0.5, vec3f(0.0));

    let mirrored = mix(lit, SKY * floor.a, min(here.w, 0.8));
    return vec4f(min(mirrored + SUN * floor.a * glint(here.xy), vec3f(floor.a)), floor.a);
}

fn glint(slope: vec2f) -> f32 {
    let miss = (slope - SUN_SLOPE) / SUN_SPREAD;
    let near = saturate(1.0 - dot(miss, miss));
    return params.glint * 1.5 * near * near * near;
}
