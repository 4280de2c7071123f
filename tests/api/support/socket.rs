//! A WebSocket client.

use std::io::ErrorKind;
use std::net::TcpStream;

use tungstenite::{Message, WebSocket};

use super::{PATIENCE, Value};

pub struct Socket(pub WebSocket<TcpStream>);

impl Socket {
    /// The error is the refusal, with its HTTP status.
    pub fn connect(address: &str, path: &str) -> Result<Self, String> {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let connected = tungstenite::client(format!("ws://{address}{path}"), stream);
        connected.map(|(socket, _)| Self(socket)).map_err(|error| error.to_string())
    }

    pub fn send(&mut self, message: Value) {
        self.0.send(message.to_string().into()).unwrap();
    }

    /// Sends a message with an `id`, and gives its result or its error.
    #[track_caller]
    pub fn ask(&mut self, mut message: Value) -> Value {
        message["id"] = "asked".into();
        self.send(message);
        std::iter::repeat_with(|| self.read().0).find(|answer| answer["id"] == "asked").unwrap()
    }

    /// Sends a message that must be refused with all these words.
    #[track_caller]
    pub fn refused(&mut self, message: Value, words: &[&str]) {
        let answer = self.ask(message);
        let detail = answer["detail"].as_str().unwrap_or_default();
        assert!(answer["type"] == "error" && words.iter().all(|word| detail.contains(word)), "{answer}");
    }

    /// The next message. A binary one is its header, with the type `binary`, and its payload.
    #[track_caller]
    pub fn read(&mut self) -> (Value, Vec<u8>) {
        let message = match self.0.read() {
            // A read with a timeout is not restarted after a signal, as when another test's process ends.
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::Interrupted => {
                return self.read();
            }
            other => other.unwrap(),
        };
        match message {
            Message::Text(text) => (serde_json::from_str(&text).unwrap(), Vec::new()),
            Message::Binary(bytes) => {
                let length = u32::from_le_bytes(bytes[..4].try_into().unwrap()) as usize;
                assert_eq!(length % 4, 0);
                let mut header: Value = serde_json::from_slice(&bytes[4..4 + length]).unwrap();
                header["type"] = "binary".into();
                (header, bytes[4 + length..].to_vec())
            }
            Message::Ping(_) | Message::Pong(_) => self.read(),
            other => panic!("the socket gave {other:?}"),
        }
    }

    /// The next text message of a type, skipping all others.
    #[track_caller]
    pub fn text(&mut self, wanted: &str) -> Value {
        self.next_of(wanted).0
    }

    /// The next binary message's header and payload.
    #[track_caller]
    pub fn binary(&mut self) -> (Value, Vec<u8>) {
        self.next_of("binary")
    }

    #[track_caller]
    fn next_of(&mut self, wanted: &str) -> (Value, Vec<u8>) {
        loop {
            let message = self.read();
            if message.0["type"] == wanted {
                return message;
            }
        }
    }
}
