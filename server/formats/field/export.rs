//! From a grid to a file's bytes: what holds for every format.

use std::borrow::Cow;
use std::sync::Arc;

use image::ExtendedColorType::{L8, Rgb8, Rgba8};
use rayon::prelude::*;

use super::levels::Stretch;
use super::mesh::Mesh;
use super::scenery::Landscape;
use super::tile::Tile;
use super::{
    Engine, ExportEncoding, ExportOptions, Format, Scenery, asc, crs, csv, exr, json, no_data, npy, pgm,
    picture, raw, shading, tif,
};
use crate::base::budget::{self, Lease};
use crate::base::{Error, Georeference, Grid, Result, Slopes, limits};

/// The share of the relief that a mesh may be off by, unless it is told.
const USUAL_TOLERANCE: f64 = 0.001;

/// A field, with what is known of the land under it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub grid: &'a Grid,
    pub georeference: Option<&'a Georeference>,
    /// A cell's width in height units, for slopes, and for a `tif` or `asc` with no place.
    pub cell_size: Option<f64>,
    pub scenery: &'a Scenery,
}

/// A finished file.
#[derive(Debug)]
pub struct Exported {
    pub bytes: Vec<u8>,
    /// Columns and rows, as written.
    pub size: [u32; 2],
    /// The range that a stretched format used, else the data's own; 0 to 0 if there is no data.
    pub range: [f32; 2],
    /// For a height map for an engine, what to enter there; for a mesh, its size.
    pub remark: Option<String>,
    pub warnings: Vec<String>,
    /// The text of the `.prj` that belongs beside it.
    pub projection: Option<String>,
    /// The bytes' share of the memory budget.
    pub lease: Lease,
}

/// A map that is ready to be written, whole or in tiles. Those share their edges and one range.
pub struct Export<'a> {
    grid: Cow<'a, Grid>,
    format: Format,
    options: &'a ExportOptions,
    tiles: [u32; 2],
    is_flipped: bool,
    range: [f32; 2],
    /// How many of the source's cells a written one is wide and high.
    growth: [f64; 2],
    /// A written cell's width and height in height units, if they are known.
    cell_size: Option<[f64; 2]>,
    /// After how many columns and rows it repeats.
    period: Option<[u32; 2]>,
    georeference: Option<Georeference>,
    scenery: Scenery,
    warnings: Vec<String>,
    _working: Lease,
}

/// Writes a file.
pub fn export(source: Source, format: Format, options: &ExportOptions) -> Result<Exported> {
    Export::new(source, format, options, [1, 1])?.tile([0, 0])
}

impl<'a> Export<'a> {
    pub fn new(
        source: Source<'a>,
        format: Format,
        options: &'a ExportOptions,
        tiles: [u32; 2],
    ) -> Result<Self> {
        options.check(format)?;
        let (engine, mut scenery) = (options.engine.or(options.companion_of), source.scenery.clone());
        // Where neighbours share their edge vertices, a map that repeats ends with its first ones again.
        let closing = u32::from(scenery.wraps && engine.is_some_and(Engine::shares_edges));
        let closed = source.grid.size.map(|side| side + closing);
        let size = written_size(closed, cell_of(source), format, options, tiles)?;
        let bytes_per_cell = bytes_per_cell(format) + 4 * scenery.grids().count() as u64;
        let _working = budget::reserve(Grid::cells(size) as u64 * bytes_per_cell, "the export")?;

        let are_vertices = engine.is_some() || format.is_mesh() || tiles != [1, 1];
        let is_flipped = options.flip || (options.engine == Some(Engine::Unity) && format == Format::R16);
        let fit = |grid| fitted(grid, closing, size, are_vertices, is_flipped);
        let grid = with_values_for(fit(source.grid), format, options, source.georeference);
        for cover in scenery.grids() {
            if let Cow::Owned(fitted) = fitted(cover, closing, size, are_vertices, is_flipped) {
                *cover = Arc::new(fitted);
            }
        }
        let growth = [0, 1].map(|axis| {
            let ends = f64::from(are_vertices && size[axis] > 1 && closed[axis] > 1);
            (f64::from(closed[axis]) - ends) / (f64::from(size[axis]) - ends)
        });
        let mut warnings = Vec::new();
        let mut georeference = place_of(source, growth, are_vertices);
        if is_flipped && (format != Format::Asc || source.georeference.is_some()) {
            georeference = georeference.map(|place| place.flipped(size[1]));
            let warning = "an asc has its north at the top, so `flip` (--flip) does nothing to a map that has a position";
            warnings.extend((format == Format::Asc).then(|| warning.into()));
        }
        Ok(Self {
            range: options
                .range
                .map(|range| range.map(|end| end as f32))
                .or_else(|| grid.range())
                .unwrap_or_default(),
            cell_size: cell_of(source).map(|cell| [cell[0] * growth[0], cell[1] * growth[1]]),
            period: scenery.wraps.then(|| size.map(|side| (side - closing).max(1))),
            grid,
            format,
            options,
            tiles,
            is_flipped,
            growth,
            georeference,
            scenery,
            warnings,
            _working,
        })
    }

