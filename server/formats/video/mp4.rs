//! Endless fragmented MP4 (ISO 14496-12), a fragment for each frame. ffmpeg's own is a frame late.

use super::AccessUnit;

const TICKS_PER_SECOND: u32 = 90_000;
const TRACK: u32 = 1;
const UNITY_MATRIX: [u32; 9] = [1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30];
/// A sample's flags: it depends on no other; or it does, and decoding cannot start there.
const KEY_FLAGS: u32 = 0x0200_0000;
const LATER_FLAGS: u32 = 0x0101_0000;

/// One viewer's file, whose time runs from its own first frame without a gap.
pub struct Mp4 {
    ticks_per_frame: u32,
    fragments: u32,
    ticks: u64,
}

impl Mp4 {
    pub fn new(fps: f64) -> Self {
        Self { ticks_per_frame: (f64::from(TICKS_PER_SECOND) / fps).round() as u32, fragments: 0, ticks: 0 }
    }

    /// What the file starts with, given a key frame.
    pub fn header(key: &AccessUnit, [width, height]: [u32; 2]) -> Vec<u8> {
        let (size, resolution) = (width << 16 | height, 72 << 16);
        let colors = boxed(b"colr", &[b"nclx", &[0, 1, 0, 13, 0, 1, 0]]);
        let description = boxed(
            b"avc1",
            &[
                &words(&[0, 1, 0, 0, 0, 0, size, resolution, resolution, 0]),
                &[0, 1],
                &[0; 32],
                &[0, 24, 255, 255],
                &boxed(b"avcC", &[&key.configuration]),
                &colors,
            ],
        );
        let tables = boxed(
            b"stbl",
            &[
                &boxed(b"stsd", &[&words(&[0, 1]), &description]),
                &of_words(b"stts", &[0, 0]),
                &of_words(b"stsc", &[0, 0]),
                &of_words(b"stsz", &[0, 0, 0]),
                &of_words(b"stco", &[0, 0]),
            ],
        );
        let in_this_file = boxed(b"dinf", &[&boxed(b"dref", &[&words(&[0, 1]), &of_words(b"url ", &[1])])]);
        let media = boxed(
            b"mdia",
            &[
                // The language is "und".
                &of_words(b"mdhd", &[0, 0, 0, TICKS_PER_SECOND, 0, 0x55c4 << 16]),
                &boxed(b"hdlr", &[&[0; 8], b"vide", &[0; 13]]),
                &boxed(b"minf", &[&of_words(b"vmhd", &[1, 0, 0]), &in_this_file, &tables]),
            ],
        );
        let track = [&[3, 0, 0, TRACK, 0, 0, 0, 0, 0, 0][..], &UNITY_MATRIX, &[width << 16, height << 16]];
        let movie = [
            &[0, 0, 0, TICKS_PER_SECOND, 0, 1 << 16, 1 << 24, 0, 0][..],
            &UNITY_MATRIX,
            &[0; 6],
            &[TRACK + 1],
        ];
        let movie = boxed(
            b"moov",
            &[
                &of_words(b"mvhd", &movie.concat()),
                &boxed(b"trak", &[&of_words(b"tkhd", &track.concat()), &media]),
                &boxed(b"mvex", &[&of_words(b"trex", &[0, TRACK, 1, 0, 0, 0])]),
            ],
        );
        [boxed(b"ftyp", &[b"iso5", &[0; 4], b"iso5iso6avc1mp41"]), movie].concat()
    }

    /// What goes before a frame's units, if it lasts for so many frames' time.
    pub fn fragment_head(&mut self, frame: &AccessUnit, frames: u32) -> Vec<u8> {
        const BASE_IS_FRAGMENT: u32 = 0x02_0000;
        const HAS_OFFSET_DURATION_SIZE_AND_FLAGS: u32 = 0x0701;
        let (duration, bytes) = (frames.saturating_mul(self.ticks_per_frame), frame.units.len() as u32);
        let flags = if frame.is_key { KEY_FLAGS } else { LATER_FLAGS };
        self.fragments = self.fragments.wrapping_add(1);
        let fragment = |offset: u32| {
            let track = boxed(
                b"traf",
                &[
                    &of_words(b"tfhd", &[BASE_IS_FRAGMENT, TRACK]),
                    &of_words(b"tfdt", &[1 << 24, (self.ticks >> 32) as u32, self.ticks as u32]),
                    &of_words(
                        b"trun",
                        &[HAS_OFFSET_DURATION_SIZE_AND_FLAGS, 1, offset, duration, bytes, flags],
                    ),
                ],
            );
            boxed(b"moof", &[&of_words(b"mfhd", &[0, self.fragments]), &track])
        };
        let head =
            [&fragment(fragment(0).len() as u32 + 8)[..], &(bytes + 8).to_be_bytes(), b"mdat"].concat();
        self.ticks += u64::from(duration);
        head
    }
}

fn boxed(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let contents = parts.concat();
    [&(contents.len() as u32 + 8).to_be_bytes()[..], name, &contents].concat()
}

/// In most boxes the first word is the version and the flags.
fn of_words(name: &[u8; 4], values: &[u32]) -> Vec<u8> {
    boxed(name, &[&words(values)])
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}
