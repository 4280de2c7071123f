// One pass of the flow kernel, by pointer doubling. `server/compute/cpu/flow.rs` is the native twin.
//
// After n rounds of `send` and `leap`, a cell has counted all that lie fewer than 2ⁿ steps upstream,
// and its target is the cell 2ⁿ steps downstream. So log₂(cells) rounds finish the longest path.
// include shared/land
// include shared/masks

struct FlowParams {
    delta: f32,
    max_depth: f32,
}

// The target of a path that has ended.
const NOWHERE = 0xffffffffu;

@group(0) @binding(0) var<uniform> params: FlowParams;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var next_heights: texture_storage_2d<r32float, write>;
@group(0) @binding(3) var flow: texture_storage_2d<r32float, write>;
// A column, with a row in the upper 16 bits.
@group(0) @binding(4) var targets: texture_2d<u32>;
@group(0) @binding(5) var next_targets: texture_storage_2d<r32uint, write>;
@group(0) @binding(6) var counts: texture_storage_2d<r32uint, read_write>;
@group(0) @binding(7) var<storage, read_write> arrivals: array<atomic<u32>>;

fn unpacked(packed: u32) -> vec2u {
    return vec2u(packed & 0xffffu, packed >> 16u);
}

@compute @workgroup_size(8, 8)
fn point(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(heights)) {
        return;
    }
    let height = height_at(heights, vec2i(id.xy));
    var lowest = height;
    var chosen = NOWHERE;
    for (var way = 0; way < 8; way++) {
        let cell = wrapped(vec2i(id.xy) + AROUND[way], textureDimensions(heights));
        let there = height_at(heights, cell);
        if there < lowest && is_known(height) {
            lowest = there;
            chosen = u32(cell.x) | (u32(cell.y) << 16u);
        }
    }
    textureStore(next_targets, id.xy, vec4u(chosen));
    textureStore(counts, id.xy, vec4u(1u));
}

@compute @workgroup_size(8, 8)
fn send(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(targets);
    let packed = textureLoad(targets, min(id.xy, size - 1u), 0).x;
    if all(id.xy < size) && packed != NOWHERE {
        let cell = unpacked(packed);
        atomicAdd(&arrivals[cell.y * size.x + cell.x], textureLoad(counts, id.xy).x);
    }
}

@compute @workgroup_size(8, 8)
fn leap(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(targets);
    if any(id.xy >= size) {
        return;
    }
    textureStore(counts, id.xy, textureLoad(counts, id.xy) + atomicExchange(&arrivals[id.y * size.x + id.x], 0u));
    let packed = textureLoad(targets, id.xy, 0).x;
    let further = textureLoad(targets, min(unpacked(packed), size - 1u), 0).x;
    textureStore(next_targets, id.xy, vec4u(select(further, NOWHERE, packed == NOWHERE)));
}

@compute @workgroup_size(8, 8)
fn cut(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(heights)) {
        return;
    }
    let height = textureLoad(heights, id.xy, 0).x;
    let passed = f32(textureLoad(counts, id.xy).x);
    let share = leeway(vec2i(id.xy));
    let lowered = height - min(params.delta * passed, params.max_depth) * share.x * share.y;
    textureStore(next_heights, id.xy, vec4f(select(VOID, lowered, is_known(height))));
    textureStore(flow, id.xy, vec4f(passed));
}
