// A grey chequerboard.
// include shared/screen

// The size of the picture in scene pixels.
@group(0) @binding(0) var<uniform> area: vec2f;

@fragment
fn checker(pixel: Pixel) -> @location(0) vec4f {
    let square = vec2i(floor(pixel.uv * area / 32.0));
    return vec4f(vec3f(select(0.25, 0.85, ((square.x + square.y) & 1) == 0)), 1.0);
}
