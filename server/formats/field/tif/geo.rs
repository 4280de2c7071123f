//! The tags that make a TIFF a GeoTIFF.

use std::io::{Seek, Write};

use tiff::TiffResult;
use tiff::encoder::{DirectoryEncoder, TiffKindStandard};
use tiff::tags::{Tag, Type, ValueBuffer};

use super::{Decoder, failed};
use crate::base::{Error, GeoKeys, Georeference, Result, names};
use crate::formats::field::crs::{self, RASTER_TYPE, System};
use crate::formats::field::gdal_xml::BandNotes;
use crate::formats::field::import::damaged;
use crate::formats::field::{Format, Imported, text};

const GDAL_METADATA: u16 = 42112;
/// The tags give the centre of a cell, not its corner.
const PIXEL_IS_POINT: u16 = 2;

pub fn read_no_data(decoder: &mut Decoder) -> Result<Option<f64>> {
    match ascii(decoder, Tag::GdalNodata)?.trim() {
        "" => Ok(None),
        void if text::is_void(void) => Ok(Some(f64::NAN)),
        void => void.replace(',', ".").parse().map(Some).map_err(|_| {
            Error::unreadable(format!("the no-data value {} is not a number", names::quoted(void)))
        }),
    }
}

pub fn read_notes(decoder: &mut Decoder, band: u16) -> Result<BandNotes> {
    Ok(BandNotes::of_tag(&ascii(decoder, Tag::from_u16_exhaustive(GDAL_METADATA))?, band))
}

/// Gives a map its place, and the scale and offset that go with a vertical coordinate system.
pub fn read_place(decoder: &mut Decoder, notes: &BandNotes, imported: &mut Imported) -> Result<()> {
    let scale = doubles(decoder, Tag::ModelPixelScaleTag)?;
    let tie = doubles(decoder, Tag::ModelTiepointTag)?;
    let matrix = doubles(decoder, Tag::ModelTransformationTag)?;
    let transform = match (&scale[..], &tie[..], &matrix[..]) {
        // Like GDAL, take a scale to mean north up whatever its sign.
        (&[across, up, ..], &[column, row, _, x, y, ..], _) => {
            [x - column * across, across, 0.0, y + row * up.abs(), 0.0, -up.abs()]
        }
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => [x, a, b, y, c, d],
        (&[across, up, ..], _, _) => [0.0, across, 0.0, 0.0, 0.0, -up.abs()],
        _ => return Ok(()),
    };
    if !Georeference::is_usable(&transform) {
        return Ok(());
    }
    if scale.get(1).is_some_and(|&up| up < 0.0) {
        let warning = "its cells have a negative height, which is taken to mean north up, as in GDAL; \
                       if the map is mirrored, give `flip` (--in-flip)";
        imported.warnings.push(warning.into());
    }
    let geo_keys = match present(decoder, Tag::GeoKeyDirectoryTag)? {
        true => Some(GeoKeys {
            directory: decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).map_err(failed)?,
            doubles: doubles(decoder, Tag::GeoDoubleParamsTag)?
                .into_iter()
                .map(|number| if number.is_finite() { number } else { 0.0 })
                .collect(),
            ascii: ascii(decoder, Tag::GeoAsciiParamsTag)?,
        }),
        false => None,
    };
    let transform = shifted(transform, geo_keys.as_ref(), -0.5);
    let mut system = geo_keys.as_ref().map(System::of_keys).unwrap_or_default();
    if let (Some(_), &[_, _, factor], &[_, _, level, _, _, height, ..]) =
        (system.height_unit, &scale[..], &tie[..])
        && factor != 0.0
    {
        imported.scaling = Some([factor, height - level * factor]);
    }
    system.height_unit = notes.unit.or(system.height_unit);
    let mut place = Georeference { transform, geo_keys, ..Georeference::default() };
    imported.warnings.extend(system.apply(&mut place, imported.grid.size));
    imported.georeference = Some(place);
    Ok(())
}

