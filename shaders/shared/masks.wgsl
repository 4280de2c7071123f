// What every erosion heeds: `protect`, `hardness`, and a map that repeats. The twin is `server/compute/cpu/masks.rs`.

const HARDEST = 0.9;

// Each is a single texel of 0 where it was never written.
@group(0) @binding(20) var protect: texture_2d<f32>;
@group(0) @binding(21) var hardness: texture_2d<f32>;
@group(0) @binding(22) var<uniform> wraps: u32;

// The cell of the map that stands for one that may be off it.
fn wrapped(cell: vec2i, size: vec2u) -> vec2i {
    let laps = vec2i(floor((vec2f(cell) + 0.5) / vec2f(size)));
    return cell - i32(wraps) * laps * vec2i(size);
}

// The share of any change that is made to a cell, and how fast it is cut.
fn leeway(cell: vec2i) -> vec2f {
    let masks = vec2f(
        textureLoad(protect, min(vec2u(cell), textureDimensions(protect) - 1u), 0).x,
        textureLoad(hardness, min(vec2u(cell), textureDimensions(hardness) - 1u), 0).x,
    );
    return 1.0 - masks * vec2f(1.0, HARDEST);
}

// The share of a slide between a cell and another that lies `rise` higher. It is the same for both.
fn shared_leeway(here: vec2f, other: vec2i, rise: f32) -> f32 {
    let there = leeway(other);
    return min(here.x, there.x) * select(here.y, there.y, rise > 0.0);
}
