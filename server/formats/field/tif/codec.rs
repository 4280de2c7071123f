//! Undoes a strip's or tile's compression and predictor.
//!
//! The `tiff` crate reads the tags, but its own unpacking loses the end of many LZW tiles, inverts
//! white-is-zero images, and refuses palettes, masks, LZMA and depths such as 12 bits, all of which
//! GDAL writes. So the codecs are called from here.

use std::io::{self, ErrorKind, Read};

use flate2::read::ZlibDecoder;
use lzma_rust2::XzReader;
use weezl::decode::Configuration;
use weezl::{BitOrder, LzwStatus};

use crate::formats::field::options::Endian;

/// Fills `out` from `packed`, which may hold more.
pub type Codec = fn(packed: &[u8], out: &mut [u8]) -> io::Result<()>;

/// The codec for a value of the Compression tag.
pub fn codec(compression: u16) -> Option<Codec> {
    /// The dictionary of the strongest preset is 64 MiB.
    const LZMA_KIB: u32 = 80 << 10;
    Some(match compression {
        1 => |mut packed, out| packed.read_exact(out),
        5 => lzw,
        8 | 32946 => |packed, out| read_checked(ZlibDecoder::new(packed), out),
        32773 => pack_bits,
        34925 => |packed, out| read_checked(XzReader::new_mem_limit(packed, false, LZMA_KIB), out),
        50000 => |packed, out| read_checked(zstd::Decoder::with_buffer(packed)?.single_frame(), out),
        _ => return None,
    })
}

/// Reads one byte further than needed, since a checksum is verified only at the end.
fn read_checked(mut stream: impl Read, out: &mut [u8]) -> io::Result<()> {
    stream.read_exact(out)?;
    stream.read(&mut [0]).map(drop)
}

fn lzw(mut packed: &[u8], mut out: &mut [u8]) -> io::Result<()> {
    let mut decoder = Configuration::with_tiff_size_switch(BitOrder::Msb, 8).build();
    loop {
        let step = decoder.decode_bytes(packed, out);
        (packed, out) = (&packed[step.consumed_in..], &mut out[step.consumed_out..]);
        if out.is_empty() {
            return Ok(());
        }
        // `NoProgress` is also reported after decoding codes that were read ahead.
        let status = step.status.map_err(io::Error::other)?;
        if !matches!(status, LzwStatus::Ok) && step.consumed_out == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
}

fn pack_bits(mut packed: &[u8], mut out: &mut [u8]) -> io::Result<()> {
    while !out.is_empty() {
        let mut byte = [0];
        packed.read_exact(&mut byte)?;
        let header = byte[0].cast_signed();
        if header == i8::MIN {
            continue;
        }
        let run;
        (run, out) = out.split_at_mut(out.len().min(usize::from(header.unsigned_abs()) + 1));
        if header >= 0 {
            packed.read_exact(run)?;
        } else {
            packed.read_exact(&mut byte)?;
            run.fill(byte[0]);
        }
    }
    Ok(())
}

/// What a row's samples were replaced with before they were compressed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Predictor {
    None,
    /// The difference from the pixel to the left, as an integer.
    Horizontal,
    /// All first bytes, then all second bytes and so on, as differences between bytes.
    FloatingPoint,
}

impl Predictor {
    /// Turns a `row` of pixels, each `samples` numbers of `width` bytes, into plain little-endian.
    pub fn undo(self, row: &mut [u8], samples: usize, width: usize, endian: Endian) {
        if self == Self::FloatingPoint {
            accumulate::<1>(row, samples);
            let (planes, count) = (row.to_vec(), row.len() / width);
            for (byte, plane) in planes.chunks_exact(count).rev().enumerate() {
                row[byte..].iter_mut().step_by(width).zip(plane).for_each(|(out, &value)| *out = value);
            }
            return;
        }
        if endian == Endian::Big {
            row.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        match (self, width) {
            (Self::Horizontal, 1) => accumulate::<1>(row, samples),
            (Self::Horizontal, 2) => accumulate::<2>(row, samples),
            (Self::Horizontal, 4) => accumulate::<4>(row, samples),
            (Self::Horizontal, _) => accumulate::<8>(row, samples),
            _ => {}
        }
    }
}

/// Adds to each little-endian integer of `N` bytes the one `stride` before it.
fn accumulate<const N: usize>(row: &mut [u8], stride: usize) {
    let widen = |bytes: [u8; N]| {
        let mut wide = [0; 8];
        wide[..N].copy_from_slice(&bytes);
        u64::from_le_bytes(wide)
    };
    let numbers = row.as_chunks_mut::<N>().0;
    for index in stride..numbers.len() {
        let sum = widen(numbers[index]).wrapping_add(widen(numbers[index - stride]));
        numbers[index].copy_from_slice(&sum.to_le_bytes()[..N]);
    }
}
