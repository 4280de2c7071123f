// What the modes of the water layer share: their parameters, the mask and the picture below.
// include shared/turns

struct WaterParams {
    light: vec3f,
    // `highlight` or `shading`.
    shine: f32,
    light_color: vec3f,
    eta: f32,
    scene_size: vec2f,
    frame_size: vec2f,
    // How much of the mask, about its middle, covers the scene; 0 if there is no mask.
    mask_share: vec2f,
    // `speed·t` in turns, from 0 to 1.
    turns: vec2f,
    frequency: vec2f,
    // `amplitude` or `offset`, for each axis.
    amplitude: vec2f,
    center: vec2f,
    // The grid's cells within the scene, and those that continue it past each border.
    cells: vec2f,
    margin_cells: vec2f,
    margin_cell_size: vec2f,
    // The scene pixels over which the rings' `p` grows by 2, along each axis.
    ring_span: vec2f,
}

@group(0) @binding(0) var<uniform> params: WaterParams;
@group(0) @binding(1) var below: texture_2d<f32>;
@group(0) @binding(2) var edges: sampler;
@group(0) @binding(3) var mask: texture_2d<f32>;
@group(0) @binding(4) var clamped: sampler;

// 1 on water and 0 on land.
fn wetness(uv: vec2f) -> f32 {
    if params.mask_share.x == 0.0 {
        return 1.0;
    }
    let color = textureSampleLevel(mask, clamped, 0.5 + (uv - 0.5) * params.mask_share, 0.0);
    return dot(color.rgb, vec3f(0.2126, 0.7152, 0.0722));
}

// The colour `shift` away from `uv`, times `gain`, plus `glow`. The mask weakens all three, which
// leaves no double image along a soft shore, as blending two colours would.
fn seen(uv: vec2f, shift: vec2f, gain: vec3f, glow: f32) -> vec4f {
    let wet = wetness(uv);
    let color = textureSampleLevel(below, edges, uv + wet * shift, 0.0);
    let lit = color.rgb * (1.0 + wet * (gain - 1.0)) + wet * glow * color.a;
    return vec4f(min(lit, vec3f(color.a)), color.a);
}

fn shifted(uv: vec2f, shift: vec2f) -> vec4f {
    return textureSampleLevel(below, edges, uv + wetness(uv) * shift, 0.0);
}
