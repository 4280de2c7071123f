//! Textures and buffers. Each holds its own lease on the memory budget.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::{COUNTS, Gpu};
use crate::base::budget::Lease;
use crate::base::{Error, Grid, Result};

/// A 2D texture. Clones share it.
#[derive(Clone)]
pub struct Texture {
    size: [u32; 2],
    format: TextureFormat,
    /// `None` if it could not be made, after which its recorder records nothing.
    raw: Option<(wgpu::Texture, wgpu::TextureView)>,
    pub(super) allocation: Allocation,
}

/// Clones share it.
#[derive(Clone)]
pub struct Buffer {
    size: u64,
    /// `None` if it could not be made, after which its recorder records nothing.
    raw: Option<wgpu::Buffer>,
    pub(super) allocation: Allocation,
}

/// What the clones of a texture or buffer share: a number that is unique in this process, and the lease.
#[derive(Clone, Default)]
pub(super) struct Allocation(Arc<(u64, Lease)>);

/// Tells whether a texture or buffer is still there, without keeping it.
pub(super) struct Watch(Weak<(u64, Lease)>);

impl Allocation {
    fn new(lease: Lease) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        COUNTS.allocations.fetch_add(1, Relaxed);
        Self(Arc::new((NEXT_ID.fetch_add(1, Relaxed), lease)))
    }

    pub fn id(&self) -> u64 {
        self.0.0
    }

    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub fn watch(&self) -> Watch {
        Watch(Arc::downgrade(&self.0))
    }
}

impl Watch {
    pub fn is_gone(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl Texture {
    /// The memory that one takes.
    pub fn bytes(size: [u32; 2], format: TextureFormat) -> u64 {
        Grid::cells(size) as u64 * u64::from(texel_bytes(format))
    }

    /// How many mip levels one of this size can have.
    pub fn levels([width, height]: [u32; 2]) -> u32 {
        1 + width.max(height).ilog2()
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn format(&self) -> TextureFormat {
        self.format
    }

    pub(super) fn new(
        gpu: &Gpu,
        label: &str,
        size: [u32; 2],
        levels: u32,
        format: TextureFormat,
        usage: TextureUsages,
        lease: Lease,
    ) -> Result<Self> {
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: extent(size),
            mip_level_count: levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let raw = gpu.guarded(&format!("a {}×{} texture", size[0], size[1]), |device| {
            let texture = device.create_texture(&descriptor);
            let view = texture.create_view(&Default::default());
            (texture, view)
        })?;
        Ok(Self { size, format, raw: Some(raw), allocation: Allocation::new(lease) })
    }

    pub(super) fn missing(size: [u32; 2], format: TextureFormat) -> Self {
        Self { size, format, raw: None, allocation: Allocation::default() }
    }

    pub(super) fn view(&self) -> Result<&wgpu::TextureView> {
        Ok(&self.raw.as_ref().ok_or_else(missing)?.1)
    }

    /// The texture from a texel on, for a copy.
    pub(super) fn at(&self, [x, y]: [u32; 2]) -> Result<wgpu::TexelCopyTextureInfo<'_>> {
        let whole = self.raw.as_ref().ok_or_else(missing)?.0.as_image_copy();
        Ok(wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..whole })
    }

    /// The bytes in a row of `width` texels, and those from one such row to the next in a buffer.
    pub(super) fn row_bytes(&self, width: u32) -> (usize, usize) {
        let bytes = width * texel_bytes(self.format);
        (bytes as usize, bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT) as usize)
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.allocation.id() == other.allocation.id()
    }
}

impl Buffer {
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Zeroed, and as large as its lease. One for uploads starts mapped.
    pub(super) fn new(gpu: &Gpu, label: &str, usage: BufferUsages, lease: Lease) -> Result<Self> {
        let (size, mapped_at_creation) = (lease.bytes(), usage.contains(BufferUsages::MAP_WRITE));
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation };
        let raw =
            gpu.guarded(&format!("a buffer of {size} bytes"), |device| device.create_buffer(&descriptor))?;
        Ok(Self { size, raw: Some(raw), allocation: Allocation::new(lease) })
    }

    pub(super) fn missing(size: u64) -> Self {
        Self { size, raw: None, allocation: Allocation::default() }
    }

    pub(super) fn raw(&self) -> Result<&wgpu::Buffer> {
        self.raw.as_ref().ok_or_else(missing)
    }

    /// The buffer as rows that are `stride` bytes apart, for a copy to or from a texture.
    pub(super) fn rows(&self, offset: u64, stride: usize) -> Result<wgpu::TexelCopyBufferInfo<'_>> {
        let layout =
            wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(stride as u32), rows_per_image: None };
        Ok(wgpu::TexelCopyBufferInfo { buffer: self.raw()?, layout })
    }
}

pub(super) fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

fn texel_bytes(format: TextureFormat) -> u32 {
    format.block_copy_size(None).unwrap_or(4)
}

fn missing() -> Error {
    Error::unavailable("the graphics device could not hold all of the scene")
}
