// What the landscapes are made of. A point is in heights of the picture: x from its middle, y from its top.
// include draw/pictures/common

fn scenery_point(pixel: Pixel) -> vec2f {
    return vec2f(centred(pixel).x / area.y, pixel.uv.y);
}

// The share of a pixel `blur` wide that is covered, `depth` inside an edge.
fn covered(depth: f32, blur: f32) -> f32 {
    return saturate(depth / blur + 0.5);
}

// Four channels of rough noise, about −1 to 1.
fn rough(start: vec2f, seed: u32) -> vec4f {
    var sum = vec4f(0.0);
    var at = start;
    var weight = 0.6;
    for (var octave = 0u; octave < 5u; octave++) {
        sum += weight * noise(at, seed + octave);
        at = 2.13 * at + 5.0;
        weight *= 0.47;
    }
    return sum;
}

// How much of a pixel a fir covers. `at` is measured from its foot, in its own heights.
fn fir(at: vec2f, blur: f32, luck: vec4f) -> f32 {
    let down = 1.0 + at.y;
    let tiers = fract((9.0 + 4.0 * luck.z) * (down - 0.45 * abs(at.x)) + luck.w + 0.4 * sign(at.x));
    let needles = fract(61.0 * down + 47.0 * abs(at.x));
    let crown = down * (0.15 + 0.06 * luck.w) * (0.62 + 0.45 * tiers + 0.14 * needles) * saturate(14.0 * (0.97 - down));
    return covered(max(crown, 0.014 * down) - abs(at.x), blur) * saturate(down / blur) * covered(-at.y, blur);
}

// How much of a pixel a row of firs covers. They stand at `y` = 0, and are up to `height` tall.
fn firs(at: vec2f, height: f32, blur: f32, seed: u32) -> f32 {
    let spacing = 0.11 * height;
    var clear = 1.0;
    for (var beside = -2.0; beside <= 2.0; beside += 1.0) {
        let cell = floor(at.x / spacing) + beside;
        let luck = quarters(cell_hash(vec2f(cell, 0.0), seed));
        let grove = 0.72 + 0.28 * noise(vec2f(cell / 9.0, 0.0), seed).x;
        let tall = height * grove * (0.55 + 0.45 * luck.y);
        clear *= 1.0 - fir(vec2f(at.x - (cell + luck.x) * spacing, at.y - 0.1 * tall) / tall, blur / tall, luck);
    }
    return 1.0 - clear;
}
