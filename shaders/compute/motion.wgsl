// Finds whether a surface moves. The native twin is `has_moved` in `server/compute/cpu/surface.rs`.

@group(0) @binding(0) var<uniform> tolerance: f32;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var previous: texture_2d<f32>;
// Whoever writes it writes 1, so the order does not matter.
@group(0) @binding(3) var<storage, read_write> found: u32;

@compute @workgroup_size(8, 8)
fn find_motion(@builtin(global_invocation_id) id: vec3u) {
    if found == 0u && all(id.xy < textureDimensions(heights)) {
        if abs(textureLoad(heights, id.xy, 0).x - textureLoad(previous, id.xy, 0).x) > tolerance {
            found = 1u;
        }
    }
}
