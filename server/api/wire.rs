//! The WebSocket protocol. `tungstenite` shakes hands and reads, but it would copy every message that it
//! sends, once for each viewer. So messages are written from here, out of the bytes that all viewers share.

use std::collections::VecDeque;
use std::io::IoSlice;

use axum::body::Body;
use axum::http::Request;
use axum::http::request::Parts;
use axum::response::Response;
use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use tokio::io::{self, AsyncWriteExt, Join, ReadHalf, Sink, WriteHalf};
use tokio::sync::Mutex;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::{Error as WireError, ProtocolError};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{CloseCode, Control, Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

use crate::base::Error;

pub struct Handshake(OnUpgrade);

pub struct Reader(WebSocketStream<Join<ReadHalf<TokioIo<Upgraded>>, Sink>>);

pub struct Writer(Mutex<Outgoing>);

struct Outgoing {
    half: WriteHalf<TokioIo<Upgraded>>,
    /// What is left of a message whose sender has stopped waiting goes before the next.
    unsent: VecDeque<Bytes>,
}

pub enum Incoming {
    Text(Utf8Bytes),
    Binary,
}

/// How a socket ends, if the client is still there to hear it.
pub struct Closing {
    code: CloseCode,
    pub reason: Option<Error>,
}

impl Handshake {
    /// Also gives the answer that completes it.
    pub fn new(parts: &mut Parts) -> Result<(Self, Response), Error> {
        let refusal =
            |cause: &dyn std::fmt::Display| Error::unreadable(format!("this route is a WebSocket: {cause}"));
        let upgrade = parts.extensions.remove().ok_or_else(|| refusal(&"the request asks for no upgrade"))?;
        let response = create_response_with_body(&Request::from_parts(parts.clone(), ()), Body::empty);
        Ok((Self(upgrade), response.map_err(|cause| refusal(&cause))?))
    }

    pub async fn open(self, most_bytes: usize) -> Option<(Reader, Writer)> {
        let (incoming, half) = io::split(TokioIo::new(self.0.await.ok()?));
        let config = WebSocketConfig::default().read_buffer_size(4096).write_buffer_size(0);
        let config = config.max_message_size(Some(most_bytes)).max_frame_size(Some(most_bytes));
        let reader =
            WebSocketStream::from_raw_socket(io::join(incoming, io::sink()), Role::Server, Some(config))
                .await;
        Some((Reader(reader), Writer(Outgoing { half, unsent: VecDeque::new() }.into())))
    }
}

impl Reader {
    /// The next message, with pings answered on the way. Or else how to end, unless the client has gone.
    pub async fn next(&mut self, writer: &Writer) -> Result<Incoming, Option<Closing>> {
        loop {
            let error = match self.0.next().await.ok_or(None)? {
                Ok(Message::Text(text)) => return Ok(Incoming::Text(text)),
                Ok(Message::Binary(_)) => return Ok(Incoming::Binary),
                Ok(Message::Ping(data)) => {
                    writer.send(OpCode::Control(Control::Pong), vec![data]).await.ok_or(None)?;
                    continue;
                }
                Ok(Message::Pong(_) | Message::Frame(_)) => continue,
                Ok(Message::Close(frame)) => {
                    return Err(Some(Closing {
                        code: frame.map_or(CloseCode::Normal, |frame| frame.code),
                        reason: None,
                    }));
                }
                Err(error) => error,
            };
            let code = match error {
                WireError::Io(_) | WireError::Protocol(ProtocolError::ResetWithoutClosingHandshake) => {
                    return Err(None);
                }
                WireError::Capacity(_) => CloseCode::Size,
                WireError::Utf8(_) => CloseCode::Invalid,
                _ => CloseCode::Protocol,
            };
            return Err(Some(Closing {
                code,
                reason: Some(Error::unreadable(format!("cannot read the message: {error}"))),
            }));
        }
    }

    /// Reads to the end, since closing with data unread could lose what was last sent.
    pub async fn drain(&mut self) {
        io::copy(self.0.get_mut().reader_mut(), &mut io::sink()).await.ok();
    }
}

/// Each method gives `None` if the client has gone.
impl Writer {
    pub async fn text(&self, pieces: Vec<Bytes>) -> Option<()> {
        self.send(OpCode::Data(Data::Text), pieces).await
    }

    /// `on_its_way` is called once the message will be sent even if this future is dropped.
    pub async fn binary(&self, pieces: Vec<Bytes>, on_its_way: impl FnOnce()) -> Option<()> {
        let mut outgoing = self.0.lock().await;
        on_its_way();
        outgoing.send(OpCode::Data(Data::Binary), pieces).await
    }

    pub async fn ping(&self) -> Option<()> {
        self.send(OpCode::Control(Control::Ping), Vec::new()).await
    }

    pub async fn close(&self, closing: &Closing) -> Option<()> {
        self.send(
            OpCode::Control(Control::Close),
            vec![u16::from(closing.code).to_be_bytes().to_vec().into()],
        )
        .await?;
        self.0.lock().await.half.shutdown().await.ok()
    }

    async fn send(&self, opcode: OpCode, pieces: Vec<Bytes>) -> Option<()> {
        self.0.lock().await.send(opcode, pieces).await
    }
}

impl Outgoing {
    async fn send(&mut self, opcode: OpCode, pieces: Vec<Bytes>) -> Option<()> {
        let (length, mut head) = (pieces.iter().map(|piece| piece.len() as u64).sum(), Vec::new());
        FrameHeader { opcode, ..FrameHeader::default() }.format(length, &mut head).ok()?;
        let Self { half, unsent } = self;
        unsent.extend([head.into()].into_iter().chain(pieces).filter(|piece| !piece.is_empty()));
        while !unsent.is_empty() {
            let slices: Vec<_> = unsent.iter().map(|piece| IoSlice::new(piece)).collect();
            let mut written = half.write_vectored(&slices).await.ok().filter(|&written| written > 0)?;
            unsent.retain_mut(|piece| {
                let taken = written.min(piece.len());
                piece.advance(taken);
                written -= taken;
                !piece.is_empty()
            });
        }
        Some(())
    }
}

impl Closing {
    /// The scene, or the server, is going away.
    pub fn away(reason: Error) -> Self {
        Self { code: CloseCode::Away, reason: Some(reason) }
    }
}
