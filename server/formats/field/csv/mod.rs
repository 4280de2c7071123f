//! Tables of numbers, as spreadsheets, pandas, R and NumPy save them.

mod notation;

use ::csv::{ReaderBuilder, StringRecord};

use self::notation::Notation;
use super::import::damaged;
use super::text::{self, Rows};
use super::{Format, Imported};
use crate::base::{Error, Grid, Result, limits, names};

/// Bytes; far more than any program writes for one number and its padding.
const LONGEST_CELL: u64 = 128;

pub fn read(bytes: &[u8]) -> Result<Imported> {
    let (text, _decoded) = text::decode(bytes)?;
    // A line is held as a list of cells, so one that no map could have is refused unread.
    let longest = text.split(['\n', '\r']).map(str::len).max().unwrap_or(0) as u64;
    if longest > LONGEST_CELL * u64::from(limits().side.max(1024)) {
        let side = limits().side;
        return Err(Error::too_large(format!(
            "a line has {longest} bytes; the limit is {side} values a side (--max-side)"
        )));
    }
    let table = Table::new(&text);
    // The first pass only measures, so that nothing is allocated for a table that will be refused.
    let layout = table.survey()?;
    let (skipped, columns) = (usize::from(layout.has_labels), layout.columns());
    let mut imported = Imported::blank([columns as u64, layout.rows as u64])?;
    let mut rows = imported.grid.values.chunks_exact_mut(columns);
    table.each_line(|offset, cells| {
        let row = if offset >= layout.start { rows.next() } else { None };
        for (column, value) in row.into_iter().flatten().enumerate() {
            let cell = cells.get(column + skipped).copied().unwrap_or_default();
            *value = layout
                .notation
                .parse(cell)
                .map_err(|error| error.within(format!("cell {}", column + skipped + 1)))?;
        }
        Ok(())
    })?;
    Ok(imported)
}

pub fn write(grid: &Grid) -> Vec<u8> {
    let mut bytes = Vec::new();
    Rows { start: "", between_cells: ",", end: "\n", void: "nan" }.write(grid, &mut bytes);
    bytes
}

struct Table<'a> {
    text: &'a str,
    separator: u8,
}

/// Where the numbers are in a table.
#[derive(Default)]
struct Layout {
    /// The offset of the first row of numbers.
    start: usize,
    /// Rows up to the last that is not bare separators.
    rows: usize,
    /// Cells in a row, not counting an empty one that ends every row.
    cells: usize,
    /// Whether the first cell of each row is its number.
    has_labels: bool,
    notation: Notation,
}

impl Layout {
    fn columns(&self) -> usize {
        self.cells - usize::from(self.has_labels)
    }
}

/// A line above the numbers.
struct Title {
    offset: usize,
    cells: usize,
    /// Whether it starts with an empty cell, as a header over row labels does.
    is_indented: bool,
    ends_empty: bool,
    /// Whether it is `,0,1,2…`: pandas' header, or a row that happens to look like it.
    is_numeric: bool,
    /// Why it may be a mistyped row instead.
    doubt: Option<String>,
}

impl<'a> Table<'a> {
    /// Takes the separator from the last line of numbers, which no title can confuse.
    fn new(text: &'a str) -> Self {
        let mut lines = text.rsplit(['\n', '\r']).filter(|line| !is_comment(line));
        let is_numeric = |line: &&str| {
            line.split([',', ';', '\t', '|', ' ']).all(|word| notation::is_cell(unquoted(word)))
        };
        let mut candidates = lines.clone().filter(|line| !line.trim().is_empty()).filter(is_numeric);
        let line =
            candidates.next().or_else(|| lines.find(|line| !line.trim().is_empty())).unwrap_or_default();
        let unquoted: String = line.split('"').step_by(2).collect();
        let unpadded = unquoted.trim();
        let separator = [';', '|', '\t', ','].into_iter().find(|&separator| unpadded.contains(separator));
        let separator = separator.or_else(|| line.contains('\t').then_some('\t'));
        let separator = separator.unwrap_or(if line.trim().contains(' ') { ' ' } else { ',' });
        Self { text, separator: separator as u8 }
    }

