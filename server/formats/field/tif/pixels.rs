//! A TIFF's samples, from strips or tiles, side by side or in planes.

use tiff::ColorType;
use tiff::decoder::ChunkType;
use tiff::tags::{SampleFormat, Tag};

use super::{Decoder, failed, unsupported};
use crate::base::Result;
use crate::formats::field::bands::Bands;
use crate::formats::field::binary::{Kind, NATIVE, Number};
use crate::formats::field::import::{cut_off, scratch};
use crate::formats::field::{ImportOptions, Imported, no_data};

/// Reads the decoder's current image, with `void` as its no-data value.
pub fn read(decoder: &mut Decoder, options: &ImportOptions, void: Option<f64>) -> Result<Imported> {
    let (columns, rows) = decoder.dimensions().map_err(failed)?;
    let storage = Storage::of(decoder)?;
    let count = storage.bands.count;
    let reading = storage.bands.reading(options)?;
    let (chunk_columns, chunk_rows) = decoder.chunk_dimensions();
    let (chunk_rows, across) = (chunk_rows.min(rows), columns.div_ceil(chunk_columns));
    let _chunk = scratch(storage.chunk_bytes(decoder))?;
    let mut imported = Imported::blank([columns.into(), rows.into()])?;

    let chunks = across * rows.div_ceil(chunk_rows);
    let mut planes = vec![Plane::default(); storage.planes];
    let (mut numbers, mut samples) = (Vec::new(), Vec::new());
    for chunk in 0..chunks {
        for (index, plane) in (chunk..).step_by(chunks as usize).zip(&mut planes) {
            plane.load(decoder, &storage, index)?;
        }
        let (left, top) = (chunk % across * chunk_columns, chunk / across * chunk_rows);
        let width = chunk_columns.min(columns - left) as usize;
        samples.resize(width * count, 0.0);
        for row in 0..chunk_rows.min(rows - top) as usize {
            for (band, plane) in planes.iter().enumerate() {
                let slots = samples[band..].iter_mut().step_by(storage.planes);
                match plane.row(row) {
                    Some(bytes) => {
                        storage.decode(bytes, &mut numbers);
                        slots.zip(&numbers).for_each(|(slot, number)| *slot = *number);
                    }
                    None => slots.for_each(|slot| *slot = void.unwrap_or(0.0)),
                }
            }
            let cells =
                &mut imported.grid.values[(top as usize + row) * columns as usize + left as usize..][..width];
            // The no-data value is that of a band, so it says nothing about what colours decode to.
            let void = void.filter(|_| options.encoding.is_none());
            reading.fill(&samples, cells, |value| no_data::unmarked(value, void))?;
        }
    }
    Ok(imported)
}

/// How an image's samples are stored.
struct Storage {
    bands: Bands,
    /// 1 if the bands lie side by side, else their number.
    planes: usize,
    bits: usize,
    number: Number,
    /// The length in the file of each strip or tile.
    lengths: Vec<u64>,
}

