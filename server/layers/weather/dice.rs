//! Random numbers that belong to one particle or cloud, whatever else has been drawn.

use crate::base::hash::{hash, hash2, unit};

pub struct Dice(u32);

impl Dice {
    pub fn new(seed: u32, number: u64) -> Self {
        Self(hash2(number as u32, hash2((number >> 32) as u32, seed)))
    }

    pub fn bits(&mut self) -> u32 {
        self.0 = hash(self.0);
        self.0
    }

    /// From 0 up to, but not including, 1.
    pub fn roll(&mut self) -> f64 {
        unit(self.bits()).into()
    }

    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * self.roll()
    }
}
