//! Draws a scene at later and later times, and makes the end of a loop run into its start.

use std::sync::Arc;

use crate::base::{Error, Grid, Result, budget};
use crate::cli::playback::Playback;
use crate::formats::animation::{Clip, Sink};
use crate::formats::frame::Frame;
use crate::render::{Framing, Painter};

/// How long a loop's end takes to fade into its start, unless that is more than half of it.
const FADE_SECONDS: f64 = 1.0;
/// A scene is given this long to forget its start, or in a tall one as long as the lightest flakes take to fall.
const SETTLING_SECONDS: f64 = 20.0;
const FLAKE_PIXELS_PER_SECOND: f64 = 30.0;

pub struct Shoot {
    playback: Playback,
    painter: Painter,
    framing: Framing,
}

impl Shoot {
    pub fn new(playback: Playback, framing: Framing) -> Self {
        Self { playback, painter: Painter::default(), framing }
    }

    /// A loop's last frames are blended into those that came just before its first. What repeats is the same
    /// in both, and so only the rest is faded.
    pub fn record(mut self, sink: &mut dyn Sink, clip: Clip, at: f64, repeats: bool) -> Result<()> {
        let fade = if repeats { ((FADE_SECONDS * clip.fps) as u32).min(clip.frames / 2) } else { 0 };
        let _lease = budget::reserve(
            u64::from(fade) * 4 * Grid::cells(clip.size) as u64,
            "the frames that --loop fades into",
        )?;
        let (origin, lead_seconds) =
            (self.playback.runner.scene().tick(), (at - f64::from(fade) / clip.fps).max(0.0));
        self.playback.progress.begin("simulating");
        self.playback.run_until(origin, lead_seconds, true)?;
        let start = lead_seconds + if repeats { self.settle()? } else { 0.0 };
        self.playback.progress.begin("rendering");
        let mut lead_in = Vec::new();
        for index in 0..fade + clip.frames {
            self.playback.progress.set(index as f32 / (fade + clip.frames) as f32)?;
            self.playback.run_until(origin, start + f64::from(index) / clip.fps, false)?;
            let frame = self.paint()?;
            if frame.size != clip.size {
                return Err(Error::invalid("the scene changed its size; give both --width and --height"));
            }
            match index.checked_sub(clip.frames) {
                _ if index < fade => lead_in.push(Frame::clone(&frame)),
                Some(faded) => sink.add(&blend(
                    &frame,
                    &lead_in[faded as usize],
                    (faded + 1) as f32 / (fade + 1) as f32,
                ))?,
                None => sink.add(&frame)?,
            }
        }
        Ok(())
    }

    /// Runs whole periods until one ends as it began, or for as long as that could take. Says how many seconds.
    fn settle(&mut self) -> Result<f64> {
        let settings = self.playback.runner.scene().settings().clone();
        let Some(period) = settings.period_ticks().map(|ticks| ticks as f64 / settings.tick_rate) else {
            return Ok(0.0);
        };
        let most = SETTLING_SECONDS.max(f64::from(settings.size[1]) / FLAKE_PIXELS_PER_SECOND);
        // Frames cost more than ticks, so short periods are taken several at a time.
        let (origin, round) = (self.playback.runner.scene().tick(), (2.0 / period).ceil() * period);
        let (mut before, mut seconds) = (self.paint()?, 0.0);
        self.playback.progress.begin("settling");
        while seconds < most {
            self.playback.progress.set((seconds / most) as f32)?;
            seconds += round;
            self.playback.run_until(origin, seconds, false)?;
            let after = self.paint()?;
            if std::mem::replace(&mut before, after).pixels == before.pixels {
                break;
            }
        }
        Ok(seconds)
    }

    /// Fails if a layer is not drawn as it should be. With nobody reading its status, that would go unnoticed.
    fn paint(&mut self) -> Result<Arc<Frame>> {
        let draw_list = self.playback.runner.scene().draw_list()?;
        let frame = self.painter.paint(&draw_list, self.framing)?;
        let complaint = draw_list.layers.iter().find_map(|layer| layer.error.lock().clone());
        complaint.map_or(Ok(frame), |complaint| Err(Error::invalid(complaint)))
    }
}

fn blend(from: &Frame, to: &Frame, share: f32) -> Frame {
    let mix =
        |(&from, &to): (&u8, &u8)| (f32::from(from) + share * (f32::from(to) - f32::from(from)) + 0.5) as u8;
    Frame { size: from.size, pixels: from.pixels.iter().zip(&to.pixels).map(mix).collect() }
}
