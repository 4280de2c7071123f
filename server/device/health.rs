//! Whether the device still works. Once it is lost, or has hung, it is given up for good.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::base::{Error, Result, limits};

static LOST: OnceLock<String> = OnceLock::new();
static WAITING: Mutex<Waiting> = Mutex::new(Waiting { calls: 0, waited: None });

/// A longer gap between two looks means that this process was stopped, which is no fault of the device.
const LONGEST_GAP: Duration = Duration::from_secs(1);

struct Waiting {
    calls: usize,
    /// While there are calls: how long the device has finished nothing, and when that was last worked out.
    waited: Option<(Duration, Instant)>,
}

/// A call that the device can block. A driver may never return from it, so others keep its time.
pub(super) struct Call(());

/// Why the device has stopped working, if it has.
pub fn lost() -> Option<Error> {
    if let Some((waited, looked)) = &mut WAITING.lock().waited {
        *waited += std::mem::replace(looked, Instant::now()).elapsed().min(LONGEST_GAP);
        let limit = limits().device_seconds;
        if waited.as_secs_f64() > limit {
            give_up(format!("it finished nothing in {limit} s (--max-device-seconds)"));
        }
    }
    check().err()
}

pub(super) fn check() -> Result<()> {
    LOST.get()
        .map_or(Ok(()), |cause| Err(Error::unavailable(format!("the graphics device was lost: {cause}"))))
}

pub(super) fn give_up(cause: String) {
    LOST.set(cause).ok();
}

pub(super) fn note_progress() {
    if let Some(waited) = &mut WAITING.lock().waited {
        *waited = (Duration::ZERO, Instant::now());
    }
}

impl Call {
    pub fn begin() -> Self {
        let mut waiting = WAITING.lock();
        waiting.calls += 1;
        waiting.waited.get_or_insert_with(|| (Duration::ZERO, Instant::now()));
        Self(())
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let mut waiting = WAITING.lock();
        waiting.calls -= 1;
        waiting.waited = waiting.waited.filter(|_| waiting.calls > 0);
    }
}
