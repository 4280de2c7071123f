//! Runs the native wave, drive and stamp kernels over the fields of [`Waves`].

use super::deep::CpuDeep;
use super::margin::CpuMargin;
use super::sweep;
use super::wave::{Ground, Openness, Row, Stencil};
use crate::compute::Field;
use crate::compute::field::{PAD, Rows};
use crate::compute::kernels::drive::{Drive, Span};
use crate::compute::kernels::stamp::StampParams;
use crate::compute::kernels::wave::{HIGHEST, STILL_WITHIN, WaveParams, Waves};

pub struct CpuSurface {
    pub spans: Vec<Span>,
    /// The nodes whose drives carry on into the margin.
    pub border: Vec<Span>,
    pub margin: Option<CpuMargin>,
    /// It takes the place of the wave kernel.
    pub deep: Option<CpuDeep>,
    /// The coefficients, and the versions of the ground and the keeps, in the last step.
    last: Option<(WaveParams, [u64; 2])>,
    /// For those coefficients.
    openness: Option<Box<Openness>>,
    /// Which rows of the ground or the keeps have a factor other than 1.
    varied: Vec<bool>,
    /// One row of zeros: what lies beyond a fixed edge.
    beyond: Rows,
}

impl CpuSurface {
    pub fn new(size: [u32; 2]) -> Self {
        let (spans, border, margin, deep, last, openness, varied) = Default::default();
        Self { spans, border, margin, deep, last, openness, varied, beyond: Rows::zeroed([size[0], 1]) }
    }

    pub fn step(&mut self, waves: &mut Waves, params: &WaveParams, substeps: u64) {
        if let Some(deep) = &mut self.deep {
            return deep.step(waves, params, substeps);
        }
        let (size, versions) = (waves.height.size(), [waves.ground.version(), waves.keeps.version()]);
        let (height, previous) = (waves.height.rows_mut(), waves.previous.rows_mut());
        let mut keeps = (waves.keeps.even() != Some(1.0)).then(|| waves.keeps.rows_mut());
        let mut factors =
            (waves.ground.even() != Some(1.0) || keeps.is_some()).then(|| waves.ground.rows_mut());
        if self.last.is_none_or(|(_, last)| last != versions) {
            self.varied = vec![false; size[1] as usize];
            for rows in factors.iter_mut().chain(&mut keeps) {
                rows.padded_mut()
                    .zip(&mut self.varied)
                    .for_each(|(row, varied)| *varied |= carry_on(row, size[0]));
            }
        }
        let ground = factors.map(|factors| Ground { factors, keeps: keeps.as_deref(), varied: &self.varied });
        if self.last.is_none_or(|(last, _)| last != *params) {
            self.openness = None;
        }
        let openness = self.margin.as_ref().map(|margin| {
            &**self.openness.get_or_insert_with(|| Openness::new(margin.shape, params.crossing).into())
        });
        let mut grids = match self.margin.as_mut().map(|margin| &mut margin.moments) {
            Some([now, before]) => [now.lend(height), before.lend(previous)],
            None => [&mut *height, &mut *previous]
                .map(|grid| grid.padded_mut().map(|cells| Row { cells, memories: &mut [] }).collect()),
        };
        // Only a change of coefficients can pump energy in, so the hot loop need not look for overflow.
        if self.last != Some((*params, versions)) {
            for row in grids.iter_mut().flatten() {
                row.cells.iter_mut().for_each(|height| *height = height.clamp(-HIGHEST, HIGHEST));
            }
        }
        sweep::run(&Stencil::new(params, size, ground, openness, self.beyond.padded(0)), grids, substeps);
        if let Some([now, before]) = self.margin.as_mut().map(|margin| &mut margin.moments) {
            now.take_back(height);
            before.take_back(previous);
        }
        if substeps % 2 == 1 {
            std::mem::swap(height, previous);
            self.margin.iter_mut().for_each(|margin| margin.moments.swap(0, 1));
        }
        self.last = Some((*params, [waves.ground.version(), waves.keeps.version()]));
    }

    pub fn drive(&mut self, waves: &mut Waves, drives: &[Drive]) {
        let heights = waves.height.rows_mut();
        for span in &self.spans {
            let drive = drives[span.drive as usize];
            for height in heights.run_mut(span.first, span.length) {
                *height = drive.apply(*height);
            }
        }
        if let Some(margin) = &mut self.margin {
            margin.drive(&self.border, |node| drives[node.drive as usize]);
        }
    }
}

/// Fills the padding of a row of factors with its outermost, and says whether any is other than 1.
fn carry_on(row: &mut [f32], columns: u32) -> bool {
    let end = PAD + columns as usize;
    let (first, last) = (row[PAD], row[end - 1]);
    row[..PAD].fill(first);
    row[end..].fill(last);
    row.iter().any(|&factor| factor != 1.0)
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

pub fn press(heights: &mut Field, pushes: &Field, pull: f32) {
    let pushes = pushes.rows();
    for (row, heights) in heights.rows_mut().padded_mut().enumerate() {
        heights[PAD..].iter_mut().zip(pushes.row(row)).for_each(|(height, push)| *height += pull * push);
    }
}

/// Whether any height changed in the last substep.
pub fn has_moved(waves: &mut Waves) -> bool {
    let mut rows = waves.height.rows_mut().rows().zip(waves.previous.rows_mut().rows());
    rows.any(|(now, before)| now.iter().zip(before).any(|(now, before)| (now - before).abs() > STILL_WITHIN))
}
