//! What an asset's file turns out to hold.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use bytes::Bytes;

use crate::base::{Error, Result};
use crate::formats::font::{self, Font};
use crate::render::Picture;

pub enum Asset {
    Picture(Arc<Picture>),
    Font(Arc<Font>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum AssetKind {
    Picture,
    Font,
}

impl Asset {
    pub fn decode(file: Bytes) -> Result<Arc<Self>> {
        Ok(Arc::new(match font::media_type(&file) {
            Some(_) => Self::Font(Font::decode(file)?),
            None => Self::Picture(Picture::decode(file)?),
        }))
    }

    pub fn kind(&self) -> AssetKind {
        match self {
            Self::Picture(_) => AssetKind::Picture,
            Self::Font(_) => AssetKind::Font,
        }
    }

    /// Unique among the assets of its kind.
    pub fn id(&self) -> u64 {
        match self {
            Self::Picture(picture) => picture.id,
            Self::Font(font) => font.id,
        }
    }

    /// The file as it was given.
    pub fn file(&self) -> &Bytes {
        match self {
            Self::Picture(picture) => &picture.file,
            Self::Font(font) => &font.file,
        }
    }

    pub fn picture(&self) -> Option<&Arc<Picture>> {
        if let Self::Picture(picture) = self { Some(picture) } else { None }
    }

    pub fn font(&self) -> Option<&Arc<Font>> {
        if let Self::Font(font) = self { Some(font) } else { None }
    }

    /// The error for using it, under `name`, as what it is not.
    pub fn mistaken_for(&self, wanted: AssetKind, name: &str) -> Error {
        Error::invalid(format!("`{name}` is a {}, not a {wanted}", self.kind()))
    }
}

impl Display for AssetKind {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Picture => "picture",
            Self::Font => "font",
        })
    }
}
