// A user's picture, shrunk to its tile.
// include draw/figures/common

@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn asset(point: Point) -> @location(0) vec4f {
    let uv = 0.5 + 0.5 * point.at / tile.shape;
    // A bilinear sample covers one texel of the picture; four of them are spread over the rest.
    let spread = 0.5 * max(0.5 * tile.blur / tile.shape - 1.0 / vec2f(textureDimensions(picture)), vec2f(0.0));
    let other = spread * vec2f(1.0, -1.0);
    let falling = textureSampleLevel(picture, bilinear, uv - spread, 0.0) + textureSampleLevel(picture, bilinear, uv + spread, 0.0);
    let rising = textureSampleLevel(picture, bilinear, uv - other, 0.0) + textureSampleLevel(picture, bilinear, uv + other, 0.0);
    return (falling + rising) / 4.0;
}
