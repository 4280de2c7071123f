//! Runs the native wave, drive and stamp kernels over the fields of [`Waves`].

use super::sweep;
use super::wave::{Ground, Stencil};
use crate::compute::field::Rows;
use crate::compute::kernels::drive::{Drive, Span};
use crate::compute::kernels::stamp::StampParams;
use crate::compute::kernels::wave::{HIGHEST, STILL_WITHIN, WaveParams, Waves};

pub struct CpuSurface {
    pub spans: Vec<Span>,
    /// The coefficients and the version of the ground in the last step.
    last: Option<(WaveParams, u64)>,
    /// Which rows of the ground have a factor other than 1.
    varied: Vec<bool>,
    /// One row of zeros: what lies beyond a fixed edge.
    beyond: Rows,
}

impl CpuSurface {
    pub fn new(size: [u32; 2]) -> Self {
        Self { spans: Vec::new(), last: None, varied: Vec::new(), beyond: Rows::zeroed([size[0], 1]) }
    }

    pub fn step(&mut self, waves: &mut Waves, params: &WaveParams, substeps: u64) {
        let (size, version) = (waves.height.size(), waves.ground.version());
        let (height, previous) = (waves.height.rows_mut(), waves.previous.rows_mut());
        // Only a change of coefficients can pump energy in, so the hot loop need not look for overflow.
        if self.last != Some((*params, version)) {
            for row in height.padded_mut().chain(previous.padded_mut()) {
                row.iter_mut().for_each(|height| *height = height.clamp(-HIGHEST, HIGHEST));
            }
        }
        let factors = (waves.ground.even() != Some(1.0)).then(|| &*waves.ground.rows_mut());
        if let Some(factors) = factors.filter(|_| self.last.is_none_or(|(_, last)| last != version)) {
            self.varied = factors.rows().map(|row| row.iter().any(|&factor| factor != 1.0)).collect();
        }
        let ground = factors.map(|factors| Ground { factors, varied: &self.varied });
        sweep::run(&Stencil::new(params, size, ground, self.beyond.padded(0)), height, previous, substeps);
        self.last = Some((*params, waves.ground.version()));
    }

    pub fn drive(&self, waves: &mut Waves, drives: &[Drive]) {
        let heights = waves.height.rows_mut();
        for span in &self.spans {
            let drive = drives[span.drive as usize];
            for height in heights.run_mut(span.first, span.length) {
                *height = drive.apply(*height);
            }
        }
    }
}

pub fn stamp(waves: &mut Waves, stamps: &[StampParams]) {
    let ponds = waves.ponds.even().is_none().then(|| waves.ponds.grid());
    for stamp in stamps {
        let (height, previous) = (waves.height.rows_mut(), waves.previous.rows_mut());
        stamp.for_each_cell(ponds, |cell, q, bell| {
            let rise = stamp.depth * bell * (stamp.rim * q - 1.0);
            *height.at_mut(cell) += rise;
            *previous.at_mut(cell) += rise;
        });
    }
}

/// Whether any height changed in the last substep.
pub fn has_moved(waves: &mut Waves) -> bool {
    let mut rows = waves.height.rows_mut().rows().zip(waves.previous.rows_mut().rows());
    rows.any(|(now, before)| now.iter().zip(before).any(|(now, before)| (now - before).abs() > STILL_WITHIN))
}
