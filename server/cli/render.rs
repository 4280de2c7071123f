//! `tarn render`: a scene as a picture, an animation or a video.

use std::path::PathBuf;

use super::engine::{self, Engine};
use super::progress::Progress;
use crate::base::{Error, Grid, Limits, Result, budget, limits};
use crate::formats::animation::{Clip, Output, Sink};
use crate::formats::frame::Frame;
use crate::render::{Framing, Painter};
use crate::runner::Runner;

const DEFAULT_SECONDS: f64 = 4.0;
/// How long a loop's end takes to fade into its start, unless that is more than half of it.
const FADE_SECONDS: f64 = 1.0;
const TICKS_PER_BATCH: u64 = 16;

#[derive(clap::Args)]
pub struct Render {
    /// A Lua script, scene document, mesh file, snapshot or preset.
    #[arg(value_name = "FILE|PRESET")]
    source: PathBuf,
    /// Its name picks the format: .png, .jpg, .gif, .apng, numbered frames (%04d.png), or through
    /// ffmpeg .mp4, .mkv, .webm, .mov or .webp.
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Scene seconds to let pass before the first frame.
    #[arg(long, default_value_t = 0.0, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    at: f64,
    /// The length of an animation [default: 4]. It makes a .png animated.
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Frames per second.
    #[arg(long, default_value_t = 30.0, allow_negative_numbers = true)]
    fps: f64,
    /// Scales the frames; with --height too, crops them to fill.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
    /// Scales the frames; with --width too, crops them to fill.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    height: Option<u32>,
    /// Fade the end into the start, so that it repeats without a jump.
    #[arg(long = "loop")]
    repeats: bool,
    /// Overrides the scene's seed.
    #[arg(long)]
    seed: Option<u64>,
    /// Of a JPEG.
    #[arg(long, default_value_t = 85, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    #[command(flatten)]
    engine: Engine,
}

/// Draws a scene at later and later times.
struct Shoot {
    runner: Runner,
    source: PathBuf,
    painter: Painter,
    framing: Framing,
    progress: Progress,
    /// The tick that times count from.
    first_tick: u64,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let output = Output::of(&self.output, self.duration.is_some() || self.repeats, self.quality)?;
        let (setup, progress) = (self.engine.start()?, Progress::new()?);
        if self.fps.is_nan() || self.fps < 0.1 {
            return Err(Error::invalid(format!("--fps cannot be {}; it must be at least 0.1", self.fps)));
        }
        Limits::check("--fps", self.fps, limits().fps.into(), "--max-fps")?;
        let seconds =
            if matches!(output, Output::Still(_)) { 0.0 } else { self.duration.unwrap_or(DEFAULT_SECONDS) };
        let runner = engine::load(&setup, &self.source, self.seed, &progress)?;
        let framing = Framing { width: self.width, height: self.height };
        let size = framing.size(runner.scene().settings().size)?;
        let clip = Clip { size, frames: ((seconds * self.fps).round() as u32).max(1), fps: self.fps };
        let fade = if self.repeats { ((FADE_SECONDS * clip.fps) as u32).min(clip.frames / 2) } else { 0 };

        let mut sink = output.open(&self.output, clip)?;
        let first_tick = runner.scene().tick();
        let mut shoot =
            Shoot { runner, source: self.source, painter: Painter::default(), framing, progress, first_tick };
        shoot.record(&mut *sink, clip, self.at, fade)?;
        sink.finish()?;
        drop(shoot);
        let frames = if clip.frames > 1 { format!(", {} frames", clip.frames) } else { String::new() };
        println!("{}: {}×{}{frames}", self.output.display(), size[0], size[1]);
        Ok(())
    }
}

impl Shoot {
    /// The last `fade` frames are blended into those that came just before the first, which is why
    /// a loop begins that much later if there is no time before `at`.
    fn record(&mut self, sink: &mut dyn Sink, clip: Clip, at: f64, fade: u32) -> Result<()> {
        let _lease = budget::reserve(
            u64::from(fade) * 4 * Grid::cells(clip.size) as u64,
            "the frames that --loop fades into",
        )?;
        let start = (at - f64::from(fade) / clip.fps).max(0.0);
        self.progress.begin("simulating");
        self.run_until(start, true)?;
        self.progress.begin("rendering");
        let mut lead_in = Vec::new();
        for index in 0..fade + clip.frames {
            self.progress.set(index as f32 / (fade + clip.frames) as f32)?;
            self.run_until(start + f64::from(index) / clip.fps, false)?;
            let frame = self.painter.paint(&self.runner.scene().draw_list()?, self.framing)?;
            if frame.size != clip.size {
                return Err(Error::invalid("the scene changed its size; give both --width and --height"));
            }
            match index.checked_sub(clip.frames) {
                _ if index < fade => lead_in.push(frame.clone()),
                Some(faded) => {
                    sink.add(&blend(frame, &lead_in[faded as usize], (faded + 1) as f32 / (fade + 1) as f32))?
                }
                None => sink.add(frame)?,
            }
        }
        Ok(())
    }

    fn run_until(&mut self, seconds: f64, shows_progress: bool) -> Result<()> {
        let ticks = (seconds * self.runner.scene().settings().tick_rate).round() as u64;
        loop {
            let done = self.runner.scene().tick() - self.first_tick;
            if done >= ticks {
                return Ok(());
            }
            if shows_progress {
                self.progress.set(done as f32 / ticks as f32)?;
            }
            self.runner.advance((ticks - done).min(TICKS_PER_BATCH) as u32);
            engine::check_script(&self.runner, &self.source)?;
            // Nobody listens here, and unread events would fill the outbox.
            self.runner.outbox().take();
        }
    }
}

fn blend(from: &Frame, to: &Frame, share: f32) -> Frame {
    let mix =
        |(&from, &to): (&u8, &u8)| (f32::from(from) + share * (f32::from(to) - f32::from(from)) + 0.5) as u8;
    Frame { size: from.size, pixels: from.pixels.iter().zip(&to.pixels).map(mix).collect() }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or("expected seconds from 0 to 1000000")
}
