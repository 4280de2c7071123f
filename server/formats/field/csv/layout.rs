//! Finds the numbers in a table, among its titles, labels and empty margins.

use std::ops::Range;

use super::notation::{self, Notation};
use super::points;
use super::table::Table;
use crate::base::{Error, Result, names};
use crate::formats::field::options::Decimal;

pub struct Layout {
    /// The offset of the first row of numbers.
    start: usize,
    pub rows: usize,
    /// Which cells of a row are values.
    pub columns: Range<usize>,
    notation: Notation,
    /// Those of the columns, in lower case, if a narrow table has a header.
    pub names: Vec<String>,
    /// Whether the first cell is a number or says that it is none, rather than being empty or a word.
    pub has_corner: bool,
    /// If the first cell is a word: the mistake that it is, unless the numbers beside it are labels.
    pub named_corner: Option<Error>,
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
    /// Whether it is a word and then only numbers, as a header of coordinates is.
    names_corner: bool,
    /// The lines of bare separators that follow it.
    gap: usize,
    names: Vec<String>,
}

/// The rows of numbers seen so far.
struct Body {
    offset: usize,
    width: usize,
    lines: usize,
    /// Lines up to the last that is more than separators.
    rows: usize,
    starts_empty: bool,
    ends_empty: bool,
    /// 0 or 1, as long as the first cells count up from it.
    first_label: Option<usize>,
}

impl Layout {
    pub fn of(table: &Table, decimal: Option<Decimal>) -> Result<Self> {
        let mut notation = Notation::new(table.separator, decimal);
        let (mut title, mut body): (Option<Title>, Option<Body>) = (None, None);
        table.each_line(|offset, cells| {
            if body.is_none() {
                if is_bare(cells) {
                    title.iter_mut().for_each(|title| title.gap += 1);
                    return Ok(());
                }
                let may_be_title = title.as_ref().is_none_or(|title| !title.counts);
                if let Some(line) = Title::of(offset, cells).filter(|_| may_be_title) {
                    // Of several doubtful lines, the first is the one to report.
                    let doubtful =
                        title.take().filter(|title| title.doubt.is_some() && title.width == line.width);
                    title = doubtful.map(|title| Title { names_corner: false, ..title }).or(Some(line));
                    return Ok(());
                }
            }
            cells.iter().for_each(|cell| notation.observe(cell));
            body.get_or_insert_with(|| Body::new(offset, cells)).add(cells)
        })?;

        let header = title.filter(|title| body.as_ref().is_none_or(|body| body.width == title.width));
        let doubt = header
            .as_ref()
            .and_then(|header| Some(table.at(header.offset, Error::unreadable(header.doubt.clone()?))));
        let named_corner = match doubt {
            Some(doubt) if body.is_none() || header.as_ref().is_some_and(|header| !header.names_corner) => {
                return Err(doubt);
            }
            doubt => doubt,
        };
        notation.settle()?;
        let no_rows = "there is no row of numbers, separated by commas, semicolons, tabs or spaces";
        let body = body.ok_or_else(|| Error::unreadable(no_rows))?;
        // An empty last column is a trailing separator, unless the header has a name for it.
        let end = body.width
            - usize::from(body.ends_empty && header.as_ref().is_none_or(|header| header.ends_empty));
        let (start, rows, names) = (body.offset, body.rows, Vec::new());
        let layout = Self {
            start,
            rows,
            columns: 0..end,
            notation,
            names,
            has_corner: !body.starts_empty,
            named_corner,
        };
        let Some(header) = header else { return Ok(layout) };
        let has_index = header.starts_empty && end > 1 && (body.first_label.is_some() || !header.counts);
        if !has_index && (header.counts || layout.named_corner.is_some()) {
            return Ok(Self {
                start: header.offset,
                rows: rows + 1 + header.gap,
                has_corner: false,
                ..layout
            });
        }
        let columns = usize::from(has_index)..end;
        let names = header.names.get(columns.clone()).filter(|_| !header.counts).unwrap_or_default().to_vec();
        Ok(Self { columns, names, ..layout })
    }

    /// Calls `take` with the `[column, row]` and value of each cell, in order.
    pub fn each_number(&self, table: &Table, mut take: impl FnMut([usize; 2], f64)) -> Result<()> {
        let mut rows = 0..self.rows;
        table.each_line(|offset, cells| {
            let Some(row) = (offset >= self.start).then(|| rows.next()).flatten() else { return Ok(()) };
            for (column, index) in self.columns.clone().enumerate() {
                let is_name = self.named_corner.is_some() && [column, row] == [0, 0];
                let cell = cells.get(index).copied().filter(|_| !is_name).unwrap_or_default();
                let value = self.notation.parse(cell);
                take([column, row], value.map_err(|error| error.within(format!("cell {}", index + 1)))?);
            }
            Ok(())
        })
    }
}

impl Title {
    /// `None` if the line is a row of numbers.
    fn of(offset: usize, cells: &[&str]) -> Option<Self> {
        let width = cells.len();
        let (starts_empty, ends_empty) = (cells[0].is_empty(), cells[width - 1].is_empty());
        let names = cells.iter().take(points::WIDEST + 1).map(|name| name.to_lowercase()).collect();
        let (counts, doubt, names_corner, gap) = Default::default();
        let title = Self { offset, width, starts_empty, ends_empty, counts, doubt, names_corner, gap, names };
        let Some(word) = cells.iter().find(|cell| !notation::is_cell(cell)) else {
            let mut labels = cells[..width - usize::from(ends_empty)].iter().skip(1).enumerate();
            let counts = starts_empty && labels.all(|(index, cell)| cell.parse() == Ok(index));
            return counts.then_some(Self { counts, ..title });
        };
        let is_number = |cell: &str| !cell.is_empty() && notation::is_cell(cell);
        let numbers = cells.iter().filter(|cell| is_number(cell)).count();
        let words = cells.iter().filter(|cell| !cell.is_empty()).count() - numbers;
        let is_doubtful = numbers > words || (numbers == words && is_number(cells[0]));
        let doubt = is_doubtful.then(|| format!("{} is not a number", names::quoted(word)));
        Some(Self { doubt, names_corner: words == 1 && !notation::is_cell(cells[0]), ..title })
    }
}

impl Body {
    fn new(offset: usize, cells: &[&str]) -> Self {
        let first_label = cells[0].parse().ok().filter(|&label| label <= 1);
        Self {
            offset,
            width: cells.len(),
            lines: 0,
            rows: 0,
            starts_empty: cells[0].is_empty(),
            ends_empty: true,
            first_label,
        }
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
