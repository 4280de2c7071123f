//! What the text formats share: character encodings, line numbers, and rows of numbers.

use std::borrow::Cow;
use std::io::Write;

use rayon::prelude::*;

use super::import::scratch;
use crate::base::budget::Lease;
use crate::base::{self, Grid, Result};

/// The text of a file, with the lease on its copy. Plain UTF-8, which large files are, needs none.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Lease)> {
    // DOS ended files with Ctrl-Z.
    let bytes = bytes.strip_suffix(b"\x1a").unwrap_or(bytes);
    // A stray byte becomes three.
    let lease = scratch(if str::from_utf8(bytes).is_ok() { 0 } else { 4 * bytes.len() as u64 })?;
    Ok((base::text::decode(bytes)?, lease))
}

/// The line, from 1, of the first thing at or after `offset` that is not a line end.
pub fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let end = offset + bytes[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    let count = |wanted| bytes[..end].iter().filter(|&&byte| byte == wanted).count();
    1 + count(b'\n').max(count(b'\r'))
}

/// Whether this is how some program writes a missing number.
pub fn is_void(word: &str) -> bool {
    const VOIDS: [&str; 10] =
        ["nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "1.#qnan", "-1.#ind"];
    VOIDS.iter().any(|void| void.eq_ignore_ascii_case(word))
}

/// How rows of numbers are written out.
pub struct Rows<'a> {
    pub start: &'a str,
    pub between_cells: &'a str,
    pub end: &'a str,
    pub void: &'a str,
}

impl Rows<'_> {
    /// Appends every row, each value in the fewest digits that read back exactly.
    pub fn write(&self, grid: &Grid, out: &mut Vec<u8>) {
        // Rows are formatted on all cores, a batch at a time so that the text is not held twice.
        let columns = grid.columns().max(1);
        for batch in grid.values.chunks(columns * (1usize << 18).div_ceil(columns)) {
            let lines: Vec<_> = batch.par_chunks(columns).map(|row| self.line(row)).collect();
            lines.iter().for_each(|line| out.extend_from_slice(line));
        }
    }

    fn line(&self, row: &[f32]) -> Vec<u8> {
        let mut line = Vec::with_capacity(12 * row.len());
        for (column, value) in row.iter().enumerate() {
            line.extend_from_slice(if column == 0 { self.start } else { self.between_cells }.as_bytes());
            if value.is_finite() {
                write!(line, "{value:?}").expect("memory takes any write");
            } else {
                line.extend_from_slice(self.void.as_bytes());
            }
        }
        line.extend_from_slice(self.end.as_bytes());
        line
    }
}
