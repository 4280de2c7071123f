//! Text as lines of cells.

use ::csv::{ReaderBuilder, StringRecord};

use super::notation;
use crate::base::{Error, Result, limits};
use crate::formats::field::import::damaged;
use crate::formats::field::{Format, text};

/// In the order of trust: a comma may be a decimal mark, and a space may be padding.
const SEPARATORS: [char; 5] = [';', '|', '\t', ',', ' '];
/// Far more than any program writes for one number and its padding.
const LONGEST_CELL_BYTES: usize = 128;

pub struct Table<'a> {
    text: &'a str,
    pub separator: u8,
    /// The columns that are left out.
    pub hidden: Vec<usize>,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        // A line is held as a list of cells, so one that no map could have is refused unread.
        let (side, lines) = (limits().side, text.split(['\n', '\r']));
        let longest = lines.clone().map(str::len).max().unwrap_or(0);
        if longest > LONGEST_CELL_BYTES * side.max(1024) as usize {
            let detail = format!("a line has {longest} bytes; the limit is {side} values a side");
            return Err(Error::too_large(detail).hint("--max-side"));
        }
        // The first and last lines of numbers decide, so that neither a title nor a cut-off end does.
        let lines = lines.filter(|line| !line.trim().is_empty() && !is_comment(line));
        let is_numeric = |line: &&str| line.split(SEPARATORS).all(|word| notation::is_cell(unquoted(word)));
        let first = lines.clone().find(is_numeric).or_else(|| lines.clone().next_back());
        let samples = [first, lines.clone().rfind(is_numeric)].map(Option::unwrap_or_default);
        let separates = |&separator: &char| {
            let outside_quotes = |line: &'a str| line.trim().split('"').step_by(2);
            samples.into_iter().flat_map(outside_quotes).any(|part| part.contains(separator))
        };
        let tab_at_an_end = samples.iter().any(|line| line.contains('\t'));
        let separator =
            SEPARATORS.into_iter().find(separates).unwrap_or(if tab_at_an_end { '\t' } else { ',' });
        Ok(Self { text, separator: separator as u8, hidden: Vec::new() })
    }

    /// The same without its columns of words, if it has any, and at most `widest` columns.
    pub fn without_words(&self, widest: usize) -> Option<Self> {
        let (mut words_over_numbers, mut is_first) = (vec![0_i64; widest], true);
        let counted = self.each_line(|_, cells| {
            if cells.len() > widest {
                return Err(Error::unreadable("it is too wide for a list"));
            }
            // The first line may be a header.
            let cells = if std::mem::take(&mut is_first) { &[] } else { cells };
            for (lead, cell) in words_over_numbers.iter_mut().zip(cells).filter(|(_, cell)| !cell.is_empty())
            {
                *lead += if notation::is_cell(cell) { -1 } else { 1 };
            }
            Ok(())
        });
        let hidden: Vec<_> = (0..widest).filter(|&column| words_over_numbers[column] > 0).collect();
        let numeric = words_over_numbers.iter().filter(|&&lead| lead < 0).count();
        (counted.is_ok() && !hidden.is_empty() && numeric >= 3).then_some(Self { hidden, ..*self })
    }

    /// Calls `visit` with the offset and cells of each line that is not blank or a comment.
    pub fn each_line(&self, mut visit: impl FnMut(usize, &[&str]) -> Result<()>) -> Result<()> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator);
        let mut reader = builder.from_reader(self.text.as_bytes());
        let mut record = StringRecord::new();
        while reader.read_record(&mut record).map_err(|error| damaged(Format::Csv, error))? {
            let offset = record.position().map_or(0, |position| position.byte() as usize);
            let cells = record.iter().filter(|cell| self.separator != b' ' || !cell.is_empty());
            let mut cells: Vec<_> = cells.map(unquoted).collect();
            // A lone `""` is how pandas writes no data in a single column.
            let is_blank = cells.is_empty() || (cells == [""] && !record[0].is_empty());
            if is_blank || is_comment(cells[0]) {
                continue;
            }
            let mut columns = 0..;
            cells.retain(|_| columns.next().is_some_and(|column| !self.hidden.contains(&column)));
            if !cells.is_empty() {
                visit(offset, &cells).map_err(|error| self.at(offset, error))?;
            }
        }
        Ok(())
    }

    /// Names the line at `offset` in an error.
    pub fn at(&self, offset: usize, error: Error) -> Error {
        error.within(format!("line {}", text::line_at(self.text, offset)))
    }
}

fn unquoted(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}

/// Excel's `#N/A` and `#DIV/0!` are cells, not comments.
fn is_comment(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else { return false };
    let word = rest.split(SEPARATORS).next().unwrap_or_default();
    !text::is_void(word) && !word.ends_with(['!', '?'])
}
