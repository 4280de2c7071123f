//! The native kernels: SIMD chosen at run time, on all cores. No result depends on how many there are.

mod cells;
pub mod flow;
pub mod land;
pub mod noise;
mod particles;
mod rows;
mod shallow_water;
pub mod surface;
pub mod swarm;
mod sweep;
mod talus;
mod wave;
