// The passes at grid size: the surface's shape, and the paths that sunlight takes through it.
// include draw/ripples_common

@group(0) @binding(3) var heights: texture_2d<f32>;
// 0 on and beside land, rising to 1. One texel if there is no land.
@group(0) @binding(4) var depths: texture_2d<f32>;

// How many steps tall a height of 1 is drawn.
const HEIGHT_STEPS = 18.0;
// The steepest slope that is drawn, and the tightest radius of a bend, in steps, and of one that focuses.
const STEEPEST = 0.8;
const TIGHTEST = 8.0;
const TIGHTEST_FOCUS = 17.0;
// How many steps a slope of 1 shifts a ray of sunlight, and how far the sun's slant shifts them all.
const FOCUS_STEPS = 14.0;
const SLANT_STEPS = vec2f(3.0, 5.0);
// This many take the shape of a cell farther in, as a cut-off wave would seem sharply bent.
const BORDER_CELLS = 2;

@fragment
fn measure(pixel: Pixel) -> @location(0) vec4f {
    let last = vec2i(textureDimensions(heights)) - 1;
    let inset = min(vec2i(BORDER_CELLS), last / 2);
    let cell = clamp(vec2i(pixel.position.xy), inset, last - inset);
    let here = height(cell);
    // Differences across two cells: ripples as short as the grid would focus into dotted lines.
    let falling = vec2f(height(cell - 1), height(cell + 1)) - here;
    let rising = vec2f(height(cell + vec2i(-1, 1)), height(cell + vec2i(1, -1))) - here;
    let before = vec2f(height(cell - vec2i(2, 0)), height(cell - vec2i(0, 2))) - here;
    let after = vec2f(height(cell + vec2i(2, 0)), height(cell + vec2i(0, 2))) - here;
    let scale = HEIGHT_STEPS / (4.0 * params.steps_per_cell);
    var slope = scale * (falling.y - falling.x + (rising.y - rising.x) * vec2f(1.0, -1.0));
    var bend = scale / params.steps_per_cell * vec3f(before + after, falling.x + falling.y - rising.x - rising.y);

    // Tall waves are drawn lower. Slope and bend peak in turn along a wave, so together they
    // measure its size evenly, and it keeps its shape.
    let size = dot(slope, slope) / (STEEPEST * STEEPEST) + squared(bend) * (TIGHTEST * TIGHTEST);
    let lowered = depth(vec2i(pixel.position.xy)) * inverseSqrt(1.0 + size);
    slope *= lowered;
    bend *= lowered;
    // Tight ripples focus less, as their lines would be thinner than a pixel.
    let focus = inverseSqrt(1.0 + squared(bend) * (TIGHTEST_FOCUS * TIGHTEST_FOCUS));
    bend *= FOCUS_STEPS * params.caustics * focus;
    return vec4f(slope, bend.x + bend.y + bend.x * bend.y - bend.z * bend.z, focus * focus);
}

// A cubic B-spline through `shape`, from four bilinear samples.
@fragment
fn enlarge(pixel: Pixel) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(shape));
    let at = pixel.uv * size - 0.5;
    let t = fract(at);
    let s = 1.0 - t;
    let late = (4.0 - 6.0 * s * s + 3.0 * s * s * s + t * t * t) / 6.0;
    let first = (floor(at) + 0.5 - s * s * s / (6.0 * (1.0 - late))) / size;
    let second = (floor(at) + 1.5 + t * t * t / (6.0 * late)) / size;
    let above = mix(shape_at(first), shape_at(vec2f(second.x, first.y)), late.x);
    let below = mix(shape_at(vec2f(first.x, second.y)), shape_at(second), late.x);
    // The spline reaches two cells, which is onto land.
    return mix(above, below, late.y) * f32(depth(vec2i(pixel.uv * size)) > 0.0);
}

@fragment
fn trace(pixel: Pixel) -> @location(0) vec4f {
    return optics_at(pixel);
}

// The slope here, and the change in area of the sunlight on the floor. It needs a shape that has been enlarged.
@fragment
fn trace_spread(pixel: Pixel) -> @location(0) vec4f {
    let optics = optics_at(pixel);
    return vec4f(optics.xy, shape_at(pixel.uv + optics.zw).z, 0.0);
}

// The slope here, and the way from here to where the sunlight came in that lights the floor seen
// from here. Following it back draws a whole crest's light into a thin line, as curvature alone would not.
fn optics_at(pixel: Pixel) -> vec4f {
    let slope = textureLoad(shape, vec2u(pixel.position.xy), 0).xy;
    let deep = textureSampleLevel(depths, bilinear, pixel.uv, 0.0).x;
    // With only half of the view's shift, the lines keep a more even width.
    let shift = 0.5 * slope * params.shift_in_scene * params.scene_in_grid;
    let landing = off_the_border(pixel.uv + shift - SLANT_STEPS * params.step_in_grid);
    // Two damped rounds of `entry + deflection(entry) = landing`. Undamped, troughs would overshoot.
    let guess = landing - 0.8 * deflection(landing);
    let entry = off_the_border(mix(guess, landing - deflection(guess), 0.6));
    return vec4f(slope, deep * (entry - pixel.uv));
}

// How far the surface at `place` shifts a ray of sunlight on its way to the floor.
fn deflection(place: vec2f) -> vec2f {
    let there = shape_at(place);
    return there.xy * there.w * (FOCUS_STEPS * params.caustics * params.step_in_grid);
}

// Mirrors a place in from the border cells, whose light would be drawn out in streaks.
fn off_the_border(place: vec2f) -> vec2f {
    let border = min((f32(BORDER_CELLS) + 0.5) * params.steps_per_cell * params.step_in_grid, vec2f(0.5));
    return 2.0 * clamp(place, border, 1.0 - border) - place;
}

// The squared size of a bend, given as xx, yy and xy.
fn squared(bend: vec3f) -> f32 {
    return dot(bend, bend * vec3f(1.0, 1.0, 2.0));
}

fn height(cell: vec2i) -> f32 {
    return textureLoad(heights, clamp(cell, vec2i(0), vec2i(textureDimensions(heights)) - 1), 0).x;
}

fn depth(cell: vec2i) -> f32 {
    return textureLoad(depths, min(cell, vec2i(textureDimensions(depths)) - 1), 0).x;
}
