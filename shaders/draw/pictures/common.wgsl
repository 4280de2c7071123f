// What the built-in pictures share: their size, and noise.
// include shared/screen
// include shared/hash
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

fn cell_hash(cell: vec2f, seed: u32) -> u32 {
    let whole = bitcast<vec2u>(vec2i(cell));
    return hash(whole.x * 0x9e3779b1u + whole.y * 0x85ebca77u + seed * 0xc2b2ae3du);
}

// Four numbers from 0 to 1.
fn quarters(bits: u32) -> vec4f {
    return vec4f((vec4u(bits) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
}

// Four independent channels of smooth noise from −1 to 1, with one feature to a unit.
fn noise(at: vec2f, seed: u32) -> vec4f {
    let cell = floor(at);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let above = mix(quarters(cell_hash(cell, seed)), quarters(cell_hash(cell + vec2f(1.0, 0.0), seed)), t.x);
    let below = mix(quarters(cell_hash(cell + vec2f(0.0, 1.0), seed)), quarters(cell_hash(cell + 1.0, seed)), t.x);
    return 2.0 * mix(above, below, t.y) - 1.0;
}

// Noise with features `size` wide. It fades out where pixels `blur` wide could only alias it.
fn grain(at: vec2f, size: f32, blur: f32, seed: u32) -> vec4f {
    return noise(turned(at, vec2f(0.8, 0.6)) / size, seed) * smoothstep(0.5, 1.5, size / blur);
}

// `at` turned by the angle of the unit vector `heading`.
fn turned(at: vec2f, heading: vec2f) -> vec2f {
    return vec2f(heading.x * at.x - heading.y * at.y, heading.y * at.x + heading.x * at.y);
}

// An opaque pixel from linear light, dithered so that gradients show no bands.
fn developed(light: vec3f, pixel: Pixel) -> vec4f {
    let dither = (unit(cell_hash(pixel.position.xy, 0u)) - 0.5) / 255.0;
    return vec4f(pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.2)) + dither, 1.0);
}
