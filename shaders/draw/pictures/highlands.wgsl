// Mountains round a lake, with no sky: what lies below the picture shows above them, and dimly in the water.
// `scripts/scenes/lobby.lua` lights it, and masks its water.
// include draw/pictures/scenery

const SHORE = 0.68;
// sRGB.
const FAR = vec3f(0.6, 0.71, 0.86);
const NEAR = vec3f(0.1, 0.25, 0.28);
const MIST = vec3f(0.76, 0.84, 0.92);
const SNOW = vec3f(1.0, 0.99, 0.98);
const FOREST = vec3f(0.03, 0.1, 0.11);
const DEEP = vec3f(0.02, 0.13, 0.3);

@fragment
fn highlands(pixel: Pixel) -> @location(0) vec4f {
    let at = scenery_point(pixel);
    let blur = pixel_width(pixel) / area.y;
    let near = max(at.y - SHORE, 0.0);

    // The water mirrors the land, in level streaks that grow as they come nearer.
    let on_water = vec2f(at.x, 1.0) / (near + 0.06);
    let swell = noise(on_water * vec2f(5.0, 30.0), 1u) + 0.5 * noise(on_water * vec2f(13.0, 80.0), 2u);
    let seen = vec2f(at.x, abs(at.y - SHORE)) + swell.xy * vec2f(0.014, 0.035) * near;
    let color = land(seen, blur + 0.02 * near);
    let depth = (0.62 - 0.48 * exp(-3.0 * near) + 0.12 * near * swell.z) * covered(at.y - SHORE, blur);
    let dither = (unit(cell_hash(pixel.position.xy, 0u)) - 0.5) / 255.0;
    let lit = mix(color, vec4f(DEEP, 1.0), depth);
    return vec4f(lit.rgb + dither * lit.a, lit.a);
}

// Premultiplied. `at.y` is the height above the shore.
fn land(at: vec2f, blur: f32) -> vec4f {
    var color = peaks(at, blur);
    for (var range = 0u; range < 3u; range++) {
        // The hills part around a valley, and each range rises out of the mist before the next.
        let nearness = f32(range) / 2.0;
        let valley = 1.0 - exp(-pow(abs(at.x - 0.48 + 0.25 * nearness * f32(range % 2u)) * 1.5, 2.0));
        let ridge = rough(vec2f(at.x * 3.0, 0.0), 10u * range + 40u).x;
        let top = mix(0.045, 0.008, nearness) + valley * mix(0.08, 0.05, nearness) + ridge * mix(0.045, 0.02, nearness);
        let woods = noise(at * vec2f(280.0, 160.0), range).x * nearness;
        let foot = 1.0 - saturate(at.y / max(top, 0.01));
        let hill = mix(mix(FAR, NEAR, 0.36 + 0.6 * nearness), MIST, (0.4 - 0.26 * nearness) * foot * foot + 0.012 * woods);
        color = mix(color, vec4f(hill, 1.0), covered(top + 0.002 * woods - at.y, 1.2 * blur));
    }
    let shore = vec2f(at.x, -at.y);
    let far_trees = max(firs(shore, 0.026, blur, 5u), covered(0.005 - at.y, blur));
    color = mix(color, vec4f(mix(FOREST, NEAR, 0.7), 1.0), far_trees);
    let headland = smoothstep(0.35, 0.9, abs(at.x - 0.04));
    return mix(color, vec4f(FOREST, 1.0), firs(shore - vec2f(0.0, 0.14 * (1.0 - headland)), 0.15, blur, 6u));
}

// The farthest range, with snow on it, and lit from the left.
fn peaks(at: vec2f, blur: f32) -> vec4f {
    let valley = 1.0 - exp(-pow(abs(at.x - 0.52) * 2.2, 2.0));
    let top = 0.05 + (0.35 + 0.65 * valley) * 0.2 * crags(vec2f(at.x, 0.0));
    // Spurs run down from the skyline, and wander as they go.
    let below = max(top - at.y, 0.0);
    let spur = vec2f(at.x + 0.55 * below * rough(at * vec2f(9.0, 16.0), 3u).x, 0.9 * below);
    let facing = smoothstep(-0.012, 0.012, crags(spur + vec2f(0.002, 0.0)) - crags(spur - vec2f(0.002, 0.0)));
    let snow = smoothstep(0.135, 0.16, at.y + 0.05 * rough(at * vec2f(38.0, 20.0), 7u).x - 0.2 * below);
    let rock = mix(FAR * mix(0.82, 1.0, facing), mix(FAR * 1.12, SNOW, facing), snow);
    let color = mix(rock, MIST, 0.85 * exp(-16.0 * max(at.y - 0.03, 0.0)));
    return vec4f(color, 1.0) * covered(top - at.y, 1.2 * blur);
}

// Noise with sharp crests, from 0 to about 1.
fn crags(start: vec2f) -> f32 {
    var sum = 0.0;
    var at = 3.4 * start;
    var weight = 0.56;
    for (var octave = 0u; octave < 5u; octave++) {
        let along = at.x + 0.4 * noise(at, 70u + octave).x;
        sum += weight * abs(2.0 * fract(along) - 1.0) * (0.8 + 0.3 * noise(at, 80u + octave).x);
        at = 2.17 * at + 0.37;
        weight *= 0.42;
    }
    return sum + 0.25;
}
