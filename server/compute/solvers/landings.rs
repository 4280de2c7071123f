//! What one layer lets fall on another in a tick.

use crate::compute::gpu::landing::LandingLists;
use crate::compute::kernels::landing::Landing;

/// The greatest masses that a swarm has held, or 0. They bound the work of landing and drawing.
#[derive(Clone, Copy, Default)]
pub struct Heaviest {
    pub drop: f32,
    pub flake: f32,
}

/// What a tick of weather, or of floating sprites, does to the layer that it lands on.
#[derive(Default)]
pub struct Landings {
    /// The share of the snow already lying there that melts.
    pub melted: f32,
    pub(super) landed: Landed,
    pub(super) heaviest: Heaviest,
    /// The greatest reach of a hull, in cells.
    pub(super) widest_hull: f32,
    /// Whether the device last found that no hull moves. They land all the same, but count as no change.
    pub(super) seem_empty: bool,
}

#[derive(Default)]
pub(super) enum Landed {
    #[default]
    Nothing,
    /// Oldest first.
    Listed(Vec<Landing>),
    OnDevice(LandingLists),
}

impl Landings {
    /// Whether any of them may be a raindrop.
    pub fn may_be_wet(&self) -> bool {
        self.heaviest.drop > 0.0
    }
}
