//! Counts operations, of which adding two numbers is one.

use naga::valid::FunctionInfo;
use naga::{
    Arena, ArraySize, BinaryOperator, Expression, Handle, MathFunction, Type, TypeInner, UniqueArena,
};

const TEXTURE_READ: u64 = 60;

/// What the parts of one function cost.
pub struct Costs<'a> {
    pub types: &'a UniqueArena<Type>,
    pub info: &'a FunctionInfo,
}

impl Costs<'_> {
    pub fn of_expression(&self, expressions: &Arena<Expression>, handle: Handle<Expression>) -> u64 {
        use MathFunction as F;
        let numbers = self.numbers_in(handle);
        match expressions[handle] {
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => TEXTURE_READ,
            Expression::Access { index, .. } if is_constant(expressions, index) => 0,
            // A computed index may be compared with every place.
            Expression::Access { base, .. } => self.numbers_in(base).min(256),
            Expression::Load { .. } | Expression::Compose { .. } => self.of_copy(handle),
            Expression::AccessIndex { .. } | Expression::Swizzle { .. } | Expression::Splat { .. } => 0,
            Expression::Binary { op: BinaryOperator::Divide | BinaryOperator::Modulo, .. } => {
                let is_float = self.inner(handle).scalar_kind() == Some(naga::ScalarKind::Float);
                numbers * if is_float { 4 } else { 24 }
            }
            Expression::Binary { op: BinaryOperator::Multiply, left, right } => {
                let is_matrix = |side| matches!(self.inner(side), TypeInner::Matrix { .. });
                numbers * if is_matrix(left) || is_matrix(right) { 6 } else { 1 }
            }
            Expression::Math { fun, arg, .. } => {
                let each = match fun {
                    F::Abs | F::Min | F::Max | F::Floor | F::Ceil | F::Round | F::Trunc | F::Transpose => 1,
                    F::Clamp | F::Fract | F::Step | F::Sign | F::Dot | F::Radians | F::Degrees => 2,
                    F::Mix | F::Cross | F::Length | F::Distance | F::Sqrt | F::InverseSqrt => 4,
                    F::Normalize | F::Reflect | F::FaceForward => 6,
                    F::Sin | F::Cos | F::Exp | F::Exp2 | F::Log | F::Log2 | F::SmoothStep | F::Refract => 20,
                    _ => 40,
                };
                numbers.max(self.numbers_in(arg)) * each
            }
            _ => numbers,
        }
    }

    /// Moving a value is free while it fits in a few registers.
    pub fn of_copy(&self, value: Handle<Expression>) -> u64 {
        self.numbers_in(value).saturating_sub(16)
    }

    fn inner(&self, handle: Handle<Expression>) -> &TypeInner {
        self.info[handle].ty.inner_with(self.types)
    }

    fn numbers_in(&self, handle: Handle<Expression>) -> u64 {
        numbers_in(self.types, self.inner(handle))
    }
}

pub fn is_constant(expressions: &Arena<Expression>, handle: Handle<Expression>) -> bool {
    matches!(expressions[handle], Expression::Constant(_) | Expression::Literal(_))
}

/// How many numbers a type holds or points to. naga has refused any that takes more than 4 GB.
pub fn numbers_in(types: &UniqueArena<Type>, inner: &TypeInner) -> u64 {
    let of = |handle: Handle<Type>| numbers_in(types, &types[handle].inner);
    match *inner {
        TypeInner::Vector { size, .. } => size as u64,
        TypeInner::Matrix { columns, rows, .. } => columns as u64 * rows as u64,
        TypeInner::Pointer { base, .. } => of(base),
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => of(base) * u64::from(count.get()),
        TypeInner::Struct { ref members, .. } => members.iter().map(|member| of(member.ty)).sum(),
        _ => 1,
    }
}
