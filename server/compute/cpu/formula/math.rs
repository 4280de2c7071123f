//! Every operator on vectors, to within a few units in the last place. The polynomials are minimax fits
//! or Taylor series. Nothing is fused, so every processor gives the same bits.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use fearless_simd::prelude::*;

use crate::expression::{Binary, Unary};

/// Parts of π and of ln 2, so short that their products with whole numbers are exact.
const PI_PARTS: [f32; 4] = [3.140625, 9.670_257_6e-4, 6.277_114e-7, 1.215_420_1e-10];
const LN_2_PARTS: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];
/// Those products are exact for angles up to this.
const GREATEST_ANGLE: f32 = 1e4;

/// Replaces each vector of `$cells` with what `$result` makes of it, and of the same one of `$others`.
macro_rules! each {
    ($simd:ident, $cells:ident, |$a:ident| $result:expr) => {
        for cells in $cells.chunks_exact_mut(S::f32s::LEN) {
            let $a = S::f32s::from_slice($simd, cells);
            $result.store_slice(cells);
        }
    };
    ($simd:ident, $cells:ident, $others:ident, |$a:ident, $b:ident| $result:expr) => {
        for (cells, others) in $cells.chunks_exact_mut(S::f32s::LEN).zip($others.chunks_exact(S::f32s::LEN)) {
            let ($a, $b) = (S::f32s::from_slice($simd, cells), S::f32s::from_slice($simd, others));
            $result.store_slice(cells);
        }
    };
}

#[inline(always)]
pub fn unary<S: Simd>(simd: S, operator: Unary, cells: &mut [f32]) {
    let math = Math(simd);
    match operator {
        Unary::Abs => each!(simd, cells, |a| a.abs()),
        Unary::Sqrt => each!(simd, cells, |a| a.sqrt()),
        Unary::Floor => each!(simd, cells, |a| a.floor()),
        Unary::Sin => math.waves(cells, 0.0, f32::sin),
        Unary::Cos => math.waves(cells, 0.5, f32::cos),
        Unary::Exp => each!(simd, cells, |a| math.exp(a)),
        Unary::ExpMinusOne => {
            each!(simd, cells, |a| a.abs().simd_lt(0.35).select(math.small_exp(a), math.exp(a) - 1.0))
        }
        Unary::Log => each!(simd, cells, |a| {
            let (twos, rest) = math.log_parts(a);
            twos * LN_2_PARTS[0] + (rest + twos * LN_2_PARTS[1])
        }),
    }
}

#[inline(always)]
pub fn binary<S: Simd>(simd: S, operator: Binary, cells: &mut [f32], others: &[f32]) {
    let math = Math(simd);
    let (zero, one) = (math.splat(0.0), math.splat(1.0));
    match operator {
        Binary::Add => each!(simd, cells, others, |a, b| a + b),
        Binary::Subtract => each!(simd, cells, others, |a, b| a - b),
        Binary::Multiply => each!(simd, cells, others, |a, b| a * b),
        Binary::Divide => each!(simd, cells, others, |a, b| a / b),
        Binary::FloorDivide => each!(simd, cells, others, |a, b| (a / b).floor()),
        Binary::Min => each!(simd, cells, others, |a, b| b.simd_lt(a).select(b, a)),
        Binary::Max => each!(simd, cells, others, |a, b| b.simd_gt(a).select(b, a)),
        Binary::Less => each!(simd, cells, others, |a, b| a.simd_lt(b).select(one, zero)),
        Binary::LessOrEqual => each!(simd, cells, others, |a, b| a.simd_le(b).select(one, zero)),
        Binary::Equal => each!(simd, cells, others, |a, b| a.simd_eq(b).select(one, zero)),
        Binary::Power => each!(simd, cells, others, |a, b| math.power(a, b)),
        Binary::Atan2 => each!(simd, cells, others, |a, b| math.atan2(a, b)),
    }
}

#[derive(Clone, Copy)]
struct Math<S>(S);

impl<S: Simd> Math<S> {
    #[inline(always)]
    fn splat(self, value: f32) -> S::f32s {
        S::f32s::splat(self.0, value)
    }

