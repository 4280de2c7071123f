//! The native kernels: SIMD chosen at run time, on all cores. No result depends on how many there are.

mod cells;
pub mod deep;
pub mod drift;
mod flow;
pub mod formula;
pub mod land;
pub mod landing;
pub mod margin;
mod masks;
pub mod noise;
mod particles;
pub mod patch;
mod shallow_water;
pub mod surface;
pub mod swarm;
mod sweep;
mod talus;
mod wave;
