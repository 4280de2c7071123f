//! A running ffmpeg that encodes live frames. It ends when it is dropped, or with this process, whose pipe it reads.

use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::thread::JoinHandle;

use super::flv::Flv;
use super::{Encoder, Quality};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Grid, Result, names};

/// What ffmpeg with x264 was seen to take: by itself, and for each pixel.
const IDLE_BYTES: u64 = 48 << 20;
const BYTES_PER_PIXEL: u64 = 28;

pub struct Process {
    child: Child,
    /// Gives the start of what it has written to standard error, once it has ended.
    complaints: Option<JoinHandle<Vec<u8>>>,
    _lease: Lease,
}

/// Takes raw frames in IVF, the simplest container that gives each a timestamp.
pub struct Input {
    pipe: ChildStdin,
    /// Until it has been written.
    header: Vec<u8>,
    timestamp: u64,
}

pub type Output = Flv<BufReader<ChildStdout>>;

impl Process {
    /// The room that one takes for frames of this size.
    pub fn lease(size: [u32; 2]) -> Result<Lease> {
        budget::reserve(IDLE_BYTES + BYTES_PER_PIXEL * Grid::cells(size) as u64, "a video encoder")
    }

    pub fn start(encoder: &Encoder, quality: Quality, lease: Lease) -> Result<(Self, Input, Output)> {
        let mut command = Command::new("ffmpeg");
        command
            .args(encoder.arguments(quality))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child =
            command.spawn().map_err(|error| Error::unavailable(format!("ffmpeg cannot be run: {error}")))?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((pipe, output), mut errors) = pipes.expect("all three are piped");
        let complaints = std::thread::spawn(move || {
            let mut start = Vec::new();
            (&mut errors)
                .take(4096)
                .read_to_end(&mut start)
                .and_then(|_| io::copy(&mut errors, &mut io::sink()))
                .ok();
            start
        });
        let [width, height] = quality.size.map(|side| (side as u16).to_le_bytes());
        let header = [
            &b"DKIF\0\0\x20\0I420"[..],
            &width,
            &height,
            &quality.fps.to_le_bytes(),
            &1_u32.to_le_bytes(),
            &[0; 8],
        ]
        .concat();
        let process = Self { child, complaints: Some(complaints), _lease: lease };
        Ok((process, Input { pipe, header, timestamp: 0 }, Flv::new(BufReader::new(output))))
    }

    /// Ends it, and gives what it had to say.
    pub fn stop(&mut self) -> Error {
        self.child.kill().and_then(|()| self.child.wait()).ok();
        let said = self.complaints.take().and_then(|complaints| complaints.join().ok()).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        Error::unavailable(format!(
            "ffmpeg failed: {}",
            names::shortened(said.lines().next().unwrap_or("it gave no frames"), 200)
        ))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

impl Input {
    /// The first is a key frame anyway.
    pub fn feed(&mut self, planes: &[u8], as_key: bool) -> io::Result<()> {
        self.timestamp += u64::from(as_key && self.header.is_empty());
        let head = [
            &std::mem::take(&mut self.header)[..],
            &(planes.len() as u32).to_le_bytes(),
            &self.timestamp.to_le_bytes(),
        ]
        .concat();
        self.timestamp += 1;
        self.pipe.write_all(&head).and_then(|()| self.pipe.write_all(planes))
    }
}
