//! The triangles that a grid of heights is drawn with.

use wgpu::BufferUsages;

use super::{Canvas, Draw, key_of};
use crate::device::Buffer;

/// Two triangles for each facet, and for each of those in a ring around them, which makes a rim or
/// sides. A vertex shader finds its corner with `shaders/shared/sheet.wgsl`.
pub struct Sheet {
    indices: Buffer,
    count: u32,
}

impl Sheet {
    pub fn new(canvas: &mut Canvas, facets: [u32; 2]) -> Self {
        let [across, down] = facets.map(|count| count + 2);
        let indices = canvas.keep("sheet", key_of(facets), |canvas| {
            let corners =
                (0..down).flat_map(|row| (0..across).map(move |column| row * (across + 1) + column));
            let indices: Vec<_> = corners
                .map(|at| [0, across + 1, 1, 1, across + 1, across + 2].map(|step| at + step))
                .collect();
            canvas.recorder.list("sheet", &indices, BufferUsages::INDEX)
        });
        Self { indices, count: 6 * across * down }
    }

    pub fn draw(&self) -> Draw<'_> {
        Draw { vertices: self.count, indices: Some(&self.indices), ..Draw::SCREEN }
    }
}
