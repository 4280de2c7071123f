//! A field, or a region of it, on its way to a file.

use std::sync::Arc;

use super::Scene;
use crate::base::budget::{self, Lease};
use crate::base::{Georeference, Grid, Region, RegionOptions, Result};
use crate::compute::{Reading, RegionsReading};
use crate::formats::field::Scenery;

pub struct Excerpt {
    pub reading: ExcerptReading,
    /// Unless it is the whole.
    pub region: Option<Region>,
    pub georeference: Option<Georeference>,
    /// A cell's width in height units.
    pub cell_size: Option<f64>,
    pub scenery: Scenery,
    pub lease: Lease,
}

pub enum ExcerptReading {
    Whole(Reading),
    Part(RegionsReading),
}

impl Scene {
    /// Like [`Scene::ask_field`], with where the values lie and, if that `is_shown`, what covers them.
    pub fn ask_excerpt(
        &self,
        layer: &str,
        field: &str,
        part: RegionOptions,
        is_shown: bool,
    ) -> Result<Excerpt> {
        let (size, (georeference, cell_size)) = (self.field_size(layer, field)?, self.georeference(layer)?);
        let cover_bytes = if is_shown { 12 * Grid::cells(size) } else { 0 };
        let lease = |bytes: usize| budget::reserve((bytes + cover_bytes) as u64, "a copy of the field");
        if !part.is_given() {
            let (lease, reading) = (lease(4 * Grid::cells(size))?, self.ask_field(layer, field)?);
            return Ok(Excerpt {
                reading: ExcerptReading::Whole(reading),
                region: None,
                georeference,
                cell_size,
                scenery: self.scenery(layer, field, is_shown)?,
                lease,
            });
        }
        let region = part.clip(size)?;
        Ok(Excerpt {
            lease: lease(8 * region.cells())?,
            reading: ExcerptReading::Part(self.ask_regions(layer, field, vec![region])?),
            region: Some(region),
            georeference: georeference.map(|whole| region.georeference(whole)),
            cell_size: cell_size.map(|width| width * f64::from(region.stride)),
            scenery: self.scenery(layer, field, is_shown)?.within(region),
        })
    }
}

impl ExcerptReading {
    /// Waits for the values.
    pub fn collect(self) -> Result<Arc<Grid>> {
        match self {
            Self::Whole(reading) => reading.collect(),
            Self::Part(reading) => Ok(reading.collect()?.grid(0).into()),
        }
    }
}
