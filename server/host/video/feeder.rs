//! Feeds one video's encoder: new frames as they come, and repeats of a still one. It starts that again if it dies.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::time::{sleep, sleep_until, timeout};

use super::{Exchange, VideoOptions, VideoPacket};
use crate::base::{Error, Grid, Result, budget};
use crate::formats::video::{Encoder, Input, Output, Process, Quality};
use crate::host::protocol::{Header, VideoFacts};
use crate::host::stream::{RETRY_AFTER, Viewer};
use crate::host::{Packet, blocking};

/// 8,000 kbit/s at 1080p30.
const KILOBITS_PER_PIXEL: f64 = 8000.0 / (1920.0 * 1080.0 * 30.0);
/// With less, even a tiny picture is a smear.
const LEAST_DEFAULT_KILOBITS: f64 = 50.0;
/// A key frame costs every viewer some quality, so those who keep falling behind get one only this often.
const LEAST_KEY_GAP: Duration = Duration::from_millis(500);
/// The motion has stopped when a frame is this late.
const STILLNESS: Duration = Duration::from_millis(150);
/// An encoder that gives nothing for this long has hung.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Feeder {
    scene: String,
    encoder: Encoder,
    options: VideoOptions,
    exchange: Arc<Exchange>,
    running: Option<Running>,
    picture: Option<Arc<Packet>>,
    /// Repeats sharpen a still picture, for about a second.
    repeats_left: u32,
    repeat_at: Instant,
    last_key: Instant,
    was_filler: bool,
}

/// The frames that are inside an encoder, and whether each is a filler.
type Pending = VecDeque<(Arc<Packet>, bool)>;

struct Running {
    process: Process,
    /// It is lent to a blocking thread while a frame is written.
    input: Option<Input>,
    size: [u32; 2],
    pending: Arc<Mutex<Pending>>,
    reader: tokio::task::JoinHandle<()>,
}

impl Feeder {
    pub fn new(scene: &str, encoder: Encoder, options: VideoOptions, exchange: Arc<Exchange>) -> Self {
        let now = Instant::now();
        Self {
            scene: scene.into(),
            encoder,
            options,
            exchange,
            running: None,
            picture: None,
            repeats_left: 0,
            repeat_at: now,
            last_key: now,
            was_filler: false,
        }
    }

    pub async fn run(mut self, mut frames: Viewer) {
        let (mut has_failed, mut ready) = (false, self.exchange.ready.subscribe());
        while ready.wait_for(|ready| *ready > 0).await.is_ok() {
            let Err(error) = self.take_turn(&mut frames).await else {
                has_failed &= self
                    .exchange
                    .ring
                    .borrow()
                    .packets
                    .back()
                    .is_none_or(|packet| packet.made < self.last_key);
                continue;
            };
            // One death goes unmentioned to viewers, as a key frame follows in a moment.
            let was_running = self.running.take().is_some();
            if was_running && !has_failed {
                tracing::warn!(scene = self.scene, "{error}; starting the video encoder again");
            } else {
                self.report(error);
                sleep(RETRY_AFTER).await;
            }
            (has_failed, self.repeats_left) = (true, self.fps());
        }
    }

    /// Waits for something to do, and does it.
    async fn take_turn(&mut self, frames: &mut Viewer) -> Result<()> {
        let (mut wants_key, mut steady) =
            (self.exchange.wants_key.subscribe(), self.exchange.steady.subscribe());
        let is_key_wanted = *wants_key.borrow_and_update();
        let repeats = self.repeats_left > 0 || *steady.borrow_and_update() > 0;
        let repeat_at =
            if repeats { self.repeat_at } else { self.repeat_at.max(self.last_key + LEAST_KEY_GAP) };
        let is_new = tokio::select! {
            biased;
            error = Running::death(&mut self.running) => return Err(error),
            packet = frames.next() => match packet {
                Ok(packet) => {
                    self.picture = Some(packet);
                    true
                }
                Err(error) => {
                    self.report(error);
                    return Ok(());
                }
            },
            () = sleep_until(repeat_at.into()), if self.picture.is_some() && (repeats || is_key_wanted) => false,
            _ = wants_key.changed() => return Ok(()),
            _ = steady.changed() => return Ok(()),
        };
        let now = Instant::now();
        // Those who had no fillers go on from a key frame.
        let is_key =
            (is_new && self.was_filler) || (*wants_key.borrow() && now >= self.last_key + LEAST_KEY_GAP);
        if is_new || is_key {
            self.repeats_left = self.fps() + 1;
        }
        self.was_filler = self.repeats_left == 0;
        self.repeats_left = self.repeats_left.saturating_sub(1);
        let interval = frames.interval();
        self.repeat_at = if is_new {
            now + interval + STILLNESS
        } else {
            (self.repeat_at + interval).max(now + interval / 2)
        };
        self.feed(is_key).await
    }

