// A colour through a mask. An instance is a rectangle in which the mask is not empty.
// include shared/square

struct TextParams {
    color: vec4f,
    // Where the mask lies on the target, in pixels.
    placed: vec4f,
    target_size: vec2f,
}

@group(0) @binding(0) var<uniform> params: TextParams;
@group(0) @binding(1) var mask: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@vertex
fn corner(@builtin(vertex_index) index: u32, @location(0) band: vec4f) -> @builtin(position) vec4f {
    let is_far = square(index) == vec2f(1.0);
    let uv = select(band.xy, band.zw, is_far) / params.target_size;
    return vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0);
}

@fragment
fn text(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return params.color * textureSampleLevel(mask, bilinear, (position.xy - params.placed.xy) / params.placed.zw, 0.0).r;
}
