//! ESRI ASCII grids: `key value` pairs, then the values, with line ends anywhere.

use std::collections::BTreeMap;

use super::import::{check_size, cut_off};
use super::text::{self, Rows};
use super::{Imported, no_data};
use crate::base::{Error, Georeference, Grid, Result, names};

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];
const USUAL_VOID: f64 = -9999.0;

pub fn read(bytes: &[u8]) -> Result<Imported> {
    let (text, _decoded) = text::decode(bytes)?;
    // A comma is a decimal mark, unless the count of the values says that it separates them.
    let outcome = read_words(&text, |mark| mark == ';' || mark.is_ascii_whitespace());
    outcome.or_else(|error| match text.contains(',') {
        true => {
            read_words(&text, |mark| ",;".contains(mark) || mark.is_ascii_whitespace()).map_err(|_| error)
        }
        false => Err(error),
    })
}

/// Whether a text starts with a key of the header.
pub fn is_announced(bytes: &[u8]) -> bool {
    let start = bytes.iter().take(64).filter(|byte| **byte != 0).skip_while(|byte| !byte.is_ascii_graphic());
    let word: String =
        start.take_while(|byte| byte.is_ascii_alphabetic()).map(|&byte| char::from(byte)).collect();
    Header::key(&word).is_ok_and(|key| key.len() > 2)
}

fn read_words(text: &str, separates: impl Fn(char) -> bool + Clone) -> Result<Imported> {
    let at =
        |word: &str| format!("line {}", text::line_at(text, word.as_ptr().addr() - text.as_ptr().addr()));
    let number = |word: &str| {
        parse(word).ok_or_else(|| {
            Error::unreadable(format!("{} is not a number", names::quoted(word))).within(at(word))
        })
    };
    let mut words = text.split(separates).filter(|word| !word.is_empty()).peekable();
    let mut header = Header(BTreeMap::new());
    while let Some(word) =
        words.next_if(|word| word.starts_with(char::is_alphabetic) && parse(word).is_none())
    {
        let value = words.next().ok_or_else(|| cut_off("it ends in its header"))?;
        let key = Header::key(word).map_err(|error| error.within(at(word)))?;
        if header.0.insert(key, number(value)?).is_some() {
            return Err(Error::unreadable(format!("`{key}` is given twice")).within(at(word)));
        }
    }
    let size = check_size([header.count("ncols")?, header.count("nrows")?])?;
    let georeference = header.georeference(size)?;
    let ([columns, rows], cells, found) = (size, Grid::cells(size), words.clone().count());
    if found != cells {
        let detail = format!("it has {found} values, but ncols {columns} and nrows {rows} call for {cells}");
        return Err(if found < cells { cut_off(detail) } else { Error::unreadable(detail) });
    }
    let mut imported = Imported::blank(size.map(u64::from))?;
    let void = Some(header.void());
    for (cell, word) in imported.grid.values.iter_mut().zip(words) {
        *cell = no_data::unmarked(number(word)?, void);
    }
    imported.georeference = Some(georeference);
    Ok(imported)
}

/// The format has its north at the top, so a map that has not is turned over.
pub fn write(grid: &Grid, georeference: Option<&Georeference>) -> Result<Vec<u8>> {
    if let Some(place) = georeference.filter(|place| place.transform[5] > 0.0) {
        let mut grid = grid.clone();
        grid.flip();
        return write(&grid, Some(&place.flipped(grid.size[1])));
    }
    let [columns, rows] = grid.size;
    let [left, across, skew_x, top, skew_y, down] = georeference
        .map_or(Georeference::at_origin(1.0, rows).transform, |georeference| georeference.transform);
    if skew_x != 0.0 || skew_y != 0.0 || across <= 0.0 {
        return Err(Error::invalid(
            "the map is rotated or mirrored, which asc cannot say; tif keeps its position",
        ));
    }
    let markers = [
        georeference.and_then(|georeference| georeference.no_data),
        Some(USUAL_VOID),
        Some(-99999.0),
        Some(f32::MIN.into()),
    ];
    let void = markers.into_iter().flatten().find(|&marker| no_data::is_free(marker, grid));
    let void = void.map_or("nan".into(), |void| {
        if void.abs() < 1e7 { (void as f32).to_string() } else { format!("{:e}", f64::from(void as f32)) }
    });

    let bottom = top + down * f64::from(rows);
    let is_square = (across + down).abs() <= 1e-12 * across;
    let cell = if is_square { format!("cellsize {across}") } else { format!("dx {across}\ndy {}", -down) };
    let corner = format!("xllcorner {left}\nyllcorner {bottom}");
    let mut bytes =
        format!("ncols {columns}\nnrows {rows}\n{corner}\n{cell}\nNODATA_value {void}\n").into_bytes();
    Rows { start: "", between_cells: " ", end: "\n", void: &void }.write(grid, &mut bytes);
    Ok(bytes)
}

/// ArcGIS writes a decimal comma where the computer's language has one.
fn parse(word: &str) -> Option<f64> {
    let otherwise = || if text::is_void(word) { Some(f64::NAN) } else { word.replace(',', ".").parse().ok() };
    word.parse().ok().or_else(otherwise)
}

struct Header(BTreeMap<&'static str, f64>);

impl Header {
    fn key(word: &str) -> Result<&'static str> {
        let spelling = word.to_ascii_lowercase().replace("centre", "center");
        let spelling = if spelling == "nodata" { "nodata_value" } else { &spelling };
        KEYS.into_iter().find(|key| *key == spelling).ok_or_else(|| {
            let choices = names::choices(word, KEYS);
            Error::unreadable(format!(
                "{} is not a key of an ESRI ASCII header{choices}",
                names::quoted(word)
            ))
        })
    }

    fn count(&self, key: &str) -> Result<u64> {
        match self.0.get(key) {
            Some(&count) if count >= 0.0 && count.fract() == 0.0 => Ok(count as u64),
            Some(count) => {
                Err(Error::unreadable(format!("`{key}` is {count:?}; it must be a whole number above 0")))
            }
            None => Err(Error::unreadable(format!("the ESRI ASCII header has no `{key}`"))),
        }
    }

    fn void(&self) -> f64 {
        self.0.get("nodata_value").copied().unwrap_or(USUAL_VOID)
    }

    fn georeference(&self, size: [u32; 2]) -> Result<Georeference> {
        let get = |key| self.0.get(key).copied();
        let (Some(across), Some(up)) = (get("dx").or(get("cellsize")), get("dy").or(get("cellsize"))) else {
            return Err(Error::unreadable("the ESRI ASCII header has neither `cellsize` nor `dx` and `dy`"));
        };
        let edge =
            |corner, center, step: f64| get(corner).or(get(center).map(|at| at - step / 2.0)).unwrap_or(0.0);
        let (left, bottom) = (edge("xllcorner", "xllcenter", across), edge("yllcorner", "yllcenter", up));
        let transform = [left, across, 0.0, bottom + up * f64::from(size[1]), 0.0, -up];
        // A negative `dy` is a map with its south at the top.
        if across <= 0.0 || up == 0.0 || !transform.iter().all(|number| number.is_finite()) {
            return Err(Error::unreadable("the header's `cellsize` must be above 0, and its corner finite"));
        }
        let no_data = Some(self.void()).filter(|void| void.is_finite());
        Ok(Georeference { no_data, ..Georeference::guessed(transform, size) })
    }
}
