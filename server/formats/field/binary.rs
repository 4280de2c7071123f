//! Binary numbers of any type and byte order.

use half::f16;
use rayon::prelude::*;

use super::options::Endian;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Unsigned,
    Signed,
    Float,
}

/// One type of binary number.
#[derive(Clone, Copy)]
pub struct Number {
    pub bytes: usize,
    decode: fn(&[u8], &mut Vec<f64>),
}

/// The order in which decoders hand over their samples.
pub const NATIVE: Endian = if cfg!(target_endian = "big") { Endian::Big } else { Endian::Little };

impl Number {
    /// `None` if there is no such type.
    pub fn new(kind: Kind, bytes: usize, endian: Endian) -> Option<Self> {
        macro_rules! decoder {
            ($type:ty, $widen:expr) => {
                match endian {
                    Endian::Little => |bytes, out| decode(bytes, out, <$type>::from_le_bytes, $widen),
                    Endian::Big => |bytes, out| decode(bytes, out, <$type>::from_be_bytes, $widen),
                }
            };
        }
        let decode: fn(&[u8], &mut Vec<f64>) = match (kind, bytes) {
            (Kind::Unsigned, 1) => decoder!(u8, f64::from),
            (Kind::Unsigned, 2) => decoder!(u16, f64::from),
            (Kind::Unsigned, 4) => decoder!(u32, f64::from),
            (Kind::Unsigned, 8) => decoder!(u64, |number| number as f64),
            (Kind::Signed, 1) => decoder!(i8, f64::from),
            (Kind::Signed, 2) => decoder!(i16, f64::from),
            (Kind::Signed, 4) => decoder!(i32, f64::from),
            (Kind::Signed, 8) => decoder!(i64, |number| number as f64),
            (Kind::Float, 2) => decoder!(f16, f64::from),
            (Kind::Float, 4) => decoder!(f32, f64::from),
            (Kind::Float, 8) => decoder!(f64, f64::from),
            _ => return None,
        };
        Some(Self { bytes, decode })
    }

    /// Replaces the contents of `out` with the numbers in `bytes`.
    pub fn decode(self, bytes: &[u8], out: &mut Vec<f64>) {
        out.clear();
        (self.decode)(bytes, out);
    }

    /// Sets each of `cells` to the `value` of the next number in `bytes`, on all cores.
    pub fn fill(self, bytes: &[u8], cells: &mut [f32], value: impl Fn(f64) -> f32 + Sync) {
        const RUN: usize = 4096;
        let runs = cells.par_chunks_mut(RUN).zip(bytes.par_chunks(RUN * self.bytes));
        runs.for_each_init(Vec::new, |numbers, (cells, bytes)| {
            self.decode(bytes, numbers);
            cells.iter_mut().zip(numbers).for_each(|(cell, number)| *cell = value(*number));
        });
    }
}

fn decode<const N: usize, T>(
    bytes: &[u8],
    out: &mut Vec<f64>,
    read: impl Fn([u8; N]) -> T,
    widen: impl Fn(T) -> f64,
) {
    out.extend(bytes.as_chunks().0.iter().map(|&number| widen(read(number))));
}

/// The `bytes` of every value, one after another, on all cores.
pub fn encode<const N: usize>(values: &[f32], bytes: impl Fn(f32) -> [u8; N] + Sync) -> Vec<u8> {
    values.par_iter().map(|&value| bytes(value)).collect::<Vec<_>>().into_flattened()
}
