//! From the several samples of a pixel to one value.

use super::ImportOptions;
use super::levels::Packing;
use super::options::{ImportEncoding, import_option};
use crate::base::{Error, Result};

/// How far a colour conversion, and then half floats, may take the channels of a grey apart.
const ROUNDING: f64 = 0.002;

/// What a file has for each pixel.
#[derive(Clone, Copy)]
pub struct Bands {
    /// Samples, alpha included.
    pub count: usize,
    /// Whether the first three are red, green and blue.
    pub is_color: bool,
    /// Whether the last is alpha, where 0 is no data.
    pub has_alpha: bool,
    /// Whether they are bytes.
    pub is_8_bit: bool,
}

/// A way to read the pixels of one file.
#[derive(Clone, Copy)]
pub struct Reading {
    bands: Bands,
    rule: Rule,
}

#[derive(Clone, Copy)]
enum Rule {
    Band(usize),
    /// Grey that was saved as colour: every band must say the same, but for rounding.
    Agreed,
    Luma,
    Packed(Packing),
}

impl Bands {
    pub fn reading(self, options: &ImportOptions) -> Result<Reading> {
        let packed = |packing| {
            let needs =
                || format!("this {} needs a colour picture with 8 bits a channel", import_option("encoding"));
            (self.is_color && self.is_8_bit)
                .then_some(Rule::Packed(packing))
                .ok_or_else(|| Error::invalid(needs()))
        };
        let rule = match (options.band.map(usize::from), options.encoding) {
            (Some(band), _) if (1..=self.count).contains(&band) => Rule::Band(band - 1),
            (Some(band), _) => {
                return Err(Error::invalid(format!(
                    "{} is {band}, but the file has {}",
                    import_option("band"),
                    self.count
                )));
            }
            (_, Some(ImportEncoding::Terrarium)) => packed(Packing::TERRARIUM)?,
            (_, Some(ImportEncoding::TerrainRgb)) => packed(Packing::TERRAIN_RGB)?,
            (_, Some(ImportEncoding::Luma)) if self.is_color => Rule::Luma,
            _ if self.count - usize::from(self.has_alpha) == 1 => Rule::Band(0),
            _ => Rule::Agreed,
        };
        Ok(Reading { bands: self, rule })
    }
}

impl Reading {
    /// Sets `cells` from `samples`, which holds each pixel's bands side by side.
    pub fn fill(self, samples: &[f64], cells: &mut [f32], finish: impl Fn(f64) -> f32) -> Result<()> {
        let Bands { count, has_alpha, is_color, is_8_bit } = self.bands;
        for (cell, pixel) in cells.iter_mut().zip(samples.chunks_exact(count)) {
            let leeway = match (is_color, is_8_bit) {
                (false, _) => 0.0,
                (true, true) => 1.0,
                (true, false) => ROUNDING * pixel[0].abs().max(1.0),
            };
            let agrees = |other: &f64| {
                *other == pixel[0]
                    || (other - pixel[0]).abs() <= leeway
                    || (other.is_nan() && pixel[0].is_nan())
            };
            *cell = finish(match self.rule {
                _ if has_alpha && pixel[count - 1] == 0.0 => f64::NAN,
                Rule::Band(band) => pixel[band],
                Rule::Agreed if pixel[..count - usize::from(has_alpha)].iter().all(agrees) => pixel[0],
                Rule::Agreed => return Err(self.ambiguous()),
                // Rec. 709, whose primaries sRGB shares.
                Rule::Luma => 0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2],
                Rule::Packed(packing) => packing.height([pixel[0], pixel[1], pixel[2]]),
            });
        }
        Ok(())
    }

    fn ambiguous(self) -> Error {
        Error::invalid(if self.bands.is_color {
            let option = import_option("encoding");
            format!(
                "this is a colour picture, so say how it holds heights with {option}: terrarium, terrain-rgb or luma"
            )
        } else {
            format!(
                "the file has {} bands that differ; choose one with {}",
                self.bands.count,
                import_option("band")
            )
        })
    }
}
