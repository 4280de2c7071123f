// Stars over nothing: many faint ones, and a few bright ones.
// include draw/pictures/common

@fragment
fn stars(pixel: Pixel) -> @location(0) vec4f {
    let at = centred(pixel);
    let blur = pixel_width(pixel);
    return saturate(0.6 * star(at, 13.0, 0.55, blur, 1u) + star(at, 47.0, 0.95, blur, 2u));
}

// The one star of each square that is `spacing` wide. It dims where a pixel is wider than it.
fn star(at: vec2f, spacing: f32, radius: f32, blur: f32, seed: u32) -> vec4f {
    let cell = floor(at / spacing);
    let luck = quarters(cell_hash(cell, seed));
    let spread = max(radius, 0.7 * blur);
    let away = distance(at, (cell + 0.15 + 0.7 * luck.xy) * spacing) / spread;
    let light = (0.08 + 1.3 * luck.z * luck.z * luck.z) * exp(-away * away) * radius / spread;
    return light * vec4f(mix(vec3f(0.72, 0.82, 1.0), vec3f(1.0, 0.92, 0.8), luck.w), 1.0);
}
