//! Video, through an installed ffmpeg.

use std::ffi::OsString;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use super::{Clip, Sink, write_failure};
use crate::base::{Error, Result, files};
use crate::formats::frame::Frame;
use crate::formats::video::{COLOR_FILTER, COLOR_TAGS};

/// Players want 4:2:0, which needs even sides.
const EVEN_SIDES: &str = "scale=ceil(iw/2)*2:ceil(ih/2)*2:out_range=tv";
/// AVI and Theora cannot say that they use another matrix.
const UNTAGGED_COLORS: &str = "out_color_matrix=bt601,setparams=range=tv:colorspace=bt470bg";

/// How much to keep of a video.
#[derive(Clone, Copy, Default)]
pub struct Fidelity {
    /// 1 to 100.
    pub quality: Option<u8>,
    /// A second.
    pub kilobits: Option<u32>,
}

pub struct Video {
    path: PathBuf,
    ffmpeg: Ffmpeg,
    file: NamedTempFile,
    has_alpha: bool,
}

/// It is stopped if it is dropped unfinished.
struct Ffmpeg {
    process: Child,
    messages: std::fs::File,
}

impl Video {
    pub fn open(path: &Path, clip: Clip, fidelity: Fidelity) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (has_alpha, options) =
            (["webm", "mov", "webp"].contains(&&*extension), options(&extension, fidelity)?);
        let file = files::unfinished(path)?;
        let messages = tempfile::tempfile().map_err(|error| write_failure(path, error))?;
        let ([width, height], rate) = (clip.size, exact_rate(clip.fps));
        let input = format!("-v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {rate} -i -");
        // With its format and protocol both stated, nothing in the name is taken for a pattern or an address.
        let mut output = OsString::from("file:");
        output.push(file.path());
        let mut command = Command::new("ffmpeg");
        command
            .args(input.split(' ').chain(options.split_whitespace()))
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        let process =
            messages.try_clone().and_then(|messages| command.stderr(messages).spawn()).map_err(|error| {
                Error::unavailable(format!(
                    "video needs ffmpeg, which cannot be run ({error}); install it, or write .gif or .apng"
                ))
            })?;
        Ok(Self { path: path.into(), ffmpeg: Ffmpeg { process, messages }, file, has_alpha })
    }

    /// Lets ffmpeg finish, and gives its complaint if it failed.
    fn close(&mut self) -> Result<()> {
        if self.ffmpeg.process.wait().is_ok_and(|status| status.success()) {
            return Ok(());
        }
        let mut messages = String::new();
        self.ffmpeg.messages.rewind().and_then(|()| self.ffmpeg.messages.read_to_string(&mut messages)).ok();
        Err(write_failure(
            &self.path,
            format_args!("ffmpeg failed: {}", messages.lines().next().unwrap_or("it was stopped")),
        ))
    }
}

fn options(extension: &str, Fidelity { quality, kilobits }: Fidelity) -> Result<String> {
    // An encoder's own scale: its value at quality 1, at 100, and by default.
    let level = |worst: f64, best: f64, usual: f64| {
        quality.map_or(usual, |quality| (worst + (best - worst) * f64::from(quality - 1) / 99.0).round())
    };
    let or_bitrate = |by_quality: String| {
        kilobits.map_or(by_quality, |kilobits| {
            format!("-b:v {kilobits}k -maxrate {}k -bufsize {}k", 2 * kilobits, 2 * kilobits)
        })
    };
    let tagged = format!("-vf {EVEN_SIDES}:out_color_matrix=bt709,{COLOR_FILTER} {COLOR_TAGS}");
    let untagged = format!("-vf {EVEN_SIDES}:{UNTAGGED_COLORS} -pix_fmt yuv420p");
    let h264 =
        format!("{tagged} -pix_fmt yuv420p {}", or_bitrate(format!("-crf {}", level(45.0, 12.0, 18.0))));
    Ok(match extension {
        "mov" | "webp" if kilobits.is_some() => {
            return Err(Error::invalid(format!("--bitrate does nothing for .{extension}; use --quality")));
        }
        "webm" => format!(
            "{tagged} -c:v libvpx-vp9 -pix_fmt yuva420p {} -row-mt 1 -cpu-used 4 -f webm",
            or_bitrate(format!("-crf {} -b:v 0", level(63.0, 15.0, 28.0)))
        ),
        "mov" => format!(
            "{tagged} -c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le {} -f mov",
            quality.map_or(String::new(), |_| format!("-q:v {}", level(31.0, 1.0, 0.0)))
        ),
        "webp" => {
            format!("-c:v libwebp_anim -pix_fmt bgra -loop 0 -quality {} -f webp", level(1.0, 100.0, 75.0))
        }
        "avi" => format!("{untagged} {} -f avi", or_bitrate(format!("-q:v {}", level(31.0, 1.0, 6.0)))),
        "ogv" => format!(
            "{untagged} -c:v libtheora {} -f ogv",
            or_bitrate(format!("-q:v {}", level(0.0, 10.0, 6.0)))
        ),
        "mkv" => format!("{h264} -f matroska"),
        _ => format!("{h264} -movflags +faststart -f mp4"),
    })
}

/// 29.97 and its relatives are short for a whole rate over 1.001.
fn exact_rate(fps: f64) -> String {
    let whole = (fps * 1.001).round();
    let is_short_for_it = fps.fract() != 0.0 && whole >= 24.0 && (fps - whole / 1.001).abs() < 0.005;
    if is_short_for_it { format!("{}/1001", whole * 1000.0) } else { fps.to_string() }
}

impl Sink for Video {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        // With no alpha, premultiplied colour is the colour over black.
        let straight = self.has_alpha.then(|| frame.straight());
        let written = self
            .ffmpeg
            .process
            .stdin
            .as_mut()
            .map(|input| input.write_all(straight.as_ref().unwrap_or(&frame.pixels)));
        match written {
            Some(Ok(())) => Ok(()),
            _ => self.close().and(Err(write_failure(&self.path, "ffmpeg stopped early"))),
        }
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.close()?;
        if files::version(self.file.path()).is_none_or(|written| written.bytes == 0) {
            return Err(write_failure(&self.path, "ffmpeg wrote nothing"));
        }
        files::finish(self.file, &self.path)
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
