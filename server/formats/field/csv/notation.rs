//! Numbers as people write them: with a decimal point or comma, and marks between thousands.

use crate::base::{Error, Result, names};
use crate::formats::field::options::{Decimal, import_option};
use crate::formats::field::text;

/// What never stands for a decimal mark between groups of digits.
/// The last is what remains of a no-break space or an apostrophe in a file that is not UTF-8.
const SPACERS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', char::REPLACEMENT_CHARACTER];

/// No land is higher than this many thousand feet.
const MOST_THOUSANDS: u8 = 29;

/// The decimal mark of one table, learnt from its cells.
#[derive(Default)]
pub struct Notation {
    /// The mark in the first cell that can be read in only one way.
    decimal: Option<char>,
    /// Semicolons are used so that commas are free to be decimal marks.
    favours_comma: bool,
    has_comma: bool,
    /// Commas between cells leave the point as the decimal mark, and so do the blanks that programs write.
    may_group: bool,
    /// A cell such as `1.012`, as long as every cell with a mark could be a height in thousands.
    in_thousands: Option<String>,
    is_too_high_for_thousands: bool,
    /// Whether a cell such as `998` shows what size the others are likely to have.
    has_hundreds: bool,
}

impl Notation {
    pub fn new(separator: u8, stated: Option<Decimal>) -> Self {
        let decimal = stated.map(|decimal| if decimal == Decimal::Comma { ',' } else { '.' });
        Self {
            decimal,
            favours_comma: separator == b';',
            may_group: !b", ".contains(&separator),
            ..Self::default()
        }
    }

    pub fn observe(&mut self, cell: &str) {
        match cell.split_once(['.', ',']) {
            _ if self.decimal.is_some() => {}
            None => {
                self.has_hundreds |= cell.trim_start_matches('-').len() == 3 && cell.parse::<i16>().is_ok()
            }
            Some((whole, _)) => {
                self.has_comma |= cell.contains(',');
                self.is_too_high_for_thousands |=
                    whole.parse::<i8>().map_or(true, |whole| whole.unsigned_abs() > MOST_THOUSANDS);
                self.in_thousands.get_or_insert_with(|| cell.into());
                self.decimal = match (parse(cell, '.'), parse(cell, ',')) {
                    (Some(_), None) => Some('.'),
                    (None, Some(_)) => Some(','),
                    _ => None,
                };
            }
        }
    }

    /// Refuses a table whose marks, now that all were seen, may well be those between thousands.
    pub fn settle(&self) -> Result<()> {
        let is_open = self.decimal.is_none() && self.may_group && !self.is_too_high_for_thousands;
        match &self.in_thousands {
            Some(cell) if is_open && (self.has_hundreds || (self.favours_comma && !self.has_comma)) => {
                Err(Error::unreadable(format!("{} {}", names::quoted(cell), ambiguous())))
            }
            _ => Ok(()),
        }
    }

    /// The value of a cell; NaN if it is empty or says that there is none.
    pub fn parse(&self, cell: &str) -> Result<f64> {
        let refuse = |why: &str| Err(Error::unreadable(format!("{} {why}", names::quoted(cell))));
        let decimal = match self.decimal {
            Some(decimal) => decimal,
            None if self.has_comma && self.favours_comma => ',',
            None if cell.contains(',') && is_cell(cell) => return refuse(&ambiguous()),
            None => '.',
        };
        match parse(cell, decimal) {
            Some(value) => Ok(value),
            None if is_cell(cell) => {
                refuse(&format!("does not fit the other cells, whose decimal mark is `{decimal}`"))
            }
            None => refuse("is not a number"),
        }
    }
}

fn ambiguous() -> String {
    format!(
        "is ambiguous: its mark may be for decimals or for thousands; set {} to point or comma",
        import_option("decimal")
    )
}

/// Whether this is a number, or no data, in any notation.
pub fn is_cell(cell: &str) -> bool {
    parse(cell, '.').or_else(|| parse(cell, ',')).is_some()
}

fn parse(cell: &str, decimal: char) -> Option<f64> {
    if let ('.', Ok(value)) = (decimal, cell.parse()) {
        return Some(value);
    }
    if cell.is_empty() || text::is_void(cell) {
        return Some(f64::NAN);
    }
    let cell = cell.replace('−', "-");
    let (whole, fraction) =
        cell.split_once(decimal).map_or((&*cell, None), |(whole, rest)| (whole, Some(rest)));
    let is_spacer = |mark: char| SPACERS.contains(&mark) || mark == '.' || mark == ',';
    if let Some((first, rest)) = whole.trim_start_matches(['-', '+']).split_once(is_spacer) {
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !leads || !rest.split(is_spacer).all(|group| group.len() == 3 && is_digits(group)) {
            return None;
        }
    }
    let mut plain = whole.replace(is_spacer, "");
    plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    plain.parse().ok()
}
