//! Streams of regions of a field. Each viewer has its own region, rate and format, and all share one read a tick.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{sleep_until, timeout, timeout_at};

use super::packet::{Capture, FieldFormat, Packet};
use super::stream::RETRY_AFTER;
use super::{Caller, Live, blocking};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Grid, Region, RegionOptions, Result};
use crate::compute::{Regions, RegionsReading};
use crate::scene::Scene;

const QUEUE_LENGTH: usize = 4096;
/// A read waits for the next tick for at most this long after the last one.
const LONGEST_WAIT: Duration = Duration::from_millis(50);
/// Encoding so few cells is quicker than handing them to another thread.
const FEW_CELLS: usize = 8 << 10;

/// The reader of one field's regions. Its task ends with its last viewer.
pub(super) struct Patches {
    requests: mpsc::Sender<(Wish, oneshot::Sender<Answer>)>,
    /// The grid's at the last read, so that a region can move without a word with the scene.
    size: Arc<Mutex<[u32; 2]>>,
}

#[derive(Clone, Copy)]
struct Wish {
    options: RegionOptions,
    /// The scene's version that the viewer has.
    shown: Option<u64>,
}

/// The scene's version, and the patch unless the field has not changed.
type Answer = Result<(u64, Option<Patch>)>;

struct Patch {
    read: Arc<(Regions, Lease)>,
    index: usize,
    region: Region,
    clock: (u64, f64),
}

/// What the scene's thread makes of some wishes.
struct Asked {
    version: u64,
    clock: (u64, f64),
    size: [u32; 2],
    /// For each wish.
    regions: Vec<Result<Option<Region>>>,
    reading: Option<(RegionsReading, Lease)>,
}

pub struct PatchViewer {
    live: Arc<Live>,
    patches: Arc<Patches>,
    versions: watch::Receiver<u64>,
    wish: Wish,
    format: FieldFormat,
    caller: Caller,
    interval: Duration,
    /// When it may next ask.
    slot: Instant,
    has_failed: bool,
}

impl Live {
    pub async fn watch_region(
        self: &Arc<Self>,
        names: (String, String),
        (options, format, fps): (RegionOptions, FieldFormat, f64),
        caller: Caller,
    ) -> Result<PatchViewer> {
        let running = self.streams.lock().patches.get(&names);
        let patches = match running.filter(|patches| options.clip(*patches.size.lock()).is_ok()) {
            Some(patches) => patches,
            None => {
                let (layer, field) = names.clone();
                self.glance(move |scene| options.clip(scene.field_size(&layer, &field)?)).await?;
                let mut streams = self.streams.lock();
                let rivals = (caller, streams.rivals_of(caller));
                streams.patches.join(names.clone(), rivals, || Patches::start(self.clone(), names))?
            }
        };
        Ok(PatchViewer {
            live: self.clone(),
            patches,
            versions: self.shared.version.subscribe(),
            wish: Wish { options, shown: None },
            format,
            caller,
            interval: Duration::from_secs_f64(1.0 / fps),
            slot: Instant::now(),
            has_failed: false,
        })
    }
}

impl Patches {
    fn start(live: Arc<Live>, names: (String, String)) -> Arc<Self> {
        let ((requests, mut queue), size) = (mpsc::channel(QUEUE_LENGTH), Arc::default());
        let (patches, names) = (Self { requests, size: Arc::clone(&size) }, Arc::new(names));
        tokio::spawn(async move {
            let (mut versions, mut last_read) = (live.shared.version.subscribe(), None);
            while let Some(first) = queue.recv().await {
                let is_running = live.shared.document.borrow().settings.running;
                if let Some((tick, at)) = last_read.filter(|_| is_running) {
                    let next_tick = versions.wait_for(|_| live.shared.report.lock().status.tick != tick);
                    timeout_at(tokio::time::Instant::from_std(at) + LONGEST_WAIT, next_tick).await.ok();
                }
                let waiting = [first].into_iter().chain(std::iter::from_fn(|| queue.try_recv().ok()));
                let (wishes, answers): (Vec<_>, Vec<_>) =
                    waiting.take(QUEUE_LENGTH).filter(|(_, answer)| !answer.is_closed()).unzip();
                let names = names.clone();
                let read = async {
                    let asked = live.glance(move |scene| Asked::of(scene, &names, &wishes)).await?;
                    (*size.lock(), last_read) = (asked.size, Some((asked.clock.0, Instant::now())));
                    asked.collect().await
                };
                let read =
                    read.await.unwrap_or_else(|error| answers.iter().map(|_| Err(error.clone())).collect());
                answers.into_iter().zip(read).for_each(|(answer, read)| drop(answer.send(read)));
            }
        });
        patches.into()
    }
}

