//! The few operators that every formula is reduced to. A condition is 1 where it holds, else 0.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Abs,
    Sqrt,
    Floor,
    Sin,
    Cos,
    Exp,
    /// `exp(a) − 1`, which keeps the hyperbolic functions exact near 0.
    ExpMinusOne,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    /// The first, unless the second is less. That is Luau's rule for NaN.
    Min,
    /// The first, unless the second is greater.
    Max,
    Less,
    LessOrEqual,
    Equal,
    Power,
    Atan2,
}

impl Unary {
    pub(super) fn apply(self, a: f64) -> f64 {
        match self {
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Floor => a.floor(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Exp => a.exp(),
            Self::ExpMinusOne => a.exp_m1(),
            Self::Log => a.ln(),
        }
    }

    /// About how many additions it is worth.
    pub(super) fn cost(self) -> u32 {
        match self {
            Self::Abs | Self::Floor => 1,
            Self::Sqrt => 2,
            Self::Sin | Self::Cos | Self::Exp | Self::ExpMinusOne | Self::Log => 10,
        }
    }
}

impl Binary {
    pub(super) fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::FloorDivide => (a / b).floor(),
            Self::Min if b < a => b,
            Self::Max if b > a => b,
            Self::Min | Self::Max => a,
            Self::Less => f64::from(a < b),
            Self::LessOrEqual => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
            Self::Power => a.powf(b),
            Self::Atan2 => a.atan2(b),
        }
    }

    /// About how many additions it is worth.
    pub(super) fn cost(self) -> u32 {
        match self {
            Self::Power | Self::Atan2 => 20,
            Self::Divide | Self::FloorDivide => 2,
            _ => 1,
        }
    }
}
