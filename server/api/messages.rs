//! Reads, runs and answers the commands that WebSocket clients send.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::access::Role;
use super::body::{Claim, SMALL_BYTES, kilobytes};
use super::listen::ClientId;
use crate::base::{Error, Fault, Result, budget, declare, limits};
use crate::host::protocol::{Command, Message};
use crate::host::{Live, blocking};

/// The kilobytes of one socket's commands that may wait for the scene: about 3,000 small ones.
const QUEUE_KILOBYTES: u32 = 16 << 10;
/// While the queue is full the socket is not read, and so no ping is answered. If it has not moved in this
/// long, further commands are refused instead.
const PATIENCE: Duration = Duration::from_millis(500);
const QUEUED_ANSWERS: usize = 32;

/// One socket's commands. They run in a task of their own, so what a client sent just before leaving is still done.
pub struct Commands {
    role: Role,
    queue: mpsc::Sender<(Value, Command, Claim, OwnedSemaphorePermit)>,
    room: Arc<Semaphore>,
    is_stuck: bool,
}

pub enum Taken {
    Queued,
    Ack,
}

impl Commands {
    /// Also gives their answers.
    pub fn start(live: Arc<Live>, role: Role, client: ClientId) -> (Self, mpsc::Receiver<String>) {
        let ((queue, mut queued), (answers, answered)) =
            (mpsc::channel(QUEUE_KILOBYTES as usize), mpsc::channel(QUEUED_ANSWERS));
        let commands =
            Self { role, queue, room: Semaphore::new(QUEUE_KILOBYTES as usize).into(), is_stuck: false };
        tokio::spawn(async move {
            while let Some((id, command, _claim, _place)) = queued.recv().await {
                if let Some(answer) = answer(id, run(command, &live, role, client).await) {
                    answers.send(answer).await.ok();
                }
            }
        });
        (commands, answered)
    }

    /// Also gives the message's `id`, which is known even if the rest of it is wrong.
    pub async fn take(&mut self, text: Utf8Bytes) -> (Value, Result<Taken>) {
        let (bytes, mut id) = (declare::parsing_bytes(text.as_bytes()), Value::Null);
        let outcome = async {
            if text.len() as u64 > limits().body {
                return Err(Error::too_large(format!("a message can be at most {} bytes", limits().body))
                    .hint("--max-body"));
            }
            let claim = Claim::new(bytes, self.role.caller(), "the parsed message")
                .inspect_err(|_| id = id_alone(&text))?;
            let command;
            (id, command) =
                if bytes <= SMALL_BYTES { parse(&text) } else { blocking(move || Ok(parse(&text))).await? };
            match command? {
                Command::Ack {} => Ok(Taken::Ack),
                command => {
                    let place = self.wait_for_room(bytes).await?;
                    self.queue.send((id.take(), command, claim, place)).await.ok();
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
        return (id, Err(Error::invalid("a message needs a `type`: ack, event, action or set").at("type")));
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

/// Runs a command, and gives the tick at which it ran and its result.
async fn run(command: Command, live: &Live, role: Role, client: ClientId) -> Result<(u64, Value)> {
    role.check(if let Command::Event { name, .. } = &command { role_for_event(name) } else { Role::Owner })?;
    check_touch(role, live)?;
    let under =
        |key| move |error: Error| if error.location.pointer.is_some() { error.at(key) } else { error };
    live.run(move |runner| {
        let value = match command {
            Command::Ack {} => Value::Null,
            Command::Event { name, data } => {
                let mut data = data.unwrap_or_else(|| json!({}));
                sign_event(&name, &mut data, client);
                runner.event(&name, &data).map(|()| Value::Null)?
            }
            Command::Action { layer, action, args } => runner
                .scene_mut()
                .act(&layer, &action, args.unwrap_or_default().into())
                .map_err(under("args"))?,
            Command::Set { layer: Some(layer), params } => runner
                .scene_mut()
                .patch_layer(&layer, params)
                .map(|()| Value::Null)
                .map_err(under("params"))?,
            Command::Set { layer: None, params } => {
                runner.patch(params).map(|()| Value::Null).map_err(under("params"))?
            }
        };
        Ok((runner.scene().tick(), value))
    })
    .await
}

/// The answer to a message, if it gets one.
pub fn answer(id: Value, outcome: Result<(u64, Value)>) -> Option<String> {
    match outcome {
        Ok(_) if id.is_null() => None,
        Ok((tick, value)) => Some(Message::Result { id, tick, value }.to_json()),
        Err(problem) => Some(error(id, &problem)),
    }
}

pub fn error(id: Value, error: &Error) -> String {
    Message::Error { id, refusal: error.into() }.to_json()
}

pub fn role_for_event(name: &str) -> Role {
    if name == "pointer" { Role::Guest } else { Role::Owner }
}

/// Refuses the view token's events if the scene is only to be watched.
pub fn check_touch(role: Role, live: &Live) -> Result<()> {
    if role < Role::Owner && !live.shared.document.borrow().settings.touch {
        return Err(Error::new(
            Fault::Forbidden,
            "the view token may only watch this scene, as its `touch` is false",
        ));
    }
    Ok(())
}

/// Tells a script whose pointer it is.
pub fn sign_event(name: &str, data: &mut Value, client: ClientId) {
    if let ("pointer", Value::Object(data)) = (name, data) {
        data.insert("client".into(), json!(client));
    }
}
