//! The bodies of a layer's sprites.

use glam::{DVec2, Vec2};

use super::landings::{Landed, Landings};
use super::lookout::Lookout;
use crate::base::Grid;
use crate::compute::gpu::drift::GpuFlock;
use crate::compute::kernels::drift::{Body, Change, DriftParams, NONE, Traits, field_size};
use crate::compute::{Field, Frozen, Workspace, cpu};

/// Ticks in one run of the kernel, which keeps it short and within Mesa's limit on loops.
const MOST_TICKS: u32 = 256;

pub struct Flock {
    bodies: Field,
    count: usize,
    traits: Vec<Traits>,
    gpu: Option<GpuFlock>,
    /// False once a tick is known to have moved nothing. The device tells later.
    is_moving: bool,
    lookout: Lookout,
}

/// What bodies float on.
#[derive(Clone, Copy)]
pub struct Water<'a> {
    pub heights: &'a Field,
    pub mask: &'a Field,
    /// A cell's width and height in scene pixels.
    pub cell: [f64; 2],
}

impl Flock {
    pub fn new(workspace: &Workspace, bodies: &[Body]) -> Self {
        let mut grid = Grid::filled(field_size(bodies.len()), 0.0);
        bytemuck::cast_slice_mut(&mut grid.values)[..bodies.len()].copy_from_slice(bodies);
        Self {
            bodies: Field::of(workspace, grid),
            count: bodies.len(),
            traits: Vec::new(),
            gpu: workspace.recorder.clone().map(GpuFlock::new),
            is_moving: true,
            lookout: Lookout::new(),
        }
    }

    /// It may wait for the device, once after each change.
    pub fn bodies(&self) -> &[Body] {
        &bytemuck::cast_slice(&self.bodies.grid().values)[..self.count]
    }

    pub fn freeze(&self) -> Frozen {
        self.bodies.freeze()
    }

    /// Replaces the bodies by one for each change. Nothing is read back.
    pub fn arrange(&mut self, changes: &[Change]) {
        match &self.gpu {
            Some(gpu) if !changes.is_empty() => gpu.arrange(&mut self.bodies, changes),
            _ => {
                let mut grid = Grid::filled(field_size(changes.len()), 0.0);
                let old = if changes.is_empty() { &[] } else { self.bodies() };
                cpu::drift::arrange(old, changes, bytemuck::cast_slice_mut(&mut grid.values));
                self.bodies.write(grid);
            }
        }
        self.count = changes.len();
        self.wake();
    }

    /// One for each body.
    pub fn set_traits(&mut self, mut traits: Vec<Traits>) {
        let hulls = traits.iter_mut().filter(|traits| traits.depth > 0.0);
        hulls.zip(0..).for_each(|(traits, slot)| traits.slot = slot);
        self.gpu.iter_mut().for_each(|gpu| gpu.set_traits(&traits));
        self.traits = traits;
        self.wake();
    }

    /// Forgets that it was at rest.
    pub fn wake(&mut self) {
        (self.is_moving, self.lookout) = (true, Lookout::new());
    }

    /// Says whether that may have moved any, and what it did to the water, on which it takes one tick at a time.
    pub fn step(&mut self, ticks: u32, tick_rate: f64, water: Option<Water>) -> (bool, Landings) {
        if self.count == 0 || (water.is_none() && !self.is_moving) {
            return (false, Landings::default());
        }
        let cell = water.map_or(Vec2::ZERO, |water| DVec2::from(water.cell).as_vec2());
        let (fields, workspace) =
            (water.map(|water| [water.heights, water.mask]), self.bodies.workspace().clone());
        let (mut has_moved, mut landed) = (false, Landed::Nothing);
        for done in (0..ticks).step_by(MOST_TICKS as usize).take_while(|_| !workspace.is_cancelled()) {
            let params = DriftParams::new(cell, self.count, (ticks - done).min(MOST_TICKS), tick_rate);
            landed = match &self.gpu {
                Some(gpu) => {
                    gpu.drift(&mut self.bodies, &params, fields).map_or(Landed::Nothing, Landed::OnDevice)
                }
                None => {
                    let bodies = bytemuck::cast_slice_mut(&mut self.bodies.grid_mut().values);
                    let (moved, hulls) = cpu::drift::drift(bodies, &self.traits, &params, fields);
                    (has_moved, self.is_moving) = (has_moved | moved, moved);
                    Landed::Listed(hulls)
                }
            };
        }
        if let Some(gpu) = &self.gpu {
            self.is_moving = self.lookout.answer().map_or(self.is_moving, |found: u32| found != 0);
            if self.lookout.is_due() {
                self.lookout.expect(gpu.motion.ask());
            }
            has_moved = self.is_moving;
        }
        let reaches =
            self.traits.iter().filter(|traits| traits.slot != NONE).map(|traits| traits.reach(cell));
        let widest_hull = reaches.fold(0.0, f32::max);
        (has_moved, Landings { landed, widest_hull, seem_empty: !has_moved, ..Landings::default() })
    }
}
