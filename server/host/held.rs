//! Inputs that wait for the clock to read their tick.

use std::collections::{BTreeMap, HashMap};

use super::input::{Input, Outcome, Sender};
use super::{Caller, most_backlog_bytes};
use crate::base::budget::{self, Lease};
use crate::base::{ClientId, Error, Limits, Result, limits};

/// What one takes besides its parsed message.
const OVERHEAD_BYTES: u64 = 256;

pub struct Stamped {
    pub tick: u64,
    pub input: Input,
    pub sender: Sender,
    /// About how much memory the input takes.
    pub bytes: u64,
    /// Hears of the outcome, if the input is held.
    pub answer: Box<dyn FnOnce(Outcome) + Send>,
}

#[derive(Default)]
pub struct Held {
    /// By tick, and then in order of arrival.
    waiting: BTreeMap<(u64, u64), (Stamped, Lease)>,
    arrivals: u64,
    counts: HashMap<ClientId, usize>,
    /// The owner's, and the guests'.
    bytes: [u64; 2],
}

impl Held {
    pub fn hold(&mut self, stamped: Stamped) -> Result<()> {
        let (count, what) =
            (self.counts.get(&stamped.sender.client).unwrap_or(&0), "inputs held for a later `tick`");
        Limits::check(&format!("the number of {what}"), count + 1, limits().held, "--max-held")?;
        if self.bytes[stamped.sender.caller as usize] > most_backlog_bytes() {
            return Err(
                Error::unavailable(format!("the {what} are at their limit of memory")).hint("--max-memory")
            );
        }
        let lease = budget::reserve(stamped.bytes + OVERHEAD_BYTES, "an input held for a later `tick`")?;
        self.insert(stamped, lease);
        Ok(())
    }

    pub fn next_tick(&self) -> Option<u64> {
        self.waiting.first_key_value().map(|((tick, _), _)| *tick)
    }

    /// The next whose tick is `now`, or has been skipped.
    pub fn take_due(&mut self, now: u64) -> Option<Stamped> {
        let key = *self.waiting.first_key_value().filter(|((tick, _), _)| *tick <= now)?.0;
        self.remove(key)
    }

    /// A guest's inputs go with it. The owner's still happen, and so it lets go once more after the last.
    pub fn note_leaving(&mut self, sender: Sender) {
        if !self.counts.contains_key(&sender.client) {
            return;
        }
        let own = self.waiting.iter().filter(|(_, (stamped, _))| stamped.sender.client == sender.client);
        let keys: Vec<_> = own.map(|(key, _)| *key).collect();
        match (sender.caller, keys.last()) {
            (Caller::Owner, Some(&(tick, _))) => {
                let leave = Stamped { tick, input: Input::Leave, sender, bytes: 0, answer: Box::new(drop) };
                self.insert(leave, Lease::default());
            }
            _ => keys.into_iter().for_each(|key| drop(self.remove(key))),
        }
    }

    fn insert(&mut self, stamped: Stamped, lease: Lease) {
        self.arrivals += 1;
        *self.counts.entry(stamped.sender.client).or_default() += 1;
        self.bytes[stamped.sender.caller as usize] += lease.bytes();
        self.waiting.insert((stamped.tick, self.arrivals), (stamped, lease));
    }

    fn remove(&mut self, key: (u64, u64)) -> Option<Stamped> {
        let (stamped, lease) = self.waiting.remove(&key)?;
        let Sender { client, caller } = stamped.sender;
        self.bytes[caller as usize] -= lease.bytes();
        if let Some(count @ 2..) = self.counts.remove(&client) {
            self.counts.insert(client, count - 1);
        }
        Some(stamped)
    }
}

pub fn past_tick(tick: u64, now: u64) -> Error {
    Error::invalid(format!("`tick` {tick} is past, as the clock reads {now}")).at("tick")
}
