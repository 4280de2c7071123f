//! Textures and buffers, and moving their contents to and from the device.

use std::sync::mpsc;
use std::time::Duration;

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::{Commands, Gpu};
use crate::base::Grid;

/// Large textures move in bands of about this many bytes, to stay under every adapter's buffer limit.
const BAND_BYTES: u32 = 32 << 20;

/// A 2D texture. Clones share it.
#[derive(Clone, PartialEq)]
pub struct Texture {
    pub raw: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl Texture {
    pub fn size(&self) -> [u32; 2] {
        [self.raw.width(), self.raw.height()]
    }

    fn texel_bytes(&self) -> u32 {
        self.raw.format().block_copy_size(None).unwrap_or(4)
    }

    fn at(&self, [x, y]: [u32; 2]) -> wgpu::TexelCopyTextureInfo<'_> {
        wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..self.raw.as_image_copy() }
    }
}

impl Gpu {
    /// A zeroed texture. Those with 32-bit channels are for kernels to write, the rest for drawing on.
    pub fn texture(&self, size: [u32; 2], format: TextureFormat) -> Texture {
        let common = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let usage = match format {
            TextureFormat::R32Float
            | TextureFormat::R32Uint
            | TextureFormat::R32Sint
            | TextureFormat::Rgba32Float => common | TextureUsages::STORAGE_BINDING,
            _ if format.has_depth_aspect() => TextureUsages::RENDER_ATTACHMENT,
            _ => common | TextureUsages::RENDER_ATTACHMENT,
        };
        let raw = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(size),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Texture { view: raw.create_view(&Default::default()), raw }
    }

    /// An `r32float` texture that holds a grid.
    pub fn texture_of(&self, grid: &Grid) -> Texture {
        let texture = self.texture(grid.size, TextureFormat::R32Float);
        self.write(&texture, bytemuck::cast_slice(&grid.values));
        texture
    }

    /// Replaces a texture's contents with tightly packed rows, ahead of whatever is submitted next.
    pub fn write(&self, texture: &Texture, bytes: &[u8]) {
        let width = texture.raw.width();
        let row_bytes = width * texture.texel_bytes();
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        let band_rows = BAND_BYTES / row_bytes;
        for (band, top) in
            bytes.chunks((band_rows * row_bytes) as usize).zip((0..).step_by(band_rows as usize))
        {
            self.queue.write_texture(
                texture.at([0, top]),
                band,
                layout,
                extent([width, band.len() as u32 / row_bytes]),
            );
            // Staged writes pile up until something is submitted.
            self.submit(None);
        }
    }

    /// A buffer that holds `bytes`.
    pub fn buffer_of(&self, bytes: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytes,
            usage,
        })
    }

    /// A zeroed buffer.
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// The contents of an `r32float` texture.
    pub fn read_grid(&'static self, texture: &Texture) -> Grid {
        let mut grid = Grid::filled(texture.size(), 0.0);
        let bytes = bytemuck::cast_slice_mut(&mut grid.values);
        Readback::default().texture(&mut Commands::new(self), texture, [0, 0], grid.size, bytes);
        grid
    }

    /// Some cells of an `r32float` texture.
    pub fn read_cells(&'static self, texture: &Texture, cells: &[[u32; 2]]) -> Vec<f32> {
        // A copy per cell costs about as much as reading this many more.
        const CELLS_PER_COPY: usize = 4096;
        if cells.len() * CELLS_PER_COPY > Grid::cells(texture.size()) {
            let grid = self.read_grid(texture);
            return cells.iter().map(|&[column, row]| grid.at(column, row)).collect();
        }
        let stride = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize * 2;
        let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
            for (index, &cell) in cells.iter().enumerate() {
                let layout =
                    wgpu::TexelCopyBufferLayout { offset: (index * stride) as u64, ..Default::default() };
                encoder.copy_texture_to_buffer(
                    texture.at(cell),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    extent([1, 1]),
                );
            }
        };
        let values = |bytes: &[u8]| {
            bytes
                .chunks(stride)
                .take(cells.len())
                .map(|cell| bytemuck::pod_read_unaligned(&cell[..4]))
                .collect()
        };
        Readback::default().read(&mut Commands::new(self), (cells.len().max(1) * stride) as u64, copy, values)
    }
}

/// A staging buffer, to keep between reads.
#[derive(Default)]
pub struct Readback(Option<wgpu::Buffer>);

impl Readback {
    /// Submits `commands`, then copies a rectangle of a texture to tightly packed rows.
    pub fn texture(
        &mut self,
        commands: &mut Commands,
        texture: &Texture,
        origin: [u32; 2],
        size: [u32; 2],
        out: &mut [u8],
    ) {
        let row_bytes = size[0] * texture.texel_bytes();
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let band_rows = BAND_BYTES / stride;
        for (band, top) in
            out.chunks_mut((band_rows * row_bytes) as usize).zip((origin[1]..).step_by(band_rows as usize))
        {
            let rows = band.len() as u32 / row_bytes;
            let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
                let to = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_texture_to_buffer(texture.at([origin[0], top]), to, extent([size[0], rows]));
            };
            self.read(commands, (rows * stride).into(), copy, |bytes| {
                for (row, padded) in band.chunks_mut(row_bytes as usize).zip(bytes.chunks(stride as usize)) {
                    row.copy_from_slice(&padded[..row.len()]);
                }
            });
        }
    }

    /// Has `copy` fill `bytes` of the staging buffer after `commands`, waits, and shows them to `take`.
    pub fn read<R>(
        &mut self,
        commands: &mut Commands,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
        take: impl FnOnce(&[u8]) -> R,
    ) -> R {
        let gpu = commands.gpu;
        let kept = self.0.take().filter(|buffer| buffer.size() >= bytes);
        let buffer =
            kept.unwrap_or_else(|| gpu.buffer(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST));
        copy(commands.encoder(), &buffer);
        let (sender, mapped) = mpsc::sync_channel(1);
        let submission = commands.submit();
        buffer.map_async(wgpu::MapMode::Read, ..bytes, move |result| drop(sender.send(result)));
        // The callback runs on whichever thread polls, so it may still be on its way after our wait.
        loop {
            gpu.wait(submission.clone());
            match mapped.recv_timeout(Duration::from_millis(2)) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Ok(Ok(())) => break,
                failure => panic!("cannot read from the GPU: {failure:?}"),
            }
        }
        let result = take(&buffer.get_mapped_range(..bytes).expect("the buffer was just mapped"));
        buffer.unmap();
        self.0 = Some(buffer);
        result
    }
}

fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}