    /// Writes the tile that is so many from the left and from the top.
    pub fn tile(&self, index: [u32; 2]) -> Result<Exported> {
        let tile = Tile::of(self.grid.size, self.tiles, index);
        let tile = if self.is_flipped { tile.flipped(self.grid.size[1]) } else { tile };
        let place =
            self.georeference.as_ref().map(|place| place.regridded(tile.corner.map(f64::from), [1.0; 2]));
        let (mut warnings, mut remark) = (self.warnings.clone(), None);
        let bytes = match self.options.encoding {
            Some(encoding) if encoding.is_texture() => self.texture(tile, encoding, self.format)?,
            _ if self.format.is_mesh() => self.mesh(tile, &mut remark)?,
            _ => self.values(&tile.cut(&self.grid), place.as_ref())?,
        };
        if let Some(engine) = self.options.engine.filter(|_| self.options.encoding.is_none()) {
            let metres = place.as_ref().map_or(1.0, |place| place.units.height);
            remark = Some(engine.settings(tile.size, self.range, self.cell_size, metres, &mut warnings));
        }
        let projection =
            place.filter(|_| self.format == Format::Asc).and_then(|place| crs::projection_file(&place));
        let mut lease = Lease::default();
        lease.record(bytes.len() as u64);
        Ok(Exported { bytes, size: tile.size, range: self.range, remark, warnings, projection, lease })
    }

    fn values(&self, grid: &Grid, place: Option<&Georeference>) -> Result<Vec<u8>> {
        let (stretch, endian) =
            (Stretch::new(self.range, self.options.is_logarithmic()), self.options.endian);
        Ok(match self.format {
            Format::Npy => npy::to_bytes(grid),
            Format::Json => json::write(grid),
            Format::Csv => csv::write(grid),
            Format::F32 => raw::write_f32(grid, endian),
            Format::R16 => raw::write_r16(grid, stretch, endian),
            Format::Pgm => pgm::write(grid, stretch),
            Format::Png | Format::Bmp | Format::Jpg => {
                picture::write(grid, self.format, self.options.encoding, stretch)?
            }
            Format::Exr => exr::write(grid)?,
            Format::Tif => tif::write(grid, place)?,
            Format::Asc => asc::write(grid, place)?,
            Format::Hgt | Format::Txt | Format::Xyz | Format::Glb | Format::Obj => {
                unreachable!("they hold no values")
            }
        })
    }

    fn texture(&self, tile: Tile, encoding: ExportEncoding, format: Format) -> Result<Vec<u8>> {
        let slopes = self.slopes();
        let (landscape, green_is_down) =
            (Landscape::new(&self.scenery, slopes), self.options.engine == Some(Engine::Unreal));
        let (pixels, color) = match encoding {
            ExportEncoding::Normal => {
                (tile.paint(|cell| shading::normal_color(&slopes, cell, green_is_down)), Rgb8)
            }
            ExportEncoding::Hillshade => (tile.paint(|cell| [shading::hillshade(&slopes, cell)]), L8),
            ExportEncoding::Splat => (tile.paint(|cell| landscape.splat(cell)), Rgba8),
            _ => (tile.paint(|cell| landscape.color(cell)), Rgb8),
        };
        picture::encode(&pixels, tile.size, color, format)
    }

    fn mesh(&self, tile: Tile, remark: &mut Option<String>) -> Result<Vec<u8>> {
        let relief = f64::from(self.range[1]) - f64::from(self.range[0]);
        let tolerance = self.options.tolerance.unwrap_or(USUAL_TOLERANCE * relief) as f32;
        let mesh = Mesh::new(
            self.slopes(),
            self.cell_size.unwrap_or_else(|| self.assumed_cell_size()),
            tile,
            tolerance,
        )?;
        *remark =
            Some(format!("Mesh: {} triangles, within {tolerance} of the heights", mesh.triangle_count()));
        match self.format {
            Format::Glb => mesh.to_glb(&self.texture(tile, ExportEncoding::Color, Format::Png)?),
            _ => mesh.to_obj(),
        }
    }

