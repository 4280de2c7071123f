// A sprite's motion, in a field of them. `server/compute/kernels/drift.rs` is the twin, and explains each value.

struct Body {
    place: vec2f,
    velocity: vec2f,
    angle: f32,
    spin: f32,
    turns: f32,
    stroke: f32,
    pressed: vec2f,
    tilt: vec2f,
}

const BODIES_ACROSS = 64u;

fn texel_of_body(index: u32, value: u32) -> vec2u {
    return vec2u(12u * (index % BODIES_ACROSS) + value, index / BODIES_ACROSS);
}

fn pair_of_body(bodies: texture_2d<f32>, index: u32, pair: u32) -> vec2f {
    let texel = texel_of_body(index, 2u * pair);
    return vec2f(textureLoad(bodies, texel, 0).x, textureLoad(bodies, texel + vec2u(1u, 0u), 0).x);
}

fn body_at(bodies: texture_2d<f32>, index: u32) -> Body {
    let turning = pair_of_body(bodies, index, 2u);
    let counts = pair_of_body(bodies, index, 3u);
    return Body(
        pair_of_body(bodies, index, 0u),
        pair_of_body(bodies, index, 1u),
        turning.x,
        turning.y,
        counts.x,
        counts.y,
        pair_of_body(bodies, index, 4u),
        pair_of_body(bodies, index, 5u),
    );
}
