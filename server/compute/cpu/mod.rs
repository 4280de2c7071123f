//! The native kernels: SIMD chosen at run time, on all cores. No result depends on how many there are.

mod rows;
pub mod surface;
mod sweep;
mod wave;
