// Adds amounts to a list of cells, each listed once. Its twin is `heap` in `server/compute/cpu/land.rs`.
// include shared/land

struct Heap {
    column: u32,
    row: u32,
    amount: f32,
}

@group(0) @binding(0) var<storage> heaps: array<Heap>;
@group(0) @binding(1) var values: texture_storage_2d<r32float, read_write>;
@group(0) @binding(2) var<uniform> count: u32;

@compute @workgroup_size(8, 8)
fn heap(@builtin(global_invocation_id) id: vec3u) {
    let index = 8u * id.x + id.y;
    if index >= count {
        return;
    }
    let cell = vec2u(heaps[index].column, heaps[index].row);
    let value = textureLoad(values, cell).x;
    if is_known(value) {
        textureStore(values, cell, vec4f(value + heaps[index].amount));
    }
}
