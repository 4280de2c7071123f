//! Records one owner's work for the device, and submits it in short pieces.
//!
//! Recording reports no errors. The first failure is kept, nothing is recorded after it, and
//! [`Recorder::check`] and [`Recorder::flush`] give it. So solvers and layers need no error paths
//! of their own, and whoever lets a result out checks first.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::belt::Belt;
use super::bindings::{Bindings, RING_BYTES};
use super::pool::{KEEP_SPARES, Pool, Resource};
use super::program::Program;
use super::readback::Mapping;
use super::{Binds, Buffer, Gpu, Texture};
use crate::base::budget::{self, Account, Lease};
use crate::base::{Error, Result};

/// Recording costs memory and time too, however small each command is.
const COMMANDS_PER_SUBMISSION: u32 = 512;
/// Uploads that are staged for one submission.
const UPLOAD_BYTES: u64 = 8 << 20;
/// Work whose result nobody asks for is sent this seldom. A submission costs more than a light tick.
const LONGEST_DELAY: Duration = Duration::from_millis(100);
const SMALLEST_BUFFER: u64 = 4 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// It computes. A tick cannot be refused, so the budget is asked only for copies of its state.
    Scene,
    /// It draws, and the budget may refuse it anything.
    Painter,
}

impl Owner {
    /// What a refusal by the budget says needs the memory.
    pub fn need(self) -> &'static str {
        match self {
            Self::Scene => "the scene with a copy of its state",
            Self::Painter => "the scene with a frame of that size",
        }
    }
}

pub struct Recorder {
    pub gpu: &'static Gpu,
    pub(super) owner: Owner,
    account: Account,
    pool: RefCell<Pool>,
    recording: RefCell<Recording>,
    failure: OnceCell<Error>,
    flushed: Cell<Instant>,
    /// A target, and the left, top, right and bottom outside which nothing is drawn on it.
    pub(super) clip: RefCell<Option<(Texture, [u32; 4])>>,
}

