//! Bounds for loops that are to be vectorised. These are one instruction each, where the standard ones take
//! several. NaN gives the bound.

#[inline(always)]
pub fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

#[inline(always)]
pub fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}

#[inline(always)]
pub fn within(value: f32, least: f32, most: f32) -> f32 {
    at_most(at_least(value, least), most)
}

#[inline(always)]
pub fn saturate(value: f32) -> f32 {
    within(value, 0.0, 1.0)
}

#[inline(always)]
pub fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let share = saturate((value - low) * (1.0 / (high - low)));
    share * share * (3.0 - 2.0 * share)
}

/// The nearest whole number, for a value from 0 to 2²³.
#[inline(always)]
pub fn rounded(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits() & 0x007f_ffff
}
