//! Runs one socket's commands in order, and lets go of what its client held when that has left.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use super::body::Claim;
use super::feed::Subscription;
use super::messages::answer;
use crate::base::{Result, declare, limits};
use crate::host::protocol::Command;
use crate::host::{Caller, Host, Input, Live, Sender, Stamped};

const QUEUED_ANSWERS: usize = 32;

pub struct Queued {
    pub id: Value,
    pub command: Command,
    /// About how much memory the message takes.
    pub bytes: u64,
    pub _room: (Claim, OwnedSemaphorePermit),
}

pub enum Answer {
    Text(String),
    /// The socket's new feed, and the text that must come before it.
    Stream(Box<Subscription>, Option<String>),
}

pub struct Commander {
    host: Arc<Host>,
    live: Arc<Live>,
    pub sender: Sender,
    answers: mpsc::Sender<Answer>,
    /// The answers of inputs that were held. There are no more of them than may be held.
    late: (mpsc::Sender<String>, mpsc::Receiver<String>),
    /// Whether the scene may have anything of this client's: a pointer, a key or a held input.
    has_left_marks: bool,
}

impl Commander {
    pub fn new(host: Arc<Host>, live: Arc<Live>, sender: Sender) -> (Self, mpsc::Receiver<Answer>) {
        let (answers, answered) = mpsc::channel(QUEUED_ANSWERS);
        let late = mpsc::channel(limits().held.clamp(1, Semaphore::MAX_PERMITS));
        (Self { host, live, sender, answers, late, has_left_marks: false }, answered)
    }

    pub async fn run(mut self, mut queue: mpsc::Receiver<Queued>) {
        loop {
            let answer = tokio::select! {
                biased;
                Some(text) = self.late.1.recv() => Some(Answer::Text(text)),
                queued = queue.recv() => {
                    let Some(Queued { id, command, bytes, _room }) = queued else { break };
                    let done = self.run_one(&id, command, bytes).await;
                    // What a step has applied on its way is answered before it.
                    while let Ok(text) = self.late.1.try_recv() {
                        self.answers.send(Answer::Text(text)).await.ok();
                    }
                    done.unwrap_or_else(|error| answer(id, Err(error)).map(Answer::Text))
                }
            };
            if let Some(answer) = answer {
                self.answers.send(answer).await.ok();
            }
        }
        if self.has_left_marks {
            self.live.apply(Input::Leave, self.sender).await.ok();
        }
    }

    async fn run_one(&mut self, id: &Value, command: Command, bytes: u64) -> Result<Option<Answer>> {
        let (live, caller) = (&self.live, self.sender.caller);
        let now = || live.shared.report.lock().status.tick;
        let done = match command {
            Command::Ack {} => Some((now(), Value::Null)),
            Command::Event { name, data, tick } => {
                self.apply(Input::Event { name, data: data.unwrap_or_else(|| json!({})) }, tick, id, bytes)
                    .await?
            }
            Command::Action { layer, action, args, tick } => {
                self.apply(Input::Action { layer, action, args: args.unwrap_or_default() }, tick, id, bytes)
                    .await?
            }
            Command::Set { layer, params, tick } => {
                self.apply(Input::Set { layer, params }, tick, id, bytes).await?
            }
            Command::Step { .. } if caller == Caller::Guest => return Err(Caller::not_for_guests()),
            Command::Step { ticks } => Some((live.step_briefly(ticks.unwrap_or(1)).await?, Value::Null)),
            Command::Sample { layer, field, sampling } => {
                let field = field.unwrap_or_else(|| "height".into());
                let sampled =
                    live.run(move |runner| runner.scene().answer_sampling(&layer, &field, sampling)).await?;
                Some((sampled.tick, declare::to_json(&sampled)))
            }
            Command::Stream { query } => {
                let opened =
                    Subscription::open(&self.host, live, caller, query.trim_start_matches('?')).await;
                let subscription = opened.map_err(|error| error.outside_body().at("query"))?;
                return Ok(Some(Answer::Stream(
                    subscription.into(),
                    answer(id.clone(), Ok((now(), Value::Null))),
                )));
            }
        };
        Ok(done.and_then(|done| answer(id.clone(), Ok(done))).map(Answer::Text))
    }

    /// Gives `None` if the input is held.
    async fn apply(
        &mut self,
        input: Input,
        tick: Option<u64>,
        id: &Value,
        bytes: u64,
    ) -> Result<Option<(u64, Value)>> {
        self.live.admit(&input, self.sender.caller)?;
        self.has_left_marks |= tick.is_some() || matches!(input, Input::Event { .. });
        let Some(tick) = tick else { return self.live.apply(input, self.sender).await.map(Some) };
        let (id, late) = (id.clone(), self.late.0.clone());
        let answer = Box::new(move |outcome| drop(answer(id, outcome).map(|text| late.try_send(text))));
        self.live.apply_or_hold(Stamped { tick, input, sender: self.sender, bytes, answer }).await
    }
}
