//! The solver kernels. Each exists twice under one name: natively in `cpu/`, and in
//! `shaders/compute/` with its host in `gpu/`. The modules here hold each kernel's parameter struct
//! and the one interface that hides which twin runs.

mod cpu;
pub mod drive;
pub mod flow;
mod gpu;
pub mod land;
mod network;
pub mod noise;
pub mod particles;
mod plane;
pub mod rivers;
pub mod shallow_water;
mod sprites;
pub mod stamp;
pub mod talus;
pub mod wave;

pub use plane::Plane;
pub use sprites::FrozenParticles;

use crate::base::Result;
use crate::device::{self, Gpu};

/// Where solvers run. Drawing always goes through the device.
#[derive(Clone, Copy)]
pub enum Backend {
    Cpu,
    Gpu(&'static Gpu),
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum BackendChoice {
    /// The GPU if it is real hardware, else the CPU.
    #[default]
    Auto,
    /// Compute shaders on any adapter, a software one included.
    Gpu,
    /// Native SIMD code on all cores.
    Cpu,
}

impl Backend {
    pub fn choose(choice: BackendChoice) -> Result<Self> {
        Ok(match choice {
            BackendChoice::Auto => {
                device::gpu().ok().filter(|gpu| !gpu.is_software()).map_or(Self::Cpu, Self::Gpu)
            }
            BackendChoice::Gpu => Self::Gpu(device::gpu().map_err(|error| error.within("--backend gpu"))?),
            BackendChoice::Cpu => Self::Cpu,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Gpu(_) => "gpu",
        }
    }
}
