//! Undo. Each step keeps only what it is about to change, as spare memory that the budget can take back.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Terrain;
use super::brush::Dab;
use super::fields::Stored;
use super::params::Params;
use super::start::Start;
use crate::base::declare::Nothing;
use crate::base::spare::Spare;
use crate::base::{Error, Georeference, Grid, Result, limits};
use crate::compute::Field;
use crate::layers::Env;

/// Beyond this many steps, the history stays within so many bytes.
const STEPS_OF_ANY_SIZE: usize = 3;
const MOST_BYTES: u64 = 256 << 20;
/// What a record takes beside its cells.
const RECORD_BYTES: u64 = 512;

/// The oldest step is first.
#[derive(Default)]
pub struct History(VecDeque<Step>);

#[derive(Default)]
struct Step {
    /// One, or one for each touch of a stroke.
    records: Vec<Spare<Arc<Record>>>,
    bytes: u64,
    /// Whether a `brush` may continue it.
    is_stroke: bool,
}

struct Record {
    range: [f32; 2],
    has_channels: bool,
    change: Change,
}

enum Change {
    /// With the values that were under it.
    Dab(Dab, Vec<f32>),
    /// `None` is a field that had never been written.
    Fields(Vec<(Stored, Option<Arc<Grid>>)>, Option<Box<Map>>),
}

/// What goes when the land is replaced.
struct Map {
    params: Params,
    start: Arc<Grid>,
    georeference: Option<Georeference>,
    is_noise: bool,
}

impl History {
    fn add(&mut self, bytes: u64, (is_stroke, continues): (bool, bool), record: impl FnOnce() -> Record) {
        let bytes = bytes + RECORD_BYTES;
        // The steps before one that cannot be undone lead nowhere.
        let Some(record) = (limits().undo > 0).then(|| Spare::new(bytes, || Arc::new(record()))).flatten()
        else {
            return self.0.clear();
        };
        let joins = continues && self.0.back().is_some_and(|last| last.is_stroke);
        let mut step = joins.then(|| self.0.pop_back()).flatten().unwrap_or_default();
        step.records.push(record);
        self.0.push_back(Step { bytes: step.bytes + bytes, is_stroke, ..step });
        let is_heavy = |steps: &VecDeque<Step>| steps.iter().map(|step| step.bytes).sum::<u64>() > MOST_BYTES;
        while self.0.len() > limits().undo || (self.0.len() > STEPS_OF_ANY_SIZE && is_heavy(&self.0)) {
            self.0.pop_front();
        }
    }

    /// Those of the last step, if all are still there.
    fn last(&self) -> Option<Vec<Arc<Record>>> {
        self.0.back()?.records.iter().map(Spare::get).collect()
    }
}

impl Terrain {
    /// Call it before these fields change.
    pub(super) fn remember(&mut self, fields: &[Stored]) {
        self.remember_fields(fields, false);
    }

    /// Call it before the land is replaced.
    pub(super) fn remember_all(&mut self) {
        self.remember_fields(&Stored::ALL, true);
    }

    pub(super) fn remember_dab(&mut self, dab: Dab, continues: bool) {
        let (range, has_channels, land) = (self.start.range, self.has_channels, &mut self.land);
        let record = || Record { range, has_channels, change: Change::Dab(dab, dab.values_under(land)) };
        self.history.add(4 * dab.cells(), (true, continues), record);
    }

    /// Those that `undo` would leave, if it would change any.
    pub(super) fn params_after_undo(&self) -> Option<Params> {
        match &self.history.last()?.first()?.change {
            Change::Fields(_, Some(map)) => Some(self.params.with_land_of(&map.params)),
            _ => None,
        }
    }

    pub(super) fn undo(&mut self, _: Nothing, env: &Env) -> Result<()> {
        let records = self.history.last().ok_or_else(|| match self.history.0.is_empty() {
            true => Error::conflict("there is nothing to undo"),
            false => {
                Error::conflict("the last step was forgotten to make room in memory").hint("--max-memory")
            }
        })?;
        self.history.0.pop_back();
        self.history.0.back_mut().into_iter().for_each(|step| step.is_stroke = false);
        for record in records.iter().rev() {
            match &record.change {
                Change::Dab(dab, before) => dab.take_back(before, &mut self.land),
                Change::Fields(fields, map) => {
                    map.iter().for_each(|map| self.put_back(map, env));
                    for (name, grid) in fields {
                        let field = self.stored_mut(*name);
                        match grid {
                            Some(grid) => field.write(Grid::clone(grid)),
                            None => field.fill(0.0),
                        }
                    }
                }
            }
            (self.start.range, self.has_channels) = (record.range, record.has_channels);
        }
        Ok(())
    }

    fn put_back(&mut self, map: &Map, env: &Env) {
        self.params = self.params.with_land_of(&map.params);
        let start = Start::new(Field::of(&env.workspace, Grid::clone(&map.start)), map.georeference.clone());
        self.start = Start { is_noise: map.is_noise, ..start };
        self.restart(env);
    }

    fn remember_fields(&mut self, names: &[Stored], with_map: bool) {
        let mut history = std::mem::take(&mut self.history);
        let fields = || {
            names.iter().map(|&name| (name, Some(self.stored(name)).filter(|field| field.even().is_none())))
        };
        let bytes: u64 =
            fields().filter_map(|(_, field)| field).map(|field| Field::bytes(field.size())).sum();
        let map = || {
            let Start { heights, georeference, is_noise, .. } = &self.start;
            let (params, georeference) = (self.params.clone(), georeference.clone());
            Box::new(Map { params, start: heights.lasting_grid(), georeference, is_noise: *is_noise })
        };
        history.add(
            bytes + u64::from(with_map) * Field::bytes(self.start.heights.size()),
            (false, false),
            || {
                let grids = fields().map(|(name, field)| (name, field.map(Field::lasting_grid))).collect();
                let change = Change::Fields(grids, with_map.then(map));
                Record { range: self.start.range, has_channels: self.has_channels, change }
            },
        );
        self.history = history;
    }
}