impl Asked {
    fn of(scene: &Scene, (layer, field): &(String, String), wishes: &[Wish]) -> Result<Self> {
        let (size, changed_at) = (scene.field_size(layer, field)?, scene.changed_at(Some(layer)));
        let region =
            |wish: &Wish| wish.shown.is_none_or(|shown| changed_at > shown).then(|| wish.options.clip(size));
        let regions: Vec<_> = wishes.iter().map(|wish| region(wish).transpose()).collect();
        let wanted: Vec<_> = regions.iter().flatten().flatten().copied().collect();
        let cells = wanted.iter().map(|region| region.cells()).sum::<usize>().min(Grid::cells(size));
        let reading = (cells > 0).then(|| {
            let lease = budget::reserve(8 * cells as u64, "a stream of those regions")?;
            Ok::<_, Error>((scene.ask_regions(layer, field, wanted)?, lease))
        });
        let (version, clock) = (scene.changes().state, (scene.tick(), scene.time()));
        Ok(Self { version, clock, size, regions, reading: reading.transpose()? })
    }

    async fn collect(self) -> Result<Vec<Answer>> {
        let read = match self.reading {
            Some((reading, lease)) if reading.is_at_hand() => Some(Arc::new((reading.collect()?, lease))),
            Some((reading, lease)) => Some(Arc::new((blocking(|| reading.collect()).await?, lease))),
            None => None,
        };
        let mut indices = 0..;
        let mut patch =
            |region| Some(Patch { read: read.clone()?, index: indices.next()?, region, clock: self.clock });
        Ok(self.regions.into_iter().map(|region| Ok((self.version, region?.and_then(&mut patch)))).collect())
    }
}

impl PatchViewer {
    /// Waits until its field has changed, and its rate allows another packet.
    pub async fn next(&mut self) -> Result<Packet> {
        loop {
            if self.slot > Instant::now() {
                sleep_until(self.slot.into()).await;
            }
            if std::mem::take(&mut self.has_failed) {
                timeout(RETRY_AFTER, self.versions.changed()).await.ok();
            } else if let Some(shown) = self.wish.shown {
                self.versions.wait_for(|now| *now > shown).await.ok();
            }
            // A packet that was a little late does not hold up the next, so the rate comes out exact.
            self.slot = (self.slot + self.interval).max(Instant::now() + self.interval / 2);
            if let Some(packet) = self.ask().await.transpose() {
                self.has_failed = packet.is_err();
                self.wish.shown = self.wish.shown.filter(|_| packet.is_ok());
                return packet;
            }
        }
    }

    async fn ask(&mut self) -> Result<Option<Packet>> {
        let (answer, answered) = oneshot::channel();
        self.versions.mark_unchanged();
        self.patches.requests.send((self.wish, answer)).await.ok();
        let (version, patch) = answered.await.map_err(|_| Error::unavailable("the stream has ended"))??;
        self.wish.shown = Some(version);
        let Some(Patch { read, index, region, clock }) = patch else { return Ok(None) };
        let format = self.format;
        let encode = move || Capture::of_patch(clock, read.0.grid(index), region, format).encode();
        let packet = if region.cells() <= FEW_CELLS {
            encode()
        } else {
            let _turn = self.live.turns.acquire().await;
            // Each viewer holds a packet of its own, so guests could otherwise take all the room.
            if self.caller == Caller::Guest && budget::is_tight() {
                return Err(
                    Error::unavailable("memory is short; ask for a smaller `region`").hint("--max-memory")
                );
            }
            let _lease = budget::reserve(12 * region.cells() as u64, "a stream of that region")?;
            blocking(encode).await
        };
        packet.inspect(|_| self.live.count_packet()).map(Some)
    }
}
