//! Brings a field to another size or another range, wherever it is. The twins are in
//! `shaders/compute/rescale.wgsl`.

use std::ops::Deref;

use rayon::prelude::*;
use wgpu::BufferUsages;
use wgpu::TextureFormat::R32Float;

use super::{Field, FieldRef};
use crate::base::Grid;
use crate::device::{Bind, Kernel};

static STRETCH: Kernel = Kernel::new("compute/rescale", "stretch");
static FIND_RANGE: Kernel = Kernel::new("compute/rescale", "find_range");
static NORMALIZE: Kernel = Kernel::new("compute/rescale", "normalize_range");

/// `RUN` in the shader.
const CELLS_PER_INVOCATION: u32 = 64;
const CELLS_PER_TASK: usize = 1 << 17;

/// A field that had the right size, or one that was made to have it.
pub enum Fitted<'a> {
    Lent(&'a Field),
    Made(Box<Field>),
}

impl Deref for Fitted<'_> {
    type Target = Field;

    fn deref(&self) -> &Field {
        match self {
            Self::Lent(field) => field,
            Self::Made(field) => field,
        }
    }
}

impl<'a> FieldRef<'a> {
    /// The same area, stretched bilinearly over a grid of this size.
    pub fn fitted(self, size: [u32; 2]) -> Fitted<'a> {
        match self {
            Self::Stored(field) if field.size == size => Fitted::Lent(field),
            _ => Fitted::Made(self.with(|field| field.stretched(size)).into()),
        }
    }
}

impl Field {
    /// Its values moved and scaled, so that the least is −1 and the greatest 1. If they are all equal,
    /// they become 0.
    pub fn normalized(mut self) -> Self {
        let Some((recorder, source)) = self.only_on_device() else {
            let values = &mut self.grid_mut().values;
            let [low, high] = range(values);
            let (gain, least) = if high > low { (2.0 / (high - low), -1.0) } else { (0.0, 0.0) };
            values.iter_mut().for_each(|value| *value = (*value - low) * gain + least);
            return self;
        };
        let range = recorder.buffer("range", 8, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let written = recorder.texture("field", self.size, R32Float);
        let binds = [
            ("source", Bind::Texture(source)),
            ("written", Bind::Texture(&written)),
            ("found", Bind::Buffer(&range)),
            ("range", Bind::Buffer(&range)),
        ];
        recorder.clear_buffer(&range, 8);
        recorder.dispatch(&FIND_RANGE, &binds, [self.size[0].div_ceil(CELLS_PER_INVOCATION), self.size[1]]);
        recorder.dispatch(&NORMALIZE, &binds, self.size);
        self.set_texture(written);
        self
    }

    fn stretched(&self, size: [u32; 2]) -> Self {
        if self.size == size {
            return self.copy();
        }
        // A table with no rows has no values.
        if let Some(value) = self.even.or((Grid::cells(self.size) == 0).then_some(0.0)) {
            return Self::filled(&self.workspace, size, value);
        }
        let Some((recorder, source)) = self.only_on_device() else {
            return Self::of(&self.workspace, self.stretched_natively(size));
        };
        let written = recorder.texture("field", size, R32Float);
        recorder.dispatch(
            &STRETCH,
            &[("source", Bind::Texture(source)), ("written", Bind::Texture(&written))],
            size,
        );
        Self::of_texture(&self.workspace, written)
    }

    fn stretched_natively(&self, size: [u32; 2]) -> Grid {
        // For each column and each row: the two that it lies between, and how near it is to the second.
        let [across, down] = [0, 1].map(|axis| {
            let cells = self.size[axis] as f32;
            let place =
                |cell| ((cell as f32 + 0.5) * (cells / size[axis] as f32) - 0.5).clamp(0.0, cells - 1.0);
            (0..size[axis])
                .map(place)
                .map(|at| (at as usize, at.ceil() as usize, at.fract()))
                .collect::<Vec<_>>()
        });
        let (source, mut grid) = (self.rows(), Grid::filled(size, 0.0));
        let rows = grid
            .values
            .par_chunks_mut(across.len())
            .zip(&down)
            .with_min_len(CELLS_PER_TASK.div_ceil(across.len()));
        rows.for_each(|(cells, &(top, bottom, v))| {
            let (top, bottom) = (source.row(top), source.row(bottom));
            for (cell, &(left, right, u)) in cells.iter_mut().zip(&across) {
                let values @ [a, b, c, d] = [top[left], top[right], bottom[left], bottom[right]];
                let upper = a + u * (b - a);
                *cell = upper + v * (c + u * (d - c) - upper);
                if cell.is_nan() {
                    let weights = [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v];
                    *cell = Grid::blend(values.into_iter().zip(weights.map(f64::from)));
                }
            }
        });
        grid
    }
}

/// Like [`Grid::range`] for values with no NaN, in lanes, so that it is vectorised.
fn range(values: &[f32]) -> [f32; 2] {
    let mut lanes = [[f32::INFINITY; 16], [f32::NEG_INFINITY; 16]];
    for values in values.chunks(16) {
        let [lows, highs] = &mut lanes;
        for ((low, high), &value) in lows.iter_mut().zip(highs).zip(values) {
            (*low, *high) =
                (if value < *low { value } else { *low }, if value > *high { value } else { *high });
        }
    }
    [
        lanes[0].into_iter().fold(f32::INFINITY, f32::min),
        lanes[1].into_iter().fold(f32::NEG_INFINITY, f32::max),
    ]
}
