//! The staging belt: mapped buffers that carry uploads to the device, and come back to be filled again.
//! wgpu has one too, but its buffers could be neither leased nor counted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Acquire, Ordering::Release};
use std::time::{Duration, Instant};

use super::{Buffer, Gpu};
use crate::base::{Error, Result};

const SMALLEST_CHUNK: u64 = 256 << 10;
/// Direct3D wants this much for a copy to a texture; everything else wants less.
const ALIGNMENT: u64 = 512;

#[derive(Default)]
pub struct Belt {
    chunks: Vec<Chunk>,
}

struct Chunk {
    buffer: Buffer,
    /// Bytes that the next submission reads.
    filled: u64,
    is_mapped: Arc<AtomicBool>,
    used: Instant,
}

/// Room for one upload.
pub struct Staged {
    pub buffer: Buffer,
    pub offset: u64,
    pub bytes: wgpu::BufferViewMut,
}

impl Belt {
    /// `allocate` makes a mapped buffer of the size that it is given, if none has room.
    pub fn stage(
        &mut self,
        gpu: &Gpu,
        bytes: u64,
        allocate: impl FnOnce(u64) -> Result<Buffer>,
    ) -> Result<Staged> {
        let with_room = |chunks: &[Chunk]| {
            let has_room =
                |chunk: &Chunk| chunk.is_mapped.load(Acquire) && chunk.filled + bytes <= chunk.buffer.size();
            (0..chunks.len())
                .filter(|&index| has_room(&chunks[index]))
                .min_by_key(|&index| (chunks[index].filled == 0, chunks[index].buffer.size()))
        };
        let found = with_room(&self.chunks).or_else(|| {
            gpu.poll(wgpu::PollType::Poll);
            with_room(&self.chunks)
        });
        let index = found.unwrap_or(self.chunks.len());
        if found.is_none() {
            let buffer = allocate(bytes.max(SMALLEST_CHUNK).next_power_of_two())?;
            self.chunks.push(Chunk {
                buffer,
                filled: 0,
                is_mapped: Arc::new(true.into()),
                used: Instant::now(),
            });
        }
        let chunk = &mut self.chunks[index];
        let (buffer, offset) = (chunk.buffer.clone(), chunk.filled);
        (chunk.filled, chunk.used) = ((offset + bytes).next_multiple_of(ALIGNMENT), Instant::now());
        let bytes = buffer.raw()?.get_mapped_range_mut(offset..offset + bytes);
        let bytes = bytes
            .map_err(|error| Error::unavailable(format!("cannot write to the graphics device: {error}")))?;
        Ok(Staged { buffer, offset, bytes })
    }

    /// The bytes that wait for the next submission.
    pub fn filled(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.filled).sum()
    }

    /// Hands what was filled to the device, and has it mapped again once `encoder`'s submission is done.
    pub fn send(&mut self, gpu: &Gpu, encoder: &wgpu::CommandEncoder) -> Result<()> {
        for chunk in self.chunks.iter_mut().filter(|chunk| chunk.filled > 0) {
            let (raw, is_mapped) = (chunk.buffer.raw()?, chunk.is_mapped.clone());
            gpu.guarded("an upload", |_| raw.unmap())?;
            is_mapped.store(false, Release);
            chunk.filled = 0;
            encoder.map_buffer_on_submit(raw, wgpu::MapMode::Write, .., move |mapped| {
                is_mapped.store(mapped.is_ok(), Release);
            });
        }
        Ok(())
    }

    /// Lets go of the chunks that have not been used for `idle`.
    pub fn retire(&mut self, idle: Duration) {
        self.chunks.retain(|chunk| chunk.filled > 0 || chunk.used.elapsed() < idle);
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }
}
