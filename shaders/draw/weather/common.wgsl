// What every pass of the weather is given. The twin is in `server/layers/weather/draw.rs`.
// include shared/screen

struct WeatherParams {
    tint: vec4f,
    color: vec4f,
    scene_size: vec2f,
    sky: vec2f,
    ground: vec2f,
    clock: f32,
    overcast_drift: f32,
    overcast: f32,
    grey: f32,
    wind: f32,
    vaporize_distance: f32,
    pixel: f32,
    size: f32,
    has_specks: u32,
}

@group(0) @binding(0) var<uniform> params: WeatherParams;
// What the pass before made.
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var billows: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;
@group(0) @binding(4) var tiling: sampler;

// See `billows.wgsl` for the channels.
fn noise(at: vec2f) -> vec4f {
    return textureSampleLevel(billows, tiling, at, 0.0);
}

fn clip(uv: vec2f) -> vec4f {
    return vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0);
}