    fn survey(&self) -> Result<Layout> {
        let mut layout = Layout { notation: Notation::new(self.separator), ..Layout::default() };
        let mut title: Option<Title> = None;
        let (mut seen, mut width, mut ends_empty, mut first_label) = (0, 0, true, None);
        self.each_line(|offset, cells| {
            let is_bare = cells.iter().all(|cell| cell.is_empty());
            if seen == 0 {
                if is_bare {
                    return Ok(());
                }
                let follows_numbers = title.as_ref().is_some_and(|title| title.is_numeric);
                if let Some(line) = Title::of(offset, cells)?.filter(|_| !follows_numbers) {
                    // Of several doubtful lines, the first is the one to report.
                    title = title
                        .take()
                        .filter(|title| title.doubt.is_some() && title.cells == line.cells)
                        .or(Some(line));
                    return Ok(());
                }
                (layout.start, width, first_label) =
                    (offset, cells.len(), cells[0].parse::<usize>().ok().filter(|&label| label <= 1));
            }
            seen += 1;
            if is_bare {
                return Ok(());
            }
            if cells.len() != width {
                let count = cells.len();
                return Err(Error::unreadable(format!(
                    "it has {count} values, but the first row has {width}"
                )));
            }
            first_label = first_label.filter(|first| cells[0].parse() == Ok(first + seen - 1));
            ends_empty &= cells[width - 1].is_empty();
            cells.iter().for_each(|cell| layout.notation.observe(cell));
            layout.rows = seen;
            Ok(())
        })?;
        if let Some(Title { offset, doubt: Some(doubt), .. }) =
            title.as_ref().filter(|title| title.cells == width || seen == 0)
        {
            return Err(self.at(*offset, Error::unreadable(doubt)));
        }
        if seen == 0 {
            return Err(Error::unreadable(
                "there is no row of numbers, separated by commas, semicolons, tabs or spaces",
            ));
        }
        let header = title.filter(|title| title.cells == width);
        // An empty last column is a trailing separator, unless the header has a name for it.
        layout.cells =
            width - usize::from(ends_empty && header.as_ref().is_none_or(|header| header.ends_empty));
        let header = header.filter(|header| header.is_indented);
        layout.has_labels = header.is_some() && first_label.is_some() && layout.cells > 1;
        // What looked like pandas' header has no row labels under it, so it is a row.
        if let Some(header) = header.filter(|header| header.is_numeric && !layout.has_labels) {
            (layout.start, layout.rows) = (header.offset, layout.rows + 1);
        }
        Ok(layout)
    }

    /// Calls `visit` with the offset and cells of each line that is not blank or a comment.
    fn each_line(&self, mut visit: impl FnMut(usize, &[&str]) -> Result<()>) -> Result<()> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator);
        let mut reader = builder.from_reader(self.text.as_bytes());
        let mut record = StringRecord::new();
        while reader.read_record(&mut record).map_err(|error| damaged(Format::Csv, error))? {
            let offset = record.position().map_or(0, |position| position.byte() as usize);
            let cells = record.iter().filter(|cell| self.separator != b' ' || !cell.is_empty());
            let cells: Vec<_> = cells.map(unquoted).collect();
            // A lone `""` is how pandas writes no data in a single column.
            let is_blank = cells.is_empty() || (cells == [""] && !record[0].is_empty());
            if !is_blank && !is_comment(cells[0]) {
                visit(offset, &cells).map_err(|error| self.at(offset, error))?;
            }
        }
        Ok(())
    }

    fn at(&self, offset: usize, error: Error) -> Error {
        error.within(format!("line {}", text::line_at(self.text, offset)))
    }
}

impl Title {
    /// `None` if the line is a row of numbers.
    fn of(offset: usize, cells: &[&str]) -> Result<Option<Self>> {
        if matches!(cells, [x, y, _] if x.eq_ignore_ascii_case("x") && y.eq_ignore_ascii_case("y")) {
            return Err(Error::invalid(
                "this is a list of x, y, z points; a map is a table with a cell for each height",
            ));
        }
        let (is_indented, ends_empty) = (cells[0].is_empty(), cells[cells.len() - 1].is_empty());
        let title =
            Self { offset, cells: cells.len(), is_indented, ends_empty, is_numeric: false, doubt: None };
        let Some(word) = cells.iter().find(|cell| !notation::is_cell(cell)) else {
            let counts = cells[1..].iter().enumerate().all(|(index, cell)| cell.parse() == Ok(index));
            return Ok((is_indented && counts).then_some(Self { is_numeric: true, ..title }));
        };
        let is_number = |cell: &str| !cell.is_empty() && notation::is_cell(cell);
        let numbers = cells.iter().filter(|cell| is_number(cell)).count();
        let words = cells.iter().filter(|cell| !cell.is_empty()).count() - numbers;
        let is_doubtful = numbers > words || (numbers == words && is_number(cells[0]));
        let doubt = is_doubtful.then(|| format!("{} is not a number", names::quoted(word)));
        Ok(Some(Self { doubt, ..title }))
    }
}

fn unquoted(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}

/// Excel's `#N/A` and `#DIV/0!` are cells, not comments.
fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    let first = line.split([',', ';', '\t']).next().unwrap_or_default();
    line.starts_with('#') && !text::is_void(first) && !(first.ends_with(['!', '?']) && !first.contains(' '))
}
