// A picture over a colour, within a rectangle whose edges are antialiased.
// include shared/square

struct ImageParams {
    rect: vec4f,
    placed: vec4f,
    color: vec4f,
    tint: vec4f,
    bounds: vec4f,
    upright_x: vec2f,
    upright_y: vec2f,
    upright_offset: vec2f,
    scene_size: vec2f,
    pixel: vec2f,
    spread: vec2f,
    tiled: u32,
    opacity: f32,
}

@group(0) @binding(0) var<uniform> params: ImageParams;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

// Two triangles that reach a pixel past the rectangle.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let unit = square(index);
    let point = mix(params.bounds.xy - params.pixel, params.bounds.zw + params.pixel, unit);
    let uv = saturate(point / params.scene_size);
    return vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0);
}

// The share of the pixel at `point` that lies inside a rectangle.
fn coverage(point: vec2f, rect: vec4f) -> f32 {
    let half = params.pixel / 2.0;
    let inside = saturate((min(point + half, rect.xy + rect.zw) - max(point - half, rect.xy)) / params.pixel);
    return inside.x * inside.y;
}

fn tap(point: vec2f, corner: vec2f) -> vec4f {
    let at = point + corner * params.spread * params.pixel;
    return textureSampleLevel(picture, bilinear, (at - params.placed.xy) / params.placed.zw, 0.0);
}

@fragment
fn image(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let in_scene = position.xy * params.pixel;
    let point = in_scene.x * params.upright_x + in_scene.y * params.upright_y + params.upright_offset;
    let sum = tap(point, vec2f(-0.5, -0.5)) + tap(point, vec2f(0.5, -0.5)) + tap(point, vec2f(-0.5, 0.5)) + tap(point, vec2f(0.5, 0.5));
    let in_rect = coverage(point, params.rect);
    let in_picture = select(min(coverage(point, params.placed), in_rect), in_rect, params.tiled == 1u);
    let front = sum / 4.0 * params.tint * in_picture;
    return params.opacity * (front + params.color * (in_rect - front.a));
}
