// A koi from above, facing right: red and white, three-coloured, gold, or orange and black.
// include draw/figures/common

const NOSE = 0.96;
const TAIL_ROOT = -0.56;

fn half_width(x: f32) -> f32 {
    let aft = saturate((NOSE - x) / (NOSE - TAIL_ROOT));
    return 0.2 * sqrt(saturate(aft * 3.3) * (2.0 - saturate(aft * 3.3))) * (1.0 - 0.8 * smoothstep(0.25, 1.05, aft));
}

// A see-through fan of rays that starts at the origin and points along x.
fn fin(below: vec4f, at: vec2f, reach: f32, spread: f32, fork: f32, root: vec3f) -> vec4f {
    let radius = length(at);
    let side = atan2(at.y, at.x + 1e-9) / spread;
    let rim = reach * (1.0 - fork * exp(-5.0 * side * side) - 0.22 * side * side * side * side + 0.012 * sin(19.0 * side));
    let cover = inside(max(radius - rim, (abs(side) - 1.0) * spread * radius));
    let rays = cos(30.0 * side) * saturate(radius * spread / (8.0 * tile.blur));
    let out = saturate(radius / reach);
    return painted(below, mix(root, vec3f(1.0, 0.97, 0.92), 0.25 + 0.7 * out), cover * (0.92 - 0.42 * out + 0.1 * rays));
}

fn markings(at: vec2f) -> vec3f {
    let seed = 11u + tile.variant;
    let blots = noise(at * vec2f(3.4, 4.6) + vec2f(0.4, 0.5), seed) + 0.3 * noise(at * 13.0, seed + 7u);
    let white = vec3f(0.99, 0.96, 0.9);
    let ground = by_variant(white, white, vec3f(1.0, 0.74, 0.2), vec3f(1.0, 0.46, 0.08));
    let bright = by_variant(vec3f(0.94, 0.2, 0.06), vec3f(0.98, 0.34, 0.06), vec3f(1.0, 0.84, 0.38), vec3f(1.0, 0.55, 0.12));
    // Saddles of colour step down the back, and leave the nose and the flanks pale.
    let saddles = 0.55 * cos(10.5 * (at.x - 0.68)) + 0.55 * blots.x + 0.42 - 22.0 * at.y * at.y - 6.0 * saturate(at.x - 0.8);
    let color = mix(ground, bright, inside(-saddles / 9.0));
    let ink = blots.y - select(0.42, 0.2, tile.variant == 3u) - 3.0 * saturate(at.x - 0.45);
    return mix(color, vec3f(0.08, 0.08, 0.1), f32(tile.variant % 2u) * inside(-ink / 7.0));
}

@fragment
fn koi(point: Point) -> @location(0) vec4f {
    let at = point.at;
    let mirrored = vec2f(at.x, abs(at.y));
    let root = by_variant(vec3f(1.0, 0.8, 0.7), vec3f(0.95, 0.7, 0.55), vec3f(1.0, 0.7, 0.15), vec3f(1.0, 0.4, 0.05));
    var color = fin(vec4f(0.0), vec2f(-0.44 - at.x, at.y), 0.55, 0.46, 0.24, root);
    color = fin(color, rotated(mirrored - vec2f(0.52, 0.13), -2.12), 0.31, 0.5, 0.0, root);
    color = fin(color, rotated(mirrored - vec2f(0.02, 0.11), -2.55), 0.21, 0.36, 0.0, root);

    let width = half_width(at.x);
    let slope = (half_width(at.x + 0.01) - half_width(at.x - 0.01)) / 0.02;
    let outside = max((abs(at.y) - width) * inverseSqrt(1.0 + slope * slope), at.x - NOSE);
    let across = saturate(abs(at.y) / max(width, 1e-3));
    let top = sqrt(1.0 - across * across);
    // Scales are a net of diamonds, which crowds toward the flanks and stops at the gills.
    let wrapped = vec2f(at.x * 17.0, asin(across) * 2.6);
    let net = abs(fract(vec2f(wrapped.x + wrapped.y, wrapped.x - wrapped.y)) - 0.5);
    let gills = 0.56 + 1.6 * at.y * at.y;
    let scales = (0.33 - max(net.x, net.y)) * inside(at.x - gills) * saturate(0.024 / tile.blur - 0.4);
    var skin = markings(at) * (0.62 + 0.38 * top + 0.3 * scales) * (1.0 - 0.25 * stroke(at.x - gills, 0.006) * across);
    skin += 0.16 * pow(top, 14.0) * smoothstep(-0.5, 0.5, at.x);
    skin = mix(skin, mix(root, vec3f(1.0), 0.45), 0.6 * stroke(at.y, 0.013 * saturate(1.0 - pow(abs(at.x - 0.02) / 0.33, 2.0))));
    skin = mix(skin, vec3f(0.05), inside(length((mirrored - vec2f(0.795, 0.128)) * vec2f(0.75, 1.0)) - 0.019));
    return painted(color, skin, inside(outside) * smoothstep(TAIL_ROOT - 0.08, TAIL_ROOT + 0.06, at.x));
}