    async fn feed(&mut self, mut is_key: bool) -> Result<()> {
        let Some(picture) = self.picture.clone() else { return Ok(()) };
        if self.running.as_ref().is_none_or(|running| running.size != picture.size) {
            self.running = None;
            (self.running, is_key) = (Some(self.start(picture.size).await?), true);
        }
        let Some(running) = &mut self.running else { return Ok(()) };
        if is_key {
            self.last_key = Instant::now();
        }
        let mut rings = self.exchange.ring.subscribe();
        running.pending.lock().push_back((picture.clone(), self.was_filler));
        let (mut input, pending, most_inside) =
            (running.input.take(), running.pending.clone(), self.encoder.delay + 1);
        let write = tokio::task::spawn_blocking(move || {
            input.take_if(|input| input.feed(&picture.payload, is_key).is_ok())
        });
        // The next frame is drawn while this one is encoded, but no queue builds up.
        let taken = async {
            running.input = write.await.ok().flatten();
            running.input.as_ref()?;
            rings.wait_for(|_| pending.lock().len() <= most_inside).await.ok().map(drop)
        };
        match timeout(PATIENCE, taken).await {
            Ok(Some(())) => Ok(()),
            _ => Err(running.process.stop()),
        }
    }

    async fn start(&self, size: [u32; 2]) -> Result<Running> {
        let default =
            (KILOBITS_PER_PIXEL * Grid::cells(size) as f64 * self.options.fps).max(LEAST_DEFAULT_KILOBITS);
        // The encoder takes a whole rate, and must give each frame its due all the same.
        let kilobits =
            self.options.kilobits.map_or(default, f64::from) * f64::from(self.fps()) / self.options.fps;
        let (encoder, quality) = (
            self.encoder.clone(),
            Quality { size, fps: self.fps(), kilobits: kilobits.clamp(1.0, 1e6) as u32 },
        );
        let (process, input, output) =
            blocking(move || Process::start(&encoder, quality, Process::lease(size)?)).await?;
        let (exchange, pending) = (self.exchange.clone(), Arc::<Mutex<VecDeque<_>>>::default());
        let inside = pending.clone();
        let reader = tokio::task::spawn_blocking(move || publish(output, &inside, &exchange));
        Ok(Running { process, input: Some(input), size, pending, reader })
    }

    fn fps(&self) -> u32 {
        (self.options.fps.round() as u32).max(1)
    }

    fn report(&self, error: Error) {
        self.exchange.ring.send_modify(|ring| ring.failure = (ring.failure.0 + 1, Some(error)));
    }
}

impl Running {
    /// Waits until the encoder has ended by itself, if there is one.
    async fn death(running: &mut Option<Self>) -> Error {
        let Some(running) = running else { return std::future::pending().await };
        (&mut running.reader).await.ok();
        running.process.stop()
    }
}

impl Drop for Running {
    /// What it still gives must not come between the packets of the next.
    fn drop(&mut self) {
        self.pending.lock().clear();
    }
}

/// Puts the encoder's frames in the ring, until it ends.
fn publish(mut output: Output, pending: &Mutex<VecDeque<(Arc<Packet>, bool)>>, exchange: &Exchange) {
    while let Ok(frame) = output.next_frame() {
        let Some((picture, is_filler)) = pending.lock().pop_front() else { return };
        let (&Packet { tick, time, size, .. }, key) = (&*picture, frame.is_key);
        let video = Some(VideoFacts { key, codec: frame.codec() });
        let header = Header {
            tick,
            time,
            levels: None,
            width: size[0],
            height: size[1],
            format: "h264",
            video,
            patch: None,
        }
        .bytes()
        .into();
        let packet = VideoPacket {
            header,
            annex_b: budget::counted(frame.annex_b()),
            frame,
            size,
            made: Instant::now(),
            serial: 0,
            is_filler,
        };
        exchange.ring.send_modify(|ring| {
            // Under the ring's lock, so that nobody asks again for the key frame that this is.
            exchange.wants_key.send_if_modified(|wants| key && std::mem::take(wants));
            ring.push(packet);
        });
    }
}
