//! Several regions of a field in one read, of no more than they need.

use std::sync::Arc;

use super::{Combination, Field, FieldRef, Reading, texture};
use crate::base::{Grid, Region, Result};
use crate::device::Readback;

/// Regions whose values may still be on their way from the device.
pub struct RegionsReading {
    regions: Vec<Region>,
    source: Source,
}

enum Source {
    /// The regions' values, end to end.
    AtHand(Vec<f32>),
    /// The same, in pieces of so many.
    Asked(Vec<(usize, Readback)>),
    Combined(Combination, Box<[Source; 2]>),
    /// Where the regions overlap so much that this is less.
    Whole(Reading),
}

pub struct Regions {
    /// Each with the index of its first value.
    regions: Vec<(Region, usize)>,
    values: Values,
}

enum Values {
    EndToEnd(Vec<f32>),
    Whole(Arc<Grid>),
}

impl FieldRef<'_> {
    /// Like [`Field::ask`]. The caller leases the memory of the regions' cells, or of the grid's if those are fewer.
    pub fn ask_regions(&self, regions: Vec<Region>) -> Result<RegionsReading> {
        let cells: usize = regions.iter().map(|region| region.cells()).sum();
        let ask = |field: &Field| field.ask_cells(&regions, cells);
        let source = match self {
            _ if cells >= Grid::cells(self.size()) => Source::Whole(self.ask()?),
            Self::Combined(how, [first, second]) => {
                Source::Combined(*how, [ask(first)?, ask(second)?].into())
            }
            _ => self.with(ask)?,
        };
        Ok(RegionsReading { regions, source })
    }
}

impl Field {
    fn ask_cells(&self, regions: &[Region], cells: usize) -> Result<Source> {
        if let Some(value) = self.even {
            return Ok(Source::AtHand(vec![value; cells]));
        }
        if let Some((recorder, texture)) = self.only_on_device().filter(|_| self.rows.get().is_none()) {
            return texture::ask_regions(recorder, texture, regions).map(Source::Asked);
        }
        let (rows, mut values) = (self.rows(), Vec::with_capacity(cells));
        regions.iter().for_each(|region| region.cut(|row| rows.row(row), &mut values));
        Ok(Source::AtHand(values))
    }
}

impl RegionsReading {
    /// Whether collecting it takes no time.
    pub fn is_at_hand(&self) -> bool {
        matches!(self.source, Source::AtHand(_))
    }

    /// Waits for the values.
    pub fn collect(self) -> Result<Regions> {
        let place = |next: &mut usize, region: Region| {
            Some((region, std::mem::replace(next, *next + region.cells())))
        };
        let values = match self.source {
            Source::Whole(reading) => Values::Whole(reading.collect()?),
            source => Values::EndToEnd(source.collect()?),
        };
        Ok(Regions { regions: self.regions.into_iter().scan(0, place).collect(), values })
    }
}

impl Source {
    fn collect(self) -> Result<Vec<f32>> {
        match self {
            Self::AtHand(values) => Ok(values),
            Self::Whole(reading) => Ok(reading.collect()?.values.clone()),
            Self::Asked(pieces) => {
                let mut values = vec![0.0; pieces.iter().map(|(count, _)| count).sum()];
                let mut rest = &mut values[..];
                for (count, readback) in pieces {
                    readback
                        .collect(bytemuck::cast_slice_mut(rest.split_off_mut(..count).unwrap_or_default()))?;
                }
                texture::unmark(&mut values);
                Ok(values)
            }
            Self::Combined(how, sources) => {
                let [first, second] = sources.map(Self::collect);
                Ok(first?.into_iter().zip(second?).map(|(first, second)| how.apply(first, second)).collect())
            }
        }
    }
}

impl Regions {
    /// A copy of the one that was asked for at this index.
    pub fn grid(&self, index: usize) -> Grid {
        let (region, first) = self.regions[index];
        let mut values = Vec::with_capacity(region.cells());
        match &self.values {
            Values::EndToEnd(all) => values.extend(&all[first..][..region.cells()]),
            Values::Whole(grid) => region.cut(|row| &grid.values[row * grid.columns()..], &mut values),
        }
        Grid::new(region.size(), values)
    }
}
