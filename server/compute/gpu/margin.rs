//! The margin of open edges on the device: a buffer of its cells, and `shaders/compute/margin_drive.wgsl`.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::surface::SpanLists;
use crate::compute::kernels::margin::{Margin, MarginCell};
use crate::device::{Bind, Buffer, Kernel, Recorder, Texture, uniform};

static DRIVE: Kernel = Kernel::new("compute/margin_drive", "drive");

pub struct GpuMargin {
    pub shape: Margin,
    /// Its cells, and room for the next pass to write them.
    pub cells: [Buffer; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MarginDriveParams {
    size: [u32; 2],
    origin: [u32; 2],
    nodes: u32,
    first_drive: u32,
    has_values: u32,
    _padding: u32,
}

/// What drives the margin: a table of drives from some index on, whose `add` is multiplied by each node's
/// texel of `values` if those have an origin.
pub struct Driving<'a> {
    pub drives: &'a Buffer,
    pub first_drive: u32,
    pub values: &'a Texture,
    pub origin: Option<[u32; 2]>,
}

impl GpuMargin {
    pub fn new(shape: Margin, recorder: &Recorder) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { shape, cells: [(); 2].map(|()| recorder.zeroed_buffer("margin", shape.bytes(), usage)) }
    }

    pub fn read(&self, recorder: &Recorder) -> Vec<MarginCell> {
        let mut cells = vec![MarginCell::default(); self.shape.count()];
        let asked = recorder.ask_buffer(&self.cells[0], 0, size_of_val(&*cells));
        recorder.collect(asked, bytemuck::cast_slice_mut(&mut cells));
        cells
    }

    pub fn write(&self, recorder: &Recorder, cells: &[MarginCell]) {
        recorder.write_buffer(&self.cells[0], 0, bytemuck::cast_slice(cells));
    }

    /// Drives the cells that carry on from each of these single nodes.
    pub fn drive(&self, recorder: &Recorder, border: &SpanLists, by: &Driving) {
        for (spans, nodes) in border.iter() {
            let params = MarginDriveParams {
                size: self.shape.0,
                origin: by.origin.unwrap_or_default(),
                nodes,
                first_drive: by.first_drive,
                has_values: by.origin.is_some().into(),
                _padding: 0,
            };
            let binds = [
                ("params", uniform(&params)),
                ("spans", Bind::Buffer(spans)),
                ("drives", Bind::Buffer(by.drives)),
                ("values", Bind::Texture(by.values)),
                ("margin", Bind::Buffer(&self.cells[0])),
            ];
            recorder.dispatch(&DRIVE, &binds, [nodes, 1]);
        }
    }
}
