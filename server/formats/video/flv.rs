//! Reads H.264 out of FLV, whose tags say how long a frame is and whether it is a key frame, with no delay.

use std::io::{self, Read};
use std::sync::Arc;

use super::AccessUnit;
use crate::base::budget;

const VIDEO_TAG: u8 = 9;
/// The file's header, and the length of the tag before the first.
const HEADER_BYTES: usize = 13;

pub struct Flv<R> {
    input: R,
    has_begun: bool,
    configuration: Arc<[u8]>,
}

impl<R: Read> Flv<R> {
    pub fn new(input: R) -> Self {
        Self { input, has_begun: false, configuration: Arc::default() }
    }

    pub fn next_frame(&mut self) -> io::Result<AccessUnit> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.input.read_exact(&mut [0; HEADER_BYTES])?;
        }
        loop {
            let mut head = [0; 11];
            self.input.read_exact(&mut head)?;
            let length = u32::from_be_bytes([0, head[1], head[2], head[3]]) as usize;
            let mut tag = vec![0; length + 4];
            self.input.read_exact(&mut tag)?;
            match (head[0], &tag[..length]) {
                (VIDEO_TAG, [_, 0, _, _, _, record @ ..]) => self.configuration = record.into(),
                (VIDEO_TAG, [kind, 1, _, _, _, units @ ..]) => {
                    let is_key = kind >> 4 == 1;
                    let sets = if is_key { parameter_sets(&self.configuration) } else { Some(Vec::new()) };
                    let sets = sets.ok_or_else(|| io::Error::other("a key frame has no parameter sets"))?;
                    return Ok(AccessUnit {
                        is_key,
                        configuration: self.configuration.clone(),
                        units: budget::counted([&sets, units].concat()),
                    });
                }
                _ => {}
            }
        }
    }
}

/// Those of an `avcC` record, each after its length in four bytes.
fn parameter_sets(record: &[u8]) -> Option<Vec<u8>> {
    let (mut rest, mut sets) = (record.get(5..)?, Vec::new());
    // The count of sequence parameter sets shares its byte with reserved bits.
    for mask in [0x1f, 0xff] {
        for _ in 0..rest.split_off_first()? & mask {
            let length = u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?);
            sets.extend(u32::from(length).to_be_bytes());
            sets.extend(rest.split_off(..length.into())?);
        }
    }
    Some(sets)
}
