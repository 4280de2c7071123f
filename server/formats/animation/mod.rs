//! Writes a run of frames to the kind of file that a name asks for. Nothing appears under that name
//! until all of it is written.

mod apng;
mod gif;
mod pictures;
mod sheet;
mod video;

use std::path::Path;

pub use pictures::numbered;
pub use video::Fidelity;

use super::frame::{Frame, FrameFormat};
use crate::base::{Error, Result, names};

const VIDEOS: [&str; 8] = ["mp4", "m4v", "mkv", "mov", "webm", "webp", "avi", "ogv"];
/// Browsers show a frame of ten milliseconds or less for a hundred.
const MOST_BROWSER_FPS: f64 = 1000.0 / 11.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Still(FrameFormat),
    /// The name holds a counter such as `%04d`.
    Numbered(FrameFormat),
    /// All frames in one picture, so many to a row.
    Sheet(FrameFormat, u32),
    Gif,
    Apng,
    Video,
}

/// What is known before the first frame.
#[derive(Clone, Copy)]
pub struct Clip {
    pub size: [u32; 2],
    pub frames: u32,
    pub fps: f64,
}

pub trait Sink {
    fn add(&mut self, frame: &Frame) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

impl Output {
    /// A `.png` is animated if the clip `has_duration`.
    pub fn of(path: &Path, has_duration: bool, quality: u8) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let picture = FrameFormat::named(&extension, quality).filter(|format| *format != FrameFormat::Rgba);
        Ok(match (picture, extension.as_str()) {
            (Some(format), _) if pictures::Counter::of(path).is_some() => Self::Numbered(format),
            (Some(FrameFormat::Png), _) if has_duration => Self::Apng,
            (Some(_), _) if has_duration => {
                return Err(Error::invalid(
                    "a JPEG holds one frame; leave out --duration and --loop, or number the name, as in %04d.jpg",
                ));
            }
            (Some(format), _) => Self::Still(format),
            (None, "gif") => Self::Gif,
            (None, "apng") => Self::Apng,
            (None, other) if VIDEOS.contains(&other) => Self::Video,
            (None, other) => {
                return Err(names::unknown(
                    "output format",
                    other,
                    ["png", "jpg", "gif", "apng"].into_iter().chain(VIDEOS),
                ));
            }
        })
    }

    pub fn open(self, path: &Path, clip: Clip, fidelity: Fidelity) -> Result<Box<dyn Sink>> {
        let is_for_browsers = self == Self::Apng
            || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("webp"));
        if is_for_browsers && clip.fps > MOST_BROWSER_FPS {
            tracing::warn!(
                "at --fps {}, browsers will play it at 10 frames a second or so; use 90 or fewer, or a video",
                clip.fps
            );
        }
        Ok(match self {
            Self::Still(format) | Self::Numbered(format) => Box::new(pictures::Pictures::open(path, format)?),
            Self::Sheet(format, columns) => Box::new(sheet::Sheet::open(path, format, clip, columns)?),
            Self::Gif => Box::new(gif::Gif::open(path, clip)?),
            Self::Apng => Box::new(apng::Apng::open(path, clip)?),
            Self::Video => Box::new(video::Video::open(path, clip, fidelity)?),
        })
    }
}

impl Clip {
    /// How long a frame shows, in whole `units` of a second, rounded so that no error builds up.
    fn delay(self, frame: u32, units: f64) -> u16 {
        let start = |frame: u32| (f64::from(frame) * units / self.fps).round();
        (start(frame + 1) - start(frame)) as u16
    }
}

fn write_failure(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("cannot write {}: {error}", path.display()))
}
