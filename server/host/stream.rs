//! Streams of frames and fields. Each distinct one is made once, however many watch it.
//!
//! A stream's task makes a packet when three things hold: what it shows has changed, the frame rate
//! allows one, and some viewer is ready for it. It leaves through a newest-value channel, so a slow
//! viewer skips packets and holds on to one at most.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::protocol::{Header, Levels};
use super::{Caller, Live, blocking, metrics};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Grid, Result, limits};
use crate::compute::Reading;
use crate::device;
use crate::formats::frame::FrameFormat;
use crate::formats::quantized::Quantized;
use crate::render::{DrawList, Framing, Painter};
use crate::scene::Scene;

const RETRY_AFTER: Duration = Duration::from_secs(1);

static GUESTS_TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// What a stream carries.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Content {
    Frames(Framing, FrameFormat),
    Field { layer: String, field: String, format: FieldFormat },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum FieldFormat {
    F32,
    U16,
    /// With the bits of its tolerance, if it has one.
    Packed(Option<u64>),
}

/// One frame or field, as a binary WebSocket message: a header's length, the header, and the payload.
pub struct Packet {
    pub message: Bytes,
    pub payload: Bytes,
    pub tick: u64,
    pub size: [u32; 2],
}

pub(super) struct Stream {
    latest: watch::Receiver<Option<Latest>>,
    /// How many viewers are ready for a packet.
    ready: watch::Sender<usize>,
    interval: Duration,
    started_by: Caller,
    task: AbortHandle,
}

#[derive(Clone)]
struct Latest {
    /// Counts this stream's packets from 1.
    serial: u64,
    /// The scene's version that it shows.
    version: u64,
    made: Instant,
    packet: Result<Arc<Packet>>,
}

/// One client's hold on a stream.
pub struct Viewer {
    stream: Arc<Stream>,
    version: watch::Receiver<u64>,
    /// The serial of the last packet that it was given.
    seen: u64,
}

/// What is copied from the scene for a packet. Only this crosses threads.
struct Capture {
    tick: u64,
    time: f64,
    subject: Subject,
}

enum Subject {
    DrawList(DrawList, Framing, FrameFormat),
    Field(Reading, FieldFormat, Lease),
}

impl Live {
    /// Joins a stream, starting it if this is its first viewer.
    pub async fn watch(self: &Arc<Self>, content: Content, fps: f64, caller: Caller) -> Result<Viewer> {
        let checked = content.clone();
        self.glance(move |scene| checked.check(scene)).await?;
        let key = (content.clone(), Duration::from_secs_f64(1.0 / fps));
        let mut streams = self.streams.lock();
        streams.retain(|_, stream| stream.strong_count() > 0);
        let rivals = streams
            .values()
            .filter_map(Weak::upgrade)
            .filter(|stream| caller.competes_with(stream.started_by));
        let stream = match streams.get(&key).and_then(Weak::upgrade) {
            Some(stream) => stream,
            None if rivals.count() >= limits().streams => {
                return Err(Error::unavailable(format!(
                    "the scene is at its limit of {} distinct streams; use the options of one that is running",
                    limits().streams
                )).hint("--max-streams"));
            }
            None => {
                let ((sender, latest), ready) = (watch::channel(None), watch::Sender::new(0));
                let task =
                    tokio::spawn(produce(self.clone(), content, key.1, caller, sender, ready.subscribe()))
                        .abort_handle();
                Arc::new(Stream { latest, ready, interval: key.1, started_by: caller, task })
            }
        };
        streams.insert(key, Arc::downgrade(&stream));
        Ok(Viewer { stream, version: self.shared.version.subscribe(), seen: 0 })
    }