    /// The highest power's coefficient comes first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, x: S::f32s, coefficients: [f32; N]) -> S::f32s {
        let mut sum = self.splat(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum * x + coefficient;
        }
        sum
    }

    /// Replaces each angle with `sin(angle + lead·π)`, for which `exact` is the library's function.
    #[inline(always)]
    fn waves(self, cells: &mut [f32], lead: f32, exact: fn(f32) -> f32) {
        let (simd, size) = (self.0, |angle: &f32| angle.abs().to_bits());
        if cells.iter().map(size).fold(0, u32::max) > GREATEST_ANGLE.to_bits() {
            each!(simd, cells, |angle| {
                let mut sine = self.sine(self.reduced(angle, lead));
                let lanes = sine.as_mut_slice().iter_mut().zip(angle.as_slice());
                let far = lanes.filter(|(_, angle)| angle.abs() > GREATEST_ANGLE);
                far.for_each(|(sine, &angle)| *sine = exact(angle));
                sine
            });
            return;
        }
        // Two short loops overlap their turns better than one long one.
        each!(simd, cells, |angle| self.reduced(angle, lead));
        each!(simd, cells, |rest| self.sine(rest));
    }

    /// The angle within ±π/2 that has the same sine as `angle + lead·π`.
    #[inline(always)]
    fn reduced(self, angle: S::f32s, lead: f32) -> S::f32s {
        let half_turns = (angle * FRAC_1_PI + lead).round_ties_even();
        let (taken, mut rest) = (half_turns - lead, angle);
        for part in PI_PARTS {
            rest -= taken * part;
        }
        (rest.bitcast::<S::i32s>() ^ (half_turns.to_int::<S::i32s>() << 31)).bitcast()
    }

    #[inline(always)]
    fn sine(self, angle: S::f32s) -> S::f32s {
        let (square, terms) = (angle * angle, [2.608_316e-6, -1.981_069e-4, 8.333_079e-3, -0.166_666_6]);
        angle + angle * square * self.polynomial(square, terms)
    }

    /// `exp(x) − 1`, for `x` within ±0.35.
    #[inline(always)]
    fn small_exp(self, x: S::f32s) -> S::f32s {
        x + x * x * self.polynomial(x, [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5])
    }

    /// `exp(rest) · 2^twos`, for a small `rest` and a whole `twos`.
    #[inline(always)]
    fn scaled_exp(self, rest: S::f32s, twos: S::f32s) -> S::f32s {
        // The last power of two is a factor of its own, since 2¹²⁸ is past `f32`.
        let power: S::f32s = ((twos.to_int::<S::i32s>() + 126) << 23).bitcast();
        let value = (self.small_exp(rest) + 1.0) * 2.0 * power;
        let value = twos.simd_gt(128.0).select(self.splat(f32::INFINITY), value);
        twos.simd_lt(-125.0).select(self.splat(0.0), value)
    }

    #[inline(always)]
    fn exp(self, x: S::f32s) -> S::f32s {
        let twos = (x * LOG2_E).round_ties_even();
        self.scaled_exp(x - twos * LN_2_PARTS[0] - twos * LN_2_PARTS[1], twos)
    }

    /// `log(x)` is the first times ln 2, plus the second.
    #[inline(always)]
    fn log_parts(self, x: S::f32s) -> (S::f32s, S::f32s) {
        let is_tiny = x.simd_lt(f32::MIN_POSITIVE);
        let bits: S::i32s = is_tiny.select(x * 16_777_216.0, x).bitcast();
        let twos = (bits - (SQRT_2 / 2.0).to_bits() as i32) >> 23;
        let near_one: S::f32s = (bits - (twos << 23)).bitcast();
        let ratio = (near_one - 1.0) / (near_one + 1.0);
        let rest = ratio * self.polynomial(ratio * ratio, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]);
        let odd = x.simd_eq(0.0).select(self.splat(f32::NEG_INFINITY), x.sqrt());
        let twos = twos.to_float::<S::f32s>() - is_tiny.select(self.splat(24.0), self.splat(0.0));
        (twos, (x.simd_gt(0.0) & x.simd_lt(f32::INFINITY)).select(rest, odd))
    }

    /// Whole powers of 2 are exact.
    #[inline(always)]
    fn power(self, base: S::f32s, exponent: S::f32s) -> S::f32s {
        let (twos, rest) = self.log_parts(base.abs());
        let log = exponent * (twos + rest * LOG2_E);
        let whole = log.round_ties_even();
        let size = self.scaled_exp((log - whole) * LN_2, whole);
        let is_odd = (exponent * 0.5).floor().simd_ne(exponent * 0.5);
        let signed =
            exponent.floor().simd_eq(exponent).select(is_odd.select(-size, size), self.splat(f32::NAN));
        exponent.simd_eq(0.0).select(self.splat(1.0), base.simd_lt(0.0).select(signed, size))
    }

    #[inline(always)]
    fn atan2(self, y: S::f32s, x: S::f32s) -> S::f32s {
        let (zero, is_steep) = (self.splat(0.0), y.abs().simd_gt(x.abs()));
        let (low, high) = (is_steep.select(x, y).abs(), is_steep.select(y, x).abs());
        let slope = (high.simd_eq(0.0) & low.simd_eq(0.0)).select(zero, low / high);
        // Past 22.5°, measure from the diagonal.
        let is_far = slope.simd_gt(SQRT_2 - 1.0);
        let slope = is_far.select((slope - 1.0) / (slope + 1.0), slope);
        let terms = [0.080_537_446, -0.138_776_85, 0.199_777_11, -0.333_329_5];
        let angle = slope + slope * slope * slope * self.polynomial(slope * slope, terms);
        let angle = is_far.select(angle + FRAC_PI_4, angle);
        let angle = is_steep.select(self.splat(FRAC_PI_2) - angle, angle);
        x.is_sign_negative().select(self.splat(PI) - angle, angle).copysign(y)
    }
}
