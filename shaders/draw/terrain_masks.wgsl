// Tints the terrain's painting by its masks.
// include shared/land
// include shared/screen

// Each mask is a single texel of 0 where there is none.
@group(0) @binding(0) var protect: texture_2d<f32>;
@group(0) @binding(1) var hardness: texture_2d<f32>;
@group(0) @binding(2) var heights: texture_2d<f32>;

fn value_at(grid: texture_2d<f32>, uv: vec2f) -> f32 {
    return textureLoad(grid, vec2u(uv * vec2f(textureDimensions(grid))), 0).x;
}

@fragment
fn tint(pixel: Pixel) -> @location(0) vec4f {
    let violet = vec4f(0.42, 0.26, 0.72, 1.0) * 0.45 * saturate(value_at(hardness, pixel.uv));
    let amber = vec4f(0.98, 0.74, 0.26, 1.0) * 0.62 * saturate(value_at(protect, pixel.uv));
    return (amber + violet * (1.0 - amber.a)) * f32(is_known(value_at(heights, pixel.uv)));
}
