// One pass of the talus kernel. `server/compute/kernels/talus.rs` explains it, and
// `server/compute/cpu/talus.rs` is the native twin.
// include shared/land
// include shared/masks

struct TalusParams {
    drop: f32,
    stride: i32,
}

const SHARE = 0.22;

@group(0) @binding(0) var<uniform> params: TalusParams;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var next_heights: texture_storage_2d<r32float, write>;

fn height_of(cell: vec2i) -> f32 {
    return height_at(heights, wrapped(cell, textureDimensions(heights)));
}

// The rise from one side of a cell to the other; 0 beside the edge or no data.
fn tilt(cell: vec2i, side: vec2i) -> f32 {
    let ends = vec2f(height_of(cell + side), height_of(cell - side));
    return select(0.0, ends.x - ends.y, is_known(max(ends.x, ends.y)));
}

@compute @workgroup_size(8, 8)
fn talus(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !is_within(cell, textureDimensions(heights)) {
        return;
    }
    let height = height_at(heights, cell);
    let here = leeway(cell);
    var gain = 0.0;
    for (var way = 0; way < 4; way++) {
        let step = AROUND[way] * params.stride;
        let there = height_of(cell + step);
        if !is_known(max(height, there)) {
            continue;
        }
        var rise = there - height;
        if params.stride > 1 {
            let near = height_of(cell + step / 2) - height;
            rise = (max(min(near, rise - near), 0.0) + min(max(near, rise - near), 0.0)) * 2.0;
        }
        let drops = vec2f(rise, (tilt(cell, step.yx) + tilt(cell + step, step.yx)) * 0.25);
        let steepness = max(length(drops / (params.drop * f32(params.stride))), 1.0);
        gain += (rise - rise / steepness) * SHARE * shared_leeway(here, wrapped(cell + step, textureDimensions(heights)), rise);
    }
    textureStore(next_heights, cell, vec4f(height + gain));
}
