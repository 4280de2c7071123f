// The passes at grid size: the surface's shape, then the light that it focuses and reflects.
// include draw/ripples_common

@group(0) @binding(2) var heights: texture_2d<f32>;
@group(0) @binding(3) var depths: texture_2d<f32>;
// Slope in xy. In z, the change in area of a beam of sunlight on its way to the floor: −1 at a focus.
@group(0) @binding(4) var coarse: texture_2d<f32>;
@group(0) @binding(5) var shape: texture_2d<f32>;

// How many steps tall a height of 1 is drawn.
const HEIGHT_STEPS = 10.0;
// The steepest slope that is drawn, and the tightest radius of a bend, in steps.
const STEEPEST = 0.8;
const TIGHTEST = 7.0;
// How many steps a slope of 1 shifts a ray of sunlight, and how far the sun's slant shifts them all.
const FOCUS_STEPS = 16.0;
const SLANT_STEPS = vec2f(4.0, 7.0);
// The direction to the eye, which leans toward the bottom of the picture.
const EYE = vec3f(0.0, 0.64, 0.768);

@fragment
fn measure(pixel: Pixel) -> @location(0) vec4f {
    let cell = vec2i(pixel.position.xy);
    let here = height(cell);
    let before = vec2f(height(cell - vec2i(1, 0)), height(cell - vec2i(0, 1))) - here;
    let after = vec2f(height(cell + vec2i(1, 0)), height(cell + vec2i(0, 1))) - here;
    let diagonal = (height(cell - 1) - here) + (height(cell + 1) - here);
    let per_step = 1.0 / params.steps_per_cell;
    let second = before + after;
    var slope = (after - before) * (0.5 * HEIGHT_STEPS * per_step);
    var bend = vec3f(second, 0.5 * (diagonal - second.x - second.y)) * (HEIGHT_STEPS * per_step * per_step);

    // Tall waves are drawn lower. Slope and bend peak in turn along a wave, so together they
    // measure its size evenly, and it keeps its shape.
    let size = dot(slope, slope) / (STEEPEST * STEEPEST) + dot(bend, bend * vec3f(1.0, 1.0, 2.0)) * (TIGHTEST * TIGHTEST);
    let lowered = inverseSqrt(1.0 + size);
    slope *= lowered;
    bend *= lowered * FOCUS_STEPS * params.caustics;
    return vec4f(slope, bend.x + bend.y + bend.x * bend.y - bend.z * bend.z, 0.0);
}

// A cubic B-spline through `coarse`, from four bilinear samples.
@fragment
fn enlarge(pixel: Pixel) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(coarse));
    let at = pixel.uv * size - 0.5;
    let t = fract(at);
    let s = 1.0 - t;
    let late = (4.0 - 6.0 * s * s + 3.0 * s * s * s + t * t * t) / 6.0;
    let first = (floor(at) + 0.5 - s * s * s / (6.0 * (1.0 - late))) / size;
    let second = (floor(at) + 1.5 + t * t * t / (6.0 * late)) / size;
    let above = mix(coarse_at(first.x, first.y), coarse_at(second.x, first.y), late.x);
    let below = mix(coarse_at(first.x, second.y), coarse_at(second.x, second.y), late.x);
    return mix(above, below, late.y);
}

// The slope, the change in area of the sunlight that lands where this point looks, and the sky's share.
@fragment
fn illuminate(pixel: Pixel) -> @location(0) vec4f {
    let depth = textureSampleLevel(depths, bilinear, pixel.uv, 0.0).x;
    let slope = depth * textureLoad(shape, vec2u(pixel.position.xy), 0).xy;

    // Follows the sunlight back from the floor to where it came in. That draws the light of a
    // whole crest together into a thin line, as curvature alone would not.
    let landing = pixel.uv + refracted(slope) - depth * SLANT_STEPS * params.step_in_grid;
    let reach = depth * FOCUS_STEPS * params.caustics * params.step_in_grid;
    var entry = landing - 0.8 * reach * shape_at(landing).xy;
    entry = mix(entry, landing - reach * shape_at(entry).xy, 0.6);
    return vec4f(slope, depth * shape_at(entry).z, params.reflection * sky(slope));
}

// How much more sky this slope mirrors than flat water does.
fn sky(slope: vec2f) -> f32 {
    let normal = vec3f(-slope, 1.0) * inverseSqrt(1.0 + dot(slope, slope));
    let facing = max(dot(normal, EYE), 0.0);
    let ray = 2.0 * facing * normal - EYE;
    // The sky is brighter than a sunlit floor, and most of all in a bank of cloud low on the left.
    let cloud = smoothstep(0.05, 0.3, (EYE.z - ray.z) - 0.35 * ray.x);
    let extra = fresnel(facing) * (2.0 + 3.0 * cloud) - fresnel(EYE.z) * 2.0;
    return select(extra, 0.0, all(slope == vec2f(0.0)));
}

// The share of light that water reflects, by Schlick's approximation.
fn fresnel(cosine: f32) -> f32 {
    let square = (1.0 - cosine) * (1.0 - cosine);
    return 0.02 + 0.98 * square * square * (1.0 - cosine);
}

fn height(cell: vec2i) -> f32 {
    return textureLoad(heights, clamp(cell, vec2i(0), vec2i(textureDimensions(heights)) - 1), 0).x;
}

fn coarse_at(u: f32, v: f32) -> vec4f {
    return textureSampleLevel(coarse, bilinear, vec2f(u, v), 0.0);
}

fn shape_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(shape, bilinear, uv, 0.0);
}