    /// The current frame, on its own.
    pub async fn frame(&self, framing: Framing, format: FrameFormat, caller: Caller) -> Result<Packet> {
        let mut kept = self.painter.lock().await;
        let mut painter = kept.take().map(|(painter, _)| painter).unwrap_or_default();
        let capture = self.glance(move |scene| Content::Frames(framing, format).capture(scene)).await?;
        let packet = self.encode(capture, &mut painter).await;
        *kept = (caller == Caller::Owner || !budget::is_tight()).then(|| (painter, Instant::now()));
        packet
    }

    async fn encode(&self, capture: Capture, painter: &mut Painter) -> Result<Packet> {
        let is_drawn = matches!(capture.subject, Subject::DrawList(..));
        let turn = if is_drawn { self.turns.clone().acquire_owned().await.ok() } else { None };
        let mut lent = std::mem::take(painter);
        // A frame that fails, even by a panic, costs its painter and nothing else.
        let (packet, returned, _) = blocking(move || Ok((capture.encode(&mut lent), lent, turn))).await?;
        *painter = returned;
        self.shared.frames_encoded.fetch_add(packet.is_ok().into(), Relaxed);
        metrics::get().frames_encoded.inc_by(packet.is_ok().into());
        packet
    }
}

async fn produce(
    live: Arc<Live>,
    content: Content,
    interval: Duration,
    caller: Caller,
    latest: watch::Sender<Option<Latest>>,
    mut ready: watch::Receiver<usize>,
) {
    let (mut versions, mut painter) = (live.shared.version.subscribe(), Painter::default());
    let is_drawn = matches!(content, Content::Frames(..));
    let (mut slot, mut serial) = (Instant::now(), 0);
    // The scene's version when the last packet was made, unless that failed.
    let mut shown = None;
    while ready.wait_for(|ready| *ready > 0).await.is_ok() {
        // A packet that was a little late does not hold up the next, so the rate comes out exact.
        slot = (slot + interval).max(Instant::now() + interval / 2);
        let (earlier, content) = (*versions.borrow(), content.clone());
        let glance = live.glance(move |scene| {
            let is_stale = shown.is_none_or(|shown| content.changed_at(scene) > shown);
            Ok((scene.changes().state, is_stale.then(|| content.capture(scene))))
        });
        let (version, capture) = glance.await.unwrap_or_else(|error| (earlier, Some(Err(error))));
        if let Some(capture) = capture {
            // Guests' streams take room one at a time, and keep it between frames only while others have some.
            let turn = if caller == Caller::Guest && is_drawn && painter.is_empty() {
                Some(GUESTS_TURN.lock().await)
            } else {
                None
            };
            let packet = async { live.encode(capture?, &mut painter).await.map(Arc::new) }.await;
            if caller == Caller::Guest
                && budget::is_tight()
                && live.streams.lock().values().filter(|stream| stream.strong_count() > 0).count() > 1
            {
                painter = Painter::default();
            }
            drop(turn);
            (serial, shown) = (serial + 1, packet.is_ok().then_some(version));
            latest.send_replace(Some(Latest { serial, version, made: Instant::now(), packet }));
        } else {
            // Only something else has moved, so the last packet is as good as new.
            latest.send_modify(|latest| latest.iter_mut().for_each(|latest| latest.version = version));
        }
        if slot > Instant::now() {
            tokio::time::sleep_until(slot.into()).await;
        }
        // A still scene would never be tried again, though what it lacked may have been freed.
        let retry = tokio::time::sleep(RETRY_AFTER);
        tokio::select! {
            _ = versions.wait_for(|now| *now > version) => {}
            () = retry, if shown.is_none() => {}
        }
    }
}

