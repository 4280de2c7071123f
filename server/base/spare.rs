//! Memory that is only nice to have, such as steps to undo. It lives in what the budget has left, and
//! the oldest of it is dropped as soon as anything else needs the room.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::budget;

static BYTES: AtomicU64 = AtomicU64::new(0);
/// By age, the oldest first.
static ALL: Mutex<BTreeMap<u64, Weak<dyn Discard>>> = Mutex::new(BTreeMap::new());

/// A value that any thread may drop at any time. It must hold no lease.
pub struct Spare<T>(Arc<Slot<T>>);

struct Slot<T> {
    serial: u64,
    bytes: u64,
    value: Mutex<Option<T>>,
}

trait Discard: Send + Sync {
    fn discard(&self);
}

impl<T: Send> Discard for Slot<T> {
    fn discard(&self) {
        if self.value.lock().take().is_some() {
            BYTES.fetch_sub(self.bytes, Relaxed);
        }
    }
}

impl<T: Send + 'static> Spare<T> {
    /// Calls `make` only if there can be room for a value of so many bytes.
    pub fn new(bytes: u64, make: impl FnOnce() -> T) -> Option<Self> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        if bytes > budget::available() {
            return None;
        }
        let (serial, value) = (NEXT_SERIAL.fetch_add(1, Relaxed), Some(make()).into());
        let slot = Arc::new(Slot { serial, bytes, value });
        BYTES.fetch_add(bytes, Relaxed);
        ALL.lock().insert(serial, Arc::<Slot<T>>::downgrade(&slot));
        give_way();
        Some(Self(slot))
    }

    pub fn get(&self) -> Option<T>
    where
        T: Clone,
    {
        self.0.value.lock().clone()
    }
}

impl<T> Drop for Spare<T> {
    fn drop(&mut self) {
        let slot = ALL.lock().remove(&self.0.serial);
        slot.and_then(|slot| slot.upgrade()).inspect(|slot| slot.discard());
    }
}

/// Drops as much as no longer fits into the budget.
pub(super) fn give_way() {
    while BYTES.load(Relaxed) > 0 && BYTES.load(Relaxed) > budget::available() {
        let mut all = ALL.lock();
        let Some((_, oldest)) = all.pop_first() else { return };
        oldest.upgrade().inspect(|slot| slot.discard());
    }
}
