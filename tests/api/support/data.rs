//! Fields and pictures, made and compared.

use std::io::Cursor;

pub type Picture = image::RgbaImage;

/// A PNG file whose pixels are `color(x, y)`.
pub fn png(width: u32, height: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    Picture::from_fn(width, height, |x, y| color(x, y).into())
        .write_to(&mut file, image::ImageFormat::Png)
        .unwrap();
    file.into_inner()
}

#[derive(Clone)]
pub struct Field {
    pub columns: usize,
    pub rows: usize,
    pub values: Vec<f32>,
}

impl Field {
    /// Calls `value(column, row)` for each cell, in order.
    pub fn from_fn(columns: usize, rows: usize, mut value: impl FnMut(f64, f64) -> f64) -> Self {
        let values =
            (0..columns * rows).map(|index| value((index % columns) as f64, (index / columns) as f64) as f32);
        Self { columns, rows, values: values.collect() }
    }

    /// White noise from −1 to 1.
    pub fn noise(columns: usize, rows: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self::from_fn(columns, rows, |_, _| 2.0 * random.f64() - 1.0)
    }

    pub fn at(&self, column: usize, row: usize) -> f64 {
        assert!(column < self.columns);
        self.values[row * self.columns + column].into()
    }

    pub fn sum(&self) -> f64 {
        self.values.iter().copied().map(f64::from).sum()
    }

    pub fn sum_of_squares(&self) -> f64 {
        self.values.iter().map(|&value| f64::from(value).powi(2)).sum()
    }

    /// The largest magnitude; NaN if there is a NaN.
    pub fn peak(&self) -> f64 {
        self.values.iter().map(|value| value.abs()).max_by(f32::total_cmp).unwrap_or(0.0).into()
    }

    /// The largest difference from a field of the same size.
    #[track_caller]
    pub fn distance(&self, other: &Self) -> f64 {
        assert_eq!((self.columns, self.rows), (other.columns, other.rows));
        Self { values: self.values.iter().zip(&other.values).map(|(a, b)| a - b).collect(), ..*self }.peak()
    }
}

/// Bit for bit.
impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.columns == other.columns
            && self
                .values
                .iter()
                .map(|value| value.to_bits())
                .eq(other.values.iter().map(|value| value.to_bits()))
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}×{} with peak {} and sum {}", self.columns, self.rows, self.peak(), self.sum())
    }
}
