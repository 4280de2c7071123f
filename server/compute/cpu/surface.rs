//! A wave surface in main memory.

use super::rows::Rows;
use super::sweep;
use super::wave::{Ground, Stencil};
use crate::base::Grid;
use crate::compute::Plane;
use crate::compute::drive::{Drive, Span};
use crate::compute::stamp::StampParams;
use crate::compute::wave::{HIGHEST, Surface, WaveParams};

pub struct CpuSurface {
    size: [u32; 2],
    height: Rows,
    previous: Rows,
    ground: Option<Ground>,
    ponds: Option<Grid>,
    spans: Vec<Span>,
    /// The coefficients of the last step, unless the ground has changed since.
    last_params: Option<WaveParams>,
    /// One row of zeros: what lies beyond a fixed edge.
    beyond: Rows,
}

impl CpuSurface {
    pub fn new(size: [u32; 2]) -> Self {
        let (height, previous, beyond) = (Rows::zeroed(size), Rows::zeroed(size), Rows::zeroed([size[0], 1]));
        Self {
            size,
            height,
            previous,
            ground: None,
            ponds: None,
            spans: Vec::new(),
            last_params: None,
            beyond,
        }
    }
}

impl Surface for CpuSurface {
    fn step(&mut self, params: &WaveParams, substeps: u64) {
        // Only a change of coefficients can pump energy in, so the hot loop need not look for overflow.
        if self.last_params.replace(*params) != Some(*params) {
            for row in self.height.padded_mut().chain(self.previous.padded_mut()) {
                row.iter_mut().for_each(|height| *height = height.clamp(-HIGHEST, HIGHEST));
            }
        }
        let stencil = Stencil::new(params, self.size, self.ground.as_ref(), self.beyond.padded(0));
        sweep::run(&stencil, &mut self.height, &mut self.previous, substeps);
    }

    fn set_spans(&mut self, spans: Vec<Span>) {
        self.spans = spans;
    }

    fn drive(&mut self, drives: &[Drive]) {
        for span in &self.spans {
            let drive = drives[span.drive as usize];
            for height in self.height.run_mut(span.first, span.length) {
                *height = drive.apply(*height);
            }
        }
    }

    fn step_driven(&mut self, params: &WaveParams, drives: &[Drive], per_substep: usize) {
        for drives in drives.chunks(per_substep) {
            self.step(params, 1);
            self.drive(drives);
        }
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
        (self.ground, self.last_params) = (ground.map(Ground::new), None);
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

    fn previous_at(&self, cells: &[[u32; 2]]) -> Vec<f32> {
        cells.iter().map(|&cell| self.previous.at(cell)).collect()
    }

    fn plane(&self) -> Plane {
        Plane::Cpu(self.height().into())
    }
}
