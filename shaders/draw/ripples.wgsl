// The pass at frame size: refracts what lies below a rippled surface, and lights it.
//
// On a software adapter it is most of a frame's cost, so it keeps to three samples and one root.
// For large frames there, `server/layers/ripples/light.rs` is its native twin.
// include draw/ripples_common

// What `trace` in `ripples_shape.wgsl` gives.
@group(0) @binding(3) var optics: texture_2d<f32>;
@group(0) @binding(4) var below: texture_2d<f32>;

const SKY = vec3f(0.76, 0.93, 1.0);
const SUN = vec3f(1.0, 0.96, 0.84);
// Shade is lit by the sky alone, so it loses more red than blue.
const SHADE = vec3f(0.42, 0.33, 0.25);
// The direction to the eye, which leans toward the lower right.
const EYE = vec3f(0.3, 0.77, 0.563);
// The slopes that mirror a bright bank of cloud lie this way, from this far out.
const CLOUD_SLOPE = vec2f(-0.3, 0.95);
const CLOUD_EDGE = 0.05;
// The slope that mirrors the sun, and how far from it a glint's halo reaches.
const SUN_SLOPE = vec2f(0.2, 0.26);
const SUN_SPREAD = 0.1;

@fragment
fn surface(pixel: Pixel) -> @location(0) vec4f {
    let place = pixel.uv * params.scene_in_grid;
    let here = textureSampleLevel(optics, bilinear, place, 0.0);
    return shade(pixel, here.xy, shape_at(place + here.zw).z);
}

// For the optics of `trace_spread`, which save a sample.
@fragment
fn surface_by_spread(pixel: Pixel) -> @location(0) vec4f {
    let here = textureSampleLevel(optics, bilinear, pixel.uv * params.scene_in_grid, 0.0);
    return shade(pixel, here.xy, here.z);
}

fn shade(pixel: Pixel, slope: vec2f, spread: f32) -> vec4f {
    let floor = textureSampleLevel(below, bilinear, pixel.uv + slope * params.shift_in_scene, 0.0);
    let lit = sunlit(floor, spread);
    // The parabola levels off at its top, so that a strong reflection has no hard outline.
    let sheen = clamp(params.reflection * sky(slope), -0.2, 1.5);
    let mirrored = mix(lit, SKY * floor.a, sheen * (1.0 - sheen / 3.0));
    return vec4f(min(mirrored + SUN * (floor.a * glint(slope)), vec3f(floor.a)), floor.a);
}

// The floor under a beam of sunlight whose area has changed by `spread`.
fn sunlit(floor: vec4f, spread: f32) -> vec3f {
    // Past its focus a beam widens again, but lies over its neighbours, so it dims only a little.
    let area = max(1.0 + spread, min(-0.7 * (1.0 + spread), 0.3));
    let extra = inverseSqrt(mix(area * area, 1.0, params.narrowest * params.narrowest)) - 1.0;
    // Added light fills a share of what is left below white, so it nears white without clipping.
    let gain = max(extra, 0.0) * (1.0 - 0.1 * extra);
    let added = gain * SUN * (floor.a - floor.rgb) * (0.1 + 0.55 * floor.rgb);
    return floor.rgb * (1.0 + SHADE * min(extra, 0.0)) + added;
}

// How much more sky this slope mirrors than flat water does. The sky outshines a sunlit floor.
fn sky(slope: vec2f) -> f32 {
    // The cosine between the eye and the normal, to second order in the slope.
    let facing = (EYE.z - dot(slope, EYE.xy)) * (1.0 - 0.4 * dot(slope, slope));
    let cloud = saturate((dot(slope, CLOUD_SLOPE) - CLOUD_EDGE) * 14.0);
    return fresnel(facing) * (1.8 + 1.5 * cloud) - fresnel(EYE.z) * 1.8;
}

// The share of light that water reflects, by Schlick's approximation.
fn fresnel(cosine: f32) -> f32 {
    let square = (1.0 - cosine) * (1.0 - cosine);
    return 0.02 + 0.98 * square * square * (1.0 - cosine);
}

fn glint(slope: vec2f) -> f32 {
    let miss = (slope - SUN_SLOPE) * (1.0 / SUN_SPREAD);
    let near = max(1.0 - dot(miss, miss), 0.0);
    let halo = (near * near) * (near * near);
    return params.glint * (0.2 * halo + 1.4 * (halo * halo) * (halo * halo));
}
