// Holds or pushes the cells of the margin that carry on from some nodes of the border.
// `drive` in `server/compute/cpu/margin.rs` is the native twin.
// include shared/margin

struct MarginDriveParams {
    size: vec2i,
    // The node that the first of `values` is for.
    origin: vec2i,
    nodes: u32,
    first_drive: u32,
    has_values: u32,
}

struct Span {
    first: vec2i,
    length: u32,
    drive: u32,
}

struct Drive {
    keep: f32,
    add: f32,
}

const GREATEST = 1e12f;
const FURTHEST = 1e15;

@group(0) @binding(0) var<uniform> params: MarginDriveParams;
@group(0) @binding(1) var<storage> spans: array<Span>;
@group(0) @binding(2) var<storage> drives: array<Drive>;
@group(0) @binding(3) var values: texture_2d<f32>;
@group(0) @binding(4) var<storage, read_write> margin: array<MarginCell>;

@compute @workgroup_size(64)
fn drive(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.nodes {
        return;
    }
    let node = spans[id.x].first;
    let driven = drives[params.first_drive + spans[id.x].drive];
    var value = 1.0;
    if params.has_values != 0u {
        value = textureLoad(values, node - params.origin, 0).x;
    }
    // The bits of NaN are above those of any number.
    if (bitcast<u32>(value) & 0x7fffffffu) > bitcast<u32>(GREATEST) {
        return;
    }
    let depths = margin_depths(params.size);
    let first = node - depths * vec2i(node == vec2i(0));
    let last = node + depths * vec2i(node == params.size - 1);
    for (var row = first.y; row <= last.y; row++) {
        for (var column = first.x; column <= last.x; column++) {
            if column != node.x || row != node.y {
                let index = margin_index(vec2i(column, row), params.size);
                margin[index].height = clamp(driven.keep * margin[index].height + driven.add * value, -FURTHEST, FURTHEST);
            }
        }
    }
}
