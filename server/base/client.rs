//! Who sent something.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Serialize;

/// Numbers a connection, a sensor or a tracker's cursor. Scripts see it as `scene.client`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub struct ClientId(pub u64);

impl ClientId {
    pub fn unused() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}
