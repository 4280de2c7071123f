//! The hosts of the compute shaders. State stays on the device, and is read back only when asked for.

pub mod land;
pub mod surface;
pub mod swarm;
