//! An OSC packet as messages whose arguments are JSON.

use rosc::{OscPacket, OscType};
use serde_json::{Value, json};

use crate::base::limits;

pub struct Message {
    pub address: String,
    pub arguments: Vec<Value>,
}

/// All of its messages in order, whatever time their bundles name; `None` if it is not whole and sound.
pub fn decode(bytes: &[u8]) -> Option<Vec<Message>> {
    let (_, packet) = rosc::decoder::decode_udp(bytes).ok().filter(|(rest, _)| rest.is_empty())?;
    let (mut messages, mut unread) = (Vec::new(), vec![packet]);
    while let Some(packet) = unread.pop() {
        match packet {
            OscPacket::Bundle(bundle) => unread.extend(bundle.content.into_iter().rev()),
            OscPacket::Message(message) => messages
                .push(Message { address: message.addr, arguments: list(message.args, limits().nesting)? }),
        }
    }
    Some(messages)
}

fn list(arguments: Vec<OscType>, depth: u32) -> Option<Vec<Value>> {
    let depth = depth.checked_sub(1)?;
    let number = |value: f64| value.is_finite().then(|| value.into());
    let value = |argument| match argument {
        // By way of its shortest text, 0.1 stays 0.1.
        OscType::Float(value) => number(value.to_string().parse().ok()?),
        OscType::Double(value) => number(value),
        OscType::Int(value) => Some(value.into()),
        OscType::Long(value) => Some(value.into()),
        OscType::String(text) => Some(text.into()),
        OscType::Char(letter) => Some(letter.to_string().into()),
        OscType::Bool(value) => Some(value.into()),
        OscType::Inf => Some(true.into()),
        OscType::Nil => Some(Value::Null),
        OscType::Blob(bytes) => Some(bytes.into()),
        OscType::Time(time) => number(f64::from(time.seconds) + f64::from(time.fractional) / 2f64.powi(32)),
        OscType::Color(color) => Some(json!([color.red, color.green, color.blue, color.alpha])),
        OscType::Midi(midi) => Some(json!([midi.port, midi.status, midi.data1, midi.data2])),
        OscType::Array(array) => list(array.content, depth).map(Value::from),
    };
    arguments.into_iter().map(value).collect()
}
