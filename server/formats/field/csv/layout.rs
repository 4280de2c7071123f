//! Finds the numbers in a table, among its titles, labels and empty margins.

use std::ops::Range;

use super::notation::{self, Notation};
use super::table::Table;
use crate::base::{Error, Result, names};

pub struct Layout {
    /// The offset of the first row of numbers.
    pub start: usize,
    pub rows: usize,
    /// Which cells of a row are values.
    pub columns: Range<usize>,
    pub notation: Notation,
}

/// A line above the numbers.
struct Title {
    offset: usize,
    width: usize,
    /// As a header over row labels does.
    starts_empty: bool,
    ends_empty: bool,
    /// Whether it is `,0,1,2…`: pandas' header, or a row that happens to look like it.
    counts: bool,
    /// Why it may be a mistyped row instead.
    doubt: Option<String>,
}

/// The rows of numbers seen so far.
struct Body {
    offset: usize,
    width: usize,
    lines: usize,
    /// Lines up to the last that is more than separators.
    rows: usize,
    ends_empty: bool,
    /// 0 or 1, as long as the first cells count up from it.
    first_label: Option<usize>,
}

impl Layout {
    pub fn of(table: &Table) -> Result<Self> {
        let mut notation = Notation::new(table.separator);
        let (mut title, mut body): (Option<Title>, Option<Body>) = (None, None);
        table.each_line(|offset, cells| {
            if body.is_none() {
                if is_bare(cells) {
                    return Ok(());
                }
                let may_be_title = title.as_ref().is_none_or(|title| !title.counts);
                if let Some(line) = Title::of(offset, cells)?.filter(|_| may_be_title) {
                    // Of several doubtful lines, the first is the one to report.
                    let doubtful =
                        title.take().filter(|title| title.doubt.is_some() && title.width == line.width);
                    title = doubtful.or(Some(line));
                    return Ok(());
                }
            }
            cells.iter().for_each(|cell| notation.observe(cell));
            body.get_or_insert_with(|| Body::new(offset, cells)).add(cells)
        })?;

        let header = title.filter(|title| body.as_ref().is_none_or(|body| body.width == title.width));
        if let Some(Title { offset, doubt: Some(doubt), .. }) = header {
            return Err(table.at(offset, Error::unreadable(doubt)));
        }
        let no_rows = "there is no row of numbers, separated by commas, semicolons, tabs or spaces";
        let body = body.ok_or_else(|| Error::unreadable(no_rows))?;
        // An empty last column is a trailing separator, unless the header has a name for it.
        let end = body.width
            - usize::from(body.ends_empty && header.as_ref().is_none_or(|header| header.ends_empty));
        let layout = Self { start: body.offset, rows: body.rows, columns: 0..end, notation };
        Ok(match header.filter(|header| header.starts_empty) {
            Some(_) if body.first_label.is_some() && end > 1 => Self { columns: 1..end, ..layout },
            Some(header) if header.counts => Self { start: header.offset, rows: body.rows + 1, ..layout },
            _ => layout,
        })
    }
}

impl Title {
    /// `None` if the line is a row of numbers.
    fn of(offset: usize, cells: &[&str]) -> Result<Option<Self>> {
        if matches!(cells, [x, y, _] if x.eq_ignore_ascii_case("x") && y.eq_ignore_ascii_case("y")) {
            return Err(Error::invalid("this is a list of x, y, z points; a map has a cell for each height"));
        }
        let width = cells.len();
        let (starts_empty, ends_empty) = (cells[0].is_empty(), cells[width - 1].is_empty());
        let title = Self { offset, width, starts_empty, ends_empty, counts: false, doubt: None };
        let Some(word) = cells.iter().find(|cell| !notation::is_cell(cell)) else {
            let counts =
                starts_empty && cells[1..].iter().enumerate().all(|(index, cell)| cell.parse() == Ok(index));
            return Ok(counts.then_some(Self { counts, ..title }));
        };
        let is_number = |cell: &str| !cell.is_empty() && notation::is_cell(cell);
        let numbers = cells.iter().filter(|cell| is_number(cell)).count();
        let words = cells.iter().filter(|cell| !cell.is_empty()).count() - numbers;
        let is_doubtful = numbers > words || (numbers == words && is_number(cells[0]));
        let doubt = is_doubtful.then(|| format!("{} is not a number", names::quoted(word)));
        Ok(Some(Self { doubt, ..title }))
    }
}

impl Body {
    fn new(offset: usize, cells: &[&str]) -> Self {
        let first_label = cells[0].parse().ok().filter(|&label| label <= 1);
        Self { offset, width: cells.len(), lines: 0, rows: 0, ends_empty: true, first_label }
    }

    fn add(&mut self, cells: &[&str]) -> Result<()> {
        self.lines += 1;
        if is_bare(cells) {
            return Ok(());
        }
        let (width, count) = (self.width, cells.len());
        if count != width {
            return Err(Error::unreadable(format!(
                "the first row has {width} cells, but this one has {count}"
            )));
        }
        self.rows = self.lines;
        self.ends_empty &= cells[width - 1].is_empty();
        self.first_label = self.first_label.filter(|first| cells[0].parse() == Ok(first + self.lines - 1));
        Ok(())
    }
}

fn is_bare(cells: &[&str]) -> bool {
    cells.iter().all(|cell| cell.is_empty())
}