/// What goes into the next submission, and what serves one submission after another.
#[derive(Default)]
pub(super) struct Recording {
    /// Dispatches in a row share one pass. It locks the encoder, so it is dropped first.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: Option<wgpu::CommandEncoder>,
    /// Commands, and the cells that they update.
    load: (u32, u64),
    pub mappings: Vec<Arc<Mapping>>,
    pub belt: Belt,
    bindings: Option<Bindings>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl Recorder {
    pub fn new(gpu: &'static Gpu, owner: Owner, account: Account) -> Self {
        let (pool, recording, failure, clip) = Default::default();
        Self { gpu, owner, account, pool, recording, failure, clip, flushed: Instant::now().into() }
    }

    /// A texture from the pool, which holds whatever was left in it. A scene's can be written by
    /// kernels, and a painter's drawn on.
    pub fn texture(&self, label: &'static str, size: [u32; 2], format: TextureFormat) -> Texture {
        let texture = self.pooled_texture(label, size, format, self.owner == Owner::Painter);
        self.or_fail(texture).unwrap_or_else(|| Texture::missing(size, format))
    }

    /// Like [`Recorder::texture`], for something that its owner can do without.
    pub fn optional_texture(
        &self,
        label: &'static str,
        size: [u32; 2],
        format: TextureFormat,
    ) -> Result<Texture> {
        self.pooled_texture(label, size, format, true)
    }

    /// A texture that outlives this recorder, and so is neither in its pool nor on its account.
    pub fn lasting_texture(&self, label: &'static str, size: [u32; 2], format: TextureFormat) -> Texture {
        let lease = budget::reserve(Texture::bytes(size, format), label);
        let texture =
            lease.and_then(|lease| Texture::new(self.gpu, label, size, 1, format, self.usage(format), lease));
        self.or_fail(texture).unwrap_or_else(|| Texture::missing(size, format))
    }

    /// A new texture with all its mip levels, which only copies can fill.
    pub fn texture_with_levels(&self, label: &'static str, size: [u32; 2], format: TextureFormat) -> Texture {
        let (levels, usage) =
            (Texture::levels(size), TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        let bytes = (0..levels).map(|level| Texture::bytes(size.map(|side| (side >> level).max(1)), format));
        let lease = self.lease(bytes.sum(), true);
        let texture =
            lease.and_then(|lease| Texture::new(self.gpu, label, size, levels, format, usage, lease));
        self.or_fail(texture).unwrap_or_else(|| Texture::missing(size, format))
    }

    /// A new, zeroed buffer of exactly this size.
    pub fn zeroed_buffer(&self, label: &'static str, bytes: u64, usage: BufferUsages) -> Buffer {
        let buffer = self.new_buffer(label, bytes, usage);
        self.or_fail(buffer).unwrap_or_else(|| Buffer::missing(bytes))
    }

    /// A buffer from the pool of at least this size, which holds whatever was left in it.
    pub fn buffer(&self, label: &'static str, bytes: u64, usage: BufferUsages) -> Buffer {
        self.exact_buffer(label, with_room_to_grow(bytes), usage)
    }

    /// Like [`Recorder::buffer`], for a size that does not vary from one use to the next.
    pub fn exact_buffer(&self, label: &'static str, bytes: u64, usage: BufferUsages) -> Buffer {
        self.or_fail(self.pooled_buffer(label, bytes, usage)).unwrap_or_else(|| Buffer::missing(bytes))
    }

    /// Like [`Recorder::buffer`], for storage, but a refusal does not fail the recorder.
    pub fn optional_buffer(&self, label: &'static str, bytes: u64, usage: BufferUsages) -> Result<Buffer> {
        self.pooled_buffer(label, with_room_to_grow(bytes), usage | BufferUsages::STORAGE)
    }

    /// A lease for what a painter keeps in main memory. A refusal is the recorder's failure.
    pub fn main_memory(&self, bytes: u64) -> Option<Lease> {
        self.or_fail(self.lease(bytes, true))
    }

    /// The first failure, if there has been one.
    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn fail(&self, error: Error) {
        self.failure.set(error).ok();
    }

    /// Ends a batch: sends what has been recorded to the device, without waiting for it to run.
    pub fn flush(&self) -> Result<()> {
        self.submit();
        self.retire(KEEP_SPARES);
        self.flushed.set(Instant::now());
        self.check()
    }

    /// Sends what has been recorded so far, for work that is heavier than its size says.
    pub fn submit(&self) {
        if self.failure.get().is_none() {
            let submitted = self.send(&mut self.recording.borrow_mut());
            self.or_fail(submitted);
        }
    }

    /// Flushes if work has waited long enough, or spares have, and says when to ask again.
    pub fn flush_when_due(&self) -> Result<Option<Instant>> {
        if self.flush_due().is_some_and(|due| due <= Instant::now()) {
            self.flush()?;
        }
        self.check().map(|()| self.flush_due())
    }

    /// Frees at once all that is only kept for reuse.
    pub fn release_spares(&self) {
        self.submit();
        self.retire(Duration::ZERO);
    }

    /// Adds a command that updates about `cells` cells, and submits if that makes enough.
    pub(super) fn record(&self, cells: u64, command: impl FnOnce(&mut Recording) -> Result<()>) {
        if self.failure.get().is_some() {
            return;
        }
        let recording = &mut *self.recording.borrow_mut();
        let recorded = command(recording).and_then(|()| {
            recording.load = (recording.load.0 + 1, recording.load.1 + cells);
            let uniforms = recording.bindings.as_ref().map_or(0, |bindings| bindings.uniforms.len() as u64);
            let is_full = recording.load.0 >= COMMANDS_PER_SUBMISSION
                || recording.load.1 >= self.gpu.cells_per_submission()
                || uniforms >= RING_BYTES / 2
                || recording.belt.filled() >= UPLOAD_BYTES;
            if is_full { self.send(recording) } else { Ok(()) }
        });
        self.or_fail(recorded);
    }

    pub(super) fn bind(
        &self,
        recording: &mut Recording,
        program: &Program,
        binds: Binds,
    ) -> Result<(wgpu::BindGroup, Vec<u32>)> {
        let ring =
            || self.zeroed_buffer("uniforms", RING_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        recording.bindings.get_or_insert_with(|| Bindings::new(ring())).bind(self.gpu, program, binds)
    }

    pub(super) fn staging_chunk(&self, bytes: u64) -> Result<Buffer> {
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        self.new_buffer("uploads", bytes, usage)
    }

    pub(super) fn pooled_buffer(
        &self,
        label: &'static str,
        bytes: u64,
        usage: BufferUsages,
    ) -> Result<Buffer> {
        if let Some(buffer) = self.pool.borrow_mut().buffer(label, bytes, usage) {
            return Ok(buffer);
        }
        let buffer = self.new_buffer(label, bytes, usage)?;
        self.pool.borrow_mut().add(label, Resource::Buffer(buffer.clone(), usage));
        Ok(buffer)
    }

    /// Makes an error the recorder's failure.
    pub fn or_fail<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(error)).ok()
    }

    fn pooled_texture(
        &self,
        label: &'static str,
        size: [u32; 2],
        format: TextureFormat,
        is_refusable: bool,
    ) -> Result<Texture> {
        if let Some(texture) = self.pool.borrow_mut().texture(label, size, format) {
            return Ok(texture);
        }
        let lease = self.lease(Texture::bytes(size, format), is_refusable)?;
        let texture = Texture::new(self.gpu, label, size, 1, format, self.usage(format), lease)?;
        self.pool.borrow_mut().add(label, Resource::Texture(texture.clone()));
        Ok(texture)
    }

    fn new_buffer(&self, label: &str, bytes: u64, usage: BufferUsages) -> Result<Buffer> {
        Buffer::new(self.gpu, label, usage, self.lease(bytes, self.owner == Owner::Painter)?)
    }

    fn lease(&self, bytes: u64, is_refusable: bool) -> Result<Lease> {
        self.check()?;
        if is_refusable {
            self.account.lease(bytes, self.owner.need())
        } else {
            Ok(self.account.record(bytes))
        }
    }

    fn flush_due(&self) -> Option<Instant> {
        let recording = self.recording.borrow();
        let has_spares = || self.pool.borrow().has_spares() || !recording.belt.is_empty();
        let wait = if recording.encoder.is_some() {
            Some(LONGEST_DELAY)
        } else {
            has_spares().then_some(KEEP_SPARES)
        };
        Some(self.flushed.get() + wait?)
    }

    fn usage(&self, format: TextureFormat) -> TextureUsages {
        let common = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        match self.owner {
            _ if format.has_depth_aspect() => TextureUsages::RENDER_ATTACHMENT,
            // Only ever a table of values, which some adapters could neither draw on nor write.
            _ if format == TextureFormat::Rgba32Float => common,
            Owner::Scene => common | TextureUsages::STORAGE_BINDING,
            // GL may not be able to draw on it.
            Owner::Painter if format == TextureFormat::R32Float => common,
            Owner::Painter => common | TextureUsages::RENDER_ATTACHMENT,
        }
    }

    fn send(&self, recording: &mut Recording) -> Result<()> {
        (recording.pass, recording.load) = (None, (0, 0));
        let Some(encoder) = recording.encoder.take() else { return Ok(()) };
        if self.account.is_abandoned() {
            return Err(Error::not_found("the scene was deleted or replaced while it was being drawn"));
        }
        let uniforms = self.upload_uniforms(recording)?;
        recording.belt.send(self.gpu, &encoder)?;
        // Owners take turns on the device: more than this of one in flight would only make others wait.
        let most = if self.gpu.is_software() { 1 } else { 2 };
        if recording.in_flight.len() >= most
            && let Some(oldest) = recording.in_flight.pop_front()
        {
            self.gpu.wait(&oldest)?;
        }
        let submission = self.gpu.submit(uniforms.into_iter().chain([encoder]))?;
        recording.mappings.drain(..).for_each(|mapping| mapping.submitted(submission.clone()));
        recording.in_flight.push_back(submission);
        Ok(())
    }

    /// Commands that fill the ring, to run before those that read it.
    fn upload_uniforms(&self, recording: &mut Recording) -> Result<Option<wgpu::CommandEncoder>> {
        let Some(Bindings { ring, uniforms, .. }) = &mut recording.bindings else { return Ok(None) };
        if uniforms.is_empty() {
            return Ok(None);
        }
        let bytes = uniforms.len() as u64;
        let mut staged = recording.belt.stage(self.gpu, bytes, |bytes| self.staging_chunk(bytes))?;
        staged.bytes.copy_from_slice(uniforms);
        uniforms.clear();
        let mut encoder = new_encoder(self.gpu, "uniforms");
        encoder.copy_buffer_to_buffer(staged.buffer.raw()?, staged.offset, ring.raw()?, 0, bytes);
        Ok(Some(encoder))
    }

    fn retire(&self, idle: Duration) {
        let recording = &mut *self.recording.borrow_mut();
        self.pool.borrow_mut().retire(idle);
        recording.belt.retire(idle);
        recording.bindings.iter_mut().for_each(|bindings| bindings.retire(idle));
    }
}

impl Recording {
    pub fn encoder(&mut self, gpu: &Gpu) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| new_encoder(gpu, "recording"))
    }

    pub fn compute_pass(&mut self, gpu: &Gpu) -> &mut wgpu::ComputePass<'static> {
        let pass = self.pass.take();
        let pass = pass
            .unwrap_or_else(|| self.encoder(gpu).begin_compute_pass(&Default::default()).forget_lifetime());
        self.pass.insert(pass)
    }
}

/// A size of buffer that also serves a list which has grown a little.
pub(super) fn with_room_to_grow(bytes: u64) -> u64 {
    const STEP: u64 = 1 << 20;
    if bytes < STEP { bytes.max(SMALLEST_BUFFER).next_power_of_two() } else { bytes.next_multiple_of(STEP) }
}

fn new_encoder(gpu: &Gpu, label: &str) -> wgpu::CommandEncoder {
    gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
}
