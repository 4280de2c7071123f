//! Records uploads, and copies within the device.

use bytemuck::NoUninit;
use wgpu::{BufferUsages, WriteOnly};

use super::resources::extent;
use super::{Buffer, Recorder, Texture};
use crate::base::Grid;

/// A large upload goes in bands of at most this many bytes, so that little is staged at once.
const BAND_BYTES: usize = 2 << 20;

impl Recorder {
    /// A buffer from the pool that starts with `items`.
    pub fn list<T: NoUninit>(&self, label: &'static str, items: &[T], usage: BufferUsages) -> Buffer {
        let buffer = self.buffer(label, size_of_val(items) as u64, usage | BufferUsages::COPY_DST);
        self.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    pub fn write_buffer(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) {
        for (band, offset) in bytes.chunks(BAND_BYTES).zip((offset..).step_by(BAND_BYTES)) {
            self.record(0, |recording| {
                let length = band.len() as u64;
                let mut staged = recording.belt.stage(self.gpu, length, |bytes| self.staging_chunk(bytes))?;
                staged.bytes.copy_from_slice(band);
                let (from, to) = (staged.buffer.raw()?, buffer.raw()?);
                recording.encoder(self.gpu).copy_buffer_to_buffer(from, staged.offset, to, offset, length);
                Ok(())
            });
        }
    }

    /// Replaces the first rows of a texture with tightly packed ones.
    pub fn write_texture(&self, texture: &Texture, bytes: &[u8]) {
        self.write_texture_from(texture, 0, bytes);
    }

    /// Like [`Recorder::write_texture`], from the row `first` on.
    pub fn write_texture_from(&self, texture: &Texture, first: u32, bytes: &[u8]) {
        let (row_bytes, _) = texture.row_bytes(texture.size()[0]);
        self.write_rows(texture, first, bytes.len() / row_bytes, |row, mut out| {
            out.copy_from_slice(&bytes[row * row_bytes..][..row_bytes]);
        });
    }

    /// Replaces so many `rows` of a texture, from the `first` on, with what `fill(row, bytes)` writes.
    pub fn write_rows(
        &self,
        texture: &Texture,
        first: u32,
        rows: usize,
        mut fill: impl FnMut(usize, WriteOnly<[u8]>),
    ) {
        let width = texture.size()[0];
        let (row_bytes, stride) = texture.row_bytes(width);
        for top in (0..rows).step_by(BAND_BYTES / stride) {
            self.record(0, |recording| {
                let count = (BAND_BYTES / stride).min(rows - top);
                let length = (count * stride) as u64;
                let mut staged = recording.belt.stage(self.gpu, length, |bytes| self.staging_chunk(bytes))?;
                for row in 0..count {
                    fill(top + row, staged.bytes.slice(row * stride..row * stride + row_bytes));
                }
                let (from, to) =
                    (staged.buffer.rows(staged.offset, stride)?, texture.at([0, first + top as u32])?);
                recording.encoder(self.gpu).copy_buffer_to_texture(from, to, extent([width, count as u32]));
                Ok(())
            });
        }
    }

    /// Zeroes the first `bytes` of a buffer.
    pub fn clear_buffer(&self, buffer: &Buffer, bytes: u64) {
        self.record(0, |recording| {
            recording.encoder(self.gpu).clear_buffer(buffer.raw()?, 0, Some(bytes));
            Ok(())
        });
    }

    /// Copies a texture to one of the same size and format.
    pub fn copy(&self, from: &Texture, to: &Texture) {
        self.copy_to_level(from, to, 0);
    }

    /// Like [`Recorder::copy`], to a mip level of that size.
    pub fn copy_to_level(&self, from: &Texture, to: &Texture, mip_level: u32) {
        self.record(copy_cost(from.size()), |recording| {
            recording.encoder(self.gpu).copy_texture_to_texture(
                from.at([0, 0])?,
                wgpu::TexelCopyTextureInfo { mip_level, ..to.at([0, 0])? },
                extent(from.size()),
            );
            Ok(())
        });
    }

    /// Copies the bits of a texture to one of the same size, whose texels are as large but of another format.
    pub fn copy_bits(&self, from: &Texture, to: &Texture) {
        let (size @ [width, height], usage) = (from.size(), BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        let (_, stride) = from.row_bytes(width);
        let between = self.buffer("bits", stride as u64 * u64::from(height), usage);
        self.record(copy_cost(size), |recording| {
            recording.encoder(self.gpu).copy_texture_to_buffer(
                from.at([0, 0])?,
                between.rows(0, stride)?,
                extent(size),
            );
            Ok(())
        });
        self.copy_rows(&between, to, height);
    }

    /// Fills the first `rows` of a texture from the start of a buffer, in which each is padded to 256 bytes.
    pub fn copy_rows(&self, from: &Buffer, to: &Texture, rows: u32) {
        let size = [to.size()[0], rows];
        self.record(copy_cost(size), |recording| {
            let from = from.rows(0, to.row_bytes(size[0]).1)?;
            recording.encoder(self.gpu).copy_buffer_to_texture(from, to.at([0, 0])?, extent(size));
            Ok(())
        });
    }
}

/// A copy is much cheaper than running a shader over the same cells.
fn copy_cost(size: [u32; 2]) -> u64 {
    Grid::cells(size) as u64 / 16
}
