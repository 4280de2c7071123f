//! The one memory budget. Whatever can be large takes a [`Lease`] before it allocates.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use bytesize::ByteSize;
use parking_lot::Mutex;

use super::{Cancel, Error, Result, limits, spare};

static USED: AtomicU64 = AtomicU64::new(0);

/// A share of the budget, given back on drop.
#[derive(Debug, Default)]
pub struct Lease {
    bytes: u64,
    /// `None` if it is taken from the budget directly.
    account: Option<Account>,
}

/// The memory of one scene and its painters. What it was admitted with is set aside for its leases, and
/// what they hold beyond that is taken from the budget too. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Account(Arc<Mutex<Balance>>);

#[derive(Debug, Default)]
struct Balance {
    admitted: u64,
    held: u64,
    /// For the greater of the two.
    lease: Lease,
    closing: Cancel,
}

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

/// Whether so little is left that what is only kept for slow clients must give way.
pub fn is_tight() -> bool {
    available() < limits().memory / 6
}

/// Counts bytes that are already made, without asking, for as long as anyone holds them.
pub fn counted(bytes: impl Into<Vec<u8>>) -> Bytes {
    Lease::default().hold(bytes.into())
}

impl Account {
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Sets aside `bytes` instead of what was before, or refuses, saying that `what` needs them.
    pub fn admit(&self, bytes: u64, what: &str) -> Result<()> {
        let balance = &mut *self.0.lock();
        balance.lease.resize(bytes.max(balance.held), what)?;
        balance.admitted = bytes;
        Ok(())
    }

    /// Gives back what was set aside, for a scene that is gone. Copies of it keep their own leases.
    pub fn close(&self) {
        self.admit(0, "nothing").ok();
        self.0.lock().closing.request();
    }

    /// Whether the scene has been gone for a while, so that work on its behalf should stop.
    pub fn is_abandoned(&self) -> bool {
        self.0.lock().closing.is_overdue()
    }

    /// Takes `bytes`, or refuses, saying that `what` needs the account's total.
    pub fn lease(&self, bytes: u64, what: &str) -> Result<Lease> {
        let mut lease = self.record(0);
        lease.resize(bytes, what).map(|()| lease)
    }

    /// Takes `bytes` without asking, for work that was admitted and cannot be refused any more.
    pub fn record(&self, bytes: u64) -> Lease {
        let mut lease = Lease { bytes: 0, account: Some(self.clone()) };
        lease.record(bytes);
        lease
    }
}

impl Lease {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Grows or shrinks the lease. A refusal leaves it as it was.
    pub fn resize(&mut self, bytes: u64, what: &str) -> Result<()> {
        if let Some(Account(balance)) = &self.account {
            let balance = &mut *balance.lock();
            let held = (balance.held - self.bytes).saturating_add(bytes);
            // One large scene's frames and copies leave some for those of small ones.
            let left_to_others = if held > limits().memory / 4 { limits().memory / 16 } else { 0 };
            balance.lease.resize_within(
                limits().memory - left_to_others,
                held.max(balance.admitted),
                what,
            )?;
            (balance.held, self.bytes) = (held, bytes);
            return Ok(());
        }
        self.resize_within(limits().memory, bytes, what)
    }

    fn resize_within(&mut self, ceiling: u64, bytes: u64, what: &str) -> Result<()> {
        let fits = |used: u64| {
            (used - self.bytes).checked_add(bytes).filter(|&next| next <= ceiling || bytes <= self.bytes)
        };
        let Err(used) = USED.fetch_update(Relaxed, Relaxed, fits) else {
            self.bytes = bytes;
            spare::give_way();
            return Ok(());
        };
        let (needed, budget) = (ByteSize(bytes), ByteSize(limits().memory));
        let error = if bytes > ceiling {
            let most = ByteSize(ceiling);
            Error::too_large(format!("{what} needs {needed}, and can have {most} of the memory budget"))
        } else {
            let free = ByteSize(ceiling.saturating_sub(used - self.bytes));
            Error::unavailable(format!(
                "{what} needs {needed}, and only {free} of the {budget} memory budget is free; \
                 delete a scene or try again later"
            ))
        };
        Err(error.hint("--max-memory"))
    }

    /// Makes this the lease of `bytes`, for as long as they live.
    pub fn hold(mut self, mut bytes: Vec<u8>) -> Bytes {
        struct Held {
            bytes: Vec<u8>,
            _lease: Lease,
        }
        impl AsRef<[u8]> for Held {
            fn as_ref(&self) -> &[u8] {
                &self.bytes
            }
        }
        bytes.shrink_to_fit();
        self.record(bytes.len() as u64);
        Bytes::from_owner(Held { bytes, _lease: self })
    }

    /// Sets the size without asking, for memory that is already in use.
    pub fn record(&mut self, bytes: u64) {
        match &self.account {
            Some(Account(balance)) => {
                let balance = &mut *balance.lock();
                balance.held = balance.held - self.bytes + bytes;
                balance.lease.record(balance.held.max(balance.admitted));
            }
            None => {
                USED.fetch_add(bytes.wrapping_sub(self.bytes), Relaxed);
                spare::give_way();
            }
        }
        self.bytes = bytes;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.record(0);
    }
}