impl Viewer {
    /// Waits for a packet that this viewer has not had, and that is not stale.
    pub async fn next(&mut self) -> Result<Arc<Packet>> {
        struct Ready<'a>(&'a watch::Sender<usize>);
        impl Drop for Ready<'_> {
            fn drop(&mut self) {
                self.0.send_modify(|ready| *ready -= 1);
            }
        }

        let (mut packets, version) = (self.stream.latest.clone(), *self.version.borrow());
        let oldest = Instant::now().checked_sub(self.stream.interval);
        // A stream stands still while no viewer is ready, so its latest packet may be long out of date.
        let wanted = |latest: &Latest| {
            latest.serial > self.seen && (latest.version >= version || Some(latest.made) >= oldest)
        };
        let at_hand = packets.borrow().clone().filter(wanted);
        let latest = match at_hand {
            Some(latest) => Some(latest),
            None => {
                self.stream.ready.send_modify(|ready| *ready += 1);
                let _ready = Ready(&self.stream.ready);
                packets
                    .wait_for(|latest| latest.as_ref().is_some_and(wanted))
                    .await
                    .ok()
                    .and_then(|latest| latest.clone())
            }
        };
        // Only a panic ends the stream's task while it has a viewer.
        let Some(latest) = latest else {
            tokio::time::sleep(RETRY_AFTER).await;
            return Err(Error::unavailable("the stream has ended"));
        };
        if self.seen > 0 {
            metrics::get().frames_skipped.inc_by(latest.serial - self.seen - 1);
        }
        self.seen = latest.serial;
        latest.packet
    }

    pub fn interval(&self) -> Duration {
        self.stream.interval
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Content {
    fn check(&self, scene: &Scene) -> Result<[u32; 2]> {
        match self {
            Self::Frames(framing, _) => {
                framing.size(scene.settings().size).and_then(|size| device::gpu().and(Ok(size)))
            }
            Self::Field { layer, field, .. } => scene.field_size(layer, field),
        }
    }

    fn changed_at(&self, scene: &Scene) -> u64 {
        scene.changed_at(if let Self::Field { layer, .. } = self { Some(layer) } else { None })
    }

    fn capture(&self, scene: &Scene) -> Result<Capture> {
        let size = self.check(scene)?;
        let subject = match self {
            Self::Frames(framing, format) => Subject::DrawList(scene.draw_list()?, *framing, *format),
            Self::Field { layer, field, format } => {
                let lease = budget::reserve(12 * Grid::cells(size) as u64, "a stream of that field")?;
                Subject::Field(scene.ask_field(layer, field)?, *format, lease)
            }
        };
        Ok(Capture { tick: scene.tick(), time: scene.time(), subject })
    }
}

impl Capture {
    fn encode(self, painter: &mut Painter) -> Result<Packet> {
        let (mut started, mut scale) = (Instant::now(), None);
        let mut quantized = |levels: Quantized, name, encode: fn(&Quantized) -> Vec<u8>| {
            scale = Some(Levels { min: levels.min, step: levels.step });
            (name, encode(&levels))
        };
        let (size, (format, payload)) = match self.subject {
            Subject::DrawList(draw_list, framing, format) => {
                let frame = painter.paint(&draw_list, framing)?;
                metrics::get().draw_seconds.observe(started.elapsed().as_secs_f64());
                started = Instant::now();
                (frame.size, (format.name(), frame.encode(format)?))
            }
            Subject::Field(reading, format, _lease) => {
                let grid = reading.collect()?;
                let encoded = match format {
                    FieldFormat::F32 => {
                        ("f32", grid.values.iter().flat_map(|value| value.to_le_bytes()).collect())
                    }
                    FieldFormat::U16 => quantized(Quantized::finest(&grid), "u16", Quantized::little_endian),
                    FieldFormat::Packed(bits) => quantized(
                        Quantized::within(&grid, bits.map(f64::from_bits)),
                        "packed",
                        Quantized::packed,
                    ),
                };
                (grid.size, encoded)
            }
        };
        metrics::get().encode_seconds.observe(started.elapsed().as_secs_f64());
        let (tick, time, [width, height]) = (self.tick, self.time, size);
        let header = Header { tick, time, levels: scale, width, height, format };
        let message = budget::leased(header.message(&payload), "a packet")?;
        Ok(Packet { payload: message.slice(message.len() - payload.len()..), message, tick, size })
    }
}