    fn slopes(&self) -> Slopes<'_> {
        let gain = match self.options.strength {
            Some(strength) => self.growth.map(|growth| strength / growth),
            None => self.cell_size.unwrap_or_else(|| self.assumed_cell_size()).map(f64::recip),
        };
        Slopes { grid: &self.grid, gain, period: self.period }
    }

    /// As for terrain: such that the relief is a sixth of the map's width.
    fn assumed_cell_size(&self) -> [f64; 2] {
        let [min, max] = self.range.map(f64::from);
        let width = if max > min { 6.0 * (max - min) / f64::from(self.grid.size[0]) } else { 1.0 };
        [width, width * self.growth[1] / self.growth[0]]
    }
}

/// A cell's width and height: the place's, scaled to the source's own cell size if it has one.
fn cell_of(source: Source) -> Option<[f64; 2]> {
    let place =
        source.georeference.and_then(|place| place.cell_scaled_to(source.cell_size, source.grid.size[1]));
    place.or(source.cell_size.map(|size| [size; 2]))
}

/// The size of all tiles together.
fn written_size(
    own: [u32; 2],
    cell: Option<[f64; 2]>,
    format: Format,
    options: &ExportOptions,
    tiles: [u32; 2],
) -> Result<[u32; 2]> {
    let engine = options.engine.or(options.companion_of);
    let holds_tables = matches!(format, Format::Npy | Format::Json | Format::Csv | Format::F32);
    if holds_tables && options.size.is_none() && engine.is_none() && tiles == [1, 1] {
        return Ok(own);
    }
    let hint = |error: Error| Error::invalid(format!("{error}; npy, json, csv and f32 hold it as it is"));
    limits().check_size("the field", own.map(u64::from)).map_err(hint)?;
    let asked = options.size.unwrap_or(own);
    let [columns, rows] = asked;
    if tiles != [1, 1] && (tiles[0] >= columns.max(2) || tiles[1] >= rows.max(2)) {
        return Err(Error::invalid(format!(
            "{columns}×{rows} cells are too few for {}×{} tiles",
            tiles[0], tiles[1]
        )));
    }
    let size = engine.map_or(asked, |engine| engine.size(own, options.size, cell, tiles));
    limits().check_size("the export", size.map(u64::from))
}

/// An upper estimate: a working copy of the grid, the encoder's input, and its output. A mesh counts itself.
fn bytes_per_cell(format: Format) -> u64 {
    match format {
        Format::Json | Format::Csv | Format::Asc => 20,
        Format::Png | Format::Bmp | Format::Jpg | Format::Exr | Format::Glb => 12,
        _ => 8,
    }
}

/// A grid with `closing` of its first columns and rows repeated at the end, at another size, and perhaps turned over.
fn fitted(grid: &Grid, closing: u32, size: [u32; 2], are_vertices: bool, is_flipped: bool) -> Cow<'_, Grid> {
    let [columns, rows] = grid.size;
    let mut grid = match closing {
        0 => Cow::Borrowed(grid),
        _ => Cow::Owned(Grid::from_fn([columns + closing, rows + closing], |x, y| {
            grid.at(x % columns, y % rows)
        })),
    };
    if size != grid.size {
        grid = Cow::Owned(if are_vertices {
            grid.resampled_corner_to_corner(size)
        } else {
            grid.resampled(size)
        });
    }
    if is_flipped {
        grid.to_mut().flip();
    }
    grid
}

/// The values to write, copied only if an option changes them.
fn with_values_for<'a>(
    mut grid: Cow<'a, Grid>,
    format: Format,
    options: &ExportOptions,
    place: Option<&Georeference>,
) -> Cow<'a, Grid> {
    let packs_metres = options.encoding.is_some_and(|encoding| !encoding.is_texture());
    if let Some(metres) =
        place.map(|place| place.units.height).filter(|&metres| packs_metres && metres != 1.0)
    {
        grid.to_mut().values.par_iter_mut().for_each(|value| *value = (f64::from(*value) * metres) as f32);
    }
    // A stretch takes the logarithm itself, so that its range stays in the field's units.
    if options.is_logarithmic() && !options.stretches(format) {
        grid.to_mut().values.par_iter_mut().for_each(|value| *value = Stretch::log((*value).into()) as f32);
    }
    // Engines know no voids.
    if options.engine.is_some() && Grid::any_void(&grid.values) {
        no_data::fill(grid.to_mut());
    }
    grid
}

/// Where the written grid lies, when each of its cells covers `growth` of the source's.
fn place_of(source: Source, growth: [f64; 2], are_vertices: bool) -> Option<Georeference> {
    let made_up = || Some(Georeference::at_origin(source.cell_size?, source.grid.size[1]));
    // The first vertex stays at the centre of the first cell.
    let corner = growth.map(|growth| if are_vertices { 0.5 - 0.5 * growth } else { 0.0 });
    Some(source.georeference.cloned().or_else(made_up)?.regridded(corner, growth))
}

/// Reports an encoder's failure.
pub(super) fn unwritable(error: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("cannot encode the field: {error}"))
}
