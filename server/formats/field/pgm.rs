//! Netpbm's grey pictures: binary or text in, binary with 16 bits out.

use super::binary::{self, Kind, Number};
use super::import::{check_size, cut_off, damaged};
use super::levels::Stretch;
use super::options::Endian;
use super::{Format, ImportOptions, Imported};
use crate::base::{Grid, Result};

pub fn read(bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    let [b'P', kind @ (b'2' | b'5'), rest @ ..] = bytes else {
        return Err(damaged(Format::Pgm, "it does not start with P2 or P5"));
    };
    let mut rest = rest;
    let (columns, rows, white) = (number(&mut rest)?, number(&mut rest)?, number(&mut rest)?);
    let cells = Grid::cells(check_size([columns, rows])?);
    if !(1..=65535).contains(&white) {
        return Err(damaged(Format::Pgm, format!("its white is {white}")));
    }
    let width = if white > 255 && *kind == b'5' { 2 } else { 1 };
    if rest.len() <= cells * width {
        return Err(cut_off(format!("it is too short for {cells} values")));
    }
    let stretch = Stretch::new(options.stretch(Format::Pgm).unwrap_or([0.0, 1.0]), false);
    let value = |level: f64| stretch.value(level / white as f64) as f32;
    let mut imported = Imported::blank([columns, rows])?;
    match Number::new(Kind::Unsigned, width, Endian::Big).filter(|_| *kind == b'5') {
        // One blank ends the header, or two where it was written as text on Windows.
        Some(levels) => {
            let is_two = rest.starts_with(b"\r\n") && rest.len() == cells * width + 2;
            levels.fill(&rest[1 + usize::from(is_two)..], &mut imported.grid.values, value)
        }
        None => {
            for cell in &mut imported.grid.values {
                *cell = value(number(&mut rest)? as f64);
            }
        }
    }
    Ok(imported)
}

pub fn write(grid: &Grid, stretch: Stretch) -> Vec<u8> {
    let header = format!("P5\n{} {}\n65535\n", grid.size[0], grid.size[1]);
    [header.into_bytes(), binary::encode(&grid.values, |value| stretch.level(value, u16::MAX).to_be_bytes())]
        .concat()
}

/// Takes the next whole number off the text, with the blanks and comments before it.
fn number(text: &mut &[u8]) -> Result<u64> {
    *text = text.trim_ascii_start();
    while text.starts_with(b"#") {
        let length = text.iter().take_while(|byte| !b"\r\n".contains(byte)).count();
        *text = text[length..].trim_ascii_start();
    }
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *text = rest;
    let parsed = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    parsed.ok_or_else(|| damaged(Format::Pgm, "a number is missing"))
}