pub fn write<W: Write + Seek>(
    tags: &mut DirectoryEncoder<W, TiffKindStandard>,
    georeference: Option<&Georeference>,
    void: Option<f32>,
) -> TiffResult<()> {
    if let Some(void) = void {
        tags.write_tag(Tag::GdalNodata, &*format!("{:?}", f64::from(void)).to_lowercase())?;
    }
    let Some(georeference) = georeference else { return Ok(()) };
    let is_its_unit = |name: &&str| {
        crs::named_unit(name).is_some_and(|unit| (unit / georeference.units.height - 1.0).abs() < 1e-7)
    };
    if let Some(unit) = ["ft", "US survey foot", "dm", "cm", "mm", "km"].into_iter().find(is_its_unit) {
        let item = format!(r#"<Item name="UNITTYPE" sample="0" role="unittype">{unit}</Item>"#);
        tags.write_tag(
            Tag::from_u16_exhaustive(GDAL_METADATA),
            &*format!("<GDALMetadata>{item}</GDALMetadata>"),
        )?;
    }
    let [x, a, b, y, c, d] = shifted(georeference.transform, georeference.geo_keys.as_ref(), 0.5);
    if b == 0.0 && c == 0.0 && a > 0.0 && d < 0.0 {
        tags.write_tag(Tag::ModelPixelScaleTag, &[a, -d, 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
    } else {
        let matrix = [[a, b, 0.0, x], [c, d, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        tags.write_tag(Tag::ModelTransformationTag, matrix.as_flattened())?;
    }
    let Some(keys) = georeference.geo_keys.as_ref().filter(|keys| !keys.directory.is_empty()) else {
        return Ok(());
    };
    tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
    if !keys.doubles.is_empty() {
        tags.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
    }
    if !keys.ascii.is_empty() {
        tags.write_tag(Tag::GeoAsciiParamsTag, &*keys.ascii)?;
    }
    Ok(())
}

/// Moves the origin by `cells` along both axes, if the file places centres.
fn shifted([x, a, b, y, c, d]: [f64; 6], keys: Option<&GeoKeys>, cells: f64) -> [f64; 6] {
    let cells = if keys.and_then(|keys| keys.get(RASTER_TYPE)) == Some(PIXEL_IS_POINT) { cells } else { 0.0 };
    [x + cells * (a + b), a, b, y + cells * (c + d), c, d]
}

/// Whether the image has `tag`, with few enough values to load.
fn present(decoder: &mut Decoder, tag: Tag) -> Result<bool> {
    /// The keys address the other tags with 16 bits.
    const MOST: u64 = 1 << 16;
    let most = if tag.to_u16() == GDAL_METADATA { 16 * MOST } else { MOST };
    match decoder.image_ifd().find_entry(tag).map_or(0, |entry| entry.count()) {
        count if count > most => {
            Err(damaged(Format::Tif, format!("tag {} has {count} values", tag.to_u16())))
        }
        count => Ok(count > 0),
    }
}

fn doubles(decoder: &mut Decoder, tag: Tag) -> Result<Vec<f64>> {
    if present(decoder, tag)? { decoder.get_tag_f64_vec(tag).map_err(failed) } else { Ok(Vec::new()) }
}

/// Read as bytes, since real files lack the closing NUL or have other characters than ASCII. Those
/// become `?` one for one, as the keys count in bytes.
fn ascii(decoder: &mut Decoder, tag: Tag) -> Result<String> {
    let mut buffer = ValueBuffer::empty(Type::ASCII);
    if present(decoder, tag)? {
        decoder.image_ifd().find_tag_buf(tag, &mut buffer).map_err(failed)?;
    }
    let bytes = buffer.as_bytes().iter().take_while(|&&byte| byte != 0);
    Ok(bytes.map(|&byte| if byte.is_ascii() { char::from(byte) } else { '?' }).collect())
}
