// A lake under a grey sky, seen from its shore. `scripts/scenes/rain.lua` masks its water.
// include draw/pictures/scenery

const FAR_SHORE = 0.56;
// Linear light.
const ZENITH = vec3f(0.16, 0.2, 0.26);
const MIST = vec3f(0.46, 0.52, 0.56);
const GLOW = vec3f(0.86, 0.8, 0.66);
const FOREST = vec3f(0.008, 0.022, 0.02);
const DEEP = vec3f(0.012, 0.03, 0.036);

@fragment
fn lakeside(pixel: Pixel) -> @location(0) vec4f {
    let at = scenery_point(pixel);
    let blur = pixel_width(pixel) / area.y;
    let near = max(at.y - FAR_SHORE, 0.0);

    // The water mirrors the far shore, in level streaks that grow as they come nearer.
    let on_water = vec2f(at.x, 1.0) / (near + 0.06);
    let swell = noise(on_water * vec2f(5.0, 34.0), 1u) + 0.5 * noise(on_water * vec2f(13.0, 90.0), 2u);
    let mirrored = vec2f(at.x, FAR_SHORE - 1.1 * near) + swell.xy * vec2f(0.012, 0.04) * near;
    var color = far_shore(select(at, mirrored, near > 0.0), blur + 0.03 * near);
    let breeze = smoothstep(0.1, 0.9, noise(on_water * vec2f(0.25, 1.5), 3u).x) * exp(-7.0 * near);
    let water = mix(DEEP, mix(color, MIST, 0.22 * breeze), 0.2 + 0.62 * exp(-4.5 * near)) * (1.0 + 0.04 * swell.z);
    color = mix(color, water, covered(at.y - FAR_SHORE, blur));
    return developed(near_shore(at, pixel.uv.x, blur, color), pixel);
}

fn far_shore(at: vec2f, blur: f32) -> vec3f {
    let up = FAR_SHORE - at.y;
    let air = mix(MIST, GLOW, exp(-2.2 * length((at - vec2f(-0.2, 0.42)) * vec2f(1.0, 3.0))));
    var color = mix(ZENITH, air, exp(-3.5 * max(up - 0.1, 0.0)));
    for (var range = 0u; range < 4u; range++) {
        // The hills part around a valley, and each range rises out of the mist before the next.
        let nearness = f32(range) / 3.0;
        let valley = 1.0 - exp(-pow(abs(at.x + 0.2 - 0.3 * nearness * f32(range % 2u)) * 1.7, 2.0));
        let ridge = rough(vec2f(at.x * 3.2, 0.0), 10u * range + 20u).x;
        let top = mix(0.13, 0.012, nearness) + valley * mix(0.09, 0.06, nearness) + ridge * mix(0.06, 0.03, nearness);
        let woods = noise(at * vec2f(260.0, 150.0), range).x * nearness;
        let mist = (0.72 - 0.56 * nearness) + 0.22 * (1.0 - saturate(up / max(top, 0.01))) + 0.012 * woods;
        let hill = mix(FOREST, air * vec3f(0.8, 0.92, 1.0), mist * mist * 1.1 + 0.06);
        color = mix(color, hill, covered(top + 0.002 * woods - up, 1.5 * blur));
    }
    let headland = smoothstep(0.1, 0.75, abs(at.x + 0.12));
    let shore = vec2f(at.x, -up);
    color = mix(color, mix(FOREST, MIST, 0.14), max(firs(shore, 0.035, blur, 5u), covered(0.007 - up, blur)));
    let trees = firs(shore - vec2f(0.0, 0.1 * (1.0 - headland)), 0.115, blur, 6u);
    return mix(color, mix(FOREST, MIST, 0.025 + 0.04 * exp(-40.0 * abs(up))), trees);
}

// A bank of wet stones in the lower left corner, with reeds. `across` is 0 to 1 over the picture.
fn near_shore(at: vec2f, across: f32, blur: f32, behind: vec3f) -> vec3f {
    let inland = at.y - (0.86 + 0.7 * across * across + 0.1 * across);
    if inland < -0.3 {
        return behind;
    }
    var color = mix(behind, vec3f(0.012, 0.013, 0.011), smoothstep(-0.035, 0.012, inland));
    const STONE = vec2f(0.045, 0.021);
    for (var index = 0u; index < 9u; index++) {
        let cell = floor(at / STONE) + vec2f(vec2u(index % 3u, index / 3u)) - 1.0;
        let luck = quarters(cell_hash(cell, 7u));
        let centre = (cell + 0.1 + 0.8 * luck.xy) * STONE;
        let size = (0.45 + 0.5 * luck.z) * saturate(1.0 + (inland + centre.y - at.y) * 45.0);
        let offset = (at - centre) / (STONE * max(size, 1e-3) * vec2f(0.8, 1.0));
        let rim = length(offset) + 0.14 * noise(offset * 1.3 + 9.0 * luck.zw, 8u).x;
        let light = saturate(0.45 - 0.6 * offset.y - 0.2 * offset.x) * saturate(1.0 - 0.5 * rim * rim);
        let stone = mix(vec3f(0.05, 0.056, 0.06), vec3f(0.1, 0.092, 0.08), luck.w) * (0.1 + light * (1.0 + 0.2 * noise(at * 400.0, 9u).x));
        let share = covered((1.0 - rim) * STONE.y * max(size, 1e-3), blur) * saturate(8.0 * size);
        color = mix(color, stone + 0.1 * MIST * light * light * light * light, share);
    }
    for (var reed = 0u; reed < 46u; reed++) {
        let luck = quarters(hash(reed + 40u));
        let tall = 0.16 + 0.24 * luck.y * (1.0 - 0.6 * luck.x);
        let along = (1.02 - at.y) / tall;
        let x = -0.5 * area.x / area.y + 0.3 * luck.x * luck.x + tall * along * along * (0.5 * luck.z - 0.15);
        let blade = covered(0.0034 * (1.0 - along * along) - abs(at.x - x), blur) * saturate(12.0 * (1.0 - along));
        color = mix(color, mix(vec3f(0.008, 0.018, 0.007), vec3f(0.05, 0.075, 0.025), luck.w * along), blade);
    }
    return color;
}
