//! A field as its layer lends it out: one that is stored, or one that is worked out when it is needed.

use rayon::prelude::*;

use super::{Field, Reading, texture};
use crate::base::{Grid, Result};

pub enum FieldRef<'a> {
    Stored(&'a Field),
    /// Cell by cell, from two fields of one size. It has no data where the second has none.
    Combined(Combination, [&'a Field; 2]),
    /// Made for this one use.
    Made(Box<Field>),
}

/// How two values make a third. The numbers are those of `shaders/compute/field.wgsl`.
#[derive(Clone, Copy)]
pub enum Combination {
    First = 0,
    Difference = 1,
    /// How far the first is below the second, or 0.
    Shortfall = 2,
    /// How far the first is above the second, or 0.
    Excess = 3,
}

impl Combination {
    pub(super) fn apply(self, first: f32, second: f32) -> f32 {
        match self {
            _ if second.is_nan() => f32::NAN,
            Self::First => first,
            Self::Difference => first - second,
            Self::Shortfall => (second - first).max(0.0),
            Self::Excess => (first - second).max(0.0),
        }
    }

    fn of_grids(self, [first, second]: [&Field; 2]) -> Grid {
        let mut grid = first.read();
        let cells = grid.values.par_iter_mut().zip(&second.grid().values).with_min_len(1 << 18);
        cells.for_each(|(value, &second)| *value = self.apply(*value, second));
        grid
    }
}

impl FieldRef<'_> {
    pub fn size(&self) -> [u32; 2] {
        match self {
            Self::Stored(field) | Self::Combined(_, [field, _]) => field.size,
            Self::Made(field) => field.size,
        }
    }

    /// Shows it to `work` as a field, which is worked out where its sources are.
    pub fn with<R>(&self, work: impl FnOnce(&Field) -> R) -> R {
        match self {
            Self::Stored(field) => work(field),
            Self::Made(field) => work(field),
            Self::Combined(how, fields @ [first, second]) => {
                let Some((recorder, source)) = first.only_on_device() else {
                    return work(&Field::of(&first.workspace, how.of_grids(*fields)));
                };
                let mut result = Field::formless(&first.workspace, first.size);
                result.set_texture(texture::combined(
                    recorder,
                    *how as u32,
                    [source, second.texture(recorder)],
                ));
                work(&result)
            }
        }
    }

    /// See [`Field::ask`].
    pub fn ask(&self) -> Result<Reading> {
        self.with(Field::ask)
    }

    /// Bilinear values at `[column, row]` points; `None` off the grid and on no-data.
    pub fn sample(&self, points: &[[f64; 2]]) -> Vec<Option<f32>> {
        let taps: Vec<_> = points.iter().map(|&point| Grid::taps(self.size(), point)).collect();
        let cells: Vec<_> = taps.iter().flatten().flatten().map(|(cell, _)| *cell).collect();
        let values = match self {
            Self::Combined(how, [first, second]) => {
                let pairs = first.sample(&cells).into_iter().zip(second.sample(&cells));
                pairs.map(|(first, second)| how.apply(first, second)).collect()
            }
            _ => self.with(|field| field.sample(&cells)),
        };
        let mut values = values.into_iter();
        let mut blend = |taps: [([u32; 2], f64); 4]| {
            Grid::blend(taps.map(|(_, weight)| (values.next().unwrap_or(f32::NAN), weight)))
        };
        taps.into_iter().map(|taps| taps.map(&mut blend).filter(|value| value.is_finite())).collect()
    }
}
