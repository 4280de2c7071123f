//! Streams of H.264. Each distinct one is encoded once, and its latest packets are kept in a ring.
//!
//! A frame decodes only after all since the last key frame, so a viewer cannot just take the newest. Each has a
//! cursor in the ring. One that falls behind asks for a key frame and goes on from there, and slows nobody.

mod feeder;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use feeder::Feeder;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::packet::Content;
use super::stream::{Counted, Stream, Viewer};
use super::{Caller, Host, Live, blocking};
use crate::base::{Error, Result};
use crate::formats::video::{AccessUnit, Encoder};
use crate::render::Framing;

/// A viewer whose next packet is older than this has fallen behind.
const MOST_LAG: Duration = Duration::from_millis(700);
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(30);

/// What is asked of a video.
#[derive(Clone, Copy)]
pub struct VideoOptions {
    pub framing: Framing,
    pub fps: f64,
    /// A second; by default in proportion to its pixels a second.
    pub kilobits: Option<u32>,
    /// Whether the viewer needs frames to keep coming while nothing moves, as players do.
    pub is_steady: bool,
}

pub struct VideoPacket {
    /// The start of a WebSocket message.
    pub header: Bytes,
    pub annex_b: Bytes,
    pub frame: AccessUnit,
    pub size: [u32; 2],
    pub made: Instant,
    serial: u64,
    /// Whether it repeats a still picture for steady viewers alone.
    is_filler: bool,
}

pub(super) struct Video {
    exchange: Arc<Exchange>,
    task: AbortHandle,
}

/// What passes between a video's feeder and its viewers.
#[derive(Default)]
struct Exchange {
    ring: watch::Sender<Ring>,
    /// How many viewers are waiting for a packet, and how many are steady.
    ready: watch::Sender<usize>,
    steady: watch::Sender<usize>,
    wants_key: watch::Sender<bool>,
}

#[derive(Default)]
struct Ring {
    packets: VecDeque<Arc<VideoPacket>>,
    /// That of the newest packet; they count from 1.
    serial: u64,
    /// That of the newest one that is no filler.
    last_news: u64,
    /// Why there is no newer one, with a count of the failures.
    failure: (u64, Option<Error>),
}

/// One client's hold on a video.
pub struct VideoViewer {
    video: Arc<Video>,
    /// The serial of the last packet that it was given, and the count of the last failure.
    seen: (u64, u64),
    steady: Option<Counted>,
}

impl Host {
    /// It is looked for when first needed, and again after a while if there was none.
    pub async fn video_encoder(&self) -> Result<Encoder> {
        let mut found = self.encoder.lock().await;
        match found.as_ref().filter(|(encoder, when)| encoder.is_ok() || when.elapsed() < LOOK_AGAIN_AFTER) {
            Some((encoder, _)) => encoder.clone(),
            None => {
                let wanted = self.wanted_encoder.clone();
                found
                    .insert((blocking(move || Encoder::find(wanted.as_deref())).await, Instant::now()))
                    .0
                    .clone()
            }
        }
    }

    /// Joins a scene's video, starting it if this is its first viewer.
    pub async fn watch_video(
        &self,
        live: &Arc<Live>,
        options: VideoOptions,
        caller: Caller,
    ) -> Result<VideoViewer> {
        let (encoder, VideoOptions { framing, fps, kilobits, is_steady }) =
            (self.video_encoder().await?, options);
        live.glance(move |scene| Content::Planes(framing).check(scene)).await?;
        let (interval, mut streams) = (Duration::from_secs_f64(1.0 / fps), live.streams.lock());
        let rivals = (caller, streams.rivals_of(caller));
        let video = streams.videos.join((framing, interval, kilobits), rivals, || {
            let (frames, exchange) = (
                Viewer::new(live, Stream::start(live, Content::Planes(framing), interval, caller)),
                Arc::<Exchange>::default(),
            );
            let task = tokio::spawn(Feeder::new(&live.id, encoder, options, exchange.clone()).run(frames))
                .abort_handle();
            Arc::new(Video { exchange, task })
        })?;
        let failures = video.exchange.ring.borrow().failure.0;
        Ok(VideoViewer {
            steady: is_steady.then(|| Counted::among(&video.exchange.steady)),
            video,
            seen: (0, failures),
        })
    }
}

impl VideoViewer {
    /// Waits for a packet that decodes after those that this viewer has had.
    pub async fn next(&mut self) -> Result<Arc<VideoPacket>> {
        let exchange = &self.video.exchange;
        let (mut rings, _ready) = (exchange.ring.subscribe(), Counted::among(&exchange.ready));
        loop {
            {
                let ring = rings.borrow_and_update();
                let wants_more = self.seen.0 == 0
                    || self.seen.0 < if self.steady.is_some() { ring.serial } else { ring.last_news };
                match ring.after(self.seen.0, self.steady.is_some()) {
                    Some(packet) => {
                        self.seen.0 = packet.serial;
                        return Ok(packet.clone());
                    }
                    None if wants_more => {
                        exchange.wants_key.send_if_modified(|wants| !std::mem::replace(wants, true));
                    }
                    None => {}
                }
                if let (count, Some(error)) = &ring.failure
                    && std::mem::replace(&mut self.seen.1, *count) < *count
                {
                    return Err(error.clone());
                }
            }
            rings.changed().await.ok();
        }
    }
}

impl Ring {
    /// The packet that follows `seen`, or else the newest key frame, if that is fresh.
    fn after(&self, seen: u64, takes_fillers: bool) -> Option<&Arc<VideoPacket>> {
        let fresh = self
            .packets
            .iter()
            .rev()
            .take_while(|packet| packet.serial > seen && packet.made.elapsed() < MOST_LAG);
        let mut usable = fresh.filter(|packet| takes_fillers || !packet.is_filler);
        usable
            .clone()
            .find(|packet| seen > 0 && packet.serial == seen + 1)
            .or_else(|| usable.find(|packet| packet.frame.is_key))
    }

    fn push(&mut self, packet: VideoPacket) {
        self.packets.retain(|packet| packet.made.elapsed() < MOST_LAG);
        self.serial += 1;
        if !packet.is_filler {
            self.last_news = self.serial;
        }
        self.packets.push_back(VideoPacket { serial: self.serial, ..packet }.into());
        self.failure.1 = None;
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        self.task.abort();
    }
}
