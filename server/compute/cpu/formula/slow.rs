//! Work on a tile that is long or rare. It is done in memory and out of line, so that it takes no
//! registers from the rest.

use fearless_simd::Simd;

use super::super::noise::gradient_noise;
use super::math;
use super::tape::Slow;
use crate::base::hash::{hash, hash2, unit};
use crate::compute::kernels::formula::{Given, NOISE_EXTENT, NOISE_GAIN};

/// The first operand becomes the result. `cell` is the index in the grid of the tile's first.
#[inline(never)]
pub fn run<S: Simd>(simd: S, work: Slow, first: &mut [f32], second: &mut [f32], given: &Given, cell: usize) {
    simd.vectorize(
        #[inline(always)]
        || match work {
            Slow::Unary(operator) => math::unary(simd, operator, first),
            Slow::Binary(operator) => math::binary(simd, operator, first, second),
            Slow::Reversed(operator) => {
                first.swap_with_slice(second);
                math::binary(simd, operator, first, second);
            }
            Slow::Noise => {
                let within = |along: f32| along.clamp(-NOISE_EXTENT, NOISE_EXTENT);
                for (x, y) in first.iter_mut().zip(second) {
                    *x = NOISE_GAIN * gradient_noise(within(*x), within(*y), given.seed);
                }
            }
            Slow::Random(number) => {
                let key = hash2(number, given.chance);
                for (index, value) in first.iter_mut().enumerate() {
                    *value = unit(hash(hash((cell as u32).wrapping_add(index as u32)) ^ key));
                }
            }
        },
    );
}
