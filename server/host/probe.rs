//! Records some points of a field at every tick, for one client.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::most_backlog_bytes;
use super::protocol::Samples;
use crate::base::budget::Lease;
use crate::base::{Error, Result};
use crate::scene::Scene;

/// Keeps a message under the 1 MiB that many clients accept by default.
const VALUES_PER_MESSAGE: usize = 20_000;

pub struct Probe {
    layer: String,
    field: String,
    points: Vec<[f64; 2]>,
    waiting: Mutex<Waiting>,
    recorded: Notify,
}

#[derive(Default)]
struct Waiting {
    ticks: std::collections::VecDeque<u64>,
    /// A row per tick, end to end.
    values: std::collections::VecDeque<Option<f32>>,
    lease: Lease,
    /// Why rows are missing, and whether the client has been told.
    problem: Option<(Error, bool)>,
}

impl Probe {
    pub(super) fn new(
        scene: &Scene,
        layer: String,
        field: String,
        points: Vec<[f64; 2]>,
    ) -> Result<Arc<Self>> {
        scene.field_size(&layer, &field)?;
        let probe = Self { layer, field, points, waiting: Mutex::default(), recorded: Notify::new() };
        probe.record(scene);
        Ok(Arc::new(probe))
    }

    pub(super) fn record(&self, scene: &Scene) {
        let row = scene.sample(&self.layer, &self.field, &self.points);
        let waiting = &mut *self.waiting.lock();
        let bytes = 8 * (waiting.ticks.len() + waiting.values.len()) as u64;
        let room = match bytes {
            _ if bytes < most_backlog_bytes() => waiting.lease.resize(bytes, "the probe's unread samples"),
            _ => Err(Error::unavailable("samples are being dropped, because they are not read fast enough")),
        };
        match room.and(row) {
            Ok(row) => {
                waiting.ticks.push_back(scene.tick());
                waiting.values.extend(row);
                waiting.problem.take_if(|(_, told)| *told);
            }
            Err(error) => drop(waiting.problem.get_or_insert((error, false))),
        }
        self.recorded.notify_one();
    }

    /// Waits for the rows after those already taken, or for news that some are missing.
    pub async fn next(&self) -> Result<Samples> {
        loop {
            if let Some(next) = self.take() {
                return next;
            }
            self.recorded.notified().await;
        }
    }

    fn take(&self) -> Option<Result<Samples>> {
        let waiting = &mut *self.waiting.lock();
        if let Some((error, told @ false)) = &mut waiting.problem {
            *told = true;
            return Some(Err(error.clone()));
        }
        let rows = waiting.ticks.len().min(VALUES_PER_MESSAGE.div_ceil(self.points.len()));
        let values = (0..rows).map(|_| waiting.values.drain(..self.points.len()).collect()).collect();
        (rows > 0).then(|| Ok(Samples { ticks: waiting.ticks.drain(..rows).collect(), values }))
    }
}
