//! NumPy's `.npy`: any real number type and layout in, little-endian `f32` out.

use std::io::{self, Read, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::binary::{Kind, Number};
use super::import::{check_size, cut_off, damaged, scratch};
use super::options::Endian;
use super::{Format, Imported};
use crate::base::{Error, Grid, Result, names};

/// Writes every bit of every value, NaN payloads included.
pub fn write(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    let [columns, rows] = grid.size;
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    // Version 1.0, and a header of 118 bytes, which starts the data at byte 128.
    out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
    out.write_all(format!("{header:117}\n").as_bytes())?;
    let mut bytes = Vec::new();
    grid.values.chunks(1 << 14).try_for_each(|values| {
        bytes.clear();
        bytes.extend(values.iter().map(|value| value.to_le_bytes()));
        out.write_all(bytes.as_flattened())
    })
}

/// Reads what [`write`] wrote, bit for bit, from a stream of `byte_length` bytes. The caller has
/// leased that much; no other limit applies.
pub fn read_exact(input: &mut dyn Read, byte_length: u64) -> Result<Grid> {
    let (header, header_length) = read_header(input)?;
    let size = match (header.shape(), header.order(), header.dtype().descr().as_str()) {
        (&[rows, columns], Order::C, "'<f4'") => u32::try_from(columns).ok().zip(u32::try_from(rows).ok()),
        _ => None,
    };
    let size =
        size.ok_or_else(|| Error::invalid("the array must be 2D little-endian float32, in C order"))?.into();
    if byte_length.checked_sub(header_length) != (Grid::cells(size) as u64).checked_mul(4)
        || byte_length < header_length
    {
        return Err(damaged(
            Format::Npy,
            format!("{byte_length} bytes do not match its shape {:?}", header.shape()),
        ));
    }
    let mut grid = Grid::filled(size, 0.0);
    input
        .read_exact(bytemuck::cast_slice_mut(&mut grid.values))
        .map_err(|error| damaged(Format::Npy, error))?;
    bytemuck::cast_slice_mut(&mut grid.values).iter_mut().for_each(|bits| *bits = u32::from_le(*bits));
    // A zip verifies its checksum only on reaching the end.
    match input.read(&mut [0]) {
        Ok(0) => Ok(grid),
        Ok(_) => Err(damaged(Format::Npy, "it is longer than it states")),
        Err(error) => Err(damaged(Format::Npy, error)),
    }
}

pub(super) fn to_bytes(grid: &Grid) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128 + 4 * grid.values.len());
    write(grid, &mut bytes).expect("memory takes any write");
    bytes
}

pub(super) fn read(mut bytes: &[u8]) -> Result<Imported> {
    let (header, _) = read_header(&mut bytes)?;
    let number = number_type(&header.dtype()).ok_or_else(|| {
        let dtype = names::quoted(&header.dtype().descr());
        Error::invalid(format!(
            "the dtype is {dtype}; a map holds floats of up to 64 bits, integers or booleans"
        ))
    })?;
    // One band, as rasterio and image libraries give it, is a map too.
    let (&[rows, columns] | &[1, rows, columns] | &[rows, columns, 1]) = header.shape() else {
        let shape = header.shape();
        return Err(Error::invalid(format!("the array's shape is {shape:?}; a map is 2D: rows and columns")));
    };
    let cells = Grid::cells(check_size([columns, rows])?);
    if bytes.len() < cells * number.bytes {
        return Err(cut_off(format!("it has {} of its {cells} values", bytes.len() / number.bytes)));
    }
    let mut imported = Imported::blank([columns, rows])?;
    number.fill(bytes, &mut imported.grid.values, |value| value as f32);
    if header.order() == Order::Fortran {
        let _copy = scratch(imported.lease.bytes())?;
        let Grid { size, values } = &imported.grid;
        imported.grid =
            Grid::from_fn(*size, |column, row| values[column as usize * rows as usize + row as usize]);
    }
    Ok(imported)
}

/// The header, and how many bytes it took.
fn read_header(input: &mut dyn Read) -> Result<(NpyHeader, u64)> {
    /// NumPy's own limit.
    const LONGEST: u32 = 10_000;
    /// A plain array's header has two; the parser's time and stack grow quickly with nesting.
    const MOST_BRACKETS: usize = 6;
    let mut bytes = vec![0; 12];
    input.read_exact(&mut bytes).map_err(|error| damaged(Format::Npy, error))?;
    let (start, length) = match bytes.strip_prefix(b"\x93NUMPY") {
        Some(&[1, _, a, b, ..]) => (10, u16::from_le_bytes([a, b]).into()),
        Some(&[_, _, a, b, c, d]) => (12, u32::from_le_bytes([a, b, c, d])),
        _ if bytes.starts_with(b"PK") => {
            return Err(Error::unreadable("this is an .npz archive; use `numpy.save`"));
        }
        _ => return Err(damaged(Format::Npy, "it lacks NumPy's signature")),
    };
    if !(2..=LONGEST).contains(&length) {
        return Err(damaged(Format::Npy, format!("its header claims {length} bytes")));
    }
    bytes.resize(start + length as usize, 0);
    input.read_exact(&mut bytes[12..]).map_err(|_| cut_off("it ends in its header"))?;
    if bytes[start..].iter().filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS {
        return Err(Error::invalid("the dtype is structured; a map holds plain numbers"));
    }
    // NumPy also takes `=` for the writer's own byte order, and the `3L` of Python 2.
    for index in start + 1..bytes.len() {
        match bytes[index - 1..=index] {
            [b'\'' | b'"', b'='] => bytes[index] = b'<',
            [b'0'..=b'9', b'L'] => bytes[index] = b' ',
            _ => {}
        }
    }
    let header = NpyHeader::from_reader(&bytes[..]).map_err(|error| damaged(Format::Npy, error))?;
    Ok((header, bytes.len() as u64))
}

fn number_type(dtype: &DType) -> Option<Number> {
    let DType::Plain(plain) = dtype else { return None };
    let kind = match plain.type_char() {
        TypeChar::Uint | TypeChar::Bool => Kind::Unsigned,
        TypeChar::Int => Kind::Signed,
        TypeChar::Float => Kind::Float,
        _ => return None,
    };
    let endian = if plain.endianness() == Endianness::Big { Endian::Big } else { Endian::Little };
    Number::new(kind, plain.num_bytes()?, endian)
}
