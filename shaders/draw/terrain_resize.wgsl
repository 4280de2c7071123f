// Resizes a grid for drawing: a smooth spline where it grows, an average where it shrinks. No data
// is left out, and stays no data.
// include shared/land
// include shared/screen

// An average takes at most this many cells along each axis.
const MOST_TAPS = 8.0;

@group(0) @binding(0) var source: texture_2d<f32>;
// The size of the target.
@group(0) @binding(1) var<uniform> size: vec2f;

// How far each of three cells in a row lies above `own`. No data is level with it.
fn rises(columns: vec3i, row: i32, own: f32) -> vec3f {
    let values = vec3f(textureLoad(source, vec2i(columns.x, row), 0).x, textureLoad(source, vec2i(columns.y, row), 0).x, textureLoad(source, vec2i(columns.z, row), 0).x);
    return select(vec3f(0.0), values - own, vec3(is_known(values.x), is_known(values.y), is_known(values.z)));
}

fn weights(t: f32) -> vec3f {
    return vec3f(0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t);
}

// A quadratic B-spline through the nine nearest cells. On Mesa, loops would slow it.
fn spline(centre: vec2f, last: vec2i) -> f32 {
    let nearest = vec2i(centre);
    let own = textureLoad(source, nearest, 0).x;
    let before = max(nearest - 1, vec2i(0));
    let after = min(nearest + 1, last);
    let columns = vec3i(before.x, nearest.x, after.x);
    let rows = mat3x3f(rises(columns, before.y, own), rises(columns, nearest.y, own), rises(columns, after.y, own));
    let change = dot(weights(fract(centre.x)), rows * weights(fract(centre.y)));
    return select(VOID, own + change, is_known(own));
}

fn average(corner: vec2f, span: vec2f, last: vec2i) -> f32 {
    let taps = min(ceil(span), vec2f(MOST_TAPS));
    var sum = 0.0;
    var count = 0.0;
    for (var y = 0.5; y < taps.y; y += 1.0) {
        for (var x = 0.5; x < taps.x; x += 1.0) {
            let value = textureLoad(source, min(vec2i(corner + vec2f(x, y) * span / taps), last), 0).x;
            sum += select(0.0, value, is_known(value));
            count += f32(is_known(value));
        }
    }
    return select(VOID, sum / max(count, 1.0), count > 0.0);
}

@fragment
fn resize(pixel: Pixel) -> @location(0) vec4u {
    let span = vec2f(textureDimensions(source)) / size;
    let last = vec2i(textureDimensions(source)) - 1;
    // Up to this much shrinking, the spline is smoother than an average of whole cells.
    if all(span < vec2f(2.5)) {
        return vec4u(bitcast<u32>(spline(pixel.position.xy * span, last)));
    }
    return vec4u(bitcast<u32>(average(floor(pixel.position.xy) * span, span, last)));
}
