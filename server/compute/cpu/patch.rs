//! Adds a formula's values to spans of nodes. Its twin is `shaders/compute/patch.wgsl`.

use fearless_simd::{Level, dispatch};

use super::margin::CpuMargin;
use crate::base::Grid;
use crate::compute::Field;
use crate::compute::kernels::drive::{Drive, FURTHEST, Span};
use crate::compute::kernels::formula::{GREATEST, Window};

pub fn apply(spans: &[Span], gains: &[f32], window: Window, values: &Grid, heights: &mut Field) {
    let heights = heights.rows_mut();
    dispatch!(Level::new(), _ => for span in spans {
        let gain = gains[span.drive as usize];
        for (height, value) in heights.run_mut(span.first, span.length).iter_mut().zip(along(span, window, values)) {
            *height = (*height + gain * value).clamp(-FURTHEST, FURTHEST);
        }
    });
}

/// Likewise for the cells that carry on from some nodes of the border.
pub fn apply_beyond(border: &[Span], gains: &[f32], window: Window, values: &Grid, margin: &mut CpuMargin) {
    margin.drive(border, |node| {
        Drive::push(gains[node.drive as usize].into()).times(along(node, window, values)[0])
    });
}

/// The first node whose value is too great or NaN, and that value.
pub fn find_fault(spans: &[Span], window: Window, values: &Grid) -> Option<([u32; 2], f32)> {
    let is_sound = |value: &f32| value.abs() <= GREATEST;
    // Without an early exit the search is vectorised.
    if dispatch!(Level::new(), _ => values.values.iter().fold(true, |all, value| all & is_sound(value))) {
        return None;
    }
    spans.iter().find_map(|span| {
        let mut nodes = along(span, window, values).iter().zip(span.first[0]..);
        nodes.find(|(value, _)| !is_sound(value)).map(|(&value, column)| ([column, span.first[1]], value))
    })
}

#[inline(always)]
fn along<'a>(span: &Span, window: Window, values: &'a Grid) -> &'a [f32] {
    let [column, row] = [0, 1].map(|axis| (span.first[axis] - window.origin[axis]) as usize);
    &values.values[row * values.columns() + column..][..span.length as usize]
}
