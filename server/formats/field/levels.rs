//! Heights as whole numbers: stretched over a range, or packed into a colour.

use crate::base::{Error, Result};

/// Maps a range to 0 to 1.
#[derive(Clone, Copy)]
pub struct Stretch {
    start: f64,
    span: f64,
    logarithmic: bool,
}

impl Stretch {
    pub fn new(range: [f32; 2], logarithmic: bool) -> Self {
        let [start, end] = range.map(|end| if logarithmic { Self::log(end.into()) } else { end.into() });
        Self { start, span: end - start, logarithmic }
    }

    /// ln(1 + value), mirrored below 0 so that it suits any field.
    pub fn log(value: f64) -> f64 {
        value.abs().ln_1p().copysign(value)
    }

    /// The nearest level from 0 to `white`. No data and a flat range give 0.
    pub fn level(self, value: f32, white: u16) -> u16 {
        let value = if self.logarithmic { Self::log(value.into()) } else { value.into() };
        (((value - self.start) / self.span).clamp(0.0, 1.0) * f64::from(white) + 0.5) as u16
    }

    /// The value that lies a `fraction` of the way along a linear range.
    pub fn value(self, fraction: f64) -> f64 {
        self.start + fraction * self.span
    }
}

/// A height in metres as one 24-bit number, with red as its highest byte.
#[derive(Clone, Copy)]
pub struct Packing {
    name: &'static str,
    lowest: f64,
    steps_per_metre: f64,
}

impl Packing {
    pub const TERRARIUM: Self = Self { name: "terrarium", lowest: -32768.0, steps_per_metre: 256.0 };
    pub const TERRAIN_RGB: Self = Self { name: "terrain-rgb", lowest: -10000.0, steps_per_metre: 10.0 };

    pub fn height(self, [red, green, blue]: [f64; 3]) -> f64 {
        (65536.0 * red + 256.0 * green + blue) / self.steps_per_metre + self.lowest
    }

    pub fn color(self, height: f32) -> [u8; 3] {
        let [_, color @ ..] = (self.steps(height) as u32).to_be_bytes();
        color
    }

    /// Refuses a range of heights that does not fit.
    pub fn check(self, [min, max]: [f32; 2]) -> Result<()> {
        if self.steps(min) >= 0.0 && self.steps(max) < f64::from(1 << 24) {
            return Ok(());
        }
        let (name, lowest, highest) = (self.name, self.lowest, self.height([255.0; 3]).floor());
        Err(Error::invalid(format!(
            "{name} holds {lowest} to {highest}, but the field spans {min:?} to {max:?}"
        )))
    }

    fn steps(self, height: f32) -> f64 {
        ((f64::from(height) - self.lowest) * self.steps_per_metre).round()
    }
}
