//! `protect` and `hardness`, as the native kernels read them. The twin is `shaders/shared/masks.wgsl`.

use fearless_simd::prelude::*;

use super::cells::At;
use crate::compute::Field;
use crate::compute::kernels::land::HARDEST;

/// What holds erosion back. A kernel is compiled once for [`Masks`] and once for [`Unmasked`].
pub trait Resistance: Copy + Sync {
    /// The share of any change that is made, and how fast the cells are cut.
    fn leeway<S: Simd>(self, at: At<S>) -> [S::f32s; 2];

    /// The share of a slide between these cells and others that lie `rise` higher. It is the same for both.
    fn slide<S: Simd>(self, at: At<S>, offset: [isize; 2], rise: S::f32s) -> S::f32s;
}

#[derive(Clone, Copy)]
pub struct Unmasked;

#[derive(Clone, Copy)]
pub struct Masks<'a> {
    pub protect: Mask<'a>,
    pub hardness: Mask<'a>,
}

/// One that is 0 everywhere has the other's values and no weight, so that kernels need not ask.
#[derive(Clone, Copy)]
pub struct Mask<'a> {
    pub values: &'a [f32],
    weight: f32,
}

impl<'a> Masks<'a> {
    /// `None` while both are 0 everywhere.
    pub fn of(protect: &'a Field, hardness: &'a Field) -> Option<Self> {
        let [protect, hardness] = [(protect, 1.0), (hardness, HARDEST)].map(|(mask, weight)| {
            mask.even().is_none().then(|| Mask { values: &mask.grid().values, weight })
        });
        let unset = Mask { weight: 0.0, ..protect.or(hardness)? };
        Some(Self { protect: protect.unwrap_or(unset), hardness: hardness.unwrap_or(unset) })
    }

    #[inline(always)]
    fn load<S: Simd>(self, at: At<S>, offset: [isize; 2]) -> [S::f32s; 2] {
        [at.load(self.protect.values, offset, 0.0), at.load(self.hardness.values, offset, 0.0)]
    }

    #[inline(always)]
    fn shares<S: Simd>(self, at: At<S>, [protect, hardness]: [S::f32s; 2]) -> [S::f32s; 2] {
        [at.splat(1.0) - protect * self.protect.weight, at.splat(1.0) - hardness * self.hardness.weight]
    }
}

impl Mask<'_> {
    /// The share of a cut that is made where the mask has this value.
    #[inline(always)]
    pub fn share(self, value: f32) -> f32 {
        1.0 - value * self.weight
    }
}

impl Resistance for Masks<'_> {
    #[inline(always)]
    fn leeway<S: Simd>(self, at: At<S>) -> [S::f32s; 2] {
        self.shares(at, self.load(at, [0, 0]))
    }

    #[inline(always)]
    fn slide<S: Simd>(self, at: At<S>, offset: [isize; 2], rise: S::f32s) -> S::f32s {
        let (here, there) = (self.load(at, [0, 0]), self.load(at, offset));
        let upper = rise.simd_gt(0.0).select(there[1], here[1]);
        let [freedom, softness] = self.shares(at, [here[0].max(there[0]), upper]);
        freedom * softness
    }
}

impl Resistance for Unmasked {
    #[inline(always)]
    fn leeway<S: Simd>(self, at: At<S>) -> [S::f32s; 2] {
        [at.splat(1.0); 2]
    }

    #[inline(always)]
    fn slide<S: Simd>(self, at: At<S>, _: [isize; 2], _: S::f32s) -> S::f32s {
        at.splat(1.0)
    }
}
