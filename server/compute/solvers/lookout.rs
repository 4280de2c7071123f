//! Asks the device now and then whether a solver has come to rest, and never waits for the answer.
//! No result depends on when that comes: only whether frames are sent.

use std::time::{Duration, Instant};

use bytemuck::Pod;

use crate::device::Readback;

const INTERVAL: Duration = Duration::from_millis(400);

pub struct Lookout {
    next_look: Instant,
    asked: Option<Readback>,
}

impl Lookout {
    /// Start a new one whenever the solver is disturbed, so that an old answer is not believed.
    pub fn new() -> Self {
        Self { next_look: Instant::now() + INTERVAL, asked: None }
    }

    /// Whether to look now.
    pub fn is_due(&mut self) -> bool {
        let is_due = self.asked.is_none() && Instant::now() >= self.next_look;
        if is_due {
            *self = Self::new();
        }
        is_due
    }

    pub fn expect(&mut self, asked: Option<Readback>) {
        self.asked = asked;
    }

    pub fn answer<T: Pod>(&mut self) -> Option<T> {
        let (arrived, mut answer) = (self.asked.take_if(Readback::has_arrived)?, T::zeroed());
        arrived.collect(bytemuck::bytes_of_mut(&mut answer)).ok().map(|()| answer)
    }
}
