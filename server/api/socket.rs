//! The WebSocket route: the URL picks a stream, and text messages go both ways beside it.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Mutex, broadcast, mpsc, watch};

use super::access::Role;
use super::call::Call;
use super::frames::StreamOptions;
use super::messages;
use super::route::Route;
use crate::base::{Error, Object, Result, limits, names};
use crate::formats::frame::FrameFormat;
use crate::host::protocol::{self, Command};
use crate::host::{Content, FieldFormat, Live, Notice, Probe, Viewer};

/// Commands that may wait for the scene before the socket stops being read.
const QUEUED_COMMANDS: usize = 32;

pub fn routes() -> Vec<Route> {
    let summary = "A WebSocket that streams frames, a field or probes, and takes commands";
    vec![
        Route::new("GET S/ws", summary, connect)
            .open_to(Role::Guest)
            .query::<SocketOptions>()
            .statuses(&[101]),
    ]
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct SocketOptions {
    /// `jpeg` (the default), `png` or `rgba` for frames; `f32` (the default), `u16` or `packed` for
    /// a field; `none` for text messages alone.
    format: Option<String>,
    /// The layer whose field to stream.
    layer: Option<String>,
    /// By default `height`.
    field: Option<String>,
    /// Points to probe at every tick, as `column,row;column,row`.
    cells: Option<String>,
    /// The largest error in a `packed` field; by default a thousandth of its range.
    #[schemars(range(min = 0, max = 1e30))]
    tolerance: Option<f64>,
    /// The most binary messages that may be unacknowledged.
    #[schemars(range(min = 1))]
    window: Option<u32>,
    #[serde(flatten)]
    stream: StreamOptions,
}

enum Feed {
    Packets(Viewer),
    Samples(Arc<Probe>),
    Nothing,
}

impl SocketOptions {
    async fn feed(self, live: &Arc<Live>) -> Result<Feed> {
        let wrong_format = |name: &str, known: &[&str]| {
            Error::invalid(format!(
                "`format` cannot be {} here{}",
                names::quoted(name),
                names::choices(name, known)
            ))
        };
        let content = match (self.layer, self.format.as_deref()) {
            (None, _) if self.field.is_some() || self.cells.is_some() => {
                return Err(Error::invalid("`field` and `cells` need a `layer`"));
            }
            (None, Some("none")) => return Ok(Feed::Nothing),
            (None, name) => {
                let (name, frame) = (name.unwrap_or("jpeg"), self.stream.frame);
                let format = FrameFormat::named(name, frame.quality)
                    .ok_or_else(|| wrong_format(name, &["jpeg", "png", "rgba", "none"]))?;
                Content::Frames(frame.framing(), format)
            }
            (Some(layer), name) => {
                let field = self.field.unwrap_or_else(|| "height".into());
                if let Some(cells) = self.cells {
                    return live.probe(layer, field, parse_cells(&cells)?).await.map(Feed::Samples);
                }
                let format = match name.unwrap_or("f32") {
                    "f32" => FieldFormat::F32,
                    "u16" => FieldFormat::U16,
                    "packed" => FieldFormat::Packed(self.tolerance.map(f64::to_bits)),
                    other => return Err(wrong_format(other, &["f32", "u16", "packed"])),
                };
                Content::Field { layer, field, format }
            }
        };
        self.stream.watch(live, content).await.map(Feed::Packets)
    }
}

fn parse_cells(cells: &str) -> Result<Vec<[f64; 2]>> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let point = |cell: &str| {
        let point = cell.split_once(',').and_then(|(column, row)| Some([number(column)?, number(row)?]));
        point.ok_or_else(|| {
            Error::invalid(format!("`cells` cannot hold {}; write it like 10,20;30.5,8", names::quoted(cell)))
        })
    };
    cells.trim_end_matches(';').split(';').map(point).collect()
}

async fn connect(mut call: Call) -> Result<Response> {
    let (live, options) = (call.scene()?, call.query::<SocketOptions>()?);
    let upgrade = WebSocketUpgrade::from_request_parts(&mut call.parts, &()).await;
    let upgrade = upgrade.map_err(|refusal| {
        Error::unreadable(format!("this route is a WebSocket: {}", refusal.body_text()))
    })?;
    let (seat, window) = (live.take_seat()?, options.window.unwrap_or(u32::MAX));
    // Subscribed before the handshake ends, so nothing that the client then causes is missed.
    let notices = live.shared.notices.subscribe();
    let feed = options.feed(&live).await?;
    let (role, client) = (call.role, call.client());
    // A message somewhat past the limit gets an error; one far past it is not worth reading to its end.
    let most_bytes = if role == Role::Owner { 4 * limits().body as usize } else { 64 << 10 };
    let upgrade = upgrade
        .read_buffer_size(4096)
        .write_buffer_size(0)
        .max_message_size(most_bytes)
        .max_frame_size(most_bytes);
    Ok(upgrade.on_upgrade(move |socket| async move {
        let (sink, incoming) = socket.split();
        let session = Session {
            live: live.clone(),
            role,
            sink: Mutex::new(sink),
            unacknowledged: watch::Sender::new(0),
        };
        let ((commands, mut queue), (answers, mut answered)) =
            (mpsc::channel(QUEUED_COMMANDS), mpsc::channel(QUEUED_COMMANDS));
        // A task of its own, so that what a client sent just before leaving is still done.
        tokio::spawn(async move {
            while let Some((id, command)) = queue.recv().await {
                if let Some(answer) = messages::answer(id, messages::run(command, &live, role, client).await)
                {
                    answers.send(answer).await.ok();
                }
            }
        });
        let send_answers = async {
            loop {
                session.send_json(answered.recv().await?).await?;
            }
        };
        // In this order, the first thing sent is the scene.
        let reason: Option<Error> = tokio::select! {
            biased;
            reason = session.live.ended() => Some(reason),
            reason = session.send_documents() => reason,
            reason = session.read(incoming, commands) => reason,
            reason = session.send_notices(notices) => reason,
            reason = send_answers => reason,
            reason = session.send_feed(feed, window) => reason,
        };
        drop(seat);
        tokio::time::timeout(Duration::from_secs(1), session.close(reason)).await.ok();
    }))
}

