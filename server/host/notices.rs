//! A script's events and log lines on their way to WebSocket clients. Each is held once, however many wait for it.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::protocol::Message;
use super::{Caller, Sender, most_backlog_bytes};
use crate::base::{ClientId, Error, Result, budget};

const MOST_WAITING: usize = 2048;

#[derive(Default)]
pub struct Notices(Mutex<Vec<Weak<Inbox>>>);

/// What one client has yet to be sent. If it falls too far behind, it loses the oldest.
pub struct Inbox {
    owner: Sender,
    waiting: Mutex<Waiting>,
    arrived: Notify,
}

#[derive(Default)]
struct Waiting {
    messages: VecDeque<Bytes>,
    bytes: u64,
    dropped: u64,
}

impl Notices {
    pub fn subscribe(&self, owner: Sender) -> Arc<Inbox> {
        let inbox = Arc::new(Inbox { owner, waiting: Mutex::default(), arrived: Notify::new() });
        let mut inboxes = self.0.lock();
        inboxes.retain(|inbox| inbox.strong_count() > 0);
        inboxes.push(Arc::downgrade(&inbox));
        inbox
    }

    /// To one client, or to all. Guests get events, but no log.
    pub(super) fn announce(&self, message: &Message, client: Option<ClientId>) {
        let is_for = |inbox: &Arc<Inbox>| {
            client.is_none_or(|client| client == inbox.owner.client)
                && (inbox.owner.caller == Caller::Owner || matches!(message, Message::Event { .. }))
        };
        let mut text = None;
        for inbox in self.0.lock().iter().filter_map(Weak::upgrade).filter(is_for) {
            inbox.push(text.get_or_insert_with(|| budget::counted(message.to_json())).clone());
        }
    }
}

impl Inbox {
    /// Waits for the next message, or for news that some are missing.
    pub async fn next(&self) -> Result<Bytes> {
        loop {
            if let Some(next) = self.waiting.lock().take() {
                return next;
            }
            self.arrived.notified().await;
        }
    }

    fn push(&self, message: Bytes) {
        let (waiting, most_bytes) = (&mut *self.waiting.lock(), most_backlog_bytes());
        while (waiting.bytes > most_bytes || waiting.messages.len() >= MOST_WAITING)
            && waiting.pop().is_some()
        {
            waiting.dropped += 1;
        }
        waiting.bytes += message.len() as u64;
        waiting.messages.push_back(message);
        self.arrived.notify_one();
    }
}

impl Waiting {
    fn take(&mut self) -> Option<Result<Bytes>> {
        match std::mem::take(&mut self.dropped) {
            0 => self.pop().map(Ok),
            count => Some(Err(Error::unavailable(format!(
                "{count} events and log lines were dropped, as they were read too slowly"
            )))),
        }
    }

    fn pop(&mut self) -> Option<Bytes> {
        self.messages.pop_front().inspect(|message| self.bytes -= message.len() as u64)
    }
}
