//! Font files: those that users upload, and those that are built in.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use cosmic_text::skrifa::raw::TableProvider;
use cosmic_text::skrifa::string::StringId;
use cosmic_text::skrifa::{FontRef, MetadataProvider};

use crate::base::budget::{self, Lease};
use crate::base::{Error, Result};

/// A file that is known to hold characters and their outlines. Of a collection, the first font is used.
pub struct Font {
    /// Unique among this process's fonts.
    pub id: u64,
    pub file: Bytes,
    _lease: Lease,
}

impl Font {
    pub fn decode(file: Bytes) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        if file.starts_with(b"wOF") {
            return Err(Error::unreadable("this is a WOFF font, which cannot be read; use its TTF or OTF"));
        }
        check(&file).map_err(|problem| Error::unreadable(format!("the font cannot be read: {problem}")))?;
        let _lease = budget::reserve(file.len() as u64, "the font")?;
        Ok(Arc::new(Self { id: NEXT_ID.fetch_add(1, Relaxed), file, _lease }))
    }
}

/// The media type of a file that starts as a font does.
pub fn media_type(file: &[u8]) -> Option<&'static str> {
    match file.get(..4)? {
        b"\0\x01\0\0" | b"true" => Some("font/ttf"),
        b"OTTO" => Some("font/otf"),
        b"ttcf" => Some("font/collection"),
        b"wOFF" => Some("font/woff"),
        b"wOF2" => Some("font/woff2"),
        _ => None,
    }
}

/// The terms of the built-in font, from its own file.
pub fn built_in_license() -> String {
    let font = FontRef::new(dejavu::sans::regular()).expect("the built-in font is sound");
    let text = |id| font.localized_strings(id).english_or_first().map(|text| text.to_string());
    let parts = [StringId::COPYRIGHT_NOTICE, StringId::LICENSE_DESCRIPTION].into_iter().filter_map(text);
    parts.fold("The built-in font is DejaVu Sans.\n".into(), |all, part| format!("{all}\n{}\n", part.trim()))
}

fn check(file: &[u8]) -> Result<(), &'static str> {
    const DAMAGED: &str = "it is damaged or cut off";
    let font = FontRef::from_index(file, 0).map_err(|_| DAMAGED)?;
    let tables = font.table_directory.table_records();
    let is_whole =
        tables.iter().all(|table| u64::from(table.offset()) + u64::from(table.length()) <= file.len() as u64);
    let has_metrics = font.head().is_ok_and(|head| head.units_per_em() > 0) && font.hmtx().is_ok();
    if !is_whole || !has_metrics {
        return Err(DAMAGED);
    }
    if font.outline_glyphs().format().is_none() {
        return Err("it has no outlines, and fonts of bitmaps are not supported");
    }
    if !font.charmap().has_map() {
        return Err("it has no Unicode characters");
    }
    Ok(())
}
