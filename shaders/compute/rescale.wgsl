// Brings a field to another size or another range. The native twins are in `server/compute/field/rescale.rs`.
// include shared/land

// The least and the greatest value, as bits that are greater the further out the value is.
struct Range {
    low: atomic<u32>,
    high: atomic<u32>,
}

// Cells along a row that one invocation of `find_range` looks at.
const RUN = 64u;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var written: texture_storage_2d<r32float, write>;
@group(0) @binding(2) var<storage, read_write> found: Range;
// A `Range` that is finished.
@group(0) @binding(3) var<storage> range: vec2u;

@compute @workgroup_size(8, 8)
fn stretch(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(written);
    if any(id.xy >= size) {
        return;
    }
    let cells = vec2f(textureDimensions(source));
    let at = clamp((vec2f(id.xy) + 0.5) * (cells / vec2f(size)) - 0.5, vec2f(0.0), cells - 1.0);
    let first = vec2i(at);
    let last = vec2i(ceil(at));
    let values = vec4f(
        textureLoad(source, first, 0).x,
        textureLoad(source, vec2i(last.x, first.y), 0).x,
        textureLoad(source, vec2i(first.x, last.y), 0).x,
        textureLoad(source, last, 0).x,
    );
    let share = fract(at);
    let is_data = values < vec4f(1e37);
    let upper = values.x + share.x * (values.y - values.x);
    var value = upper + share.y * (values.z + share.x * (values.w - values.z) - upper);
    if !all(is_data) {
        let across = vec2f(1.0 - share.x, share.x);
        let weights = select(vec4f(0.0), vec4f(across * (1.0 - share.y), across * share.y), is_data);
        let known = dot(weights, vec4f(1.0));
        value = select(VOID, dot(weights, select(vec4f(0.0), values, is_data)) / known, known >= 0.5);
    }
    textureStore(written, id.xy, vec4f(value));
}

fn ordered(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return select(~bits, bits | 0x80000000u, bits < 0x80000000u);
}

fn unordered(bits: u32) -> f32 {
    return bitcast<f32>(select(bits & 0x7fffffffu, ~bits, bits < 0x80000000u));
}

@compute @workgroup_size(8, 8)
fn find_range(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(source);
    if id.x * RUN >= size.x || id.y >= size.y {
        return;
    }
    var furthest = vec2f(-VOID);
    for (var column = id.x * RUN; column < min((id.x + 1u) * RUN, size.x); column++) {
        furthest = max(furthest, vec2f(-1.0, 1.0) * textureLoad(source, vec2u(column, id.y), 0).x);
    }
    atomicMax(&found.low, ordered(furthest.x));
    atomicMax(&found.high, ordered(furthest.y));
}

@compute @workgroup_size(8, 8)
fn normalize_range(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(written)) {
        let low = -unordered(range.x);
        let high = unordered(range.y);
        let share = (textureLoad(source, id.xy, 0).x - low) / (high - low);
        textureStore(written, id.xy, vec4f(select(0.0, 2.0 * share - 1.0, high > low)));
    }
}
