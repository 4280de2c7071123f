//! Data on its way back from the device. Asking for it is apart from collecting it, which any thread may do.

use std::sync::Arc;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use wgpu::BufferUsages;

use super::recorder::with_room_to_grow;
use super::resources::extent;
use super::{Buffer, COUNTS, Gpu, Owner, Recorder, Texture};
use crate::base::{Error, Result};

/// Large textures come back in bands of about this many bytes, to stay under every adapter's buffer limit.
const BAND_BYTES: usize = 32 << 20;

/// It can be collected once the recorder that asked for it has been flushed.
pub struct Readback {
    gpu: &'static Gpu,
    bands: Vec<Band>,
    /// The bytes in a row, and from one row to the next.
    row: (usize, usize),
}

struct Band {
    mapping: Arc<Mapping>,
    arrival: mpsc::Receiver<bool>,
    has_arrived: Option<bool>,
}

/// A staging buffer, which returns to its pool unmapped.
pub(super) struct Mapping {
    gpu: &'static Gpu,
    buffer: Buffer,
    bytes: u64,
    submission: OnceLock<wgpu::SubmissionIndex>,
}

impl Recorder {
    /// Asks for a rectangle of a texture, as it is after what has been recorded so far.
    pub fn ask_texture(
        &self,
        texture: &Texture,
        [left, top]: [u32; 2],
        [width, height]: [u32; 2],
    ) -> Result<Readback> {
        let row @ (_, stride) = texture.row_bytes(width);
        let band_rows = BAND_BYTES / stride;
        let bands = (0..height).step_by(band_rows).map(|first| {
            let rows = (height - first).min(band_rows as u32);
            self.ask(rows as usize * stride, |encoder, staging| {
                let from = texture.at([left, top + first])?;
                encoder.copy_texture_to_buffer(from, staging.rows(0, stride)?, extent([width, rows]));
                Ok(())
            })
        });
        Ok(Readback { gpu: self.gpu, bands: bands.collect::<Result<_>>()?, row })
    }

    /// Asks for some bytes of a buffer, at least one word, as they are after what has been recorded so far.
    pub fn ask_buffer(&self, buffer: &Buffer, offset: usize, bytes: usize) -> Result<Readback> {
        let band = self.ask(bytes, |encoder, staging| {
            encoder.copy_buffer_to_buffer(buffer.raw()?, offset as u64, staging.raw()?, 0, bytes as u64);
            Ok(())
        })?;
        Ok(Readback { gpu: self.gpu, bands: vec![band], row: (bytes, bytes) })
    }

    /// Submits, waits here for what was asked for, and copies it to `out`. A failure is the recorder's.
    pub fn collect(&self, asked: Result<Readback>, out: &mut [u8]) {
        self.submit();
        COUNTS.waits.fetch_add((self.owner == Owner::Scene).into(), Relaxed);
        self.or_fail(self.check().and(asked).and_then(|readback| readback.collect(out)));
    }

    fn ask(
        &self,
        bytes: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &Buffer) -> Result<()>,
    ) -> Result<Band> {
        let (usage, bytes) = (BufferUsages::MAP_READ | BufferUsages::COPY_DST, bytes as u64);
        let buffer = self.pooled_buffer("readback", with_room_to_grow(bytes), usage)?;
        let mapping = Arc::new(Mapping { gpu: self.gpu, buffer, bytes, submission: OnceLock::new() });
        let (sender, arrival) = mpsc::sync_channel(1);
        self.record(0, |recording| {
            let encoder = recording.encoder(self.gpu);
            copy(encoder, &mapping.buffer)?;
            encoder.map_buffer_on_submit(
                mapping.buffer.raw()?,
                wgpu::MapMode::Read,
                ..bytes,
                move |mapped| {
                    sender.send(mapped.is_ok()).ok();
                },
            );
            recording.mappings.push(mapping.clone());
            Ok(())
        });
        self.check().map(|()| Band { mapping, arrival, has_arrived: None })
    }
}

impl Readback {
    /// Whether collecting it would not wait.
    pub fn has_arrived(&mut self) -> bool {
        self.bands.iter_mut().all(|band| {
            band.has_arrived = band.has_arrived.or_else(|| band.arrival.try_recv().ok());
            band.has_arrived.is_some()
        })
    }

    /// Waits for it, and copies it to tightly packed rows.
    pub fn collect(self, out: &mut [u8]) -> Result<()> {
        let (row_bytes, stride) = self.row;
        let mut rows = out.chunks_mut(row_bytes);
        for band in self.bands {
            let bytes = band.wait(self.gpu)?;
            for (padded, row) in bytes.chunks(stride).zip(&mut rows) {
                row.copy_from_slice(&padded[..row_bytes]);
            }
        }
        Ok(())
    }
}

impl Band {
    fn wait(&self, gpu: &Gpu) -> Result<wgpu::BufferView> {
        let unreadable = || Error::unavailable("cannot read from the graphics device");
        let submission = self.mapping.submission.get().ok_or_else(unreadable)?;
        let mut has_arrived = self.has_arrived;
        // The callback runs on whichever thread polls, so it may still be on its way after our wait.
        while has_arrived.is_none() {
            gpu.wait(submission)?;
            has_arrived = match self.arrival.recv_timeout(Duration::from_millis(2)) {
                Err(RecvTimeoutError::Timeout) => None,
                arrival => Some(arrival == Ok(true)),
            };
        }
        self.mapping.buffer.raw()?.get_mapped_range(..self.mapping.bytes).map_err(|_| unreadable())
    }
}

impl Mapping {
    pub fn submitted(&self, submission: wgpu::SubmissionIndex) {
        self.submission.set(submission).ok();
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if let (Some(_), Ok(raw)) = (self.submission.get(), self.buffer.raw()) {
            // It fails only if the mapping did, which its reader has been told.
            self.gpu.guarded("a readback", |_| raw.unmap()).ok();
        }
    }
}