impl Storage {
    fn of(decoder: &mut Decoder) -> Result<Self> {
        let mut tag =
            |tag| Ok(decoder.find_tag_unsigned_vec::<u16>(tag).map_err(failed)?.unwrap_or_default());
        let tags: [Result<Vec<u16>>; 4] =
            [Tag::Compression, Tag::SampleFormat, Tag::PlanarConfiguration, Tag::ExtraSamples].map(&mut tag);
        let [compression, sample_format, planar, extra] = tags;
        match compression?[..] {
            [34887] => return Err(unsupported("LERC compression")),
            [34925] => return Err(unsupported("LZMA compression")),
            _ => {}
        }
        let color = decoder.colortype().map_err(failed)?;
        let (count, bits) = (usize::from(color.num_samples()), usize::from(color.bit_depth()));
        let (is_color, has_alpha) = match color {
            ColorType::RGB(_) => (true, false),
            ColorType::RGBA(_) => (true, true),
            ColorType::Gray(_) | ColorType::Multiband { .. } => {
                (false, count > 1 && matches!(extra?.last(), Some(1 | 2)))
            }
            _ => return Err(unsupported(format!("its colours are {color:?}"))),
        };
        let kind = match sample_format?.first().map(|&code| SampleFormat::from_u16_exhaustive(code)) {
            None | Some(SampleFormat::Uint) => Kind::Unsigned,
            Some(SampleFormat::Int) => Kind::Signed,
            Some(SampleFormat::IEEEFP) => Kind::Float,
            Some(_) => return Err(unsupported("its samples are not real numbers")),
        };
        let number = Number::new(kind, bits.div_ceil(8), NATIVE).filter(|_| bits.is_power_of_two());
        Ok(Self {
            bands: Bands { count, is_color, has_alpha, is_8_bit: bits == 8 },
            planes: if planar? == [2] { count } else { 1 },
            bits,
            number: number.ok_or_else(|| unsupported(format!("{bits}-bit samples")))?,
            lengths: chunk_lengths(decoder)?,
        })
    }

    /// An upper estimate of the memory that one strip or tile takes while it is decoded.
    fn chunk_bytes(&self, decoder: &mut Decoder) -> u64 {
        let (columns, rows) = decoder.chunk_dimensions();
        let rows = if decoder.get_chunk_type() == ChunkType::Strip {
            decoder.chunk_data_dimensions(0).1
        } else {
            rows
        };
        let samples_in_a_row = u64::from(columns) * self.bands.count as u64;
        samples_in_a_row.saturating_mul(u64::from(rows) * self.number.bytes as u64 + 24)
    }

    fn decode(&self, bytes: &[u8], numbers: &mut Vec<f64>) {
        if self.bits >= 8 {
            return self.number.decode(bytes, numbers);
        }
        let unpack = |&byte: &u8| {
            (0..8).step_by(self.bits).map(move |used| f64::from(byte << used >> (8 - self.bits)))
        };
        numbers.clear();
        numbers.extend(bytes.iter().flat_map(unpack));
    }
}

/// Refuses a file that ends before its last strip or tile does.
fn chunk_lengths(decoder: &mut Decoder) -> Result<Vec<u64>> {
    let [offsets, lengths] = match decoder.get_chunk_type() {
        ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
        ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
    }
    .map(|tag| decoder.get_tag_u64_vec(tag).map_err(failed));
    let (offsets, lengths) = (offsets?, lengths?);
    let end = offsets
        .iter()
        .zip(&lengths)
        .map(|(offset, length)| offset.saturating_add(*length))
        .max()
        .unwrap_or(0);
    let file_length = decoder.inner().get_ref().len() as u64;
    if end > file_length {
        Err(cut_off(format!("it has {file_length} of at least {end} bytes")))
    } else {
        Ok(lengths)
    }
}

/// One unpacked strip or tile; empty if a sparse file leaves it out.
#[derive(Clone, Default)]
struct Plane {
    bytes: Vec<u8>,
    row_bytes: usize,
}

impl Plane {
    fn load(&mut self, decoder: &mut Decoder, storage: &Storage, index: u32) -> Result<()> {
        self.bytes.clear();
        if storage.lengths.get(index as usize) == Some(&0) {
            return Ok(());
        }
        let (columns, rows) = decoder.chunk_data_dimensions(index);
        self.row_bytes = (columns as usize * storage.bands.count / storage.planes * storage.bits).div_ceil(8);
        self.bytes.resize(self.row_bytes * rows as usize, 0);
        decoder.read_chunk_bytes(index, &mut self.bytes).map_err(failed)
    }

    fn row(&self, row: usize) -> Option<&[u8]> {
        self.bytes.get(row * self.row_bytes..(row + 1) * self.row_bytes).filter(|bytes| !bytes.is_empty())
    }
}
