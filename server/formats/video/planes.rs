//! A frame as I420: brightness, then blue and red differences at half size, by BT.709 in the limited range.
//! The twin of this conversion is `shaders/draw/planes.wgsl`.

use fearless_simd::{Level, dispatch};

use crate::base::Grid;
use crate::formats::frame::Frame;

/// The weights of red, green and blue in each plane, over 2¹⁵.
const LUMA: [i32; 3] = [5983, 20127, 2032];
const BLUE: [i32; 3] = [-3298, -11094, 14392];
const RED: [i32; 3] = [14392, -13072, -1320];

pub struct Planes {
    pub size: [u32; 2],
    pub bytes: Vec<u8>,
}

impl Planes {
    /// Black, for a frame of this size. Odd sides are rounded up.
    pub fn new(frame_size: [u32; 2]) -> Self {
        let size = frame_size.map(|side| side.next_multiple_of(2));
        let mut bytes = vec![128; Grid::cells(size) * 3 / 2];
        bytes[..Grid::cells(size)].fill(16);
        Self { size, bytes }
    }

    /// Premultiplied colour is the colour over black. An odd side repeats its last pixels.
    pub fn of(frame: &Frame) -> Self {
        let mut planes = Self::new(frame.size);
        let ([columns, rows], width) = (frame.size.map(|side| side as usize), planes.size[0] as usize);
        let (luma, chroma) = planes.bytes.split_at_mut(Grid::cells(planes.size));
        let (blue, red) = chroma.split_at_mut(chroma.len() / 2);
        let outputs =
            luma.chunks_mut(2 * width).zip(blue.chunks_mut(width / 2)).zip(red.chunks_mut(width / 2));
        for (pair, ((luma, blue), red)) in outputs.enumerate() {
            let row = |offset: usize| {
                &frame.pixels[4 * columns * (2 * pair + offset).min(rows - 1)..][..4 * columns]
            };
            let pixels = [row(0), row(1)];
            let padded = (columns < width).then(|| pixels.map(|row| [row, &row[row.len() - 4..]].concat()));
            let pixels = padded.as_ref().map_or(pixels, |rows| rows.each_ref().map(Vec::as_slice));
            dispatch!(Level::new(), _ => convert(pixels, luma, blue, red));
        }
        planes
    }
}

/// Two rows. It is inlined into code for the processor's widest vectors.
#[inline(always)]
fn convert(pixels: [&[u8]; 2], luma: &mut [u8], blue: &mut [u8], red: &mut [u8]) {
    let weigh = |[red, green, blue]: [i32; 3], weights: [i32; 3]| {
        red * weights[0] + green * weights[1] + blue * weights[2]
    };
    for (row, luma) in pixels.into_iter().zip(luma.chunks_mut(2 * blue.len())) {
        for (pixel, luma) in row.as_chunks().0.iter().zip(luma) {
            let pixel = u32::from_le_bytes(*pixel);
            let parts = [pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255].map(|part| part as i32);
            *luma = ((weigh(parts, LUMA) + (16 << 15) + (1 << 14)) >> 15) as u8;
        }
    }
    let pairs = pixels[0].as_chunks().0.iter().zip(pixels[1].as_chunks().0);
    for (((upper, lower), blue), red) in pairs.zip(blue).zip(red) {
        let [upper, lower] = [upper, lower].map(|pair| u64::from_le_bytes(*pair));
        let sum = |mask: u32, shift: u32| {
            [upper, upper >> 32, lower, lower >> 32]
                .map(|pixel| pixel as u32 >> shift & mask)
                .iter()
                .sum::<u32>()
        };
        let (red_and_blue, green) = (sum(0x00ff_00ff, 0), sum(255, 8));
        let sums = [red_and_blue & 0xffff, green, red_and_blue >> 16].map(|part| part as i32);
        [*blue, *red] =
            [BLUE, RED].map(|weights| ((weigh(sums, weights) + (128 << 17) + (1 << 16)) >> 17) as u8);
    }
}
