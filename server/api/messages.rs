//! Reads, runs and answers the commands that WebSocket clients send.

use serde_json::{Value, json};

use super::access::Role;
use super::listen::ClientId;
use crate::base::{Error, Result, declare, limits};
use crate::host::Live;
use crate::host::protocol::{Command, Message};

/// A message's `id`, which is known even if the rest of it is wrong, and its command.
pub fn parse(text: &str) -> (Value, Result<Command>) {
    if text.len() as u64 > limits().body {
        let detail = format!("a message can be at most {} bytes (--max-body)", limits().body);
        return (Value::Null, Err(Error::too_large(detail)));
    }
    let mut message =
        match declare::read_json(text.as_bytes()).and_then(|message| declare::object("a message", message)) {
            Ok(message) => message,
            Err(error) => return (Value::Null, Err(error)),
        };
    let id = message.shift_remove("id").unwrap_or_default();
    if message.get("type").is_none_or(Value::is_null) {
        return (id, Err(Error::invalid("a message needs a `type`: ack, event, action or set")));
    }
    (id, declare::parse(message.into()))
}

/// Runs a command, and gives the tick at which it ran and its result.
pub async fn run(command: Command, live: &Live, role: Role, client: ClientId) -> Result<(u64, Value)> {
    role.check(if let Command::Event { name, .. } = &command { role_for_event(name) } else { Role::Owner })?;
    live.run(move |runner| {
        let value = match command {
            Command::Ack {} => Value::Null,
            Command::Event { name, data } => {
                let mut data = data.unwrap_or_else(|| json!({}));
                sign_event(&name, &mut data, client);
                runner.event(&name, &data).map(|()| Value::Null)?
            }
            Command::Action { layer, action, args } => {
                runner.scene_mut().act(&layer, &action, args.unwrap_or_default().into())?
            }
            Command::Set { layer: Some(layer), params } => {
                runner.scene_mut().patch_layer(&layer, params).map(|()| Value::Null)?
            }
            Command::Set { layer: None, params } => runner.patch(params).map(|()| Value::Null)?,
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

/// Tells a script whose pointer it is.
pub fn sign_event(name: &str, data: &mut Value, client: ClientId) {
    if let ("pointer", Value::Object(data)) = (name, data) {
        data.insert("client".into(), json!(client));
    }
}
