// What compiled formulas are made of. `server/compute/gpu/formula/wgsl.rs` adds their entry points, and
// `server/compute/cpu/formula/` is the native twin.
//
// WGSL leaves much undefined that Luau does not, so those cases are spelled out.
// include shared/gradient_noise
// include shared/land

struct Run {
    size: vec2i,
    // Where the first cell is in the inputs.
    origin: vec2i,
    first_row: i32,
    seed: u32,
    chance: u32,
    first_bit: u32,
    // WGSL cannot write one.
    nan: f32,
}

struct Overflow {
    so_far: atomic<u32>,
    stopped_by: u32,
    stopped_at: vec2u,
}

const WRAP = 0;
const FIXED = 1;
// Replaced with the plan's.
const BEYOND = WRAP;

const GREATEST = 1e12f;
const LEAST = 1e-30;
const NOISE_GAIN = 1.3;
const NOISE_EXTENT = 4e6;
const PI = 3.14159265359;

@group(0) @binding(0) var<uniform> run: Run;
@group(0) @binding(1) var<storage, read_write> overflow: Overflow;
// The bits of an f64.
@group(0) @binding(2) var<uniform> time: vec2u;

@compute @workgroup_size(1)
fn stop_if_overflowed() {
    if overflow.stopped_by == 0u {
        overflow.stopped_by = atomicLoad(&overflow.so_far);
        overflow.stopped_at = time;
    }
}

// A compiler may assume that there is no NaN, but not of bits.
fn size_bits(value: f32) -> u32 {
    return bitcast<u32>(value) & 0x7fffffffu;
}

fn is_nan(value: f32) -> bool {
    return size_bits(value) > 0x7f800000u;
}

fn settled(value: f32, output: u32) -> f32 {
    if size_bits(value) > size_bits(GREATEST) {
        atomicOr(&overflow.so_far, 1u << (run.first_bit + output));
        return select(select(GREATEST, -GREATEST, value < 0.0), 0.0, is_nan(value));
    }
    return select(value, 0.0, abs(value) < LEAST);
}

fn advanced(old: f32, value: f32, output: u32) -> f32 {
    if overflow.stopped_by != 0u {
        return old;
    }
    return settled(value, output);
}

fn own(plane: texture_2d<f32>, cell: vec2i) -> f32 {
    return textureLoad(plane, cell + run.origin, 0).x;
}

fn near(plane: texture_2d<f32>, cell: vec2i) -> f32 {
    if BEYOND == WRAP {
        // Mesa divides whole numbers one lane at a time.
        let laps = vec2i(floor((vec2f(cell) + 0.5) / vec2f(run.size)));
        return textureLoad(plane, cell - laps * run.size, 0).x;
    }
    let nearest = clamp(cell, vec2i(0), run.size - 1);
    return select(textureLoad(plane, nearest, 0).x, 0.0, BEYOND == FIXED && any(nearest != cell));
}

fn unmarked(value: f32) -> f32 {
    return select(value, run.nan, value == VOID);
}

fn laplace(left: f32, right: f32, above: f32, below: f32, here: f32) -> f32 {
    return (left + right) + (above + below) - 4.0 * here;
}

fn random(cell: vec2i, number: u32) -> f32 {
    return unit(hash(hash(u32(cell.y * run.size.x + cell.x)) ^ hash2(number, run.chance)));
}

fn noise(x: f32, y: f32) -> f32 {
    let value = gradient_noise(clamp(vec2f(x, y), vec2f(-NOISE_EXTENT), vec2f(NOISE_EXTENT)), run.seed);
    return select(NOISE_GAIN * value, run.nan, is_nan(x) || is_nan(y));
}

fn choose(condition: f32, where_true: f32, otherwise: f32) -> f32 {
    return select(where_true, otherwise, condition == 0.0);
}

fn equal(a: f32, b: f32) -> f32 {
    return f32(a == b && !is_nan(a));
}

fn lesser(a: f32, b: f32) -> f32 {
    return select(min(a, b), a, is_nan(a) || is_nan(b));
}

fn greater(a: f32, b: f32) -> f32 {
    return select(max(a, b), a, is_nan(a) || is_nan(b));
}

// A quotient may come out just short of the whole number that it is.
fn floor_divide(a: f32, b: f32) -> f32 {
    let times = floor(a / b);
    return select(times, times + 1.0, (times + 1.0) * b == a);
}

fn root(value: f32) -> f32 {
    return select(sqrt(value), run.nan, value < 0.0);
}

fn logarithm(value: f32) -> f32 {
    return select(select(log(value), -1.0 / abs(value), value == 0.0), run.nan, value < 0.0 || is_nan(value));
}

fn exp_minus_one(x: f32) -> f32 {
    let series = 0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0 + x / 5040.0))));
    return select(exp(x) - 1.0, x + x * x * series, abs(x) < 0.35);
}

fn power(base: f32, exponent: f32) -> f32 {
    let of_zero = select(1.0 / abs(base), 0.0, exponent > 0.0);
    let size = select(exp2(exponent * log2(abs(base))), of_zero, base == 0.0);
    let signed = select(run.nan, select(-size, size, fract(0.5 * exponent) == 0.0), floor(exponent) == exponent);
    let value = select(select(size, signed, base < 0.0), run.nan, is_nan(base) || is_nan(exponent));
    return select(value, 1.0, exponent == 0.0);
}

// WGSL promises the accuracy of `sin` and `cos` only from −π to π. The first parts of the turn are so
// short that their products are exact.
fn within_a_turn(angle: f32) -> f32 {
    let turns = round(angle / (2.0 * PI));
    return fma(turns, -1.2556659e-6, fma(turns, -1.9340515e-3, fma(turns, -6.28125, angle)));
}

fn sine(angle: f32) -> f32 {
    return select(sin(within_a_turn(angle)), run.nan, size_bits(angle) >= 0x7f800000u);
}

fn cosine(angle: f32) -> f32 {
    return select(cos(within_a_turn(angle)), run.nan, size_bits(angle) >= 0x7f800000u);
}

// `atan2`, which WGSL allows to be far off, and to be anything on the axes.
fn bearing(y: f32, x: f32) -> f32 {
    let low = min(abs(x), abs(y));
    let ratio = select(low / max(abs(x), abs(y)), 0.0, low == 0.0);
    let is_far = ratio > 0.41421356;
    let slope = select(ratio, (ratio - 1.0) / (ratio + 1.0), is_far);
    let square = slope * slope;
    let series = ((0.080537446 * square - 0.13877685) * square + 0.19977711) * square - 0.3333295;
    var angle = slope + slope * square * series + select(0.0, PI / 4.0, is_far);
    angle = select(angle, PI / 2.0 - angle, abs(y) > abs(x));
    angle = select(angle, PI - angle, bitcast<i32>(x) < 0);
    return select(select(angle, -angle, bitcast<i32>(y) < 0), run.nan, is_nan(x) || is_nan(y));
}
