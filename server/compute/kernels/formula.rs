//! The formula kernel: a [`Plan`](crate::expression::Plan) that was compiled from users' expressions.
//!
//! Natively it is interpreted, and for the device it is written out as WGSL around
//! `shaders/compute/formula.wgsl`, which has the same constants.

use bytemuck::{Pod, Zeroable};

/// A guarded output goes no further from 0 than this.
pub const GREATEST: f32 = 1e12;
/// A guarded output that is nearer to 0 than this is 0, so that a dying field never turns into slow
/// denormal numbers.
pub(in crate::compute) const LEAST: f32 = 1e-30;
/// Brings gradient noise to about −1 to 1.
pub(in crate::compute) const NOISE_GAIN: f32 = 1.3;
/// Beyond this many units, `f32` cannot place a point within one.
pub(in crate::compute) const NOISE_EXTENT: f32 = 4e6;

/// The cells that a program runs on.
#[derive(Clone, Copy)]
pub struct Window {
    /// Where the first of them is in the inputs. It is `[0, 0]` for a program that reads neighbours.
    pub origin: [u32; 2],
    /// That of the outputs.
    pub size: [u32; 2],
}

impl Window {
    pub fn whole(size: [u32; 2]) -> Self {
        Self { origin: [0, 0], size }
    }
}

/// The numbers that one run of a program is given.
#[derive(Clone, Default, PartialEq)]
pub struct Given {
    /// From [`Program::uniforms`](crate::expression::Program::uniforms).
    pub uniforms: Vec<f32>,
    /// Decides `noise`.
    pub seed: u32,
    /// Decides `random`.
    pub chance: u32,
    /// The bit that its first output has in an [`Overflow`].
    pub first_bit: u32,
}

/// Which guarded outputs have passed [`GREATEST`] or been NaN: a bit for each.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Overflow {
    pub so_far: u32,
    /// Those that had when this was found. While it is not 0, a repeating program changes nothing.
    pub stopped_by: u32,
    /// The program's time then.
    pub stopped_at: f64,
}
