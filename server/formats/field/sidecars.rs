//! The small files that lie beside a map and say where it is: a world file, a `.prj`, and GDAL's `.aux.xml`.

use std::path::{Path, PathBuf};

use super::crs::{self, System};
use super::gdal_xml::{self, BandNotes};
use super::{Format, ImportOptions, Imported, no_data};
use crate::base::{Error, Georeference, Result};

/// The text of each one that there is.
#[derive(Clone, Debug, Default)]
pub struct Sidecars {
    pub world: Option<String>,
    pub projection: Option<String>,
    pub notes: Option<String>,
}

impl Sidecars {
    /// Gathers those of the map at `path`. `read` gives a file's text, or `None` if there is no such file.
    pub fn beside(
        path: &Path,
        format: Format,
        read: impl Fn(&Path) -> Result<Option<String>>,
    ) -> Result<Self> {
        let first = |paths: Vec<PathBuf>| paths.iter().find_map(|path| read(path).transpose()).transpose();
        let with = |extensions: &[String]| {
            let cases =
                extensions.iter().flat_map(|extension| [extension.to_lowercase(), extension.to_uppercase()]);
            cases.map(|extension| path.with_extension(extension)).collect()
        };
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        // The world file of a `.tif` is a `.tfw`.
        let ends: String =
            [extension.chars().next(), extension.chars().last()].into_iter().flatten().collect();
        let worlds = [format!("{ends}w"), format!("{extension}w"), "wld".into()];
        let has_world = format.is_picture() || matches!(format, Format::Tif | Format::Pgm | Format::Exr);
        Ok(Self {
            world: first(with(if has_world { &worlds } else { &[] }))?,
            projection: first(with(&["prj".into()]))?,
            notes: first(vec![path.with_extension(format!("{extension}.aux.xml"))])?,
        })
    }

    /// As in GDAL, the `.aux.xml` wins over the file, and the file over the others.
    pub(super) fn apply(&self, imported: &mut Imported, options: &ImportOptions) -> Result<()> {
        let notes = self.notes.as_deref().unwrap_or_default();
        let noted =
            gdal_xml::element(notes, "GeoTransform").and_then(|text| six_numbers(&text.replace(',', " ")));
        let transform = match (noted, &imported.georeference, &self.world) {
            (None, None, Some(world)) => Some(world_transform(world)?),
            _ => noted,
        };
        let (size, band) = (imported.grid.size, BandNotes::of_sidecar(notes, options.band.unwrap_or(1)));
        if let Some(transform) = transform.filter(Georeference::is_usable) {
            let degrees = Georeference::looks_like_degrees(transform, size);
            let place =
                imported.georeference.get_or_insert(Georeference { degrees, ..Georeference::default() });
            place.transform = transform;
        }
        if let Some(place) = &mut imported.georeference {
            let beside = self.projection.clone().filter(|_| place.geo_keys.is_none());
            if let Some(text) = gdal_xml::element(notes, "SRS").or(beside) {
                let mut system = System::of_text(&text);
                system.height_unit = band.unit.or(system.height_unit);
                imported.warnings.extend(system.apply(place, size));
                (place.geo_keys, place.projection) = (crs::keys_of_text(&text), Some(text));
            }
            place.units.height = band.unit.unwrap_or(place.units.height);
        }
        if imported.range.is_none() {
            no_data::mark(&mut imported.grid, band.no_data);
            imported.scaling = band.scaling.or(imported.scaling);
        } else if band.scaling.is_some() && options.range.is_none() {
            let warning =
                "its .aux.xml has a scale or an offset, which a picture takes as `range` (--in-range)";
            imported.warnings.push(warning.into());
        }
        Ok(())
    }
}

/// A world file places the centre of the first cell.
fn world_transform(text: &str) -> Result<[f64; 6]> {
    let transform = six_numbers(&text.replace(',', "."))
        .map(|[a, c, b, d, x, y]| [x - (a + b) / 2.0, a, b, y - (c + d) / 2.0, c, d]);
    let wrong =
        || Error::unreadable("the world file beside it must hold six numbers, for cells that have an area");
    transform.filter(Georeference::is_usable).ok_or_else(wrong)
}

fn six_numbers(text: &str) -> Option<[f64; 6]> {
    let numbers = text.split_whitespace().take(6).map(|word| word.parse().ok());
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}
