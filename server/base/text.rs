//! Text files as editors save them.

use std::borrow::Cow;

use super::{Error, Result};

/// Decodes UTF-8, or the UTF-16 that a byte order mark announces. A stray byte becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, has_stray_bytes) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(Error::unreadable(
            "this is binary data, where text was expected; save text as UTF-8, or UTF-16 with a byte order mark",
        ));
    }
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
    if has_stray_bytes && let Some(warning) = stray_byte_warning(&text) {
        tracing::warn!("{warning}");
    }
    Ok(text)
}

/// Like [`decode`], for a file of code. An editor may leave one empty for a moment while it saves.
pub fn decode_source(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = decode(bytes)?;
    if text.trim().is_empty() { Err(Error::invalid("the file is empty")) } else { Ok(text) }
}

/// What to tell the author of a text in which [`decode`] has replaced something.
pub fn stray_byte_warning(text: &str) -> Option<String> {
    let line = 1 + text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER))?;
    Some(format!("line {line} has a byte that is not UTF-8, and is read as \u{fffd}; save the file as UTF-8"))
}
