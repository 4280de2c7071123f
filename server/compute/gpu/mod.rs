//! The hosts of the compute shaders. They only record: nothing here submits, and little waits.

pub mod deep;
pub mod drift;
pub mod formula;
pub mod land;
pub mod landing;
pub mod margin;
pub mod motion;
pub mod patch;
pub mod surface;
pub mod swarm;
pub mod wave;
