// Moves sprites, and rearranges them. `server/compute/kernels/drift.rs` gives the model, and
// `server/compute/cpu/drift.rs` is the native twin.
// include shared/body
// include shared/landing

struct DriftParams {
    cell: vec2f,
    count: u32,
    ticks: u32,
    follow: f32,
}

struct Traits {
    keep: f32,
    travel: f32,
    push: f32,
    depth: f32,
    radius: f32,
    strokes_per_pixel: f32,
    slot: u32,
}

struct Change {
    source: u32,
    given: u32,
    values: array<f32, 6>,
}

// The host writes the counts. Each hull has two places in the list.
struct Landings {
    counts: array<u32, 4>,
    list: array<Landing>,
}

const NONE = 0xffffffffu;
const LEAST = 1e-4;
const MOST = 1e9;
const BOUNCE = 0.5;
const MOST_STRIDES = 64.0;
const REACHES = vec2f(2.5, 48.0);

@group(0) @binding(0) var<uniform> params: DriftParams;
@group(0) @binding(1) var<uniform> count: u32;
@group(0) @binding(2) var bodies: texture_2d<f32>;
@group(0) @binding(3) var next_bodies: texture_storage_2d<r32float, write>;
@group(0) @binding(4) var<storage> all_traits: array<Traits>;
@group(0) @binding(5) var<storage> changes: array<Change>;
@group(0) @binding(6) var heights: texture_2d<f32>;
@group(0) @binding(7) var mask: texture_2d<f32>;
@group(0) @binding(8) var<storage, read_write> landings: Landings;
@group(0) @binding(9) var<storage, read_write> found: atomic<u32>;

fn store_pair(index: u32, pair: u32, values: vec2f) {
    textureStore(next_bodies, texel_of_body(index, 2u * pair), vec4f(values.x));
    textureStore(next_bodies, texel_of_body(index, 2u * pair + 1u), vec4f(values.y));
}

fn store(index: u32, body: Body) {
    store_pair(index, 0u, body.place);
    store_pair(index, 1u, body.velocity);
    store_pair(index, 2u, vec2f(body.angle, body.spin));
    store_pair(index, 3u, vec2f(body.turns, body.stroke));
    store_pair(index, 4u, body.pressed);
    store_pair(index, 5u, body.tilt);
}

fn changed(index: u32, pair: u32, old: vec2f) -> vec2f {
    let given = (vec2u(changes[index].given >> (2u * pair)) & vec2u(1u, 2u)) != vec2u(0u);
    return select(old, vec2f(changes[index].values[2u * pair], changes[index].values[2u * pair + 1u]), given);
}

@compute @workgroup_size(64)
fn arrange(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= count {
        return;
    }
    let source = changes[id.x].source;
    var body = Body();
    if source != NONE {
        body = body_at(bodies, source);
    }
    let turning = changed(id.x, 2u, vec2f(body.angle, body.spin));
    body.place = changed(id.x, 0u, body.place);
    body.velocity = changed(id.x, 1u, body.velocity);
    body.angle = turning.x;
    body.spin = turning.y;
    body.turns = select(body.turns, 0.0, (changes[id.x].given & 16u) != 0u);
    body.pressed = select(body.pressed, body.place, source == NONE);
    store(id.x, body);
}

fn holds(place: vec2f) -> bool {
    let cell = place / max(params.cell, vec2f(1e-9));
    let size = vec2f(textureDimensions(mask));
    let is_wet = textureLoad(mask, vec2u(clamp(cell, vec2f(0.0), size - 1.0)), 0).x >= 0.5;
    return params.cell.x > 0.0 && all(cell >= vec2f(0.0)) && all(cell < size) && is_wet;
}

