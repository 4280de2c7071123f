//! What follows from the land's shape: its slope and curvature, and the scenery that files show.

use std::cell::RefCell;
use std::sync::Arc;

use super::Terrain;
use crate::base::{Grid, Slopes};
use crate::compute::Field;
use crate::formats::field::{Palette, Scenery};
use crate::render::key_of;

#[derive(Clone, Copy)]
pub enum Measure {
    Slope,
    Curvature,
}

/// Each [`Measure`] as it was last worked out, since a script may sample it cell by cell.
#[derive(Default)]
pub struct Measured([RefCell<Option<(u64, Field)>>; 2]);

impl Terrain {
    pub(super) fn measure(&self, measure: Measure) -> Field {
        let (heights, gain) = (&self.land.height, self.cell().map(f64::recip));
        let key = key_of((heights.version(), gain.map(f64::to_bits), self.params.tileable));
        let mut kept = self.measured.0[measure as usize].borrow_mut();
        kept.take_if(|(known, _)| *known != key);
        let (_, field) = kept.get_or_insert_with(|| {
            let slopes =
                Slopes { grid: heights.grid(), gain, period: self.params.tileable.then_some(heights.size()) };
            let value = |cell: [u32; 2]| match measure {
                Measure::Slope => {
                    slopes.gradient(cell).map(|[x, y]| ((x * x + y * y).sqrt() as f32).atan().to_degrees())
                }
                Measure::Curvature => {
                    slopes.bend(cell, 1).map(|[x, y]| (0.0 - x * gain[0] - y * gain[1]) as f32)
                }
            };
            let mut field = heights.copy();
            field.write(Grid::from_fn(heights.size(), |column, row| {
                value([column, row]).map_or(f32::NAN, |value| value.clamp(f32::MIN, 1e36))
            }));
            (key, field)
        });
        field.copy()
    }

    pub(super) fn describe_scenery(&self) -> Scenery {
        let (params, land) = (&self.params, &self.land);
        let drained = || {
            let mut flow = land.flow.read();
            let cells = flow.values.len() as f32;
            flow.values.iter_mut().for_each(|flow| *flow /= cells);
            Arc::new(flow)
        };
        Scenery {
            wraps: params.tileable,
            palette: params.palette,
            range: Some(self.start.range),
            sea: params.sea_level.map(|level| level as f32),
            exaggeration: params.exaggeration,
            water: land.water.even().is_none().then(|| land.water.lasting_grid()),
            snow: self.catchment.lying_snow().map(|snow| snow.grid().resampled(params.grid).into()),
            erosion: Some(self.lend("erosion").with(Field::lasting_grid)),
            drained: (self.has_channels || params.palette == Palette::Flow).then(drained),
        }
    }
}
