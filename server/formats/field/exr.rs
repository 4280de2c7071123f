//! OpenEXR: half, float or integer channels in, 32-bit float RGB out.

use std::io::Cursor;

use ::exr::block::lines::LineRef;
use ::exr::block::reader::ChunksReader;
use ::exr::block::writer::ChunksWriter;
use ::exr::block::{self, UncompressedBlock};
use ::exr::meta::BlockDescription;
use ::exr::meta::attribute::{ChannelDescription, ChannelList, LineOrder, SampleType};
use ::exr::meta::header::{Header, LayerAttributes};
use ::exr::prelude::{Compression, f16};
use rayon::prelude::*;

use super::bands::Bands;
use super::export::unwritable;
use super::import::{check_size, damaged, scratch};
use super::{Format, ImportOptions, Imported};
use crate::base::{Error, Grid, Result};

/// Reads the first layer at its full resolution.
pub fn read(bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    let failed = |error| damaged(Format::Exr, error);
    let reader = block::read(Cursor::new(bytes), false).map_err(failed)?;
    // Every layer's table of blocks is loaded, so every layer must be of a sane size.
    let size_of = |header: &Header| [header.layer_size.0, header.layer_size.1].map(|side| side as u64);
    reader.headers().iter().try_for_each(|header| check_size(size_of(header)).map(drop))?;
    let Some(header) = reader.headers().first().filter(|header| !header.deep).cloned() else {
        return Err(Error::invalid("this is a deep EXR, with many samples a pixel; a map has one"));
    };
    let (channels, bands) = pick_channels(&header.channels);
    let (Bands { count, is_color, .. }, reading) = (bands, bands.reading(options)?);
    let block_size = header.max_block_pixel_size();
    let block_bytes = (block_size.0 as u64)
        .saturating_mul(block_size.1 as u64)
        .saturating_mul(24 * header.channels.list.len() as u64);
    let tables: u64 = reader.headers().iter().map(|header| 16 * header.chunk_count as u64).sum();
    let _working = scratch(block_bytes.saturating_add(tables))?;

    let mut imported = Imported::blank(size_of(&header))?;
    let Grid { size: [columns, _], values } = &mut imported.grid;
    let chunks =
        reader.filter_chunks(false, |_, tile, block| block.layer == 0 && tile.is_largest_resolution_level());
    let (mut samples, mut filled) = (Vec::new(), 0);
    for block in chunks.map_err(failed)?.sequential_decompressor(false) {
        let block = block.map_err(failed)?;
        let (corner, size) = (block.index.pixel_position, block.index.pixel_size);
        samples.resize(size.area() * count, 0.0);
        for line in block.lines(&header.channels) {
            if let Some(band) = channels.iter().position(|&channel| channel == line.location.channel) {
                let start = (line.location.position.1 - corner.1) * size.0 * count + band;
                let sample_type = header.channels.list[line.location.channel].sample_type;
                read_line(line, sample_type, samples[start..].iter_mut().step_by(count)).map_err(failed)?;
            }
        }
        if is_color && options.band.is_none() && options.encoding.is_none() {
            // Some tools leave green and blue at 0.
            let red_only = samples.chunks_exact_mut(count).map(|pixel| &mut pixel[..3]);
            let red_only = red_only.filter(|pixel| pixel[1..] == [0.0; 2]);
            red_only.for_each(|pixel| pixel.fill(pixel[0]));
        }
        for (row, samples) in samples.chunks_exact(size.0 * count).enumerate() {
            let start = (corner.1 + row) * *columns as usize + corner.0;
            reading.fill(samples, &mut values[start..start + size.0], |value| value as f32)?;
        }
        filled += size.area();
    }
    if filled != values.len() {
        return Err(damaged(Format::Exr, "blocks are missing"));
    }
    framed(imported, &header)
}

/// The picture's own area: without the overscan around it, and with no data where it has no pixels.
fn framed(stored: Imported, header: &Header) -> Result<Imported> {
    let (shown, first) = (header.shared_attributes.display_window, header.own_attributes.layer_position);
    if (shown.position, shown.size) == (first, header.layer_size) {
        return Ok(stored);
    }
    let mut imported = Imported::blank([shown.size.0 as u64, shown.size.1 as u64])?;
    let shift = [(shown.position.0, first.0), (shown.position.1, first.1)]
        .map(|(to, from)| i64::from(to) - i64::from(from));
    let within = |cell: u32, axis: usize| {
        u32::try_from(i64::from(cell) + shift[axis]).ok().filter(|&cell| cell < stored.grid.size[axis])
    };
    imported.grid = Grid::from_fn(imported.grid.size, |column, row| {
        within(column, 0).zip(within(row, 1)).map_or(f32::NAN, |(column, row)| stored.grid.at(column, row))
    });
    Ok(imported)
}

/// The channels that may hold heights, and then alpha.
fn pick_channels(channels: &ChannelList) -> (Vec<usize>, Bands) {
    let names: Vec<_> = channels.list.iter().map(|channel| channel.name.to_string().to_uppercase()).collect();
    let find = |wanted| names.iter().position(|name| name.rsplit('.').next() == Some(wanted));
    let alpha = find("A").filter(|_| names.len() > 1);
    let (mut picked, is_color): (Vec<_>, _) = match (find("R"), find("G"), find("B")) {
        (Some(red), Some(green), Some(blue)) => (vec![red, green, blue], true),
        _ => ((0..names.len()).filter(|&index| Some(index) != alpha).collect(), false),
    };
    picked.extend(alpha);
    let bands = Bands { count: picked.len(), is_color, has_alpha: alpha.is_some(), is_8_bit: false };
    (picked, bands)
}

fn read_line<'a>(
    line: LineRef,
    sample_type: SampleType,
    out: impl Iterator<Item = &'a mut f64>,
) -> ::exr::error::UnitResult {
    let samples: Result<Vec<f64>, _> = match sample_type {
        SampleType::F16 => line.read_samples::<f16>().map(|sample| sample.map(f64::from)).collect(),
        SampleType::F32 => line.read_samples::<f32>().map(|sample| sample.map(f64::from)).collect(),
        SampleType::U32 => line.read_samples::<u32>().map(|sample| sample.map(f64::from)).collect(),
    };
    out.zip(samples?).for_each(|(out, sample)| *out = sample);
    Ok(())
}

pub fn write(grid: &Grid) -> Result<Vec<u8>> {
    let channels = ["B", "G", "R"].map(|name| ChannelDescription::new(name, SampleType::F32, true));
    let header = Header::new("height".into(), (grid.columns(), grid.rows()), channels.into_iter().collect())
        .with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing)
        .with_attributes(LayerAttributes::default());
    let mut file = Cursor::new(Vec::new());
    block::write(&mut file, [header].into_iter().collect(), true, |meta, writer| {
        let blocks: Vec<_> = meta.enumerate_ordered_header_block_indices().collect();
        // Compressing is the slow part, so it is done on all cores, a batch at a time.
        for batch in blocks.chunks(32) {
            let compress = |&(number, index)| {
                let block = UncompressedBlock::from_lines(&meta.headers[0].channels, index, |line| {
                    let row = &grid.values[line.location.position.1 * grid.columns()..][..grid.columns()];
                    line.write_samples_from_slice(row).expect("a line is as long as a row");
                });
                (number, block.compress_to_chunk(&meta.headers))
            };
            let chunks: Vec<_> = batch.par_iter().map(compress).collect();
            chunks.into_iter().try_for_each(|(number, chunk)| writer.write_chunk(number, chunk?))?;
        }
        Ok(())
    })
    .map_err(unwritable)?;
    Ok(file.into_inner())
}
