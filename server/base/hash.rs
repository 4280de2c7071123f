//! The integer hash behind all randomness in kernels. Its twin is `shaders/shared/hash.wgsl`.

/// The PCG output permutation (RXS-M-XS) of one linear congruential step.
#[inline(always)]
pub fn hash(value: u32) -> u32 {
    let state = value.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
    (word >> 22) ^ word
}

#[inline(always)]
pub fn hash2(a: u32, b: u32) -> u32 {
    hash(a.wrapping_add(hash(b)))
}

/// A hash's top 24 bits as a number from 0 up to, but not including, 1.
#[inline(always)]
pub fn unit(hash: u32) -> f32 {
    (hash >> 8) as f32 / 16_777_216.0
}

/// CRC-32, which is the same in every build and so can be saved.
pub fn checksum(bytes: &[u8]) -> u32 {
    let mut checksum = flate2::Crc::new();
    checksum.update(bytes);
    checksum.sum()
}
