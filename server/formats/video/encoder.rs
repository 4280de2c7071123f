//! Which of ffmpeg's H.264 encoders to use, and how to ask it for frames with no delay.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use super::{COLOR_FILTER, COLOR_TAGS, Planes, Process};
use crate::base::budget::Lease;
use crate::base::{Error, Result};

/// The longest time between key frames. Viewers ask for one when they need it.
const KEY_EVERY_SECONDS: u32 = 10;
const TRIAL: Quality = Quality { size: [320, 240], fps: 30, kilobits: 500 };
const TRIAL_FRAMES: usize = 16;

struct Known {
    name: &'static str,
    /// A file without which it is not worth trying on Linux.
    device: Option<&'static str>,
    /// The systems that may have it; all if none.
    systems: &'static [&'static str],
    options: &'static str,
    /// What its frames must go through last.
    filter: &'static str,
}

const RENDER_NODE: &str = "/dev/dri/renderD128";
const ANY: Known = Known { name: "", device: None, systems: &[], options: "", filter: "null" };
/// Hardware first.
const KNOWN: [Known; 8] = [
    Known {
        name: "h264_nvenc",
        device: Some("/dev/nvidiactl"),
        systems: &["linux", "windows"],
        options: "-preset p3 -tune ll -zerolatency 1 -delay 0 -forced-idr 1",
        ..ANY
    },
    Known {
        name: "h264_vaapi",
        device: Some(RENDER_NODE),
        systems: &["linux"],
        options: "-vaapi_device /dev/dri/renderD128 -async_depth 1",
        filter: "format=nv12,hwupload",
    },
    Known {
        name: "h264_qsv",
        device: Some(RENDER_NODE),
        systems: &["linux", "windows"],
        options: "-async_depth 1 -forced_idr 1",
        filter: "format=nv12",
    },
    Known { name: "h264_amf", systems: &["windows"], options: "-usage ultralowlatency", ..ANY },
    Known { name: "h264_videotoolbox", systems: &["macos"], options: "-realtime 1", ..ANY },
    Known { name: "h264_v4l2m2m", device: Some("/dev/video11"), systems: &["linux"], ..ANY },
    Known {
        name: "libx264",
        options: "-preset ultrafast -tune zerolatency -forced-idr 1 -x264-params deblock=1",
        ..ANY
    },
    Known { name: "libopenh264", ..ANY },
];

/// One that has been seen to work.
#[derive(Clone)]
pub struct Encoder {
    pub name: String,
    /// How many frames it holds back.
    pub delay: usize,
    /// ffmpeg 5.1 renamed the option that keeps every frame.
    frame_option: &'static str,
}

#[derive(Clone, Copy)]
pub struct Quality {
    /// Both are even.
    pub size: [u32; 2],
    pub fps: u32,
    /// A second.
    pub kilobits: u32,
}

impl Encoder {
    /// The one that is `wanted`, or else the first that works. It takes a moment for each that it tries.
    pub fn find(wanted: Option<&str>) -> Result<Self> {
        let may_work = |known: &&Known| {
            (known.systems.is_empty() || known.systems.contains(&std::env::consts::OS))
                && known.device.is_none_or(|device| !cfg!(target_os = "linux") || Path::new(device).exists())
        };
        let names = wanted.map_or_else(
            || KNOWN.iter().filter(may_work).map(|known| known.name).collect(),
            |name| vec![name],
        );
        let mut first_failure = None;
        for (name, frame_option) in
            names.into_iter().flat_map(|name| ["-fps_mode", "-vsync"].map(|option| (name, option)))
        {
            let encoder = Self { name: name.into(), delay: 0, frame_option };
            match encoder.measure_delay() {
                Ok(delay) => return Ok(Self { delay, ..encoder }),
                Err(error) => drop(first_failure.get_or_insert(error)),
            }
        }
        let cause = first_failure.map(|error: Error| error.message).unwrap_or_default();
        let error = Error::unavailable(format!(
            "video needs the package ffmpeg, with an H.264 encoder that works: {cause}"
        ));
        Err(if wanted.is_some() { error.hint("--video-encoder") } else { error })
    }

    /// They hold only numbers and the encoder's name, so nothing that a client wrote.
    pub(super) fn arguments(&self, Quality { fps, kilobits, .. }: Quality) -> Vec<String> {
        let Known { options, filter, .. } =
            KNOWN.iter().find(|known| known.name == self.name).unwrap_or(&ANY);
        let (frame_option, key_every, buffer) =
            (self.frame_option, KEY_EVERY_SECONDS * fps, kilobits.div_ceil(fps.min(4)));
        let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).clamp(1, 4));
        // A frame whose timestamp skips one becomes a key frame. Timestamps count frames, so every encoder knows the rate.
        let text = format!(
            "-v error -nostdin -probesize 32 -analyzeduration 0 -fpsprobesize 0 -f ivf -c:v rawvideo -threads 1 -i pipe:0 \
             -filter_threads 1 -vf {COLOR_FILTER},{filter} {COLOR_TAGS} {frame_option} passthrough \
             -force_key_frames expr:gte(round(t*{fps})-n,n_forced) -bf 0 -g {key_every} \
             -b:v {kilobits}k -maxrate {kilobits}k -bufsize {buffer}k -threads {threads} {options} -c:v"
        );
        let output = "-flush_packets 1 -flvflags no_duration_filesize+no_metadata -f flv pipe:1";
        text.split_whitespace().chain([&*self.name]).chain(output.split(' ')).map(Into::into).collect()
    }

    /// Fails unless it gives H.264, with a key frame where one is asked for.
    fn measure_delay(&self) -> Result<usize> {
        let (mut process, mut input, mut output) = Process::start(self, TRIAL, Lease::default())?;
        let (frames, received) = mpsc::sync_channel(TRIAL_FRAMES);
        std::thread::spawn(
            move || while output.next_frame().is_ok_and(|frame| frames.send(frame.is_key).is_ok()) {},
        );
        let feeding = std::thread::spawn(move || {
            (0..TRIAL_FRAMES)
                .try_for_each(|index| input.feed(&Planes::new(TRIAL.size).bytes, index == 2))
                .map(|()| input)
        });
        let patience = [10_000].into_iter().chain([500; TRIAL_FRAMES - 1]).map(Duration::from_millis);
        let keys: Vec<_> = patience.map_while(|patience| received.recv_timeout(patience).ok()).collect();
        let complaint = process.stop();
        drop(feeding.join());
        match keys[..] {
            [true, _, true, ..] => Ok(TRIAL_FRAMES - keys.len()),
            _ => Err(complaint),
        }
    }
}
