// The bed of a pond.
// include shared/screen
// include shared/hash

// The size of the picture in scene pixels.
@group(0) @binding(0) var<uniform> area: vec2f;

@fragment
fn pebbles(pixel: Pixel) -> @location(0) vec4f {
    let point = pixel.uv * area / 30.0;
    let shade = unit(hash2(u32(point.x), u32(point.y)));
    let stone = smoothstep(0.5, 0.3, length(fract(point) - 0.5));
    return vec4f(vec3f(0.6, 0.7, 0.65) * (0.2 + stone * (0.3 + 0.6 * shade)), 1.0);
}
