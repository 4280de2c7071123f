//! Every message of a scene's WebSocket, both ways. `docs/websocket.md` describes them to users.

use bytes::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::{Error, Location, Object, declare};
use crate::scene::Sampling;
use crate::script::LogLine;

/// A text message from a client. One that also has an `id` is answered with a `result`. One that has a
/// `tick` is held until the clock reads that.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    /// One binary message has been dealt with.
    Ack {},
    Event {
        name: String,
        data: Option<Value>,
        tick: Option<u64>,
    },
    Action {
        layer: String,
        action: String,
        args: Option<Object>,
        tick: Option<u64>,
    },
    /// A merge patch of a layer, or of the scene if it names none.
    Set {
        layer: Option<String>,
        params: Object,
        tick: Option<u64>,
    },
    Step {
        ticks: Option<u64>,
    },
    Sample {
        layer: String,
        field: Option<String>,
        #[serde(flatten)]
        sampling: Sampling,
    },
    /// Replaces the socket's query.
    Stream {
        query: String,
    },
}

/// A text message from the server. The other one is [`scene_message`].
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Message<'a> {
    /// The command with this `id` has been done.
    Result {
        id: Value,
        tick: u64,
        value: Value,
    },
    /// The `id` is null if no command is to blame.
    Error {
        id: Value,
        #[serde(flatten)]
        refusal: Refusal,
    },
    Samples(Samples),
    Event {
        name: &'a str,
        data: &'a RawValue,
    },
    Log(&'a LogLine),
}

/// An error as clients get it, here and over HTTP.
#[derive(Serialize, JsonSchema)]
pub struct Refusal {
    /// The cause and the fix, with any flag or route that bears on it.
    detail: String,
    /// The same without flags and routes, to show to people.
    message: String,
    /// Where the mistake is in the body, as RFC 6901 has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pointer: Option<String>,
    /// Of the script or file at fault, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    /// Of that line, or of the expression that `pointer` names, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
}

impl From<&Error> for Refusal {
    fn from(error: &Error) -> Self {
        let Location { pointer, line, column, .. } = (*error.location).clone();
        Self { detail: error.to_string(), message: error.without_hint(), pointer, line, column }
    }
}

/// A row of values for each tick.
#[derive(Serialize)]
pub struct Samples {
    pub ticks: Vec<u64>,
    pub values: Vec<Vec<Option<f32>>>,
}

/// What comes before the payload of a binary message.
#[derive(Serialize)]
pub struct Header {
    pub tick: u64,
    pub time: f64,
    #[serde(flatten)]
    pub levels: Option<Levels>,
    pub width: u32,
    pub height: u32,
    pub format: &'static str,
    #[serde(flatten)]
    pub video: Option<VideoFacts>,
    #[serde(flatten)]
    pub patch: Option<PatchFacts>,
}

#[derive(Serialize)]
pub struct PatchFacts {
    /// Column, row, columns and rows, as far as they are on the grid.
    pub region: [u32; 4],
    pub stride: u32,
}

#[derive(Serialize)]
pub struct VideoFacts {
    /// Whether decoding can start here.
    pub key: bool,
    /// As `avc1.42c01e`.
    pub codec: String,
}

/// In a quantised field, `q` stands for `min + step·q`.
#[derive(Serialize)]
pub struct Levels {
    pub min: f64,
    pub step: f64,
}

impl Message<'_> {
    pub fn to_json(&self) -> String {
        declare::to_text(self)
    }
}

/// `scene {scene}`, around the pieces of a document, which many viewers share.
pub fn scene_message(document: Vec<Bytes>) -> Vec<Bytes> {
    [r#"{"type":"scene","scene":"#.into()].into_iter().chain(document).chain(["}".into()]).collect()
}

impl Header {
    /// Its length, and itself padded to a multiple of 4 bytes.
    pub fn bytes(&self) -> Vec<u8> {
        let mut header = declare::to_json(self).to_string().into_bytes();
        header.resize(header.len().next_multiple_of(4), b' ');
        [&(header.len() as u32).to_le_bytes()[..], &header].concat()
    }
}
