//! How a layer describes the fields that it shows to the outside.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{Error, Grid, Result, names};

/// A 2D array of `f32` that a layer shows to the outside.
#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Field")]
pub struct FieldInfo {
    pub name: Cow<'static, str>,
    pub description: &'static str,
    pub writable: bool,
    #[serde(skip)]
    pub bounds: Bounds,
}

/// The values that may be written to a field.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub range: [f32; 2],
    /// Whether NaN may be.
    pub no_data: bool,
}

impl Bounds {
    /// For a field with no natural bounds: far past any real height, and far from overflow.
    pub const ANY: Self = Self { range: [-1e12, 1e12], no_data: false };
    pub const AMOUNT: Self = Self { range: [0.0, Self::ANY.range[1]], no_data: false };
    pub const SHARE: Self = Self { range: [0.0, 1.0], no_data: false };

    pub const fn or_no_data(self) -> Self {
        Self { no_data: true, ..self }
    }

    /// Refuses a grid with a value that must not get into a solver, naming its cell.
    pub fn check(self, name: &str, grid: &Grid) -> Result<()> {
        let [least, most] = self.range;
        let allowed = |value: &f32| (least..=most).contains(value) || (self.no_data && value.is_nan());
        let Some(index) = grid.values.iter().position(|value| !allowed(value)) else { return Ok(()) };
        let (value, column, row) = (grid.values[index], index % grid.columns(), index / grid.columns());
        Err(Error::invalid(format!(
            "`{name}` cannot be {value:?} at cell [{column}, {row}]; it takes finite numbers from {least:?} to {most:?}"
        )))
    }
}

impl FieldInfo {
    /// What a wave surface has in place of velocities.
    pub const PREVIOUS: Self = Self::writable(
        "previous",
        "The heights one substep earlier. Write it after `height` to set the velocity too.",
        Bounds::ANY,
    );

    pub const fn read_only(name: &'static str, description: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), description, writable: false, bounds: Bounds::ANY }
    }

    pub const fn writable(name: &'static str, description: &'static str, bounds: Bounds) -> Self {
        Self { name: Cow::Borrowed(name), description, writable: true, bounds }
    }

    /// A writable field that a user has named.
    pub fn named(name: &str, description: &'static str) -> Self {
        Self { name: name.to_owned().into(), description, writable: true, bounds: Bounds::ANY }
    }

    /// The one of a `kind`'s `fields` that has this name.
    pub fn find<'a>(fields: &'a [Self], kind: &str, name: &str) -> Result<&'a Self> {
        let unknown =
            || names::unknown(&format!("{kind} field"), name, fields.iter().map(|field| &field.name));
        fields.iter().find(|field| field.name == name).ok_or_else(unknown)
    }

    pub fn find_writable<'a>(fields: &'a [Self], kind: &str, name: &str) -> Result<&'a Self> {
        let writable = fields.iter().filter(|field| field.writable).map(|field| &field.name);
        let read_only =
            || Error::invalid(format!("the field `{name}` is read-only{}", names::choices("", writable)));
        Some(Self::find(fields, kind, name)?).filter(|field| field.writable).ok_or_else(read_only)
    }
}
