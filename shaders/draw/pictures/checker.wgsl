// A chequerboard, on which any distortion is easy to see.
// include draw/pictures/common

// In scene pixels; a small picture has smaller squares, so that some show.
const SQUARE = 60.0;
const LIGHT = vec3f(0.95, 0.93, 0.87);
const DARK = vec3f(0.11, 0.30, 0.42);

@fragment
fn checker(pixel: Pixel) -> @location(0) vec4f {
    let square = min(SQUARE, max(area.x, area.y) / 8.0);
    let at = pixel.uv * area / square;
    let width = pixel_width(pixel) / square;
    // The mean of a square wave over the pixel, from its integral, which is a triangle wave.
    let stripes = (triangle(at + width / 2.0) - triangle(at - width / 2.0)) / width;
    return vec4f(mix(DARK, LIGHT, 0.5 + 0.5 * stripes.x * stripes.y), 1.0);
}

fn triangle(at: vec2f) -> vec2f {
    return abs(2.0 * fract(at / 2.0) - 1.0);
}
