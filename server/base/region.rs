//! A part of a grid, which may leave out columns and rows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Error, Georeference, Grid, Result};

/// A region as it is asked for.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RegionOptions {
    /// Only this part of the field: `column,row,columns,rows`. It is clipped to the grid.
    #[schemars(inner(range(min = -1_000_000_000, max = 1_000_000_000)))]
    pub region: Option<[i64; 4]>,
    /// Takes every so many columns and rows, from the first on; by default 1.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub stride: Option<u32>,
}

/// It lies within its grid, and is not empty.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub origin: [u32; 2],
    /// The columns and rows that it spans.
    pub extent: [u32; 2],
    pub stride: u32,
}

impl RegionOptions {
    pub fn is_given(self) -> bool {
        self != Self::default()
    }

    /// What is left of it on a grid of this size.
    pub fn clip(self, size: [u32; 2]) -> Result<Region> {
        let [column, row, columns, rows] = self.region.unwrap_or([0, 0, size[0].into(), size[1].into()]);
        let within = |cell: [i64; 2]| [0, 1].map(|axis| cell[axis].clamp(0, size[axis].into()) as u32);
        let (origin, end) = (within([column, row]), within([column + columns, row + rows]));
        if end[0] <= origin[0] || end[1] <= origin[1] {
            return Err(Error::invalid(format!(
                "the `region` {column},{row},{columns},{rows} has no cell on the {}×{} grid; it is \
                 column,row,columns,rows",
                size[0], size[1]
            )));
        }
        Ok(Region {
            origin,
            extent: [end[0] - origin[0], end[1] - origin[1]],
            stride: self.stride.unwrap_or(1),
        })
    }
}

impl Region {
    /// Of the grid that it gives.
    pub fn size(self) -> [u32; 2] {
        self.extent.map(|side| side.div_ceil(self.stride))
    }

    pub fn cells(self) -> usize {
        Grid::cells(self.size())
    }

    /// Column, row, columns and rows.
    pub fn bounds(self) -> [u32; 4] {
        [self.origin[0], self.origin[1], self.extent[0], self.extent[1]]
    }

    /// Appends its values, given each of the grid's rows by number.
    pub fn cut<'a>(self, row_at: impl Fn(usize) -> &'a [f32], out: &mut Vec<f32>) {
        let ([column, row, columns, rows], stride) =
            (self.bounds().map(|at| at as usize), self.stride as usize);
        for row in (row..row + rows).step_by(stride) {
            match &row_at(row)[column..][..columns] {
                values if stride == 1 => out.extend_from_slice(values),
                values => out.extend(values.iter().step_by(stride)),
            }
        }
    }

    /// Where it lies, so that each value keeps its coordinates.
    pub fn georeference(self, mut whole: Georeference) -> Georeference {
        let ([left, a, b, top, c, d], stride) = (whole.transform, f64::from(self.stride));
        let [column, row] = self.origin.map(|first| f64::from(first) + (1.0 - stride) / 2.0);
        let [a_wide, b_wide, c_wide, d_wide] = [a, b, c, d].map(|step| step * stride);
        whole.transform =
            [left + column * a + row * b, a_wide, b_wide, top + column * c + row * d, c_wide, d_wide];
        whole
    }
}
