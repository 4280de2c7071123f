//! SRTM tiles: big-endian signed 16-bit metres over one degree, bare, zipped or gzipped.

use std::io::{Cursor, Read};

use flate2::read::GzDecoder;
use zip::ZipArchive;

use super::binary::Kind;
use super::import::{check_size, damaged, scratch};
use super::options::Endian;
use super::{Format, ImportOptions, Imported, no_data, raw};
use crate::base::{Error, GeoKeys, Georeference, Result};

const VOID: f64 = -32768.0;

pub fn read(bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    // No land starts like either signature: with 20,555 m, or with a cliff from 8,075 m to 2,048 m.
    match bytes {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => read_zip(bytes, options),
        [0x1f, 0x8b, 8, 0..=31, .., a, b, c, d] if bytes.len() > 18 => {
            let length = u32::from_le_bytes([*a, *b, *c, *d]);
            unpack(GzDecoder::new(bytes), length.into(), &options.file_name, options)
        }
        _ => read_tile(bytes, &options.file_name, options),
    }
}

fn read_zip(bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    let unreadable = |error| Error::unreadable(format!("the zip is damaged or cut off: {error}"));
    // The directory is held in memory, at some times its size in the file.
    let _directory = scratch(4 * bytes.len() as u64)?;
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut tiles = Vec::new();
    for index in 0..archive.len() {
        let path = String::from_utf8_lossy(archive.by_index_raw(index).map_err(unreadable)?.name_raw())
            .to_lowercase();
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        // macOS adds a `._NAME` of attributes for each file.
        if name.ends_with(".hgt") && !name.starts_with("._") {
            tiles.push((index, name.to_owned()));
        }
    }
    let [(index, name)] = &tiles[..] else {
        return Err(Error::invalid(format!(
            "the zip holds {} .hgt files; it must hold exactly one",
            tiles.len()
        )));
    };
    let file = archive.by_index(*index).map_err(unreadable)?;
    let length = file.size();
    unpack(file, length, name, options)
}

/// Reads a compressed tile that claims to be `length` bytes long, and stops if it is longer.
fn unpack(packed: impl Read, length: u64, name: &str, options: &ImportOptions) -> Result<Imported> {
    check_size([(length / 2).isqrt().max(1); 2]).map_err(|error| error.within("unpacked"))?;
    let _lease = scratch(length)?;
    let mut bytes = Vec::with_capacity(length as usize + 1);
    packed.take(length + 1).read_to_end(&mut bytes).map_err(|error| damaged(Format::Hgt, error))?;
    if bytes.len() as u64 != length {
        return Err(damaged(Format::Hgt, format!("it does not unpack to the {length} bytes that it states")));
    }
    read_tile(&bytes, name, options)
}

fn read_tile(bytes: &[u8], name: &str, options: &ImportOptions) -> Result<Imported> {
    // Beyond 50° of latitude, some one-second tiles have half the columns.
    let size = options.size.or((bytes.len() == 2 * 1801 * 3601).then_some([1801, 3601]));
    let number = (Kind::Signed, 2, options.endian.unwrap_or(Endian::Big));
    let mut imported = raw::read_numbers(bytes, number, size, |value| no_data::unmarked(value, Some(VOID)))?;
    imported.georeference = georeference(name, imported.grid.size)
        .map(|georeference| Georeference { no_data: Some(VOID), ..georeference });
    Ok(imported)
}

/// The outer cells are centred on the edges of the degree whose south-west corner the name gives.
fn georeference(name: &str, size: [u32; 2]) -> Option<Georeference> {
    let [across, down] = size.map(|side| 1.0 / (f64::from(side) - 1.0));
    match corner(name) {
        Some([west, south]) if !size.contains(&1) => Some(Georeference {
            transform: [west - across / 2.0, across, 0.0, south + 1.0 + down / 2.0, 0.0, -down],
            degrees: true,
            geo_keys: Some(GeoKeys::wgs84()),
            ..Georeference::default()
        }),
        // With no name, a tile of a standard size still tells how far apart its rows are.
        _ => matches!(size[1], 1201 | 3601)
            .then(|| Georeference::at_origin(down * Georeference::METRES_PER_DEGREE, size[1])),
    }
}

/// Longitude and latitude from a name such as `N43E007.hgt`.
fn corner(name: &str) -> Option<[f64; 2]> {
    let name = name.to_ascii_lowercase();
    let angle = |text: &str, positive: char, negative: char| {
        let degrees = f64::from(text.strip_prefix([positive, negative])?.parse::<u8>().ok()?);
        Some(if text.starts_with(negative) { -degrees } else { degrees })
    };
    Some([angle(name.get(3..7)?, 'e', 'w')?, angle(name.get(..3)?, 'n', 's')?])
}
