// A boat from above, facing right: a wooden dinghy, or a red, blue or yellow yacht under sail.
// include draw/figures/common

const WOOD = vec3f(0.76, 0.54, 0.3);

fn beam(x: f32) -> f32 {
    let fore = saturate((x + 0.15) / 1.11);
    let aft = saturate((-0.15 - x) / 0.8);
    return select(0.3, 0.34, tile.variant == 0u) * (1.0 - pow(fore + 1e-6, 2.3) - 0.3 * aft * aft);
}

fn to_hull(at: vec2f) -> f32 {
    let slope = (beam(at.x + 0.01) - beam(at.x - 0.01)) / 0.02;
    return max((abs(at.y) - beam(at.x)) * inverseSqrt(1.0 + slope * slope), max(at.x - 0.96, 0.5 * at.y * at.y - 0.94 - at.x));
}

fn to_box(at: vec2f, half: vec2f, rounding: f32) -> f32 {
    let past = abs(at) - half + rounding;
    return length(max(past, vec2f(0.0))) + min(max(past.x, past.y), 0.0) - rounding;
}

// Planks that follow the curve of the hull.
fn planks(at: vec2f, count: f32) -> vec3f {
    let across = count * at.y / (beam(at.x) + 0.08);
    let figure = noise(vec2f(at.x * 3.0, at.y * 45.0), 2u).x + noise(vec2f(0.5, floor(across) * 7.0), 4u).x;
    return WOOD * (1.0 + 0.06 * figure) * (1.0 - 0.4 * stroke((fract(across + 0.5) - 0.5) * 0.36 / count, 0.004));
}

// Paints a part that stands above the rest, with a little shade around it.
fn raised(below: vec4f, color: vec3f, distance: f32, shade: f32) -> vec4f {
    let shaded = below.rgb * (1.0 - 0.4 * saturate(1.0 - distance / shade));
    return painted(vec4f(shaded, below.a), color, inside(distance));
}

fn dinghy(at: vec2f, hull: f32) -> vec4f {
    let rib = stroke((fract(at.x * 6.0) - 0.5) / 6.0, 0.012);
    var color = vec4f(mix(0.62 * planks(at, 3.5), 0.78 * WOOD, rib) * (1.0 - 0.5 * saturate(1.0 + (hull + 0.04) / 0.12)), 1.0);
    let thwarts = min(min(abs(at.x - 0.27), abs(at.x + 0.25)) - 0.075, min(at.x + 0.68, 0.68 - at.x));
    color = raised(color, WOOD * (1.12 + 0.07 * noise(at * vec2f(45.0, 3.0), 6u).x), thwarts, 0.06);
    let oar = vec2f(at.x, abs(at.y) - 0.13 + 0.05 * at.x);
    let to_oar = min(to_segment(oar, vec2f(-0.5, 0.0), vec2f(0.5, 0.0)) - 0.014, to_box(oar + vec2f(0.56, 0.0), vec2f(0.17, 0.038), 0.03));
    return raised(color, vec3f(0.96, 0.84, 0.6) * (1.0 - 3.0 * abs(oar.y)), to_oar, 0.03);
}

// A sail from `tack` to `clew` that bellies out to one side.
fn sail(below: vec4f, at: vec2f, tack: vec2f, clew: vec2f, belly: f32) -> vec4f {
    let span = length(clew - tack);
    let own = turned(at - tack, (clew - tack) / span * vec2f(1.0, -1.0)) * vec2f(1.0, -1.0);
    let along = own.x / span;
    let bulge = belly * sin(PI * pow(clamp(along, 1e-4, 1.0), 0.72));
    let outside = max(max(0.85 * (own.y - bulge), 0.18 * bulge - own.y), span * (abs(along - 0.5) - 0.5));
    let fullness = saturate(own.y / max(bulge, 1e-3));
    let seams = stroke((fract(along * 5.0 - fullness * 0.6) - 0.5) * span / 5.0, 0.003);
    return raised(below, mix(vec3f(0.76, 0.8, 0.86), vec3f(1.0, 0.99, 0.95), sqrt(fullness)) - 0.15 * seams, outside, 0.09);
}

@fragment
fn boat(point: Point) -> @location(0) vec4f {
    let at = point.at;
    let hull = to_hull(at);
    let paint = by_variant(vec3f(0.93, 0.93, 0.88), vec3f(0.82, 0.14, 0.12), vec3f(0.1, 0.3, 0.66), vec3f(0.98, 0.74, 0.12));
    var color = dinghy(at, hull);
    if tile.variant > 0u {
        color = vec4f(1.12 * planks(at, 5.0), 1.0);
        let cockpit = to_box(at + vec2f(0.6, 0.0), vec2f(0.2, 0.125), 0.05);
        color = painted(color, vec3f(0.95), inside(cockpit - 0.02));
        color = painted(color, WOOD * (0.3 + 0.3 * saturate(-cockpit / 0.06)), inside(cockpit));
        color = raised(color, mix(paint, vec3f(1.0), 0.12) * (1.0 - 8.0 * at.y * at.y), to_box(at + vec2f(0.06, 0.0), vec2f(0.27, 0.15), 0.08), 0.05);
    }
    color = painted(color, paint * (1.05 - 0.3 * saturate(1.0 + hull / 0.025)), inside(-hull - 0.052)) * inside(hull);
    if tile.variant > 0u {
        color = sail(color, at, vec2f(0.93, 0.0), vec2f(0.16, 0.26), 0.15);
        color = sail(color, at, vec2f(0.25, 0.0), vec2f(-0.76, 0.24), 0.26);
        let spars = min(to_segment(at, vec2f(0.25, 0.0), vec2f(-0.78, 0.245)) - 0.012, length(at - vec2f(0.25, 0.0)) - 0.03);
        color = raised(color, 0.6 * WOOD, spars, 0.02);
    }
    return color;
}
