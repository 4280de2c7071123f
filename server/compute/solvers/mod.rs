//! The solvers as layers use them. This is the one place that chooses between a kernel's twins.

mod evaluator;
mod flock;
mod guard;
mod land;
mod landings;
mod lookout;
mod open_edges;
mod patch;
mod stepper;
mod surface;
mod swarm;

pub use evaluator::Evaluator;
pub use flock::{Flock, Water};
pub use guard::Guard;
pub use land::{Catchment, Land};
pub use landings::Landings;
pub use patch::Patch;
pub use stepper::{Progress, Stepper};
pub use surface::Surface;
pub use swarm::Swarm;
