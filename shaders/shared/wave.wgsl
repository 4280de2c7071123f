// One substep of the wave kernel, for four cells of a column. `server/compute/kernels/wave.rs` gives the
// formula, and `server/compute/cpu/wave.rs` is the native twin.
// include shared/wave_params

// The host sets these for each surface, which spares most surfaces half of the registers.
const EDGES = FIXED;
const HAS_GROUND = true;
const HAS_KEEPS = true;

// The cells, with their own coefficients. `pull` is negative on land.
struct Quad {
    height: vec4f,
    before: vec4f,
    pull: vec4f,
    keep: vec4f,
    anchor: vec4f,
}

@group(0) @binding(0) var<uniform> params: WaveParams;
@group(0) @binding(1) var<uniform> depth: u32;
@group(0) @binding(2) var heights: texture_2d<f32>;
@group(0) @binding(3) var previous: texture_2d<f32>;
@group(0) @binding(4) var ground: texture_2d<f32>;
@group(0) @binding(5) var keeps: texture_2d<f32>;
@group(0) @binding(6) var next_heights: texture_storage_2d<r32float, write>;
@group(0) @binding(7) var next_previous: texture_storage_2d<r32float, write>;

fn four(values: texture_2d<f32>, column: i32, rows: vec4i) -> vec4f {
    return vec4f(
        textureLoad(values, vec2i(column, rows.x), 0).x,
        textureLoad(values, vec2i(column, rows.y), 0).x,
        textureLoad(values, vec2i(column, rows.z), 0).x,
        textureLoad(values, vec2i(column, rows.w), 0).x,
    );
}

fn quad_at(column: i32, rows: vec4i) -> Quad {
    var quad = Quad(four(heights, column, rows), four(previous, column, rows), vec4f(params.pull), vec4f(params.keep), vec4f(params.anchor));
    if HAS_GROUND {
        let factor = four(ground, column, rows);
        quad.pull = select(quad.pull * factor, vec4f(-1.0), factor < vec4f(0.0));
    }
    if HAS_KEEPS {
        let kept = four(keeps, column, rows);
        quad.keep *= kept;
        quad.anchor *= kept;
    }
    return quad;
}

// Every product is fused by hand, so that a compiler has no choice to make differently in two places.
fn bend_of(height: vec4f, across: vec4f, above: vec4f, below: vec4f) -> vec4f {
    return fma(height, vec4f(-4.0), across + (above + below));
}

fn move_on(quad: ptr<function, Quad>, bend: vec4f) {
    let height = quad.height;
    var next = height + fma(quad.pull, bend, fma(quad.keep, height - quad.before, -quad.anchor * height));
    if HAS_GROUND || EDGES == FIXED {
        next = select(next, vec4f(0.0), quad.pull < vec4f(0.0));
    }
    quad.before = height;
    quad.height = select(vec4f(0.0), clamp(next, vec4f(-HIGHEST), vec4f(HIGHEST)), abs(next) >= vec4f(FLUSH_BELOW));
}
