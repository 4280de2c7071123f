// Holds or pushes spans of nodes. `server/compute/kernels/drive.rs` is the native twin.

struct DriveParams {
    spans: u32,
    across: u32,
    first_drive: u32,
}

struct Span {
    first: vec2u,
    length: u32,
    drive: u32,
}

struct Drive {
    keep: f32,
    add: f32,
}

const FURTHEST = 1e15;

@group(0) @binding(0) var<uniform> params: DriveParams;
@group(0) @binding(1) var<storage> spans: array<Span>;
@group(0) @binding(2) var<storage> drives: array<Drive>;
@group(0) @binding(3) var heights: texture_storage_2d<r32float, read_write>;

@compute @workgroup_size(8, 8)
fn drive(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * params.across + id.x;
    if id.x >= params.across || index >= params.spans {
        return;
    }
    let span = spans[index];
    let driven = drives[params.first_drive + span.drive];
    for (var along = 0u; along < span.length; along++) {
        let cell = span.first + vec2u(along, 0u);
        let height = driven.keep * textureLoad(heights, cell).x + driven.add;
        textureStore(heights, cell, vec4f(clamp(height, -FURTHEST, FURTHEST)));
    }
}
