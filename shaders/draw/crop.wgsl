// Scales part of a picture to fill the target.
// include shared/screen

// Its left, top, width and height, as shares of the picture's.
@group(0) @binding(0) var<uniform> part: vec4f;
@group(0) @binding(1) var whole: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn crop(pixel: Pixel) -> @location(0) vec4f {
    return textureSampleLevel(whole, bilinear, part.xy + pixel.uv * part.zw, 0.0);
}
