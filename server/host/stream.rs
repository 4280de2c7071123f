//! Streams of frames and fields. Each distinct one is made once, however many watch it.
//!
//! A stream's task makes a packet when three things hold: what it shows has changed, the frame rate
//! allows one, and some viewer is ready for it. It leaves through a newest-value channel, so a slow
//! viewer skips packets and holds on to one at most.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinHandle};

use super::packet::{Capture, Content, Packet};
use super::patches::Patches;
use super::video::Video;
use super::{Caller, Live, blocking, metrics};
use crate::base::{Error, Result, budget, limits};
use crate::formats::frame::FrameFormat;
use crate::render::{Framing, Painter};

pub(super) const RETRY_AFTER: Duration = Duration::from_secs(1);

static GUESTS_TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// A scene's streams that have viewers, by what tells them apart, with who started each.
#[derive(Default)]
pub(super) struct Streams {
    plain: Running<(Content, Duration), Stream>,
    /// The number is the bit rate, if one was asked for.
    pub videos: Running<(Framing, Duration, Option<u32>), Video>,
    /// By layer and field.
    pub patches: Running<(String, String), Patches>,
}

pub(super) struct Running<K, S>(HashMap<K, (Weak<S>, Caller)>);

pub(super) struct Stream {
    latest: watch::Receiver<Option<Latest>>,
    /// How many viewers are ready for a packet.
    ready: watch::Sender<usize>,
    interval: Duration,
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

impl Streams {
    pub fn rivals_of(&self, caller: Caller) -> usize {
        self.plain
            .callers()
            .chain(self.videos.callers())
            .chain(self.patches.callers())
            .filter(|other| caller.competes_with(*other))
            .count()
    }
}

impl<K, S> Default for Running<K, S> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, S> Running<K, S> {
    /// The stream with this key. If there is none it is started, unless the caller has too many `rivals`.
    pub fn join(
        &mut self,
        key: K,
        (caller, rivals): (Caller, usize),
        start: impl FnOnce() -> Arc<S>,
    ) -> Result<Arc<S>> {
        self.0.retain(|_, (stream, _)| stream.strong_count() > 0);
        if let Some(stream) = self.get(&key) {
            return Ok(stream);
        }
        if rivals >= limits().streams {
            let message = format!(
                "the scene is at its limit of {} distinct streams; use the options of one that is running",
                limits().streams
            );
            return Err(Error::unavailable(message).hint("--max-streams"));
        }
        let stream = start();
        self.0.insert(key, (Arc::downgrade(&stream), caller));
        Ok(stream)
    }

    pub fn get(&self, key: &K) -> Option<Arc<S>> {
        self.0.get(key).and_then(|(stream, _)| stream.upgrade())
    }

    fn callers(&self) -> impl Iterator<Item = Caller> {
        self.0.values().filter(|(stream, _)| stream.strong_count() > 0).map(|(_, caller)| *caller)
    }
}

impl Live {
    /// Joins a stream, starting it if this is its first viewer.
    pub async fn watch(self: &Arc<Self>, content: Content, fps: f64, caller: Caller) -> Result<Viewer> {
        let checked = content.clone();
        self.glance(move |scene| checked.check(scene)).await?;
        let (interval, mut streams) = (Duration::from_secs_f64(1.0 / fps), self.streams.lock());
        let rivals = (caller, streams.rivals_of(caller));
        let stream = streams
            .plain
            .join((content.clone(), interval), rivals, || Stream::start(self, content, interval, caller))?;
        Ok(Viewer::new(self, stream))
    }

    /// The current frame, on its own.
    pub async fn frame(&self, framing: Framing, format: FrameFormat, caller: Caller) -> Result<Packet> {
        let mut kept = self.painter.lock().await;
        let mut painter = kept.take().map(|(painter, _)| painter).unwrap_or_default();
        let capture = self.glance(move |scene| Content::Frames(framing, format).capture(scene)).await?;
        let packet = self.encode(self.draw(capture, &mut painter).await).await;
        *kept = (caller == Caller::Owner || !budget::is_tight()).then(|| (painter, Instant::now()));
        packet
    }

    /// A frame that fails, even by a panic, costs its painter and nothing else.
    async fn draw(&self, capture: Capture, painter: &mut Painter) -> Result<Capture> {
        if !capture.needs_drawing() {
            return Ok(capture);
        }
        let (turn, mut lent) = (self.turns.clone().acquire_owned().await, std::mem::take(painter));
        let (drawn, returned, _) = blocking(move || Ok((capture.draw(&mut lent), lent, turn))).await?;
        *painter = returned;
        drawn
    }

    /// Guests' streams take room one at a time, and keep it between frames only while others have some.
    async fn draw_for_guests(&self, capture: Capture, painter: &mut Painter) -> Result<Capture> {
        let _turn =
            if capture.needs_drawing() && painter.is_empty() { Some(GUESTS_TURN.lock().await) } else { None };
        let drawn = self.draw(capture, painter).await;
        if budget::is_tight() && self.streams.lock().rivals_of(Caller::Guest) > 1 {
            *painter = Painter::default();
        }
        drawn
    }

