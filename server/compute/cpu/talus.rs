//! The native talus kernel. Its twin is `shaders/compute/talus.wgsl`.

use std::f32::consts::SQRT_2;

use fearless_simd::prelude::*;

use super::cells::{At, CellKernel};
use crate::base::Grid;
use crate::compute::network::AROUND;
use crate::compute::talus::{SHARE, TalusParams};

/// Writes the next heights.
pub struct Talus<'a> {
    pub params: &'a TalusParams,
    pub heights: &'a Grid,
}

impl CellKernel<1> for Talus<'_> {
    #[inline(always)]
    fn update<S: Simd>(&self, at: At<S>, _: [S::f32s; 1]) -> [S::f32s; 1] {
        let (stride, zero) = (self.params.stride as isize, at.splat(0.0));
        let (height, mut gain) = (at.load(self.heights, [0, 0], 0.0), zero);
        for [x, y] in AROUND {
            let (length, share) = if x != 0 && y != 0 { (SQRT_2, SHARE / 2.0) } else { (1.0, SHARE) };
            let holds = self.params.drop * length * stride as f32;
            let rise = at.load(self.heights, [x * stride, y * stride], f32::NAN) - height;
            let (mut least, mut most) = (rise, rise);
            if stride > 1 {
                let near = at.load(self.heights, [x * stride / 2, y * stride / 2], f32::NAN) - height;
                (least, most) = (near.min(rise - near) * 2.0, near.max(rise - near) * 2.0);
            }
            let slid = (least - holds).max(zero) + (most + holds).min(zero);
            gain += rise.is_nan().select(zero, slid * share);
        }
        [height + gain]
    }
}
