// Adds a formula's values to spans of nodes. `server/compute/cpu/patch.rs` is the native twin.

struct PatchParams {
    // The node that the first of `values` is for.
    origin: vec2u,
    spans: u32,
    // Spans per row of workgroups.
    across: u32,
}

struct Span {
    first: vec2u,
    length: u32,
    gain: u32,
}

const GREATEST = 1e12f;
const FURTHEST = 1e15;

@group(0) @binding(0) var<uniform> params: PatchParams;
@group(0) @binding(1) var<storage> spans: array<Span>;
@group(0) @binding(2) var<storage> gains: array<f32>;
@group(0) @binding(3) var values: texture_2d<f32>;
@group(0) @binding(4) var heights: texture_storage_2d<r32float, read_write>;
// Whoever writes it writes 1, so the order does not matter.
@group(0) @binding(5) var<storage, read_write> faults: u32;

// A workgroup is as long as the longest span.
@compute @workgroup_size(64)
fn apply(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) along: u32) {
    let index = group.y * params.across + group.x;
    if index >= params.spans || along >= spans[index].length {
        return;
    }
    let span = spans[index];
    let cell = span.first + vec2u(along, 0u);
    let value = textureLoad(values, cell - params.origin, 0).x;
    // The bits of NaN are above those of any number.
    if (bitcast<u32>(value) & 0x7fffffffu) > bitcast<u32>(GREATEST) {
        faults = 1u;
        return;
    }
    let height = textureLoad(heights, cell).x + gains[span.gain] * value;
    textureStore(heights, cell, vec4f(clamp(height, -FURTHEST, FURTHEST)));
}
