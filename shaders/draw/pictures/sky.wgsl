// A clear sky.
// include shared/screen

// The size of the picture in scene pixels.
@group(0) @binding(0) var<uniform> area: vec2f;

@fragment
fn sky(pixel: Pixel) -> @location(0) vec4f {
    let height = 1.0 - pixel.uv.y + 0.1 * pixel.uv.x * area.y / area.x;
    return vec4f(mix(vec3f(0.8, 0.88, 0.95), vec3f(0.2, 0.42, 0.78), height), 1.0);
}
