// Smooth noise for generated pictures.
// include shared/hash

fn cell_hash(cell: vec2f, seed: u32) -> u32 {
    let whole = bitcast<vec2u>(vec2i(cell));
    return hash(whole.x * 0x9e3779b1u + whole.y * 0x85ebca77u + seed * 0xc2b2ae3du);
}

// Four numbers from 0 to 1.
fn quarters(bits: u32) -> vec4f {
    return vec4f((vec4u(bits) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
}

// Four independent channels of smooth noise from −1 to 1, with one feature to a unit.
fn noise(at: vec2f, seed: u32) -> vec4f {
    let cell = floor(at);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let above = mix(quarters(cell_hash(cell, seed)), quarters(cell_hash(cell + vec2f(1.0, 0.0), seed)), t.x);
    let below = mix(quarters(cell_hash(cell + vec2f(0.0, 1.0), seed)), quarters(cell_hash(cell + 1.0, seed)), t.x);
    return 2.0 * mix(above, below, t.y) - 1.0;
}

// `at` turned by the angle of the unit vector `heading`.
fn turned(at: vec2f, heading: vec2f) -> vec2f {
    return vec2f(heading.x * at.x - heading.y * at.y, heading.y * at.x + heading.x * at.y);
}
