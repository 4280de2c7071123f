// An autumn leaf, with its tip to the right: red maple, yellow birch, brown oak or orange maple.
// include draw/figures/common

// Each gives the distance to the blade, to the nearest rib, and to the nearest side vein.

// One pointed lobe along x.
fn lobe(at: vec2f, reach: f32, width: f32) -> vec3f {
    let out = at.x / reach;
    let teeth = 0.022 * fract(out * 7.0) * smoothstep(0.3, 0.5, out) * saturate(6.0 * (1.0 - out));
    let half = width * sin(PI * pow(clamp(out, 1e-4, 1.0), 0.9)) * (1.0 - 0.55 * smoothstep(0.45, 1.0, out)) + teeth;
    let outside = max(0.85 * (abs(at.y) - half), max(at.x - reach, -at.x));
    let side = abs(fract((at.x - 1.1 * abs(at.y)) * 6.0) - 0.5) / 9.0;
    return vec3f(outside, to_segment(at, vec2f(0.0), vec2f(reach, 0.0)), side);
}

fn joined(first: vec3f, second: vec3f) -> vec3f {
    return vec3f(min(first.xy, second.xy), select(first.z, second.z, second.y < first.y));
}

fn maple(at: vec2f, width: f32) -> vec3f {
    let own = vec2f(at.x + 0.3, abs(at.y));
    let front = joined(lobe(own, 1.25, width), lobe(rotated(own, -0.68), 1.12, 0.92 * width));
    return joined(front, joined(lobe(rotated(own, -1.42), 0.86, 0.75 * width), lobe(rotated(own, -2.2), 0.48, 0.5 * width)));
}

fn birch(at: vec2f) -> vec3f {
    let out = (at.x + 0.6) / 1.55;
    let veins = (at.x - 0.95 * abs(at.y)) * 5.0;
    let half = 0.52 * sin(PI * pow(clamp(out, 1e-4, 1.0), 0.68)) * (1.0 - 0.3 * smoothstep(0.6, 1.0, out));
    let teeth = 0.026 * fract(out * 17.0) * saturate(8.0 * out - 1.0) * saturate(9.0 * (1.0 - out));
    return vec3f(max(0.8 * (abs(at.y) - half - teeth), 1.55 * (abs(out - 0.5) - 0.5)), abs(at.y), abs(fract(veins) - 0.5) / 7.0);
}

fn oak(at: vec2f) -> vec3f {
    let out = (at.x + 0.68) / 1.62;
    let veins = (at.x - 0.75 * abs(at.y)) * 3.1 + 0.25 * sign(at.y);
    let lobes = 0.56 + 0.44 * sqrt(abs(sin(PI * veins)) + 0.02);
    let half = 0.5 * pow(max(sin(PI * pow(clamp(out, 1e-4, 1.0), 1.35)), 1e-4), 0.65) * lobes;
    return vec3f(max(0.6 * (abs(at.y) - half), 1.62 * (abs(out - 0.5) - 0.5)), abs(at.y), abs(fract(veins) - 0.5) / 4.0);
}

@fragment
fn leaf(point: Point) -> @location(0) vec4f {
    let at = vec2f(point.at.x, point.at.y + 0.09 * point.at.x * point.at.x - 0.03);
    let shape = by_variant(maple(at, 0.2), birch(at), oak(at), maple(at, 0.3));
    let stain = noise(at * 2.2, 5u + tile.variant) + 0.35 * noise(at * 9.0, 21u);
    let heart = by_variant(vec3f(0.95, 0.3, 0.08), vec3f(1.0, 0.83, 0.2), vec3f(0.8, 0.52, 0.18), vec3f(1.0, 0.72, 0.14));
    let rim = by_variant(vec3f(0.68, 0.07, 0.07), vec3f(0.88, 0.6, 0.1), vec3f(0.52, 0.27, 0.09), vec3f(0.92, 0.32, 0.05));
    var blade = mix(heart, rim, saturate(0.6 * length(at + vec2f(0.25, 0.0)) + 0.32 * stain.x + 0.3 * saturate(1.0 + shape.x / 0.07)));
    blade *= 0.95 + 0.05 * clamp(at.y / tile.blur, -1.0, 1.0) + 0.7 * shape.z + 0.04 * stain.y;
    let vein = mix(heart, vec3f(1.0, 0.92, 0.55), 0.45);
    blade = mix(blade, vein, max(0.85 * stroke(shape.y, 0.013 - 0.007 * at.x), 0.45 * stroke(shape.z, 0.005)));
    let stalk = painted(vec4f(0.0), 0.75 * rim, stroke(to_segment(at, vec2f(-0.94, 0.0), vec2f(-0.2, 0.0)), 0.02));
    return painted(stalk, blade, inside(shape.x));
}
