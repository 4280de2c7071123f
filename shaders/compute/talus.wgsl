// One pass of the talus kernel. `server/compute/talus.rs` explains it, and
// `server/compute/cpu/talus.rs` is the native twin.
// include shared/land

struct TalusParams {
    drop: f32,
    stride: i32,
}

const SHARE = 0.14;

@group(0) @binding(0) var<uniform> params: TalusParams;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var next_heights: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn talus(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !is_within(cell, textureDimensions(heights)) {
        return;
    }
    let height = height_at(heights, cell);
    var gain = 0.0;
    for (var way = 0; way < 8; way++) {
        let there = height_at(heights, cell + AROUND[way] * params.stride);
        if !is_known(height) || !is_known(there) {
            continue;
        }
        let holds = params.drop * select(1.0, sqrt(2.0), way >= 4) * f32(params.stride);
        var halves = vec2f(there - height);
        if params.stride > 1 {
            let halfway = height_at(heights, cell + AROUND[way] * (params.stride / 2));
            halves = 2.0 * vec2f(halfway - height, there - halfway);
        }
        let slid = max(min(halves.x, halves.y) - holds, 0.0) + min(max(halves.x, halves.y) + holds, 0.0);
        gain += slid * select(SHARE, SHARE / 2.0, way >= 4);
    }
    textureStore(next_heights, cell, vec4f(height + gain));
}
