// Adds one stamp to a surface. `server/compute/kernels/stamp.rs` gives the formula and is the native twin.

struct StampParams {
    origin: vec2u,
    extent: vec2u,
    centre: vec2f,
    reach: f32,
    depth: f32,
    rim: f32,
    pond: f32,
}

@group(0) @binding(0) var<uniform> params: StampParams;
@group(0) @binding(1) var heights: texture_storage_2d<r32float, read_write>;
@group(0) @binding(2) var previous: texture_storage_2d<r32float, read_write>;
// The number of each cell's pond; one texel if it is the same everywhere.
@group(0) @binding(3) var ponds: texture_2d<f32>;

@compute @workgroup_size(8, 8)
fn stamp(@builtin(global_invocation_id) id: vec3u) {
    let cell = params.origin + id.xy;
    let offset = vec2f(id.xy) - params.centre;
    let q = dot(offset, offset) / (params.reach * params.reach);
    let pond = textureLoad(ponds, min(cell, textureDimensions(ponds) - 1u), 0).x;
    if any(id.xy >= params.extent) || q >= 1.0 || pond != params.pond {
        return;
    }
    let square = (1.0 - q) * (1.0 - q);
    let rise = params.depth * square * square * (params.rim * q - 1.0);
    textureStore(heights, cell, textureLoad(heights, cell) + rise);
    textureStore(previous, cell, textureLoad(previous, cell) + rise);
}
