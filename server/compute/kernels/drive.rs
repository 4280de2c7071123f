//! The drive kernel: holds or pushes chosen nodes of a wave surface between its substeps.
//!
//! It runs apart from the stencil, so a surface with no such nodes pays nothing. Its twin is
//! `shaders/compute/drive.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::wave::FLUSH_BELOW;

/// A driven node goes no further than this, which leaves the stencil's sums far from overflow.
pub(in crate::compute) const FURTHEST: f32 = 1e15;

/// What happens to a node: its height becomes `keep·height + add`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Drive {
    keep: f32,
    add: f32,
}

/// Neighbouring nodes of one row that share a drive.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Span {
    pub first: [u32; 2],
    /// At most [`Span::LONGEST`].
    pub length: u32,
    /// An index into a substep's drives.
    pub drive: u32,
}

/// One dispatch.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(in crate::compute) struct DriveParams {
    pub spans: u32,
    /// Spans per row of invocations.
    pub across: u32,
    /// Where this substep's drives start in the table.
    pub first_drive: u32,
}

impl Span {
    /// One shader invocation walks a span, so a long row is shared among several.
    pub const LONGEST: u32 = 64;

    /// The nodes of some spans that lie on the border of a grid, each on its own.
    pub fn on_border(spans: &[Self], [columns, rows]: [u32; 2]) -> Vec<Self> {
        let nodes = spans.iter().flat_map(|span| {
            let ([first, row], is_along) = (span.first, span.first[1] == 0 || span.first[1] == rows - 1);
            let stride = if is_along { 1 } else { span.length.max(2) - 1 };
            let ends = (first..first + span.length).step_by(stride as usize);
            let ends = ends.filter(move |&column| is_along || column == 0 || column == columns - 1);
            ends.map(move |column| Self { first: [column, row], length: 1, ..*span })
        });
        nodes.collect()
    }
}

impl Drive {
    /// The most drives that a substep can have: 128 MiB, the smallest limit on a storage buffer.
    pub const MOST: u64 = 16 << 20;

    pub fn hold(height: f64) -> Self {
        Self { keep: 0.0, add: tamed(height) }
    }

    pub fn push(distance: f64) -> Self {
        Self { keep: 1.0, add: tamed(distance) }
    }

    /// With `add` so many times as great.
    pub(in crate::compute) fn times(self, factor: f32) -> Self {
        Self { add: self.add * factor, ..self }
    }

    /// Whether a node at 0 stays there.
    pub(in crate::compute) fn keeps_zero(self) -> bool {
        self.add == 0.0
    }

    #[inline]
    pub(in crate::compute) fn apply(self, height: f32) -> f32 {
        (self.keep * height + self.add).clamp(-FURTHEST, FURTHEST)
    }
}

/// Finite, and never denormal.
fn tamed(value: f64) -> f32 {
    let value = value as f32;
    if value.abs() >= FLUSH_BELOW { value.clamp(-FURTHEST, FURTHEST) } else { 0.0 }
}
