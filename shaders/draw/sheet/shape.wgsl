// Works out a sheet's level, slopes and tone, once a node, or once a pixel if those are fewer.
// include shared/screen
// include draw/sheet/common

// As in `server/render/height_view.rs`.
const HIGHEST = 0.8;
// Puts the waves of a default sine, about a fifth of its amplitude, half way along the palette.
const TONE_PER_HEIGHT = 2.8;

@group(0) @binding(3) var heights: texture_2d<f32>;
// One texel if it is 1 everywhere.
@group(0) @binding(4) var medium: texture_2d<f32>;

fn speed(cell: vec2i) -> f32 {
    return textureLoad(medium, clamp(cell, vec2i(0), vec2i(textureDimensions(medium)) - 1), 0).x;
}

// A slow patch is frosted like glass, with a bright rim where the speed jumps.
fn frost(cell: vec2i, reach: vec2i) -> f32 {
    let other = reach * vec2i(1, -1);
    let jumps = vec2f(speed(cell + reach) - speed(cell - reach), speed(cell + other) - speed(cell - other));
    return 0.24 * sqrt(saturate(1.0 - speed(cell))) + min(2.5 * length(jumps), 0.35);
}

fn height(cell: vec2i) -> f32 {
    return textureLoad(heights, clamp(cell, vec2i(0), vec2i(params.grid) - 1), 0).x;
}

// Unchanged near 0, and never past -1 or 1.
fn eased(value: vec4f) -> vec4f {
    let within = clamp(value, vec4f(-1e3), vec4f(1e3));
    return within * inverseSqrt(1.0 + within * within);
}

@fragment
fn measure(pixel: Pixel) -> @location(0) vec4f {
    let cell = vec2i(pixel.uv * params.grid);
    let reach = vec2i(max(round(0.5 * params.grid / params.texels), vec2f(1.0)));
    let across = vec2i(reach.x, 0);
    let down = vec2i(0, reach.y);
    let around = vec4f(height(cell + across), height(cell - down), height(cell - across), height(cell + down));
    // Where a texel stands for several nodes, an average keeps short waves from making false patterns.
    let here = mix(height(cell), dot(around, vec4f(0.25)), select(0.0, 0.7, params.grid.x > 1.5 * params.texels.x));
    let levels = HIGHEST * eased(around * params.rise / HIGHEST);
    let slopes = (levels.xy - levels.zw) / (2.0 * vec2f(reach) * params.cell_size);
    let own = eased(here * vec4f(params.rise / HIGHEST, 0.0, 0.0, TONE_PER_HEIGHT * params.contrast));
    let first = select(frost(cell, reach), HIGHEST * own.x, params.upright > 0.0);
    return vec4f(first, clamp(slopes, vec2f(-30.0), vec2f(30.0)), select(here, own.w, params.contrast >= 0.0));
}
