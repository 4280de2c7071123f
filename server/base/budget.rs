//! The one memory budget. Whatever can be large takes a [`Lease`] before it allocates.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use bytesize::ByteSize;

use super::{Error, Result, limits};

static USED: AtomicU64 = AtomicU64::new(0);

/// A share of the budget, given back on drop.
#[derive(Debug, Default)]
pub struct Lease(u64);

/// Takes `bytes` from the budget, or refuses, saying that `what` needs them.
pub fn reserve(bytes: u64, what: &str) -> Result<Lease> {
    let mut lease = Lease::default();
    lease.resize(bytes, what)?;
    Ok(lease)
}

/// Bytes that count against the budget for as long as anyone, such as a slow client, holds them.
pub fn leased(bytes: Vec<u8>, what: &str) -> Result<Bytes> {
    Ok(reserve(bytes.len() as u64, what)?.hold(bytes))
}

pub fn used() -> u64 {
    USED.load(Relaxed)
}

pub fn available() -> u64 {
    limits().memory.saturating_sub(used())
}

impl Lease {
    pub fn bytes(&self) -> u64 {
        self.0
    }

    /// Grows or shrinks the lease. A refusal leaves it as it was.
    pub fn resize(&mut self, bytes: u64, what: &str) -> Result<()> {
        let total = limits().memory;
        let fits =
            |used: u64| (used - self.0).checked_add(bytes).filter(|&next| next <= total || bytes <= self.0);
        let Err(used) = USED.fetch_update(Relaxed, Relaxed, fits) else {
            self.0 = bytes;
            return Ok(());
        };
        let (needed, budget) = (ByteSize(bytes), ByteSize(total));
        Err(if bytes > total {
            Error::too_large(format!("{what} needs {needed}; the memory budget is {budget} (--max-memory)"))
        } else {
            let free = ByteSize(total.saturating_sub(used - self.0));
            Error::unavailable(format!(
                "{what} needs {needed}, and only {free} of the {budget} memory budget is free (--max-memory); \
                 delete a scene or try again later"
            ))
        })
    }

    /// Makes this the lease of `bytes`, for as long as they live.
    pub fn hold(mut self, bytes: Vec<u8>) -> Bytes {
        struct Held {
            bytes: Vec<u8>,
            _lease: Lease,
        }
        impl AsRef<[u8]> for Held {
            fn as_ref(&self) -> &[u8] {
                &self.bytes
            }
        }
        self.record(bytes.len() as u64);
        Bytes::from_owner(Held { bytes, _lease: self })
    }

    /// Sets the size without asking, for memory that is already in use.
    pub fn record(&mut self, bytes: u64) {
        USED.fetch_add(bytes.wrapping_sub(self.0), Relaxed);
        self.0 = bytes;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.record(0);
    }
}
