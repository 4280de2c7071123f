// What every field can do on the device. The native twins are in `server/compute/field/`.
// include shared/land

@group(0) @binding(0) var<uniform> value: f32;
// A `Combination`.
@group(0) @binding(1) var<uniform> how: u32;
@group(0) @binding(2) var<uniform> count: u32;
@group(0) @binding(3) var source: texture_2d<f32>;
@group(0) @binding(4) var other: texture_2d<f32>;
@group(0) @binding(5) var written: texture_storage_2d<r32float, write>;
@group(0) @binding(6) var<storage> cells: array<vec2u>;
@group(0) @binding(7) var<storage, read_write> gathered: array<f32>;
// The first value to cut, how many, and the number of regions.
@group(0) @binding(8) var<uniform> span: vec4u;
@group(0) @binding(9) var<storage> regions: array<Region>;

struct Region {
    // The index of its first value, when those of all regions are put end to end.
    first: u32,
    columns: u32,
    stride: u32,
    left: u32,
    top: u32,
}

@compute @workgroup_size(8, 8)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(written)) {
        textureStore(written, id.xy, vec4f(value));
    }
}

@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let index = 8u * id.x + id.y;
    if index < count {
        gathered[index] = textureLoad(source, cells[index], 0).x;
    }
}

@compute @workgroup_size(8, 8)
fn cut(@builtin(global_invocation_id) id: vec3u) {
    let index = 8u * id.x + id.y;
    if index >= span.y {
        return;
    }
    var low = 0u;
    for (var high = span.z; high - low > 1u;) {
        let middle = (low + high) / 2u;
        if regions[middle].first <= span.x + index {
            low = middle;
        } else {
            high = middle;
        }
    }
    let region = regions[low];
    let within = span.x + index - region.first;
    let cell = vec2u(region.left, region.top) + region.stride * vec2u(within % region.columns, within / region.columns);
    gathered[index] = textureLoad(source, cell, 0).x;
}

@compute @workgroup_size(8, 8)
fn combine(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(written)) {
        let first = textureLoad(source, id.xy, 0).x;
        let second = textureLoad(other, id.xy, 0).x;
        let choices = vec4f(first, first - second, max(second - first, 0.0), max(first - second, 0.0));
        textureStore(written, id.xy, vec4f(select(VOID, choices[how], is_known(second))));
    }
}
