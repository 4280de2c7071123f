//! Reads and queues the commands that WebSocket clients send, and words their answers.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::body::{Claim, SMALL_BYTES, kilobytes};
use super::commander::{Commander, Queued};
use crate::base::{Error, Result, budget, declare, limits};
use crate::host::protocol::{Command, Message};
use crate::host::{Caller, Outcome, blocking};

/// The kilobytes of one socket's commands that may wait for the scene: about 3,000 small ones.
const QUEUE_KILOBYTES: u32 = 16 << 10;
/// While the queue is full the socket is not read, and so no ping is answered. If it has not moved in this
/// long, further commands are refused instead.
const PATIENCE: Duration = Duration::from_millis(500);

/// One socket's commands. They run in a task of their own, so what a client sent just before leaving is still done.
pub struct Commands {
    caller: Caller,
    queue: mpsc::Sender<Queued>,
    room: Arc<Semaphore>,
    is_stuck: bool,
}

pub enum Taken {
    Queued,
    Ack,
}

impl Commands {
    pub fn start(commander: Commander) -> Self {
        let (caller, (queue, queued)) = (commander.sender.caller, mpsc::channel(QUEUE_KILOBYTES as usize));
        tokio::spawn(commander.run(queued));
        Self { caller, queue, room: Semaphore::new(QUEUE_KILOBYTES as usize).into(), is_stuck: false }
    }

    /// Also gives the message's `id`, which is known even if the rest of it is wrong.
    pub async fn take(&mut self, text: Utf8Bytes) -> (Value, Result<Taken>) {
        let (bytes, mut id) = (declare::parsing_bytes(text.as_bytes()), Value::Null);
        let outcome = async {
            if text.len() as u64 > limits().body {
                return Err(Error::too_large(format!("a message can be at most {} bytes", limits().body))
                    .hint("--max-body"));
            }
            let claim =
                Claim::new(bytes, self.caller, "the parsed message").inspect_err(|_| id = id_alone(&text))?;
            let command;
            (id, command) =
                if bytes <= SMALL_BYTES { parse(&text) } else { blocking(move || Ok(parse(&text))).await? };
            match command? {
                Command::Ack {} => Ok(Taken::Ack),
                command => {
                    let place = self.wait_for_room(bytes).await?;
                    self.queue
                        .send(Queued { id: id.take(), command, bytes, _room: (claim, place) })
                        .await
                        .ok();
                    Ok(Taken::Queued)
                }
            }
        };
        let outcome = outcome.await;
        (id, outcome)
    }

    async fn wait_for_room(&mut self, bytes: u64) -> Result<OwnedSemaphorePermit> {
        // A small command is taken whatever the budget says, so when that is short only a few may wait.
        let least = if budget::is_tight() { QUEUE_KILOBYTES / 32 } else { 1 };
        let room = self.room.clone().acquire_many_owned(kilobytes(bytes).clamp(least, QUEUE_KILOBYTES));
        let place = tokio::time::timeout(if self.is_stuck { Duration::ZERO } else { PATIENCE }, room).await;
        self.is_stuck = place.is_err();
        place.ok().and_then(Result::ok).ok_or_else(|| {
            Error::unavailable(
                "the scene is busy, and too many commands wait for it; send this one again later",
            )
        })
    }
}

fn parse(text: &str) -> (Value, Result<Command>) {
    let mut message =
        match declare::read_json(text.as_bytes()).and_then(|message| declare::object("a message", message)) {
            Ok(message) => message,
            Err(error) => return (Value::Null, Err(error)),
        };
    let id = message.shift_remove("id").unwrap_or_default();
    if message.get("type").is_none_or(Value::is_null) {
        let message = "a message needs a `type`: ack, event, action, set, step, sample or stream";
        return (id, Err(Error::invalid(message).at("type")));
    }
    (id, declare::parse(message.into()))
}

/// The `id` of a message that there is no room to parse, if that is short.
fn id_alone(text: &str) -> Value {
    #[derive(serde::Deserialize)]
    struct Identified<'a> {
        #[serde(borrow)]
        id: &'a serde_json::value::RawValue,
    }
    let id = serde_json::from_str::<Identified>(text)
        .ok()
        .map(|message| message.id.get())
        .filter(|id| id.len() < 256);
    id.and_then(|id| serde_json::from_str(id).ok()).unwrap_or_default()
}

/// The answer to a message, if it gets one.
pub fn answer(id: Value, outcome: Outcome) -> Option<String> {
    match outcome {
        Ok(_) if id.is_null() => None,
        Ok((tick, value)) => Some(Message::Result { id, tick, value }.to_json()),
        Err(problem) => Some(error(id, &problem)),
    }
}

pub fn error(id: Value, error: &Error) -> String {
    Message::Error { id, refusal: error.into() }.to_json()
}
