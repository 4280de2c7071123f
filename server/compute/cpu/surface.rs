//! A wave surface in main memory.

use super::rows::Rows;
use super::sweep;
use super::wave::{Ground, Stencil};
use crate::base::Grid;
use crate::compute::Plane;
use crate::compute::stamp::StampParams;
use crate::compute::wave::{Surface, WaveParams};

pub struct CpuSurface {
    size: [u32; 2],
    height: Rows,
    previous: Rows,
    ground: Option<Ground>,
    ponds: Option<Grid>,
    /// One row of zeros: what lies beyond a fixed edge.
    beyond: Rows,
}

impl CpuSurface {
    pub fn new(size: [u32; 2]) -> Self {
        let (height, previous, beyond) = (Rows::zeroed(size), Rows::zeroed(size), Rows::zeroed([size[0], 1]));
        Self { size, height, previous, ground: None, ponds: None, beyond }
    }
}

impl Surface for CpuSurface {
    fn step(&mut self, params: &WaveParams, substeps: u64) {
        let stencil = Stencil::new(params, self.size, self.ground.as_ref(), self.beyond.padded(0));
        sweep::run(&stencil, &mut self.height, &mut self.previous, substeps);
    }

    fn stamp(&mut self, stamps: &[StampParams]) {
        for stamp in stamps {
            stamp.for_each_cell(self.ponds.as_ref(), |cell, q, bell| {
                let rise = stamp.depth * bell * (stamp.rim * q - 1.0);
                *self.height.at_mut(cell) += rise;
                *self.previous.at_mut(cell) += rise;
            });
        }
    }

    fn set_ground(&mut self, ground: Option<&Grid>) {
        self.ground = ground.map(Ground::new);
    }

    fn set_ponds(&mut self, ponds: Option<&Grid>) {
        self.ponds = ponds.cloned();
    }

    fn set(&mut self, height: &Grid, previous: &Grid) {
        self.height.fill_from(height);
        self.previous.fill_from(previous);
    }

    fn height(&self) -> Grid {
        self.height.to_grid()
    }

    fn previous(&self) -> Grid {
        self.previous.to_grid()
    }

    fn heights_at(&self, cells: &[[u32; 2]]) -> Vec<f32> {
        cells.iter().map(|&cell| self.height.at(cell)).collect()
    }

    fn plane(&self) -> Plane {
        Plane::Cpu(self.height().into())
    }
}
