//! The native talus kernel. Its twin is `shaders/compute/talus.wgsl`.

use fearless_simd::prelude::*;

use super::cells::{At, CellKernel};
use super::masks::Resistance;
use crate::compute::kernels::talus::{SHARE, TalusParams};
use crate::compute::network::AROUND;

/// Writes the next heights.
#[derive(Clone, Copy)]
pub struct Talus<'a, R> {
    pub params: TalusParams,
    pub heights: &'a [f32],
    pub masks: R,
}

impl<R: Resistance> CellKernel<1> for Talus<'_, R> {
    #[inline(always)]
    fn update<S: Simd>(&self, at: At<S>, _: [S::f32s; 1]) -> [S::f32s; 1] {
        let (stride, zero) = (self.params.stride as isize, at.splat(0.0));
        let per_holding_drop = 1.0 / (self.params.drop * stride as f32);
        let (height, mut gain) = (at.load(self.heights, [0, 0], 0.0), zero);
        for &[x, y] in &AROUND[..4] {
            let [x, y] = [x * stride, y * stride];
            let mut rise = at.load(self.heights, [x, y], f32::NAN) - height;
            let is_known = !rise.is_nan();
            if stride > 1 {
                let near = at.load(self.heights, [x / 2, y / 2], f32::NAN) - height;
                rise = (near.min(rise - near).max(zero) + near.max(rise - near).min(zero)) * 2.0;
            }
            let tilt = (self.tilt(at, [0, 0], [y, x]) + self.tilt(at, [x, y], [y, x])) * 0.25;
            let (along, across) = (rise * per_holding_drop, tilt * per_holding_drop);
            let steepness = (along * along + across * across).sqrt().max(1.0);
            let slide = (rise - rise / steepness) * SHARE * self.masks.slide(at, [x, y], rise);
            gain += is_known.select(slide, zero);
        }
        [height + gain]
    }

    fn reach(&self) -> usize {
        self.params.stride as usize
    }
}

impl<R> Talus<'_, R> {
    /// The rise from one side of a cell to the other; 0 beside the edge or no data.
    #[inline(always)]
    fn tilt<S: Simd>(&self, at: At<S>, [column, row]: [isize; 2], [x, y]: [isize; 2]) -> S::f32s {
        let rise = at.load(self.heights, [column + x, row + y], f32::NAN)
            - at.load(self.heights, [column - x, row - y], f32::NAN);
        rise.is_nan().select(at.splat(0.0), rise)
    }
}
