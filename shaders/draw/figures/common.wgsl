// What the pictures of things share: their tile of an atlas, and shapes to paint with.
// include shared/value_noise
// include shared/square

struct TileParams {
    // Its left, top, width and height, as shares of the atlas's.
    place: vec4f,
    // Its half width and half height. The longer is 1.
    shape: vec2f,
    // How wide an edge is, in the same units.
    blur: f32,
    variant: u32,
}

struct Point {
    @builtin(position) position: vec4f,
    // From the middle, with y down.
    @location(0) at: vec2f,
}

const PI = 3.14159265;

@group(0) @binding(0) var<uniform> tile: TileParams;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Point {
    let unit = square(index);
    let uv = tile.place.xy + unit * tile.place.zw;
    return Point(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), (2.0 * unit - 1.0) * tile.shape);
}

// How much of a texel lies inside a shape that is this far away.
fn inside(distance: f32) -> f32 {
    return saturate(0.5 - distance / tile.blur);
}

// The same for a line of this half width, which fades where it is thinner than a texel.
fn stroke(distance: f32, half_width: f32) -> f32 {
    return inside(abs(distance) - half_width) - inside(abs(distance) + half_width);
}

// Paints over a premultiplied colour.
fn painted(below: vec4f, color: vec3f, cover: f32) -> vec4f {
    return mix(below, vec4f(saturate(color), 1.0), saturate(cover));
}

fn to_segment(at: vec2f, start: vec2f, end: vec2f) -> f32 {
    let way = end - start;
    return length(at - start - way * saturate(dot(at - start, way) / dot(way, way)));
}

fn rotated(at: vec2f, radians: f32) -> vec2f {
    return turned(at, vec2f(cos(radians), sin(radians)));
}

// `at` as seen from the nearest of so many spokes, which then lies along x.
fn on_spoke(at: vec2f, spokes: f32) -> vec2f {
    let wedge = 2.0 * PI / spokes;
    return rotated(at, -wedge * round(atan2(at.y, at.x + 1e-9) / wedge));
}

fn by_variant(first: vec3f, second: vec3f, third: vec3f, fourth: vec3f) -> vec3f {
    return select(select(first, second, tile.variant == 1u), select(third, fourth, tile.variant == 3u), tile.variant > 1u);
}
