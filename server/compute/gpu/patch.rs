//! Records `shaders/compute/patch.wgsl`.

use wgpu::BufferUsages;

use super::margin::{Driving, GpuMargin};
use super::surface::SpanLists;
use crate::compute::Field;
use crate::compute::kernels::drive::{Drive, Span};
use crate::compute::kernels::formula::Window;
use crate::device::{Bind, Buffer, Kernel, Recorder, uniform};

static APPLY: Kernel = Kernel::new("compute/patch", "apply");

/// The first word of `faults` is set if a node's value is too great or NaN, and that node is left out.
pub fn apply(
    recorder: &Recorder,
    lists: &SpanLists,
    gains: &[f32],
    window: Window,
    values: &Field,
    heights: &mut Field,
    faults: &Buffer,
) {
    let (gains, heights) =
        (recorder.list("gains", gains, BufferUsages::STORAGE), heights.texture_mut(recorder));
    for (spans, count) in lists.iter() {
        let across = count.isqrt();
        let params = [window.origin[0], window.origin[1], count, across];
        let binds = [
            ("params", uniform(&params)),
            ("spans", Bind::Buffer(spans)),
            ("gains", Bind::Buffer(&gains)),
            ("values", Bind::Texture(values.texture(recorder))),
            ("heights", Bind::Texture(&heights)),
            ("faults", Bind::Buffer(faults)),
        ];
        recorder.dispatch_groups(
            &APPLY,
            &binds,
            [across, count.div_ceil(across)],
            u64::from(count * Span::LONGEST),
        );
    }
}

/// Likewise for the cells that carry on from some nodes of the border.
pub fn apply_beyond(
    recorder: &Recorder,
    border: &SpanLists,
    gains: &[f32],
    window: Window,
    values: &Field,
    margin: &GpuMargin,
) {
    let drives: Vec<_> = gains.iter().map(|&gain| Drive::push(gain.into())).collect();
    let (drives, values) =
        (&recorder.list("drives", &drives, BufferUsages::STORAGE), values.texture(recorder));
    margin.drive(recorder, border, &Driving { drives, first_drive: 0, values, origin: Some(window.origin) });
}
