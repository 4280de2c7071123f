//! Live H.264: frames go to an installed ffmpeg as planes, come back in FLV, and leave as Annex B or MP4.

mod encoder;
mod flv;
mod mp4;
mod planes;
mod process;

use std::sync::Arc;

use bytes::Bytes;
pub use encoder::{Encoder, Quality};
pub use mp4::Mp4;
pub use planes::Planes;
pub use process::{Input, Output, Process};

/// Frames hold sRGB, and players assume BT.709's matrix. ffmpeg 5 takes these from the encoder's options, and later
/// ones from the frames, so both say it.
pub const COLOR_TAGS: &str =
    "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
pub const COLOR_FILTER: &str =
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";

/// One encoded frame.
pub struct AccessUnit {
    pub is_key: bool,
    /// The `avcC` record of its stream, which holds the parameter sets.
    pub configuration: Arc<[u8]>,
    /// Each after its length in four bytes. Those of a key frame begin with the parameter sets.
    pub units: Bytes,
}

impl AccessUnit {
    /// As in RFC 6381: the profile, its constraints and the level.
    pub fn codec(&self) -> String {
        self.configuration
            .iter()
            .skip(1)
            .take(3)
            .fold("avc1.".into(), |text, byte| format!("{text}{byte:02x}"))
    }

    /// With start codes in the place of the lengths.
    pub fn annex_b(&self) -> Vec<u8> {
        let (mut bytes, mut at) = (self.units.to_vec(), 0);
        while let Some(length) = bytes.get_mut(at..).and_then(<[u8]>::first_chunk_mut) {
            at += 4 + u32::from_be_bytes(std::mem::replace(length, [0, 0, 0, 1])) as usize;
        }
        bytes
    }
}
