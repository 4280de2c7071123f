//! Textures and buffers that are used again once nobody holds them.
//!
//! Commands run in the order of their recording, so one can be handed out again while earlier
//! commands that use it are still to run.

use std::time::{Duration, Instant};

use wgpu::{BufferUsages, TextureFormat};

use super::resources::Allocation;
use super::{Buffer, Texture};

/// What has not been used for this long is let go.
pub const KEEP_SPARES: Duration = Duration::from_secs(3);
/// When another size is needed under the same label, what this many batches have not used is let go.
const BATCHES_OF_GRACE: u64 = 2;

#[derive(Default)]
pub struct Pool {
    entries: Vec<Entry>,
    batch: u64,
}

#[derive(Clone)]
pub enum Resource {
    Texture(Texture),
    Buffer(Buffer, BufferUsages),
}

struct Entry {
    resource: Resource,
    label: &'static str,
    /// When it was last seen in use, and in which batch.
    used: (Instant, u64),
}

impl Resource {
    fn allocation(&self) -> &Allocation {
        match self {
            Self::Texture(texture) => &texture.allocation,
            Self::Buffer(buffer, _) => &buffer.allocation,
        }
    }
}

impl Entry {
    fn is_spare(&self) -> bool {
        !self.resource.allocation().is_shared()
    }
}

impl Pool {
    pub fn texture(&mut self, label: &'static str, size: [u32; 2], format: TextureFormat) -> Option<Texture> {
        self.take(label, |resource| match resource {
            Resource::Texture(texture) if (texture.size(), texture.format()) == (size, format) => {
                Some(texture.clone())
            }
            _ => None,
        })
    }

    pub fn buffer(&mut self, label: &'static str, bytes: u64, usage: BufferUsages) -> Option<Buffer> {
        self.take(label, |resource| match resource {
            Resource::Buffer(buffer, own) if *own == usage && buffer.size() == bytes => Some(buffer.clone()),
            _ => None,
        })
    }

    pub fn add(&mut self, label: &'static str, resource: Resource) {
        self.entries.push(Entry { resource, label, used: (Instant::now(), self.batch) });
    }

    /// Ends a batch, and lets go of what has been spare for `idle`.
    pub fn retire(&mut self, idle: Duration) {
        let now = (Instant::now(), self.batch);
        self.entries.iter_mut().filter(|entry| !entry.is_spare()).for_each(|entry| entry.used = now);
        self.entries.retain(|entry| !entry.is_spare() || now.0 - entry.used.0 < idle);
        self.batch += 1;
    }

    pub fn has_spares(&self) -> bool {
        self.entries.iter().any(Entry::is_spare)
    }

    fn take<T>(&mut self, label: &'static str, fitting: impl Fn(&Resource) -> Option<T>) -> Option<T> {
        let batch = self.batch;
        let found = self.entries.iter_mut().filter(|entry| entry.is_spare()).find_map(|entry| {
            let resource = fitting(&entry.resource)?;
            (entry.label, entry.used) = (label, (Instant::now(), batch));
            Some(resource)
        });
        if found.is_none() {
            // A size that changes in every frame, as under a zoom, must not pile up.
            let is_outgrown = |entry: &Entry| entry.label == label && entry.used.1 + BATCHES_OF_GRACE < batch;
            self.entries.retain(|entry| !(entry.is_spare() && is_outgrown(entry)));
        }
        found
    }
}
