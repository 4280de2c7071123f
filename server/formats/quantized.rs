//! The compact forms in which fields are streamed: `u16` and `packed`.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::base::Grid;

const NO_DATA: u16 = u16::MAX;

/// A field as whole numbers: value = `min + step · level`.
pub struct Quantized {
    pub min: f64,
    pub step: f64,
    levels: Vec<u16>,
    columns: usize,
}

impl Quantized {
    /// As fine as 16 bits allow.
    pub fn finest(grid: &Grid) -> Self {
        Self::within(grid, Some(0.0))
    }

    /// Keeps each value within `tolerance`, by default a thousandth of the range, if 16 bits allow.
    pub fn within(grid: &Grid, tolerance: Option<f64>) -> Self {
        let [min, max] = grid.range().unwrap_or_default().map(f64::from);
        // Just under twice the tolerance, so that a client's own rounding stays inside it.
        let wanted = 1.998 * tolerance.unwrap_or((max - min) / 1000.0);
        let step = wanted.max((max - min) / f64::from(NO_DATA - 1));
        let per_step = if step > 0.0 { 1.0 / step } else { 0.0 };
        let level = |&value: &f32| {
            if value.is_nan() { NO_DATA } else { ((f64::from(value) - min) * per_step + 0.5) as u16 }
        };
        Self { min, step, levels: grid.values.iter().map(level).collect(), columns: grid.columns() }
    }

    pub fn little_endian(&self) -> Vec<u8> {
        self.levels.iter().flat_map(|level| level.to_le_bytes()).collect()
    }

    /// One zlib stream of what the left and upper neighbours fail to predict, low bytes first.
    pub fn packed(&self) -> Vec<u8> {
        let mut bytes = vec![0; 2 * self.levels.len()];
        let (low, high) = bytes.split_at_mut(self.levels.len());
        let (zeros, columns) = (vec![0; self.columns], self.columns.max(1));
        let mut above = &zeros[..];
        for ((row, low), high) in
            self.levels.chunks(columns).zip(low.chunks_mut(columns)).zip(high.chunks_mut(columns))
        {
            let mut rise_at_left = 0;
            for (((level, above), low), high) in row.iter().zip(above).zip(low).zip(high) {
                let rise = level.wrapping_sub(*above);
                let residual = rise.wrapping_sub(rise_at_left) as i16;
                [*low, *high] = ((residual << 1) ^ (residual >> 15)).to_le_bytes();
                rise_at_left = rise;
            }
            above = row;
        }
        // Level 1 has fixed codes only, which doubles the size of these small residuals.
        let mut stream = ZlibEncoder::new(Vec::new(), Compression::new(2));
        stream.write_all(&bytes).and_then(|()| stream.finish()).expect("writing to memory cannot fail")
    }
}
