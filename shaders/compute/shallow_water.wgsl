// One step of the shallow water kernel. `server/compute/kernels/shallow_water.rs` explains it, and
// `server/compute/cpu/shallow_water.rs` is the native twin. A `vec4f` is left, right, up and down.
// include shared/land
// include shared/masks

struct WaterParams {
    rain: f32,
    remain: f32,
    per_drop: f32,
    capacity: f32,
    pickup: f32,
    settle: f32,
    slump: f32,
    film: f32,
    trace: f32,
    sea: f32,
    per_rain: f32,
    open: f32,
}

const MOST_PULL = 0.2;
const KEEP = 0.98;
const FRICTION = 0.5;
const MOST_OUTFLOW = 0.9;
const MOST_CHANGE = 0.25;
const NONE = vec4f(0.0);
const ALL = vec4f(1.0);

@group(0) @binding(0) var<uniform> params: WaterParams;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var next_heights: texture_storage_2d<r32float, write>;
@group(0) @binding(3) var water: texture_storage_2d<r32float, read_write>;
@group(0) @binding(4) var sediment: texture_storage_2d<r32float, read_write>;
@group(0) @binding(5) var left: texture_storage_2d<r32float, read_write>;
@group(0) @binding(6) var right: texture_storage_2d<r32float, read_write>;
@group(0) @binding(7) var up: texture_storage_2d<r32float, read_write>;
@group(0) @binding(8) var down: texture_storage_2d<r32float, read_write>;
// Sediment per unit of water.
@group(0) @binding(9) var loads: texture_storage_2d<r32float, read_write>;
@group(0) @binding(10) var flow: texture_storage_2d<r32float, write>;
@group(0) @binding(11) var softness: texture_2d<f32>;

fn outflows_of(cell: vec2i) -> vec4f {
    return vec4f(textureLoad(left, cell).x, textureLoad(right, cell).x, textureLoad(up, cell).x, textureLoad(down, cell).x);
}

// The four neighbours, moved back onto the map where they are off it.
fn beside(cell: vec2i, size: vec2i) -> array<vec2i, 4> {
    let low = max(wrapped(cell - 1, vec2u(size)), vec2i(0));
    let high = min(wrapped(cell + 1, vec2u(size)), size - 1);
    return array(vec2i(low.x, cell.y), vec2i(high.x, cell.y), vec2i(cell.x, low.y), vec2i(cell.x, high.y));
}

fn on_map(cell: vec2i, size: vec2i) -> vec4f {
    return max(vec4f(vec4(cell.x, cell.x, cell.y, cell.y) != vec4(0, size.x - 1, 0, size.y - 1)), vec4f(f32(wraps)));
}

fn flush(amount: f32) -> vec4f {
    return vec4f(select(0.0, amount, amount >= params.trace));
}

@compute @workgroup_size(8, 8)
fn exchange(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    let size = vec2i(textureDimensions(heights));
    if any(cell >= size) {
        return;
    }
    let height = height_at(heights, cell);
    if !is_known(height) {
        textureStore(next_heights, cell, vec4f(VOID));
        return;
    }
    let near = beside(cell, size);
    let beds = vec4f(height_at(heights, near[0]), height_at(heights, near[1]), height_at(heights, near[2]), height_at(heights, near[3]));
    let known = on_map(cell, size) * vec4f(vec4(is_known(beds.x), is_known(beds.y), is_known(beds.z), is_known(beds.w)));
    let there = known * vec4f(textureLoad(water, near[0]).x, textureLoad(water, near[1]).x, textureLoad(water, near[2]).x, textureLoad(water, near[3]).x);
    let rises = select(NONE, beds - height, known > NONE);
    let depth = textureLoad(water, cell).x;
    let per_water = 1.0 / max(depth, params.trace);
    let before = outflows_of(cell);
    let keep = KEEP / (min(dot(before, ALL) * per_water, 2.0) * FRICTION + 1.0);

    // Beyond an edge the land goes on falling as it did, and is dry.
    let rise = rises - (1.0 - known) * max(rises.yxwz, NONE);
    let drop = depth - there - rise;
    let passable = max(known, vec4f(params.open));
    let pull = min(max(depth - max(rise, NONE), NONE) * (0.5 * params.per_drop), vec4f(MOST_PULL));
    let wanted = max((before + pull * drop) * keep, NONE) * passable;
    let outflows = wanted * min(depth * MOST_OUTFLOW / max(dot(wanted, ALL), params.trace), 1.0);
    textureStore(left, cell, flush(outflows.x));
    textureStore(right, cell, flush(outflows.y));
    textureStore(up, cell, flush(outflows.z));
    textureStore(down, cell, flush(outflows.w));

    let falls = max(min(drop, -rise), NONE) * passable;
    let slope = min(length(max(falls.xz, falls.yw) * params.per_drop), 1.0);
    let held = textureLoad(sediment, cell).x;
    let spare = dot(outflows, ALL) * slope * params.capacity * depth / (depth + params.film) - held;
    let lowest = min(min(min(rises.x, rises.y), min(rises.z, rises.w)), 0.0);
    let highest = max(max(max(rises.x, rises.y), max(rises.z, rises.w)), 0.0);
    let picked = min(spare * params.pickup * max(textureLoad(softness, cell, 0).x, 0.0), lowest * -MOST_CHANGE);
    let dropped = max(spare * params.settle, (highest + depth) * -MOST_CHANGE);
    let here = leeway(cell);
    let bed = height - select(dropped, picked * here.y, spare > 0.0) * here.x;
    // What the bed really lost, after rounding.
    let carried = max(held + (height - bed), 0.0);
    let shares = vec4f(shared_leeway(here, near[0], rises.x), shared_leeway(here, near[1], rises.y), shared_leeway(here, near[2], rises.z), shared_leeway(here, near[3], rises.w));
    let slump = dot(rises, min(max(there, vec4f(depth)) / params.film, ALL) * shares);
    textureStore(sediment, cell, vec4f(carried));
    textureStore(loads, cell, vec4f(carried * per_water));
    textureStore(next_heights, cell, vec4f(bed + slump * params.slump));
}

@compute @workgroup_size(8, 8)
fn transport(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    let size = vec2i(textureDimensions(heights));
    let height = height_at(heights, cell);
    if !is_known(height) {
        return;
    }
    let near = beside(cell, size);
    let arriving = on_map(cell, size) * vec4f(textureLoad(right, near[0]).x, textureLoad(left, near[1]).x, textureLoad(down, near[2]).x, textureLoad(up, near[3]).x);
    let brought = dot(arriving, vec4f(textureLoad(loads, near[0]).x, textureLoad(loads, near[1]).x, textureLoad(loads, near[2]).x, textureLoad(loads, near[3]).x));
    let inflow = dot(arriving, ALL);
    let outflow = dot(outflows_of(cell), ALL);
    let depth = (textureLoad(water, cell).x + (inflow - outflow)) * params.remain + params.rain;
    textureStore(water, cell, select(NONE, flush(depth), height > params.sea));
    textureStore(sediment, cell, flush(textureLoad(sediment, cell).x + (brought - outflow * textureLoad(loads, cell).x)));
    textureStore(flow, cell, vec4f(inflow * params.per_rain + 1.0));
}
