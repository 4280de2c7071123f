//! `tarn render`: a scene as a picture, an animation or a video.

mod shoot;

use std::path::PathBuf;

use shoot::Shoot;

use super::engine::{self, Engine};
use super::playback::{self, DEFAULT_FPS, DEFAULT_SECONDS, Playback, seconds};
use super::progress::Progress;
use crate::base::{Error, Result};
use crate::formats::animation::{Clip, Fidelity, Output};
use crate::formats::frame::FrameFormat;
use crate::render::Framing;
use crate::runner::Override;

const DEFAULT_JPEG_QUALITY: u8 = 85;

#[derive(clap::Args)]
pub struct Render {
    /// A Lua script, scene document, mesh file, shader, snapshot or preset; or a photo, to put a pond over.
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
    /// Frames per second [default: 30]
    #[arg(long, allow_negative_numbers = true)]
    fps: Option<f64>,
    /// Scales the frames; with --height too, crops them to fill.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
    /// Scales the frames; with --width too, crops them to fill.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    height: Option<u32>,
    /// Shows only this part of the scene, in scene pixels; --width and --height then apply to it.
    #[arg(long, value_name = "X,Y,WIDTH,HEIGHT", value_parser = crop, allow_hyphen_values = true)]
    crop: Option<[f64; 4]>,
    /// Make it repeat without a jump: the scene's `period` becomes its length, and what cannot repeat is faded.
    #[arg(long = "loop")]
    repeats: bool,
    /// Lay the frames out as one .png or .jpg, so many to a row.
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u32).range(1..))]
    sheet: Option<u32>,
    /// Overrides the scene's seed.
    #[arg(long)]
    seed: Option<u64>,
    /// Sets a parameter, such as `pond.speed=90` or `image.source=photo.jpg`, or a key such as `size=1920,1080`.
    /// Repeat it for several.
    #[arg(long = "set", value_name = "LAYER.KEY=VALUE")]
    overrides: Vec<Override>,
    /// Of a JPEG [default: 85] or a video.
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// Of a video, in kbit/s, instead of --quality.
    #[arg(long, value_name = "KBIT", conflicts_with = "quality", value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    bitrate: Option<u32>,
    #[command(flatten)]
    engine: Engine,
}

impl Render {
    pub fn run(mut self) -> Result<()> {
        let (output, fps) = (self.output()?, self.fps.unwrap_or(DEFAULT_FPS));
        let (setup, progress) = (self.engine.start()?, Progress::new()?);
        let seconds =
            if matches!(output, Output::Still(_)) { 0.0 } else { self.duration.unwrap_or(DEFAULT_SECONDS) };
        let frames = playback::frame_count(seconds, fps)?;
        let period = self.repeats.then(|| Override::new("period", &(f64::from(frames) / fps).to_string()));
        self.overrides.splice(
            ..0,
            period.into_iter().chain(self.seed.map(|seed| Override::new("seed", &seed.to_string()))),
        );
        let runner = engine::load(&setup, &self.source, &self.overrides, &progress)?;
        if self.seed.is_some() && runner.script().is_some_and(|script| script.contains("math.noise")) {
            tracing::warn!(
                "--seed does not change math.noise; use `noise` in an expression, or a terrain's `noise`"
            );
        }
        let framing = Framing::new(self.width, self.height, self.crop);
        let clip = Clip { size: framing.size(runner.scene().settings().size)?, frames, fps };

        let mut sink =
            output.open(&self.output, clip, Fidelity { quality: self.quality, kilobits: self.bitrate })?;
        Shoot::new(Playback { runner, source: self.source, progress }, framing).record(
            &mut *sink,
            clip,
            self.at,
            self.repeats,
        )?;
        sink.finish()?;
        let frames = if frames > 1 { format!(", {frames} frames") } else { String::new() };
        println!("{}: {}×{}{frames}", self.output.display(), clip.size[0], clip.size[1]);
        Ok(())
    }

    /// The kind of file, once the flags are known to suit it.
    fn output(&self) -> Result<Output> {
        let is_animated = (self.duration.is_some() || self.repeats) && self.sheet.is_none();
        let output = match (
            Output::of(&self.output, is_animated, self.quality.unwrap_or(DEFAULT_JPEG_QUALITY))?,
            self.sheet,
        ) {
            (Output::Still(format), Some(columns)) => Output::Sheet(format, columns),
            (_, Some(_)) => {
                return Err(Error::invalid(
                    "--sheet makes one picture; name it .png or .jpg, with no number",
                ));
            }
            (output, None) => output,
        };
        if self.bitrate.is_some() && output != Output::Video {
            return Err(Error::invalid("--bitrate does nothing here; it is for a video, such as .mp4"));
        }
        let is_jpeg = matches!(output, Output::Still(format) | Output::Numbered(format) | Output::Sheet(format, _) if format != FrameFormat::Png);
        if self.quality.is_some() && !is_jpeg && output != Output::Video {
            tracing::warn!("--quality does nothing here; it is for a JPEG or a video");
        }
        if self.fps.is_some() && matches!(output, Output::Still(_)) {
            tracing::warn!("--fps does nothing for a still; give --duration for an animation");
        }
        Ok(output)
    }
}

fn crop(text: &str) -> Result<[f64; 4], &'static str> {
    let numbers = text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<_>>>();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or("expected x, y, width and height, as in 0,0,480,540")
}
