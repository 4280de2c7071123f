//! A request, from any thread, that a scene's running work should stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// An ordinary tick or handler gets to finish, so that a stop never saves half of one.
const GRACE: Duration = Duration::from_millis(300);

/// Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Request>);

#[derive(Debug, Default)]
struct Request {
    is_made: AtomicBool,
    made_at: Mutex<Option<Instant>>,
}

impl Cancel {
    pub fn request(&self) {
        let mut made_at = self.0.made_at.lock();
        made_at.get_or_insert_with(Instant::now);
        self.0.is_made.store(true, Relaxed);
    }

    pub fn withdraw(&self) {
        let mut made_at = self.0.made_at.lock();
        *made_at = None;
        self.0.is_made.store(false, Relaxed);
    }

    /// For work that is between two slices, and loses nothing by stopping there.
    pub fn is_requested(&self) -> bool {
        self.0.is_made.load(Relaxed)
    }

    /// For work that would be left half done.
    pub fn is_overdue(&self) -> bool {
        self.is_requested() && self.0.made_at.lock().is_some_and(|made_at| made_at.elapsed() > GRACE)
    }
}
