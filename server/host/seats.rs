//! Viewers, and the room that each may take. Guests are counted so that they cannot crowd out the owner.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use parking_lot::Mutex;

use super::Live;
use super::shared::Shared;
use crate::base::{Error, Fault, Result, budget, limits};

/// The owner's viewers, and the guests'.
static VIEWERS: Mutex<[usize; 2]> = Mutex::new([0; 2]);

#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Owner,
    /// Has only the view token.
    Guest,
}

/// One viewer's place in the counts, for as long as it is held.
pub struct Seat(Arc<Shared>, Caller);

impl Caller {
    pub fn not_for_guests() -> Error {
        let message = "the view token may only read frames, fields and streams, send pointer events and set public controls";
        Error::new(Fault::Forbidden, message)
    }

    /// Whether something of `other`'s counts against this caller's limit.
    pub(super) fn competes_with(self, other: Self) -> bool {
        self == Self::Guest || other == Self::Owner
    }
}

/// How much may wait for one slow client, of events or of samples.
pub(super) fn most_backlog_bytes() -> u64 {
    if budget::is_tight() { 256 << 10 } else { (limits().memory / 32).min(64 << 20).max(limits().body) }
}

impl Live {
    pub fn take_seat(&self, caller: Caller) -> Result<Seat> {
        let mut viewers = VIEWERS.lock();
        let rivals = [Caller::Owner, Caller::Guest].into_iter().filter(|other| caller.competes_with(*other));
        if rivals.map(|other| viewers[other as usize]).sum::<usize>() >= limits().viewers {
            let message = format!("the server is at its limit of {} viewers", limits().viewers);
            return Err(Error::unavailable(message).hint("--max-viewers"));
        }
        viewers[caller as usize] += 1;
        self.shared.viewers.fetch_add(1, Relaxed);
        self.thread.unpark();
        Ok(Seat(self.shared.clone(), caller))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.report.lock().last_used = Instant::now();
        self.0.viewers.fetch_sub(1, Relaxed);
        VIEWERS.lock()[self.1 as usize] -= 1;
    }
}
