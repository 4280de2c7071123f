//! What a scene's scripts have said since its host last looked.

use std::cell::RefCell;
use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::base::{ClientId, Error, Result, limits, names};

/// How many of the latest lines a scene's log keeps.
pub const LOG_LINES: usize = 500;
const LONGEST_LINE: usize = 2000;
const EVENTS_PER_TICK: usize = 1000;

#[derive(Clone, Serialize, JsonSchema)]
pub struct LogLine {
    pub tick: u64,
    pub level: Level,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Warning,
    Error,
}

/// From `scene.send`.
pub struct Event {
    pub name: String,
    pub data: Box<RawValue>,
    /// The one that it is for, unless it is for all.
    pub client: Option<ClientId>,
}

/// It is bounded, since a VM's memory limit does not cover it.
#[derive(Default)]
pub struct Outbox {
    lines: RefCell<VecDeque<LogLine>>,
    events: RefCell<Vec<Event>>,
    /// The latest failure since the script was loaded.
    error: RefCell<Option<Error>>,
}

impl Outbox {
    pub fn log(&self, tick: u64, level: Level, text: &str) {
        let mut lines = self.lines.borrow_mut();
        if lines.len() == LOG_LINES {
            lines.pop_front();
        }
        lines.push_back(LogLine { tick, level, text: names::shortened(text, LONGEST_LINE) });
    }

    pub fn print(&self, tick: u64, text: &str) {
        self.log(tick, Level::Info, text);
    }

    /// Puts a failure in the log and in `status.script_error`.
    pub fn report(&self, tick: u64, error: &Error) {
        self.log(tick, Level::Error, &error.to_string());
        self.error.replace(Some(error.clone()));
    }

    pub fn error(&self) -> Option<Error> {
        self.error.borrow().clone()
    }

    pub fn clear_error(&self) {
        self.error.take();
    }

    /// Forgets the latest failure if it is in the file of this name.
    pub fn clear_error_about(&self, file: &str) {
        self.error.borrow_mut().take_if(|error| error.location.file.as_deref() == Some(file));
    }

    pub fn send(&self, name: String, data: Value, client: Option<ClientId>) -> Result<()> {
        let mut events = self.events.borrow_mut();
        let event = Event { name, data: to_raw_value(&data).expect("a value is JSON"), client };
        let bytes: usize =
            events.iter().chain([&event]).map(|event| event.name.len() + event.data.get().len()).sum();
        if events.len() >= EVENTS_PER_TICK || bytes as u64 > limits().body {
            return Err(Error::invalid(format!(
                "scene.send can send {EVENTS_PER_TICK} events a tick, and in all as much as a request can hold"
            )).hint("--max-body"));
        }
        events.push(event);
        Ok(())
    }

    pub fn take(&self) -> (VecDeque<LogLine>, Vec<Event>) {
        (self.lines.take(), self.events.take())
    }
}
