// One substep of deep water. `server/compute/kernels/deep.rs` gives the formula, and
// `server/compute/cpu/deep.rs` is the native twin.
// include shared/wave_params

const SPONGE = 24;
const REACH = 10;
const SOAK = 0.25;
const GAIN = 0.39269908;

@group(0) @binding(0) var<uniform> params: WaveParams;
@group(0) @binding(1) var heights: texture_2d<f32>;
// As large as the grid with its sponge. Its middle is not used.
@group(0) @binding(2) var sponge: texture_2d<f32>;
// Each of these three is one texel if it is the same everywhere.
@group(0) @binding(3) var pressure: texture_2d<f32>;
@group(0) @binding(4) var ground: texture_2d<f32>;
@group(0) @binding(5) var hidden: texture_2d<u32>;
// Heights plus pressure, with `REACH` cells of what lies beyond on each side.
@group(0) @binding(6) var levels: texture_2d<f32>;
@group(0) @binding(7) var next_levels: texture_storage_2d<r32float, write>;
@group(0) @binding(8) var previous: texture_storage_2d<r32float, read_write>;
@group(0) @binding(9) var sponge_before: texture_storage_2d<r32float, read_write>;

fn sponge_depth() -> i32 {
    return select(0, SPONGE, params.edges == ABSORB);
}

fn extent() -> vec2i {
    return vec2i(textureDimensions(heights)) + 2 * sponge_depth();
}

fn nearest(cell: vec2i) -> vec2i {
    return clamp(cell - sponge_depth(), vec2i(0), vec2i(textureDimensions(heights)) - 1);
}

fn height_at(cell: vec2i) -> f32 {
    if all(nearest(cell) + sponge_depth() == cell) {
        return textureLoad(heights, nearest(cell), 0).x;
    }
    return textureLoad(sponge, cell, 0).x;
}

fn value_at(values: texture_2d<f32>, cell: vec2i) -> f32 {
    return textureLoad(values, min(nearest(cell), vec2i(textureDimensions(values)) - 1), 0).x;
}

@compute @workgroup_size(8, 8)
fn fill_levels(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(next_levels)) {
        return;
    }
    let at = vec2i(id.xy) - REACH;
    // A free edge is a mirror just outside the last cell.
    let period = select(2 * extent(), extent(), params.edges == WRAP);
    let turn = vec2i(vec2u(at + REACH * period) % vec2u(period));
    let cell = select(turn, period - turn - 1, turn >= extent());
    let is_beyond = params.edges == FIXED && (any(at < vec2i(0)) || any(at >= extent()));
    textureStore(next_levels, id.xy, vec4f(select(height_at(cell) + value_at(pressure, cell), 0.0, is_beyond)));
}

// The four taps that are quarter turns of one, less four times the level here. Their bits are the lowest.
fn four(centre: vec2i, tap: vec2i, bits: u32, here: f32) -> f32 {
    let turned = vec2i(-tap.y, tap.x);
    let taps = vec4f(
        textureLoad(levels, centre + tap, 0).x,
        textureLoad(levels, centre - tap, 0).x,
        textureLoad(levels, centre + turned, 0).x,
        textureLoad(levels, centre - turned, 0).x,
    );
    let seen = select(taps, vec4f(0.0), (vec4u(bits) & vec4u(1u, 2u, 4u, 8u)) != vec4u(0u));
    return ((seen.x + seen.y) + (seen.z + seen.w)) - 4.0 * here;
}

fn eight(centre: vec2i, tap: vec2i, bits: u32, here: f32) -> f32 {
    return four(centre, tap, bits, here) + four(centre, tap * vec2i(1, -1), bits >> 4u, here);
}

fn moved_on(cell: vec2i, before: f32) -> vec4f {
    let centre = cell + REACH;
    let here = textureLoad(levels, centre, 0).x;
    let bits = textureLoad(hidden, min(cell, vec2i(textureDimensions(hidden)) - 1), 0).x;
    let push = 0.61629 * four(centre, vec2i(1, 0), bits, here)
        + 0.02666 * eight(centre, vec2i(4, 2), bits >> 4u, here)
        + 0.00941 * eight(centre, vec2i(8, 2), bits >> 12u, here)
        + 0.00719 * eight(centre, vec2i(10, 5), bits >> 20u, here);
    let depth = vec2f(cell - nearest(cell) - sponge_depth()) / f32(SPONGE);
    let keep = params.keep * exp(-SOAK * params.crossing * dot(depth, depth));
    let height = height_at(cell);
    let factor = value_at(ground, cell);
    let next = height + (keep * (height - before) + params.pull * GAIN * factor * push);
    return vec4f(select(clamp(next, -HIGHEST, HIGHEST), 0.0, factor < 0.0 || abs(next) < FLUSH_BELOW));
}

@compute @workgroup_size(8, 8)
fn move_grid(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(heights)) {
        textureStore(previous, id.xy, moved_on(vec2i(id.xy) + sponge_depth(), textureLoad(previous, id.xy).x));
    }
}

@compute @workgroup_size(8, 8)
fn move_sponge(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if all(cell < extent()) && any(nearest(cell) + SPONGE != cell) {
        textureStore(sponge_before, cell, moved_on(cell, textureLoad(sponge_before, cell).x));
    }
}
