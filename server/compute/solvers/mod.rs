//! The solvers as layers use them. This is the one place that chooses between a kernel's twins.

mod land;
mod lookout;
mod surface;
mod swarm;

pub use land::{Catchment, Land};
pub use surface::Surface;
pub use swarm::{Landings, Swarm};
