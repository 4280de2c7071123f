// The integer hash behind all randomness. Its twin is `server/base/hash.rs`.

fn hash(value: u32) -> u32 {
    let state = value * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn hash2(a: u32, b: u32) -> u32 {
    return hash(a + hash(b));
}

// A hash's top 24 bits as a number from 0 up to, but not including, 1.
fn unit(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}
