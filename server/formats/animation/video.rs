//! Video, through an installed ffmpeg.

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use super::{Clip, Sink, write_failure};
use crate::base::{Error, Result, files};
use crate::formats::frame::Frame;

/// Players want 4:2:0, which needs even sides, and assume BT.709 unless told otherwise.
const FOR_PLAYERS: &str = "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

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
    pub fn open(path: &Path, clip: Clip) -> Result<Self> {
        let (has_alpha, codec) =
            match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
                "webm" => (
                    true,
                    format!(
                        "{FOR_PLAYERS} -c:v libvpx-vp9 -pix_fmt yuva420p -crf 28 -b:v 0 -row-mt 1 -cpu-used 4"
                    ),
                ),
                "mov" => {
                    (true, format!("{FOR_PLAYERS} -c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le"))
                }
                "webp" => (true, "-c:v libwebp_anim -pix_fmt bgra -loop 0".into()),
                "avi" | "ogv" => (false, format!("{FOR_PLAYERS} -pix_fmt yuv420p -q:v 6")),
                _ => (false, format!("{FOR_PLAYERS} -pix_fmt yuv420p -crf 18 -movflags +faststart")),
            };
        let file = files::unfinished(path)?;
        let messages = tempfile::tempfile().map_err(|error| write_failure(path, error))?;
        let [width, height] = clip.size;
        let input = format!("-v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {} -i -", clip.fps);
        let mut command = Command::new("ffmpeg");
        command
            .args(input.split(' ').chain(codec.split(' ')))
            .arg(file.path())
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
        files::finish(self.file, &self.path)
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
