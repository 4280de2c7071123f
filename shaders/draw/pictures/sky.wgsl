// A fair sky with haze at the horizon and thin, high cloud. It leaves room for a weather layer's own.
// include draw/pictures/common

// Linear light.
const ZENITH = vec3f(0.015, 0.16, 0.56);
const HORIZON = vec3f(0.42, 0.70, 0.92);
const HAZE = vec3f(0.88, 0.84, 0.78);
const SUNLIGHT = vec3f(1.0, 0.93, 0.80);
const OCTAVES = 7u;

@fragment
fn sky(pixel: Pixel) -> @location(0) vec4f {
    // In heights of the picture, up from the middle of its lower edge.
    let at = vec2f(centred(pixel).x / area.y, 1.0 - pixel.uv.y);
    var color = mix(ZENITH, HORIZON, exp(-2.6 * at.y));
    color = mix(color, HAZE, 0.6 * exp(-9.0 * at.y));
    let glow = exp(-2.6 * distance(at, vec2f(-0.42 * area.x / area.y, 1.15)));
    color = mix(color, vec3f(0.72, 0.92, 1.0), 0.6 * glow);

    // The cloud is a level sheet, so perspective crowds it toward the horizon.
    let distance = 1.0 / (at.y + 0.3);
    let sheet = turned(vec2f(at.x, 1.6) * distance, vec2f(0.87, 0.5));
    let blur = 2.0 * pixel_width(pixel) / area.y * distance * distance;
    let bend = fractal(1.3 * sheet, 1.3 * blur, 10u);
    let patches = smoothstep(-0.5, 0.6, bend.z);
    let wisps = fractal(sheet * vec2f(1.6, 7.0) + bend.xy * vec2f(0.7, 1.5), 7.0 * blur, 20u).x;
    let cloud = patches * smoothstep(-0.5, 0.9, wisps + 0.4 * bend.z) * smoothstep(0.0, 0.3, at.y);
    return developed(mix(color, mix(vec3f(0.9, 0.93, 0.98), SUNLIGHT, glow), 0.8 * cloud), pixel);
}

fn fractal(start: vec2f, blur: f32, seed: u32) -> vec4f {
    var sum = vec4f(0.0);
    var at = start;
    var size = 1.0;
    var weight = 0.6;
    for (var octave = 0u; octave < OCTAVES; octave++) {
        sum += weight * grain(at, size, blur, seed + octave);
        at = turned(at, vec2f(0.28, 0.96));
        size *= 0.5;
        weight *= 0.58;
    }
    return sum;
}
