//! A TIFF's samples, from strips or tiles, side by side or in planes.

use tiff::decoder::ChunkType;
use tiff::tags::{ByteOrder, Tag};

use super::codec::{self, Codec, Predictor};
use super::{Decoder, failed, unsupported};
use crate::base::Result;
use crate::formats::field::Format;
use crate::formats::field::bands::Bands;
use crate::formats::field::binary::{Kind, Number};
use crate::formats::field::import::{cut_off, damaged, scratch};
use crate::formats::field::options::Endian;

/// How an image's samples are stored.
pub struct Storage<'a> {
    pub bands: Bands,
    pub kind: Kind,
    /// 1 if the bands lie side by side, else their number.
    planes: usize,
    pub bits: usize,
    /// `None` for unsigned samples that are packed bit by bit.
    number: Option<Number>,
    /// `None` for JPEG, which is left to the decoder.
    codec: Option<Codec>,
    predictor: Predictor,
    is_ycbcr: bool,
    chunks: Vec<&'a [u8]>,
}

impl<'a> Storage<'a> {
    /// That of the decoder's current image.
    pub fn of(decoder: &mut Decoder<'a>) -> Result<Self> {
        let mut last = |tag, default| -> Result<u16> {
            let values = decoder.find_tag_unsigned_vec(tag).map_err(failed)?;
            Ok(values.and_then(|values| values.last().copied()).unwrap_or(default))
        };
        let (count, bits) =
            (usize::from(last(Tag::SamplesPerPixel, 1)?), usize::from(last(Tag::BitsPerSample, 1)?));
        let (photometric, is_jpeg) =
            (last(Tag::PhotometricInterpretation, 1)?, last(Tag::Compression, 1)? == 7 && bits == 8);
        // It is how a colour JPEG is kept, whose decoder also undoes the subsampling.
        let is_ycbcr = photometric == 6 && is_jpeg;
        let is_color = match photometric {
            // Like GDAL, take the numbers of white-is-zero, a palette or a mask as they are.
            0 | 1 | 3 | 4 => false,
            2 if count >= 3 => true,
            6 if is_ycbcr && count == 3 => true,
            _ => return Err(unsupported("its colours are neither grey nor RGB")),
        };
        let has_alpha = count > if is_color { 3 } else { 1 } && matches!(last(Tag::ExtraSamples, 0)?, 1 | 2);
        let kind = match last(Tag::SampleFormat, 1)? {
            1 => Kind::Unsigned,
            2 => Kind::Signed,
            3 => Kind::Float,
            _ => return Err(unsupported("its samples are not real numbers")),
        };
        let number = Number::new(kind, bits / 8, Endian::Little).filter(|_| bits.is_multiple_of(8));
        if number.is_none() && (kind != Kind::Unsigned || bits > 23) {
            return Err(unsupported(format!("{bits}-bit samples")));
        }
        let (codec, takes_predictor) = match last(Tag::Compression, 1)? {
            _ if is_jpeg => (None, false),
            34887 => return Err(unsupported("LERC compression")),
            code => {
                let codec = codec::codec(code).ok_or_else(|| unsupported(format!("compression {code}")))?;
                (Some(codec), !matches!(code, 1 | 32773))
            }
        };
        let predictor = match last(Tag::Predictor, 1)? {
            2 if takes_predictor => Predictor::Horizontal,
            3 if takes_predictor => Predictor::FloatingPoint,
            _ => Predictor::None,
        };
        let planes = if last(Tag::PlanarConfiguration, 1)? == 2 { count } else { 1 };
        let bands = Bands { count, is_color, has_alpha, is_8_bit: bits == 8 };
        Ok(Self { bands, kind, planes, bits, number, codec, predictor, is_ycbcr, chunks: chunks(decoder)? })
    }

