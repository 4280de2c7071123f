//! A grid laid out for SIMD: each row starts on a cache line and has room on both sides.

use crate::base::Grid;

/// Floats in a cache line and in the widest vector. This many lie before each row's first cell.
pub const PAD: usize = 16;

#[repr(C, align(64))]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Line([f32; PAD]);

pub struct Rows {
    size: [u32; 2],
    /// Floats from one row to the next.
    stride: usize,
    lines: Vec<Line>,
}

/// The rows of a plain grid or of [`Rows`], to read.
#[derive(Clone, Copy)]
pub struct RowsRef<'a> {
    /// From the first cell on.
    values: &'a [f32],
    columns: usize,
    stride: usize,
}

impl<'a> RowsRef<'a> {
    pub fn of(grid: &'a Grid) -> Self {
        Self { values: &grid.values, columns: grid.columns(), stride: grid.columns() }
    }

    pub fn row(self, row: usize) -> &'a [f32] {
        &self.values[row * self.stride..][..self.columns]
    }
}

impl Rows {
    pub fn zeroed(size: [u32; 2]) -> Self {
        let stride = PAD + (size[0] as usize).next_multiple_of(PAD) + PAD;
        Self { size, stride, lines: vec![Line([0.0; PAD]); stride / PAD * size[1] as usize] }
    }

    pub fn of(grid: &Grid) -> Self {
        let mut rows = Self::zeroed(grid.size);
        for (row, values) in rows.padded_mut().zip(grid.values.chunks(grid.columns())) {
            row[PAD..][..values.len()].copy_from_slice(values);
        }
        rows
    }

    pub fn to_grid(&self) -> Grid {
        let mut values = Vec::with_capacity(Grid::cells(self.size));
        self.rows().for_each(|row| values.extend(row));
        Grid::new(self.size, values)
    }

    pub fn lend(&self) -> RowsRef<'_> {
        let values = &bytemuck::cast_slice(&self.lines)[PAD..];
        RowsRef { values, columns: self.size[0] as usize, stride: self.stride }
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&*self.lines) as u64
    }

    /// Each row without its padding.
    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.size[1] as usize).map(|row| &self.padded(row)[PAD..][..self.size[0] as usize])
    }

    /// A row with its padding.
    pub fn padded(&self, row: usize) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[row * self.stride..][..self.stride]
    }

    pub fn padded_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        bytemuck::cast_slice_mut(&mut self.lines).chunks_mut(self.stride)
    }

    pub fn at(&self, [column, row]: [u32; 2]) -> f32 {
        self.padded(row as usize)[PAD + column as usize]
    }

    /// `length` cells of a row, from the given one.
    pub fn run_mut(&mut self, [column, row]: [u32; 2], length: u32) -> &mut [f32] {
        let first = row as usize * self.stride + PAD + column as usize;
        &mut bytemuck::cast_slice_mut(&mut self.lines)[first..][..length as usize]
    }

    pub fn at_mut(&mut self, [column, row]: [u32; 2]) -> &mut f32 {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[row as usize * self.stride + PAD + column as usize]
    }
}
