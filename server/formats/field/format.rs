//! The formats, by their extensions.

use std::fmt::{self, Display};
use std::path::Path;

use crate::base::{Error, Result, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Npy,
    Json,
    Csv,
    F32,
    Png,
    /// Unsigned 16-bit, with no header.
    R16,
    Exr,
    Tif,
    Asc,
    Hgt,
    Bmp,
    Jpg,
    Pgm,
    /// An ESRI grid or a table, whichever it starts as.
    Txt,
    /// A list of points.
    Xyz,
    Glb,
    Obj,
}

const EXTENSIONS: [(&str, Format); 19] = [
    ("npy", Format::Npy),
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("f32", Format::F32),
    ("png", Format::Png),
    ("r16", Format::R16),
    ("raw", Format::R16),
    ("exr", Format::Exr),
    ("tif", Format::Tif),
    ("asc", Format::Asc),
    ("hgt", Format::Hgt),
    ("bmp", Format::Bmp),
    ("jpg", Format::Jpg),
    ("pgm", Format::Pgm),
    ("r32", Format::F32),
    ("txt", Format::Txt),
    ("xyz", Format::Xyz),
    ("glb", Format::Glb),
    ("obj", Format::Obj),
];

/// Other spellings, which are understood but not offered.
const ALIASES: [(&str, Format); 6] = [
    ("tsv", Format::Txt),
    ("tiff", Format::Tif),
    ("jpeg", Format::Jpg),
    ("zip", Format::Hgt),
    ("hgt.zip", Format::Hgt),
    ("hgt.gz", Format::Hgt),
];

impl Format {
    /// The format of an extension, given without its dot, in any letter case.
    pub fn from_extension(extension: &str) -> Result<Self> {
        let known = EXTENSIONS.iter().chain(&ALIASES).find(|(name, _)| name.eq_ignore_ascii_case(extension));
        known.map(|&(_, format)| format).ok_or_else(|| {
            let choices = names::choices(extension, Self::extensions());
            Error::invalid(match extension {
                "" => format!("the name needs an extension that gives its format{choices}"),
                _ => format!("the extension {} is not a field format{choices}", names::quoted(extension)),
            })
        })
    }

    /// The format of a file, by its name.
    pub fn from_path(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // From the longest ending to the shortest, so that `hgt.gz` is seen whole.
        let endings = name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
        endings
            .fold(Self::from_extension(""), |found, ending| found.or_else(|_| Self::from_extension(ending)))
    }

    pub fn extensions() -> impl Iterator<Item = &'static str> {
        EXTENSIONS.iter().map(|&(name, _)| name)
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Npy | Self::F32 | Self::R16 | Self::Hgt => "application/octet-stream",
            Self::Json => "application/json",
            Self::Csv => "text/csv",
            Self::Png => "image/png",
            Self::Exr => "image/x-exr",
            Self::Tif => "image/tiff",
            Self::Asc | Self::Txt | Self::Xyz => "text/plain",
            Self::Pgm => "image/x-portable-graymap",
            Self::Glb => "model/gltf-binary",
            Self::Obj => "model/obj",
            Self::Bmp => "image/bmp",
            Self::Jpg => "image/jpeg",
        }
    }

    pub fn is_picture(self) -> bool {
        matches!(self, Self::Png | Self::Bmp | Self::Jpg)
    }

    /// Whether, with no `encoding`, it holds 0 to 1 stretched over a range.
    pub fn is_stretched(self) -> bool {
        self.is_picture() || matches!(self, Self::R16 | Self::Pgm)
    }

    pub fn is_mesh(self) -> bool {
        matches!(self, Self::Glb | Self::Obj)
    }

    /// Whether the file is nothing but numbers, so that its size and byte order must be told.
    pub fn is_headerless(self) -> bool {
        matches!(self, Self::F32 | Self::R16 | Self::Hgt)
    }
}

impl Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names = EXTENSIONS.iter().filter(|(_, format)| format == self).map(|&(name, _)| name);
        formatter.write_str(&names.collect::<Vec<_>>().join("/"))
    }
}
