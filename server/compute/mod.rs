//! The solvers, and the fields that they work on.
//!
//! Every kernel exists twice under one name: natively in `cpu/`, and in `shaders/compute/` with its
//! host in `gpu/`. `kernels/` holds what the twins share, and only `solvers/` chooses between them.

mod backend;
mod cpu;
mod field;
mod gpu;
pub mod kernels;
mod network;
pub mod rivers;
mod solvers;
mod workspace;

pub use backend::{Backend, BackendChoice};
pub use field::{
    Combination, Field, FieldRef, Fitted, Frozen, FrozenParticles, Reading, Regions, RegionsReading,
};
pub use solvers::{
    Catchment, Evaluator, Flock, Guard, Land, Landings, Patch, Progress, Stepper, Surface, Swarm, Water,
};
pub use workspace::Workspace;