fn height_at(place: vec2f) -> f32 {
    let at = clamp(place / params.cell - 0.5, vec2f(0.0), vec2f(textureDimensions(heights)) - 1.0);
    let first = vec2u(at);
    let last = vec2u(ceil(at));
    let left = vec2f(textureLoad(heights, first, 0).x, textureLoad(heights, vec2u(first.x, last.y), 0).x);
    let right = vec2f(textureLoad(heights, vec2u(last.x, first.y), 0).x, textureLoad(heights, last, 0).x);
    let along = left + fract(at.x) * (right - left);
    return along.x + fract(at.y) * (along.y - along.x);
}

fn slope_at(place: vec2f, radius: f32) -> vec2f {
    let reach = max(params.cell, vec2f(radius));
    let across = height_at(place + vec2f(reach.x, 0.0)) - height_at(place - vec2f(reach.x, 0.0));
    let down = height_at(place + vec2f(0.0, reach.y)) - height_at(place - vec2f(0.0, reach.y));
    return clamp(vec2f(across, down) / (2.0 * reach), vec2f(-1.0), vec2f(1.0));
}

fn sail(body: ptr<function, Body>, way: vec2f, radius: f32) {
    let cells = abs(way) / params.cell;
    let strides = min(ceil(max(cells.x, cells.y)), MOST_STRIDES);
    var stride = way / max(strides, 1.0);
    for (var turn = 0u; turn < 2u * u32(strides); turn++) {
        let is_along = vec2u(turn % 2u) == vec2u(0u, 1u);
        let step = select(vec2f(0.0), stride, is_along);
        let next = body.place + step;
        if holds(next) && holds(next + radius * sign(step)) {
            body.place = next;
        } else if any(step != vec2f(0.0)) {
            stride -= step;
            body.velocity = select(body.velocity, -BOUNCE * body.velocity, is_along);
        }
    }
}

fn flushed(values: vec2f, least: f32) -> vec2f {
    return select(values, vec2f(0.0), abs(values) < vec2f(least));
}

fn tick(body: ptr<function, Body>, traits: Traits) {
    let is_afloat = holds(body.place);
    var slope = vec2f(0.0);
    if is_afloat {
        slope = slope_at(body.place, traits.radius);
    }
    body.tilt = flushed(body.tilt + params.follow * (slope - body.tilt), 0.01 * LEAST);
    body.velocity -= traits.push * slope;
    let way = body.velocity * traits.travel;
    if is_afloat {
        sail(body, way, traits.radius);
    } else {
        body.place += way;
    }
    body.place = clamp(body.place, vec2f(-MOST), vec2f(MOST));
    body.stroke = fract(body.stroke + length(way) * traits.strokes_per_pixel);
    let angle = body.angle + body.spin * traits.travel;
    let turns = trunc(angle / 360.0);
    body.angle = angle - 360.0 * turns;
    body.turns += turns;
    if traits.keep < 1.0 {
        body.velocity = flushed(body.velocity * traits.keep, LEAST);
        body.spin = flushed(vec2f(body.spin * traits.keep), LEAST).x;
    }
}

@compute @workgroup_size(64)
fn drift(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let traits = all_traits[id.x];
    let before = body_at(bodies, id.x);
    var body = before;
    for (var done = 0u; done < params.ticks; done++) {
        tick(&body, traits);
    }
    let has_left = any(body.pressed != body.place);
    if traits.slot != NONE && params.cell.x > 0.0 {
        let state = select(0.0, HULL, has_left);
        let reach = clamp(2.0 * traits.radius / params.cell.x, REACHES.x, REACHES.y);
        landings.list[2u * traits.slot] = Landing(state, body.pressed.x, body.pressed.y, traits.depth, reach);
        landings.list[2u * traits.slot + 1u] = Landing(state, body.place.x, body.place.y, -traits.depth, reach);
    }
    body.pressed = body.place;
    let turning = vec4f(body.angle, body.spin, body.turns, body.stroke);
    let has_turned = any(turning != vec4f(before.angle, before.spin, before.turns, before.stroke));
    if has_left || has_turned || any(vec4f(body.velocity, body.tilt) != vec4f(before.velocity, before.tilt)) {
        atomicStore(&found, 1u);
    }
    store(id.x, body);
}