/// Its loops run side by side until one ends, with a reason if the client is still there to hear it.
struct Session {
    live: Arc<Live>,
    role: Role,
    sink: Mutex<SplitSink<WebSocket, Message>>,
    unacknowledged: watch::Sender<u32>,
}

impl Session {
    async fn read(
        &self,
        mut incoming: SplitStream<WebSocket>,
        commands: mpsc::Sender<(Value, Command)>,
    ) -> Option<Error> {
        loop {
            let (id, command) = match incoming.next().await? {
                Ok(Message::Text(text)) => messages::parse(&text),
                Ok(Message::Binary(_)) => {
                    (Value::Null, Err(Error::invalid("send JSON as text messages, not binary ones")))
                }
                Ok(Message::Ping(_) | Message::Pong(_)) => continue,
                Ok(Message::Close(_)) => return None,
                Err(error) => return Some(Error::unreadable(format!("cannot read the message: {error}"))),
            };
            let outcome = match command {
                Ok(Command::Ack {}) => {
                    self.unacknowledged.send_modify(|count| *count = count.saturating_sub(1));
                    Ok((self.live.shared.report.lock().status.tick, Value::Null))
                }
                Ok(command) => {
                    commands.send((id, command)).await.ok()?;
                    continue;
                }
                Err(error) => Err(error),
            };
            if let Some(answer) = messages::answer(id, outcome) {
                self.send_json(answer).await?;
            }
        }
    }

    async fn send_documents(&self) -> Option<Error> {
        let mut documents = self.live.shared.document.subscribe();
        loop {
            let mut document = Object::clone(&documents.borrow_and_update());
            if self.role < Role::Owner {
                // A script may hold what its author would not show to everyone who watches.
                document.insert("script".into(), Value::Null);
            }
            let scene = self.live.shared.with_status(document);
            self.send_json(protocol::Message::Scene { scene }.to_json()).await?;
            documents.changed().await.ok()?;
        }
    }

    async fn send_notices(&self, mut notices: broadcast::Receiver<Arc<Notice>>) -> Option<Error> {
        loop {
            match notices.recv().await {
                Ok(notice) if notice.is_public || self.role == Role::Owner => {
                    self.send(notice.json.as_str().into()).await?
                }
                Ok(_) => {}
                Err(broadcast::error::RecvError::Lagged(count)) => {
                    self.send_error(&Error::unavailable(format!(
                        "{count} events and log lines were dropped, as they were read too slowly"
                    )))
                    .await?;
                }
                Err(broadcast::error::RecvError::Closed) => return None,
            }
        }
    }

    async fn send_feed(&self, feed: Feed, window: u32) -> Option<Error> {
        match feed {
            Feed::Packets(viewer) => self.send_packets(viewer, window).await,
            Feed::Samples(probe) => loop {
                match probe.next().await {
                    Ok(samples) => self.send_json(protocol::Message::Samples(samples).to_json()).await?,
                    Err(error) => self.send_error(&error).await?,
                }
            },
            Feed::Nothing => std::future::pending().await,
        }
    }

    async fn send_packets(&self, mut viewer: Viewer, window: u32) -> Option<Error> {
        let (mut unacknowledged, mut last_problem) = (self.unacknowledged.subscribe(), None);
        loop {
            unacknowledged.wait_for(|count| *count < window).await.map(drop).ok()?;
            match viewer.next().await {
                Ok(packet) => {
                    last_problem = None;
                    self.unacknowledged.send_modify(|count| *count += u32::from(window < u32::MAX));
                    self.send(Message::Binary(packet.message.clone())).await?;
                }
                // A fault of every frame, such as a layer that is gone for now, is reported once.
                Err(error) if last_problem.replace(error.clone()).is_none() => {
                    self.send_error(&error).await?
                }
                Err(_) => {}
            }
        }
    }

    async fn close(&self, reason: Option<Error>) {
        if let Some(reason) = reason {
            self.send_error(&reason).await;
            self.send(Message::Close(Some(CloseFrame { code: close_code::AWAY, reason: "".into() }))).await;
        }
        self.sink.lock().await.close().await.ok();
    }

    async fn send_error(&self, error: &Error) -> Option<()> {
        self.send_json(messages::error(Value::Null, error)).await
    }

    async fn send_json(&self, message: String) -> Option<()> {
        self.send(message.into()).await
    }

    /// `None` if the client is gone.
    async fn send(&self, message: Message) -> Option<()> {
        self.sink.lock().await.send(message).await.ok()
    }
}
