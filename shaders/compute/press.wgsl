// Pressure on a wave surface. `server/compute/kernels/press.rs` gives the formula, and `press` in
// `server/compute/cpu/surface.rs` is the native twin.

@group(0) @binding(0) var<uniform> pull: f32;
@group(0) @binding(1) var pushes: texture_2d<f32>;
@group(0) @binding(2) var heights: texture_storage_2d<r32float, read_write>;

@compute @workgroup_size(8, 8)
fn press(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(pushes)) {
        textureStore(heights, id.xy, textureLoad(heights, id.xy) + pull * textureLoad(pushes, id.xy, 0).x);
    }
}
