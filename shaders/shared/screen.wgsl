// One triangle that covers the target.

struct Pixel {
    @builtin(position) position: vec4f,
    // 0 to 1 over the target, from the top left.
    @location(0) uv: vec2f,
}

@vertex
fn screen(@builtin(vertex_index) index: u32) -> Pixel {
    let uv = vec2f(f32((index << 1u) & 2u), f32(index & 2u));
    return Pixel(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}
