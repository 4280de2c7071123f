//! `protect` and `hardness`, as the native kernels read them. The twin is `shaders/shared/masks.wgsl`.

use fearless_simd::prelude::*;

use super::cells::At;
use crate::base::Grid;
use crate::compute::Field;
use crate::compute::kernels::land::HARDEST;

/// Each is `None` while it is 0 everywhere.
#[derive(Clone, Copy)]
pub struct Masks<'a> {
    pub protect: Option<&'a Grid>,
    pub hardness: Option<&'a Grid>,
}

/// How readily cells change.
#[derive(Clone, Copy)]
pub struct Leeway<S: Simd> {
    /// The share of any change that is made.
    pub freedom: S::f32s,
    /// How fast they are cut.
    pub softness: S::f32s,
}

impl<'a> Masks<'a> {
    pub fn of(protect: &'a Field, hardness: &'a Field) -> Self {
        let [protect, hardness] = [protect, hardness].map(|mask| mask.even().is_none().then(|| mask.grid()));
        Self { protect, hardness }
    }

    #[inline(always)]
    pub fn are_set(self) -> bool {
        self.protect.is_some() || self.hardness.is_some()
    }

    #[inline(always)]
    pub fn leeway<S: Simd>(self, at: At<S>, offset: [isize; 2]) -> Leeway<S> {
        let (mut freedom, mut softness) = (at.splat(1.0), at.splat(1.0));
        if let Some(protect) = self.protect {
            freedom -= at.load(protect, offset, 0.0);
        }
        if let Some(hardness) = self.hardness {
            softness -= at.load(hardness, offset, 0.0) * HARDEST;
        }
        Leeway { freedom, softness }
    }
}

impl<S: Simd> Leeway<S> {
    /// The share of a slide between these cells and others that lie `rise` higher. It is the same for both.
    #[inline(always)]
    pub fn shared_with(self, other: Self, rise: S::f32s) -> S::f32s {
        self.freedom.min(other.freedom) * rise.simd_gt(0.0).select(other.softness, self.softness)
    }
}
