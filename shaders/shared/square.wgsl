// The corners of two triangles that make a square from 0 to 1. They repeat after every six.

fn square(index: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(index % 6u)) & vec2u(1u));
}