    /// Hands `take` every pixel once, in runs along a row: the index of the first, and each one's
    /// samples side by side. Those that a sparse file leaves out are `missing`.
    pub fn read(
        &self,
        decoder: &mut Decoder,
        missing: f64,
        mut take: impl FnMut(usize, &[f64]) -> Result<()>,
    ) -> Result<()> {
        let ((columns, rows), count) = (decoder.dimensions().map_err(failed)?, self.bands.count);
        let (chunk_columns, chunk_rows) = decoder.chunk_dimensions();
        let (chunk_rows, across) = (chunk_rows.min(rows), columns.div_ceil(chunk_columns));
        // A chunk as it is stored, and a few of its rows as `f64`.
        let row_samples = u64::from(chunk_columns) * count as u64;
        let _chunk =
            scratch(row_samples.saturating_mul(u64::from(chunk_rows) * self.bits.div_ceil(8) as u64 + 24))?;

        let chunks = across * rows.div_ceil(chunk_rows);
        let row_bytes = (chunk_columns as usize * count / self.planes * self.bits).div_ceil(8);
        let mut planes = vec![Vec::new(); self.planes];
        let (mut numbers, mut samples) = (Vec::new(), Vec::new());
        for chunk in 0..chunks {
            let (left, top) = (chunk % across * chunk_columns, chunk / across * chunk_rows);
            let (width, height) =
                (chunk_columns.min(columns - left) as usize, chunk_rows.min(rows - top) as usize);
            for (index, plane) in (chunk..).step_by(chunks as usize).zip(&mut planes) {
                plane.resize(row_bytes * height, 0);
                self.unpack(decoder, index, row_bytes, plane)?;
            }
            samples.resize(width * count, 0.0);
            for row in 0..height {
                for (band, plane) in planes.iter().enumerate() {
                    let slots = samples[band..].iter_mut().step_by(self.planes);
                    if let Some(bytes) = plane.chunks_exact(row_bytes).nth(row) {
                        self.decode(bytes, &mut numbers);
                        slots.zip(&numbers).for_each(|(slot, number)| *slot = *number);
                    } else {
                        slots.for_each(|slot| *slot = missing);
                    }
                }
                if self.is_ycbcr {
                    samples.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = rgb(*pixel));
                }
                take((top as usize + row) * columns as usize + left as usize, &samples)?;
            }
        }
        Ok(())
    }

    /// Fills `out` with the first rows of a chunk, little-endian; empties it if a sparse file leaves the chunk out.
    fn unpack(&self, decoder: &mut Decoder, index: u32, row_bytes: usize, out: &mut Vec<u8>) -> Result<()> {
        let packed = self.chunks[index as usize];
        if packed.is_empty() {
            out.clear();
            return Ok(());
        }
        let Some(codec) = self.codec else {
            let mut pixels = tiff::decoder::DecodingResult::U8(Vec::new());
            decoder.read_chunk_to_buffer(&mut pixels, index, row_bytes).map_err(failed)?;
            out.iter_mut().zip(pixels.as_buffer(0).as_bytes()).for_each(|(out, &byte)| *out = byte);
            return Ok(());
        };
        codec(packed, out)
            .map_err(|error| damaged(Format::Tif, format!("strip or tile {index}: {error}")))?;
        let endian = if decoder.byte_order() == ByteOrder::BigEndian { Endian::Big } else { Endian::Little };
        if let Some(number) = self.number {
            let samples = self.bands.count / self.planes;
            out.chunks_exact_mut(row_bytes)
                .for_each(|row| self.predictor.undo(row, samples, number.bytes, endian));
        }
        Ok(())
    }

    fn decode(&self, row: &[u8], numbers: &mut Vec<f64>) {
        if let Some(number) = self.number {
            return number.decode(row, numbers);
        }
        let bit = |index: usize| u32::from(row[index / 8] >> (7 - index % 8) & 1);
        let sample =
            |start: usize| (start..start + self.bits).fold(0, |sample, index| sample << 1 | bit(index));
        numbers.clear();
        numbers.extend((0..row.len() * 8 / self.bits).map(|index| f64::from(sample(index * self.bits))));
    }
}

/// From the full-range YCbCr of JPEG (ITU-T T.871).
fn rgb([luma, blue, red]: [f64; 3]) -> [f64; 3] {
    let (blue, red) = (blue - 128.0, red - 128.0);
    [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue]
        .map(|part| (luma + part).round().clamp(0.0, 255.0))
}

/// The stored bytes of each strip or tile.
fn chunks<'a>(decoder: &mut Decoder<'a>) -> Result<Vec<&'a [u8]>> {
    let tags = match decoder.get_chunk_type() {
        ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
        ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
    };
    let [offsets, lengths] = tags.map(|tag| decoder.get_tag_u64_vec(tag).map_err(failed));
    let file = *decoder.inner().get_ref();
    let chunk = |(offset, length): (u64, u64)| {
        let end = offset.saturating_add(length);
        let bytes = usize::try_from(end).ok().and_then(|end| file.get(offset as usize..end));
        bytes
            .ok_or_else(|| cut_off(format!("it has {} bytes, but a strip or tile ends at {end}", file.len())))
    };
    offsets?.into_iter().zip(lengths?).map(chunk).collect()
}
