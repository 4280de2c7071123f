// Scales the middle of a picture to fill the target.
// include shared/screen

// How much of the picture's width and height is shown.
@group(0) @binding(0) var<uniform> share: vec2f;
@group(0) @binding(1) var whole: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn crop(pixel: Pixel) -> @location(0) vec4f {
    return textureSampleLevel(whole, bilinear, 0.5 + (pixel.uv - 0.5) * share, 0.0);
}
