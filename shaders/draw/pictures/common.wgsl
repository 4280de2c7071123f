// What the built-in pictures share: their size, and noise.
// include shared/screen
// include shared/value_noise
// include shared/turns

// The size of the picture in scene pixels.
@group(0) @binding(0) var<uniform> area: vec2f;

// A pixel's centre, in scene pixels from the middle of the picture.
fn centred(pixel: Pixel) -> vec2f {
    return (pixel.uv - 0.5) * area;
}

// A pixel's width in scene pixels.
fn pixel_width(pixel: Pixel) -> f32 {
    return max(abs(dpdx(pixel.uv.x)) * area.x, abs(dpdy(pixel.uv.y)) * area.y);
}

// Noise with features `size` wide. It fades out where pixels `blur` wide could only alias it.
fn grain(at: vec2f, size: f32, blur: f32, seed: u32) -> vec4f {
    return noise(turned(at, vec2f(0.8, 0.6)) / size, seed) * smoothstep(0.5, 1.5, size / blur);
}

// An opaque pixel from linear light, dithered so that gradients show no bands.
fn developed(light: vec3f, pixel: Pixel) -> vec4f {
    let dither = (unit(cell_hash(pixel.position.xy, 0u)) - 0.5) / 255.0;
    return vec4f(pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.2)) + dither, 1.0);
}
