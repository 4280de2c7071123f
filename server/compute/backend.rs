//! Where a process's solvers run.

use super::gpu;
use crate::base::{Error, Result};
use crate::device::{self, Gpu};

/// Drawing always goes through the device.
#[derive(Clone, Copy)]
pub enum Backend {
    Cpu,
    Gpu(&'static Gpu),
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum BackendChoice {
    /// The GPU if it is real hardware that can run every solver, else the CPU.
    #[default]
    Auto,
    /// Compute shaders on any adapter that has them, a software one included.
    Gpu,
    /// Native SIMD code on all cores.
    Cpu,
}

impl Backend {
    pub fn choose(choice: BackendChoice) -> Result<Self> {
        let with_compute_shaders = || {
            let gpu = device::gpu()?;
            let lacking = format!("{} cannot run the compute shaders; use --backend cpu", gpu.description());
            gpu.abilities.computes.then_some(gpu).ok_or_else(|| Error::unavailable(lacking))
        };
        Ok(match choice {
            BackendChoice::Auto => with_compute_shaders()
                .ok()
                .filter(|gpu| !gpu.is_software() && gpu::land::runs_shallow_water(gpu))
                .map_or(Self::Cpu, Self::Gpu),
            BackendChoice::Gpu => {
                Self::Gpu(with_compute_shaders().map_err(|error| error.within("--backend gpu"))?)
            }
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