    async fn encode(&self, drawn: Result<Capture>) -> Result<Packet> {
        blocking(move || drawn?.encode()).await.inspect(|_| self.count_packet())
    }

    pub(super) fn count_packet(&self) {
        self.shared.frames_encoded.fetch_add(1, Relaxed);
        metrics::get().frames_encoded.inc();
    }
}

impl Stream {
    pub fn start(live: &Arc<Live>, content: Content, interval: Duration, caller: Caller) -> Arc<Self> {
        let ((sender, latest), ready) = (watch::channel(None), watch::Sender::new(0));
        let producer = Producer {
            live: live.clone(),
            content,
            caller,
            latest: sender,
            painter: Painter::default(),
            serial: 0,
            shown: None,
            encoding: None,
        };
        let task = tokio::spawn(producer.run(interval, ready.subscribe())).abort_handle();
        Arc::new(Self { latest, ready, interval, task })
    }
}

/// A stream's task.
struct Producer {
    live: Arc<Live>,
    content: Content,
    caller: Caller,
    latest: watch::Sender<Option<Latest>>,
    painter: Painter,
    serial: u64,
    /// The scene's version when the last packet was made, unless that failed.
    shown: Option<u64>,
    /// The last packet, which says whether it succeeded. A stream that is behind draws the next meanwhile.
    encoding: Option<JoinHandle<bool>>,
}

impl Producer {
    async fn run(mut self, interval: Duration, mut ready: watch::Receiver<usize>) {
        let (mut versions, mut slot) = (self.live.shared.version.subscribe(), Instant::now());
        while ready.wait_for(|ready| *ready > 0).await.is_ok() {
            // A packet that was a little late does not hold up the next, so the rate comes out exact.
            slot = (slot + interval).max(Instant::now() + interval / 2);
            let earlier = *versions.borrow();
            let version = self.make_packet(earlier).await;
            if slot > Instant::now() {
                tokio::time::sleep_until(slot.into()).await;
            }
            if *versions.borrow() <= version {
                self.finish_encoding().await;
                // A still scene would never be tried again, though what it lacked may have been freed.
                tokio::select! {
                    _ = versions.wait_for(|now| *now > version) => {}
                    () = tokio::time::sleep(RETRY_AFTER), if self.shown.is_none() => {}
                }
            }
        }
    }

    /// Gives the scene's version that it has dealt with, which is at least `earlier`.
    async fn make_packet(&mut self, earlier: u64) -> u64 {
        if self.encoding.as_ref().is_some_and(JoinHandle::is_finished) {
            self.finish_encoding().await;
        }
        let (content, shown) = (self.content.clone(), self.shown);
        let glance = self.live.glance(move |scene| {
            let is_stale = shown.is_none_or(|shown| content.changed_at(scene) > shown);
            Ok((scene.changes().state, is_stale.then(|| content.capture(scene))))
        });
        let (version, capture) = glance.await.unwrap_or_else(|error| (earlier, Some(Err(error))));
        let drawn = match capture {
            Some(Ok(capture)) if self.caller == Caller::Guest => {
                self.live.draw_for_guests(capture, &mut self.painter).await
            }
            Some(Ok(capture)) => self.live.draw(capture, &mut self.painter).await,
            Some(Err(error)) => Err(error),
            None => {
                // Only something else has moved, so the last packet is as good as new.
                self.finish_encoding().await;
                self.latest
                    .send_modify(|latest| latest.iter_mut().for_each(|latest| latest.version = version));
                return version;
            }
        };
        self.finish_encoding().await;
        (self.serial, self.shown) = (self.serial + 1, Some(version));
        let (live, latest, serial) = (self.live.clone(), self.latest.clone(), self.serial);
        self.encoding = Some(tokio::spawn(async move {
            let packet = live.encode(drawn).await.map(Arc::new);
            let has_succeeded = packet.is_ok();
            latest.send_replace(Some(Latest { serial, version, made: Instant::now(), packet }));
            has_succeeded
        }));
        version
    }

    async fn finish_encoding(&mut self) {
        if let Some(encoding) = self.encoding.take()
            && !encoding.await.unwrap_or(false)
        {
            self.shown = None;
        }
    }
}

impl Viewer {
    pub(super) fn new(live: &Live, stream: Arc<Stream>) -> Self {
        Self { stream, version: live.shared.version.subscribe(), seen: 0 }
    }

    /// Waits for a packet that this viewer has not had, and that is not stale.
    pub async fn next(&mut self) -> Result<Arc<Packet>> {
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
                let _ready = Counted::among(&self.stream.ready);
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

/// One of a count of viewers, for as long as it is held.
pub(super) struct Counted(watch::Sender<usize>);

impl Counted {
    pub fn among(count: &watch::Sender<usize>) -> Self {
        count.send_modify(|count| *count += 1);
        Self(count.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
