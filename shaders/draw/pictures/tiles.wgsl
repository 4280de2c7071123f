// The tiles of a pool.
// include shared/screen

// The size of the picture in scene pixels.
@group(0) @binding(0) var<uniform> area: vec2f;

@fragment
fn tiles(pixel: Pixel) -> @location(0) vec4f {
    let within = abs(fract(pixel.uv * area / 40.0) - 0.5);
    return vec4f(mix(vec3f(0.3, 0.7, 0.8), vec3f(0.9), smoothstep(0.43, 0.47, max(within.x, within.y))), 1.0);
}
