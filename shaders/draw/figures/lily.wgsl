// A lily pad: green, with a pink flower, ageing, or with a white flower.
// include draw/figures/common

fn pad(at: vec2f) -> vec4f {
    let seed = 3u + tile.variant;
    let radius = length(at);
    let around = atan2(at.y, at.x + 1e-9);
    let rim = 0.9 + 0.035 * noise(1.6 * at / max(radius, 1e-3) + 5.0, seed).x + 0.006 * sin(17.0 * around);
    let notch = 0.1 * at.x + 0.13 * pow(max(at.x, 1e-6), 5.0) - abs(at.y);
    let rounding = saturate(0.5 + 5.0 * (radius - rim - notch));
    let outside = mix(notch, radius - rim, rounding) + 0.1 * rounding * (1.0 - rounding);

    let mottle = noise(at * 3.0, seed) + 0.4 * noise(at * 11.0, seed + 5u);
    let deep = by_variant(vec3f(0.14, 0.42, 0.17), vec3f(0.12, 0.38, 0.2), vec3f(0.36, 0.5, 0.14), vec3f(0.17, 0.44, 0.16));
    var green = mix(deep, deep * vec3f(1.9, 1.45, 1.3), saturate(0.62 - 0.5 * radius + 0.2 * mottle.x));
    // The leaf swells between its veins, which fork halfway out.
    let vein = on_spoke(rotated(at, 0.04 * mottle.y), 13.0);
    green *= 0.93 + 0.16 * sqrt(abs(vein.y) / (0.25 * radius + 0.02)) * saturate(3.0 * radius) + 0.25 * vein.y;
    let fork = 0.3 * max(vein.x - 0.52, 0.0);
    green = mix(green, vec3f(0.66, 0.8, 0.42), 0.6 * stroke(abs(vein.y) - fork, 0.011 * (1.15 - radius)) + 0.5 * exp(-90.0 * radius * radius));
    let edge = by_variant(vec3f(0.5, 0.62, 0.2), vec3f(0.42, 0.3, 0.18), vec3f(0.66, 0.42, 0.14), vec3f(0.5, 0.62, 0.2));
    let age = select(0.035, 0.13 + 0.09 * mottle.z, tile.variant == 2u);
    green = mix(green, edge, 0.85 * saturate(1.0 + outside / max(age, 0.02)));
    return painted(vec4f(0.0), green, inside(outside));
}

fn whorl(below: vec4f, at: vec2f, petals: f32, reach: f32, depth: f32) -> vec4f {
    let own = on_spoke(at, petals);
    let out = own.x / reach;
    let width = reach * 0.24 * sin(PI * pow(clamp(out, 1e-4, 1.0), 1.25));
    let outside = max(0.85 * (abs(own.y) - width), own.x - reach);
    let tip = select(vec3f(1.0, 1.0, 0.97), vec3f(0.98, 0.46, 0.66), tile.variant == 1u);
    let color = mix(vec3f(1.0, 0.93, 0.88), tip, saturate(1.35 * out - 0.3 * depth)) * (1.02 + 0.9 * min(-outside - 0.06, 0.0) + 0.5 * own.y);
    let shaded = vec4f(below.rgb * (1.0 - 0.36 * saturate(1.0 - outside / 0.07)), below.a);
    return painted(shaded, color, inside(outside));
}

@fragment
fn lily(point: Point) -> @location(0) vec4f {
    var color = pad(point.at);
    if tile.variant % 2u == 1u {
        let at = point.at - vec2f(0.1, 0.04);
        color = whorl(color, at, 10.0, 0.7, 0.0);
        color = whorl(color, rotated(at, 0.31), 10.0, 0.57, 0.3);
        color = whorl(color, rotated(at, 0.1), 8.0, 0.42, 0.7);
        color = whorl(color, rotated(at, 0.5), 7.0, 0.29, 1.0);
        let stamen = on_spoke(at, 16.0);
        let gold = mix(vec3f(0.95, 0.55, 0.05), vec3f(1.0, 0.87, 0.25), saturate(stamen.x / 0.11 - 18.0 * abs(stamen.y)));
        color = painted(color, gold, inside(stamen.x - 0.135 + 1.3 * abs(stamen.y)));
    }
    return color;
}
