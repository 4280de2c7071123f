//! Whether a headerless file was read as it was meant. Land is smooth, and misread land is not.

use super::options::{Endian, import_option};

/// Pairs of cells that are compared for one verdict.
const SAMPLES: usize = 20_000;
/// A smaller file has too few to tell by.
const FEWEST_CELLS: usize = 64;

/// A file's numbers as plain bits, which grow with the value for floats too.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub bytes: &'a [u8],
    pub width: usize,
    pub endian: Endian,
}

impl Words<'_> {
    /// The same bytes in the other order, if they are far smoother that way.
    pub fn smoother_when_swapped(self) -> Option<Self> {
        let swapped =
            Self { endian: if self.endian == Endian::Big { Endian::Little } else { Endian::Big }, ..self };
        (self.count() >= FEWEST_CELLS && 4.0 * swapped.typical_step() < self.typical_step())
            .then_some(swapped)
    }

    /// Whether 16-bit levels jump between their two ends, as heights on both sides of 0 would.
    pub fn seem_signed(self) -> bool {
        let step =
            |shift: u32| self.mean(1, |a, b| f64::from(((a + shift) % 65536).abs_diff((b + shift) % 65536)));
        let is_mask = self.mean(1, |a, _| f64::from(a != 0 && a != 65535)) < 0.5;
        self.width == 2 && self.count() >= FEWEST_CELLS && !is_mask && 4.0 * step(32768) < step(0)
    }

    /// The columns and rows at which each row is most like the next, if one such size stands out.
    pub fn likeliest_size(self) -> Option<[usize; 2]> {
        let (count, side) = (self.count(), self.count().isqrt());
        let widths =
            (side / 4..=4 * side).filter(|&columns| count >= FEWEST_CELLS && count.is_multiple_of(columns));
        let mut ranked: Vec<_> = widths.map(|columns| (self.roughness(columns), columns)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (&(best, columns), &(worst, _)) = (ranked.first()?, ranked.last()?);
        (2.0 * best < worst).then_some([columns, count / columns])
    }

    /// A warning for a file that was taken to be `side` cells square, and may not be.
    pub fn doubt_about_square(self, side: usize) -> Option<String> {
        let (square, option) = (self.roughness(side), import_option("size"));
        let better = self.likeliest_size().filter(|&[columns, _]| {
            // Land that only rises from row to row is smoother at any narrower width.
            self.roughness(columns) < 0.6 * square * (columns as f64 / side as f64).min(1.0)
        });
        // Every 16:9 grid has a square count.
        let wide = [side * 4 / 3, side * 3 / 4];
        let may_be_wide = side >= 48 && side.is_multiple_of(12) && square > 0.8 * self.roughness(wide[0]);
        let [columns, rows] = better.or(may_be_wide.then_some(wide))?;
        let verb = if better.is_some() { "looks like" } else { "may as well be" };
        Some(format!(
            "it was read as {side}×{side}, but {verb} {columns}×{rows}; give {option} as columns,rows"
        ))
    }

    fn count(self) -> usize {
        self.bytes.len() / self.width
    }

    /// The mean number of bits in which neighbours' values lie apart, as a step, so that no cliff decides.
    fn typical_step(self) -> f64 {
        self.mean(1, |a, b| f64::from(a.abs_diff(b)).ln_1p()).exp()
    }

    /// The mean difference between values that lie `apart` cells apart.
    fn roughness(self, apart: usize) -> f64 {
        let value = |word: u32| if self.width == 4 { f64::from(f32::from_bits(word)) } else { word.into() };
        self.mean(apart, |a, b| Some((value(a) - value(b)).abs()).filter(|step| *step < 1e12).unwrap_or(0.0))
    }

    fn mean(self, apart: usize, measure: impl Fn(u32, u32) -> f64) -> f64 {
        let word = |index: usize| {
            let (bytes, join) = (self.bytes[index * self.width..][..self.width].iter(), |word, &byte| {
                word << 8 | u32::from(byte)
            });
            if self.endian == Endian::Big { bytes.fold(0, join) } else { bytes.rfold(0, join) }
        };
        let pairs = self.count().saturating_sub(apart);
        let samples = pairs.min(SAMPLES);
        // Steps of the golden ratio keep clear of any width.
        let place = |index: usize| match pairs > SAMPLES {
            true => ((index as f64 * 0.618_033_988_749_895).fract() * pairs as f64) as usize,
            false => index,
        };
        (0..samples).map(place).map(|cell| measure(word(cell), word(cell + apart))).sum::<f64>()
            / samples.max(1) as f64
    }
}
