// One substep of the wave kernel. `server/compute/wave.rs` gives the formula, and
// `server/compute/cpu/wave.rs` is the native twin.

struct WaveParams {
    keep: f32,
    pull: f32,
    anchor: f32,
    edges: u32,
    absorb: f32,
    leak: f32,
}

const FIXED = 0u;
const WRAP = 2u;
const ABSORB = 3u;
const FLUSH_BELOW = 1e-20;
const HIGHEST = 1e24;

@group(0) @binding(0) var<uniform> params: WaveParams;
@group(0) @binding(1) var heights: texture_2d<f32>;
// Becomes the next heights.
@group(0) @binding(2) var previous: texture_storage_2d<r32float, read_write>;
// Each cell's factor on `pull`, negative on land; one texel if it is the same everywhere.
@group(0) @binding(3) var ground: texture_2d<f32>;

fn neighbour(cell: vec2i, offset: vec2i, size: vec2i) -> f32 {
    var there = cell + offset;
    let outside = any(there < vec2i(0)) || any(there >= size);
    there = select(there, there - offset * size, outside && params.edges == WRAP);
    there = select(there, cell - offset, outside && params.edges == ABSORB);
    let height = textureLoad(heights, clamp(there, vec2i(0), size - 1), 0).x;
    return select(height, 0.0, outside && params.edges == FIXED);
}

@compute @workgroup_size(8, 8)
fn wave(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2i(textureDimensions(heights));
    let cell = vec2i(id.xy);
    if any(cell >= size) {
        return;
    }
    let height = textureLoad(heights, cell, 0).x;
    let before = textureLoad(previous, cell).x;
    let factor = textureLoad(ground, min(id.xy, textureDimensions(ground) - 1u), 0).x;
    let across = neighbour(cell, vec2i(-1, 0), size) + neighbour(cell, vec2i(1, 0), size);
    let down = neighbour(cell, vec2i(0, -1), size) + neighbour(cell, vec2i(0, 1), size);
    let bend = across + down - 4.0 * height;
    var next = height + (params.pull * factor * bend + (params.keep * (height - before) - params.anchor * height));

    // On the first or last cell of an axis, but not on both at once.
    let on_side = vec2f((cell == vec2i(0)) != (cell == size - 1));
    let sides = select(0.0, on_side.x + on_side.y, params.edges == ABSORB);
    if sides > 0.0 {
        let drag = sides * params.absorb * sqrt(abs(factor));
        next = (next + drag * before - sides * params.leak * factor * height) / (1.0 + drag);
    }
    let kept = factor >= 0.0 && abs(next) >= FLUSH_BELOW;
    textureStore(previous, cell, vec4f(select(0.0, clamp(next, -HIGHEST, HIGHEST), kept)));
}
