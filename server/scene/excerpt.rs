//! A field, or a region of it, on its way to a file.

use std::sync::Arc;

use super::Scene;
use crate::base::budget::{self, Lease};
use crate::base::{Georeference, Grid, Region, RegionOptions, Result};
use crate::compute::{Reading, RegionsReading};

pub struct Excerpt {
    pub reading: ExcerptReading,
    /// Unless it is the whole.
    pub region: Option<Region>,
    pub georeference: Option<Georeference>,
    /// A cell's width in height units.
    pub cell_size: Option<f64>,
    pub lease: Lease,
}

pub enum ExcerptReading {
    Whole(Reading),
    Part(RegionsReading),
}

impl Scene {
    /// Like [`Scene::ask_field`], with where the values lie.
    pub fn ask_excerpt(&self, layer: &str, field: &str, part: RegionOptions) -> Result<Excerpt> {
        let (size, (georeference, cell_size)) = (self.field_size(layer, field)?, self.georeference(layer)?);
        let lease = |bytes: usize| budget::reserve(bytes as u64, "a copy of the field");
        if !part.is_given() {
            let (lease, reading) = (lease(4 * Grid::cells(size))?, self.ask_field(layer, field)?);
            return Ok(Excerpt {
                reading: ExcerptReading::Whole(reading),
                region: None,
                georeference,
                cell_size,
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
