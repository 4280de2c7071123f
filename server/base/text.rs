//! Text files as editors save them.

use super::{Error, Result};

/// Decodes UTF-8, or UTF-16 with a byte order mark or a plain start. Any other byte is read as Latin-1,
/// which is what an old editor's comment most likely holds.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            let chunks = rest.utf8_chunks();
            chunks
                .flat_map(|chunk| {
                    chunk.valid().chars().chain(chunk.invalid().iter().map(|&byte| char::from(byte)))
                })
                .collect()
        }
    };
    if text.contains('\0') {
        return Err(Error::unreadable("this is binary data, where text was expected"));
    }
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}
